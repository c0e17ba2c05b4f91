"""Record GPT-2's merges for lesson 18's demo, so that it needs no download.

    python scripts/record_gpt2_merges.py TOKENIZER_JSON

The recording ships in corpora/, whose README.md describes it. No learner needs this script.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from grader.kit.live import KitModules

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokenizer", type=Path, help="GPT-2's tokenizer.json")
    model = json.loads(parser.parse_args().tokenizer.read_bytes())["model"]
    gpt2 = KitModules(ROOT).load(ROOT / "demos/gpt2_merges.py")
    ids = {token: gpt2.BYTE_ORDER[id] if id < 256 else id for token, id in model["vocab"].items()}
    pairs = [[ids[token] for token in merge.split(" ")] for merge in model["merges"]]
    np.save(gpt2.RECORDING, np.array(pairs, dtype="<u2"))
    print(f"Recorded {len(pairs):,} merges in {gpt2.RECORDING}")


if __name__ == "__main__":
    main()
