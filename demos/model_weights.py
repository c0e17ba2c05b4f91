"""Read the published weights of BERT, GPT-2 and SmolLM2 into the dicts of their lessons."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Weights = dict[str, Any]

PIECE = 2**20  # numbers read at a time, where they must be converted


class Tensors:
    """The tensors of a safetensors file, as float32.

    For one pass it is quickest to use them where they lie in the file. For many, they are read
    into memory and laid out to suit.
    """

    def __init__(self, path: Path, prefix: str, many_passes: bool = False) -> None:
        from safetensors import safe_open

        self._many_passes = many_passes
        file: Any = safe_open(path, "numpy")
        tensors = {name: file.get_slice(name) for name in file.offset_keys()}
        types = {tensor.get_dtype() for tensor in tensors.values()}
        if types in ({"F32"}, {"BF16"}):
            shapes = [tensor.get_shape() for tensor in tensors.values()]
            arrays = _all_at_once(path, shapes, types.pop(), into_memory=many_passes)
        else:
            arrays = [file.get_tensor(name).astype(np.float32) for name in tensors]
        # Whether the names have the prefix depends on how the model was saved.
        self._arrays = {name.removeprefix(prefix): array for name, array in zip(tensors, arrays)}

    def array(self, name: str, *shape: int) -> Array:
        array = self._arrays[name]
        if array.shape != shape:
            raise ValueError(f"{name} has shape {array.shape}, where config.json implies {shape}")
        return array

    def norm(self, name: str, width: int) -> Weights:
        gain = self.array(f"{name}.weight", width)
        return {"gain": gain, "bias": self.array(f"{name}.bias", width)}

    def matrix(self, name: str, rows: int, columns: int) -> Array:
        matrix = self.array(name, rows, columns)
        if not self._many_passes:
            return matrix
        # One row multiplies faster where each column is in one piece. The memory is reused.
        by_column = matrix.reshape(columns, rows)
        by_column[:] = matrix.T.copy()
        return by_column.T

    def layer(self, name: str, inputs: int, outputs: int) -> Weights:
        weight = self.matrix(f"{name}.weight", inputs, outputs)
        return {"weight": weight, "bias": self.array(f"{name}.bias", outputs)}

    def transposed_layer(self, name: str, inputs: int, outputs: int) -> Weights:
        weight = self.array(f"{name}.weight", outputs, inputs).T
        return {"weight": weight, "bias": self.array(f"{name}.bias", outputs)}


def _all_at_once(path: Path, shapes: list[list[int]], dtype: str, into_memory: bool) -> list[Array]:
    """Tensors fill the end of the file, with no gaps, as safe_open has checked.

    For one large array numpy asks for large memory pages, which load and multiply faster.
    """
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    start = path.stat().st_size - 4 * int(ends[-1])
    if dtype == "BF16":
        numbers = _from_bfloat16(path, int(ends[-1]))
    elif into_memory:
        numbers = np.fromfile(path, "<f4", offset=start)
    else:
        numbers = np.asarray(np.memmap(path, "<f4", "r", start))
    return [part.reshape(shape) for part, shape in zip(np.split(numbers, ends), shapes)]


def _from_bfloat16(path: Path, count: int) -> Array:
    """A bfloat16, which numpy lacks, is the upper half of a float32."""
    bits = np.empty(count, np.uint32)
    start = path.stat().st_size - 2 * count

    def convert(first: int) -> None:
        piece = bits[first : first + PIECE]
        piece[:] = np.fromfile(path, "<u2", len(piece), offset=start + 2 * first)
        piece <<= 16

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(convert, range(0, count, PIECE)))
    return bits.view(np.float32)


def gpt2_weights(path: Path, config: dict[str, Any], many_passes: bool) -> Weights:
    tensors, d = Tensors(path, "transformer.", many_passes), config["n_embd"]

    def attention(name: str) -> Weights:
        joined = tensors.layer(f"{name}.c_attn", d, 3 * d)
        weights, biases = np.hsplit(joined["weight"], 3), np.hsplit(joined["bias"], 3)
        return {
            part: {"weight": weight, "bias": bias}
            for part, weight, bias in zip(("query", "key", "value"), weights, biases)
        } | {"output": tensors.layer(f"{name}.c_proj", d, d)}

    def block(name: str) -> Weights:
        return {
            "attention_norm": tensors.norm(f"{name}.ln_1", d),
            "attention": attention(f"{name}.attn"),
            "feed_forward_norm": tensors.norm(f"{name}.ln_2", d),
            "expand": tensors.layer(f"{name}.mlp.c_fc", d, 4 * d),
            "contract": tensors.layer(f"{name}.mlp.c_proj", 4 * d, d),
        }

    # In the file its numbers are not aligned, and numpy is slow to transpose such an array.
    embeddings = np.require(tensors.matrix("wte.weight", config["vocab_size"], d), requirements="A")
    return {
        "token_embeddings": embeddings,
        "position_embeddings": tensors.array("wpe.weight", config["n_positions"], d),
        "blocks": [block(f"h.{number}") for number in range(config["n_layer"])],
        "heads": config["n_head"],
        "final_norm": tensors.norm("ln_f", d),
    }


def bert_weights(path: Path, config: dict[str, Any]) -> Weights:
    tensors, d, wide = Tensors(path, "bert."), config["hidden_size"], config["intermediate_size"]
    layer = tensors.transposed_layer

    def embeddings(kind: str, count: str) -> Array:
        return tensors.array(f"embeddings.{kind}_embeddings.weight", config[count], d)

    def attention(name: str) -> Weights:
        parts = {part: layer(f"{name}.self.{part}", d, d) for part in ("query", "key", "value")}
        return parts | {"output": layer(f"{name}.output.dense", d, d)}

    def block(name: str) -> Weights:
        return {
            "attention": attention(f"{name}.attention"),
            "attention_norm": tensors.norm(f"{name}.attention.output.LayerNorm", d),
            "expand": layer(f"{name}.intermediate.dense", d, wide),
            "contract": layer(f"{name}.output.dense", wide, d),
            "feed_forward_norm": tensors.norm(f"{name}.output.LayerNorm", d),
        }

    return {
        "token_embeddings": embeddings("word", "vocab_size"),
        "position_embeddings": embeddings("position", "max_position_embeddings"),
        "segment_embedding": embeddings("token_type", "type_vocab_size")[0],
        "embedding_norm": tensors.norm("embeddings.LayerNorm", d),
        "blocks": [block(f"encoder.layer.{n}") for n in range(config["num_hidden_layers"])],
        "heads": config["num_attention_heads"],
        "word_head": {
            "transform": layer("cls.predictions.transform.dense", d, d),
            "norm": tensors.norm("cls.predictions.transform.LayerNorm", d),
            "bias": tensors.array("cls.predictions.bias", config["vocab_size"]),
        },
    }


def smollm2_weights(path: Path, config: dict[str, Any]) -> Weights:
    tensors, d = Tensors(path, "model.", many_passes=True), config["hidden_size"]
    head_width, wide = d // config["num_attention_heads"], config["intermediate_size"]
    shared = config["num_key_value_heads"] * head_width

    def matrix(name: str, inputs: int, outputs: int) -> Array:
        return tensors.array(f"{name}_proj.weight", outputs, inputs).T

    def block(name: str) -> Weights:
        return {
            "attention_norm": tensors.array(f"{name}.input_layernorm.weight", d),
            "attention": {
                "query": matrix(f"{name}.self_attn.q", d, d),
                "key": matrix(f"{name}.self_attn.k", d, shared),
                "value": matrix(f"{name}.self_attn.v", d, shared),
                "output": matrix(f"{name}.self_attn.o", d, d),
            },
            "mlp_norm": tensors.array(f"{name}.post_attention_layernorm.weight", d),
            "mlp": {
                "gate": matrix(f"{name}.mlp.gate", d, wide),
                "expand": matrix(f"{name}.mlp.up", d, wide),
                "contract": matrix(f"{name}.mlp.down", wide, d),
            },
        }

    return {
        "token_embeddings": tensors.array("embed_tokens.weight", config["vocab_size"], d),
        "blocks": [block(f"layers.{number}") for number in range(config["num_hidden_layers"])],
        "head_width": head_width,
        "rotary_base": float(config["rope_theta"]),
        "final_norm": tensors.array("norm.weight", d),
    }
