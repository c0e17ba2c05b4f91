"""What the web page asks of Python. The page keeps the files, and shows what comes back."""

import base64
import importlib
import shutil
from collections.abc import Callable, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal, cast

import msgspec
from msgspec import Struct

from grader.errors import BadInput, GraderFault
from grader.grading import grade
from grader.intake.attempts import Attempt, attempt_at, work_in
from grader.intake.sources import MAX_CODE
from grader.kit.base import Kit
from grader.kit.locate import built_on, open_kit
from grader.kit.recorded import RecordedKit
from grader.learner.guidance import earlier_work, questions_answered, read_work
from grader.learner.replies import RESET, Reply, checked, paragraphs
from grader.learner.workspace import EXERCISES, STATE, pack_work
from grader.reports.terminal import Line, findings, wrapped
from grader.result import ExerciseResult, LearnerResult
from grader.runners.base import Limits, Why
from grader.runners.browser import Alarm, BrowserRunner
from grader.runtime.integers import widen_integers
from grader.runtime.recursion import spare_the_stack
from grader.runtime.source import Outline
from grader.submission import Submission
from grader.writing import replace_file

HINTS = f"{STATE}/hints"


class Request(Struct):
    action: Literal["check", "hint", "compare", "console", "demo", "pack", "unpack"]
    files: dict[str, str]
    """Every file of the workspace that is not an untouched stub, by its path there."""
    lesson: str = ""
    exercise: str = ""
    text: str = ""
    """What was typed, or a zip in base 64."""
    ended: dict[str, Why] = {}
    has_overflowed: bool = False
    """Whether the browser's stack has ended an earlier Python of this page."""


class Session:
    def __init__(
        self,
        packages: str,
        folder: str,
        alarm: Alarm,
        early: Callable[[str], object],
        download: Callable[[str], Any],
    ) -> None:
        """`early` is given a check's marks while their explanations are still being looked for."""
        widen_integers()
        self._packages, self._folder = Path(packages), Path(folder)
        self._early, self._download = early, download
        self._kit = cast(RecordedKit, open_kit(self._packages / "kit"))
        self._kit.fetch = self._fetch
        self._runner = BrowserRunner(Limits(), alarm)
        self._stubs = {f"{EXERCISES}/{id}.py": self._kit.stub(id) for id in self._kit.ids}
        self._files: dict[str, str] = {}
        self._variables: dict[str, object] = {}

    def answer(self, message: str) -> str:
        request = msgspec.json.decode(message, type=Request)
        self._runner.ended = request.ended
        if request.has_overflowed:
            spare_the_stack()
        try:
            if request.action == "unpack":
                reply = self._unpack(request.text)
            else:
                reply = getattr(self, f"_{request.action}")(self._work(request), request)
        except (BadInput, GraderFault) as error:
            reply = Reply(error=str(error))
        return msgspec.json.encode(reply).decode()

    def _fetch(self, path: Path) -> None:
        """Bring a file of the site that is not here from the start."""
        if not path.exists():
            if not (data := self._download(path.relative_to(self._kit.root).as_posix())):
                raise BadInput(
                    "A part of this lesson could not be loaded. Go online, or reload the page if "
                    "the site has changed. Your work is safe."
                )
            replace_file(path, data.to_bytes())

    def _work(self, request: Request) -> Submission:
        """Only the lessons that were asked for or have been begun, which keeps a check quick."""
        kit = self._kit
        wanted = kit.ids if request.action == "pack" else built_on(kit, [request.lesson])
        stubs = {path: text for path, text in self._stubs.items() if Path(path).stem in wanted}
        files = stubs | request.files
        for path in self._files.keys() - files.keys():
            (self._folder / path).unlink()
        for path, text in files.items() - self._files.items():
            replace_file(self._folder / path, text)
        self._files = files
        self._folder.mkdir(exist_ok=True)
        return work_in(self._folder).read(kit)

    def _check(self, work: Submission, request: Request) -> Reply:
        told = False

        def meanwhile(learner: LearnerResult, waiting: Sequence[ExerciseResult]) -> None:
            nonlocal told
            if not told:
                self._early(msgspec.json.encode(Reply(checked(learner, []))).decode())
            told = True

        kit, id = self._kit, request.lesson
        learner = grade(work, kit, self._runner, [id], meanwhile=meanwhile)
        after = [*questions_answered(kit, id)] if learner.lessons[0].passed else []
        if earlier := earlier_work(learner, work, kit, self._runner):
            [first] = earlier.exercises
            after = [Line(f"Next: {first.name} in {earlier.id}", bold=True), *findings(first)]
        return Reply(checked(learner, after))

    def _hint(self, work: Submission, request: Request) -> Reply:
        from grader.learner.hints import next_hint

        exercise = self._kit.lesson(request.lesson).exercise(request.exercise)
        lines = next_hint(self._folder, work, self._kit, self._runner, exercise, advice="")
        given = {f"{HINTS}/{path.name}": "" for path in (self._folder / HINTS).glob("*")}
        self._files |= given
        return Reply(paragraphs=paragraphs(lines), files=given)

    def _compare(self, work: Submission, request: Request) -> Reply:
        from grader.learner.compare import compare, require_lesson

        exercise = self._kit.lesson(request.lesson).exercise(request.exercise)
        require_lesson(work, exercise, RESET)
        asks = request.text == "solution"
        lines = compare(work, self._kit, self._runner, exercise, None, asks, advice="")
        return Reply(paragraphs=paragraphs(lines))

    def _console(self, work: Submission, request: Request) -> Reply:
        from grader.learner.scratch import run_typed

        lines = run_typed(
            work, self._kit, self._runner, request.lesson, request.text, self._variables
        )
        return Reply(paragraphs=paragraphs(lines))

    def _demo(self, work: Submission, request: Request) -> Reply:
        if not (self._kit.root / "demos").exists():
            self._fetch(archive := self._kit.root / "demos.zip")
            shutil.unpack_archive(archive, self._packages)
            importlib.invalidate_caches()
        from grader.learner.drawing import demo_page

        is_ours = request.text == "reference"
        return Reply(html=demo_page(work, self._kit, self._runner, request.lesson, is_ours))

    def _pack(self, work: Submission, request: Request) -> Reply:
        target = self._folder.with_name("submission.zip")
        target.unlink(missing_ok=True)
        pack_work(self._folder, work, target)
        return Reply(zip=base64.b64encode(target.read_bytes()).decode())

    def _unpack(self, encoded: str) -> Reply:
        replace_file(target := self._folder.with_name("your.zip"), base64.b64decode(encoded))
        files, left_out = editable(attempt_at(target), self._kit)
        return Reply(files=files, paragraphs=paragraphs(left_out))


def editable(attempt: Attempt, kit: Kit) -> tuple[dict[str, str], list[Line]]:
    """The work in a zip, under the paths that the page uses, and what has to be left out."""
    work, entries = read_work(attempt, kit), {one.path: one for one in attempt.files()[0]}
    files, left_out = {}, [one.reason for one in work.unusable.values()]
    lessons = (one.path for name, one in work.modules.items() if name in kit.ids)
    home = "".join(next(lessons, "").rpartition("/")[:2])
    for name, source in work.modules.items():
        if source.is_notebook:
            left_out.append(f"{source.path} was left out: this page cannot edit a notebook.")
            continue
        text = decode_source(entries[source.path].read(MAX_CODE))
        if name not in kit.ids:
            files[f"{EXERCISES}/{source.path.removeprefix(home)}"] = text
        elif Outline(source).gives(kit.exercise_names[name]) or any(
            work.answers.get(name, {}).values()
        ):
            files[f"{EXERCISES}/{name}.py"] = text  # an untouched stub never replaces work
    if left_out and not files:
        raise BadInput(f"Nothing was loaded. {left_out[0]}")
    return files, [
        line for text in dict.fromkeys(left_out) for line in wrapped(text, colour="yellow")
    ]
