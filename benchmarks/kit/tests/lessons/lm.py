"""Sixty checks, a point each. They are all fixed cases, as the other graders' are."""

from grader.kit import Case, Exercise, Lesson, Tolerance
from solutions import lm

lesson = Lesson("The benchmark's workload")

TEXT = "the cat sat on the mat and the rat ran at the hat "
TABLE = lm.bigram_counts(TEXT)
TEXTS = [(text,) for text in ("hello", "a", "", "abab", "Aa a", "banana", "naïve", TEXT)]
LOGITS = [[0, 0], [1, 2, 3], [-1, 1], [5], [1000, 1001], [-1000, -1001], [[1, 2], [3, 5]]]
CLOSE = Tolerance("as numpy's assert_allclose, which the other graders use", relative=1e-7)


def exercise(name, arguments):
    cases = [Case(*args) for args in arguments]
    return Exercise(name, cases, None, tolerance=CLOSE, points=len(cases))


char_counts = exercise("char_counts", TEXTS)
bigram_counts = exercise("bigram_counts", TEXTS)
row_probs = exercise("row_probs", [(TABLE, symbol) for symbol in "tha nrem"])
greedy = exercise("greedy", [(TABLE, symbol, n) for n, symbol in enumerate("tha nrem", 2)])
cross_entropy = exercise("cross_entropy", [(TABLE, TEXT[at : at + 9]) for at in range(0, 40, 5)])
add_one = exercise(
    "add_one", [(TABLE, s) for s in ("at", "th", "he", "an", "tz", "rat", "hen", "cat")]
)
softmax = exercise("softmax", [(logits,) for logits in (*LOGITS, [0.5, 0.25, 4])])
RUNS = [
    Case(TEXT, 1.0).gives(0.876681348753),
    Case(TEXT, 5.0).gives(0.815339948931),
    Case(TEXT[:20], 2.0).gives(0.588487929496),
    Case("abcabd", 0.5).gives(0.295006953811),
]
train = Exercise("train", RUNS, None, tolerance=CLOSE, points=len(RUNS))
