"""The checks and the submissions that every grader is given."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from grader.diagnose.show import call_text
from grader.kit.live import LiveKit
from grader.writing import replace_file

KIT = LiveKit(Path(__file__).with_name("kit").resolve())
RIGHT = KIT.solution("lm")
EXACT = {"char_counts", "bigram_counts", "greedy", "add_one"}
BUGS = [
    ("text.count(symbol)", "text.lower().count(symbol)"),
    ("1 + rows[first].get(second, 0)", "1"),
    ("<= steps", "< steps"),
    ("math.log(", "math.log2("),
    ("np.max(logits, axis=-1, keepdims=True)", "0"),
    ("logits -= rate", "logits += 0.01 * rate"),
]
CYCLE = 20  # of every twenty learners, six have a bug


class Check(NamedTuple):
    function: str
    name: str
    statement: str


def checks() -> list[Check]:
    """The kit's own cases, as the assertions that the other graders run."""
    found = []
    for exercise in KIT.lesson("lm").exercises:
        for number, case in enumerate(KIT.check(exercise, 0, None).cases):
            call, name = call_text(KIT, exercise, 0, case), exercise.name
            if name in EXACT:
                statement = f"assert {call} == {case.expected!r}"
            else:
                statement = f"assert_allclose({call}, {np.array(case.expected).tolist()})"
            found.append(Check(name, f"{name}_{number}", statement))
    return found


def submissions(size: int) -> dict[str, str]:
    """No two are the same text."""
    texts = [RIGHT] * (CYCLE - len(BUGS)) + [RIGHT.replace(*bug) for bug in BUGS]
    return {f"s{n:04}": f"{texts[n % CYCLE]}\n\nLEARNER = {n}\n" for n in range(size)}


def right_ones(size: int) -> set[str]:
    return {id for id, text in submissions(size).items() if text.startswith(RIGHT)}


def write_class(folder: Path, size: int) -> Path:
    for id, text in submissions(size).items():
        replace_file(folder / id / "lm.py", text)
    return folder
