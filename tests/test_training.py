"""Lesson 20's GPT, its demo, and the scoring of its challenge."""

import io
import math
import re
import subprocess
import sys

import numpy as np
import pytest
from rich.cells import cell_len
from rich.console import Console
from support import KIT, ROOT, grade, refused, solved, with_code, write

from grader.errors import BadInput
from grader.learner.demos import Reference, run_demo

LESSON = "ex20_train_gpt"
autograd = KIT.modules.solution("ex19_autograd")
gpt = KIT.modules.solution(LESSON)
challenge = KIT.modules.load(ROOT / "demos" / "challenge.py")
BORROW = Reference(KIT, LESSON).borrow
CATS = "the cat sat on the mat. " * 20
NOISE = np.random.default_rng(0).integers(4, size=1000)


def busy_gpt():
    """With no layer of zeros, so that everything has an effect."""
    rng = np.random.default_rng(0)
    return {name: rng.normal(size=w.shape) / 2 for name, w in gpt.random_gpt(3, 4, 2, 0).items()}


def shown(tmp_path, capsys, corpus, **options):
    (tmp_path / "corpus.txt").write_text(corpus, encoding="utf-8")
    run_demo(Reference(KIT, LESSON), {"corpus": tmp_path / "corpus.txt", **options}, None)
    return capsys.readouterr().out


def loss_in(text):
    return float(re.search(r"held-out loss ([0-9.]+|inf)", text)[1])


def scored(model, seconds=1000, borrow=BORROW):
    console = Console(file=io.StringIO(), width=200)
    challenge.run_challenge(console, borrow, lambda *_: model, NOISE[:900], NOISE[900:], 4, seconds)
    return console.file.getvalue()


def test_the_gpts_gradients_agree_with_finite_differences():
    weights, batch = busy_gpt(), gpt.cut_batch(NOISE % 3, [0, 9], 4)
    for name, gradient in gpt.gpt_gradients(weights, *batch)[1].items():
        estimate = autograd.numerical_gradient(
            lambda w, name=name: gpt.gpt_gradients(weights | {name: w}, *batch)[0],
            weights[name],
            1e-6,
        )
        assert gradient.any()
        np.testing.assert_allclose(gradient, estimate, atol=1e-7)


def test_no_position_sees_a_later_one_or_another_window():
    inputs = NOISE[:12].reshape(2, 6) % 3
    whole = gpt.gpt_logits(busy_gpt(), inputs)
    for length in range(1, 6):
        alone = gpt.gpt_logits(busy_gpt(), inputs[1:, :length])
        np.testing.assert_allclose(alone, whole[1:, :length], atol=1e-12)


def test_the_demo_learns_a_text_and_continues_a_prompt(tmp_path, capsys):
    text = shown(tmp_path, capsys, CATS, prompt="the cat", tokens=11, temperature=0.0)
    assert loss_in(text) < 0.3
    assert "\nthe cat sat on the\n" in text


@pytest.mark.parametrize(
    "corpus",
    ["a" * 100, "\x1b[2J[bold]\u202e\b\n\t" * 9, "".join(map(chr, range(0x4E00, 0x4F40)))],
    ids=["one symbol", "escapes", "no symbol twice"],
)
def test_an_odd_corpus_gives_a_result_that_fits_a_terminal(tmp_path, capsys, corpus):
    text = shown(tmp_path, capsys, corpus, tokens=60)
    assert math.isfinite(loss_in(text))
    assert all(line.isprintable() and cell_len(line) <= 80 for line in text.split("\n"))


def test_a_short_corpus_and_a_foreign_prompt_are_refused(tmp_path, capsys):
    with pytest.raises(BadInput, match="at least 100 characters"):
        shown(tmp_path, capsys, "too short")
    with pytest.raises(BadInput, match='no symbol for "dg"'):
        shown(tmp_path, capsys, CATS, prompt="the dog")


def test_the_challenge_runs_the_learners_own_challenger(tmp_path):
    own = "def challenger(ids, size, seconds):\n    return lambda context: [1 / size] * size\n"
    write(tmp_path, solved() | {"corpus.txt": CATS, f"{LESSON}.py": with_code(LESSON, own)})
    text = grade("demo", 20, "--seconds", 60, "--corpus", "corpus.txt", cwd=tmp_path).stdout
    assert loss_in(text) == pytest.approx(math.log(len(set(CATS))), abs=1e-4)
    assert "You beat 0 of the 4 tables. Next: bigram table" in text


def test_the_demo_names_a_wrong_rule_that_it_would_call(tmp_path):
    wrong = with_code("ex19_autograd", "def norm_backward(y, r, d_y):\n    return d_y / r")
    write(tmp_path, solved() | {"ex19_autograd.py": wrong})
    assert "First solve norm_backward in ex19_autograd." in refused("demo", 20, cwd=tmp_path)


@pytest.mark.slow
def test_a_handout_without_the_sampler_still_trains(tmp_path):
    grade("handout", tmp_path / "handout", "-l", 20)
    work = solved("ex10_softmax", "ex15_neural_lm", "ex19_autograd", LESSON, folder="exercises/")
    folder = write(tmp_path / "handout", work | {"corpus.txt": CATS})
    command = [sys.executable, "-m", "grader", "demo", "20", "--corpus", "corpus.txt"]
    text = subprocess.check_output(command, cwd=folder, encoding="utf-8", errors="replace")
    assert loss_in(text) < 0.3
    assert "could not write" in text


def test_the_starter_learns():
    ids = np.arange(4000) % 5
    assert gpt.challenger(ids, 5, 5.0)(ids[:7]).argmax() == 2


def test_a_model_is_shown_nothing_that_it_has_yet_to_predict():
    seen = []

    def model(context):
        assert context.base is None
        seen.append(context[-1])
        return np.full(1000, 1 / 1000)

    loss = challenge.model_loss(model, np.arange(1000), [500, 501, 900], 1000)
    assert seen == [499, 500, 899]
    assert loss == pytest.approx(math.log(1000))


def test_the_ladder_is_lesson_14s_kneser_ney():
    text = "".join(map(chr, NOISE))
    rungs = challenge.ladder(BORROW, NOISE, 900, list(range(900, 1000)), 4)
    for n in challenge.KNESER_NEY_CONTEXTS:
        tables = BORROW("kneser_ney_tables")(text[:900], n)
        expected = math.log(BORROW("held_out_perplexity")(tables, text[900 - n :], 4))
        assert rungs[f"Kneser-Ney, context {n}"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([1, 1, 1, 1], "add up to 4"),
        ([2, -1, 0, 0], "lowest is -1"),
        ([0.5, 0.5], "shape"),
        ([math.nan] * 4, "nan"),
        ({"a": 1}, "array or a list"),
    ],
)
def test_what_is_no_distribution_is_refused(answer, message):
    with pytest.raises(BadInput, match=message):
        scored(lambda context: answer)


def test_overrunning_and_ruling_out_earn_no_rung():
    assert "does not count" in scored(lambda context: [0.25] * 4, seconds=-1)
    assert "probability 0" in scored(lambda context: [1, 0, 0, 0])


def test_without_the_tables_a_model_is_still_scored():
    def borrow(name):
        raise BadInput(f"That needs {name}.")

    text = scored(lambda context: [0.25] * 4, borrow=borrow)
    assert loss_in(text) == pytest.approx(math.log(4), abs=1e-4)
    assert "left out" in text
