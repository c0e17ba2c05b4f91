"""A lesson's text, and its formulas."""

import pytest

from grader.kit.formulas import tex
from grader.kit.text import blocks, markdown, unset_formulas

TEXT = """Lesson 1: Sums

Adding
------

A cost of $5 is `a * b`:

    total = sum(x[i] for i in range(1, n + 1))    (1)

    a  b

    1  2

    +--+
    |  |
    Figure: a box.

Predict: is 2 < 3?

Answer: Yes.

- one
  more
- two

Questions to think about:

1. Why?"""


@pytest.mark.parametrize(
    ("formula", "typeset"),
    [
        ("a - (b + c)", "a - (b + c)"),
        ("(a + b) * c / 2", r"\frac{(a + b) \cdot c}{2}"),
        ("(-x) ** 2", "(-x)^{2}"),
        ("y = P(b | a)", r"y = P(b \mid a)"),
        ("Q @ K.T", r"Q \mathbin{@} K^\top"),
        ("d(y) / d(x[i])", r"\frac{\partial\,y}{\partial\,{x}_{i}}"),
        ("sum(i for i in range(n)) + 1", r"\left(\sum_{i = 0}^{n - 1} i\right) + 1"),
        ("1 + sum(i + 1 for i in S)", r"1 + \sum_{i \in S} (i + 1)"),
        ("max(i for i in S) + 1", r"\operatorname*{\mathrm{max}}_{i \in S}(i) + 1"),
        ("x[j] ** ((a + b) / w)", "{x}_{j}^{(a + b) / w}"),
        ("a * sum(i for i in S) * b", r"\left(a \cdot \sum_{i \in S} i\right) \cdot b"),
        ("beta1 <= row_total", r"{{\beta}_{1}} \le \mathrm{row\_total}"),
    ],
)
def test_a_formula_keeps_its_meaning(formula, typeset):
    assert tex(formula) == typeset


def test_each_kind_of_block_is_found():
    kinds = "title heading paragraph formula block figure predict answer list heading list"
    assert [block.kind for block in blocks(TEXT)] == kinds.split()
    assert blocks(TEXT)[4].text == "a  b\n\n1  2"


def test_only_formulas_are_mathematics_in_a_notebook():
    shown = markdown(TEXT)
    assert shown.count("$") == 4 and r"\tag{1}$$" in shown
    assert "\n- one\n  more\n- two\n" in shown and "<summary>Answer</summary>" in shown


def test_a_wrapped_line_opens_no_list_in_a_notebook():
    assert "lesson\n1\\. Next" in markdown("Title\n\nAs in lesson\n1. Next.")
    assert "\n1. Why?" in markdown(TEXT)


def test_a_broken_formula_is_shown_as_it_is_and_reported():
    broken = TEXT.replace("range(1, n + 1))", "1 to n)")
    assert "1 to n" in markdown(broken)
    assert len(unset_formulas(broken)) == 1 and not unset_formulas(TEXT)
