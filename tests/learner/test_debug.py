"""`grade debug`, and the hints that follow the written ones."""

import ast
import os
import sys

import pytest
from support import (
    COUNTING,
    GRADE,
    GREEDY,
    KIT,
    PROBABILITIES,
    TIE,
    checked,
    grade,
    notebook,
    refused,
    submission,
    write,
)

from grader.learner.hints import next_hint
from grader.learner.solution import BLANK, skeleton, solution_lines
from grader.reports.terminal import as_text

FIRST = f"exercises/{COUNTING}.py"
COUNTS_TWICE = """\
import pdb
def count_symbols(text):
    counts = {}
    for symbol in text:
        counts[symbol] = counts.get(symbol, 0) + 2
    print("so far", counts)
    pass
    return counts
count_symbols("scratch")
"""


def spawn(folder, *command):
    if sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")
    import pexpect

    plain = os.environ | {"PYTHON_COLORS": "0"}  # pdb colours the lines that it shows
    return pexpect.spawn(command[0], [*command[1:]], 60, cwd=folder, env=plain, encoding="utf-8")


def test_it_runs_the_call_that_grade_shows(tmp_path):
    write(tmp_path, {FIRST: COUNTS_TWICE})
    failure = checked(tmp_path, "-l", 1)["lessons"][0]["exercises"][0]["failure"]
    lines = grade("debug", cwd=tmp_path).stdout.splitlines()
    assert lines[0] == failure["call"] and lines[2] == failure["printed"].strip()
    assert lines[-3:-1] == [
        f"    expected  {failure['expected']}",
        f"    got       {failure['actual']}",
    ]
    assert "| so far {'a': 2}" in grade("compare", "count_symbols", "'a'", cwd=tmp_path).stdout


@pytest.mark.parametrize("stop", ["breakpoint()", "pdb.set_trace()"])
def test_pdb_stops_at_the_true_line_of_the_real_file(tmp_path, stop):
    write(tmp_path, {FIRST: COUNTS_TWICE.replace("pass", stop)})
    with spawn(tmp_path / "exercises", *GRADE, "debug", "count_symbols", "'aa'") as debug:
        debug.expect(r"> (\S+)\([78]\)count_symbols")
        assert (tmp_path / FIRST).samefile(debug.match[1])
        debug.sendline("p counts['a'] * 111")
        debug.expect("444")
        debug.sendline("c")
        debug.expect(r"expected  \{'a': 2\}.*got       \{'a': 4\}")


def test_an_outside_debugger_stops_at_a_line_of_the_file(tmp_path):
    write(tmp_path, {FIRST: COUNTS_TWICE.replace('count_symbols("scratch")', "")})
    command = [sys.executable, "-m", "pdb", "-c", f"b {tmp_path / FIRST}:8", "-c", "c"]
    with spawn(tmp_path, *command, "-m", "grader", "debug", "count_symbols", "'aa'") as debug:
        debug.expect(r"\(8\)count_symbols\(\)\s+-> return counts")


def test_interrupting_a_loop_shows_where_it_was(tmp_path):
    write(tmp_path, {FIRST: "def vocabulary(text):\n    n = 0\n    while True:\n        n += 1"})
    with spawn(tmp_path, *GRADE, "debug", "vocabulary", "'a'", "--trace") as debug:
        debug.expect("further rounds")
        debug.sendintr()
        debug.expect(r"line [34], in vocabulary.*You stopped it")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
def test_a_call_cannot_take_all_the_memory(tmp_path):
    code = "import numpy as np\ndef vocabulary(text):\n    return len(np.empty(2**28))"
    write(tmp_path, {FIRST: code})
    assert "more memory" in grade("debug", "vocabulary", "'a'", cwd=tmp_path).stdout


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_the_trace_shows_shapes_and_cuts_loops_short(tmp_path, suffix):
    code = "import numpy as np\ndef vocabulary(text):\n    grid = np.zeros((2, 3), 'float32')\n"
    code += "    for n in range(500):\n        last = n\n    return text[last]"
    write(tmp_path, {f"exercises/{COUNTING}{suffix}": code if suffix == ".py" else notebook(code)})
    shown = grade("debug", "vocabulary", "'ab'", "--trace", cwd=tmp_path).stdout
    assert "grid = float32 (2, 3)" in shown and shown.count("last = n") == 3
    assert "last = 499" in shown and "IndexError" in shown and "returns" not in shown


def test_a_lessons_hint_is_for_the_earlier_exercise_that_its_check_sends_you_to(tmp_path):
    texts = {PROBABILITIES: TIE, GREEDY: KIT.solution(GREEDY)}
    write(tmp_path, {f"exercises/{id}.py": text for id, text in texts.items()})
    assert "Next: most_likely" in grade("-l", 3, cwd=tmp_path).stdout
    assert "for most_likely" in grade("hint", 3, cwd=tmp_path).stdout


def test_hints_climb_from_words_to_the_whole_solution(tmp_path, runner):
    work, exercise = submission(**{COUNTING: COUNTS_TWICE}), KIT.exercise("count_symbols")
    count = len(exercise.hints)
    shown = [as_text(next_hint(tmp_path, work, KIT, runner, exercise)) for _ in range(count + 8)]
    edit, blank, first, *_, last = shown[count:]
    assert not any("try:" in one or BLANK in one for one in shown[:count])
    assert "line 5" in edit and "try:" in edit and BLANK not in edit
    assert blank.count(BLANK) > first.count(BLANK) > last.count(BLANK) == 0
    assert all(line.strip() in last for line in [*solution_lines(KIT, exercise)][2:])


def test_every_skeleton_hides_its_expressions_and_fills_in_to_the_solution():
    for exercise in KIT.order:
        rows = skeleton(KIT, exercise)
        blanked = ast.parse("\n".join(row.blanked for row in rows))
        assert not any(isinstance(node, ast.Call | ast.Compare) for node in ast.walk(blanked))
        assert any("returns: " in row.shapes for row in rows), exercise.name
        filled = ast.parse("\n".join(row.code for row in rows))
        whole = ast.parse("\n".join(solution_lines(KIT, exercise)))
        assert ast.dump(filled.body[-1].body[-1]) == ast.dump(whole.body[-1].body[-1])


def test_hint_takes_a_lesson_or_a_path(tmp_path):
    grade("init", tmp_path / "work")
    first = KIT.exercise_names[KIT.lesson_id("16")][0]
    assert f"Hint 1 of {len(KIT.exercise(first).hints)} for {first}" in (
        grade("hint", 16, cwd=tmp_path / "work").stdout
    )
    path = f"work/exercises/{KIT.lesson_id('16')}.py"
    assert "Hint 2 of" in grade("hint", path, "--no-sandbox", cwd=tmp_path).stdout
    assert "no lesson 99" in refused("hint", 99, cwd=tmp_path / "work")
    assert "no lessons" in refused("debug", path, "--no-sandbox", cwd=tmp_path)
