"""One fault costs one exercise, and the record is the same however the worker is run."""

from contextlib import closing
from dataclasses import replace

import msgspec
import pytest
from misbehaving import MISBEHAVIOURS, RIGHT, inside, mismatches
from support import (
    COUNTING,
    KIT,
    PROBABILITIES,
    by_name,
    grade,
    linux_only,
    results_in,
    solved,
    submission,
    write,
)

from grader.runners.base import Limits
from grader.runners.processes import PlainRunner


def waits(name):
    return name.startswith(("loop", "sleep"))


def record(judge, name, text=None):
    text = text or MISBEHAVIOURS[name].text
    limits = Limits(seconds=0.6 if waits(name) else 5, megabytes=64)
    learner = replace(judge, limits=limits).grade(
        submission(**{PROBABILITIES: text}), [PROBABILITIES]
    )
    return msgspec.to_builtins(learner.lessons[0])


@pytest.mark.parametrize("name", MISBEHAVIOURS)
def test_it_gets_the_right_record(judge, name):
    lesson = record(judge, name)
    assert mismatches(MISBEHAVIOURS[name], lesson) == []
    assert len(msgspec.json.encode(lesson)) < 4000


@pytest.mark.parametrize(
    "name", ["loop", "sleep", "os-exit", "growing-list", "endless-recursion", "imports-pytest"]
)
def test_a_plain_subprocess_gives_the_same_record(judge, name):
    with closing(PlainRunner(Limits())) as runner:
        lesson = record(replace(judge, runner=runner), name)
    assert mismatches(MISBEHAVIOURS[name], lesson) == []


@pytest.mark.slow
@linux_only
def test_a_class_gets_the_same_records_on_every_path_and_any_number_of_jobs(tmp_path):
    quick = {name: one for name, one in MISBEHAVIOURS.items() if not waits(name)}
    files = {f"{name}/{PROBABILITIES}.py": one.text for name, one in quick.items()}
    work = write(tmp_path / "class", files | solved(PROBABILITIES, folder="right/"))
    command = ("class", work, "-l", 2, "--seed", 7, "--memory-limit", 64, "--out")
    grade(*command, tmp_path / "landlock", "--jobs", 8)
    grade(*command, tmp_path / "no-paths", "--jobs", 1, kernel="no-landlock")
    grade(*command, tmp_path / "none", "--no-sandbox")
    records = results_in(tmp_path / "landlock")
    assert records == results_in(tmp_path / "no-paths") == results_in(tmp_path / "none")
    assert records.pop("right")["score"] == 30
    assert not any(mismatches(quick[name], one["lessons"][0]) for name, one in records.items())


def test_a_syntax_error_is_shown_with_its_line_and_a_caret(judge):
    [first, *_] = record(judge, "missing-colon")["exercises"]
    place, line, caret = first["failure"]["traceback"]
    number = KIT.solution(PROBABILITIES).partition("def normalize")[0].count("\n") + 1
    assert place == f"{PROBABILITIES}.py, line {number}"
    assert (line.strip()[:13], caret.index("^")) == ("def normalize", len(line))


def test_a_loop_is_located(judge):
    [first, *_] = record(judge, "loop", inside("while row:\n    x = 1").text)["exercises"]
    assert first["failure"]["traceback"][-1].strip() in ("while row:", "x = 1")


def test_a_slow_answer_passes_once_the_limit_is_raised(tmp_path):
    burn = "import time\nif not vars(normalize):\n normalize.end = time.process_time() + 0.7\n"
    slow = inside(f"{burn}while time.process_time() < normalize.end: pass\n{RIGHT}")
    write(tmp_path, {f"{PROBABILITIES}.py": slow.text})
    assert "--time-limit" in grade("check", tmp_path, "-l", 2, "--time-limit", 0.2).stdout
    grade("check", tmp_path, "-l", 2, "--time-limit", 3, "--fail-under", 100)


def test_what_the_budget_leaves_unrun_is_ungraded(judge):
    loops = KIT.stub(COUNTING).replace("raise NotImplementedError", "while True: pass")
    limited = replace(judge, limits=Limits(seconds=0.4, budget=0.3))
    learner = limited.grade(submission(**{COUNTING: loops}), [COUNTING])
    assert [e.status for e in learner.exercises] == ["timeout", "ungraded", "ungraded"]
    assert (learner.status, learner.score) == ("needs_review", None)


@pytest.mark.parametrize("leak", ["print(kept)", "raise ValueError(kept)", "return kept"])
def test_no_hidden_input_reaches_the_record(judge, leak):
    exercise = KIT.lesson(PROBABILITIES).exercise("normalize")
    checks = [KIT.check(exercise, index, None) for index in range(3)]
    checks += [KIT.check(exercise, index, "small") for index in range(3)]
    public = [case.args[0] for check in checks for case in check.cases]
    stash = "kept = vars(normalize).setdefault('kept', [])\n"
    text = inside(
        f"{stash}if row in {public}:\n {RIGHT}\nkept.append('SEEN' + str(row))\n{leak}"
    ).text
    text += "def most_likely(row):\n    raise ValueError(vars(normalize))\n"
    learner = judge.grade(submission(**{PROBABILITIES: text}), [PROBABILITIES])
    assert by_name(learner)["normalize"].score == 0
    assert "hidden" in by_name(learner)["normalize"].message
    assert b"SEEN" not in msgspec.json.encode(learner)


def test_a_process_that_went_on_to_the_hidden_cases_is_never_quoted(judge):
    """Every public check passes, so that process is kept. Further public cases then fail."""
    exercise = KIT.lesson(PROBABILITIES).exercise("normalize")
    public = [case.args[0] for check in KIT.checks(exercise) for case in check.cases]
    hidden = [case.args[0] for case in KIT.check(exercise, 0, judge.seed).cases]
    stash = "kept = vars(normalize).setdefault('kept', [])\n"
    leak = f"kept.append(row)\nprint('SEEN' if any(x in kept for x in {hidden[3:]}) else 'fresh')"
    text = inside(f"{stash}if row in {public}:\n {RIGHT}\n{leak}").text
    result = by_name(judge.grade(submission(**{PROBABILITIES: text}), [PROBABILITIES]))["normalize"]
    assert (result.score, result.failure.printed) == (0, "fresh\n")
