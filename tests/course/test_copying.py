"""The copying flag."""

import ast
import builtins

import pytest
from support import KIT, ROOT, submission

from grader.course.copying import add_code_hashes, code_hash, resemblances
from grader.judge.score import unmarked
from grader.result import learner_result, lesson_result

PLAIN = {p.stem: p.read_text("utf-8") for p in (ROOT / "tests/answers/plain").glob("*.py")}
SOLUTIONS = {id: KIT.solution(id) for id in KIT.ids}


def disguised(text):
    """Other names, no types, no docstrings, and another layout."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in vars(builtins):
            node.id = f"my_{node.id}"
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = f"my_{node.arg}", None
        elif isinstance(node, ast.FunctionDef):
            node.body, node.returns = node.body[bool(ast.get_docstring(node)) :], None
    return ast.unparse(tree).replace("\n", "  # mine\n")


def flags(**works):
    learners = []
    for id, texts in works.items():
        lessons = [
            lesson_result(x, None, [unmarked(e, "todo", "") for e in KIT.lesson(x).exercises], [])
            for x in KIT.ids
        ]
        add_code_hashes(lessons, submission(**texts))
        learners.append(learner_result(id, lessons, [], True))
        learners[-1].group = "team" * id.startswith("team")
    return [(one.learner, one.other) for one in resemblances(learners, KIT)]


@pytest.mark.parametrize(
    ("original", "flagged"), [(SOLUTIONS, [("a", None), ("b", None)]), (PLAIN, [("a", "b")])]
)
def test_a_disguised_copy_is_flagged(original, flagged):
    assert flags(a=original, b={id: disguised(text) for id, text in original.items()}) == flagged


def test_it_is_silent_on_independent_work_short_functions_stubs_and_groups():
    short = {id: SOLUTIONS[id] for id in KIT.ids[:2]}
    stubs = {id: KIT.stub(id) for id in KIT.ids}
    assert flags(team_a=PLAIN, team_b=PLAIN, c=short, d=short, e=stubs, f=stubs) == []


def test_a_large_ring_is_found_at_linear_cost():
    found = flags(**{f"s{number}": PLAIN for number in range(40)})
    assert len({id for pair in found for id in pair}) == 40 > len(found)


def test_other_logic_has_another_hash():
    body = "(a):\n" + "    b = a.first + a[1] * 2\n" * 5
    assert (
        code_hash(body)
        != code_hash(body.replace("first", "last"))
        != code_hash(body.replace("*", "/"))
    )
