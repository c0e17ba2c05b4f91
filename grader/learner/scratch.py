"""The page's console: run what a learner types, among the functions of their lesson."""

import ast
from collections.abc import Iterator

from grader.kit.base import Kit
from grader.learner.compare import require_lesson
from grader.learner.replies import RESET
from grader.reports.terminal import Line, wrapped
from grader.runners.browser import BrowserRunner, BrowserWorker
from grader.runtime.calls import isolated
from grader.runtime.failures import describe, let_go
from grader.runtime.messages import Raised, Start
from grader.runtime.statements import split_lines
from grader.submission import Submission

FILE = "the console"
OUTPUT = 10_000  # characters
STOPPED = "That was stopped, because it had not finished after {:g} seconds."
ENDED = {
    "slow": STOPPED,
    "stack": "That went deeper than this browser's stack allows. Python has been started again.",
    "crash": "That ended Python. It has been started again.",
}


def run_typed(
    work: Submission,
    kit: Kit,
    runner: BrowserRunner,
    lesson: str,
    code: str,
    variables: dict[str, object],
) -> Iterator[Line]:
    """The lesson is loaded as it is now. `variables` keeps what earlier entries have set."""
    require_lesson(work, kit.lesson(lesson).exercises[0], RESET)
    seconds = runner.limits.seconds
    if FILE in runner.ended:
        yield from wrapped(ENDED[runner.ended[FILE]].format(seconds), "", "red")
        return
    program = BrowserWorker(runner, Start(work.modules, kit.exercise_names, {})).loaded(lesson)
    program.lines[FILE] = split_lines(code)
    defined = vars(program.load(lesson))
    names, raised = variables | defined, None
    with isolated(OUTPUT) as printed:
        try:
            with runner.running(program, FILE, seconds):
                _execute(code, names)
        except BaseException as error:
            raised = describe(error, program.find_line)
            let_go(error)
        output = printed.take()
    variables |= {name: value for name, value in names.items() if name not in defined}
    yield from map(Line, output.splitlines())
    if raised:
        yield from (Line(line, "red") for line in raised.traceback)
        yield from wrapped(_words(raised, seconds), "", "red")


def _execute(code: str, names: dict[str, object]) -> None:
    """As in Python's own console, the value of a last expression is printed."""
    statements = ast.parse(code, FILE).body
    exec(compile(ast.Module(statements[:-1], []), FILE, "exec"), names)
    if statements:
        exec(compile(ast.Interactive(statements[-1:]), FILE, "single"), names)


def _words(raised: Raised, seconds: float) -> str:
    if raised.kind == "looping":
        return STOPPED.format(seconds)
    if raised.kind == "todo":
        return f"{raised.name} is not written yet."
    return ": ".join(filter(None, (raised.name, raised.message)))
