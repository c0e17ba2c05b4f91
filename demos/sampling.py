"""The options --temperature, --top-p and --seed, as lesson 12's `generate` takes them."""

from random import Random
from typing import Any

from pictures import on_page
from rich.console import Console


class Sampling:
    """With no option the choice is greedy. Top-p or a seed alone brings a temperature of 1."""

    def __init__(self, temperature: float | None, top_p: float | None, seed: int | None) -> None:
        if temperature is None:
            temperature = 0.0 if top_p is None and seed is None else 1.0
        self.seed = 1 if seed is None else seed
        self._random = Random(self.seed)
        self.settings: dict[str, Any] = {"temperature": temperature}
        if temperature and top_p is not None and top_p < 1:  # else top-p would change nothing
            self.settings["p"] = top_p

    def draws(self, count: int) -> list[float]:
        return [self._random.random() for _ in range(count)]

    def described(self, console: Console) -> str:
        if not (temperature := self.settings["temperature"]):
            advice = "" if on_page(console) else " To sample, add --temperature 0.8."
            return "Each token is the model's first choice." + advice
        cut = f", top-p {self.settings['p']:g}" if "p" in self.settings else ""
        return f"Each token is drawn with temperature {temperature:g}{cut} and seed {self.seed}."
