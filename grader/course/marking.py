"""Mark each learner from their attempts. A result that the cache holds is not worked out again."""

from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.adjustments import Rule, picks
from grader.course.changes import Snapshot, grounds_of
from grader.course.handins import Stored
from grader.course.lateness import Deadline, Lateness
from grader.course.policy import Stage, apply_policy
from grader.course.pool import Pool
from grader.course.roster import Learner
from grader.course.written import Sheet
from grader.errors import GraderFault
from grader.intake.matching import Matching
from grader.intake.together import put_together
from grader.judge.cache import Cache
from grader.judge.score import unmarked
from grader.kit.base import Kit
from grader.kit.declare import Question
from grader.result import (
    TOTAL,
    LearnerResult,
    LessonResult,
    Withheld,
    learner_result,
    lesson_result,
    take_withheld,
)
from grader.submission import Submission

WAITING_PER_JOB = 3


class Task(NamedTuple):
    """A learner's work as it stood after one of their attempts."""

    learner: Learner
    submission: Submission
    counting: list[Stored]
    """The attempts that their marks come from."""
    keys: dict[str, bytes]
    lessons: dict[str, LessonResult]
    old_marks: dict[str, LessonResult]
    authors: dict[Question, str]
    """The learner or the group that handed in each written answer."""
    worked: set[str]
    """The lessons for which it holds more than a stub."""
    sources: dict[str, Stored]
    """The attempt that each lesson comes from."""


@dataclass
class History:
    """A task for each of a learner's attempts. The earlier ones show what they had earned."""

    tasks: list[Task]
    known: dict[bytes, LessonResult] = field(default_factory=dict)
    waiting: int = 0


Pending = dict[Future[list[LessonResult]], tuple[History, Task]]


class Dossier(NamedTuple):
    """One learner's result, with what it was made from."""

    result: LearnerResult
    submission: Submission
    attempts: list[Stored]
    counting: list[Stored]
    withheld: dict[str, Withheld]
    """By `lesson.exercise`. It is for the instructor's page, and the result has none of it."""
    late: frozenset[str] = frozenset()
    """The attempts that are late, once extensions are allowed for."""
    groups: Mapping[str, tuple[str, str]] = {}
    """By lesson or `total`: the group whose work it is, and their latest attempt that counts."""


@dataclass
class Marking:
    kit: Kit
    ids: list[str]
    cache: Cache
    rules: dict[str, list[Rule]]
    sheet: Sheet
    deadline: Deadline
    snapshot: Snapshot
    graded: int = 0
    """How many learners had a lesson that needed grading."""

    def results(self, learners: list[Learner], pool: Pool) -> Iterator[Dossier]:
        """Yield each learner's result as it is ready."""
        pending: Pending = {}
        try:
            for learner in learners:
                history = History(self._tasks(learner))
                for task, stale in self._stale(history):
                    pending[pool.submit(task.submission, stale)] = history, task
                    history.waiting += 1
                if not history.waiting:
                    yield self._result(history)
                while len(pending) >= WAITING_PER_JOB * pool.jobs:
                    yield from self._collect(pending)
            while pending:
                yield from self._collect(pending)
        except BrokenExecutor as error:
            raise GraderFault(
                "One of the grader's own processes was ended. Run the same command to carry on."
            ) from error

    def _tasks(self, learner: Learner) -> list[Task]:
        pairs = [(one.matching(self.kit), one) for one in learner.attempts]
        chosen, tasks = picks(self.rules.get(learner.id, [])), []
        for count in range(1, len(pairs)):
            so_far = dict(pairs[:count])
            there = {
                id: pick
                for id, pick in chosen.items()
                if any(pick in one.outlines or f"{one.label}/" in pick for one in so_far)
            }
            tasks.append(self._task(learner, so_far, there))
        return [*tasks, self._task(learner, dict(pairs), chosen)]

    def _stale(self, history: History) -> Iterator[tuple[Task, list[str]]]:
        """The lessons to grade. One that several attempts share is graded once."""
        seen: set[bytes] = set()
        for task in reversed(history.tasks):
            stale = []
            for id, key in task.keys.items():
                if key in seen:
                    continue
                seen.add(key)
                if known := self.cache.get(key):
                    history.known[key] = known
                elif task is not history.tasks[-1] and id in task.submission.unusable:
                    blank = [unmarked(x, "ungraded", "") for x in self.kit.lesson(id).exercises]
                    history.known[key] = lesson_result(id, None, blank, [])
                else:
                    stale.append(id)
            if stale:
                yield task, stale

    def _task(
        self, learner: Learner, matchings: dict[Matching, Stored], chosen: dict[str, str]
    ) -> Task:
        attempts = [*matchings.values()]
        marks = {x.id: self._rescaled(x) for one in attempts for x in one.marks if x.id in self.ids}
        submission, found, answered_in = put_together(
            learner.id, [*matchings], self.ids, chosen, marks
        )
        origins = {question: matchings[one] for question, one in answered_in.items()}
        lessons = {id: lesson for id, lesson in marks.items() if id not in found}
        counting = attempts
        if attempts[1:]:
            work = [
                x for x in found.values() if not x.lesson or (x.lesson in self.ids and x.is_work())
            ]
            used = [matchings[one.attempt] for one in work] + [*origins.values()]
            counting = [x for x in attempts if x in used or any(y.id in lessons for y in x.marks)]
            counting = counting or attempts[-1:]
            submission.notes.append(
                f"Of {len(attempts)} attempts, each lesson is taken from the latest that holds it."
            )
        if lessons:
            names = ", ".join(lessons)
            submission.notes.append(f"The marks for {names} are from before work was kept here.")
        for other, attempt in learner.repeats.items():
            offers = (attempt.matching(self.kit).find(id, set()) for id in self.ids)
            if any(offer and offer.is_work() for offer in offers):
                doubt = f"These very files came earlier from {other}. Are they one learner?"
                submission.doubts.append(doubt)
        keys = self.cache.keys(submission, [id for id in self.ids if id not in lessons])
        authors = {question: one.group or one.id for question, one in origins.items()}
        worked = {id for id in self.ids if (one := found.get(id)) and one.lesson and one.is_work()}
        worked |= {*lessons, *submission.unusable, *(question.lesson for question in origins)}
        sources = {id: matchings[one.attempt] for id, one in found.items() if one.lesson}
        return Task(learner, submission, counting, keys, lessons, marks, authors, worked, sources)

    def _rescaled(self, lesson: LessonResult) -> LessonResult:
        """Marks whose work is gone, at today's points. Halves round up."""
        before, exercises = {one.name: one for one in lesson.exercises}, []
        for exercise in self.kit.lesson(lesson.id).exercises:
            if old := before.get(exercise.name):
                points, top = exercise.points, old.max_score
                score = old.score and (2 * old.score * points + top) // (2 * top)
                exercises.append(replace(old, score=score, max_score=points, grader_fault=False))
            else:
                why = f"{exercise.name} is new, and the work is not here."
                exercises.append(unmarked(exercise, "ungraded", why))
        return lesson_result(lesson.id, lesson.file, exercises, lesson.notes)

    def _collect(self, pending: Pending) -> Iterator[Dossier]:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            history, task = pending.pop(future)
            self.cache.put(task.keys, future.result())
            history.known |= {task.keys[lesson.id]: lesson for lesson in future.result()}
            history.waiting -= 1
            if not history.waiting:
                self.graded += 1
                yield self._result(history)

    def _result(self, history: History) -> Dossier:
        learner = history.tasks[-1].learner
        rules, stages = self.rules.get(learner.id, []), []
        names = [one.folder_name for one in learner.attempts] or [""]
        lateness = self.deadline.lateness(learner, rules) or [Lateness()]
        last_on_time = max((at for at, late in enumerate(lateness) if not late.percent), default=0)
        for at, (task, name, late) in enumerate(zip(history.tasks, names, lateness)):
            task.lessons.update({id: history.known[key] for id, key in task.keys.items()})
            if task is not history.tasks[-1]:  # adjustments change a result in place
                task.lessons.update({id: _copy(one) for id, one in task.lessons.items()})
            dossier = self._earned(task, may_count=at >= last_on_time)
            stages.append(Stage(name, dossier.result, _work(task, dossier.result), late))
        grounds = grounds_of(stages, rules)
        apply_policy(stages, rules)
        self.snapshot.add(dossier.result, grounds)
        return dossier._replace(late=frozenset(x for x, late in zip(names, lateness) if late.days))

    def _earned(self, task: Task, may_count: bool) -> Dossier:
        learner, submission, counting = task[:3]
        lessons = [task.lessons[id] for id in self.ids]
        withheld = take_withheld(lessons)
        lessons = [
            self.sheet.add_questions(x, submission, task.authors, may_count) for x in lessons
        ]
        handed_in = submission.handed_in or bool(task.old_marks)
        notes = submission.notes if counting else ["Nothing was handed in."]
        result = learner_result(learner.id, lessons, notes, handed_in)
        result.name = learner.name
        result.platform = max((x.platform for x in learner.own if x.id == learner.id), default="")
        by_group = [one for one in counting if learner.group_of(one)]
        by_group.sort(key=lambda one: one in learner.shared)
        if by_group:
            result.group = learner.group_of(by_group[-1])
            result.notes.append(f"This is the work of the group {result.group}.")
        doubts = [doubt for one in counting for doubt in one.doubts]
        for id, old in task.old_marks.items():
            if (now := task.lessons[id].score) is not None and now < (old.score or 0):
                doubts.append(f"{id} had {old.score} before work was kept here, and now {now}.")
        result.doubts = list(dict.fromkeys([*doubts, *learner.doubts, *submission.doubts]))
        latest = {learner.group_of(one): one.folder_name for one in by_group}
        owners = {id: learner.group_of(one) for id, one in task.sources.items()}
        groups = {
            part: (group, latest[group])
            for part, group in (dict.fromkeys([*self.ids, TOTAL], result.group) | owners).items()
            if group in latest and group in learner.groups
        }
        return Dossier(result, submission, learner.attempts, counting, withheld, groups=groups)


def _copy(lesson: LessonResult) -> LessonResult:
    return replace(lesson, exercises=[replace(one) for one in lesson.exercises])


def _work(task: Task, result: LearnerResult) -> dict[str, object]:
    """A lesson is unchanged if its text and its marks are, whatever its file is now called."""
    work: dict[str, object] = {}
    for lesson in (one for one in result.lessons if one.id in task.worked):
        source = task.submission.modules.get(lesson.id)
        text = source and [cell.text.rstrip() for cell in source.cells if cell.text.strip()]
        work[lesson.id] = text, [(one.score, one.answer) for one in lesson.exercises]
    return work
