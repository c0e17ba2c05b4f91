"""Run a command, and turn whatever stops it into one line and an exit code."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from grader.cli.parser import parse
from grader.errors import BadInput, GraderFault
from grader.worker.launch import start_launcher


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        module, function = options.run.split(":")
        if module != "demo":  # only a real model gains from threads, and they make forking unsafe
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        with ExitStack() as started:
            # Started first, so that the worker loads numpy while the command does.
            if "sandbox" in options and not getattr(options, "reference", False):
                options.launcher = start_launcher(options.megabytes, options.sandbox)
                started.callback(options.launcher.close)
            code: int | None = _load(module, function)(options)
        sys.stdout.flush()
        return code or 0
    except BadInput as error:
        return _complain(str(error), 2)
    except GraderFault as error:
        return _complain(str(error), 3)
    except KeyboardInterrupt:
        return _complain("Interrupted.", 130)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            return _complain(f"{error.filename} cannot be used: {error.strerror}.", 2)
        from traceback import print_exc

        print_exc()
        return _complain("This is a fault in the grader, not in the work. Please report it.", 3)


def _load(module: str, function: str) -> Any:
    gc.disable()  # importing makes many objects and no garbage, and looking for some takes time
    try:
        return getattr(import_module(f"grader.cli.{module}"), function)
    finally:
        gc.freeze()
        gc.enable()


def program() -> int:
    """`main`, as the whole of a process."""
    try:
        return main()
    finally:
        gc.freeze()  # nor is there any point in a search for garbage on the way out


def _complain(message: str, code: int) -> int:
    from grader.reports.text import for_log, one_line

    print(for_log(f"grade: {one_line(message)}"), file=sys.stderr)
    return code
