"""What the benchmarks of the real models share: running both sides in turns, and the verdict."""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

from grader.kit.live import KitModules

ROOT = Path(__file__).resolve().parents[1]
MODULES = KitModules(ROOT)
DEMO = [sys.executable, "-m", "grader", "demo", "--reference"]


class Run(NamedTuple):
    output: str
    answered: float  # seconds until the first line with a probability
    gigabytes: float

    @property
    def tokens_a_second(self) -> float:
        return float(re.findall(r"New tokens: .*?at ([0-9.]+) a second", self.output)[0])


class Figures(NamedTuple):
    first_answer: float
    tokens_a_second: float
    gigabytes: float
    text: str


def run(command: list[str]) -> Run:
    started, answered = time.perf_counter(), math.inf
    env = os.environ | {"PYTHONUNBUFFERED": "1", "TRANSFORMERS_VERBOSITY": "error"}
    env |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=env) as process:
        assert process.stdout
        output = ""
        for line in process.stdout:
            output += line
            if re.search(r" [01]\.\d{4}\s", line):
                answered = min(answered, time.perf_counter() - started)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed, as shown above.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(output, answered, usage.ru_maxrss * unit / 1e9)


def summary(rounds: list[Figures]) -> Figures:
    seconds, rates, peaks, texts = zip(*rounds)
    return Figures(median(seconds), median(rates), max(peaks), texts[0])


def show(name: str, figures: Figures) -> None:
    seconds, rate, peak, _ = figures
    print(f"{name:<24}{seconds:>12.2f} s{rate:>18.1f}{peak:>12.2f} GB", flush=True)


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("python", help="an interpreter that has torch and transformers")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 10), metavar="N")
    options = parser.parse_args()
    if not shutil.which(options.python):
        parser.error(f"there is no interpreter {options.python}")
    return options


def compare(
    sides: Mapping[str, Callable[[], Figures]], count: int, goals: tuple[float, float, float]
) -> dict[str, bool]:
    """Each target, and whether it is met. The goals are times sooner, times faster and GB."""
    print(f"{'':<24}{'first answer':>14}{'tokens a second':>18}{'peak memory':>15}")
    rounds: dict[str, list[Figures]] = {name: [] for name in sides}
    for number in range(1, count + 1):
        for name, measure in sides.items():
            rounds[name].append(measure())
            show(f"{name}, round {number}", rounds[name][-1])
    ours, theirs = map(summary, rounds.values())
    show("reference, median", ours)
    show("transformers, median", theirs)

    sooner = theirs.first_answer / ours.first_answer
    faster = ours.tokens_a_second / theirs.tokens_a_second
    return {
        "both write the same text": ours.text == theirs.text,
        f"first answer {sooner:.2f} times sooner (target {goals[0]})": sooner >= goals[0],
        f"{faster:.2f} times the tokens a second (target {goals[1]})": faster >= goals[1],
        f"{ours.gigabytes:.2f} GB at most (target {goals[2]})": ours.gigabytes < goals[2],
    }


def verdict(targets: dict[str, bool]) -> int:
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':<8}{target}")
    return 0 if all(targets.values()) else 1
