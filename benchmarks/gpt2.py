"""Time the reference GPT-2 beside transformers, on the CPU. Needs Linux or macOS.

    python benchmarks/gpt2.py OTHER_PYTHON

Run it with the `models` extra installed. OTHER_PYTHON is an interpreter that has torch and
transformers. Both sides read the same local files and take turns, each run in a new process.
The reference is run by `grade demo`, as a learner would. The exit code is 1 if a target is missed.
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
from typing import NamedTuple

from grader.kit.live import KitModules

ROOT = Path(__file__).resolve().parents[1]
PROMPT = "Once upon a time there was"  # not among the recorded prompts
TOKENS = 64
SOONER, FASTER, GIGABYTES = 4, 2, 1.3

TRANSFORMERS = """
import sys, time, torch
from transformers import AutoModelForCausalLM, AutoTokenizer

folder, prompt, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForCausalLM.from_pretrained(folder)
inputs = tokenizer(prompt, return_tensors="pt")
with torch.inference_mode():
    if count:
        started = time.perf_counter()
        [ids] = model.generate(**inputs, max_new_tokens=count, do_sample=False)
        written = len(ids) - inputs.input_ids.shape[1]
        print(tokenizer.decode(ids))
        print(f"New tokens: {written}, at {written / (time.perf_counter() - started):.1f} a second")
    else:
        for probability, id in zip(*model(**inputs).logits[0, -1].softmax(0).topk(5)):
            print(tokenizer.decode([id]), f"{probability:.4f}")
"""


class Run(NamedTuple):
    output: str
    seconds: float  # until the last output, so that shutting down does not count
    gigabytes: float


class Figures(NamedTuple):
    first_answer: float
    tokens_a_second: float
    gigabytes: float
    text: str


def run(command: list[str]) -> Run:
    started = last_output = time.perf_counter()
    env = os.environ | {"PYTHONUNBUFFERED": "1", "TRANSFORMERS_VERBOSITY": "error"}
    env |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=env) as process:
        assert process.stdout
        output = ""
        for line in process.stdout:
            output, last_output = output + line, time.perf_counter()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed, as shown above.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(output, last_output - started, usage.ru_maxrss * unit / 1e9)


def measure(answer: list[str], write: list[str]) -> Figures:
    answered, wrote = run(answer), run(write)
    found = re.search(f"({PROMPT}.*)New tokens: .*?at ([0-9.]+) a second", wrote.output, re.DOTALL)
    assert found, wrote.output
    peak = max(answered.gigabytes, wrote.gigabytes)
    return Figures(answered.seconds, float(found[2]), peak, "".join(found[1].split()))


def summary(rounds: list[Figures]) -> Figures:
    seconds, rates, peaks, texts = zip(*rounds)
    return Figures(median(seconds), median(rates), max(peaks), texts[0])


def show(name: str, figures: Figures) -> None:
    seconds, rate, peak, _ = figures
    print(f"{name:<24}{seconds:>12.2f} s{rate:>18.1f}{peak:>12.2f} GB", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="an interpreter that has torch and transformers")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 10), metavar="N")
    options = parser.parse_args()
    if not shutil.which(options.python):
        parser.error(f"there is no interpreter {options.python}")

    models = KitModules(ROOT).load(ROOT / "demos" / "models.py")
    folder = models.locate(models.GPT2, None)
    demo = [sys.executable, "-m", "grader", "demo", "--reference", "--prompt", PROMPT]
    other = [options.python, "-c", TRANSFORMERS, str(folder), PROMPT]
    commands = {
        "reference": ([*demo, "13"], [*demo, "17", "--tokens", str(TOKENS)]),
        "transformers": ([*other, "0"], [*other, str(TOKENS)]),
    }

    print(f"{'':<24}{'first answer':>14}{'tokens a second':>18}{'peak memory':>15}")
    rounds: dict[str, list[Figures]] = {name: [] for name in commands}
    for number in range(1, options.rounds + 1):
        for name, (answer, write) in commands.items():
            rounds[name].append(measure(answer, write))
            show(f"{name}, round {number}", rounds[name][-1])
    ours, theirs = map(summary, rounds.values())
    show("reference, median", ours)
    show("transformers, median", theirs)

    sooner = theirs.first_answer / ours.first_answer
    faster = ours.tokens_a_second / theirs.tokens_a_second
    targets = {
        "both write the same text": ours.text == theirs.text,
        f"first answer {sooner:.2f} times sooner (target {SOONER})": sooner >= SOONER,
        f"{faster:.2f} times the tokens a second (target {FASTER})": faster >= FASTER,
        f"{ours.gigabytes:.2f} GB at most (target {GIGABYTES})": ours.gigabytes < GIGABYTES,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':<8}{target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
