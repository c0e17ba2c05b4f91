"""What a learner reads after a check."""

from collections.abc import Iterator, Sequence

from grader.errors import BadInput
from grader.grading import grade
from grader.intake.attempts import Attempt
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.questions import open_answers, questions_in
from grader.reports.terminal import (
    Line,
    about_limits,
    explanation,
    next_to_do,
    notes,
    progress,
    progress_bar,
    wrapped,
)
from grader.result import ExerciseResult, LearnerResult, LessonResult
from grader.runners.base import Runner
from grader.runtime.source import Outline
from grader.submission import Submission


def read_work(attempt: Attempt, kit: Kit) -> Submission:
    submission = attempt.read(kit)
    if not submission.handed_in:
        raise BadInput(
            f"No lesson was found in {attempt.id}. Give a folder or file that holds work "
            f"such as {kit.select(None)[0]}.py. {' '.join(submission.notes[:1])}".strip()
        )
    return submission


def own_lessons(kit: Kit, work: Submission, names: Sequence[str] | None = None) -> list[str]:
    """Those that are named, or else the course and the optional lessons that the work has begun."""
    begun = [
        id
        for id in kit.ids
        if not (names or kit.course) and id in work.modules and kit.lesson(id).optional
        if not Outline(work.modules[id]).answered.isdisjoint(kit.exercise_names[id])
    ]
    return kit.select([*kit.select(names), *begun])


def learner_report(
    kit: Kit,
    learner: LearnerResult,
    shown: Sequence[ExerciseResult],
    help_with: str = "",
    compact: bool = False,
    earlier: LessonResult | None = None,
) -> Iterator[Line]:
    """`help_with` says how to get help with the one exercise that is shown. `earlier` is from
    `earlier_work`."""
    yield from progress_bar(learner) if compact else progress(learner)
    if not kit.has_reference:
        yield Line("Only the public checks were run: the hidden ones are not in this copy.")
    if any(one.caused_by and not one.assuming for one in learner.exercises):
        yield Line("Your mark may be higher: some exercises wait on earlier ones.")
    yield from notes(learner)
    if lesson := just_passed(learner.lessons):
        yield from questions_answered(kit, lesson.id)
    if earlier:
        shown = [*earlier.exercises, *(shown if shown[1:] else ())]
    for lesson in [earlier, *learner.lessons] if earlier else learner.lessons:
        for exercise in lesson.exercises:
            if any(exercise is one for one in shown):
                yield Line()
                yield from explanation(lesson.file, exercise, "Next: " if len(shown) == 1 else "")
    yield from about_limits(shown)
    if len(shown) == 1 and shown[0].status != "ungraded" and help_with:
        yield Line()
        yield Line(help_with.format(name=shown[0].name))
    if not shown:
        yield Line()
        if any(one.assuming for one in learner.exercises):
            yield Line("Nothing here loses points, but mend what the notes name.", "yellow")
        else:
            yield Line("Every check that was run has passed. Well done.", "green")


def earlier_work(
    learner: LearnerResult, submission: Submission, kit: Kit, runner: Runner
) -> LessonResult | None:
    """The exercise to work on next, where that lies in a lesson that was not asked for."""
    assumed = (name for exercise in learner.exercises for name in exercise.assuming)
    name = next((one.caused_by for one in next_to_do(learner.exercises)), next(assumed, None))
    graded = {lesson.id for lesson in learner.lessons}
    for exercise in kit.order if name else ():
        if exercise.name == name and exercise.lesson in submission.modules.keys() - graded:
            lesson = first_to_mend(exercise, submission, kit, runner)
            return None if lesson.passed else lesson
    return None


def first_to_mend(exercise: Exercise, work: Submission, kit: Kit, runner: Runner) -> LessonResult:
    """The result of this exercise alone, or of the earlier one that it waits on in the end."""
    [lesson] = grade(work, kit, runner, [exercise]).lessons
    earlier = reversed([*kit.order][: kit.order[exercise]])
    causes = (x for x in earlier if x.name == lesson.exercises[0].caused_by)
    cause = next((one for one in causes if one.lesson in work.modules), None)
    return first_to_mend(cause, work, kit, runner) if cause else lesson


def next_exercise(
    kit: Kit, learner: LearnerResult, earlier: LessonResult | None
) -> Exercise | None:
    if earlier:
        return kit.lesson(earlier.id).exercise(earlier.exercises[0].name)
    for result in next_to_do(learner.exercises):
        [id] = (one.id for one in learner.lessons if any(e is result for e in one.exercises))
        return kit.lesson(id).exercise(result.name)
    return None


def just_passed(lessons: Sequence[LessonResult]) -> LessonResult | None:
    """The last lesson that was begun, if it is finished."""
    begun = [x for x in lessons if any(e.status not in ("todo", "missing") for e in x.exercises)]
    is_finished = begun and begun[-1].passed and not any(e.assuming for e in begun[-1].exercises)
    return begun[-1] if is_finished else None


def questions_answered(kit: Kit, id: str) -> Iterator[Line]:
    pairs = zip(questions_in(kit.stub(id)), open_answers(kit.lesson(id)))
    answered = {number: pair for number, pair in enumerate(pairs, 1) if pair[1]}
    if answered:
        yield Line()
        yield Line(f"You passed {id}. Its questions, answered:", "green", bold=True)
    for number, (question, answer) in answered.items():
        yield Line()
        yield from wrapped(question, "     ", "cyan", first=f"  {number}. ")
        yield from wrapped(answer, "     ")
    for paragraph in filter(None, kit.afterword(id).split("\n")):
        is_item = paragraph.startswith("- ")
        yield from [Line()] * (not is_item)
        yield from wrapped(paragraph, "    " * is_item, first="  " * is_item)
