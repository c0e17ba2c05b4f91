"""Record the logits and token texts of the real GPT-2 that lesson 13 is checked on.

The recordings ship in corpora/, so no learner needs this script. To make them again:

    pip install numpy torch transformers
    python scripts/record_gpt2_logits.py

The first run downloads the model (550 MB). corpora/README.md describes the two files written.
"""

import json
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

MODEL = "openai-community/gpt2"
REVISION = "607a30d783dfa663caf39e06633721c8d4cfcd7e"
CORPORA = Path(__file__).resolve().parents[1] / "corpora"
PROMPTS = [
    "The capital of France is",
    "The sky is",
    "The cat sat on the",
    "The chemical symbol for gold is",
    'The opposite of "hot" is',
    "def is_prime(n):",
]


def logits_of(model: PreTrainedModel, token_ids: list[int]) -> NDArray[np.float32]:
    """Return one row per position, in float32: float16 would tie " France" with " Paris"."""
    with torch.no_grad():
        logits = model(torch.tensor([token_ids])).logits[0]
    return np.asarray(logits.numpy(), dtype=np.float32)


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    # In float64, the order in which a machine adds things up stays below the digits that are kept.
    model = AutoModelForCausalLM.from_pretrained(MODEL, revision=REVISION, dtype=torch.float64)

    token_ids = [tokenizer.encode(prompt) for prompt in PROMPTS]
    logits = [logits_of(model, ids) for ids in token_ids]
    np.savez(
        CORPORA / "gpt2_logits.npz",
        prompts=np.array(PROMPTS),
        prompt_ids=np.array([json.dumps(ids) for ids in token_ids]),
        last_rows=np.stack([rows[-1] for rows in logits]),
        first_prompt_ids=np.array(token_ids[0], dtype=np.int64),
        first_prompt_rows=logits[0],
    )

    # The clean-up would drop the leading space of tokens such as " ." and " ,".
    tokens = [
        tokenizer.decode([token_id], clean_up_tokenization_spaces=False)
        for token_id in range(len(tokenizer))
    ]
    text = json.dumps(tokens, indent=0) + "\n"
    (CORPORA / "gpt2_tokens.json").write_text(text, encoding="utf-8", newline="\n")
    print(f"Recorded {len(PROMPTS)} prompts and {len(tokens):,} tokens in {CORPORA}")


if __name__ == "__main__":
    main()
