"""Every demo, in a real browser."""

import re

from asking import Python
from support import COUNTING, KIT, with_code

# The two that train take 15 seconds each, and one is enough.
LEFT_OUT = "ex15_neural_lm"
SAID = {
    "ex01_counting": "fills 31 of the table&#x27;s 225 cells",
    "ex09_table_size": "2,500,000,000",  # past 32 bits
    "ex13_gpt2_logits": "0.0846",
    "ex16_fill_mask": "were recorded",
    "ex17_gpt2_forward": "were recorded",
    "ex18_tokens": "Tokens: 14.",
    "ex20_train_gpt": "a smaller run",
    "ex21_chat": "were recorded",
}


def test_every_demo_draws_on_the_learners_code(page, address):
    python = Python(page, address)
    files = {f"exercises/{id}.py": KIT.solution(id) for id in KIT.ids}
    for id in (id for id in KIT.ids if id != LEFT_OUT):
        reply = python.ask({"action": "demo", "lesson": id, "files": files})
        assert "<svg" in reply.get("html", ""), (id, reply)
        assert SAID.get(id, "") in reply["html"]
        assert not re.search(r"--[a-z]{3}", reply["html"]), id


def test_unsolved_failing_and_endless_work_is_named(page, address):
    python, request = Python(page, address), {"action": "demo", "lesson": COUNTING}
    error = python.ask(request)["error"]
    assert "First solve" in error and "--" not in error
    assert "<svg" in python.ask(request | {"text": "reference"})["html"]

    code = (
        "def vocabulary(text):\n"
        "    import sys\n"
        "    assert sys._getframe(2).f_code.co_name != 'demo', 'only here'\n"
        "    return sorted(set(text))\n"
    )
    files = {f"exercises/{COUNTING}.py": with_code(COUNTING, code)}
    assert (
        "in vocabulary. AssertionError: only here"
        in python.ask(request | {"files": files})["error"]
    )
    assert "was stopped after" in python.ask(request | {"ended": {"the demo": "slow"}})["error"]
