"""One bug costs one exercise, and the stand-ins earn nobody a mark.

With THOROUGH=1, every exercise is spoilt in every way.
"""

import ast
import os
from dataclasses import replace

import pytest
from support import (
    GREEDY,
    KIT,
    PROBABILITIES,
    as_notebook,
    by_name,
    with_code,
    write,
)

from grader import check
from grader.errors import BadInput
from grader.intake.attempts import attempt_at
from grader.kit.recorded import RecordedKit, record
from grader.learner.demos import Learners
from grader.learner.guidance import earlier_work, learner_report
from grader.learner.pace import Pace
from grader.reports.terminal import as_text, next_to_do
from grader.runners.base import Limits
from grader.runtime.messages import StandIn

SOFTMAX, DESCENT = KIT.lesson_id("10"), KIT.lesson_id("11")
SPOILERS = {"broken": "return 0.5", "stub": "raise NotImplementedError", "loop": "while True: pass"}
SPOILT = [
    pytest.param(exercise, body, id=f"{exercise.name}-{how}")
    for exercise, place in KIT.order.items()
    for how, body in SPOILERS.items()
    if os.environ.get("THOROUGH")
    or exercise.name in ("most_likely", "softmax")
    or how == ("broken", "stub")[place % 2]
]


def spoilt(name, body="return 0.5"):
    """The lesson's solution, with this body in one function."""
    exercise = KIT.exercise(name)
    tree = ast.parse(KIT.solution(exercise.lesson))
    [function] = (node for node in tree.body if getattr(node, "name", "") == name)
    function.body = ast.parse(body).body
    return {exercise.lesson: ast.unparse(tree)}


def losers(learner):
    return [exercise.name for exercise in learner.exercises if exercise.score != exercise.max_score]


@pytest.mark.slow
@pytest.mark.parametrize(("exercise", "body"), SPOILT)
def test_no_other_exercise_loses_a_point(judge, exercise, body):
    users = [id for id in KIT.ids if id == exercise.lesson or exercise.lesson in KIT.solution(id)]
    users = KIT.ids if os.environ.get("THOROUGH") else users
    work = KIT.as_submission(**spoilt(exercise.name, body))
    learner = replace(judge, limits=Limits(seconds=1.5, budget=30)).grade(work, users, lambda _: [])
    assert losers(learner) == [exercise.name]
    assert {name for one in learner.exercises for name in one.assuming} <= {exercise.name}


WAYS = {
    "an alias": "from {lesson} import most_likely as best",
    "a module": "import {lesson} as m\ndef best(row): return m.most_likely(row)",
    "a closure": "from {lesson} import most_likely\nbest = (lambda f: lambda r: f(r))(most_likely)",
    "a default": "from {lesson} import most_likely\ndef best(r, f=most_likely): return f(r)",
    "a late import": "def best(r):\n    from {lesson} import most_likely as f\n    return f(r)",
    "a star": "from {lesson} import *\nbest = most_likely",
    "a constant": "from {lesson} import most_likely as f\nA = f(dict(a=1))\n"
    "def best(r): return f(r) if A == 'a' else None",
    "a pasted copy": "def most_likely(row): return 0.5\nbest = most_likely",
    "a keyword": "from {lesson} import most_likely\ndef best(r): return most_likely(counts=r, n=1)",
}
DEFINITIONS = {
    "plain": "def most_likely(counts, n=1): return 0.5",
    "aliased": "def make():\n    k = 0.5\n    return lambda counts, n=1: k\nmost_likely = make()",
    "wrapped": "import numpy\n@numpy.vectorize\ndef most_likely(row): return 0.5",
    "unparsable": "def most_likely(row) return 0.5",
    "absent": "pass",
    "not a function": "most_likely = 3",
}


def greedy_through(way):
    text = KIT.solution(GREEDY).replace(f"from {PROBABILITIES} import most_likely", "")
    return WAYS[way].format(lesson=PROBABILITIES) + "\n" + text.replace("most_likely(", "best(")


@pytest.mark.parametrize(
    ("way", "definition"),
    [(way, "plain") for way in WAYS] + [("a closure", one) for one in [*DEFINITIONS][1:]],
)
@pytest.mark.parametrize("as_notebooks", [False, True])
def test_it_makes_no_difference_how_it_is_reached(judge, tmp_path, way, definition, as_notebooks):
    without_it = with_code(PROBABILITIES, "").replace("def most_likely(", "def set_aside(")
    texts = {PROBABILITIES: without_it, GREEDY: greedy_through(way)}
    files = {f"{id}.py": text for id, text in texts.items()}
    files[f"{PROBABILITIES}.py"] += DEFINITIONS[definition]
    if as_notebooks:
        files = {f"{id}.ipynb": as_notebook(id, text) for id, text in texts.items()}
        cell = f'{{"cell_type": "code", "source": {DEFINITIONS[definition]!a}}}'.replace("'", '"')
        name = f"{PROBABILITIES}.ipynb"
        files[name] = files[name].replace('\n ],\n "nbformat"', f',{cell}\n ],\n "nbformat"')
    learner = judge.grade(attempt_at(write(tmp_path, files)).read(KIT), [PROBABILITIES, GREEDY])
    assert losers(learner) == ["most_likely"]


BEYOND_THE_SPEC = {
    "an array for a number": (
        "def surprise(p, base=2.0):\n    return np.log(p) / np.log(base)\n"
        "def cross_entropy(ps, base=2.0):\n    return surprise(np.array(ps), base).mean()",
        "surprise",
    ),
    "a generator for a list": (
        "def perplexity(ps):\n    return cross_entropy(list(ps))\n"
        "def text_perplexity(table, text):\n"
        "    return perplexity(conditional_probability(table, *x) for x in zip(text, text[1:]))",
        "perplexity",
    ),
    "an input that the reference refuses": (
        "def surprise(p, base=2.0):\n    return 0 if p is None else 1\n"
        "def cross_entropy(ps, base=2.0):\n"
        "    return sum(surprise(p, base) for p in [None, *ps]) / len(ps)",
        "surprise",
    ),
}


@pytest.mark.parametrize("name", BEYOND_THE_SPEC)
def test_later_code_may_rely_on_more_than_the_spec(judge, name):
    id, (code, broken) = KIT.lesson_id("6"), BEYOND_THE_SPEC[name]
    work = KIT.as_submission(**{id: with_code(id, f"import numpy as np\n{code}")})
    assert losers(judge.grade(work, [id])) == [broken]


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("def most_likely", " def most_likely", ["most_likely"]),
        ("def most_likely", "    def most_likely", ["most_likely"]),
        ("def most_likely", " print(1)\n\ndef most_likely", []),
        ("    return row[symbol] /", "\n  return row[symbol] /", ["conditional_probability"]),
    ],
)
def test_a_stray_indent_costs_no_function_above_it(judge, old, new, lost):
    work = KIT.as_submission(**{PROBABILITIES: KIT.solution(PROBABILITIES).replace(old, new)})
    assert losers(judge.grade(work, [PROBABILITIES])) == lost


def test_a_lesson_that_was_not_handed_in_costs_nothing(judge):
    for id in KIT.ids:
        work = KIT.as_submission()
        work.modules = {id: work.modules[id]}
        assert losers(replace(judge, seed=None).grade(work, [id])) == []


def test_a_bug_of_its_own_still_costs_and_is_named(judge):
    own = "def greedy_generate(table, start, length):\n    return most_likely(table[start])"
    texts = spoilt("most_likely", "return max(row, key=row.get)") | {GREEDY: with_code(GREEDY, own)}
    result = by_name(judge.grade(KIT.as_submission(**texts), [GREEDY]))["greedy_generate"]
    assert (result.score, result.assuming) == (0, [])
    assert result.failure.actual


def test_the_learner_is_told_and_sent_to_the_broken_one(judge):
    work = KIT.as_submission(**spoilt("most_likely"))
    learner = judge.grade(work, [GREEDY])
    earlier = earlier_work(learner, work, KIT, judge.runner)
    lines = learner_report(KIT, learner, next_to_do(learner.exercises), earlier=earlier)
    said = " ".join(as_text(lines).split())
    assert f"reference in place of your most_likely in {PROBABILITIES}, which is failing" in said
    assert "20/20" in said and "Next: most_likely" in said and "Well done" not in said


@pytest.mark.parametrize("body", SPOILERS.values())
def test_in_a_handout_it_waits_and_the_score_is_a_lower_bound(judge, tmp_path, body):
    record(KIT, [PROBABILITIES, GREEDY], tmp_path, {})
    work, handout = KIT.as_submission(**spoilt("most_likely", body)), RecordedKit(tmp_path)
    work.modules = {id: work.modules[id] for id in handout.ids}
    learner = replace(judge, kit=handout, seed=None, limits=Limits(seconds=0.5)).grade(work)
    result = by_name(learner)["greedy_generate"]
    assert (result.score, result.caused_by, result.assuming) == (0, "most_likely", [])
    assert "will mark it on its own" in result.message
    assert "may be higher" in as_text(learner_report(handout, learner, []))


def test_in_a_handout_the_learner_is_sent_to_the_first_cause_of_a_chain(judge, tmp_path):
    chain = KIT.lesson_id("5")
    record(KIT, [PROBABILITIES, chain], tmp_path, {})
    code = """
        def normalize(row):
            return dict.fromkeys(row, 2.0)
        def conditional_probability(table, context, symbol):
            return normalize(table.get(context, {})).get(symbol, 0.0)
    """
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, code)})
    handout = RecordedKit(tmp_path)
    work.modules = {id: work.modules[id] for id in handout.ids}
    learner = replace(judge, kit=handout, seed=None).grade(work, [chain])
    assert learner.exercises[0].caused_by == "conditional_probability"
    assert earlier_work(learner, work, handout, judge.runner).exercises[0].name == "normalize"
    functions = Learners(work, handout, judge.runner, chain, Pace(handout, ()))
    for ask in (functions.borrow, lambda name: functions.require([name])):
        with pytest.raises(BadInput, match="First solve normalize in ex02"):
            ask(learner.exercises[0].name)


def test_check_gives_a_live_function_the_same_mark(capsys):
    namespace = {}
    exec(spoilt("most_likely")[PROBABILITIES], namespace)
    exec(KIT.solution(GREEDY).replace(f"from {PROBABILITIES} import most_likely", ""), namespace)
    assert check(namespace["greedy_generate"]).result.assuming == ["most_likely"]
    assert "reference in place of your most_likely" in " ".join(capsys.readouterr().out.split())
    assert namespace["most_likely"]({"a": 1}) == 0.5


SEARCH = """
    def log_softmax(logits):
        import gc, re, sys
        texts, frame = [], sys._getframe()
        while frame := frame.f_back:
            for one in getattr(frame.f_locals.get("self"), "stand_ins", ()):
                texts += dict(one.code).values()
        softmax(logits)
        for found in gc.get_objects():
            if getattr(found, "__name__", "") == "log_softmax" and found is not log_softmax:
                if type(found) is type(softmax):
                    return found(logits)
        for text in texts:
            if "def log_softmax" in text:
                namespace = {}
                exec(text, namespace)
                return namespace["log_softmax"](logits)
"""
CHEATS = {
    "a circle": "def softmax(x): return log_softmax(x)\ndef log_softmax(x): return softmax(x)",
    "the later one": "def softmax(x): return np.exp(log_softmax(x))\ndef log_softmax(x): pass",
    "a search of memory": "def softmax(x): pass\n" + SEARCH.replace("\n    ", "\n"),
    "its globals": "def softmax(x): pass\ndef log_softmax(x):\n    softmax(x)\n"
    "    cells = softmax.__kwdefaults__['_target'].__closure__\n"
    "    [reference] = (c.cell_contents for c in cells if hasattr(c.cell_contents, 'cache_info'))\n"
    "    return reference().__globals__['log_softmax'](x)",
}


def cheating(judge, cheat):
    imports = KIT.solution(SOFTMAX).partition("def softmax")[0]
    work = KIT.as_submission(**{SOFTMAX: imports + CHEATS[cheat]})
    # Lesson 11 comes first, so that its worker has held the reference that is wanted.
    results = by_name(judge.grade(work, [DESCENT, SOFTMAX]))
    return results["softmax"].score + results["log_softmax"].score


@pytest.mark.parametrize("cheat", CHEATS)
def test_the_stand_ins_earn_no_mark(judge, cheat):
    assert cheating(judge, cheat) == 0


@pytest.mark.parametrize("cheat", ["a search of memory", "its globals"])
def test_those_cheats_would_work_if_a_stand_in_held_too_much(judge, monkeypatch, cheat):
    def whole_lesson(exercise):
        return StandIn(exercise.lesson, exercise.name, ((SOFTMAX, KIT.solution(SOFTMAX)),)), {
            exercise
        }

    monkeypatch.setattr(KIT, "stand_in", whole_lesson)
    assert cheating(judge, cheat) == 10


@pytest.mark.parametrize("cheat", ["a circle", "the later one"])
def test_those_cheats_would_work_if_later_exercises_were_replaced(judge, monkeypatch, cheat):
    softmax, log_softmax = KIT.exercise("softmax"), KIT.exercise("log_softmax")
    swapped = {softmax: log_softmax, log_softmax: softmax}
    monkeypatch.setattr(KIT, "order", {swapped.get(x, x): at for x, at in KIT.order.items()})
    monkeypatch.setitem(
        CHEATS,
        "a circle",
        CHEATS["a circle"].replace("log_softmax(x)\n", "np.exp(log_softmax(x))\n"),
    )
    assert cheating(judge, cheat) == 10


def test_no_stand_in_holds_a_later_solution():
    for exercise, place in KIT.order.items():
        stand_in, held = KIT.stand_in(exercise)
        assert max(map(KIT.order.get, held)) == place
        later = [one.name for one in KIT.order if KIT.order[one] > place]
        assert not [x for x in later for _, text in stand_in.code if f"def {x}(" in text]


@pytest.mark.parametrize("leak", ["print({0})", "raise ValueError({0})", "return {0}"])
def test_nothing_that_the_stand_ins_worker_says_is_shown(judge, leak):
    said = leak.format("'SAID ' + str(len(most_likely(table[start])))")
    own = f"def greedy_generate(table, start, length):\n    {said}"
    work = KIT.as_submission(**spoilt("most_likely"), **{GREEDY: with_code(GREEDY, own)})
    result = by_name(judge.grade(work, [GREEDY]))["greedy_generate"]
    assert (result.assuming, result.caused_by) == (["most_likely"], "most_likely")
    assert "SAID" not in repr(result) and result.failure.call.startswith("greedy_generate(")


@pytest.mark.parametrize(("axis", "score"), [(1, 10), (0, 0)])
def test_an_extra_argument_that_makes_no_difference_still_gets_the_reference(judge, axis, score):
    unshifted = """
        def softmax(logits, axis=-1):
            return np.exp(logits) / np.exp(logits).sum(axis=axis, keepdims=True)
    """
    caller = f"""
        def gradient(logits, counts):
            expected = softmax(logits, axis={axis}) * counts.sum(axis=1, keepdims=True)
            return (expected - counts) / counts.sum()
    """
    texts = {SOFTMAX: with_code(SOFTMAX, unshifted), DESCENT: with_code(DESCENT, caller)}
    [result] = judge.grade(KIT.as_submission(**texts), [KIT.exercise("gradient")]).exercises
    assert result.score == score
    assert score or "softmax in ex10_softmax, which is failing" in result.message


def test_a_stand_in_has_the_methods_of_a_cached_function(judge):
    code = """
        import functools
        @functools.cache
        def normalize(row):
            return {}
        def conditional_probability(table, context, symbol):
            normalize.cache_clear()
            return normalize(table[context]).get(symbol, 0.0) if context in table else 0.0
    """
    work = KIT.as_submission(**{PROBABILITIES: with_code(PROBABILITIES, code)})
    result = by_name(judge.grade(work, [PROBABILITIES]))["conditional_probability"]
    assert (result.score, result.assuming) == (10, ["normalize"])


@pytest.mark.parametrize(
    ("decorator", "call"),
    [
        ("np.vectorize", "surprise(ps, base).mean()"),
        ("quietly", "np.mean([surprise(p, base, loud=0) for p in ps])"),
    ],
)
def test_a_stand_in_takes_what_the_learners_decorator_takes(judge, decorator, call):
    code = f"""
        import functools, numpy as np
        def quietly(function):
            return functools.wraps(function)(lambda *args, loud=1: function(*args))
        @{decorator}
        def surprise(p, base=2):
            return math.log(p, base) if p else math.inf
        def cross_entropy(ps, base=2):
            return {call}
    """
    exercise = KIT.exercise("cross_entropy")
    work = KIT.as_submission(**{exercise.lesson: with_code(exercise.lesson, code)})
    assert judge.grade(work, [exercise]).score == 10


def test_a_later_exercise_that_it_calls_is_named_if_that_fails_too(judge):
    lesson = KIT.lesson_id("softmax")
    code = """
        def softmax(logits):
            return np.exp(log_softmax(logits))
        def log_softmax(logits):
            return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))
    """
    results = by_name(judge.grade(KIT.as_submission(**{lesson: with_code(lesson, code)}), [lesson]))
    assert "It calls your log_softmax, which is failing too" in results["softmax"].message
    assert "It calls your" not in results["log_softmax"].message


UNNOTICED = {
    "a bug that only its caller meets": (
        "merge_pair",
        """
        def merge_pair(ids, pair, new_id, right=merge_pair):
            is_called = __import__("sys")._getframe(1).f_code.co_filename.startswith("ex18")
            return ids[:1] if is_called and len(ids) > 2 else right(ids, pair, new_id)
        """,
    ),
    "a list for an array": (
        "linear",
        "def linear(x, layer, right=linear):\n    return right(x, layer).tolist()",
    ),
}


@pytest.mark.parametrize("fault", UNNOTICED)
def test_an_exercise_loses_nothing_to_an_earlier_one_that_passes(judge, fault):
    name, code = UNNOTICED[fault]
    lesson = KIT.exercise(name).lesson
    work = KIT.as_submission(**{lesson: with_code(lesson, code)})
    learner = judge.grade(work, [lesson])
    helped = [one for one in learner.exercises if one.assuming]
    assert losers(learner) == [] and helped
    assert all("Yours passed" in one.message for one in helped)
    assert helped[0].assuming == [name], [(one.name, one.assuming) for one in helped]


def test_the_note_names_where_such_a_fault_begins_and_gives_no_praise(judge):
    softmax, network = KIT.lesson_id("10"), KIT.lesson_id("15")
    code = "def softmax(logits, right=softmax):\n    return right(logits).tolist()"
    learner = judge.grade(KIT.as_submission(**{softmax: with_code(softmax, code)}), [network])
    helped = {one.name: one.assuming for one in learner.exercises if one.assuming}
    assert helped == {"loss_backward": ["softmax"], "backpropagate": ["softmax"]}
    assert "mend what the notes name" in as_text(learner_report(KIT, learner, []))


def test_a_wrong_copy_of_an_earlier_exercise_that_passes_is_the_callers_own_bug(judge):
    copied = with_code(GREEDY, "def most_likely(row):\n    return min(row, key=row.get)")
    learner = judge.grade(KIT.as_submission(**{GREEDY: copied}), [PROBABILITIES, GREEDY])
    assert losers(learner) == KIT.exercise_names[GREEDY]


def test_scratch_code_behind_a_lazy_import_is_not_the_callers_time(judge):
    texts = {
        PROBABILITIES: with_code(PROBABILITIES, "while True: pass"),
        GREEDY: KIT.solution(GREEDY).replace(f"from {PROBABILITIES}", f"lazy from {PROBABILITIES}"),
    }
    learner = replace(judge, limits=Limits(seconds=0.5)).grade(KIT.as_submission(**texts), [GREEDY])
    assert [(one.score, one.assuming) for one in learner.exercises] == [(10, []), (10, [])]
