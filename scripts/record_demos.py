"""Record the demos that need a real model, as the web page shows them.

The recordings ship in demos/recorded/, so that building a site needs no model. To make them again:

    pip install ".[models]"
    python scripts/record_demos.py

The first run downloads the models (1.1 GB).
"""

from pathlib import Path

from grader.kit.live import LiveKit
from grader.learner.demos import RECORDED, Reference
from grader.learner.drawing import drawn
from grader.writing import replace_file

ROOT = Path(__file__).resolve().parents[1]
LESSONS = ("ex16_fill_mask", "ex17_gpt2_forward", "ex21_chat")


def main() -> None:
    kit = LiveKit(ROOT)
    for lesson in LESSONS:
        replace_file(ROOT / RECORDED / f"{lesson}.html", drawn(Reference(kit, lesson)))


if __name__ == "__main__":
    main()
