"""The learner's commands. Each imports what only it needs, so that a plain `grade` starts soon."""

import shlex
import sys
from argparse import Namespace
from contextlib import chdir, suppress
from pathlib import Path

import msgspec

from grader.cli.console import say, show
from grader.errors import BadInput
from grader.grading import grade, show_none
from grader.intake.attempts import attempt_at, work_in
from grader.kit.base import Kit, aliases
from grader.kit.declare import Exercise
from grader.kit.locate import open_kit, read_settings
from grader.learner.guidance import (
    earlier_work,
    learner_report,
    next_exercise,
    own_lessons,
    read_work,
)
from grader.learner.workspace import (
    EXERCISES,
    Upkeep,
    find_workspace,
    is_own_work,
    own_workspace,
    pack_work,
)
from grader.reports import platforms, terminal
from grader.reports.terminal import Line, all_failures, next_to_do
from grader.reports.text import counted
from grader.result import LearnerResult, Results
from grader.runners.base import require_confinement
from grader.submission import Submission

STUCK = "Stuck? Run `grade hint {name}`, or `grade debug` to look inside."


def check(options: Namespace) -> int:
    kit, for_platform = _kit(options), options.format not in (None, "json")
    if options.reveal and (options.format or options.seed is None):
        raise BadInput("--reveal needs --seed, and no --format or --json, which learners may read.")
    ids = kit.select(options.lessons)
    news = [] if options.path or options.format else _news(kit, ids)
    attempt = attempt_at(options.path) if options.path else work_in(find_workspace(kit))
    if options.sandbox and (for_platform or (options.path and not is_own_work(options.path, kit))):
        require_confinement(options.runner)
    submission = attempt.read(kit) if for_platform else read_work(attempt, kit)
    ids = ids if options.path or options.format else own_lessons(kit, submission, options.lessons)
    every = options.all or options.path or options.lessons
    shown = list if options.format else all_failures if every else next_to_do
    learner = grade(submission, kit, options.runner, ids, options.seed, shown, options.reveal)
    if options.format:
        record = msgspec.json.encode(_record(options.format, learner, options.seed))
        sys.stdout.buffer.write(msgspec.json.format(record) + b"\n")
    else:
        help_with = "" if options.path or options.kit else STUCK
        earlier = earlier_work(learner, submission, kit, options.runner)
        show(learner_report(kit, learner, shown(learner.exercises), help_with, earlier=earlier))
        show(news)
        platforms.add_to_job_summary(platforms.learner_markdown(learner))
    if any(exercise.grader_fault for exercise in learner.exercises):
        return 3
    earned = sum(exercise.score or 0 for exercise in learner.exercises)
    return int(100 * earned < (options.fail_under or 0) * learner.max_score)


def _record(format: str, learner: LearnerResult, seed: int | None) -> object:
    if format == "json":
        return Results(seed=seed, learners=[learner])
    print(terminal.as_text(terminal.feedback_lines(learner)), file=sys.stderr)  # for its log
    return getattr(platforms, format)(learner)


def watch(options: Namespace) -> None:
    from grader.learner.watch import watch

    class Pulled(Exception):
        """The handout's lessons changed."""

    def stamp() -> list[int]:
        return [path.stat().st_mtime_ns for path in sorted(kit.root.glob("recorded/*"))]

    def show_current(lines: list[Line]) -> None:
        if stamp() != opened:
            raise Pulled
        show([*lines, *_news(kit, ids)])

    while True:
        kit = _kit(options)
        opened, ids = stamp(), kit.select(options.lessons)
        with suppress(Pulled):
            return watch(kit, options.runner, find_workspace(kit), options.lessons, show_current)


def hint(options: Namespace) -> None:
    from grader.learner.hints import next_hint

    kit = _kit(options)
    workspace, work, exercise = _chosen(options, kit)
    if exercise:
        show(next_hint(workspace, work, kit, options.runner, exercise))
    else:
        say("Everything passes. To read an exercise's hints anyway, name it.")


def debug(options: Namespace) -> None:
    from grader.learner.debug import debug

    kit = _kit(options)
    workspace, work, exercise = _chosen(options, kit)
    if workspace != find_workspace(kit):
        raise BadInput(f"This runs code unconfined. If you trust it, run it in {workspace}.")
    if exercise:
        debug(
            workspace, work, kit, options.runner, exercise, options.arguments, options.trace, show
        )
    else:
        say("Everything passes. To run an exercise anyway, name it.")


def _chosen(options: Namespace, kit: Kit) -> tuple[Path, Submission, Exercise | None]:
    """The exercise that is named, or the next to do in a lesson, at a path or in the workspace."""
    name, ids = options.exercise or "", options.lessons
    is_exercise = any(name.rpartition(".")[2] in names for names in kit.exercise_names.values())
    if name and not is_exercise and (path := Path(name).resolve()).exists():
        with chdir(path if path.is_dir() else path.parent):
            workspace = find_workspace(kit)
        if options.sandbox and not is_own_work(path, kit):
            require_confinement(options.runner)
        work, name = work_in(workspace).read(kit), ""
        if path.is_file():
            ids = [id for id, one in work.modules.items() if workspace / one.path == path]
            if not (ids := [id for id in ids if id in kit.ids]):
                raise BadInput(f"{options.exercise} holds no lesson of {workspace}.")
    else:
        workspace = find_workspace(kit)
        work = work_in(workspace).read(kit)
    if name and not is_exercise and _means_a_lesson(name, kit):
        ids = [kit.lesson_id(name)]
    elif name:
        return workspace, work, kit.exercise(name)
    learner = grade(work, kit, options.runner, own_lessons(kit, work, ids), shown=show_none)
    earlier = earlier_work(learner, work, kit, options.runner)
    return workspace, work, next_exercise(kit, learner, earlier)


def _means_a_lesson(name: str, kit: Kit) -> bool:
    known = {alias for id in kit.ids for alias in aliases(id)}
    return name.isdigit() or name.lower() in known or name.endswith((".py", ".ipynb"))


def compare(options: Namespace) -> None:
    from grader.learner.compare import compare

    kit = _kit(options)
    exercise = kit.exercise(options.exercise)
    work = work_in(find_workspace(kit)).read(kit)
    show([*compare(work, kit, options.runner, exercise, options.arguments, options.solution)])


def demo(options: Namespace) -> None:
    from grader.learner.demo_options import OPTIONS
    from grader.learner.demos import Learners, Reference, run_demo
    from grader.learner.pace import Pace

    kit = _kit(options)
    functions = Reference(kit, kit.lesson_id(options.lesson))
    if not options.reference:
        work = work_in(find_workspace(kit)).read(kit)
        pace = Pace(kit, options.borrow or ())
        functions = Learners(work, kit, options.runner, functions.lesson, pace)
    given = vars(options) | {"seconds": options.duration}  # its own `seconds` is --time-limit
    run_demo(functions, {name: given[name] for name in OPTIONS}, options.save)


def pack(options: Namespace) -> None:
    kit = _kit(options)
    workspace, ids = own_workspace(kit), kit.select(options.lessons)
    news = _news(kit, ids)
    target: Path = options.out or workspace / "submission.zip"
    paths = pack_work(workspace, read_work(work_in(workspace), kit), target)
    learner = grade(attempt_at(target).read(kit), kit, options.runner, ids, shown=show_none)
    show([*terminal.progress(learner), *terminal.notes(learner), Line()])
    say(f"That is what the zip gets on the public checks. It holds {counted(len(paths), 'file')}.")
    show(news)
    for lesson in learner.lessons:
        if kit.course and all(one.status in ("todo", "missing") for one in lesson.exercises):
            show([Line(f"Warning: it holds no code for {lesson.id}, which counts.", "yellow")])
    if any(one.status not in ("todo", "missing") for one in learner.exercises):
        say(f"Hand in {target}")
    else:
        say(f"Wrote {target}, but none of its code counts. Save your work, and pack again.")


def init(options: Namespace) -> None:
    kit = _kit(options)
    Upkeep(options.folder, kit).create(options.notebooks)
    say(f"Wrote {counted(len(kit.ids), 'lesson')} to {options.folder / EXERCISES}.")
    first = kit.select(None)[0]
    if options.notebooks:
        say(f"Open {first}.ipynb in Jupyter, and work through it from the top.")
        return
    say(f"Open {first}.py, read it from the top and fill in its functions. To check them:")
    flag = f" --kit {shlex.quote(str(kit.root))}" if options.kit else ""
    show([Line(), Line(f"  cd {shlex.quote(str(options.folder))}"), Line(f"  grade watch{flag}")])


def reset(options: Namespace) -> None:
    kit = _kit(options)
    say(Upkeep(own_workspace(kit), kit).reset(kit.lesson_id(options.lesson)))


def update(options: Namespace) -> None:
    kit = _kit(options)
    show([*Upkeep(own_workspace(kit), kit).update()] or [Line("Every lesson is up to date.")])


def _news(kit: Kit, ids: list[str]) -> list[Line]:
    """A handout's corrections. The full kit has none, and never writes to work that it checks."""
    lines = [] if kit.has_reference else Upkeep(own_workspace(kit), kit).follow(ids)
    return lines and [Line(), *lines]


def _kit(options: Namespace) -> Kit:
    return open_kit(options.kit, read_settings(getattr(options, "settings", None)))
