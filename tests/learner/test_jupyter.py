"""Generated notebooks, and `check` inside them, in a real kernel."""

import warnings

import nbformat
import pytest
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

from grader import check
from grader.kit.stubs import lesson_cells, notebook_text


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    grade("init", folder, "--notebooks")
    return folder


def test_the_notebooks_validate_and_run_from_top_to_bottom(workspace):
    cells = []
    for id in KIT.ids:
        with warnings.catch_warnings(action="error"):
            document = nbformat.read(workspace / "exercises" / f"{id}.ipynb", nbformat.NO_CONVERT)
            nbformat.validate(document, relax_add_props=False)
        cells += [nbformat.v4.new_code_cell("%reset -f"), *document.cells]
    document.cells = [nbformat.from_dict(cell | {"id": f"c{n}"}) for n, cell in enumerate(cells)]
    shown = shown_by(document, workspace / "exercises")
    assert len(shown) == sum(map(len, KIT.exercise_names.values()))
    assert all("NotImplementedError" in html for html in shown)


def test_they_are_graded_and_kept_up_like_stubs(workspace):
    lessons = checked(cwd=workspace)["lessons"]
    assert {e["status"] for lesson in lessons for e in lesson["exercises"]} == {"todo"}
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
    first, second, failed = shown_by(nbformat.reads(notebook_text(cells), 4), tmp_path)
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
