"""The encoding, the comparison and the loader, on generated input."""

import math
from array import array
from collections import UserList, deque
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import KIT, PROBABILITIES

from grader.diagnose.show import brief, contrast, python
from grader.judge.compare import first_difference
from grader.kit import EXACT, Tolerance
from grader.runtime.arguments import Arguments, pack
from grader.runtime.statements import statements
from grader.runtime.wire import NotPlain, Opaque, decode, encode

CLOSE = Tolerance("for these tests", relative=1e-9)
floats = st.floats(allow_nan=False)
scalars = st.none() | st.integers(-(10**30), 10**30) | floats | st.text(max_size=80)
values = st.recursive(
    scalars | arrays(float, array_shapes(max_side=3), elements=floats),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


@given(values)
def test_a_value_arrives_as_it_was_sent(value):
    assert first_difference(value, decode(encode(value)), EXACT) is None


@pytest.mark.parametrize("huge", [2**63, 2**64, -(2**63) - 1, 10**40])
def test_a_huge_integer_arrives_wherever_it_stands(huge):
    value = {huge: [huge, (huge, 1)], ("a", 1): {"b": huge}}
    assert decode(encode(value)) == {huge: [huge, [huge, 1]], ("a", 1): {"b": huge}}


@pytest.mark.parametrize("kind", [tuple, deque, UserList, partial(array, "d"), np.array])
def test_any_sequence_will_do_for_a_list(kind):
    assert first_difference([0.5, 1.0], decode(encode(kind([0.5, 1.0]))), EXACT) is None


def test_broken_text_costs_no_other_part_of_a_value():
    broken = Opaque("broken text", ascii("\ud800"))
    assert decode(encode({"\ud800": ["é", "\ud800"]})) == {broken: ["é", broken]}


shapes = array_shapes(min_dims=0, min_side=0, max_side=3)


@given(arrays(st.sampled_from([bool, int, "f4", float, "U2"]), shapes), st.booleans())
def test_an_array_is_given_as_it_was_declared_and_as_a_copy(declared, is_transposed):
    declared = declared.T if is_transposed else declared
    arguments = Arguments(pack((declared,), {"again": [declared]}))
    [copy], [again] = arguments.args, arguments.kwargs["again"]
    np.testing.assert_array_equal(copy, declared, strict=True)
    assert again is copy and copy.flags.writeable and copy.flags.aligned
    assert copy.flags.c_contiguous == declared.flags.c_contiguous
    assert not np.shares_memory(copy, declared) and arguments.first_changed() is None


@given(values)
def test_a_value_written_as_python_makes_itself(value):
    assert first_difference(value, eval(python(value), {"np": np}), EXACT) is None


@given(values, values, st.data())
def test_a_damaged_reply_is_refused_or_judged_but_never_crashes(expected, sent, data):
    damaged = bytearray(encode(sent))
    at = data.draw(st.integers(0, len(damaged) - 1))
    damaged[at : at + data.draw(st.integers(0, 2))] = data.draw(st.binary(max_size=3))
    with suppress(NotPlain):
        actual = decode(bytes(damaged))
        assert len(brief(actual)) <= 64
        if difference := first_difference(expected, actual, CLOSE):
            assert contrast(expected, actual, difference).actual


words = st.recursive(st.sampled_from("ab"), lambda inner: st.lists(inner, max_size=2), max_leaves=3)


@given(words, words)
def test_exact_comparison_is_equality(first, second):
    assert (first_difference(first, second, EXACT) is None) == (first == second)


@given(st.lists(st.floats(1e-300, 1e6), min_size=1, max_size=200), st.data())
def test_the_changed_item_is_the_one_named(numbers, data):
    index = data.draw(st.integers(0, len(numbers) - 1))
    changed = list(numbers)
    changed[index] = data.draw(st.sampled_from([0.0, math.nan, numbers[index] * 1.000001]))
    for expected in (numbers, np.array(numbers)):
        assert first_difference(expected, changed, CLOSE).path == (index,)


@given(floats, st.integers(1, 3))
def test_nothing_is_broadcast(number, length):
    assert first_difference(np.full(length, number), number, CLOSE)
    assert first_difference(np.full((2, length), number), [number] * length, CLOSE)


def test_nan_equals_nothing():
    assert first_difference(math.nan, math.nan, CLOSE)


def test_long_lists_are_shown_where_they_differ():
    expected = [float(i) for i in range(200)]
    actual = [*expected[:150], -1.0, *expected[151:]]
    shown = contrast(expected, actual, first_difference(expected, actual, CLOSE))
    assert shown[:3] == ("[150]", "150.0", "-1.0")


def loaded(text):
    found = statements(text, "lesson.py")
    return {name for one in found if not isinstance(one.code, SyntaxError) for name in one.names}


@given(st.lists(st.sampled_from([*"()[]{}'\"\\:#@ \tx=\n\r\f", '"""', "'''", "def ", "if "])))
def test_junk_in_one_function_costs_no_other(junk):
    text = KIT.solution(PROBABILITIES).replace("    total = ", f"    total = {''.join(junk)} ", 1)
    assert {"conditional_probability", "most_likely"} <= loaded(text)


@given(st.text())
def test_any_text_can_follow_an_answer(text):
    assert "answer" in loaded(f"def answer():\n    return 1\nx = 1\n{text}")
