from collections.abc import Callable
from typing import Any

import numpy as np
from ex12_generation import generate
from ex16_fill_mask import Array, Mask, Weights, attention_weights, mix_values
from ex17_gpt2_forward import Cache, Past, causal_mask

Step = Callable[[list[int], Any], tuple[Array, Any]]  # ids, cache -> logits, cache

RMS_EPSILON = 1e-5
TURN_START, TURN_END, NEWLINE = "<|im_start|>", "<|im_end|>", "\n"
DEFAULT_SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


def llama_cache(model: Weights) -> Cache:
    no_rows = model["blocks"][0]["attention"]["key"][:0]
    return [{"keys": no_rows, "values": no_rows} for _ in model["blocks"]]


def toy_step(table: list[list[float]]) -> Step:
    def step(token_ids: list[int], cache: list[int]) -> tuple[Array, list[int]]:
        sums = sum(cache) + np.cumsum(token_ids)
        return np.array(table)[sums % len(table)], [*cache, *token_ids]

    return step


def rms_norm(x: Array, gain: Array, epsilon: float) -> Array:
    return x / np.sqrt((x**2).mean(axis=-1, keepdims=True) + epsilon) * gain


def gated_mlp(x: Array, mlp: Weights) -> Array:
    z = x @ mlp["gate"]
    return (z / (1 + np.exp(-z)) * (x @ mlp["expand"])) @ mlp["contract"]


def rotary_angles(start: int, length: int, head_width: int, base: float) -> Array:
    return (start + np.arange(length))[:, None] / base ** (2 * np.arange(head_width // 2) / head_width)


def rotary(x: Array, angles: Array) -> Array:
    half = angles.shape[1]
    h = x.reshape(len(x), -1, 2 * half)
    a, b = h[..., :half], h[..., half:]
    c, s = np.cos(angles)[:, None].astype(x.dtype), np.sin(angles)[:, None].astype(x.dtype)
    return np.concatenate([a * c - b * s, a * s + b * c], axis=-1).reshape(x.shape)


def grouped_attention(
    queries: Array, keys: Array, values: Array, head_width: int, mask: Mask
) -> Array:
    H, G = queries.shape[1] // head_width, keys.shape[1] // head_width
    def widen(a):
        return np.repeat(a.reshape(len(a), G, head_width), H // G, axis=1).reshape(len(a), -1)
    return mix_values(attention_weights(queries, widen(keys), H, mask), widen(values))


def llama_attention(x: Array, attention: Weights, angles: Array, past: Past) -> tuple[Array, Past]:
    keys = np.concatenate([past["keys"], rotary(x @ attention["key"], angles)])
    values = np.concatenate([past["values"], x @ attention["value"]])
    mixed = grouped_attention(rotary(x @ attention["query"], angles), keys, values, 2 * angles.shape[1], causal_mask(len(x), len(past["keys"])))
    return mixed @ attention["output"], {"keys": keys, "values": values}


def llama_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    x = model["token_embeddings"][token_ids]
    angles = rotary_angles(len(cache[0]["keys"]), len(x), model["head_width"], model["rotary_base"])
    new = []
    for block, past in zip(model["blocks"], cache):
        a, longer = llama_attention(rms_norm(x, block["attention_norm"], RMS_EPSILON), block["attention"], angles, past)
        new.append(longer)
        x = x + a
        x = x + gated_mlp(rms_norm(x, block["mlp_norm"], RMS_EPSILON), block["mlp"])
    return rms_norm(x, model["final_norm"], RMS_EPSILON) @ model["token_embeddings"].T, new


def chat_prompt(messages: list[dict[str, str]]) -> str:
    if messages[0]["role"] != "system":
        messages = [{"role": "system", "content": DEFAULT_SYSTEM}] + messages
    text = ""
    for m in messages:
        text += TURN_START + m["role"] + NEWLINE + m["content"] + TURN_END + NEWLINE
    return text + TURN_START + "assistant" + NEWLINE


def chat_reply(
    step: Step,
    token_ids: list[int],
    cache: Any,
    draws: list[float],
    end_token: int,
    temperature: float = 1.0,
    p: float | None = None,
) -> tuple[list[int], Any]:
    logits, cache = step(token_ids, cache)
    reply = []
    for draw in draws:
        token = generate(lambda ids: logits, [0], [draw], 1, temperature=temperature, p=p)[-1]
        reply.append(token)
        logits, cache = step([token], cache)
        if token == end_token:
            break
    return reply, cache
