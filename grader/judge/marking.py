"""Turn an exercise's attempts into its result."""

from __future__ import annotations

from grader.judge.attempt import Attempt, score
from grader.judge.diagnosis import diagnose
from grader.judge.findings import UNCHANGED, Finding
from grader.judge.pasting import call_text
from grader.judge.score import unmarked
from grader.judge.search import smallest
from grader.judge.wording import failure, verdict
from grader.kit.declare import Exercise, Mistake
from grader.result import ExerciseResult, Status
from grader.submission import Source

NOTHING_TO_SHOW = ("passed", "todo", "missing", "ungraded")
# Fixed words: anything that a hidden run said could carry a hidden input.
HIDDEN: dict[Status, str] = {
    "wrong": "It passes the public cases of '{check}', but is wrong on hidden ones like them.",
    "error": "It passes the public cases of '{check}', but fails with an error on hidden ones.",
    "timeout": "It passes the public cases of '{check}', but runs out of time on hidden ones.",
    "ungraded": "Its hidden cases were not run: this submission used up its time (--budget).",
}


def mark_public(attempt: Attempt, absent: set[str]) -> ExerciseResult:
    result = unmarked(attempt.exercise, "passed", "")
    if finding := leading(attempt):
        result.status, result.message = verdict(finding, attempt.exercise, attempt.seconds, absent)
        if result.status in ("todo", "missing") and not attempt.failed_ordinary:
            result.status, result.message = "error", "It raises NotImplementedError on an edge."
    result.score = None if result.status == "ungraded" else score(attempt, None)
    result.failed_checks = [] if result.status in NOTHING_TO_SHOW else list(attempt.findings)
    return result


def add_hidden(result: ExerciseResult, public: Attempt, hidden: Attempt) -> None:
    new = {title: found for title, found in hidden.findings.items() if title not in public.findings}
    if not (finding := leading(hidden)) or not new:
        return
    status, _ = verdict(finding, public.exercise, public.seconds, set())
    status = status if status in HIDDEN else "error"
    message = HIDDEN[status].format(check=finding.check)
    if result.status == "passed" or status == "ungraded":
        result.status, result.message = status, message
    elif hidden.failed_ordinary:
        result.message += f"\n{message}"
    result.score = None if status == "ungraded" else score(public, hidden)
    result.failed_checks += list(new)


def explain(result: ExerciseResult, attempt: Attempt, absent: set[str], output: int) -> Finding:
    """Add the smallest failing call that can be found, and the mistake if it can be named."""
    finding = leading(attempt)
    assert finding
    finding = smallest(attempt, finding)
    status, message = verdict(finding, attempt.exercise, attempt.seconds, absent)
    if status == result.status:
        result.message = message
    if finding.trial:
        call = call_text(attempt.kit, attempt.exercise, finding.index, finding.trial)
        result.failure = failure(finding, call, output)
    if mistake := diagnose(attempt):
        advise(result, mistake)
    return finding


def advise(result: ExerciseResult, mistake: Mistake) -> None:
    """This takes the place of any earlier advice."""
    plain = result.message.removesuffix(result.advice).rstrip()
    result.mistake, result.advice = mistake.id, mistake.explanation
    result.message = f"{plain}\n{mistake.explanation}".rstrip()


def blame(result: ExerciseResult, cause: Exercise, status: Status, same_lesson: bool) -> None:
    place = "" if same_lesson else f" in {cause.lesson}"
    state = "is not written yet" if status == "todo" else "fails its own checks"
    result.caused_by = cause.name
    result.message = f"It fails only because it calls {cause.name}{place}, which {state}."


def add_notebook_advice(result: ExerciseResult, notebook: Source) -> None:
    if result.status in ("todo", "missing") and (place := notebook.unrun.get(result.name)):
        result.message = f"{result.name} is written out, but {place}. Make it a code cell."
    elif result.message.startswith("NameError"):
        result.message += (
            "\nIf it works for you, the name may come from a cell that has been deleted or "
            "changed. Restart the kernel and run all cells to see."
        )


def leading(attempt: Attempt) -> Finding | None:
    """The finding that gives the exercise its status."""

    def rank(finding: Finding) -> tuple[bool, bool, bool]:
        raised = finding.outcome and finding.outcome.raised
        unfair = finding.stopped == "budget" or bool(raised and raised.kind == "prerequisite")
        return not unfair, not finding.stopped, finding.check == UNCHANGED

    return min(attempt.findings.values(), key=rank, default=None)
