"""A browser's small stack fails no right answer. The page is used, since it starts Python again."""

import re
from dataclasses import replace

import pytest
from support import KIT, with_code
from test_page import paste, press, sees

from grader.grading import show_none
from grader.reports.terminal import headline

LESSON = "ex05_chain_rule"  # log_probability has a public case of 2,000 items
TRIED = re.compile("log_probability: (?!to do)")
ANSWER = """
import copy, functools
def passed_on(function):
    def call(*args, **kwargs): return function(*args, **kwargs)
    return call
def log_probability(probabilities):
    if 0 in probabilities: return -math.inf
    logs = [math.log(p) for p in probabilities]
    {}
    return total(len(logs))
"""
STEP = "def total(n): return {} + logs[n - 1] if n else 0.0"
# Two steps at a time, since some of these take three frames for each level.
TWO_STEPS = "def total(n): return {} + sum(logs[max(n - 2, 0) : n]) if n > 0 else 0.0"
PLAIN = STEP.format("total(n - 1)")
IN_A_CLASS = "class Sum:\n        def {0}(self, n): return {1}(n - 1) + logs[n - 1] if n else 0.0"
RIGHT = {
    "plain": PLAIN,
    "decorator": f"@passed_on\n    {PLAIN}",
    "method": IN_A_CLASS.format("total", "self.total") + "\n    total = Sum().total",
    "cache": f"@functools.cache\n    {PLAIN}",
    "lru_cache": f"@functools.lru_cache(maxsize=64)\n    {PLAIN}",
    "sum": STEP.format("sum(total(k) for k in [n - 1])"),
    "max": TWO_STEPS.format("max(total(k) for k in [n - 2])"),
    "map": STEP.format("sum(map(total, [n - 1]))"),
    "reduce": TWO_STEPS.format("functools.reduce(lambda _, k: total(k), [n - 2], 0)"),
    "all": "def ok(n): return n < 1 or all(ok(k) for k in [n - 2])\n"
    f"    assert ok(len(logs)) and not any(x > 0 for x in logs)\n    {PLAIN}",
    "deepcopy": "chain = functools.reduce(lambda rest, x: [x, rest], logs, [])\n"
    "    def add(chain): return chain[0] + add(chain[1]) if chain else 0.0\n"
    "    def total(n): return add(copy.deepcopy(chain))",
}
THROUGH_C = TWO_STEPS.format("math.fsum(total(k) for k in [n - 2])")


@pytest.fixture
def both(page, address, judge):
    """Have the page check some code, and give what is said of log_probability natively."""
    page.goto(f"{address}#/{LESSON}")

    def check(code):
        sees(page, "#score", "points")
        paste(page, KIT.stub(LESSON))
        press(page, "log_probability: to do")
        paste(page, text := with_code(LESSON, code))
        page.keyboard.press("Control+Enter")
        page.get_by_role("button", name=TRIED).click()
        work = KIT.as_submission(**{LESSON: text})
        results = replace(judge, seed=None).grade(work, [LESSON], show_none).exercises
        return next(one for one in results if one.name == "log_probability")

    return check


def test_deep_recursions_pass_as_they_do_natively(page, both):
    for way, code in RIGHT.items():
        assert both(ANSWER.format(code)).status == "passed", way
        assert page.inner_text(".verdict").startswith("Passed"), way


def test_wrong_ones_are_judged_as_they_are_natively(page, both):
    for way in ("cache", "sum", "map"):
        native = both(ANSWER.format(RIGHT[way].replace("logs[n - 1]", "logs[0]")))
        assert native.status == "wrong" and page.inner_text(".verdict") == headline(native), way


def test_an_endless_one_through_a_cache_is_an_error(page, both):
    native = both(ANSWER.format("@functools.cache\n    def total(n): return total(n + 1)"))
    assert native.status == "error" and page.inner_text(".verdict") == headline(native)
    sees(page, "#findings", "kept calling itself")


def test_what_the_stack_cannot_hold_is_not_graded(page, both):
    assert both(ANSWER.format(THROUGH_C)).status == "passed"
    assert page.inner_text(".verdict") == "Not graded."
    sees(page, "#findings", "may be right, but it cannot be checked here")
    assert page.inner_text("#score") == "20 of 30 points, 10 not graded"


@pytest.mark.parametrize("held", ["probabilities", "{0: (probabilities, probabilities)}"])
def test_an_argument_that_holds_itself_is_judged_as_it_is_natively(page, both, held):
    code = f"answer = right(probabilities); probabilities.append({held}); return answer"
    native = both(f"right = log_probability\ndef log_probability(probabilities): {code}")
    assert native.status == "wrong" and page.inner_text(".verdict") == headline(native)
    sees(page, "#findings", "It changed its first argument")
