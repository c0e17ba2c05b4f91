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
    return np.einsum("td,t,d->td", x, (np.einsum("td,td->t", x, x) / x.shape[1] + epsilon) ** -0.5, gain)


def gated_mlp(x: Array, mlp: Weights) -> Array:
    z = x @ mlp["gate"]
    return np.einsum("th,th,th->th", z, np.exp(-np.logaddexp(0, -z)), x @ mlp["expand"]) @ mlp["contract"]


def rotary_angles(start: int, length: int, head_width: int, base: float) -> Array:
    return np.outer(start + np.arange(length), np.logspace(0, -1, head_width // 2, endpoint=False, base=base))


def rotary(x: Array, angles: Array) -> Array:
    a, b = np.moveaxis(x.reshape(len(x), -1, 2, angles.shape[1]), 2, 0)
    z = (a + 1j * b) * np.exp(1j * angles)[:, None]
    return np.dstack((z.real, z.imag)).reshape(x.shape).astype(np.result_type(x, np.float32))


def grouped_attention(
    queries: Array, keys: Array, values: Array, head_width: int, mask: Mask
) -> Array:
    k, v = (a.reshape(len(a), -1, head_width) for a in (keys, values))
    q = queries.reshape(len(queries), k.shape[1], -1, head_width) * head_width**-0.5
    s = np.einsum("tgrw,sgw->grts", q, k)
    s = s if mask is None else np.where(mask, s, -np.inf)
    e = np.exp(s - s.max(-1, keepdims=True))
    return np.einsum("grts,sgw,grt->tgrw", e, v, 1 / e.sum(-1)).reshape(queries.shape)


def llama_attention(x: Array, attention: Weights, angles: Array, past: Past) -> tuple[Array, Past]:
    q, k = np.hsplit(rotary(np.c_[x @ attention["query"], x @ attention["key"]], angles), [attention["query"].shape[1]])
    k, v = np.vstack((past["keys"], k)), np.vstack((past["values"], x @ attention["value"]))
    mask = np.greater_equal.outer(np.arange(len(k) - len(x), len(k)), np.arange(len(k)))
    return grouped_attention(q, k, v, 2 * angles.shape[1], mask) @ attention["output"], dict(values=v, keys=k)


def llama_step(token_ids: list[int], model: Weights, cache: Cache) -> tuple[Array, Cache]:
    e = model["token_embeddings"]
    th = rotary_angles(len(cache[0]["keys"]), len(token_ids), model["head_width"], model["rotary_base"])

    def go(x, i):
        if i == len(cache):
            return (e @ rms_norm(x, model["final_norm"], RMS_EPSILON).T).T, []
        b = model["blocks"][i]
        a, p = llama_attention(rms_norm(x, b["attention_norm"], RMS_EPSILON), b["attention"], th, cache[i])
        z, c = go(x + (a + gated_mlp(rms_norm(x + a, b["mlp_norm"], RMS_EPSILON), b["mlp"])), i + 1)
        return z, [p, *c]

    return go(e.take(token_ids, 0), 0)


def chat_prompt(messages: list[dict[str, str]]) -> str:
    if messages[0]["role"] != "system":
        return chat_prompt([dict(role="system", content=DEFAULT_SYSTEM), *messages])
    turns = [NEWLINE.join((m["role"], m["content"] + TURN_END, "")) for m in messages]
    return TURN_START.join(("", *turns, "assistant" + NEWLINE))


def chat_reply(
    step: Step,
    token_ids: list[int],
    cache: Any,
    draws: list[float],
    end_token: int,
    temperature: float = 1.0,
    p: float | None = None,
) -> tuple[list[int], Any]:
    out, (z, cache) = [], step([*token_ids], cache)
    for u in draws:
        out.append(int(generate(lambda _: z[-1:], [0], [u], 1, temperature=temperature, p=p)[-1]))
        z, cache = step(out[-1:], cache)
        if out[-1] == end_token:
            break
    return out, cache
