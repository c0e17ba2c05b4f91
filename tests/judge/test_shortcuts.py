"""A shortcut costs about the same under any seed, and one that changes no result costs nothing."""

import math
import os
from dataclasses import replace

import pytest
from support import KIT, ROOT, with_code

from grader.grading import show_none

SEEDS = range(100 if os.environ.get("THOROUGH") else 3)

HONEST = {
    "pick": """
        def pick(row, u):
            import numpy as np
            symbols = sorted(row)
            ends = np.cumsum([row[symbol] for symbol in symbols])
            return symbols[np.searchsorted(ends, u * ends[-1], side="right")]
        """,
    "greedy_generate": """
        def greedy_generate(table, start, length):
            if length == 1 or start not in table:
                return start
            return start + greedy_generate(table, most_likely(table[start]), length - 1)
        """,
    "perplexity": """
        def perplexity(ps):
            return math.inf if 0 in ps else math.prod(p ** (-1 / len(ps)) for p in ps)
        """,
    "softmax": """
        def softmax(logits):
            return np.exp(log_softmax(logits))
        """,
    "gradient": """
        def gradient(logits, counts):
            shares = counts / counts.sum()
            return np.diag(shares.sum(axis=1)) @ np.exp(log_softmax(logits)) - shares
        """,
    "top_p": """
        def top_p(logits, p):
            shares = softmax(logits)
            return np.where((logits > logits[:, None]) @ shares < p, logits, -np.inf)
        """,
    "tanh_backward": """
        def tanh_backward(hidden, d_hidden):
            return d_hidden - d_hidden * hidden**2
        """,
    "layer_norm": """
        def layer_norm(x, norm, epsilon):
            mean = x.mean(axis=1)[:, None]
            variance = (x * x).mean(axis=1)[:, None] - mean**2
            return norm["gain"] * (x - mean) * (variance + epsilon) ** -0.5 + norm["bias"]
        """,
    "attention_weights": """
        def attention_weights(queries, keys, heads, mask=None):
            split = split_heads(queries, heads), split_heads(keys, heads)
            scores = np.einsum("htc,hsc->hts", *split)
            scores *= (queries.shape[1] / heads) ** -0.5
            return softmax(scores if mask is None else scores - 1e9 * ~mask)
        """,
    "tanh_gelu": """
        def tanh_gelu(x):
            return 0.5 * x * (1 + np.tanh(0.7978845608028654 * x * (1 + 0.044715 * x**2)))
        """,
    "decoder_block": """
        def decoder_block(x, block, heads):
            normed = layer_norm(x, block["attention_norm"], GPT2_EPSILON)
            texts = [normed[: t + 1] for t in range(len(x))]
            rows = [self_attention(text, block["attention"], heads)[-1] for text in texts]
            return feed_forward(x + rows, block)
        """,
}


def scores(judge, name, code, seeds):
    exercise = KIT.exercise(name)
    work = KIT.as_submission(**{exercise.lesson: with_code(exercise.lesson, code)})
    return {replace(judge, seed=seed).grade(work, [exercise], show_none).score for seed in seeds}


@pytest.mark.parametrize("name", HONEST)
def test_another_way_that_the_docstring_allows_gets_full_marks(judge, name):
    assert scores(judge, name, HONEST[name], SEEDS) == {10}


def test_a_rounded_running_sum_always_costs_an_edge_and_never_the_exercise(judge):
    wrong = (ROOT / "tests/answers/wrong/ex12_generation.py").read_text(encoding="utf-8")
    code = f"{wrong}\ntop_p = top_p__sum_to_two_places"
    found = scores(judge, "top_p", code, range(max(25, len(SEEDS))))
    assert 6 <= min(found) <= max(found) < 10
    assert max(found) - min(found) <= math.ceil(4 / (1 + len(KIT.exercise("top_p").edges)))
