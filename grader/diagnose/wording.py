"""Put a run's failures into words."""

import ast
import math
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from grader.diagnose.show import brief, common_prefix, contrast, digits_to_tell_apart, subscripts
from grader.judge.compare import Difference, first_difference, is_number
from grader.judge.run import PRECISION, RARE, UNCHANGED, Failure, Run
from grader.judge.score import score, unmarked
from grader.kit.declare import Exercise, Near, Rounded, Tolerance
from grader.result import TO_DO, ExerciseResult, FailingCall, Status
from grader.runtime.failures import without_addresses
from grader.runtime.messages import Raised, Spot, clip
from grader.runtime.source import Source
from grader.runtime.wire import Opaque, WasArray, WasTuple

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
BEGUN = "It still reaches `raise NotImplementedError`. Delete that line, and return the answer."
NOTHING_TO_SHOW = ("passed", "todo", "missing", "ungraded")
# Fixed words: anything that a hidden run said could carry a hidden input.
HIDDEN: dict[Status, str] = {
    "wrong": "It passes the public cases of '{check}', but is wrong on hidden ones like them.",
    "error": "It passes the public cases of '{check}', but fails with an error on hidden ones.",
    "timeout": "It passes the public cases of '{check}', but runs out of time on hidden ones.",
    "ungraded": "Its hidden cases were not run: this submission used up its time.",
}
SELDOM = "It passes the public cases and most hidden ones, but fails on a few of those."
WAITS = "It waits on {}. Your instructor's run will mark it on its own."
ASSUMES = "Marked with the reference in place of your {}."
AT_FAULT = (
    "Marked with the reference in place of your {}. Yours passed, but makes this exercise fail, so "
    "look there for a result of another type than the docstring gives, for something that lasts "
    "from one call to the next, or for an input that it gets wrong."
)
WITH_YOURS = " The failure was this: {}"
STILL_FAILS = (
    "It fails even so. If it relies on more than that function's docstring promises, mending that "
    "may be enough. If not, you will then be shown what goes wrong here."
)
ALSO_CALLS = "It also calls your {}. Mend that first, since it may be the cause."
CALLS_LATER = "It calls your {} too, so the cause may lie there."
STATES = {"todo": "not written yet", "missing": "missing", "ungraded": "not graded"}
WIDENS = (
    "{0} turns float32 into float64. That costs no points, but slows a real model down. Look, "
    "there or in what it calls, for a numpy number such as np.sqrt(2), which math.sqrt(2) avoids, "
    "for an array of whole numbers, or for a new array that is given no dtype."
)
ROUNDING = Tolerance("only to recognise a value", relative=1e-9)
NO_RETURN = "It returned None. Does every path through it end in a return?"
ONLY_PRINTED = "It printed something but returned None. Return the answer instead."
RETURNED_NONE = (NO_RETURN, ONLY_PRINTED)
IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "update", "add", "shuffle", "fill"}
STOPPED = {
    "slow": "It did not finish within {seconds:g} s of CPU time. Look for a loop that never ends.",
    "asleep": "It did not finish within {seconds:g} s, and may have slept or waited. Look for a "
    "wait or a loop that never ends.",
    "memory": "It needed more memory than is allowed.",
    "crash": "Python itself ended during the call, as it does after os._exit or a segmentation "
    "fault. A pass needs a returned value.",
    "garbled": "It interfered with the grader: what came back was not a returned value.",
    "budget": "Not run, because the rest of this submission used up its time.",
    "stack": "Your answer may be right, but it cannot be checked here: it goes deeper than this "
    "browser's stack allows. If its recursion does end, write it as a loop, or download your work "
    "and check it on your own computer.",
}


def result_of(public: Run, hidden: Run | None, absent: Collection[str]) -> ExerciseResult:
    """`absent` holds the lessons that were not handed in."""
    result = unmarked(public.exercise, "passed", "")
    if failure := public.leading:
        result.status, result.message = verdict(failure, public, absent)
        if result.status in ("todo", "missing") and not public.failed_ordinary:
            result.status, result.message = "error", "It raises NotImplementedError on an edge."
    titles = [*public.failures]
    if (
        hidden
        and (failure := hidden.leading)
        and (new := [t for t in hidden.failures if t not in titles])
    ):
        status, _ = verdict(failure, hidden, ())
        status = status if status in HIDDEN else "error"
        message = SELDOM if failure.title == RARE else HIDDEN[status].format(check=failure.title)
        if result.status == "passed" or status == "ungraded":
            result.status, result.message = status, message
        elif hidden.failed_ordinary:
            result.message += f"\n{message}"
        titles += new
    result.score = None if result.status == "ungraded" else score(public, hidden)
    result.failed_checks = [] if result.status in NOTHING_TO_SHOW else titles
    return result


def failing_ones(used: dict[Exercise, Status], lesson: str) -> str:
    """`used` holds the learner's own status for each exercise that this one calls."""
    states = {STATES.get(status, "failing") for status in used.values()}
    verb = "is" if len(used) == 1 else "are"
    return f"{names_of(used, lesson)}, which {verb} {' or '.join(sorted(states))}"


def names_of(exercises: Iterable[Exercise], lesson: str) -> str:
    """Those of another lesson than this are given with theirs."""
    return " and ".join(x.name + f" in {x.lesson}" * (x.lesson != lesson) for x in exercises)


def add_notebook_advice(result: ExerciseResult, notebook: Source) -> None:
    if result.status in ("todo", "missing") and (place := notebook.unrun.get(result.name)):
        result.message = f"{result.name} is written out, but {place}. Make it a code cell."
    elif result.message.startswith("NameError"):
        result.message += (
            "\nIf it works for you, the name may come from a cell that has been deleted or "
            "changed. Restart the kernel and run all cells to see."
        )


def verdict(failure: Failure, run: Run, absent: Collection[str]) -> tuple[Status, str]:
    if failure.stopped:
        statuses: dict[str, Status] = {"slow": "timeout", "asleep": "timeout"}
        statuses |= {"budget": "ungraded", "stack": "ungraded"}
        message = STOPPED[failure.stopped].format(seconds=run.seconds)
        return statuses.get(failure.stopped, "error"), message
    assert failure.outcome
    if failure.outcome.raised:
        return _raised(failure.outcome.raised, run.exercise, absent)
    if failure.title == UNCHANGED:
        position = failure.outcome.changed or 0
        which = f"its {ORDINALS[position]}" if 0 <= position < len(ORDINALS) else "an"
        which = f"something inside {which}" if failure.outcome.changed_inner else which
        return "wrong", f"It changed {which} argument, which the caller still needs as it was."
    if failure.actual is None:
        return "wrong", ONLY_PRINTED if failure.outcome.printed else NO_RETURN
    if failure.difference is None:
        return "wrong", f"It returned {_kind(failure.actual)}, not of the form in the docstring."
    almost = " It is right to about six digits, and no further." * (failure.title == PRECISION)
    return "wrong", _differs(failure.difference) + almost


def why_none(body: str) -> str | None:
    """Name the call whose None is returned. `body` starts at the bracket after a def's name."""
    try:
        nodes = [*ast.walk(ast.parse(f"def f{body}").body[0])]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    returned = [node.value for node in nodes if isinstance(node, ast.Return)]
    if len(returned) != 1:  # with several, any of them may have given the None
        return None
    [value] = returned
    if isinstance(value, ast.Name):
        assigned = (x for x in nodes if isinstance(x, ast.Assign))
        stores = [x for x in assigned if getattr(x.targets[0], "id", "") == value.id]
        value = max(stores, key=lambda store: store.lineno).value if stores else None
    match value:
        case ast.Call(ast.Attribute(attr=name)) if name in IN_PLACE:
            instead = ", or use sorted()" * (name == "sort")
            return (
                f"It returned None, because {name}() works in place and returns None. Call it on a "
                f"line of its own and then return what it changed{instead}."
            )
    return None


def _raised(raised: Raised, exercise: Exercise, absent: Collection[str]) -> tuple[Status, str]:
    if raised.kind == "todo":
        if raised.name == exercise.name:
            return "todo", TO_DO
        return "error", f"It calls {raised.name}, which is not written yet."
    if raised.kind == "missing":
        return "missing", f"The file defines no function called {exercise.name}."
    if raised.kind == "prerequisite" and raised.name in absent:
        return "ungraded", f"It uses {raised.name}, and no usable file for that lesson is here."
    if raised.kind == "exception":
        return "error", f"{raised.name}: {raised.message}".removesuffix(": ")
    return "error", raised.message or "It gave no result."


def _differs(difference: Difference) -> str:
    kind, expected, actual, path, key = difference
    place = f"The result at {subscripts(path)}" if path else "The result"
    if kind == "type":
        sentence = f"{place} is {_kind(actual)}, but should be {_kind(expected)}."
        return sentence + _about_type(expected, actual)
    if kind == "shape":
        return f"{place} has shape {np.shape(actual)}, but should have shape {expected.shape}."
    if kind == "length":
        return f"{place} has length {len(actual)}, but should have length {len(expected)}."
    if kind == "missing" and actual and not {*map(type, expected)} & {*map(type, actual)}:
        theirs, right = next(iter(actual)), next(iter(expected))
        return (
            f"{place} has the key {brief(theirs)}, which is {_kind(theirs)}, but each key should "
            f"be {_kind(right)}, such as {brief(right)}.{_about_rows(expected[right])}"
        )
    if kind == "missing":
        extra = [other for other in actual if other not in expected]
        also = f", and has {brief(extra[0])}, which should not be there" if extra else ""
        return f"{place} lacks the key {brief(key)}{also}."
    if kind == "extra":
        return f"{place} has the key {brief(key)}, which should not be there."
    if isinstance(expected, str) and max(len(expected), len(actual)) > 12:
        index = common_prefix(expected, actual)
        if index < min(len(expected), len(actual)):
            return f"{place} first differs at index {index}."
        return f"{place} has length {len(actual)}, but should have length {len(expected)}."
    digits = digits_to_tell_apart(difference)
    should = "round to" if isinstance(expected, Rounded) else "be"
    sentence = f"{place} is {brief(actual, digits)}, but should {should} {brief(expected, digits)}."
    return sentence + _about_number(expected, actual)


def _about_type(expected: Any, actual: Any) -> str:
    if isinstance(actual, list | np.ndarray) and len(actual) <= 2:
        for at, item in enumerate(actual):
            if not first_difference(expected, item, ROUNDING):
                is_comma = isinstance(actual, WasTuple) and len(actual) == 1
                comma = " A comma after a value makes a tuple of it." * is_comma
                return f" The right value is inside it, at [{at}].{comma}"
    return ""


def _about_rows(value: Any) -> str:
    return " Under each key comes a dict of its own." * isinstance(value, dict)


def _about_number(expected: Any, actual: Any) -> str:
    if isinstance(actual, float) and math.isnan(actual):
        return " nan means 'not a number': it comes from steps such as 0/0, inf/inf or inf - inf."
    if actual == 0 and isinstance(expected, float) and abs(expected) < 1e-5:
        return " The right value is tiny but not zero. Was it rounded, or did it underflow?"
    return ""


def _kind(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.kind
    if isinstance(value, bool):
        return "True or False"
    if is_number(value) or isinstance(value, Near):
        return "a single number"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, WasArray):
        return f"an array of length {len(value)}"
    if isinstance(value, tuple | WasTuple):
        return f"a tuple of length {len(value)}"
    if isinstance(value, list):
        return f"a list of length {len(value)}"
    return "a string" if isinstance(value, str) else "a dict" if isinstance(value, dict) else "None"


def failing_call(failure: Failure, call: str, output: int) -> FailingCall:
    assert failure.case
    shown = FailingCall(check=failure.title, call=call)
    if failure.outcome:
        shown.printed = clip(without_addresses(failure.outcome.printed), output + 3)
        shown.traceback = failure.outcome.raised.traceback if failure.outcome.raised else []
    if failure.difference:
        shown.where, shown.expected, shown.actual, shown.column = contrast(
            failure.case.expected, failure.actual, failure.difference
        )
    elif failure.title != UNCHANGED:
        shown.expected = brief(failure.case.expected)
        if failure.outcome and not failure.outcome.raised:
            shown.actual = brief(failure.actual)
    return shown


def pointer(spot: Spot) -> list[str]:
    return [
        f"Look at {shown_name(spot.file)}, line {spot.line}:",
        f"    {spot.text}",
        marks_under(spot),
    ]


def shown_name(file: str) -> str:
    """A kernel makes up a file's name for each cell that it runs."""
    return "its cell" if "ipykernel_" in file or "<ipython-input" in file else file


def marked_part(failure: FailingCall) -> tuple[int, int]:
    """The columns that `marks_under` marked, or two zeros if it marked none."""
    for line in failure.pointer or failure.traceback:
        if set(line.strip()) == {"^"}:
            return line.index("^") - 4, len(line) - 4
    return 0, 0


def marks_under(spot: Spot) -> str:
    return " " * (4 + spot.start) + "^" * max(1, spot.end - spot.start)
