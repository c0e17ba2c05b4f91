"""Generated notebooks, and `check` inside them, in a real kernel."""

import re
import time
import warnings

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from markdown_it import MarkdownIt
from support import (
    COUNTING,
    GREEDY,
    KIT,
    PROBABILITIES,
    as_notebook,
    checked,
    grade,
    shown_by,
    write,
)

from grader import check, demo
from grader.kit.notebook import bare_cells, lesson_cells, notebook_text


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    grade("init", folder, "--notebooks")
    return folder


@pytest.mark.slow
def test_the_notebooks_validate_and_run_from_top_to_bottom(workspace):
    cells = []
    for id in KIT.ids:
        with warnings.catch_warnings(action="error"):
            document = nbformat.read(workspace / "exercises" / f"{id}.ipynb", nbformat.NO_CONVERT)
            nbformat.validate(document, relax_add_props=False)
        cells += [nbformat.v4.new_code_cell("%reset -f"), *document.cells]
    document.cells = [nbformat.from_dict(cell | {"id": f"c{n}"}) for n, cell in enumerate(cells)]
    shown = shown_by(document, workspace / "exercises")
    checks = [html for html in shown if "NotImplementedError" in html]
    assert len(checks) == sum(map(len, KIT.exercise_names.values()))
    assert sum("For a hint" in html for html in shown) == len(KIT.ids)
    assert sum("First solve" in html for html in shown) == len(KIT.ids)
    assert not (workspace / ".grade" / "hints").exists()


def test_they_are_graded_and_kept_up_like_stubs(workspace):
    lessons = checked(cwd=workspace)["lessons"]
    assert {e["status"] for lesson in lessons for e in lesson["exercises"]} == {"todo"}
    assert not any(lesson["notes"] for lesson in lessons)
    path = workspace / "exercises" / f"{COUNTING}.ipynb"
    original = path.read_bytes()
    path.write_bytes(original.replace(b"Counting", b"Counting, with my note", 1))
    assert "backups" in grade("reset", 1, cwd=workspace).stdout
    path.unlink()
    assert f"Added {COUNTING}.ipynb" in grade("update", cwd=workspace).stdout
    assert path.read_bytes() == original


def test_a_notebook_imports_an_earlier_one_as_grading_does(tmp_path):
    earlier = KIT.solution(PROBABILITIES) + "\nprint(most_likely({}))\nx = normalize(None)"
    earlier = earlier.replace("return max(sorted(row),", "return NOTHING or max(sorted(row),")
    earlier += "\nfor NOTHING in [normalize({})]: pass\nsorted = 0\nwhile True: pass"
    earlier += "\nopen('written', 'w')"
    assert "return NOTHING" in earlier
    write(tmp_path, {f"{PROBABILITIES}.ipynb": as_notebook(PROBABILITIES, earlier)})
    cells = lesson_cells(KIT.solution(GREEDY), KIT.exercise_names[GREEDY])
    cells.append(("code", "def greedy_cycle(table, start):\n    raise KeyError('<b>')"))
    cells.append(("code", "check(greedy_cycle)"))
    first, second, _, failed = shown_by(nbformat.reads(notebook_text(cells), 4), tmp_path)
    assert "passes" in first and "Its questions, answered" in second
    assert "&lt;b&gt;" in failed and "its cell, line 2" in failed
    assert not (tmp_path / "written").exists()


def test_check_gives_the_graders_own_verdict(capsys):
    def most_likely(row):
        return max(row, key=row.get)

    result = check(most_likely).result
    assert (result.score, result.mistake) == (8, "tie-by-insertion-order")
    assert "most_likely({'b': 2, 'a': 2})" in capsys.readouterr().out


def test_check_warns_of_an_import_that_grading_would_refuse(capsys):
    def vocabulary(text):
        return nbformat and sorted(set(text))

    assert check(vocabulary).passed
    assert "nbformat cannot be imported" in " ".join(capsys.readouterr().out.split())
    assert check(lambda text: warnings and sorted(set(text)), "vocabulary").passed
    assert "imported" not in capsys.readouterr().out


def test_check_explains_a_wrong_call():
    with pytest.raises(TypeError, match="the function itself"):
        check([0.5, 0.5])
    with pytest.raises(ValueError, match="Did you mean softmax"):
        check(print, "sofmax")


@pytest.mark.parametrize("id", KIT.ids)
def test_tables_and_formulas_are_shown_as_blocks(id):
    (_, text), *_ = lesson_cells(KIT.stub(id), KIT.exercise_names[id])
    blocks = "".join(one.content for one in MarkdownIt().parse(text) if one.type == "fence")
    lines = KIT.stub(id).split('"""')[1].split("\n")
    assert all(any(x.strip() in line for line in lines) for x in blocks.split("\n"))
    assert blocks and not re.search(r"(?m)^    \S", re.sub(r"(?s)```.*?```", "", text))
    assert text.count("\\tag{") == len([x for x in lines if re.search(r"  \(\d+\)$", x)]) > 0


@pytest.mark.parametrize("title", ["Lesson 1", "Lesson One"])
def test_an_untouched_notebook_of_the_first_release_is_replaced(tmp_path, title):
    issued = KIT.stub(COUNTING).replace("Lesson 1", title)
    old = notebook_text(bare_cells(issued, KIT.exercise_names[COUNTING], ""))
    write(tmp_path, {f"exercises/{COUNTING}.ipynb": old, f".grade/stubs/{COUNTING}.txt": issued})
    assert f"Replaced exercises/{COUNTING}.ipynb" in grade("update", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"corpos": "a.txt"}, "no option corpos. It takes corpus, save"),
        ({"prompt": "a"}, "no option prompt"),
        ({"corpus": 3}, "corpus should be a path"),
        ({"reference": "a.txt"}, "Give other options by name"),
    ],
)
def test_demo_explains_a_wrong_option(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        demo(1, **options)


class Kernel:
    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(cwd=folder)

    def run(self, code):
        shown = []

        def keep(message):
            content = message["content"]
            shown.extend([content.get("text", ""), content.get("data", {}).get("text/plain", "")])
            shown.extend(content.get("traceback", []))
            if content.get("data", {}).get("text/plain") == "'looping'":
                time.sleep(0.3)
                self.manager.interrupt_kernel()

        self.client.execute_interactive(code, output_hook=keep, timeout=60, stop_on_error=False)
        return " ".join(" ".join(shown).split())


@pytest.fixture
def kernel(tmp_path):
    kernel = Kernel(tmp_path)
    kernel.run("from grader import check, demo, hint")
    yield kernel
    kernel.client.stop_channels()
    kernel.manager.shutdown_kernel(now=True)


WAYS = {
    f"from {PROBABILITIES} import most_likely": "most_likely",
    f"from {PROBABILITIES} import most_likely as best": "best",
    f"import {PROBABILITIES} as earlier": "earlier.most_likely",
    "held = [most_likely]": "held[0]",
    "from helper import pick": "pick",
}


@pytest.mark.parametrize("suffix", [".ipynb", ".py"])
def test_check_follows_an_earlier_lesson_that_is_saved_meanwhile(kernel, tmp_path, suffix):
    def save(body, constant):
        text = f"N = {constant}\n\n\ndef most_likely(row):\n    return {body}\n"
        content = as_notebook(PROBABILITIES, text) if suffix == ".ipynb" else text
        write(tmp_path, {PROBABILITIES + suffix: content})

    save("min(row)", 1)
    write(tmp_path, {"helper.py": f"from {PROBABILITIES} import most_likely as pick"})
    assert not kernel.run("\n".join([*WAYS, f"from {PROBABILITIES} import N"]))
    checks = [f"check(lambda row: {way}(row), 'most_likely').passed" for way in WAYS.values()]
    for body, passes in [("max(sorted(row), key=row.get)", True), ("min(row)", False)]:
        save(body, 2)
        assert kernel.run(f"[{', '.join(checks)}]").endswith(str([passes] * len(WAYS)))
        own = kernel.run("best({'a': 1, 'b': 2}), held[0]({'a': 1, 'b': 2}), N")
        assert own == ("('b', 'b', 2)" if passes else "('a', 'a', 2)")


def test_check_passes_a_right_answer_once_what_it_imports_is_mended(kernel, tmp_path):
    right, name = KIT.solution(PROBABILITIES), f"{PROBABILITIES}.ipynb"
    write(tmp_path, {name: as_notebook(PROBABILITIES, KIT.stub(PROBABILITIES))})
    kernel.run(KIT.solution(GREEDY))
    assert "most_likely" in kernel.run("check(greedy_cycle)")
    write(tmp_path, {name: as_notebook(PROBABILITIES, right)})
    shown = kernel.run("check(greedy_cycle)")
    assert "greedy_cycle passes" in shown and "most_likely" not in shown
    write(tmp_path, {name: "{"})
    assert "earlier version is still in use" in kernel.run("check(greedy_cycle)")


def test_check_follows_a_helper_file(kernel, tmp_path):
    write(tmp_path, {"helper.py": "def tidy(text):\n    return list(text)"})
    kernel.run("from helper import tidy\ndef vocabulary(text):\n    return tidy(text)")
    assert kernel.run("check(vocabulary).passed").endswith("False")
    write(tmp_path, {"helper.py": "def tidy(text):\n    return sorted(set(text))"})
    assert kernel.run("check(vocabulary).passed").endswith("True")


def test_check_hint_and_demo_work_on_what_a_cell_defines(kernel):
    kernel.run("def vocabulary(text):\n    return sorted(set(text[1:]))")
    shown = kernel.run("check(vocabulary)")
    assert "line 2" in shown and "^" in shown and "ipykernel" not in shown, shown
    assert "Hint 1 of" in kernel.run("hint(vocabulary)")
    shown = kernel.run("for _ in range(4): hint('vocabulary')")
    assert "In place of the marked part" in shown and "ipykernel" not in shown, shown
    kernel.run("def vocabulary(text):\n    place = 70\n    return text[place]")
    assert "place is 70" in kernel.run("check(vocabulary)")
    assert "First solve" in kernel.run("demo(1)")
    kernel.run(KIT.solution(COUNTING))
    assert "What follows what" in kernel.run("demo(1)")


def test_the_suspect_line_may_be_in_a_helper_that_uses_the_kernels_values(kernel):
    kernel.run("import math as m\nfrom collections import Counter\nFIRST = 1")
    kernel.run("def ranked(counts, by=FIRST):\n    display(m.pi)\n    return list(counts) * by")
    kernel.run("order = ranked\ndef vocabulary(text):\n    return order(Counter(text))")
    shown = kernel.run("check(vocabulary)")
    assert "line 3" in shown and "return list(counts) * by" in shown, shown


def test_no_edit_is_ever_run_in_a_kernel(kernel):
    """Nothing limits it there, and `>>` turned into `<<` can take all memory."""
    kernel.run("seen = set()\ndef vocabulary(text):\n    seen.add(1)\n    return sorted(text)")
    assert "expected" in kernel.run("check(vocabulary)")
    kernel.run("for _ in range(4): hint('vocabulary')")
    assert kernel.run("seen").strip() == "{1}"


def test_an_interrupted_check_shows_the_learners_line(kernel):
    kernel.run("def vocabulary(text):\n    display('looping')\n    while True: text += ''")
    shown = kernel.run("check(vocabulary)")
    assert "its cell, line 3" in shown and "look at the loop" in shown
    assert "grader" not in shown and "Traceback" not in shown
