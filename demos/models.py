"""The real GPT-2 and BERT, each as its tokenizer and its weights. The lessons do the computing."""

from __future__ import annotations

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from model_files import Source, locate, reading
from model_weights import Weights, bert_weights, gpt2_weights

from grader.errors import BadInput

GPT2 = Source(
    "GPT-2",
    "openai-community/gpt2",
    "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    ("config.json", "tokenizer.json", "model.safetensors"),
    megabytes=550,
)
BERT = Source(
    "BERT",
    "google/bert_uncased_L-2_H-128_A-2",
    "30b0a37ccaaa32f332884b96992754e246e48c5f",
    ("config.json", "vocab.txt", "model.safetensors"),
    megabytes=18,
)
MASK = "[MASK]"


class Model(NamedTuple):
    name: str
    tokenizer: Any
    vocabulary: list[str]
    weights: Weights

    @property
    def positions(self) -> int:
        return len(self.weights["position_embeddings"])

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text).ids
        if len(ids) > self.positions:
            raise BadInput(
                f"The prompt makes {len(ids):,} tokens, and {self.name} reads at most "
                f"{self.positions:,}. Shorten it."
            )
        return ids


def check_prompt(prompt: str, example: str) -> None:
    """Turn down what no model could read, before anything is downloaded."""
    if not prompt.strip():
        raise BadInput(f'The prompt is empty. Give some text, as in --prompt "{example}"')
    try:
        prompt.encode()
    except UnicodeEncodeError as error:
        raise BadInput("The prompt is not UTF-8 text. Type it again.") from error


def load_gpt2(folder: Path | None = None, many_passes: bool = False) -> Model:
    return _load(
        GPT2, folder, "gpt2", _gpt2_tokenizer, partial(gpt2_weights, many_passes=many_passes)
    )


def load_bert(folder: Path | None = None) -> Model:
    return _load(BERT, folder, "bert", _bert_tokenizer, bert_weights)


def _load(
    source: Source,
    folder: Path | None,
    model_type: str,
    read_tokenizer: Callable[[Path], tuple[Any, list[str]]],
    read_weights: Callable[[Path, dict[str, Any]], Weights],
) -> Model:
    folder = locate(source, folder)
    config_file, tokenizer_file, weights_file = (folder / file for file in source.files)
    with reading(source, config_file):
        config = json.loads(config_file.read_bytes())
        if config["model_type"] != model_type:
            raise ValueError(f"it describes a model of type {config['model_type']}")
    with ThreadPoolExecutor() as background, reading(source, weights_file):
        tokenizing = background.submit(read_tokenizer, tokenizer_file)
        weights = read_weights(weights_file, config)
    with reading(source, tokenizer_file):
        tokenizer, vocabulary = tokenizing.result()
        if len(vocabulary) != config["vocab_size"]:
            raise ValueError(f"it has {len(vocabulary):,} tokens, not {config['vocab_size']:,}")
    return Model(source.name, tokenizer, vocabulary, weights)


def _gpt2_tokenizer(path: Path) -> tuple[Any, list[str]]:
    from tokenizers import Tokenizer

    tokenizer = _ready(Tokenizer.from_file(str(path)))
    ids = range(tokenizer.get_vocab_size())
    return tokenizer, [tokenizer.decode([id], skip_special_tokens=False) for id in ids]


def _bert_tokenizer(path: Path) -> tuple[Any, list[str]]:
    """This BERT comes with a list of tokens only, so its tokenizer is put together here."""
    from tokenizers import Tokenizer
    from tokenizers.models import WordPiece
    from tokenizers.normalizers import BertNormalizer
    from tokenizers.pre_tokenizers import BertPreTokenizer

    vocabulary = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    ids = {token: id for id, token in enumerate(vocabulary)}
    marks = ["[UNK]", "[CLS]", "[SEP]", MASK]
    if lacking := [mark for mark in marks if mark not in ids]:
        raise KeyError(lacking[0])
    tokenizer = Tokenizer(WordPiece(ids, max_input_chars_per_word=100))
    tokenizer.normalizer = BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = BertPreTokenizer()
    tokenizer.add_special_tokens(marks)
    return _ready(tokenizer), vocabulary


def _ready(tokenizer: Any) -> Any:
    """From release 1.0 of `tokenizers`, one must be compiled before it can encode."""
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
