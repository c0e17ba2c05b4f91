"""The commands and their options."""

from __future__ import annotations

import argparse
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from grader.errors import BadInput, did_you_mean

MANUAL = """\
Exercises on what a language model computes, graded as you go.

Learning
  grade init DIR        make a workspace, with the lessons in DIR/exercises
  grade                 show your progress and the one thing to do next
  grade watch           do that again on every save
  grade hint [EXERCISE] show a hint, and one more each time
  grade compare EXERCISE [ARGUMENTS]
                        run your function beside the reference
  grade demo LESSON     see what your code does, as a picture
  grade reset LESSON    start a lesson again; your work is backed up
  grade update          bring in new lessons; your work is left alone
  grade pack            zip your lessons to hand in, and score the zip
  grade check PATH      grade the work in a folder, file, notebook or zip

Teaching
  grade class PATH --out DIR
                        grade a folder or zip of submissions
  grade kit check       verify a kit; also: kit stubs

A lesson is named by its number, its topic or its file: 10, softmax or
ex10_softmax. `grade COMMAND --help` lists a command's options.

Exit codes: 0 grading ran, whatever the score; 1 below --fail-under;
2 wrong call or unusable input; 3 the grader itself failed.
"""


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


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
        print(MANUAL, end="")
        raise SystemExit
    if first == "--version":
        from importlib.metadata import version

        print(f"lmkata {version('lmkata')}")
        raise SystemExit
    for position, word in enumerate(argv):
        if not word.startswith("-") and (position == 0 or argv[position - 1] != "--kit"):
            if position == 0 or word in COMMANDS:
                return [word, *argv[:position], *argv[position + 1 :]]
            break
    return ["check", *argv]


def _check(parser: ArgumentParser) -> None:
    """Grade one learner's work. With no PATH, the workspace around the current folder."""
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH")
    _lessons(parser)
    parser.add_argument("--all", action="store_true", help="show every failure, not just the next")
    parser.add_argument("--json", action="store_true", help="print the result record instead")
    parser.add_argument("--seed", type=int, metavar="N", help="also run hidden cases made from N")
    parser.add_argument(
        "--fail-under",
        type=_number(float, 0, 100),
        metavar="PERCENT",
        help="exit with code 1 if the score is lower",
    )
    _judging(parser, "check:run")


def _class(parser: ArgumentParser) -> None:
    """Grade a class. Run it again to carry on, or to grade only what has changed."""
    parser.add_argument("path", type=Path, metavar="PATH", help="the submissions")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="for the results")
    parser.add_argument("--roster", type=Path, metavar="FILE", help="a CSV of the whole class")
    _lessons(parser)
    parser.add_argument(
        "--seed", type=int, metavar="N", help="for the hidden cases (default: drawn once and kept)"
    )
    parser.add_argument(
        "--jobs", type=_number(int, 1, 1024), metavar="N", help="default: one for each core"
    )
    _judging(parser, "grade_class:run")


def _init(parser: ArgumentParser) -> None:
    """Make a workspace, with a stub for each lesson in DIR/exercises."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--notebooks", action="store_true", help="as notebooks, not .py files")
    _runs(parser, "workspace:init")


def _pack(parser: ArgumentParser) -> None:
    """Zip your lessons with the files that they import, and show the score that the zip gets."""
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: submission.zip")
    _judging(parser, "pack:run")


def _watch(parser: ArgumentParser) -> None:
    """Check the workspace on every save. Press h for a hint and q to stop."""
    _lessons(parser)
    _judging(parser, "watch:run")


def _hint(parser: ArgumentParser) -> None:
    """Show a hint, and one more each time."""
    parser.add_argument("exercise", nargs="?", metavar="EXERCISE", help="default: the next to do")
    _judging(parser, "assist:hint")


def _compare(parser: ArgumentParser) -> None:
    """Run your function and the reference side by side. Once yours passes, show its source."""
    parser.add_argument("exercise", metavar="EXERCISE")
    parser.add_argument(
        "arguments", nargs="?", metavar="ARGUMENTS", help="""as Python, in quotes: "'banana', 2" """
    )
    parser.add_argument("--solution", action="store_true", help="show the source even so")
    _judging(parser, "assist:compare")


def _demo(parser: ArgumentParser) -> None:
    """Run your code and show the lesson's idea as a picture."""
    parser.add_argument("lesson", metavar="LESSON")
    parser.add_argument("--reference", action="store_true", help="run our code, not yours")
    parser.add_argument("--corpus", type=Path, metavar="FILE", help="a text of your own")
    parser.add_argument("--prompt", metavar="TEXT", help="for a demo on a real model")
    parser.add_argument("--tokens", type=_number(int, 1, 10_000), metavar="N", help="to generate")
    parser.add_argument("--model", type=Path, metavar="DIR", help="in place of the download")
    parser.add_argument("--save", type=Path, metavar="FILE", help="as .svg, .html or .txt")
    _judging(parser, "demo:run")


def _reset(parser: ArgumentParser) -> None:
    """Put a lesson's stub back. What was there is backed up first."""
    parser.add_argument("lesson", metavar="LESSON")
    _runs(parser, "workspace:reset")


def _update(parser: ArgumentParser) -> None:
    """Add new lessons, replace untouched stubs, and show how the spec of an edited one changed."""
    _runs(parser, "workspace:update")


def _kit(parser: ArgumentParser) -> None:
    """Tools for those who write lessons."""
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    check = actions.add_parser("check", help="verify the solutions, stubs, checks and mistakes")
    _lessons(check)
    check.add_argument(
        "--seeds", type=_number(int, 1, 10_000), default=50, metavar="N", help="default: 50"
    )
    _judging(check, "kit:check")
    stubs = actions.add_parser("stubs", help="write exercises/ from solutions/")
    _lessons(stubs)
    _runs(stubs, "kit:stubs")


def _lessons(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-l", "--lesson", action="append", dest="lessons", metavar="LESSON", help="may be repeated"
    )


def _judging(parser: ArgumentParser, run: str) -> None:
    _runs(parser, run)
    group = parser.add_argument_group("limits")
    seconds = _number(float, 0.1, 86_400)
    for flag, dest, kind, unit, what in [
        ("--time-limit", "seconds", seconds, "S", "CPU seconds for an exercise (default: 5)"),
        ("--budget", "budget", seconds, "S", "CPU seconds for a submission (default: 60)"),
        ("--memory-limit", "megabytes", _number(int, 32, 2**20), "MB", "default: 512"),
        ("--output-limit", "output", _number(int, 0, 10_000), "N", "printed characters kept"),
    ]:
        group.add_argument(flag, dest=dest, type=kind, metavar=unit, help=what)
    group.add_argument(
        "--no-sandbox", dest="sandbox", action="store_false", help="run the work unconfined"
    )


def _runs(parser: ArgumentParser, run: str) -> None:
    parser.add_argument("--kit", type=Path, metavar="DIR", help="use this kit, not the built-in")
    parser.set_defaults(run=run)


def _number(kind: type, lowest: float, highest: float) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            number = kind(text)
        except ValueError:
            number = math.nan
        if not lowest <= number <= highest:
            noun = "whole number" if kind is int else "number"
            raise argparse.ArgumentTypeError(f"{text} is not a {noun} from {lowest} to {highest}")
        return number

    return convert


COMMANDS = {
    command.__name__[1:]: command
    for command in (
        _check,
        _class,
        _init,
        _watch,
        _hint,
        _compare,
        _demo,
        _reset,
        _update,
        _pack,
        _kit,
    )
}
