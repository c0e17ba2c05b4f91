"""Time and check lesson 21 beside transformers, on the CPU. Needs Linux or macOS.

    python benchmarks/chat.py OTHER_PYTHON

Run it with the `models` extra installed. OTHER_PYTHON is an interpreter that has torch and
transformers. Both sides read the same local files and take turns, each run in a new process.
The reference is run by `grade demo`, as a learner would. The exit code is 1 if a target is missed.
Agreement is checked on the published prompt and question, and on others that no test uses.
"""

import json
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from beside_transformers import DEMO, MODULES, ROOT, Figures, compare, parse_options, run, verdict

PROMPT, TOKENS = "Once upon a time there was", 64
SOONER, FASTER, GIGABYTES = 3, 2, 1.5
LOGITS, GREEDY, REPLY = 1e-3, 12, 24
PUBLISHED = json.loads((ROOT / "tests/published_models.json").read_bytes())
PROMPTS = [
    PUBLISHED["smollm2"]["prompt"],
    "def is_prime(n):\n    ",
    "In 1969, 2 of the 3 astronauts",
    "Caf\xe9, \u4f60\u597d and \U0001f642 are",
    (ROOT / "corpora/stories.txt").read_text("utf-8")[:1500],
]
CONVERSATIONS = [
    [PUBLISHED["chat"]["question"], "And of Spain?", "Which of the two is further south?"],
    ["Write a poem about rain.", "Make it shorter."],
]

LOAD = """
import json, sys, time, torch
from transformers import AutoModelForCausalLM, AutoTokenizer

def load(folder):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return AutoTokenizer.from_pretrained(folder), model

def greedy(ids, count):
    written = model.generate(torch.tensor([ids]), max_new_tokens=count, do_sample=False)
    return written[0, len(ids):].tolist()

def reply(messages, count):
    text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    return tokenizer.decode(greedy(tokenizer.encode(text), count), skip_special_tokens=True)

torch.set_grad_enabled(False)
base, assistant, job = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
"""
TIMED = """
prompt, count = job
tokenizer, model = load(base)
ids = tokenizer.encode(prompt)
for probability, id in zip(*model(torch.tensor([ids])).logits[0, -1].softmax(0).topk(5)):
    print(tokenizer.decode([id]), f"{probability:.4f}")
started = time.perf_counter()
written = greedy(ids, count)
seconds = time.perf_counter() - started
del model
tokenizer, model = load(assistant)
print("The assistant replies", prompt + tokenizer.decode(written), sep="\\n")
print(f"New tokens: {len(written)}, at {len(written) / seconds:.1f} a second")
print(reply([{"role": "user", "content": prompt}], count))
"""
CHECKED = """
prompts, count, conversations, most = job
texts, replies = [], []
for folder in base, assistant:
    tokenizer, model = load(folder)
    texts.append([
        [ids, model(torch.tensor([ids])).logits[0, -1].tolist(), greedy(ids, count)]
        for ids in map(tokenizer.encode, prompts)
    ])
for questions in conversations:
    messages = []
    for question in questions:
        messages.append({"role": "user", "content": question})
        replies.append(reply(messages, most))
        messages.append({"role": "assistant", "content": replies[-1]})
print(json.dumps([texts, replies]))
"""

models, talk, sampling = (
    MODULES.load(ROOT / f"demos/{name}.py") for name in ("models", "conversation", "sampling")
)
lesson = MODULES.solution("ex21_chat")
SOURCES = {"smollm2": models.SMOLLM2, "smollm2-instruct": models.SMOLLM2_INSTRUCT}


def measure(command: list[str], columns: int | None = None) -> Figures:
    """The base model's text stands in the first `columns` of its lines."""
    done = run(command)
    lines = done.output.partition("The assistant replies")[2].partition("New tokens")[0]
    text = "".join(word for line in lines.splitlines() for word in line[:columns].split())
    return Figures(done.answered, done.tokens_a_second, done.gigabytes, text)


def agreement(texts: list[Any], replies: list[str]) -> Iterator[tuple[str, bool]]:
    greedy = sampling.Sampling(None, None, None)
    for name, cases in zip(SOURCES, texts, strict=True):
        model = models.load_model(name)
        functions = lesson.llama_step, lesson.llama_cache, lesson.chat_reply
        speaker = talk.Speaker(model, *functions, greedy)
        for prompt, (ids, row, written) in zip(PROMPTS, cases, strict=True):
            cache = speaker.read(ids[:-1], speaker.empty_cache)
            gap = np.abs(speaker.step(ids[-1:], cache)[0][-1] - row).max()
            ours, _ = speaker.write(ids[-1], cache, len(written), -1)
            same = model.encode(prompt) == ids and ours == written and gap < LOGITS
            yield f"{name} on {prompt[:24]!a}: ids, text and logits (off by {gap:.0e})", same
        published = model.decode(cases[0][2]) == PUBLISHED[name]["greedy_text"]
        yield f"{name} writes the published text", published
    said = []
    for questions in CONVERSATIONS:
        chat = talk.Conversation(speaker, lesson.chat_prompt)
        said += [chat.say(question, REPLY) for question in questions]
    yield f"the same {len(said)} replies in {len(CONVERSATIONS)} conversations", said == replies


def main() -> int:
    options = parse_options(__doc__)
    # transformers also needs the file that holds the chat template.
    sources = [x._replace(files=(*x.files, "tokenizer_config.json")) for x in SOURCES.values()]
    folders = [str(models.locate(source, None)) for source in sources]

    def transformers(code: str, *job: object) -> list[str]:
        return [options.python, "-c", LOAD + code, *folders, json.dumps(job)]

    demo = [*DEMO, "21", "--prompt", PROMPT, "--tokens", str(TOKENS)]
    sides = {
        "reference": partial(measure, demo, 40),
        "transformers": partial(measure, transformers(TIMED, PROMPT, TOKENS)),
    }
    targets = compare(sides, options.rounds, (SOONER, FASTER, GIGABYTES))
    theirs = run(transformers(CHECKED, PROMPTS, GREEDY, CONVERSATIONS, REPLY)).output
    return verdict(targets | dict(agreement(*json.loads(theirs))))


if __name__ == "__main__":
    sys.exit(main())
