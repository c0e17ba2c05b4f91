"""Mark each learner from their attempts. A result that the cache holds is not worked out again."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.adjustments import Rule, adjust, picks
from grader.course.handins import Stored
from grader.course.pool import Pool
from grader.course.roster import Learner
from grader.course.written import Sheet
from grader.errors import GraderFault
from grader.intake.together import put_together
from grader.judge.cache import Cache
from grader.judge.score import unmarked
from grader.kit.base import Kit
from grader.kit.declare import Question
from grader.result import (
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
    learner: Learner
    submission: Submission
    counting: list[Stored]
    """The attempts that their marks come from."""
    keys: dict[str, bytes]
    lessons: dict[str, LessonResult]
    old_marks: dict[str, LessonResult]
    authors: dict[Question, str]
    """The learner or the group that handed in each written answer."""


class Dossier(NamedTuple):
    """One learner's result, with what it was made from."""

    result: LearnerResult
    submission: Submission
    attempts: list[Stored]
    counting: list[Stored]
    withheld: dict[str, Withheld]
    """By `lesson.exercise`. It is for the instructor's page, and the result has none of it."""


@dataclass
class Marking:
    kit: Kit
    ids: list[str]
    cache: Cache
    rules: dict[str, list[Rule]]
    sheet: Sheet
    graded: int = 0
    """How many learners had a lesson that needed grading."""

    def results(self, learners: list[Learner], pool: Pool) -> Iterator[Dossier]:
        """Yield each learner's result as it is ready."""
        pending: dict[Future[list[LessonResult]], Task] = {}
        try:
            for learner in learners:
                task = self._task(learner)
                if stale := [id for id in self.ids if id not in task.lessons]:
                    pending[pool.submit(task.submission, stale)] = task
                else:
                    yield self._result(task)
                if len(pending) >= WAITING_PER_JOB * pool.jobs:
                    yield from self._collect(pending)
            while pending:
                yield from self._collect(pending)
        except BrokenExecutor as error:
            raise GraderFault(
                "One of the grader's own processes was ended. Run the same command to carry on."
            ) from error

    def _task(self, learner: Learner) -> Task:
        attempts = learner.attempts
        matchings = {one.matching(self.kit): one for one in attempts}
        marks = {x.id: self._rescaled(x) for one in attempts for x in one.marks if x.id in self.ids}
        chosen = picks(self.rules.get(learner.id, []))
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
                f"Of {len(attempts)} attempts, the latest that holds each lesson counts."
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
        lessons |= {id: known for id, key in keys.items() if (known := self.cache.get(key))}
        authors = {question: one.group or one.id for question, one in origins.items()}
        return Task(learner, submission, counting, keys, lessons, marks, authors)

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

    def _collect(self, pending: dict[Future[list[LessonResult]], Task]) -> Iterator[Dossier]:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            task = pending.pop(future)
            self.cache.put(task.keys, future.result())
            task.lessons.update({lesson.id: lesson for lesson in future.result()})
            self.graded += 1
            yield self._result(task)

    def _result(self, task: Task) -> Dossier:
        learner, submission, counting = task[:3]
        lessons = [task.lessons[id] for id in self.ids]
        withheld = take_withheld(lessons)
        lessons = [self.sheet.add_questions(x, submission, task.authors) for x in lessons]
        handed_in = submission.handed_in or bool(task.old_marks)
        notes = submission.notes if counting else ["Nothing was handed in."]
        result = learner_result(learner.id, lessons, notes, handed_in)
        result.name, result.late = learner.name, any(one.late for one in counting)
        result.platform = max((x.platform for x in learner.own if x.id == learner.id), default="")
        result.group = next((one.group for one in reversed(counting) if one.group), "")
        if learner.person and any(one in learner.shared for one in counting):
            result.group = learner.person.group
            result.notes.append(f"This is the work of the group {result.group}.")
        doubts = [doubt for one in counting for doubt in one.doubts]
        for id, old in task.old_marks.items():
            if (now := task.lessons[id].score) is not None and now < (old.score or 0):
                doubts.append(f"{id} had {old.score} before work was kept here, and now {now}.")
        result.doubts = list(dict.fromkeys([*doubts, *learner.doubts, *submission.doubts]))
        adjust(result, self.rules.get(learner.id, []), sum(x.run > 0 for x in learner.attempts) > 1)
        return Dossier(result, submission, learner.attempts, counting, withheld)
