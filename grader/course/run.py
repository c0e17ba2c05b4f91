"""Grade a class: reuse each stored result that still holds, and store each new one at once."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field

from grader.course.adjustments import Rule, adjust, picks
from grader.course.earlier import FACTS
from grader.course.pool import Pool, Terms
from grader.course.store import Store, Stored
from grader.errors import GraderFault
from grader.intake.fingerprints import lesson_fingerprints
from grader.intake.handins import HandIn
from grader.judge.marking import unmarked
from grader.kit.base import Kit
from grader.result import LearnerResult, LessonResult, learner_result, lesson_result
from grader.submission import Submission

WAITING_PER_JOB = 3


@dataclass
class Task:
    hand_in: HandIn
    submission: Submission
    fingerprints: dict[str, str]
    kept: dict[str, Stored]


@dataclass
class ClassRun:
    kit: Kit
    terms: Terms
    store: Store
    chosen: list[str]
    graded: int = 0
    """How many learners had a lesson that needed grading."""
    absent: int = 0
    """How many keep the marks of work that is not among these submissions."""
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    ids: list[str] = field(init=False)

    def __post_init__(self) -> None:
        # Lessons graded here before stay in the results, whichever are chosen now.
        wanted = {*self.chosen, *self.store.lessons().intersection(self.kit.select(None))}
        self.ids = [id for id in self.kit.ids if id in wanted]

    def results(self, hand_ins: list[HandIn], pool: Pool) -> Iterator[LearnerResult]:
        """Yield each learner's result as it is ready."""
        run = self.terms.fingerprint()
        pending: dict[Future[list[LessonResult]], Task] = {}
        try:
            for hand_in in hand_ins:
                task = self._task(run, hand_in)
                if stale := [id for id in self.ids if id not in task.kept]:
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

    def _task(self, run: bytes, hand_in: HandIn) -> Task:
        submission = hand_in.read(self.kit, picks(self.rules.get(hand_in.id, [])))
        current = lesson_fingerprints(submission, self.ids, self.kit, run)
        earlier = self.store.load(hand_in.id)
        gone = [id for id in self.chosen if id in earlier and _is_gone(earlier[id], submission)]
        self.absent += bool(gone)
        for id in gone:
            submission.notes.append(f"{id} is marked as it was handed in earlier.")
        kept = {
            id: stored
            for id, stored in earlier.items()
            if id in self.ids
            and (id not in self.chosen or id in gone or _is_current(stored, current[id]))
            and (_was_handed_in(stored.result) or self._has_todays_points(stored.result))
        }
        return Task(hand_in, submission, current, kept)

    def _has_todays_points(self, result: LessonResult) -> bool:
        today = [(one.name, one.points) for one in self.kit.lesson(result.id).exercises]
        return today == [(one.name, one.max_score) for one in result.exercises]

    def _usable(self, result: LessonResult) -> LessonResult:
        if self._has_todays_points(result):
            return result
        why = f"Its points have changed since it was marked. Grade {result.id} again, with -l."
        exercises = [unmarked(one, "ungraded", why) for one in self.kit.lesson(result.id).exercises]
        return lesson_result(result.id, result.file, exercises, [])

    def _collect(self, pending: dict[Future[list[LessonResult]], Task]) -> Iterator[LearnerResult]:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            task = pending.pop(future)
            new = {one.id: Stored(task.fingerprints[one.id], one) for one in future.result()}
            self.store.save(task.submission.id, new.values())
            task.kept |= new
            self.graded += 1
            yield self._result(task)

    def _result(self, task: Task) -> LearnerResult:
        submission = task.submission
        lessons = [self._usable(task.kept[id].result) for id in self.ids]
        handed_in = submission.handed_in or any(map(_was_handed_in, lessons))
        learner = learner_result(submission.id, lessons, submission.notes, handed_in)
        for fact in FACTS:
            setattr(learner, fact, getattr(task.hand_in, fact))
        learner.doubts = learner.doubts + submission.doubts
        adjust(learner, self.rules.get(learner.id, []))
        return learner


def _is_current(stored: Stored, fingerprint: str) -> bool:
    return stored.fingerprint == fingerprint and stored.result.score is not None


def _was_handed_in(result: LessonResult) -> bool:
    return bool(result.file) or result.score is None


def _is_gone(stored: Stored, submission: Submission) -> bool:
    """Whether it is for work that is not here now. What was ungraded gives way to any new work."""
    result = stored.result
    if result.id in submission.modules or result.id in submission.unusable:
        return False
    return not submission.handed_in if result.score is None else bool(result.file)
