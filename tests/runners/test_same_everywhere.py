"""A mark does not depend on how the worker is run."""

import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from misbehaving import RIGHT, inside
from support import KIT, PROBABILITIES, ROOT, linux_only, submission, write

from grader.intake.attempts import attempt_at
from grader.runners.base import Limits
from grader.runners.processes import ForkRunner, PlainRunner

pytestmark = linux_only
REFUSED = [
    "open('debug.txt', 'w').write(str(row))",
    "open('data.txt').read()",
    "import tempfile; tempfile.TemporaryFile()",
    "import os; os.system('true')",
    "import subprocess; subprocess.run(['true'])",
    "import threading; threading.Thread(target=print).start()",
    "import socket; socket.socket()",
    "import numpy; numpy.save('row.npy', [1])",
    "import logging; logging.FileHandler('log.txt')",
]
ALLOWED = [
    "import os; assert not os.path.exists('data.txt')",
    "import numpy as np; np.unique([1]); np.ones((64, 64)) @ np.ones((64, 64))",
    "import json, decimal, numpy.linalg; numpy.linalg.inv([[2.0]])",
    "try: open('debug.txt', 'w')\nexcept OSError: pass",
]


def test_the_records_are_the_same(judge):
    works = [submission(**{PROBABILITIES: inside(f"{x}\n{RIGHT}").text}) for x in REFUSED + ALLOWED]
    lessons = [PROBABILITIES, KIT.lesson_id("16")]
    works.append(attempt_at(ROOT / "tests/answers/plain").read(KIT))
    confined = [judge.grade(work, lessons) for work in works]
    scores = [learner.lessons[0].score for learner in confined]
    assert scores == [20] * len(REFUSED) + [30] * (len(ALLOWED) + 1)
    for kind, options in ((ForkRunner, {"sandbox": False}), (PlainRunner, {})):
        with closing(kind(Limits(), **options)) as runner:
            assert [replace(judge, runner=runner).grade(x, lessons) for x in works] == confined


@pytest.mark.slow
def test_pytest_refuses_a_strangers_work_where_nothing_confines_it(tmp_path):
    write(tmp_path, {f"{PROBABILITIES}.py": KIT.solution(PROBABILITIES)})
    command = [sys.executable, ROOT / "tests/lesser_kernel.py", "nothing", sys.executable]
    command += ["-m", "pytest", f"tests/lessons/{PROBABILITIES}.py"]

    def said(*flags):
        done = subprocess.run([*command, *flags], cwd=ROOT, capture_output=True, text=True)
        return done.stdout + done.stderr

    assert "add --no-sandbox" in said(f"--submission={tmp_path}")
    assert "3 passed" in said(f"--submission={tmp_path}", "--no-sandbox")
    assert "3 passed" in said()
