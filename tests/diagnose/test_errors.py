"""An error comes with its values, and float32 that turns into float64 is pointed out."""

import pytest
from support import KIT, with_code


def lesson_with(judge, code):
    exercise = KIT.exercise(code.split()[1].partition("(")[0])
    work = KIT.as_submission(**{exercise.lesson: with_code(exercise.lesson, code)})
    return judge.grade(work, [exercise]).lessons[0]


@pytest.mark.parametrize(
    ("code", "marked", "values"),
    [
        (
            "def linear(x, layer):\n    return layer['weight'] @ x.T.T[:, :0] + layer['bias']",
            "layer['weight'] @ x.T.T[:, :0]",
            ["layer['weight'] is an array of shape (", ", 0), float64"],
        ),
        (
            "def linear(x, layer):\n    name = 'weights'\n    return x @ layer[name]",
            "layer[name]",
            ["layer is a dict with the keys [", "name is 'weights'"],
        ),
        (
            "def vocabulary(text):\n    é = text[len(text)]\n    return é",
            "text[len(text)]",
            ["text is '", "len(text) is "],
        ),
        ("def normalize(row):\n    return sum(row)", "sum(row)", ["row is {'"]),
    ],
)
def test_the_failing_expression_is_marked_and_its_values_are_shown(judge, code, marked, values):
    _, line, marks, *shown = lesson_with(judge, code).exercises[0].failure.traceback
    assert line[marks.index("^") : len(marks)] == marked
    assert all(value in "\n".join(shown) for value in values), shown


@pytest.mark.parametrize(("root", "notes"), [("np.sqrt", 1), ("math.sqrt", 0)])
def test_float64_from_float32_gets_a_note_and_costs_nothing(judge, root, notes):
    lesson = lesson_with(judge, f"def gelu(x):\n    return x * (1 + erf(x / {root}(2))) / 2")
    assert lesson.score == 10
    assert sum("gelu turns float32 into float64" in note for note in lesson.notes) == notes


def test_what_is_printed_holds_no_address(judge):
    [result] = lesson_with(judge, "def normalize(row):\n    print(map(str, row))").exercises
    assert result.failure.printed == "<map object>\n"
