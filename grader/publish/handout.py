"""The learners' repository: stubs, the engine and recorded public cases, and no reference.

A lesson that the settings give is there solved.
"""

import tomllib
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import tomlkit

from grader.errors import BadInput
from grader.kit.live import LiveKit
from grader.kit.locate import apply_settings, builtin_root, given_with
from grader.kit.recorded import Answers, RecordedKit, call_key, record
from grader.learner.demos import (
    Function,
    Reference,
    find_demo,
    functions_of,
    lesson_of,
    options_of,
    run_demo,
)
from grader.learner.workspace import Upkeep
from grader.publish.bundles import KIT, building, copy_engine, copy_learners_engine, template
from grader.publish.issuing import Ledger, issue, read_ledger
from grader.publish.leaks import refuse_leaks
from grader.publish.needs import demo_needs
from grader.reports.platforms import CLASSROOM_VARIABLES
from grader.runtime.calls import isolated
from grader.runtime.wire import encode
from grader.writing import replace_file

BUILT_IN = "built-in"
SHAPING = ("points", "questions")
"""The settings that shape a recording. The others may name learners, so no handout keeps them."""


class Contents(NamedTuple):
    counted: list[str]
    given: list[str]
    uncounted: list[str]
    """The stubs of lessons that the others need."""
    earlier: list[str]
    reinstall: bool = False
    """Whether learners who have the handout already must install it again."""


def with_prerequisites(kit: LiveKit, chosen: list[str]) -> list[str]:
    needed = list(chosen)
    for id in needed:
        needed += [
            other
            for other in {*kit.lesson(id).builds_on, *lessons_needed(kit, id)}
            if other not in needed
        ]
    return kit.select(needed)


def make_handout(
    kit: LiveKit,
    chosen: list[str] | None,
    notebooks: bool,
    target: Path,
    is_kit_named: bool = False,
) -> Contents:
    """Make one, or update one. If nothing chooses lessons, its assignment stays as it is."""
    earlier = read_ledger(target)
    own_kit = kit.root != builtin_root().resolve()
    if earlier.own_kit and not (own_kit or is_kit_named):
        raise BadInput(
            f"{target} was made from another kit than the built-in one, so nothing was written. "
            f"Give the same --kit, or `--kit {BUILT_IN}` to put the built-in lessons in its place."
        )
    ledger = _next_ledger(kit, chosen, earlier)
    ledger.own_kit = own_kit
    ledger.notebooks = notebooks or earlier.notebooks
    ids, counted, given = [*ledger.lessons], ledger.counted, ledger.given
    kits = {id: _under(kit.root, settings) for id, settings in ledger.lessons.items()}
    refuse_leaks(kit, ids, given)
    rest = [id for id in ids if id not in (*counted, *given)]
    needed = with_prerequisites(kit, [*counted, *given])
    contents = Contents(
        counted, given, [id for id in rest if id in needed], [id for id in rest if id not in needed]
    )
    with TemporaryDirectory() as staging:
        folder = Path(staging)
        copy_learners_engine(folder, kit)
        answers: Answers = {}
        add_demos(kit, ids, folder / KIT, answers)
        record(kit, ids, folder / KIT, answers, counted, given, kits)
        Upkeep(folder, RecordedKit(folder / KIT)).create(ledger.notebooks)
        replace_file(folder / "grader/README.md", template("handout_lessons", **contents._asdict()))
        replace_file(folder / "README.md", template("handout_readme"))
        replace_file(folder / ".github/workflows/check.yml", template("handout_workflow"))
        replace_file(folder / ".gitignore", template("handout_gitignore"))
        return contents._replace(reinstall=issue(folder, target, earlier, ledger))


def _next_ledger(kit: LiveKit, chosen: list[str] | None, earlier: Ledger) -> Ledger:
    for id in sorted(earlier.lessons.keys() - {*kit.ids}):
        raise BadInput(f"The handout holds {id}, which this kit lacks. Give the same --kit.")
    counted = kit.select(chosen or (None if kit.course else earlier.counted))
    for id in sorted({*counted} & {*earlier.given}):
        raise BadInput(f"{id} cannot count, because this handout has given it out solved.")
    solved = {*earlier.given, *given_with(kit, counted)}
    given = [id for id in kit.ids if id in solved]
    settings = {key: value for key, value in tomllib.loads(kit.settings).items() if key in SHAPING}
    lessons = {
        id: settings if id in counted and kit.settings else earlier.lessons.get(id, settings)
        for id in with_prerequisites(kit, [*{*counted, *given, *earlier.lessons}])
    }
    return Ledger(lessons, counted, given)


def _under(root: Path, settings: dict[str, Any]) -> LiveKit:
    """A kit of its own for each lesson, so that no recording depends on which others are made."""
    kit = LiveKit(root)
    apply_settings(kit, tomlkit.dumps(settings))
    return kit


def make_classroom50(kit: LiveKit, counted: list[str], flags: list[str], target: Path) -> None:
    """Anyone can read an autograder there, so it holds no more than a handout does."""
    ids = with_prerequisites(kit, counted)
    refuse_leaks(kit, ids, [])
    points = sum(exercise.points for id in counted for exercise in kit.lesson(id).exercises)
    script = template("classroom50", flags=flags, points=points, variables=CLASSROOM_VARIABLES)
    with building(target) as folder:
        copy_engine(folder / "lmkata", python=">=3.14")  # Classroom 50's default
        record(kit, ids, folder / "lmkata" / KIT, {}, counted)
        replace_file(folder / "autograder.py", script)


def add_demos(kit: LiveKit, ids: list[str], root: Path, answers: Answers) -> None:
    for path in demo_needs(kit.root, ids):
        replace_file(root / path.relative_to(kit.root), path.read_bytes())
    for id in ids:
        if _lessons_used(kit, id).difference(ids):
            with isolated():
                run_demo(_Recording(kit, id, ids, answers), {}, None)


class _Recording(Reference):
    """The reference, noting the answers that the learner will not be able to give."""

    def __init__(self, kit: LiveKit, lesson: str, handed_out: list[str], answers: Answers) -> None:
        super().__init__(kit, lesson)
        self._handed_out, self._answers = handed_out, answers

    def require(self, names: list[str]) -> dict[str, Function]:
        return {name: partial(self._call, name) for name in names}

    def _call(self, name: str, *args: Any, **kwargs: Any) -> Any:
        result = self.borrow(name)(*args, **kwargs)
        if lesson_of(self.kit, name, self.lesson) not in self._handed_out:
            self._answers.setdefault(name, {})[call_key(args, kwargs)] = encode(result)
        return result


def _demo(kit: LiveKit, lesson: str) -> Function:
    has_demo = (kit.root / "demos" / f"{lesson}.py").exists()
    return find_demo(kit, lesson) if has_demo else lambda: None


def _lessons_used(kit: LiveKit, lesson: str) -> set[str]:
    return {lesson_of(kit, name, lesson) for name in functions_of(_demo(kit, lesson))}


def lessons_needed(kit: LiveKit, lesson: str) -> set[str]:
    """A demo on a real model is too large to record, so it needs the learner's own functions."""
    return _lessons_used(kit, lesson) if "model" in options_of(_demo(kit, lesson)) else set()
