"""SmolLM2 as a base model and as an assistant, and then a conversation."""

import sys
import time
from pathlib import Path

import numpy as np
import page_pictures as page
from conversation import Conversation, Speaker, converse
from model_files import Source, locate
from models import SMOLLM2, SMOLLM2_INSTRUCT, check_prompt, load_smollm2
from pictures import Picture, bars, escaped, escaped_lines, heading
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text
from sampling import Sampling

from grader.errors import BadInput
from grader.learner.demos import Function

EXAMPLE = "What is the capital of France?"
END = "<|endoftext|>"
COMPARED, LONGEST_REPLY = 40, 400  # tokens, unless --tokens is given


def demo(
    console: Console,
    llama_step: Function,
    llama_cache: Function,
    chat_prompt: Function,
    chat_reply: Function,
    softmax: Function,
    prompt: str | None = None,
    tokens: int | None = None,
    temperature: float | None = None,
    top_p: float | None = None,
    seed: int | None = None,
    model: Path | None = None,
) -> None:
    text = EXAMPLE if prompt is None else prompt
    check_prompt(text, EXAMPLE)
    folders = {source: locate(source, model) for source in (SMOLLM2, SMOLLM2_INSTRUCT)}
    if len(set(folders.values())) == 1:
        raise BadInput(
            "This demo compares two models. Give --model a folder that holds the folders "
            f"{SMOLLM2.folder_name} and {SMOLLM2_INSTRUCT.folder_name}."
        )
    sampling, most = Sampling(temperature, top_p, seed), tokens or COMPARED

    def load(source: Source) -> Speaker:
        loaded = load_smollm2(folders[source], source)
        return Speaker(loaded, llama_step, llama_cache, chat_reply, sampling)

    continuation, pace = continue_text(console, load(SMOLLM2), softmax, text, most)
    assistant = load(SMOLLM2_INSTRUCT)  # only now, so that one model is in memory at a time
    reply = Conversation(assistant, chat_prompt).say(text, most)
    caption = (
        "The assistant gets the prompt inside the chat template. Each writes at most "
        f"{most:,} tokens. {sampling.described(console)}"
    )
    console.print(heading("The same code, with two sets of weights", caption))
    both = {"The base model continues": (text, continuation), "The assistant replies": ("", reply)}
    console.print(side_by_side(both))
    console.print(f"\n{pace}")

    if prompt is None and sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        converse(console, Conversation(assistant, chat_prompt), tokens or LONGEST_REPLY)
    elif prompt is None:
        console.print("In a terminal, this demo goes on to a conversation.")


def continue_text(
    console: Console, base: Speaker, softmax: Function, text: str, most: int
) -> tuple[str, str]:
    """Draw the top five. Return the continuation, and a line on how fast it was written."""
    model = base.model
    ids = model.encode(text)
    if not ids:
        raise BadInput(f"{model.name} has no token for anything in the prompt. Give it some text.")
    model.require_room(len(ids), most)
    cache = base.read(ids[:-1], base.empty_cache)
    probabilities = softmax(base.step(ids[-1:], cache)[0][-1])
    best = np.argsort(-probabilities)[:5]
    console.print(heading("What the base model expects next", f"Prompt: {escaped(text)}"))
    console.print(bars([model.vocabulary[id] for id in best], probabilities[best]))

    started = time.perf_counter()
    written, _ = base.write(ids[-1], cache, most, model.vocabulary.index(END))
    rate = len(written) / (time.perf_counter() - started)
    pace = f"New tokens: {len(written):,}, at {rate:.1f} a second, from the base model."
    return model.decode(written), pace


def side_by_side(texts: dict[str, tuple[str, str]]) -> RenderableType:
    """Under each title, what a model was given and what it wrote."""
    shown = {title: [*map(escaped_lines, parts)] for title, parts in texts.items()}
    columns = (Column(title, ratio=1, overflow="fold") for title in shown)
    both = Table(*columns, box=None, pad_edge=False, expand=True, padding=(0, 2))
    both.add_row(*(Text.assemble(given, (written, "cyan")) for given, written in shown.values()))
    return Picture(lambda: both, lambda: page.passages(shown))
