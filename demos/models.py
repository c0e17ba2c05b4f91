"""The real models, each as its tokenizer and its weights. The lessons do the computing."""

import json
import operator
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from model_files import Source, locate, reading
from model_weights import Weights, bert_weights, gpt2_weights, smollm2_weights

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
SMOLLM2 = Source(
    "SmolLM2",
    "HuggingFaceTB/SmolLM2-135M",
    "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    GPT2.files,
    megabytes=271,
)
SMOLLM2_INSTRUCT = SMOLLM2._replace(
    name="SmolLM2-Instruct",
    repository="HuggingFaceTB/SmolLM2-135M-Instruct",
    revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
)
MASK = "[MASK]"
# Other models of the type "llama" differ in these, and lesson 21 would compute them wrongly.
LLAMA = {
    "model_type": "llama",
    "hidden_act": "silu",
    "rms_norm_eps": 1e-5,
    "tie_word_embeddings": True,
    "rope_scaling": None,
    "rope_type": "default",
    "attention_bias": False,
    "mlp_bias": False,
}


class Model(NamedTuple):
    name: str
    tokenizer: Any
    vocabulary: list[str]
    weights: Weights
    positions: int

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.vocabulary):,} tokens, {self.positions:,} positions>"

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text).ids
        if len(ids) > self.positions:
            raise BadInput(
                f"The prompt makes {len(ids):,} tokens, and {self.name} reads at most "
                f"{self.positions:,}. Shorten it."
            )
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        ids = [operator.index(id) for id in ids]
        if unknown := [id for id in ids if not 0 <= id < len(self.vocabulary)]:
            raise ValueError(f"{self.name} has no token with the id {unknown[0]}.")
        return str(self.tokenizer.decode(ids, skip_special_tokens=False))

    def require_room(self, prompt_length: int, tokens: int) -> None:
        if prompt_length + tokens > self.positions:
            raise BadInput(
                f"{self.name} has {self.positions:,} positions, too few for a prompt of "
                f"{prompt_length:,} and {tokens:,} new tokens. Shorten the prompt, or ask for "
                "fewer with --tokens."
            )


def load_model(name: str | Path, folder: str | Path | None = None) -> Model:
    """Load "gpt2", "bert", "smollm2" or "smollm2-instruct". It is downloaded on first use.

    To use files of your own, give their folder after the name, or in its place.

    model.weights       float32, as gpt2_step, bert_logits or llama_step takes them
    model.encode(text)  a list of ids, with nothing added: write BERT's [CLS] and [SEP] yourself
    model.decode(ids)   the text, special tokens included
    model.vocabulary    the text of each token, by its id
    """
    loaders: dict[str | Path, Callable[[Path | None], Model]] = {
        "gpt2": partial(load_gpt2, many_passes=True),
        "bert": load_bert,
        "smollm2": load_smollm2,
        "smollm2-instruct": partial(load_smollm2, source=SMOLLM2_INSTRUCT),
    }
    if name not in loaders and folder is None:
        name, folder = _name_in(Path(name).expanduser()), name
    if name not in loaders:
        raise BadInput(
            f"load_model takes one of the names {', '.join(map(repr, loaders))}, or a folder "
            "with the config.json of such a model."
        )
    try:
        return loaders[name](None if folder is None else Path(folder).expanduser())
    except BadInput as error:
        advice = str(error).replace("add --model FOLDER", f"call load_model({name!r}, FOLDER)")
        raise type(error)(advice.replace("--model", "the folder")) from None


def _name_in(folder: Path) -> str:
    try:
        model_type = json.loads((folder / "config.json").read_bytes())["model_type"]
    except OSError, ValueError, LookupError, TypeError:
        return ""
    return "smollm2" if model_type == "llama" else str(model_type)


def check_prompt(prompt: str, example: str) -> None:
    """Turn down what no model could read, before anything is downloaded."""
    if not prompt.strip():
        raise BadInput(f'The prompt is empty. Give some text, as in --prompt "{example}"')
    try:
        prompt.encode()
    except UnicodeEncodeError as error:
        raise BadInput("The prompt is not UTF-8 text. Type it again.") from error


def load_gpt2(folder: Path | None = None, many_passes: bool = False) -> Model:
    read_weights = partial(gpt2_weights, many_passes=many_passes)
    return _load(GPT2, folder, {"model_type": "gpt2"}, _byte_tokenizer, read_weights)


def load_bert(folder: Path | None = None) -> Model:
    return _load(BERT, folder, {"model_type": "bert"}, _bert_tokenizer, bert_weights)


def load_smollm2(folder: Path | None = None, source: Source = SMOLLM2) -> Model:
    return _load(source, folder, LLAMA, _byte_tokenizer, smollm2_weights)


def _load(
    source: Source,
    folder: Path | None,
    design: dict[str, Any],
    read_tokenizer: Callable[[Path], tuple[Any, list[str]]],
    read_weights: Callable[[Path, dict[str, Any]], Weights],
) -> Model:
    folder = locate(source, folder)
    config_file, tokenizer_file, weights_file = (folder / file for file in source.files)
    with reading(source, config_file):
        config = json.loads(config_file.read_bytes())
        if config["model_type"] != design["model_type"]:
            raise ValueError(f"it describes a model of type {config['model_type']}")
        config |= config.get("rope_parameters") or {}  # where transformers 5 saves them
        for setting, value in design.items():
            if config.get(setting, value) != value:
                raise ValueError(f"its {setting} is {config[setting]}, not {value}")
        positions = int(config.get("n_positions") or config["max_position_embeddings"])
    with ThreadPoolExecutor() as background, reading(source, weights_file):
        tokenizing = background.submit(read_tokenizer, tokenizer_file)
        weights = read_weights(weights_file, config)
    with reading(source, tokenizer_file):
        tokenizer, vocabulary = tokenizing.result()
        if len(vocabulary) != config["vocab_size"]:
            raise ValueError(f"it has {len(vocabulary):,} tokens, not {config['vocab_size']:,}")
    return Model(source.name, tokenizer, vocabulary, weights, positions)


def _byte_tokenizer(path: Path) -> tuple[Any, list[str]]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path)).compile()
    ids = range(tokenizer.get_vocab_size())
    return tokenizer, [tokenizer.decode([id], skip_special_tokens=False) for id in ids]


def _bert_tokenizer(path: Path) -> tuple[Any, list[str]]:
    """This BERT comes with a list of tokens only, so its tokenizer is put together here."""
    from tokenizers import Tokenizer, decoders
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
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.add_special_tokens(marks)
    return tokenizer.compile(), vocabulary
