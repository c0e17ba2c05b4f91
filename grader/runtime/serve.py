"""A worker's life: take one submission, then answer requests. The runner carries the bytes."""

import builtins
import math
import random
import site
import sys
from collections.abc import Callable
from typing import NoReturn

import msgspec
import numpy as np
import numpy.random
import numpy.typing

from grader.runtime.loader import Program
from grader.runtime.messages import MAX_REPLY, Call, Done, Load, Outcome, Raised, Start, frame

START = msgspec.msgpack.Decoder(Start)
REQUEST: msgspec.msgpack.Decoder[Load | Call] = msgspec.msgpack.Decoder(Load | Call)
# Whatever one exercise patches in these is put back before the next.
SHARED: list[tuple[dict[str, object], dict[str, object]]] = []


def prepare() -> None:
    """Make this Python look like the one a learner knows."""
    site.setquit()
    site.sethelper()
    sys.breakpointhook = lambda *args, **kwargs: None
    sys.argv = [""]
    SHARED.extend((vars(module), dict(vars(module))) for module in (builtins, math, random, np))


def use_numpy(size: int = 48) -> None:
    """Work that is large enough to leave the short cuts that BLAS has for small matrices."""
    matrix = np.eye(size) + 1
    np.linalg.solve(matrix @ matrix.T, np.tanh(np.log(np.exp(matrix))) @ matrix[0])


def serve(receive: Callable[[], bytes], send: Callable[[bytearray], object]) -> NoReturn:
    start = START.decode(receive())
    program = Program(start, lambda message: send(frame(message)))
    last = None
    while True:
        request = REQUEST.decode(receive())
        if isinstance(request, Load):
            reset()
            if request.stand_ins != program.stand_ins:
                program = Program(start, program.tell, request.stand_ins)
            program.load(request.module)
            send(frame(Done(request.number)))
            continue
        if last != (last := (request.module, request.function)):
            reset()
        outcomes = program.call(request)
        reply = frame(Done(request.number, outcomes, sorted(program.used)))
        if len(reply) > MAX_REPLY:
            too_large = Outcome(raised=Raised("unusable", message="Its results are too large."))
            reply = frame(Done(request.number, [too_large] * len(outcomes)))
        send(reply)


def reset() -> None:
    for namespace, original in SHARED:
        namespace.update(original)
    random.seed(0)
    np.random.seed(0)
