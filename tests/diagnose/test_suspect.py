"""The line that feedback points to."""

import textwrap
from dataclasses import replace

import pytest
from support import KIT, PROBABILITIES, by_name, grade, notebook, refused, with_code, write

from grader import check
from grader.intake.attempts import attempt_at
from grader.result import Suspect

# The line to be found ends in a comment that holds the part to be marked.
SLIPS = {
    "an operator": """
        def count_bigrams(text):
            table = {}
            for first, second in zip(text, text[1:]):
                row = table.setdefault(first, {})
                row[second] = row.get(second, 1) + 1  # 1
            return table
    """,
    "a dedent": """
        def product(probabilities):
            result = 1.0
            for p in probabilities:
                result *= p
                return result  # return result
            return result
    """.replace("\n            return result\n", "\n"),
    "an axis": """
        def softmax(logits):
            top = logits.max(axis=-1, keepdims=True)
            weights = np.exp(logits - top)
            return weights / weights.sum(axis=0, keepdims=True)  # 0
    """,
    "a helper": """
        def _total(row):
            return sum(row.values()) + 1  # 1
        def normalize(row):
            return {symbol: count / _total(row) for symbol, count in row.items()}
    """,
    "a neighbouring key": """
        def layer_norm(x, norm, epsilon):
            centred = x - x.mean(axis=-1, keepdims=True)
            scaled = centred / np.sqrt(x.var(axis=-1, keepdims=True) + epsilon)
            scaled = scaled * norm["gain"]
            return scaled + norm["gain"]  # "gain"
    """,
    "a variable with a capital for its name": """
        def loss_backward(logits, targets):
            B = len(targets)
            d = softmax(logits) / B
            d[np.arange(B), targets] -= 1  # 1
            return d
    """,
    "two statements, where a result is long": """
        def train(counts, learning_rate, steps):
            logits = np.zeros(counts.shape)
            losses = [loss(logits, counts)]
            for step in range(steps):
                losses.append(loss(logits, counts))  # losses.append(loss(logits, counts))
                logits -= learning_rate * gradient(logits, counts)
            return logits, losses
    """,
    "lines at the margin, and code right after it": """
        def normalize(row):
            '''Its docstring
        goes on here.'''
            total = sum(row.values()) + 1  # 1
        # So does its code.
            return {
        symbol: count / total for symbol, count in row.items()
        }
        row = {"a": 1}
    """,
    "an error": """
        def normalize(row):
            total = sum(row)  #
            return {symbol: count / total for symbol, count in row.items()}
    """,
}


def graded(judge, code):
    code = textwrap.dedent(code)
    name = code.rpartition("def ")[2].partition("(")[0]
    exercise = KIT.exercise(name)
    text = with_code(exercise.lesson, code)
    [result] = judge.grade(KIT.as_submission(**{exercise.lesson: text}), [exercise]).exercises
    return result, text.split("\n")


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_located(judge, name):
    result, lines = graded(judge, SLIPS[name])
    _, found, part = lines[result.suspect.line - 1].partition("  #")
    assert found and result.suspect.file == f"{KIT.exercise(result.name).lesson}.py"
    if part:
        _, shown, marks = result.failure.pointer
        assert shown[marks.index("^") : len(marks)] == part.strip()


def test_two_lines_that_would_do_are_both_named_and_three_are_no_lead(judge):
    code = """
        def factored_parameters(vocab_size, dimension):
            first = 2 * vocab_size * dimension
            second = 1 * vocab_size * dimension
            return first + second
    """
    result, _ = graded(judge, code)
    assert f"Lines {result.suspect.line} and {result.suspect.line + 1}" in result.failure.steps
    third = code.replace("2 *", "1 *").replace("+ second", "+ second + 1 * vocab_size * dimension")
    assert graded(judge, third)[0].suspect is None


def test_an_edit_that_loops_for_ever_is_stopped_by_its_steps(judge):
    code = """
        def product(probabilities):
            result, at = 2.0, 0  # 2.0
            while at < len(probabilities):
                result *= probabilities[at]
                at += 1
            return result
    """
    first, second = (graded(replace(judge, seed=None), code)[0] for _ in range(2))
    assert first == second and "2.0" in first.failure.pointer[1]
    assert "1" not in first.failure.pointer[2] and "withheld=UNSET" in repr(first)


def test_in_a_notebook_it_has_a_cell(judge, tmp_path):
    cells = ["x = 1", "def most_likely(row):\n    return min(sorted(row), key=row.get)"]
    work = attempt_at(write(tmp_path, {f"{PROBABILITIES}.ipynb": notebook(*cells)})).read(KIT)
    result = by_name(judge.grade(work, [PROBABILITIES]))["most_likely"]
    assert result.suspect == Suspect(f"{PROBABILITIES}.ipynb", 2, cell=2)


def most_likely(row):
    return min(sorted(row), key=row.get)


def test_a_live_function_is_searched_and_left_as_it_was():
    assert check(most_likely).result.suspect.line == most_likely.__code__.co_firstlineno + 1
    assert most_likely({"a": 1, "b": 2}) == "a"


def test_only_an_instructor_who_asks_sees_a_hidden_case(tmp_path):
    [row] = KIT.check(KIT.exercise("most_likely"), 0, 7).cases[-1].args
    code = f"right = most_likely\ndef most_likely(row):\n    return row != {row} and right(row)"
    command = ("check", write(tmp_path, {f"{PROBABILITIES}.py": with_code(PROBABILITIES, code)}))
    command += ("-l", 2, "--seed", 7)
    assert str(row)[1:20] in grade(*command, "--reveal").stdout
    assert str(row)[1:20] not in grade(*command).stdout + grade(*command, "--json").stdout
    assert "learners may read" in refused(*command, "--reveal", "--format", "gradescope")
