"""Read single key presses, without waiting for Enter."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ReadKey = Callable[[float], str]
"""Waits up to this many seconds for a key, and returns "" if there was none."""


@contextmanager
def keyboard() -> Iterator[ReadKey]:
    if not sys.stdin.isatty():
        yield _no_key
    elif sys.platform == "win32":
        import msvcrt

        yield lambda seconds: msvcrt.getwch() if msvcrt.kbhit() else _no_key(seconds)
    else:
        import select
        import termios
        import tty

        def read(seconds: float) -> str:
            if not select.select([sys.stdin], [], [], seconds)[0]:
                return ""
            return os.read(sys.stdin.fileno(), 1).decode(errors="replace") or "q"

        settings = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            yield read
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, settings)


def _no_key(seconds: float) -> str:
    time.sleep(seconds)
    return ""
