"""The call that a failure shows, its values, and the words for common slips."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import KIT, by_name, with_code

from grader.diagnose.show import brief, call_text
from grader.kit.base import SIMPLE, SMALL
from grader.kit.declare import Case
from grader.kit.live import LiveKit
from grader.kit.simple import simple_cases
from grader.runtime.arguments import Built
from grader.runtime.wire import decode, encode


def result_of(judge, name, code):
    exercise = KIT.exercise(name)
    work = KIT.as_submission(**{exercise.lesson: with_code(exercise.lesson, code)})
    return by_name(judge.grade(work, [exercise]))[name]


def test_a_failure_on_the_corpus_is_shown_on_a_few_symbols(judge):
    code = "def count_symbols(text):\n    return {s: text.count(s) for s in text if s != ' '}"
    result = result_of(judge, "count_symbols", code)
    assert result.score == 0
    assert len(result.failure.call) <= len("count_symbols('12345')")


def test_simple_cases_are_the_same_on_every_run():
    def drawn(kit):
        return [x.packed for x in kit.check(kit.exercise("top_p"), 0, SIMPLE[1]).cases]

    assert drawn(KIT) == drawn(LiveKit(KIT.root)) != []


def test_simple_draws_are_lower_and_end_for_a_choosy_generator():
    def fresh(rng, size):
        length, seen = rng.randint(0, 100), set()
        while len(seen) < 200:
            seen.add(rng.randrange(200))
        return Case(length)

    lengths = [case.args[0] for case in simple_cases(fresh, "seed", 1)]
    assert lengths.count(0) >= 3
    assert len(set(lengths)) > 2


@pytest.mark.parametrize("seed", [None, SMALL])
def test_weights_are_shown_by_name_and_shape_and_can_be_fetched(seed):
    exercise = KIT.exercise("gpt2_forward")
    case = KIT.check(exercise, 0, seed).cases[-1]
    *lines, call = call_text(KIT, exercise, 0, case).split("\n")
    assert call == f"gpt2_forward({case.args[0]}, model)"
    assert f"shape {case.args[1]['token_embeddings'].shape}" in "\n".join(lines)
    assert len(lines) < 15
    namespace = dict(vars(KIT.modules.solution(exercise.lesson)))
    exec("\n".join(lines), namespace)
    assert np.array_equal(eval(call, namespace), case.expected)


@given(st.recursive(st.integers(), lambda x: st.lists(x) | st.lists(x).map(tuple), max_leaves=5))
def test_tuples_and_lists_are_shown_as_they_were_returned(value):
    assert brief(decode(encode(value)), width=10_000) == repr(value)


def test_arrays_are_shown_as_arrays():
    value = np.array([[1, 2]]), [np.array([0.5])], {(1, (2,)): np.array([True])}
    shown = "(array([[1, 2]]), [array([0.5])], {(1, (2,)): array([True])})"
    assert brief(decode(encode(value))) == shown


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("vocabulary", "(text):\n return list(set(text)).sort()", "sort() works in place"),
        ("vocabulary", "(text):\n v = [*set(text)]\n v = v.sort()\n return v", "use sorted()"),
        ("vocabulary", "(text):\n v = [*set(text)]\n v.sort()", "every path"),
        ("most_likely", "(row):\n return max(sorted(row), key=row.get),", "at [0]. A comma"),
        ("count_bigrams", "(text):\n return {text[:2]: 1}", "which should not be there"),
        (
            "count_bigrams",
            "(text):\n p = [*zip(text, text[1:])]\n return {x: p.count(x) for x in p}",
            "which is a tuple of length 2, but each key should be a string",
        ),
        (
            "batch_loss",
            "(z, t):\n p = np.exp(z - z.max(1)[:, None])\n p /= p.sum(1)[:, None]\n"
            " return -np.log(p[range(len(t)), t] + 1e-12).mean()",
            "the logarithm of 1e-12",
        ),
    ],
)
def test_a_slip_gets_true_words(judge, name, code, words):
    assert words in result_of(judge, name, f"def {name}{code}").message


@pytest.mark.parametrize(
    ("change", "is_inner"),
    [("for row in table.copy().values(): row['?'] = 0", True), ("table['?'] = {}", False)],
)
def test_a_change_through_a_shallow_copy_is_told_apart(judge, change, is_inner):
    code = (
        "solved = conditional_probability\ndef conditional_probability(table, *rest):\n"
        f"    right = solved(table, *rest)\n    {change}\n    return right"
    )
    message = result_of(judge, "conditional_probability", code).message
    assert ("something inside its first argument" in message) == is_inner
    assert ("work on a copy" in message) != is_inner


def test_the_result_is_shown_and_not_the_figures_that_an_example_takes_from_it(judge):
    code = """
        def count_ngrams(text, length, right=count_ngrams):
            return {} if text.startswith("the ") else right(text, length)
    """
    result = result_of(judge, "count_ngrams", code)
    assert result.failure.actual == "{}" and result.failure.expected.startswith("{' ")
    assert "steps counted" not in result.message


def test_an_argument_that_is_built_in_the_worker_is_written_as_its_call():
    assert brief([Built("table_model", [1, 2])]) == "[table_model([1, 2])]"
