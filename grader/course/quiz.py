"""A quiz on paper: each learner works some of their own functions by hand."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from typing import NamedTuple

from grader.course.assignment import read_assignment
from grader.course.by_hand import Deck, Problem, on_paper
from grader.course.extract import Extract, extract
from grader.course.marking import Dossier
from grader.course.run import Progress, Request, run_class
from grader.diagnose.show import python
from grader.errors import BadInput
from grader.judge.run import examine
from grader.kit.base import Kit
from grader.kit.declare import Exercise
from grader.kit.locate import open_kit, read_settings
from grader.reports.pages import quiz_files
from grader.reports.text import counted, printable
from grader.runners.base import Allowance, Runner, Stopped, Worker, require_confinement
from grader.runners.processes import start_runner
from grader.runtime.messages import Start
from grader.runtime.statements import statements
from grader.runtime.wire import decode
from grader.writing import update_file

FOLDER = "quiz"
FEWEST, MOST = 2, 3
PAGE_EFFORT = 85  # two hard questions fill the five minutes
# What fits on both A4 and Letter, as quiz.html sets it.
PAGE_LINES, LINE_WIDTH, LINES_TO_ANSWER, LONGEST_QUESTION = 55, 90, 8, 36


class Question(NamedTuple):
    name: str
    code: str
    notes: list[str]
    inputs: list[str]
    call: str
    answer: str
    needs_calculator: bool

    @property
    def lines(self) -> int:
        texts = map(printable, [*self.code.split("\n"), *self.notes, *self.inputs, self.call])
        widths = (len(text) if text.isascii() else 2 * len(text) for text in texts)
        return sum(1 + width // LINE_WIDTH for width in widths) + LINES_TO_ANSWER - 1


class Page(NamedTuple):
    id: str
    name: str
    questions: list[Question]
    passing: int

    @property
    def shortfall(self) -> str:
        given = "one question" if self.questions else "no page"
        who = f"{self.name} ({self.id})" if self.name else self.id
        return f"{who}: {given}, from {counted(self.passing, 'passing function')}"


class Quiz(NamedTuple):
    pages: list[Page]
    short: list[Page]
    """Of those who have too few questions, or none."""
    file: Path
    key: Path


def make_quiz(request: Request, lessons: list[str], edition: int, progress: Progress) -> Quiz:
    """Mark the assignment, then write the pages and their key."""
    folder, dossiers = request.folder, list[Dossier]()

    def keep(ready: Iterable[Dossier], total: int, unit: str) -> list[Dossier]:
        dossiers.extend(progress(ready, total, unit))
        return dossiers

    run_class(request, keep)
    dossiers.sort(key=lambda one: one.result.id)
    assignment = read_assignment(folder)
    settings = read_settings(assignment.file("settings", folder))
    kit = open_kit(assignment.file("kit", folder), settings)
    ids = [lesson.id for lesson in dossiers[0].result.lessons]
    chosen = kit.select(lessons or ids)
    if others := [id for id in chosen if id not in ids]:
        raise BadInput(f"{others[0]} is not in this assignment, which has {', '.join(ids)}.")
    with closing(start_runner(assignment.limits(), request.sandbox)) as runner:
        if request.sandbox:
            require_confinement(runner)
        setter = _Setter(kit, chosen, runner, assignment.seed or 0, edition)
        pages = [setter.page(one) for one in progress(dossiers, len(dossiers), "page")]
    return _write(pages, folder / FOLDER)


def _write(everyone: list[Page], folder: Path) -> Quiz:
    if not (pages := [one for one in everyone if one.questions]):
        raise BadInput("Nobody has a passing function here that can be worked by hand.")
    short = [one for one in everyone if len(one.questions) < FEWEST]
    # Named by what they hold, so that the key to pages that were printed is never replaced.
    code = hashlib.sha256(ascii(everyone).encode()).hexdigest()[:6]
    quiz = Quiz(pages, short, folder / f"quiz-{code}.html", folder / f"key-{code}.html")
    update_file(folder / ".gitignore", "*\n")
    sheets, key = quiz_files(quiz, code)
    update_file(quiz.key, key)
    update_file(quiz.file, sheets)
    return quiz


class _Setter:
    """Sets the pages in their order, and remembers who was asked what."""

    def __init__(self, kit: Kit, ids: list[str], runner: Runner, seed: int, edition: int) -> None:
        self.kit, self.runner, self.seed = kit, runner, f"{seed}/{edition}"
        exercises = (one for one in kit.order if one.lesson in ids)
        self.decks = {one: Deck(kit, one, seed, edition) for one in exercises}
        self.neighbour: dict[Exercise, str] = {}
        self.groups: dict[str, set[str]] = defaultdict(set)
        self.pages: set[frozenset[tuple[Exercise, str]]] = set()

    def page(self, dossier: Dossier) -> Page:
        learner, submission = dossier.result, dossier.submission
        results = ((lesson.id, one) for lesson in learner.lessons for one in lesson.exercises)
        passed = {(id, one.name) for id, one in results if one.status == "passed"}
        passing = [one for one in self.decks if (one.lesson, one.name) in passed]
        group = self.groups[learner.group] if learner.group else set()
        avoid = {*self.neighbour.values(), *group}
        start = Start(submission.modules, self.kit.exercise_names)
        questions: list[Question] = []
        asked: dict[Exercise, str] = {}
        effort = 0.0
        with closing(self.runner.worker(start, Allowance(self.runner.limits.budget))) as worker:
            for exercise in self._in_order(passing, learner.id, asked):
                problem = self.decks[exercise].deal(avoid | self._repeats(asked, exercise))
                if not problem:
                    continue
                is_hard = problem.needs_calculator or effort + problem.effort > PAGE_EFFORT
                if is_hard and len(asked) >= FEWEST:
                    break
                code = extract(submission, self.kit, exercise)
                question = code and self._question(worker, exercise, problem, code)
                room = PAGE_LINES - sum(one.lines for one in questions)
                if question and question.lines <= min(room, LONGEST_QUESTION):
                    questions.append(question)
                    asked[exercise] = problem.text
                    effort += problem.effort
        statements.cache_clear()  # or the files of a whole class would stay parsed
        group.update(asked.values())
        self.pages.add(frozenset(asked.items()))
        self.neighbour = asked or self.neighbour
        return Page(learner.id, learner.name, questions, len(passing))

    def _repeats(self, asked: dict[Exercise, str], exercise: Exercise) -> set[str]:
        """The inputs that would make this page the same as an earlier one.

        A first question is always given, since a page that recurs far off is better than none.
        """
        if not asked or not self.decks[exercise].is_spent:
            return set()
        rests = (page - {*asked.items()} for page in self.pages if len(page) == len(asked) + 1)
        return {text for rest in rests if len(rest) == 1 for one, text in rest if one is exercise}

    def _in_order(
        self, passing: list[Exercise], learner: str, asked: dict[Exercise, str]
    ) -> Iterator[Exercise]:
        """The best one to ask next, given what is asked so far, until the page is full."""

        def drawbacks(exercise: Exercise) -> tuple[bool, bool, bool, int]:
            deck = self.decks[exercise]
            alike = sum(one.lesson == exercise.lesson for one in asked)
            alike += exercise in self.neighbour
            return deck.needs_calculator, deck.is_spent, deck.is_slight, alike

        left = Random(f"{self.seed}/{learner}").sample(passing, len(passing))
        while left and len(asked) < MOST:
            left.remove(best := min(left, key=drawbacks))
            yield best

    def _question(
        self, worker: Worker, exercise: Exercise, problem: Problem, code: Extract
    ) -> Question | None:
        """None where their own code does not give the reference's answer."""
        case, name = problem.case, exercise.name
        seconds = Allowance(self.runner.limits.seconds * exercise.time_factor)
        try:
            [outcome] = worker.call(exercise.lesson, name, [case.packed], seconds)
        except Stopped:
            return None
        if examine(exercise, case, outcome):
            return None
        inputs = [f"{one} = {python(value)}" for one, value in zip(code.parameters, case.args)]
        arguments = [*code.parameters[: len(inputs)], *map(python, case.args[len(inputs) :])]
        arguments += [f"{one}={python(value)}" for one, value in case.kwargs.items()]
        call, answer = f"{name}({', '.join(arguments)})", on_paper(decode(outcome.value))
        return Question(name, code.code, code.notes, inputs, call, answer, problem.needs_calculator)
