"""A conversation with SmolLM2, on the functions of lesson 21."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from model_text import Stream
from model_weights import Array
from models import Model, check_prompt
from pictures import escaped, heading
from rich.console import Console
from sampling import Sampling

from grader.errors import BadInput
from grader.learner.demos import Function

Listener = Callable[[list[int]], None]

TURN_END = "<|im_end|>"
AT_ONCE = 128  # tokens in one step: the logits of 8,192 would take 1.6 GB
CUT = "\ud800"  # no text can hold it


class Speaker:
    """A model, with the functions that make it write."""

    def __init__(
        self, model: Model, step: Function, cache: Function, reply: Function, sampling: Sampling
    ) -> None:
        self.model, self.empty_cache = model, cache(model.weights)
        self._step, self._reply, self._sampling = step, reply, sampling

    def step(self, ids: list[int], cache: Any) -> tuple[Array, Any]:
        with np.errstate(over="ignore"):  # a right SiLU may divide by an infinite exp
            logits, cache = self._step(ids, self.model.weights, cache)
        return logits.astype(np.float64), cache  # as lesson 12 takes them

    def read(self, ids: list[int], cache: Any) -> Any:
        for start in range(0, len(ids), AT_ONCE):
            _, cache = self.step(ids[start : start + AT_ONCE], cache)
        return cache

    def write(
        self, last: int, cache: Any, most: int, end: int, listener: Listener | None = None
    ) -> tuple[list[int], Any]:
        """Go on from a token. The listener hears the reply so far, each time that it is stepped."""
        earlier = rows_in(cache)
        heard: list[int] = []

        def step(ids: list[int], cache: Any) -> tuple[Array, Any]:
            heard[rows_in(cache) - earlier :] = map(int, ids)
            if listener:
                listener(heard[1:])
            return self.step(ids, cache)

        draws = self._sampling.draws(most)
        reply, cache = self._reply(step, [last], cache, draws, end, **self._sampling.settings)
        return list(map(int, reply)), cache


def rows_in(cache: Any) -> int:
    return len(cache[0]["keys"])


class Conversation:
    """The cache is kept between turns, so that the model reads each part of the document once."""

    def __init__(self, speaker: Speaker, chat_prompt: Function) -> None:
        self.model, self.cache = speaker.model, speaker.empty_cache
        self._speaker, self._chat_prompt = speaker, chat_prompt
        self._messages: list[dict[str, str]] = []
        self._characters_read = 0
        self.was_cut_off = False

    def say(self, text: str, most: int, listener: Listener | None = None) -> str:
        model, end = self.model, self.model.vocabulary.index(TURN_END)
        messages = [*self._messages, {"role": "user", "content": self._as_plain_text(text)}]
        document = self._chat_prompt(messages)
        pieces = document[self._characters_read :].split(CUT)
        ids = [id for piece in pieces for id in model.tokenizer.encode(piece).ids]
        if (room := model.positions - rows_in(self.cache) - len(ids)) < 1:
            raise BadInput(
                f"The conversation is too long: {model.name} reads at most {model.positions:,} "
                "tokens, and this leaves no room for a reply. Start again, or write less."
            )

        def without_end(reply: list[int]) -> list[int]:
            return [id for id in reply if id != end]

        hear = listener and (lambda reply: listener(without_end(reply)))
        cache = self._speaker.read(ids[:-1], self.cache)
        reply, self.cache = self._speaker.write(ids[-1], cache, min(most, room), end, hear)
        content = model.decode(without_end(reply))
        self._messages = [*messages, {"role": "assistant", "content": content}]
        self._characters_read = len(document) + len(model.decode(reply))
        self.was_cut_off = end not in reply
        return content

    def _as_plain_text(self, text: str) -> str:
        """Cut each special token in two, so that typing <|im_end|> does not end a turn."""

        def cut(mark: re.Match[str]) -> str:
            return f"<{CUT}{mark[0][1:]}" if mark[0] in self.model.vocabulary else mark[0]

        return re.sub(r"<[\w|]+>", cut, text)


def converse(console: Console, chat: Conversation, most: int) -> None:
    caption = "What it says may sound right and be wrong. To stop, enter an empty line."
    console.file = terminal = console.file  # sys.stdout is silenced while a learner's code runs
    with suppress(EOFError, KeyboardInterrupt):
        console.print(heading("Talk to the assistant", caption))
        while line := ask(console):
            console.file = io.StringIO()  # the terminal has shown it, but --save needs it too
            console.print(f"You: {escaped(line)}")
            console.file = terminal
            answer(console, chat, line, most)
    console.file = terminal
    console.print(f"\nTokens in the cache: {rows_in(chat.cache):,}.")


def ask(console: Console) -> str:
    while True:
        try:
            if line := input("You: ").strip():
                check_prompt(line, "")
            return line
        except UnicodeDecodeError, BadInput:
            console.print("That is not UTF-8 text. Type it again.")


def answer(console: Console, chat: Conversation, line: str, most: int) -> None:
    stream = Stream(console, chat.model.decode, "SmolLM2: ")
    try:
        chat.say(line, most, stream.show)
    finally:
        stream.finish()
    console.print("(The reply was cut off at its limit.)\n" if chat.was_cut_off else "")
