"""The runtime must work where there is no operating system to call, as in a browser."""

import subprocess
import sys

from support import PROBABILITIES

SCRIPT = """
import sys

for name in ("socket", "subprocess", "resource", "signal", "select", "psutil", "fcntl"):
    sys.modules[name] = None

import msgspec
from grader.runtime.arguments import pack
from grader.runtime.messages import HEADER, Call, Done, Load, Start, frame
from grader.runtime.serve import prepare, serve
from grader.runtime.source import Cell, Source
from grader.runtime.wire import decode

lesson, text = sys.argv[1], "def normalize(row):\\n    return {s: n / 4 for s, n in row.items()}"
requests = [
    Start({lesson: Source("work.py", (Cell(text),))}, {lesson: ["normalize"]}),
    Load(1, lesson, []),
    Call(2, lesson, "normalize", [pack(({"a": 1},), {})]),
]
replies, events = [], []
prepare()
sys.addaudithook(lambda event, args: events.append(event))
try:
    serve(lambda: frame(requests.pop(0))[HEADER:], replies.append)
except IndexError:
    [outcome] = msgspec.msgpack.decode(replies[-1][HEADER:], type=Done).outcomes
print(decode(outcome.value), [e for e in events if e == "open" or e.startswith("os.")])
print(sorted({name.split(".")[1] for name in sys.modules if name.startswith("grader.")}))
"""


def test_it_answers_a_call_with_no_system_call_and_no_other_package():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, PROBABILITIES], capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["{'a': 0.25} []", "['runtime']"], done.stderr
