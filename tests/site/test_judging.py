"""The browser gives the verdicts that `grade` gives."""

import ast
import base64
import io
import re
import zipfile
from dataclasses import replace

import pytest
from asking import Python
from support import COUNTING, KIT, PROBABILITIES, ROOT, as_notebook, solved, with_code

from grader.grading import show_none
from grader.reports.terminal import headline

ANSWERS = ROOT / "tests/answers"
RIGHT = [ROOT / "solutions", *(ANSWERS / x for x in ("beginner", "commented", "functional"))]
RIGHT += [ANSWERS / "plain", ANSWERS / "terse"]


@pytest.fixture
def python(page, address):
    return Python(page, address)


def checked(python, id, text):
    files = solved(*KIT.lesson(id).builds_on, id, folder="exercises/") | {
        f"exercises/{id}.py": text
    }
    return python.ask({"action": "check", "lesson": id, "files": files})["checked"]


def typed(python, text):
    files = solved(COUNTING, folder="exercises/")
    reply = python.ask({"action": "console", "lesson": COUNTING, "text": text, "files": files})
    return [paragraph["text"] for paragraph in reply.get("paragraphs", [])]


def test_nobody_is_left_with_a_command_that_the_page_lacks(python):
    moved = {f"exercises/{COUNTING}.py": KIT.solution(KIT.lesson_id("2"))}
    for action in ("compare", "console"):
        request = {"action": action, "lesson": COUNTING, "exercise": "vocabulary", "files": moved}
        assert python.ask(request)["error"].endswith("The Reset button adds it.")


def test_the_whole_course_has_afterwords_and_says_where_a_command_can_be_run(python):
    for id in map(KIT.lesson_id, ("9", "20", "21")):
        request = {"action": "check", "lesson": id, "files": solved(folder="exercises/")}
        after = " ".join(one["text"] for one in python.ask(request)["checked"]["after"])
        assert (afterword := KIT.lesson(id).afterword) and afterword in after
        assert ("This page has no `grade`" in after) == ("`grade " in after)


@pytest.mark.parametrize("folder", RIGHT, ids=lambda folder: folder.name)
def test_right_answers_pass(python, folder):
    if folder.name == "functional":  # it makes the most use of what is replaced to spare the stack
        python.ask({"action": "pack", "has_overflowed": True})
    paths = sorted(folder.glob("ex*.py"))
    files = solved(folder="exercises/") | {
        f"exercises/{x.name}": x.read_text("utf-8") for x in paths
    }
    assert len(paths) >= 17
    for path in paths:
        found = python.ask({"action": "check", "lesson": path.stem, "files": files})["checked"]
        assert [x for x in found["exercises"] if x["status"] != "passed"] == []
        assert "reference" not in str(found["notes"])


@pytest.mark.parametrize("folder", ["wrong", "marked"])
def test_wrong_answers_get_the_scores_that_they_get_natively(python, judge, folder):
    differences, count = [], 0
    for path in sorted((ANSWERS / folder).glob("*.py")):
        id, text = path.stem, path.read_text("utf-8")
        nodes = ast.parse(text).body
        header = "\n".join(ast.unparse(x) for x in nodes if "__" not in getattr(x, "name", ""))
        for node in nodes:
            name, marked, _ = getattr(node, "name", "").partition("__")
            if not marked:
                continue
            answer = re.sub(rf"\b{name}\(", "_right(", ast.unparse(node))  # some call the reference
            code = with_code(id, f"{header}\n_right = {name}\n{answer.replace(node.name, name)}")
            native = replace(judge, seed=None).grade(
                KIT.as_submission(**{id: code}), [id], show_none
            )
            reply = python.ask(
                {
                    "action": "check",
                    "lesson": id,
                    "files": solved(folder="exercises/") | {f"exercises/{id}.py": code},
                }
            )
            count += 1
            if [x["words"] for x in reply["checked"]["exercises"]] != [
                *map(headline, native.exercises)
            ]:
                differences.append(node.name)
    assert differences == [] and count > 120


@pytest.mark.parametrize(
    "expression",
    [
        "np.array([2**31 - 1] * 2).sum()",
        "np.cumsum([2**31 - 1] * 2)[-1]",
        "(np.arange(3) * (2**31 - 1))[-1]",
        "np.prod([2**31 - 1, 2])",
        "(np.ones(1, dtype=int) * 2**32 - 2)[0]",
        "np.power(2, 32) - 2",
    ],
)
def test_numpy_has_the_integers_that_it_has_at_home(python, expression):
    assert typed(python, f"import numpy as np\nint({expression})") == [str(2**32 - 2)]


def test_the_console_keeps_its_variables_and_names_an_error(python):
    assert typed(python, "x = vocabulary('ba')\nprint(1)\nx") == ["1", "['a', 'b']"]
    assert typed(python, "x[5]")[-1] == "IndexError: list index out of range"
    assert "cannot use files" in typed(python, "open('/packages/kit/recorded/course.json')")[-1]
    assert "cannot be imported" in typed(python, "import js")[-1]


def test_a_loop_outside_functions_costs_nothing(python):
    found = checked(python, COUNTING, with_code(COUNTING, "while True: pass"))
    assert found["score"] == found["max_score"] and "was stopped" in str(found["notes"])


def test_a_loop_that_swallows_errors_is_stopped_too(python):
    code = "def normalize(row):\n    while True:\n        try: sorted(row)\n        except: pass"
    first, *others = checked(python, PROBABILITIES, with_code(PROBABILITIES, code))["exercises"]
    assert first["status"] == "timeout" and {one["status"] for one in others} == {"passed"}


def test_an_endless_recursion_is_an_error_as_it_is_natively(python):
    code = "def normalize(row):\n    return normalize(row)"
    first, *_ = checked(python, PROBABILITIES, with_code(PROBABILITIES, code))["exercises"]
    assert first["status"] == "error" and "kept calling itself" in str(first["findings"])
    assert typed(python, "def f(n): return n and f(n - 1) + 1\nf(5000)") == ["5000"]


def test_only_work_is_taken_from_a_zip(python):
    def unpacked(data):
        return python.ask({"action": "unpack", "text": base64.b64encode(data).decode()})

    work = KIT.solution(COUNTING) + "import helper\n"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(f"mine/{COUNTING}.py", work.replace("\n", "\r\n").encode("utf-8-sig"))
        archive.writestr("mine/helper.py", "A = 1\n")
        archive.writestr(f"mine/{PROBABILITIES}.py", KIT.stub(PROBABILITIES))
        archive.writestr(
            "mine/ex03_greedy.ipynb", as_notebook("ex03_greedy", KIT.solution("ex03_greedy"))
        )
    reply = unpacked(packed.getvalue())
    assert reply["files"] == {f"exercises/{COUNTING}.py": work, "exercises/helper.py": "A = 1\n"}
    assert "cannot edit a notebook" in str(reply["paragraphs"])
    assert "your.zip" in unpacked(b"not a zip")["error"]
