"""Nothing that a worker says wins it time, or carries a hidden input to another worker."""

import textwrap
from contextlib import closing

import pytest
from support import KIT, PROBABILITIES, submission

from grader.runners.base import Allowance, Limits, Stopped
from grader.runtime.messages import Start

FILE = f"{PROBABILITIES}.py"
TOOLS = """
import os, sys, time
messages = sys.modules["grader.runtime.messages"]
frame = sys._getframe()
while "program" not in frame.f_locals: frame = frame.f_back
program = frame.f_locals["program"]
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def start_of(top="", body="return 1"):
    text = f"{TOOLS}{top}\ndef normalize(row):\n{textwrap.indent(body, '    ')}\n"
    return Start(submission(**{PROBABILITIES: text}).modules, KIT.exercise_names, {}, 1000)


@pytest.fixture
def call(runner):
    """Call `normalize` once, in a new worker."""
    runner.limits = Limits(seconds=0.5)
    case = KIT.any_case(KIT.lesson(PROBABILITIES).exercise("normalize"))

    def call(start, budget=None, private=False):
        with closing(runner.worker(start, budget or Allowance(60), private)) as worker:
            [outcome] = worker.call(PROBABILITIES, "normalize", [case], Allowance(0.3))
        return outcome

    yield call
    runner.limits = Limits()


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize(
    "top",
    [
        f"program.tell(messages.Note({FILE!r}, 'text', 'SEEN'))",
        "if 'SEEN' not in program.start.stopped:\n"
        f"    program.tell(messages.Running({FILE!r}, 'SEEN')); os._exit(0)",
    ],
    ids=["as-a-refusal", "as-a-crash"],
)
def test_only_a_public_worker_can_leave_word_for_the_next(call, top, private):
    start = start_of(top)
    call(start, private=private)
    start.modules = start_of(body="print(program.start.stopped)").modules
    assert ("SEEN" in call(start).printed) is not private


def test_hidden_cases_go_to_private_workers_only(judge, monkeypatch):
    make, sent = judge.runner.worker, {False: set(), True: set()}

    def watched(start, budget, private=False):
        worker = make(start, budget, private)
        call = worker.call
        worker.call = lambda *args: (sent[private].update(args[2]), call(*args))[1]
        return worker

    monkeypatch.setattr(judge.runner, "worker", watched)
    work = submission(**{PROBABILITIES: KIT.solution(PROBABILITIES)})
    judge.grade(work, [PROBABILITIES])
    with_seed, sent[False], judge.seed = sent[False], set(), None
    judge.grade(work, [PROBABILITIES])
    assert with_seed == sent[False] and sent[True] - with_seed


def test_a_call_cannot_pass_its_time_off_as_a_top_level_statement(call):
    body = "for i in range(5):\n    program.tell(messages.Running('f', f'p{i}')); burn(0.15)"
    with pytest.raises(Stopped, match="garbled"):
        call(start_of(body=body))


def test_a_stream_of_notes_does_not_stop_the_clock(call):
    body = "for i in range(400):\n    program.tell(messages.Note('f', 'n')); burn(0.005)"
    with pytest.raises(Stopped, match="slow"):
        call(start_of(body=body))


@pytest.mark.parametrize("wait", ["time.sleep", "burn"])
def test_many_short_statements_use_up_the_budget(call, wait):
    with pytest.raises(Stopped, match="budget"):
        call(start_of(f"{wait}(0.15)\n" * 20), Allowance(0.4))


def test_statements_that_each_end_python_use_up_the_budget(call):
    with pytest.raises(Stopped, match="budget"):
        call(start_of("os._exit(0)\n" * 12), Allowance(0.3))


def test_every_worker_of_a_submission_draws_on_one_budget(judge):
    right = f"{KIT.solution(PROBABILITIES)}{TOOLS}burn(1)"
    wrong = submission(**{PROBABILITIES: f"{right}\ndef most_likely(row): return 0"})
    judge.limits = Limits(budget=1.6)
    assert judge.grade(wrong, [PROBABILITIES]).status == "needs_review"
    work = submission(**{PROBABILITIES: right})  # it passes, and so is loaded only once
    assert judge.grade(work, [PROBABILITIES]).score == 30
