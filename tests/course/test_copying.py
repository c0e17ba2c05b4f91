"""The copying flag."""

import ast
import random
import subprocess
import sys
from functools import cache
from itertools import combinations

import msgspec
import pytest
from support import COURSE, KIT, ROOT, write

from grader.course.copying import flag_copying
from grader.course.run import Request, run_class
from grader.course.traits import add_traits, traits_of
from grader.reports.insights import needing_a_look
from grader.reports.pages import overview_page
from grader.result import LessonResult, Results, learner_result
from grader.runtime.source import Cell, Source
from grader.submission import Submission

STYLES = ["plain", "commented", "beginner", "terse", "functional"]
FIRST_17 = COURSE[:17]  # what the answers in several styles cover
TEXTS = {
    style: {id: (ROOT / f"tests/answers/{style}/{id}.py").read_text("utf-8") for id in FIRST_17}
    for style in STYLES
} | {"solutions": {id: KIT.solution(id) for id in FIRST_17}}
RANGES = {f"{a}-{b}": COURSE[a - 1 : b] for a, b in [(1, 4), (5, 9), (10, 13), (14, 17), (1, 17)]}
each_range = pytest.mark.parametrize("ids", RANGES.values(), ids=RANGES)


def unparsed(text):
    """No comments, no docstrings, and the functions in reverse."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body = node.body[bool(ast.get_docstring(node)) :]
    tree.body.reverse()
    return ast.unparse(tree)


def renamed(text):
    tree = ast.parse(unparsed(text))
    for function in tree.body:
        nodes = list(ast.walk(function))
        stored = {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
        own = sorted(stored | {x.arg for x in nodes if isinstance(x, ast.arg)})
        new = {name: f"v{number}" for number, name in enumerate(own)}
        for node in nodes:
            if isinstance(node, ast.Name):
                node.id = new.get(node.id, node.id)
            elif isinstance(node, ast.arg):
                node.arg, node.annotation = new[node.arg], None
            elif isinstance(node, ast.Nonlocal):
                node.names = [new[name] for name in node.names]
    return ast.unparse(tree)


@cache
def traits(style, disguise=str):
    return {id: traits_of(disguise(text), id, KIT) for id, text in TEXTS[style].items()}


def flagged(ids, **works):
    learners = []
    for name, work in works.items():
        lessons = [
            LessonResult(id=id, file=id, score=1, max_score=1, exercises=[], traits=work[id])
            for id in ids
        ]
        learners.append(learner_result(name, lessons, [], True))
        learners[-1].group = "team" * name.startswith("team")
    flag_copying(results := Results(seed=1, learners=learners), KIT)
    return results


def flags(ids, **works):
    return [(one.learner, one.other) for one in flagged(ids, **works).resemblances]


def mixed_class(size):
    """Each takes every function from a style at random, so all of them have much in common."""
    choose, versions = random.Random(size).choice, {id: {} for id in FIRST_17}
    for style in STYLES[1:]:
        for id, functions in traits(style).items():
            for one in functions:
                if one.place != id:
                    versions[id].setdefault(one.place, []).append(one)
    return {
        f"s{number}": {id: [choose(x) for x in versions[id].values()] for id in FIRST_17}
        for number in range(size)
    }


@each_range
def test_independent_work_is_not_flagged(ids):
    for styles in [*combinations(STYLES, 2), STYLES]:
        results = flagged(ids, **{style: traits(style) for style in styles})
        assert (results.resemblances, results.too_short) == ([], [])


@each_range
@pytest.mark.parametrize("disguise", [str, unparsed, renamed])
def test_a_copy_is_flagged_alone_and_in_a_class(ids, disguise):
    others = {style: traits(style) for style in STYLES}
    for rest in ({}, others):
        assert flags(ids, **rest, copy=traits("solutions", disguise)) == [("copy", None)]
        for style in STYLES:
            works = rest | {style: traits(style), "copy": traits(style, disguise)}
            assert flags(ids, **works) == [(style, "copy")]


@pytest.mark.parametrize("width", [40, 160])
def test_a_formatter_changes_no_trait(tmp_path, width):
    files = {(style, id): tmp_path / f"{style}_{id}.py" for style in TEXTS for id in FIRST_17}
    for (style, id), path in files.items():
        path.write_text(TEXTS[style][id], "utf-8")
    options = [f"--line-length={width}", "--config=format.quote-style='single'", "--isolated", "-n"]
    subprocess.run([sys.executable, "-m", "ruff", "format", *options, tmp_path], check=True)
    for (style, id), path in files.items():
        assert traits_of(path.read_text("utf-8"), id, KIT) == traits(style)[id]


def test_a_notebook_has_the_traits_of_its_file():
    id = COURSE[3]
    cells = tuple(Cell(x, n) for n, x in enumerate(TEXTS["commented"][id].split("\n\n\n"), 1))
    lesson = LessonResult(id=id, file="a.ipynb", score=1, max_score=1, exercises=[])
    add_traits([lesson], Submission(id="a", modules={id: Source("a.ipynb", cells)}), KIT)
    assert lesson.traits == traits("commented")[id]


@each_range
def test_in_a_large_class_only_those_who_copied_are_flagged(ids):
    copiers = {f"c{number}": traits("solutions", unparsed) for number in range(100)}
    ring = {f"r{number}": traits("plain", renamed if number else str) for number in range(30)}
    found = flags(ids, **mixed_class(170), **copiers, **ring)
    assert {id for id, other in found if not other} == set(copiers)
    pairs = [pair for pair in found if pair[1]]
    assert {id for pair in pairs for id in pair} == set(ring)
    assert len(pairs) <= 2 * len(ring)


def test_one_copied_lesson_among_ones_own_is_flagged():
    work = traits("terse") | {"ex16_fill_mask": traits("solutions")["ex16_fill_mask"]}
    assert flags(RANGES["14-17"], a=work) == [("a", None)]


def test_a_group_is_flagged_only_against_others():
    team = {f"team{number}": traits("plain") for number in range(3)}
    assert flags(FIRST_17, **team) == []
    assert flags(FIRST_17, **team, z=traits("plain")) == [(id, "z") for id in team]


def test_what_the_lesson_supplies_is_no_evidence():
    assert [traits_of(KIT.stub(id), id, KIT) for id in FIRST_17] == [[]] * len(FIRST_17)
    hint = KIT.exercise("count_symbols").hints[0]
    text = f"def count_symbols(text):\n    # {hint}\n    symbol, tallies = 1  # my very own words"
    [found] = traits_of(text, COURSE[0], KIT)
    assert (found.names, found.comments) == (("tallies",), ("my very own words",))


def test_the_report_says_when_code_is_too_short_to_tell():
    results = flagged(COURSE[:1], a=traits("solutions"), b=traits("solutions"))
    assert (results.resemblances, results.too_short) == ([], ["a", "b"])
    assert "too little code" in overview_page(results, {"a": "a.html", "b": "b.html"})


def test_both_learners_get_the_evidence_and_the_record_holds_no_traits():
    results = flagged(RANGES["1-4"], a=traits("commented"), b=traits("commented"))
    [(first, why), (second, same)] = needing_a_look(results)
    assert (first, second, why.replace("with b", "with a")) == ("a", "b", same)
    assert all(words in why for words in ("same code", "last_symbol in pick", "in comments"))
    assert b"traits" not in msgspec.json.encode(results)


def test_any_text_can_be_read():
    generator = random.Random(1)
    pieces = ["def ", "f", "\n", "\n ", "(", ")", ":", "=", "'", '"""', "\\", "#", ";", "\ud800"]
    for _ in range(2000):
        text = "def f():\n " + "".join(generator.choices(pieces, k=20))
        assert len(traits_of(text, COURSE[0], KIT)) <= text.count("def")


def test_a_class_is_flagged_again_from_the_cache_also_with_written_questions(tmp_path, warm_pool):
    id = "ex16_fill_mask"
    settings = "lessons = [16]\n[questions]\n16 = 5\n"
    write(
        tmp_path,
        {
            "course.toml": settings,
            f"in/a/{id}.py": unparsed(KIT.solution(id)),
            f"in/b/{id}.py": TEXTS["terse"][id],
        },
    )
    for download in (tmp_path / "in", None):
        request = Request(tmp_path / "out", download, files={"settings": tmp_path / "course.toml"})
        results, _ = run_class(request)
        assert [(one.learner, one.other) for one in results.resemblances] == [("a", None)]
