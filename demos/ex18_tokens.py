"""How GPT-2 reads a prompt, and which tokens a corpus teaches."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, cycle

import page_pictures as page
from gpt2_merges import END_ID, END_OF_TEXT, Merges, load_merges, renumbered, tokenize
from models import check_prompt
from pictures import WIDTH, Picture, curves, escaped, heading, on_page, table, visible
from rich.cells import cell_len, set_cell_size
from rich.console import Console, RenderableType
from rich.text import Text
from texts import require_length, say_if_cut, training_text

from grader.errors import BadInput
from grader.learner.demos import Function

EXAMPLE = "Unbelievably, the naïve cat ate 1234567 strawberries."
MOST_PROMPT = 10_000
MOST_CORPUS = 2_000_000
MOST_BYTES = 150_000  # in the different pieces, which is what training takes its time over
SHOWN = 10


def demo(
    console: Console,
    count_pieces: Function,
    train_merges: Function,
    encode_text: Function,
    decode_ids: Function,
    prompt: str | None = None,
    corpus: str | None = None,
    tokens: int | None = None,
) -> None:
    text = EXAMPLE if prompt is None else prompt
    if not text.isspace():  # a model has no use for white space alone, but it has tokens
        check_prompt(text, EXAMPLE)
    if len(text) > MOST_PROMPT:
        raise BadInput(f"The prompt is longer than {MOST_PROMPT:,} characters. Shorten it.")
    training = training_text() if corpus is None else corpus
    require_length(training)

    merges = load_merges()
    ids = tokenize(text, encode_text, merges)
    console.print(heading("How GPT-2 reads it", f"Prompt: {escaped(text)}"))
    console.print(str(renumbered(ids)), soft_wrap=True)
    console.print()
    name = namer(merges, decode_ids)
    console.print(boxes([END_OF_TEXT if id == END_ID else name(id) for id in ids], renumbered(ids)))
    console.print(
        f"Characters: {len(text):,}. Bytes: {len(text.encode()):,}. Tokens: {len(ids):,}."
    )
    if prompt is not None and corpus is None and tokens is None:
        return

    most = min(len(training), MOST_CORPUS)
    while sum(map(len, count_pieces(training[:most]))) > MOST_BYTES:
        most //= 2
    console.print(heading("What the corpus teaches", "Each merge makes one token of two."))
    say_if_cut(console, training, most, "first", "corpus")
    merges = train_merges(training[:most], tokens or 500)
    name = namer(merges, decode_ids)
    show_training(console, merges, encode_text(training[:most], merges), name)

    ids = encode_text(text, merges)
    console.print(heading("How your tokenizer reads the prompt", f"Tokens: {len(ids):,}."))
    console.print(boxes([name(id) for id in ids], ids))
    if not on_page(console):
        console.print(
            "Try --prompt TEXT, --corpus FILE, or --tokens N for another number of merges."
        )


def show_training(
    console: Console, merges: Merges, ids: list[int], name: Callable[[int], str]
) -> None:
    pairs = sorted(merges, key=lambda pair: merges[pair])
    # A merge was made once for each use of its token, whether in the end or in a later merge.
    made = Counter(ids)
    for pair in reversed(pairs):
        for part in pair:
            made[part] += made[merges[pair]]
    savings = [made[merges[pair]] for pair in reversed(pairs)]
    lengths = list(accumulate(savings, initial=len(ids)))[::-1]

    rows = []
    for pair in dict.fromkeys(pairs[:SHOWN] + pairs[-SHOWN:]):
        first, second, token = map(name, (*pair, merges[pair]))
        rows.append([str(merges[pair]), f"{made[merges[pair]]:,}", f"{first} + {second} = {token}"])
    console.print(table(["id", "times", "the first and the last merges"], rows))
    console.print()
    console.print(curves({"the corpus": (range(len(lengths)), lengths)}, "merges", "tokens"))
    console.print(
        f"\nMerges: {len(merges):,}. Bytes: {lengths[0]:,}. Tokens: {len(ids):,}. "
        f"Bytes per token: {lengths[0] / len(ids):,.2f}."
    )


def namer(merges: Merges, decode_ids: Function) -> Callable[[int], str]:
    """Names a token by its text or, if it holds only part of a character, by its bytes."""
    pairs = {id: pair for pair, id in merges.items()}

    def name(id: int) -> str:
        used: Merges = {}  # given all of GPT-2's merges, a decoder would be slow for each token
        data, waiting = [], [id]
        while waiting:
            if (part := waiting.pop()) in pairs:
                used[pairs[part]] = part
                waiting += reversed(pairs[part])
            else:
                data.append(part)
        text = decode_ids([id], used)
        return visible(text) if [*text.encode()] == data else f"<{' '.join(map(str, data))}>"

    return name


def boxes(names: Sequence[str], ids: Sequence[int]) -> RenderableType:
    """Each token between bars, with its id under it."""
    lines: list[Text] = []
    for token, id, colour in zip(names, ids, cycle(["cyan", "magenta"])):
        width = min(max(cell_len(token), len(str(id))), WIDTH - 2)
        if not lines or lines[-2].cell_len + width >= WIDTH:
            lines += [Text("|"), Text("|")]
        for line, cell in zip(lines[-2:], (token, str(id))):
            line.append(set_cell_size(cell, width), colour).append("|")
    rows = (top + "\n" + bottom + "\n" for top, bottom in zip(lines[::2], lines[1::2]))
    return Picture(lambda: Text("\n").join(rows), lambda: page.tokens(names, ids))
