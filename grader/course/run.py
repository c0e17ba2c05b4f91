"""Grade a class: reuse each stored result that still holds, and store each new one at once."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field

from grader.course.adjustments import Rule, adjust, picks
from grader.course.earlier import standing
from grader.course.pool import Pool, Terms
from grader.course.store import FACTS, Store, Stored
from grader.errors import GraderFault
from grader.intake.handins import HandIn
from grader.judge.cache import Cache
from grader.judge.score import unmarked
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
    not_to_store: set[str]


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
        current = {
            id: key.hex() for id, key in Cache(self.kit, run).keys(submission, self.ids).items()
        }
        earlier = self.store.load(hand_in.id)
        results = [stored.result for stored in earlier.values()]
        gone = standing(results, self.chosen, hand_in, submission)
        self.absent += bool(gone)
        kept = {
            id: stored
            for id, stored in earlier.items()
            if _is_current(stored, current.get(id))
            or (stored.result.handed_in and (id not in self.chosen or id in gone))
        }
        # Work of which nothing can be read must not push earlier marks out of the store.
        marked = {one.id for one in results if one.file and one.score is not None}
        is_unreadable = submission.unusable.keys() >= set(self.kit.ids) and not submission.modules
        return Task(hand_in, submission, current, kept, marked if is_unreadable else set())

    def _at_todays_points(self, result: LessonResult) -> LessonResult:
        today = self.kit.lesson(result.id).exercises
        if [(e.name, e.points) for e in today] == [(e.name, e.max_score) for e in result.exercises]:
            return result
        why = f"Its points have changed since it was marked. Grade {result.id} again, with -l."
        return lesson_result(
            result.id, result.file, [unmarked(e, "ungraded", why) for e in today], []
        )

    def _collect(self, pending: dict[Future[list[LessonResult]], Task]) -> Iterator[LearnerResult]:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            task = pending.pop(future)
            new = {one.id: Stored(task.fingerprints[one.id], one) for one in future.result()}
            self.store.save(task.submission.id, [new[id] for id in new.keys() - task.not_to_store])
            task.kept |= new
            self.graded += 1
            yield self._result(task)

    def _result(self, task: Task) -> LearnerResult:
        submission = task.submission
        lessons = [self._at_todays_points(task.kept[id].result) for id in self.ids]
        handed_in = submission.handed_in or any(lesson.handed_in for lesson in lessons)
        learner = learner_result(submission.id, lessons, submission.notes, handed_in)
        for fact in FACTS:
            setattr(learner, fact, getattr(task.hand_in, fact))
        learner.doubts = learner.doubts + submission.doubts
        adjust(learner, self.rules.get(learner.id, []))
        return learner


def _is_current(stored: Stored, fingerprint: str | None) -> bool:
    return stored.fingerprint == fingerprint and stored.result.score is not None
