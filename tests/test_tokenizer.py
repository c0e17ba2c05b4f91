"""Lesson 18's reference, against the `tokenizers` library and the plain algorithm, and its demo."""

import json
import os
import string
import unicodedata
from random import Random

import pytest
from rich.cells import cell_len
from support import KIT, ROOT, checked, grade, refused, write

bpe = KIT.modules.solution("ex18_tokens")
gpt2, models, files, benchmark = (
    KIT.modules.load(ROOT / f"{name}.py")
    for name in ("demos/gpt2_merges", "demos/models", "demos/model_files", "benchmarks/tokenizer")
)
STORIES = (ROOT / "corpora/stories.txt").read_text(encoding="utf-8").removesuffix("\n")
PLAIN = ROOT / "tests/answers/plain/ex18_tokens.py"

ALPHABETS = [
    string.ascii_letters,
    string.digits,
    string.punctuation,
    " \t\n\r\v\f",
    " \x85\xa0\u1680\u2003\u2028\u2029\u202f\u3000",
    "\0\x1c\x1d\x1e\x1f\x7f\xad\u180e\u200b\u200d\ufeff\ufffd",  # which only look like white space
    "éèüñçßøİıſǅʰe\u0301\u0308",
    "αβγδεΩςПриветмир",
    "猫犬鳥日本語のテキストー、。한국어",
    "مرحباשלוםनमस्तेสวัสดี",
    "٠١٢३४５²½Ⅷ①〇",
    "🐈😀👍🏽👩\u200d💻🇫🇷❤\ufe0f",
    "\u1c89\U00011f04\U00031350\U0002ebf0\U00011f50\U0001ccf0",  # from Unicode 15 and 16
]
PHRASES = [
    *["'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'S", "'LL", "’s", "''s", "'", " ", "  "],
    *["def f(x_1):\n    return x_1**2  # square\n", "if (a[i] != 0x1F) {\r\n\tb->c++;\r\n}"],
    *["3.14159", "1,000,000", "2024-02-29", gpt2.END_OF_TEXT, "<|endoftext", "=" * 70],
]


def varied_text(rng):
    def part():
        start = rng.randrange(len(STORIES))
        kinds = [
            "".join(rng.choices(rng.choice(ALPHABETS), k=rng.randint(1, 8))),
            rng.choice(PHRASES),
            STORIES[start : start + rng.randint(1, 40)],
            "".join(STORIES[start : start + 200].split()),
            rng.choice(rng.choice(ALPHABETS)) * rng.randint(2, 40),
        ]
        return rng.choices(kinds, weights=[10, 6, 4, 1, 1])[0]

    return "".join(part() for _ in range(rng.randint(0, 8)))


@pytest.fixture(scope="module")
def library():
    from tokenizers import Tokenizer

    try:
        folder = files.locate(models.GPT2._replace(files=("tokenizer.json",), megabytes=1), None)
    except files.Unreachable as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return Tokenizer.from_file(str(folder / "tokenizer.json")).compile()


@pytest.fixture(scope="module")
def merges():
    return gpt2.load_merges()


def gpt2_ids(text, merges):
    return gpt2.renumbered(gpt2.tokenize(text, bpe.encode_text, merges))


def test_the_ids_are_those_of_tokenizers_on_1000_varied_strings(library, merges):
    rng = Random(18)
    for text in (varied_text(rng) for _ in range(1000)):
        assert gpt2_ids(text, merges) == library.encode(text).ids, ascii(text)


def test_characters_from_all_over_unicode_are_split_as_tokenizers_splits_them(library, merges):
    """The contraction stays whole only after a letter or a number."""
    codes = [*range(0x300), *Random(18).sample(range(0x300, 0x33000), 3000)]
    # What a later Unicode adds is a letter to whichever of the two sides learns of it first.
    # Python knows these letters of Unicode 17, and `tokenizers` does not yet.
    codes = [c for c in codes if not (0x18D80 <= c < 0x18E00 or c >= 0x323B0)]
    known = [c for c in map(chr, codes) if unicodedata.category(c) not in ("Cs", "Cn")]
    for text in (f"{c}'s a{c}1{c}  {c}" for c in known):
        assert gpt2_ids(text, merges) == library.encode(text).ids, ascii(text)


def test_the_recorded_merges_spell_the_recorded_tokens(merges):
    tokens = json.loads((ROOT / "corpora/gpt2_tokens.json").read_bytes())[: gpt2.END_ID]
    ids = [*gpt2.BYTE_ORDER, *merges.values()]
    # Byte 0 ends any broken character, so each token is read alone.
    spelt = bpe.decode_ids([part for id in ids for part in (id, 0)], merges)
    assert spelt.split("\0") == "".join(token + "\0" for token in tokens).split("\0")


@pytest.mark.parametrize("seed", range(20))
def test_training_agrees_with_recounting_and_decoding_undoes_encoding(seed):
    rng = Random(seed)
    text = varied_text(rng) + "".join(rng.choices("aab ", k=100))
    merges, ids = benchmark.reference(text, 60)
    assert (merges, ids) == benchmark.plain(text, 60)
    other = varied_text(rng)
    assert bpe.decode_ids(ids + bpe.encode_text(other, merges), merges) == text + other


def test_a_plain_answer_gets_full_marks():
    learner = checked(PLAIN, "-l", 18)
    assert learner["score"] == learner["max_score"] == 60


def test_the_table_in_the_text_is_what_the_stories_give():
    pairs = list(bpe.train_merges(STORIES, 2000).items())
    for count in (0, 100, 500, 1000, 2000):
        length = len(bpe.encode_text(STORIES, dict(pairs[:count])))
        row = f"{count:,} {256 + count:,} {length:,} {len(STORIES) / length:.2f}"
        assert row in " ".join(bpe.__doc__.split())


def demo(*args, **options):
    shown = grade("demo", 18, *args, **options).stdout
    lines = [line for line in shown.split("\n") if not line.startswith("[")]
    assert all(line.isprintable() and cell_len(line) <= 80 for line in lines)
    return " ".join(shown.split())


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (" Hello, world!", "[18435, 11, 995, 0] |␣Hello|, |␣world|!| |18435 |11|995 |0|"),
        ("\n\n", "[628]"),
        ("\x1b🐈<|endoftext|>", "|\\x1b|<240 159>|<144>|<136>|<|endoftext|>|"),
    ],
)
def test_the_demo_prints_and_draws_the_tokens_with_no_download(prompt, expected, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    assert expected in demo("--reference", "--prompt", prompt, env=offline)


def test_the_demo_trains_on_the_stories_by_default():
    assert "Merges: 500. Bytes: 47,318. Tokens: 16,022." in demo("--reference")


def test_the_demo_runs_a_learners_code_on_a_corpus(tmp_path):
    write(tmp_path, {"exercises/ex18_tokens.py": PLAIN.read_bytes(), "c.txt": "banana band"})
    shown = demo("--corpus", "c.txt", "--tokens", 3, "--prompt", "bandana", cwd=tmp_path)
    assert "256 3 a + n = an 257 2 b + an = ban 258 1 ␣ + ban = ␣ban" in shown
    assert "|ban|d |an |a | |257|100|256|97|" in shown


def test_the_demo_refuses_a_prompt_past_its_limit():
    assert "10,000 characters" in refused("demo", 18, "--reference", "--prompt", "a" * 10_001)
