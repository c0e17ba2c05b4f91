"""Run a command, and turn whatever stops it into one line and an exit code."""

import gc
import io
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, cast

from grader.cli.options import COMMANDS
from grader.errors import BadInput, GraderFault, did_you_mean
from grader.runners.base import Limits
from grader.runners.processes import start_runner

SWITCHES = {
    "--all",
    "--json",
    "--no-sandbox",
    "--notebooks",
    "--reference",
    "--reveal",
    "--serve",
    "--solution",
    "--solutions",
    "--trace",
}
MANUAL = """\
Exercises on what a language model computes, graded as you go.

Learning
  grade init DIR        make a workspace, with the lessons in DIR/exercises
  grade                 show your progress and the one thing to do next
  grade watch           do that again on every save
  grade hint [EXERCISE] one more hint each time; also takes a lesson or a path
  grade debug [EXERCISE] [ARGUMENTS]
                        run the failing call where print and breakpoint() work;
                        --trace shows the variables line by line
  grade compare EXERCISE [ARGUMENTS]
                        run your function beside the reference
  grade demo LESSON     see what your code does, as a picture
  grade reset LESSON    start a lesson again; your work is backed up
  grade update          bring in new lessons; your work is left alone
  grade pack            zip your lessons to hand in, and score the zip
  grade check PATH      grade the work in a folder, file, notebook or zip

Teaching
  grade handout DIR     make the learners' repository, with no solutions
  grade site DIR        make the course as a web site; --serve opens it
  grade class [PATH] --out DIR
                        add a folder or zip of submissions, and mark everyone
  grade export PLATFORM canvas or moodle: fill in the gradebook;
                        gradescope or classroom50: build the autograder
  grade quiz DIR        a page of their own code for each learner, and a key
  grade kit new DIR     start a lesson or a kit; also: kit stubs, kit check

A lesson is named by its number, its topic or its file: 10, softmax or
ex10_softmax. `grade COMMAND --help` lists a command's options.

Exit codes: 0 grading ran, whatever the score; 1 below --fail-under;
2 wrong call or unusable input; 3 the grader itself failed.
"""


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        module, function = options.run.split(":")
        # Only a real model gains from threads, and only on idle cores. They make forking unsafe.
        if function != "demo" or _is_busy():
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if sys.stdout is None:
            raise BadInput("Standard output is closed, so there is nowhere to report.")
        if (
            function != "watch"
            and sys.__stdout__ is cast(object, sys.stdout)
            and not sys.stdout.isatty()
        ):
            output = io.BufferedWriter(_Output(sys.stdout.fileno(), "w", closefd=False))
            sys.stdout = io.TextIOWrapper(output, sys.stdout.encoding, sys.stdout.errors)
        with ExitStack() as started:
            # Started first, so that the worker loads numpy while the command does.
            if "sandbox" in options and not getattr(options, "reference", False):
                given = {name: getattr(options, name) for name in Limits._fields}
                limits = Limits(**{name: one for name, one in given.items() if one is not None})
                options.runner = start_runner(limits, options.sandbox)
                started.callback(options.runner.close)
            code: int | None = _load(module, function)(options)
        sys.stdout.flush()
        return code or 0
    except BadInput as error:
        return _complain(str(error), 2)
    except GraderFault as error:
        return _complain(str(error), 3)
    except KeyboardInterrupt:
        return _complain("Interrupted.", 130)
    except BrokenPipeError:  # nobody is watching any more
        return 0
    except OSError as error:
        if error.filename:
            return _complain(f"{error.filename} cannot be used: {error.strerror}.", 2)
        return _complain(f"The system stopped this command: {error.strerror or error}.", 3)
    except Exception:
        from traceback import print_exc

        print_exc()
        return _complain("This is a fault in the grader, not in the work. Please report it.", 3)


def _is_busy() -> bool:
    return sys.platform != "win32" and os.getloadavg()[0] > (os.cpu_count() or 1) - 0.5


class _Output(io.FileIO):
    """A reader such as `head` may leave early. The command still ends with its own exit code."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def _load(module: str, function: str) -> Any:
    gc.disable()  # importing makes many objects and no garbage, and looking for some takes time
    try:
        return getattr(import_module(f"grader.cli.{module}"), function)
    finally:
        gc.freeze()
        gc.enable()


def program() -> int:
    """`main`, as the whole of a process."""
    while (nowhere := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(nowhere, True)  # no socket may get the number of a closed stream
    sys.stderr = sys.stderr or io.StringIO()
    try:
        return main()
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except OSError:  # or Python would try again as it ends, and complain
                os.dup2(nowhere, stream.fileno())
        gc.freeze()  # nor is there any point in a search for garbage on the way out


def _complain(message: str, code: int) -> int:
    from grader.reports.text import for_log, one_line

    with suppress(OSError):
        print(for_log(f"grade: {one_line(message)}"), file=sys.stderr)
    return code


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file, flush=True)  # argparse hides a failed write


def parse(argv: list[str]) -> Namespace:
    argv = _command_first(argv)
    if argv[0] not in COMMANDS:
        hint = did_you_mean(argv[0], COMMANDS)
        if not hint and Path(argv[0]).exists():
            hint = f" To grade that path, run `grade check {argv[0]}`."
        raise BadInput(f"There is no command {argv[0]}.{hint} See `grade --help`.")
    parser = Parser(prog=f"grade {argv[0]}", description=COMMANDS[argv[0]].__doc__)
    COMMANDS[argv[0]](parser)
    options, unknown = parser.parse_known_args(argv[1:])
    if unknown:
        known = (word.strip("[],") for word in parser.format_help().split() if "--" in word)
        hint = did_you_mean(unknown[0], known) if unknown[0].startswith("-") else ""
        raise BadInput(f"{unknown[0]} is not expected here.{hint} See `{parser.prog} --help`.")
    return options


def _command_first(argv: list[str]) -> list[str]:
    """Options may stand before the command, and with no command they are those of `check`."""
    first = argv[0] if argv else ""
    if first in ("-h", "--help", "help"):
        print(MANUAL, end="", flush=True)
        raise SystemExit
    if first == "--version":
        from importlib.metadata import version

        print(f"lmkata {version('lmkata')}", flush=True)
        raise SystemExit
    position = 0
    while position < len(argv) and (word := argv[position]).startswith("-"):
        takes_next = word not in SWITCHES and "=" not in word and (word[1:2] == "-" or word == "-l")
        position += 1 + takes_next
    if position >= len(argv) or (position and argv[position] not in COMMANDS):
        return ["check", *argv]
    end = argv.index("--") if "--" in argv[position:] else len(argv)
    return [*argv[position:end], *argv[:position], *argv[end:]]
