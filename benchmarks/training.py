"""Time lesson 20's demo beside nanoGPT's CPU recipe, written in PyTorch.

    python benchmarks/training.py OTHER_PYTHON CORPUS

OTHER_PYTHON is an interpreter that has torch. The targets are set for tinyshakespeare as CORPUS.
The two sides take turns, each run in a new process, and are timed from their start to their last
output. Both end with the loss on the whole last tenth. The exit code is 1 if a target is missed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

LOSS, SOONER = 1.89, 8
RECIPE_STEPS = 2000


def run(command: list[str]) -> tuple[float, float]:
    """The seconds until the last output, so that shutting down does not count, and the loss."""
    started = last_output = time.perf_counter()
    env = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    output = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=env) as process:
        for line in process.stdout or ():
            output, last_output = output + line, time.perf_counter()
    found = re.search(r"held-out loss (\S+)", output)
    if process.returncode or not found:
        sys.exit(f"{command[0]} failed, as shown above.")
    return last_output - started, float(found[1])


def show(name: str, seconds: float, loss: float) -> None:
    print(f"{name:<24}{seconds:>8.1f} s{loss:>16.4f}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="an interpreter that has torch")
    parser.add_argument("corpus", help="a UTF-8 text")
    parser.add_argument("--rounds", type=int, default=1, choices=range(1, 10), metavar="N")
    parser.add_argument(
        "--steps", type=int, default=RECIPE_STEPS, metavar="N", help="cut PyTorch's run short"
    )
    options = parser.parse_args()
    if not shutil.which(options.python):
        parser.error(f"there is no interpreter {options.python}")
    if not 1 <= options.steps <= RECIPE_STEPS:
        parser.error(f"--steps must lie between 1 and {RECIPE_STEPS}")

    demo = [sys.executable, "-m", "grader", "demo", "20", "--reference"]
    recipe = str(Path(__file__).with_name("torch_recipe.py"))
    commands = {
        "reference": [*demo, "--corpus", options.corpus],
        "PyTorch": [options.python, recipe, options.corpus, str(options.steps)],
    }
    print(f"{'':<24}{'time':>10}{'held-out loss':>16}")
    rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for number in range(1, options.rounds + 1):
        for name, command in commands.items():
            rounds[name].append(run(command))
            show(f"{name}, round {number}", *rounds[name][-1])
    (ours, loss), (theirs, their_loss) = (map(median, zip(*runs)) for runs in rounds.values())
    show("reference, median", ours, loss)
    show("PyTorch, median", theirs, their_loss)

    targets = {
        f"PyTorch took {options.steps} of its {RECIPE_STEPS} steps": options.steps == RECIPE_STEPS,
        f"held-out loss {loss:.4f} (target {LOSS})": loss <= LOSS,
        f"{theirs / ours:.2f} times sooner (target {SOONER})": theirs / ours >= SOONER,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':<8}{target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
