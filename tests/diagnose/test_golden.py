"""Whole reports for typical failures. After a change of wording, set UPDATE_GOLDEN=1 and read."""

import ast
import os
import re
import textwrap

import pytest
from support import KIT, ROOT

from grader.learner.guidance import learner_report
from grader.reports.terminal import all_failures
from grader.runners.base import Limits

FAILURES = {
    "last-pair-dropped": (
        "1",
        """
        def count_bigrams(text):
            table = {}
            for i in range(len(text) - 2):
                row = table.setdefault(text[i], {})
                row[text[i + 1]] = row.get(text[i + 1], 0) + 1
            return table
        """,
    ),
    "printed-not-returned": ("1", "def vocabulary(text):\n    print(sorted(set(text)))"),
    "a-set-for-a-list": ("1", "def vocabulary(text):\n    return set(text)"),
    "misspelt-name": ("1", "def vocabulary(text):\n    return sorted(set(txt))"),
    "missing-colon": ("1", "def vocabulary(text)\n    return sorted(set(text))"),
    "tie-and-its-victims": ("2 3", "def most_likely(row):\n    return max(row, key=row.get)"),
    "unseen-raises": (
        "2",
        """
        def conditional_probability(table, context, symbol):
            return normalize(table[context])[symbol]
        """,
    ),
    "changed-argument": (
        "2",
        """
        def normalize(row):
            total = sum(row.values())
            for symbol in row:
                row[symbol] = row[symbol] / total
            return row
        """,
    ),
    "endless-loop": (
        "3",
        """
        def greedy_generate(table, start, length):
            text = start
            while len(text) < length:
                text + most_likely(table[text[-1]])
            return text
        """,
    ),
    "symbols-for-steps": (
        "6",
        """
        def text_perplexity(table, text):
            steps = [conditional_probability(table, a, b) for a, b in zip(text, text[1:])]
            return 2 ** (sum(map(surprise, steps)) / len(text))
        """,
    ),
    "softmax-overflows": (
        "10",
        """
        def softmax(logits):
            return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)
        """,
    ),
    "wrong-shape": (
        "10",
        """
        def factored_logits(embeddings, unembedding, token_id):
            return embeddings[[token_id]] @ unembedding
        """,
    ),
    "constant-factor": ("9", "def factored_parameters(v, d):\n    return 3 * v * d"),
}


def in_place(id, code):
    """This function in place of the solution's, at the top, so that its line numbers are fixed."""
    name = re.search(r"def (\w+)", code)[1]
    rest = [node for node in ast.parse(KIT.solution(id)).body if getattr(node, "name", "") != name]
    return "\n".join([textwrap.dedent(code).strip(), *map(ast.unparse, rest)])


@pytest.mark.parametrize("name", FAILURES)
def test_report(judge, name):
    lessons, code = FAILURES[name]
    ids = KIT.select(lessons.split())
    judge.limits = Limits(seconds=2)
    learner = judge.grade(KIT.as_submission(**{ids[0]: in_place(ids[0], code)}), ids)
    lines = [line.text for line in learner_report(KIT, learner, all_failures(learner.exercises))]
    assert max(map(len, lines)) <= 80
    golden = ROOT / "tests/diagnose/golden" / f"{name}.txt"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert lines == golden.read_text(encoding="utf-8").splitlines()
