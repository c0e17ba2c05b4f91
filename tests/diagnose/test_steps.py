"""How far a function agrees with the reference, where no small edit mends it."""

from dataclasses import replace

import numpy as np
from support import KIT, with_code

from grader.diagnose.steps import wrong_part
from grader.judge.compare import first_difference
from grader.kit.declare import EXACT
from grader.kit.recorded import RecordedKit, record

NO_SCALE_OR_MASK = """
def attention_weights(queries, keys, heads, mask=None):
    q = split_heads(queries, heads)
    k = split_heads(keys, heads).transpose(0, 2, 1)
    scores = np.tanh(q @ k) * 3
    return softmax(scores)
"""
NO_RESIDUAL = """
def feed_forward(x, block):
    normal = layer_norm(x, block["feed_forward_norm"], GPT2_EPSILON)
    wide = tanh_gelu(linear(normal, block["expand"]))
    return np.tanh(linear(wide, block["contract"])) * 3
"""
DIVIDED_TOO_SOON = """
def loss_backward(logits, targets):
    d = softmax(logits) / len(targets)
    d[np.arange(len(targets)), targets] -= 1
    return d
"""


def graded(judge, code):
    exercise = KIT.exercise(code.split()[1].partition("(")[0])
    text = with_code(exercise.lesson, code)
    work = KIT.as_submission(**{exercise.lesson: text})
    work.modules = {id: work.modules[id] for id in judge.kit.ids}
    [result] = judge.grade(work, [judge.kit.exercise(exercise.name)]).exercises
    return result, text.split("\n")


def test_a_calls_wrong_argument_is_traced_to_its_variable(judge):
    result, lines = graded(judge, NO_SCALE_OR_MASK)
    assert "computes your `q` and `k`" in result.failure.steps
    assert "gives softmax a different `logits`" in result.failure.steps
    assert "scores = np.tanh" in lines[result.suspect.line - 1]


def test_a_return_that_follows_a_loop_is_a_step_of_its_own(judge):
    loop = "    for size in x.shape:\n        if size == 0:\n            break\n"
    code = f"{NO_RESIDUAL.replace('return', 'wrong =')}{loop}    return wrong"
    result, _ = graded(judge, code)
    assert "That value is your `wrong`" in result.failure.steps


def test_the_wrong_part_is_found_among_rounded_figures_too(judge):
    result, _ = graded(judge, DIVIDED_TOO_SOON)
    assert "should round to" in result.message
    assert "Of its 4 numbers, 2 are wrong, such as [0, 1] and [1, 0]" in result.failure.steps


def test_where_every_variable_is_right_the_last_line_is_not(judge):
    result, lines = graded(judge, NO_RESIDUAL)
    assert "computes your `normal` and `wide`" in result.failure.steps
    assert "return np.tanh" in lines[result.suspect.line - 1]


def test_a_right_value_in_the_wrong_place_gets_words_but_no_pointer(judge):
    result, _ = graded(
        judge,
        NO_RESIDUAL.replace("linear(wide, ", "linear(0 + wide, ")
        .replace('linear(normal, block["expand"])', 'linear(same, block["expand"])')
        .replace("    wide =", "    same = x.copy()\n    wide ="),
    )
    assert "That value is your `same`" in result.failure.steps and result.suspect is None


def test_a_handout_has_no_reference_to_follow(judge, tmp_path):
    record(KIT, [KIT.lesson_id("10"), KIT.lesson_id("16")], tmp_path, {})
    result, _ = graded(replace(judge, kit=RecordedKit(tmp_path), seed=None), NO_SCALE_OR_MASK)
    assert result.status == "wrong" and "reference" not in result.failure.steps


def test_an_array_that_is_partly_right_says_where(judge):
    code = """
def embed_tokens(token_ids, model, start=0):
    places = [start + token_ids.index(token) for token in token_ids]
    return model["token_embeddings"][token_ids] + model["position_embeddings"][places]
"""
    result, _ = graded(judge, code)
    assert "It is right everywhere but in row" in result.failure.steps


def test_what_is_said_of_one_part_of_a_result_names_that_part():
    expected, actual = {0: np.array([5.0]), 1: np.ones(1)}, {0: np.array([4.0]), 1: np.ones(1)}
    words = wrong_part(expected, actual, first_difference(expected, actual, EXACT), EXACT)
    assert words.startswith("Take the part at [0]. Every number in it is wrong")
