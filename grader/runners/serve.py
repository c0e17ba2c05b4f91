"""A worker's life: take one submission, then answer calls until the judge kills it."""

from __future__ import annotations

import builtins
import math
import os
import random
import site
import socket
import sys
from typing import Any, NoReturn

import msgspec
import numpy as np
import numpy.random
import numpy.typing

from grader.runtime.calls import capturing, run_cases
from grader.runtime.limits import RECURSION_LIMIT
from grader.runtime.loader import Program
from grader.runtime.messages import HEADER, MAX_REPLY, Call, Done, Outcome, Raised, Start, frame

# Whatever one exercise patches in these is put back before the next.
SHARED: list[tuple[dict[str, object], dict[str, object]]] = []
START, CALL = msgspec.msgpack.Decoder(Start), msgspec.msgpack.Decoder(Call)


def prepare() -> None:
    """Make this Python look like the one a learner knows, with nothing in it of the judge's."""
    site.setquit()
    sys.breakpointhook = lambda *args, **kwargs: None
    sys.argv = [""]
    os.environ.clear()
    np.ones((2, 2)) @ np.ones((2, 2))  # BLAS claims its buffer before memory is capped
    SHARED.extend((vars(module), dict(vars(module))) for module in (builtins, math, random, np))
    _reset()


def serve(connection: socket.socket) -> NoReturn:
    try:
        _serve(connection)
    finally:
        os._exit(1)


def _serve(connection: socket.socket) -> None:
    requests = connection.makefile("rb")

    def receive() -> bytes:
        return requests.read(int.from_bytes(requests.read(HEADER)))

    start = START.decode(receive())
    program = Program(start, lambda message: connection.sendall(frame(message)))
    random.seed(0)  # a fork reseeds it from the system
    exercise, function = None, None
    while True:
        call = CALL.decode(receive())
        if exercise != (call.module, call.function):
            if exercise:
                _reset()
            exercise = call.module, call.function
            with capturing(0):
                function = program.function(*exercise)
        restore = program.replace(call.replaced)
        reply = frame(Done(call.number, _answer(program, function, call)))
        for namespace, name, value in restore:
            namespace[name] = value
        if len(reply) > MAX_REPLY:
            too_large = Outcome(raised=Raised("unusable", message="Its results are too large."))
            reply = frame(Done(call.number, [too_large] * len(call.cases)))
        connection.sendall(reply)


def _reset() -> None:
    for namespace, original in SHARED:
        namespace.update(original)
    sys.setrecursionlimit(RECURSION_LIMIT)
    np.seterr(all="ignore")
    random.seed(0)
    np.random.seed(0)


def _answer(program: Program, function: Any, call: Call) -> list[Outcome]:
    if function is None:
        return [Outcome(raised=Raised("missing"))] * len(call.cases)
    if not callable(function):
        message = f"The file gives the name {call.function} to something that is not a function."
        return [Outcome(raised=Raised("unusable", message=message))] * len(call.cases)
    output = program.start.limits.output
    return run_cases(
        function, call.cases, program.find_line, output, call.max_lines, interruptible=False
    )
