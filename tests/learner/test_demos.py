"""`grade demo`, through the real command."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import nbformat
import pytest
from rich.cells import cell_len
from support import (
    COUNTING,
    COURSE,
    GRADE,
    GREEDY,
    KIT,
    ROOT,
    grade,
    refused,
    shown_by,
    solved,
    with_code,
    write,
)

from grader.cli.main import main
from grader.kit.notebook import notebook_text

ON_A_CORPUS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12)
PICTURE = re.compile("[█░•]")
# Values that the lessons state, or that follow from them.
STATED = {
    1: ["fills 31 of the table's 225 cells", "at 9 █"],
    2: ['P(symbol | "t")', "h 0.471 █", "␣ 0.353 █"],
    3: ["␣ -> t 0.233", "s the␣ sathe the the"],
    4: ["1 the dog. the dog. ca sa on mat sa cathe cand on san mat. sat 2 the the athe"],
    5: ["1 0.143 -1.9", "the product becomes 0.0"],
    6: ["mean is 1.135", "perplexity: 2.196", "␣ -> b inf"],
    7: ["the model is overfitting"],
    8: ["Held-out perplexity by k"],
    9: ["1 225 31", "2,500,000,000", "25,600,000"],
    10: ["the 0.644", "0.934"],
    11: ["the loss is 2.708", "counted table, at 0.899"],
    12: ["temp. 0 the the the"],
    13: ["The capital of France is", "␣the 0.0846"],
}
AWKWARD = {
    "escapes": "\x1b[2J\x1b]0;title\x07[bold]:cat:\x9b31m\u202e\b\n\t" * 12,
    "wide": "".join(chr(0x4E00 + n * n % 701) + "猫🐈x\u0301\n"[n % 5] for n in range(900)),
    "one symbol": "a" * 30,
    "nothing repeats": "abcdefghijklmnopqrstuvwxyz",
    "two symbols": "ab",
}


def words(text):
    return " ".join(text.split())


def assert_fits_a_terminal(text):
    assert all(line.isprintable() and cell_len(line) <= 80 for line in text.split("\n"))


@pytest.fixture(scope="module")
def references():
    def run(number):
        return grade("demo", number, "--reference").stdout

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(STATED, pool.map(run, STATED)))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return write(tmp_path_factory.mktemp("solved"), solved(folder="exercises/"))


@pytest.mark.parametrize("number", STATED)
def test_a_demo_draws_what_its_lesson_states(references, number):
    shown = references[number]
    assert [value for value in STATED[number] if value not in words(shown)] == []
    assert PICTURE.search(shown)
    assert_fits_a_terminal(shown)


@pytest.mark.parametrize("lesson", [path.stem for path in sorted(ROOT.glob("demos/ex1[45]_*.py"))])
def test_a_slower_demo_draws_on_a_small_corpus(tmp_path, lesson):
    write(tmp_path, {"corpus.txt": (ROOT / "corpora/cat_and_dog.txt").read_text() * 10})
    shown = grade("demo", lesson, "--reference", "--corpus", tmp_path / "corpus.txt").stdout
    assert PICTURE.search(shown)
    assert_fits_a_terminal(shown)


@pytest.mark.slow
@pytest.mark.parametrize("number", [3, 7, 11])
def test_solved_work_draws_what_the_reference_draws(references, workspace, number):
    assert grade("demo", number, cwd=workspace).stdout == references[number]


@pytest.mark.parametrize(
    ("number", "name", "body"),
    [
        (2, "normalize", "{key: Fraction(a[0][key], sum(a[0].values())) for key in a[0]}"),
        (2, "normalize", "print('debugging') or right(*a)"),
        (5, "product", "product(a[0][:-1]) * a[0][-1] if a[0] else 1.0"),
        (13, "next_token_distribution", "list(right(*a))"),
    ],
)
def test_any_answer_with_full_marks_draws_the_same(references, tmp_path, number, name, body):
    id = KIT.exercise(name).lesson
    code = f"from fractions import Fraction\nright = {name}\ndef {name}(*a):\n    return {body}"
    write(tmp_path, solved() | {f"{id}.py": with_code(id, code)})
    assert grade("demo", number, cwd=tmp_path).stdout == references[number]


def test_lesson_4_samples_with_a_seed_a_temperature_and_top_p(workspace):
    def texts(*options):
        shown = grade("demo", 4, *options, cwd=workspace).stdout
        return [line.split(maxsplit=1)[1].strip() for line in re.findall(r"(?m)^\d+  .*", shown)]

    greedy = [" ".join(["the"] * 15)] * 6
    assert texts("--temperature", 0) == texts("--top-p", 0.01) == greedy
    assert texts("--seed", 3)[0] == "the t sa the the og log the caw ca sa mat. don the a og sa c"


def neural_demo(folder, *options):
    write(folder, {"corpus.txt": (ROOT / "corpora/cat_and_dog.txt").read_text() * 10})
    return words(grade("demo", 15, "--corpus", "corpus.txt", *options, cwd=folder).stdout)


def test_lesson_15_samples_with_a_seed_a_temperature_and_top_p(tmp_path):
    def text(seed, *options):
        shown = neural_demo(tmp_path, "--reference", "--seed", seed, *options)
        assert "They all agree" in shown
        return shown.split(f"--seed {seed}.")[1]

    assert text(1, "--temperature", 0) == text(2, "--top-p", 0.01) != text(1) != text(2)


def test_lesson_15_finds_a_wrong_gradient_by_finite_differences(tmp_path):
    id = "ex15_neural_lm"
    code = (
        "def embedding_backward(embeddings, contexts, d_inputs):\n"
        "    slopes, ids = np.zeros(embeddings.shape), np.ravel(contexts)\n"
        "    slopes[ids] += d_inputs.reshape(len(ids), -1)\n"  # loses repeated tokens
        "    return slopes\n"
    )
    write(tmp_path, solved() | {f"{id}.py": with_code(id, code)})
    assert "They disagree for embeddings, so" in neural_demo(tmp_path)


def test_an_unsolved_exercise_is_named(tmp_path):
    stub = (ROOT / "exercises" / f"{GREEDY}.py").read_bytes()
    write(tmp_path, solved(*COURSE[:2]) | {f"{GREEDY}.py": stub})
    line = refused("demo", 3, cwd=tmp_path)
    assert f"First solve greedy_generate in {GREEDY}, greedy_cycle in {GREEDY}." in line
    assert "--reference" in line


def test_lesson_7_draws_unseen_steps_where_it_cannot_borrow_smoothing(tmp_path):
    for folder in ("corpora", "demos", "solutions", "tests/lessons"):
        later = shutil.ignore_patterns("ex0[89]*", "ex1*", "*.npz", "__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=later)
    shown = grade("demo", 7, "--reference", "--kit", tmp_path).stdout
    assert "Solve lesson 8" in shown and "•• unseen" in shown


def test_it_is_the_learners_code_that_runs_and_a_failure_names_its_line(tmp_path):
    code = """
        def vocabulary(text):
            assert text != "my own text", "not this one"
            return sorted(set(text))
    """
    write(tmp_path, {f"{COUNTING}.py": with_code(COUNTING, code), "own.txt": "my own text"})
    line = refused("demo", 1, "--corpus", "own.txt", cwd=tmp_path)
    assert re.search(rf"{COUNTING}.py, line \d+, in vocabulary. AssertionError: not this", line)


def test_a_demo_that_cannot_draw_a_wrong_result_names_the_exercise(tmp_path):
    code = """
        def vocabulary(text, seen=set()):
            is_new = text not in seen
            seen.add(text)
            return sorted(set(text)) * is_new
        vocabulary("my own text")
    """
    write(tmp_path, {f"{COUNTING}.py": with_code(COUNTING, code), "own.txt": "my own text"})
    done = grade("demo", 1, "--corpus", "own.txt", cwd=tmp_path, code=2)
    assert "First mend what still fails a check: vocabulary." in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("number", ON_A_CORPUS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_an_awkward_corpus_is_drawn_as_plain_text(tmp_path, capsys, number, kind):
    corpus = write(tmp_path, {"corpus.txt": AWKWARD[kind]}) / "corpus.txt"
    code = main(["demo", str(number), "--reference", "--corpus", str(corpus)])
    shown, complaint = capsys.readouterr()
    if kind == "two symbols" and number in (6, 7, 8):  # these hold a part out
        assert code == 2 and "at least 20 characters" in complaint
    else:
        assert (code, complaint) == (0, "") and "nan" not in shown.split()
        assert shown.strip()
        assert_fits_a_terminal(shown)


def test_terminal_escapes_and_markup_stay_text_in_colour(tmp_path):
    write(tmp_path, {"corpus.txt": "\x1b[red]"})
    colour = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    shown = grade("demo", 4, "--reference", "--corpus", "corpus.txt", cwd=tmp_path, env=colour)
    assert r"\x1b[red]" in shown.stdout and "\x1b[" in shown.stdout
    assert "\x1b" not in re.sub("\x1b\\[[0-9;]*m", "", shown.stdout)


def test_a_console_without_unicode_gets_ascii():
    shown = grade("demo", 11, "--reference", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert shown.isascii() and "####" in shown and "\\u" not in shown


def test_the_way_a_corpus_was_saved_changes_nothing(tmp_path):
    write(tmp_path, {"corpus.txt": "\ufeffcafe\u0301\r\ncafé\r\n\r\n"})
    shown = grade("demo", 1, "--reference", "--corpus", tmp_path / "corpus.txt").stdout
    assert "9 symbols long, with a vocabulary of 5." in words(shown)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("1 --corpus missing.txt", "There is no file missing.txt"),
        ("1 --corpus empty.txt", "at least 2 characters"),
        ("7 --corpus empty.txt", "at least 20 characters"),
        ("1 --corpus latin.txt", "not UTF-8"),
        ("1 --corpus utf16.txt", "NUL characters"),
        ("10 --corpus empty.txt", "takes no --corpus"),
        ("1 --prompt hello", "takes no --prompt"),
        ("1 --save picture.png", "should end in .svg"),
        ("1 --save empty.txt", "exists already"),
        ("99", "99"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, cause):
    encoded = {"latin.txt": "café".encode("latin-1"), "utf16.txt": "cat".encode("utf-16-le")}
    write(tmp_path, encoded | {"empty.txt": ""})
    assert cause in refused("demo", *arguments.split(), "--reference", cwd=tmp_path)


@pytest.mark.parametrize("name", ["picture.svg", "new/picture.html", "picture.TXT"])
def test_save_writes_each_format(tmp_path, name):
    write(tmp_path, {"corpus.txt": "<b>&\x1b" * 20})
    done = grade("demo", 4, "--reference", "--corpus", "corpus.txt", "--save", name, cwd=tmp_path)
    saved = (tmp_path / name).read_text(encoding="utf-8")
    if name.endswith(".TXT"):
        assert done.stdout == f"{saved}Saved to {name}\n"
    elif name.endswith(".svg"):
        assert r"<b>&\x1b" in "".join(ElementTree.fromstring(saved).itertext())
    else:
        assert r"&lt;b&gt;&amp;\x1b" in saved and "<b>" not in saved


def test_a_notebook_shows_a_demo_as_html(workspace):
    cells = [("code", "from grader import demo\ndemo(1)"), ("code", "demo(5, reference=True)")]
    shown = "".join(shown_by(nbformat.reads(notebook_text(cells), 4), workspace / "exercises"))
    assert "<pre" in shown and "What follows what" in shown and "Multiplying against" in shown
    assert "█" in shown and "•" in shown


@pytest.mark.parametrize("lesson", [6, 9, 14])
def test_a_demo_says_when_it_cuts_a_corpus(lesson, tmp_path, capsys):
    (corpus := tmp_path / "long.txt").write_text("the cat sat. " * 18_000)
    assert main(["demo", str(lesson), "--reference", "--corpus", str(corpus)]) == 0
    assert re.search(r"Only the \w+ [\d,]+ of the .* symbols are used", capsys.readouterr().out)


SLOW_SOFTMAX = """
import sys
quick = softmax
def softmax(logits):
    for _ in range(3_000_000 * ("rich" in sys.modules)):  # in a demo, and not in a check
        pass
    return quick(logits)
"""


def test_a_slow_function_is_named_and_can_be_borrowed(references, tmp_path):
    id = KIT.lesson_id("10")
    write(tmp_path, solved() | {f"{id}.py": with_code(id, SLOW_SOFTMAX)})
    with subprocess.Popen([*GRADE, "demo", "11"], cwd=tmp_path, stderr=subprocess.PIPE) as demo:
        said = words(b"".join(demo.stderr.readline() for _ in range(5)).decode())
        demo.kill()
    assert "Your softmax is slow" in said and "--borrow softmax" in said
    borrowed = grade("demo", 11, "--borrow", "softmax", cwd=tmp_path)
    assert (borrowed.stdout, borrowed.stderr) == (references[11], "")
