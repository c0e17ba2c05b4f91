"""What earns points, and what does not."""

import ast
import pickle
from dataclasses import replace

import numpy as np
import pytest
from support import KIT, PROBABILITIES, ROOT, TIE, by_name, checked, submission, with_code, write

from grader.intake.attempts import attempt_at
from grader.judge.compare import first_difference, is_close
from grader.kit.declare import UNPUBLISHED
from grader.reports.terminal import folded
from grader.runners.base import Limits
from grader.runtime.calls import run_cases


def lessons_of(write_function):
    return {
        id: "\n".join(write_function(exercise) for exercise in KIT.lesson(id).exercises)
        for id in KIT.ids
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "seed"),
    [(x, seed) for x in ("solutions", "tests/answers/plain") for seed in (None, 1, 2**53)]
    + [(f"tests/answers/{x}", 2) for x in ("beginner", "commented", "functional", "terse")],
)
def test_right_answers_get_full_marks(judge, folder, seed):
    work = attempt_at(ROOT / folder).read(KIT)
    assert len(work.modules) >= (len(KIT.ids) if folder == "solutions" else 17)
    learner = replace(judge, seed=seed).grade(work, [id for id in KIT.ids if id in work.modules])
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


@pytest.mark.slow
def test_a_table_of_the_published_answers_earns_nothing(judge):
    def published(case):
        return case.published is not UNPUBLISHED

    texts = lessons_of(lambda exercise: table_of_answers(exercise, published))
    assert replace(judge, seed=None).grade(submission(**texts)).score == 0


@pytest.mark.slow
def test_a_table_of_every_public_answer_earns_nothing_once_there_is_a_seed(judge):
    texts = lessons_of(lambda exercise: table_of_answers(exercise, lambda case: True))
    public = replace(judge, seed=None).grade(submission(**texts), [PROBABILITIES])
    assert public.score == public.max_score
    assert judge.grade(submission(**texts)).score == 0


def test_one_missed_edge_costs_only_its_share(judge):
    results = by_name(judge.grade(submission(**{PROBABILITIES: TIE}), [PROBABILITIES]))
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


def wrapped(name, body):
    """Work in which this exercise's body may use `right`, the right answer, and its arguments."""
    id = KIT.exercise(name).lesson
    code = f"solved = {name}\ndef {name}(*a, **k):\n    right = solved(*a, **k)\n    {body}"
    return KIT.as_submission(**{id: with_code(id, code)}), [KIT.exercise(name)]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("softmax", "return right.astype(np.float32)"),
        ("normalize", "return {s: p + 1e-9 for s, p in right.items()}"),
        ("batch_loss", "return solved(a[0].astype(np.float32), a[1])"),
        ("text_perplexity", "return right * (1 + 3e-7)"),
    ],
)
def test_lost_digits_cost_one_edge_and_are_named(judge, name, body):
    [result] = judge.grade(*wrapped(name, body)).exercises
    assert (result.failed_checks, result.mistake) == (["full precision"], "lost-digits")
    assert 8 <= result.score < 10


def test_a_large_part_of_an_answer_excuses_no_error_in_a_small_one(judge):
    body = "return right[0] + 1e-3, right[1], right[2]"
    exercise = KIT.exercise("linear_backward")
    expected = [np.ones(2), np.full(2, 1e6)]
    actual = [expected[0] * 1.5, expected[1]]
    first = first_difference(expected, actual, exercise.tolerance)
    assert not is_close(expected, actual, first, exercise.tolerance)
    assert judge.grade(*wrapped(exercise.name, body)).score == 0


def test_three_digits_are_not_enough(judge):
    assert judge.grade(*wrapped("softmax", "return right * 1.001")).score == 0


@pytest.mark.slow
@pytest.mark.parametrize(("one_in", "scores"), [(12, {8, 10}), (1, {0})], ids=["seldom", "always"])
@pytest.mark.parametrize("how", ["return None", "raise KeyError"])
def test_a_rare_failure_costs_one_edge_under_any_seed(judge, one_in, scores, how):
    public = [
        case.args for check in KIT.checks(KIT.exercise("most_likely")) for case in check.cases
    ]
    is_hit = f"a not in {public} and hash(str(a)) % {one_in} == 0"
    work = wrapped("most_likely", f"if {is_hit}: {how}\n    return right")
    assert {replace(judge, seed=seed).grade(*work).score for seed in range(20)} == scores


def test_a_rare_endless_loop_costs_one_edge(judge):
    hidden = KIT.check(KIT.exercise("most_likely"), 0, judge.seed).cases[-1]
    work = wrapped("most_likely", f"while a == {hidden.args}: pass\n    return right")
    [result] = replace(judge, limits=Limits(seconds=1)).grade(*work).exercises
    assert (result.score, result.failed_checks) == (8, ["rare inputs"])


def test_an_author_can_use_any_keys_and_allow_a_change(tmp_path):
    solution = (
        "def tally(table, pairs):\n    for p in pairs: table[p] = {len(table): 1}\n    return table"
    )
    checks = (
        "from grader.kit import *\nlesson = Lesson('Keys')\n"
        "tally = Exercise('tally', [Case({}, [(1, 'a')]).gives({(1, 'a'): {0: 1}})], "
        "lambda rng, size: Case({2.5: 1}, [(size, (1, 2))]), may_change=True)"
    )
    write(tmp_path, {"solutions/ex01_keys.py": solution, "tests/lessons/ex01_keys.py": checks})
    assert checked(tmp_path / "solutions", "--kit", tmp_path, "--seed", 1)["score"] == 10


def test_a_list_that_is_appended_to_itself_costs_only_that_edge(judge):
    exercise = KIT.exercise("log_probability")
    code = """
        def log_probability(probabilities, right=log_probability):
            answer = right(probabilities)
            probabilities.append(probabilities)
            return answer
    """
    work = KIT.as_submission(**{exercise.lesson: with_code(exercise.lesson, code)})
    [result] = judge.grade(work, [exercise]).exercises
    assert (result.status, result.failed_checks) == ("wrong", ["arguments left unchanged"])


def test_changing_one_of_adams_means_in_place_costs_only_the_changed_argument(judge):
    exercise = KIT.exercise("adam_step")
    code = """
        def adam_step(w, g, m, v, step, rate, right=adam_step):
            before = m.copy()
            m += 1
            return right(w, g, before, v, step, rate)
    """
    work = KIT.as_submission(**{exercise.lesson: with_code(exercise.lesson, code)})
    [result] = judge.grade(work, [exercise]).exercises
    assert result.failed_checks == ["arguments left unchanged"]
