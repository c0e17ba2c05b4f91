"""Grading notebooks as people really leave them."""

import json
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import pytest
from support import COUNTING, KIT, PROBABILITIES, by_name, notebook, solved, write, zipped

from grader.intake.attempts import attempt_at
from grader.runners.base import Limits
from grader.runtime.statements import syntax_advice

COUNT = "def count_symbols(text):\n    return dict(Counter(text))"
VOCABULARY = "def vocabulary(text):\n    return sorted(set(text))"
BIGRAMS = (
    "def count_bigrams(text):\n"
    "    pairs = list(zip(text, text[1:]))\n"
    "    return {a: Counter(y for x, y in pairs if x == a) for a, _ in pairs}"
)
REST = ["from collections import Counter", COUNT, BIGRAMS]
STUB = 'def vocabulary(text):\n    """The spec."""\n    raise NotImplementedError'
WRONG = "def vocabulary(text):\n    return list(text)"
NAME = f"{COUNTING}.ipynb"


@pytest.fixture
def graded(judge, tmp_path):
    def grade(content, **others):
        judge.limits = Limits(seconds=1)
        work = attempt_at(write(tmp_path, {NAME: content} | others)).read(KIT)
        return judge.grade(work, [COUNTING, PROBABILITIES])

    return grade


def version_3():
    cells = [{"cell_type": "code", "input": [text]} for text in (*REST, VOCABULARY)]
    cells.append({"cell_type": "heading", "source": "Title", "level": 1})
    return json.dumps({"worksheets": [{"cells": cells}], "nbformat": 3})


def changed(**fields):
    document = json.loads(notebook(*REST, VOCABULARY))
    document["cells"] = [cell | fields for cell in document["cells"]]
    return json.dumps(document, indent=1)


FULL_MARKS = {
    "stub-then-answer": (notebook(*REST, STUB, VOCABULARY), "cell 5, line 1"),
    "answer-then-stub": (notebook(*REST, VOCABULARY, STUB), "empty copy"),
    "the-last-of-two-answers": (notebook(*REST, WRONG, VOCABULARY), "This one counts"),
    "reordered": (notebook(VOCABULARY, *reversed(REST)), ""),
    "a-constant-before-its-import": (
        notebook(
            "K = partial(sorted)",
            "from functools import partial",
            *REST,
            VOCABULARY.replace("sorted", "K"),
        ),
        "",
    ),
    "a-builtin-used-as-a-variable": (notebook(*REST, VOCABULARY, "set = zip = 0"), ""),
    "a-builtin-that-annotates-or-takes-a-generator": (
        notebook(
            *REST,
            "def vocabulary(t) -> list[str]:\n    return list(sorted(set(x for x in t)))",
            "set = list = 0",
        ),
        "",
    ),
    "a-builtin-used-as-a-constant": (
        notebook(*REST, "def vocabulary(t):\n    return sorted(set(t))[:max]", "max = 999"),
        "",
    ),
    "its-name-used-as-a-variable": (
        notebook(*REST, VOCABULARY, "vocabulary = vocabulary('abc')"),
        "cell 5, line 1 gives the name vocabulary to something else",
    ),
    "a-pasted-call": (
        notebook(*REST, VOCABULARY, "from grader import arguments\nvocabulary(*arguments(1))"),
        "pasted from a report",
    ),
    "format-3": (version_3(), ""),
    "repeated-ids": (changed(id="same"), ""),
    "another-kernel": (notebook(*REST, VOCABULARY, metadata={"kernelspec": {"name": "x"}}), ""),
    "nan-in-an-output": (changed(outputs=[{"data": [float("nan"), float("-inf")]}]), ""),
    "a-bom": ("\ufeff" + notebook(*REST, VOCABULARY), ""),
    "magics": (
        notebook("%matplotlib inline\n!pip install x\n" + VOCABULARY, "len?", "x = !ls (", *REST),
        "",
    ),
    "a-bare-shell-command": (notebook("pip install numpy", *REST, VOCABULARY), ""),
    "a-bash-cell": (notebook("%%bash\nexit\nvocabulary=1", *REST, VOCABULARY), ""),
    "under-time": (notebook(*REST, f"%%time\n{VOCABULARY}"), ""),
    "magics-in-the-function": (
        notebook(
            *REST, "def vocabulary(t):\n    !echo it's\n    %time v = sorted(set(t))\n    return v"
        ),
        "",
    ),
    "a-remainder-that-starts-a-line": (
        notebook(*REST, f"!ls\ntwo = 2\nassert (4\n%two) == 0\n{VOCABULARY}"),
        "",
    ),
    "an-indented-cell": (notebook(*REST, "  " + VOCABULARY.replace("\n", "\n  ")), ""),
    "colab": (
        notebook("from google.colab import drive\ndrive.mount('x')", *REST, VOCABULARY),
        "google",
    ),
    "a-plot": (notebook("import matplotlib.pyplot as plt\nplt.show()", *REST, VOCABULARY), ""),
    "a-cell-that-raises": (notebook("1 / 0", *REST, VOCABULARY), "cell 1, line 1"),
    "hour-long-cells": (
        notebook("while True: pass", "import time\ntime.sleep(3600)", *REST, VOCABULARY),
        "took too long",
    ),
}


@pytest.mark.parametrize("name", FULL_MARKS)
def test_full_marks(graded, name):
    content, note = FULL_MARKS[name]
    lesson = graded(content).lessons[0]
    assert (lesson.score, lesson.file) == (30, NAME)
    assert note in " ".join(lesson.notes) if note else lesson.notes == []


def test_fifty_megabytes_of_outputs_change_nothing(graded):
    assert graded(changed(outputs=[{"text": ["x" * 99] * 125_000}])).lessons[0].score == 30


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([STUB, ("markdown", f"```python\n{VOCABULARY}\n```")], "cell 5 is text"),
        ([("raw", VOCABULARY)], "cell 4 is text"),
        ([f"%%writefile x.py\n{VOCABULARY}"], "cell 4 is a %%writefile cell"),
        (["vocabulary = sorted('abc')"], "not a function"),
        (["def vocabulary(text):\n    return tidy(text)"], "Restart the kernel"),
    ],
)
def test_one_exercise_is_lost_and_the_message_says_why(graded, cells, words):
    learner = graded(notebook(*REST, *cells))
    assert learner.lessons[0].score == 20
    assert words in by_name(learner)["vocabulary"].message


def test_an_error_gives_cell_and_line(graded):
    learner = graded(notebook(("markdown", "Hello"), *REST, "\ndef vocabulary(t):\n    return u"))
    assert by_name(learner)["vocabulary"].failure.traceback[0].startswith(f"{NAME}, cell 5, line 3")


def test_saved_outputs_never_count(graded):
    document = json.loads(notebook(*REST, STUB))
    document["cells"][-1]["outputs"] = [{"output_type": "stream", "text": [VOCABULARY]}]
    assert by_name(graded(json.dumps(document)))["vocabulary"].status == "todo"


def test_no_shell_command_runs(graded, tmp_path):
    graded(notebook(f"!touch {tmp_path}/ran", f"%%bash\ntouch {tmp_path}/ran", *REST))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        (notebook(*REST)[:200], "cut off"),
        ("[]", "not a whole notebook"),
        ("[" * 100_000, "not a whole notebook"),
        (notebook(*REST).encode("utf-16"), "UTF-8"),
        (notebook(*REST, nbformat=5), "format 3 or 4"),
        (notebook(*["x"] * 5001), "5,000 cells"),
    ],
    ids=range(7),
)
def test_an_unreadable_notebook_is_named_and_the_rest_is_graded(graded, content, words):
    learner = graded(content, **solved(PROBABILITIES))
    assert [lesson.score for lesson in learner.lessons] == [None, 30]
    assert NAME in learner.exercises[0].message and words in learner.exercises[0].message


def test_run_imports_a_notebook(graded):
    second = notebook(f"%run {NAME}", "normalize = vocabulary")
    learner = graded(notebook(*REST, VOCABULARY), **{f"{PROBABILITIES}.ipynb": second})
    assert by_name(learner)["normalize"].status == "wrong"


INDENTED = "  " + VOCABULARY.replace("\n", "\n  ")
AS_RUN_ALL = {
    "indent-after-a-blank-line": [f"\n{INDENTED}"],
    "python-prompts": [">>> " + VOCABULARY.replace("\n", "\n... ")],
    "ipython-prompts": ["In [7]: " + VOCABULARY.replace("\n", "\n   ...: ")],
    "prompts-in-a-docstring": [VOCABULARY.replace(":\n", ':\n    """\n    >>> 1 +\n    """\n')],
    "time": [f"\n%%time\n{INDENTED}"],
    "capture": [f"%%capture out\n{VOCABULARY}"],
    "timeit": [VOCABULARY, f"%%timeit -n1 -r1\n{WRONG}", "%timeit -n1 -r1 vocabulary = 0"],
    "writefile": [f"%%writefile words.py\n{VOCABULARY}", "from words import vocabulary"],
    "writefile-appends": [
        "%%writefile more.py\norder = sorted",
        "%%writefile -a more.py\n" + VOCABULARY.replace("sorted", "order"),
        "from more import *",
    ],
    "main-guard": [f"if __name__ == '__main__':\n{INDENTED}"],
    "name-in-an-expression": [WRONG, f"main = __name__ == '__main__'\nif main:\n{INDENTED}"],
}
RUN_ALL = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cells in json.load(sys.stdin):
    shell.reset()
    ran = all([shell.run_cell(cell).success for cell in cells])
    print(ran and shell.user_ns["vocabulary"]("bab") == ["a", "b"], file=sys.stderr)
"""


def test_ipython_runs_these_cells(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = json.dumps([*AS_RUN_ALL.values()])
    done = subprocess.run(
        [sys.executable, "-c", RUN_ALL], input=cells, cwd=tmp_path, capture_output=True, text=True
    )
    assert dict(zip(AS_RUN_ALL, done.stderr.split())) == dict.fromkeys(AS_RUN_ALL, "True")


@pytest.mark.parametrize("name", AS_RUN_ALL)
def test_cells_that_ipython_runs_get_full_marks(graded, name):
    assert graded(notebook(*REST, *AS_RUN_ALL[name])).lessons[0].score == 30


def test_an_indent_on_the_first_line_alone_is_dropped(graded):
    """Older versions of IPython run this, though the newest does not."""
    assert graded(notebook(*REST, f" order = sorted\n{VOCABULARY}\norder")).lessons[0].notes == []


def test_pylab_brings_the_names_of_numpy(graded):
    answer = "def vocabulary(t):\n    return unique(np.array(list(t), str)).tolist()"
    assert graded(notebook("%pylab inline", *REST, answer)).lessons[0].score == 30


@pytest.mark.parametrize("outputs", [0, 2**20])
def test_a_notebook_renamed_py_is_still_graded(judge, tmp_path, outputs):
    write(tmp_path, {f"{COUNTING}.py": changed(outputs=["x" * outputs])})
    assert judge.grade(attempt_at(tmp_path).read(KIT), [COUNTING]).score == 30


@pytest.mark.parametrize(
    ("around", "item", "words"),
    [
        ('{"cells":[%s]}', '{"cell_type":"raw"}', "5,000 cells"),
        ('{"cells":[],"worksheets":[%s]}', "{}", "5,000 cells"),
        ('{"cells":[{"cell_type":"code","source":[%s]}]}', '"ab"', "MB of text"),
    ],
)
def test_a_small_zip_of_a_huge_list_is_refused_before_it_is_built(tmp_path, around, item, words):
    text = around % ",".join([item] * (10**7 // len(item)))
    write(tmp_path, {"work.zip": zipped({NAME: text})})
    tracemalloc.start()
    try:
        work = attempt_at(tmp_path / "work.zip").read(KIT)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert words in work.unusable[COUNTING].reason
    assert peak < 5 * len(text)


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main\n"


def first_lesson(judge, folder, name, content):
    return judge.grade(attempt_at(write(folder, {name: content})).read(KIT), [COUNTING])


@pytest.mark.parametrize("above", ["", "    seen = set(text)\n"])
@pytest.mark.parametrize("in_cells", [False, True])
def test_a_merge_conflict_in_a_function_is_named(judge, tmp_path, above, in_cells):
    parts = ["def vocabulary(text):\n" + above + conflict("    return 1", "    return 2"), *REST]
    file = (NAME, notebook(*parts)) if in_cells else (f"{COUNTING}.py", "\n".join(parts))
    results = by_name(first_lesson(judge, tmp_path, *file))
    assert "merge conflict" in results["vocabulary"].message
    assert results["count_symbols"].status == results["count_bigrams"].status == "passed"


def test_a_merge_conflict_in_a_notebooks_own_text_is_named(graded):
    text = "{\n" + conflict('"cells": []', '"cells": []') + "}"
    assert "merge conflict from git, at line 2" in by_name(graded(text))["vocabulary"].message


NEWEST = [
    "lazy import math",
    "flat = [*row for row in [[1], [2]]]",
    "merged = {**row for row in [{1: 2}]}",
]


@pytest.mark.parametrize("line", [*NEWEST, "marks = frozendict(none=sentinel('none'))"])
def test_what_is_new_in_python_may_be_used(graded, line):
    lesson = graded(notebook(line, *REST, VOCABULARY)).lessons[0]
    assert (lesson.score, lesson.notes) == (30, [])


@pytest.mark.parametrize("line", [*NEWEST, "print(*[x for x in y]", "lazy = (1"])
def test_the_newest_syntax_is_named_where_python_is_older(monkeypatch, line):
    assert syntax_advice(line) is None
    monkeypatch.setattr("grader.runtime.statements.sys", SimpleNamespace(version_info=(3, 14)))
    assert ("needs Python 3.15" in (syntax_advice(line) or "")) == (line in NEWEST)


def test_notes_that_explain_a_mark_come_first_and_the_rest_are_counted(graded):
    imports = [f"import absent{number}" for number in range(9)]
    uses = "def vocabulary(text):\n    return ORDER(text)"
    cells = [*imports, *REST, VOCABULARY, WRONG, "ORDER = 1 / 0", uses]
    first, second, *others, last = graded(notebook(*cells)).lessons[0].notes
    assert "ZeroDivisionError" in first and "cell 16, line 1: vocabulary is defined more" in second
    assert len(others) == 6 and last.startswith("3 more notes")
