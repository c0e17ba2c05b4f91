"""Time the reference GPT-2 beside transformers, on the CPU. Needs Linux or macOS.

    python benchmarks/gpt2.py OTHER_PYTHON

Run it with the `models` extra installed. OTHER_PYTHON is an interpreter that has torch and
transformers. Both sides read the same local files and take turns, each run in a new process.
The reference is run by `grade demo`, as a learner would. The exit code is 1 if a target is missed.
"""

import re
import sys
from functools import partial

from beside_transformers import DEMO, MODULES, ROOT, Figures, compare, parse_options, run, verdict

PROMPT = "Once upon a time there was"  # not among the recorded prompts
TOKENS = 64
SOONER, FASTER, GIGABYTES = 4, 2, 1.3

TRANSFORMERS = """
import sys, time, torch
from transformers import AutoModelForCausalLM, AutoTokenizer

folder, prompt, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForCausalLM.from_pretrained(folder)
inputs = tokenizer(prompt, return_tensors="pt")
with torch.inference_mode():
    if count:
        started = time.perf_counter()
        [ids] = model.generate(**inputs, max_new_tokens=count, do_sample=False)
        written = len(ids) - inputs.input_ids.shape[1]
        print(tokenizer.decode(ids))
        print(f"New tokens: {written}, at {written / (time.perf_counter() - started):.1f} a second")
    else:
        for probability, id in zip(*model(**inputs).logits[0, -1].softmax(0).topk(5)):
            print(tokenizer.decode([id]), f"{probability:.4f}")
"""


def measure(answer: list[str], write: list[str]) -> Figures:
    first, wrote = run(answer), run(write)
    [text] = re.findall(f"({PROMPT}.*)New tokens: ", wrote.output, re.DOTALL)
    peak = max(first.gigabytes, wrote.gigabytes)
    return Figures(first.answered, wrote.tokens_a_second, peak, "".join(text.split()))


def main() -> int:
    options = parse_options(__doc__)
    models = MODULES.load(ROOT / "demos" / "models.py")
    demo = [*DEMO, "--prompt", PROMPT]
    other = [options.python, "-c", TRANSFORMERS, str(models.locate(models.GPT2, None)), PROMPT]
    sides = {
        "reference": partial(measure, [*demo, "13"], [*demo, "17", "--tokens", str(TOKENS)]),
        "transformers": partial(measure, [*other, "0"], [*other, str(TOKENS)]),
    }
    return verdict(compare(sides, options.rounds, (SOONER, FASTER, GIGABYTES)))


if __name__ == "__main__":
    sys.exit(main())
