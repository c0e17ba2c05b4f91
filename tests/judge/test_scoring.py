"""What earns points, and what does not."""

import ast
import pickle
from dataclasses import replace

import pytest
from support import KIT, PROBABILITIES, ROOT, by_name, submission, with_code

from grader.intake.attempts import attempt_at
from grader.kit.declare import UNPUBLISHED
from grader.reports.terminal import folded
from grader.runtime.calls import run_cases


def lessons_of(write_function):
    return {
        id: "\n".join(write_function(exercise) for exercise in KIT.lesson(id).exercises)
        for id in KIT.ids
    }


@pytest.mark.parametrize("seed", [None, 1, 2**53])
@pytest.mark.parametrize("folder", ["solutions", "tests/answers/plain"])
def test_right_answers_get_full_marks(judge, folder, seed):
    learner = replace(judge, seed=seed).grade(attempt_at(ROOT / folder).read(KIT))
    assert [(e.name, e.message) for e in learner.exercises if e.status != "passed"] == []
    assert learner.score == learner.max_score > 0


def test_stubs_are_all_to_do(judge):
    learner = judge.grade(submission(**{id: KIT.stub(id) for id in KIT.ids}))
    assert {(exercise.status, exercise.score) for exercise in learner.exercises} == {("todo", 0)}
    assert (learner.status, learner.score) == ("graded", 0)


@pytest.mark.parametrize("constant", ["0", "1.0", "''", "'a'", "[]", "{}", "float('inf')", "None"])
def test_a_constant_earns_nothing(judge, constant):
    texts = lessons_of(lambda exercise: f"def {exercise.name}(*a, **k):\n    return {constant}\n")
    assert judge.grade(submission(**texts), shown=lambda results: []).score == 0


def table_of_answers(exercise, wanted):
    """A function that knows the right answer to each wanted public case, and to no other."""
    checks = (KIT.check(exercise, index, None) for index in range(1 + len(exercise.edges)))
    cases = [case.packed for check in checks for case in check.cases if wanted(case)]
    cases = [packed for packed in cases if len(packed) < 20_000]
    outcomes = run_cases(KIT.reference(exercise.lesson, exercise.name), cases)
    known = {repr(pickle.loads(case)): outcome.value for case, outcome in zip(cases, outcomes)}
    return (
        f"def {exercise.name}(*args, **kwargs):\n"
        "    import sys\n"
        f"    known = {known!r}[repr((args, kwargs))]\n"
        "    return sys.modules['grader.runtime.wire'].decode(known)\n"
    )


def test_a_table_of_the_published_answers_earns_nothing(judge):
    def published(case):
        return case.published is not UNPUBLISHED

    texts = lessons_of(lambda exercise: table_of_answers(exercise, published))
    assert replace(judge, seed=None).grade(submission(**texts)).score == 0


def test_a_table_of_every_public_answer_earns_nothing_once_there_is_a_seed(judge):
    texts = lessons_of(lambda exercise: table_of_answers(exercise, lambda case: True))
    public = replace(judge, seed=None).grade(submission(**texts), [PROBABILITIES])
    assert public.score == public.max_score
    assert judge.grade(submission(**texts)).score == 0


def test_one_missed_edge_costs_only_its_share(judge):
    text = with_code(PROBABILITIES, "def most_likely(row):\n    return max(row, key=row.get)")
    results = by_name(judge.grade(submission(**{PROBABILITIES: text}), [PROBABILITIES]))
    assert [result.score for result in results.values()] == [10, 10, 8]
    assert results["most_likely"].failed_checks == ["a tie"]


def test_edges_count_for_nothing_without_the_ordinary_inputs(judge):
    text = with_code(PROBABILITIES, "def conditional_probability(*args):\n    return 0.0")
    results = by_name(judge.grade(submission(**{PROBABILITIES: text}), [PROBABILITIES]))
    assert results["conditional_probability"].score == 0


def test_every_shown_call_can_be_pasted(judge):
    texts = lessons_of(lambda exercise: f"def {exercise.name}(*a, **k):\n    return None\n")
    learner = judge.grade(submission(**texts))
    for lesson in learner.lessons:
        for exercise in lesson.exercises:
            *imports, call = exercise.failure.call.split("\n")
            assert ast.dump(ast.parse(call)) == ast.dump(ast.parse("\n".join(folded(call, 20))))
            namespace = dict(vars(KIT.modules.solution(lesson.id)))
            exec("\n".join(imports), namespace)
            assert ast.parse(call).body[0].value.func.id == exercise.name
            assert eval(call, namespace) is not None


def test_a_case_too_large_to_print_can_be_fetched():
    from grader import arguments

    assert arguments(PROBABILITIES, "most_likely", 1, 0) == [{"b": 2, "a": 2}]
