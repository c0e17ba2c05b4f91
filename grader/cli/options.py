"""The commands and their options. Each names the module and the function that run it."""

import argparse
import math
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grader.learner.demo_options import RANGES
from grader.reports import GRADEBOOKS, UPLOAD


def _check(parser: ArgumentParser) -> None:
    """Grade one learner's work. With no PATH, the workspace around the current folder."""
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH")
    _lessons(parser)
    parser.add_argument("--all", action="store_true", help="show every failure, not just the next")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="print the result record"
    )
    parser.add_argument(
        "--format", choices=["json", "gradescope", "classroom50"], help="for an autograder"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="also run hidden cases made from N")
    parser.add_argument(
        "--reveal", action="store_true", help="for the instructor: show a failing hidden case"
    )
    parser.add_argument(
        "--fail-under",
        type=_number(float, 0, 100),
        metavar="PERCENT",
        help="exit with code 1 if the score is lower",
    )
    _judging(parser, "learner:check")


def _class(parser: ArgumentParser) -> None:
    """Add PATH's new attempts to an assignment folder, then mark everyone in it."""
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH", help="the submissions")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="the assignment folder"
    )
    parser.add_argument("--roster", type=Path, metavar="FILE", help="a CSV of the whole class")
    _lessons(parser)
    parser.add_argument(
        "--seed", type=int, metavar="N", help="for the hidden cases (default: drawn once and kept)"
    )
    parser.add_argument(
        "--jobs", type=_number(int, 1, 1024), metavar="N", help="default: one for each core"
    )
    parser.add_argument(
        "--adjustments", type=Path, metavar="FILE", help="default: adjustments.csv in --out"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")
    _judging(parser, "instructor:grade_class")


def _quiz(parser: ArgumentParser) -> None:
    """Write a page for each learner, with their own functions to work by hand, and a key."""
    parser.add_argument("folder", type=Path, metavar="DIR", help="the --out of `grade class`")
    _lessons(parser)
    parser.add_argument(
        "--edition", type=_number(int, 1, 10**6), default=1, metavar="N", help="2 gives a new quiz"
    )
    _runs_the_class(parser, "instructor:quiz")


def _handout(parser: ArgumentParser) -> None:
    """Make or update the learners' repository: the chosen lessons and those that they build on."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    _lessons(parser)
    parser.add_argument("--notebooks", action="store_true", help="as notebooks, not .py files")
    _settings(parser)
    kit = "use this kit, not the built-in; `--kit built-in` takes a handout back to the built-in"
    _runs(parser, "instructor:handout", kit)


def _site(parser: ArgumentParser) -> None:
    """Write the course as a static site. Building needs Node.js and the package registries."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    _lessons(parser)
    parser.add_argument(
        "--solutions", action="store_true", help="for self-learners: include the reference"
    )
    parser.add_argument("--serve", action="store_true", help="then open it in your browser")
    parser.add_argument(
        "--port", type=_number(int, 1, 65_535), default=8642, metavar="N", help="default: 8642"
    )
    _settings(parser)
    _runs(parser, "instructor:site")


def _export(parser: ArgumentParser) -> None:
    """Fill in a gradebook, or build a platform's autograder."""
    platforms = parser.add_subparsers(dest="platform", required=True, metavar="PLATFORM")
    for name, file in GRADEBOOKS.items():
        book = platforms.add_parser(name, help=f"fill in the {file}")
        book.add_argument("results", type=Path, metavar="DIR", help="the --out of `grade class`")
        book.add_argument("gradebook", type=Path, metavar="FILE", help=f"the {file}")
        book.add_argument("--column", metavar="NAME", help="the one to fill in")
        _lessons(book)
        book.add_argument(
            "--out", type=Path, metavar="FILE", help=f"default: DIR/{UPLOAD.format(name)}"
        )
        _runs_the_class(book, "instructor:gradebook")
    for name, out in (("gradescope", "autograder.zip"), ("classroom50", "autograder")):
        built = platforms.add_parser(name, help="build its autograder")
        built.add_argument("--out", type=Path, default=Path(out), help=f"default: {out}")
        _lessons(built)
        seed = "for the hidden cases" if name == "gradescope" else argparse.SUPPRESS
        built.add_argument("--seed", type=int, metavar="N", help=seed)
        built.add_argument(
            "--time-limit", dest="seconds", type=_number(float, 0.1, 86_400), metavar="S"
        )
        _settings(built)
        _runs(built, "instructor:autograder")


def _init(parser: ArgumentParser) -> None:
    """Make a workspace, with a stub for each lesson in DIR/exercises."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--notebooks", action="store_true", help="as notebooks, not .py files")
    _runs(parser, "learner:init")


def _pack(parser: ArgumentParser) -> None:
    """Zip your lessons with the files that they import, and show the score that the zip gets."""
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: submission.zip")
    _lessons(parser)
    _judging(parser, "learner:pack")


def _watch(parser: ArgumentParser) -> None:
    """Check the workspace on every save. Press h for a hint and q to stop."""
    _lessons(parser)
    _judging(parser, "learner:watch")


def _hint(parser: ArgumentParser) -> None:
    """Show one more hint each time: words, then an edit, a skeleton and the solution's lines."""
    _exercise(parser)
    _lessons(parser)
    _judging(parser, "learner:hint")


def _compare(parser: ArgumentParser) -> None:
    """Run your function and the reference side by side. Once yours passes, show its source."""
    parser.add_argument("exercise", metavar="EXERCISE")
    _arguments(parser)
    parser.add_argument("--solution", action="store_true", help="show the source even so")
    _judging(parser, "learner:compare")


def _debug(parser: ArgumentParser) -> None:
    """Run the failing call in this process, where print, breakpoint() and debuggers work."""
    _exercise(parser)
    _arguments(parser)
    parser.add_argument("--trace", action="store_true", help="show the variables line by line")
    _lessons(parser)
    _judging(parser, "learner:debug")


def _demo(parser: ArgumentParser) -> None:
    """Run your code and show the lesson's idea as a picture."""
    parser.add_argument("lesson", metavar="LESSON")
    parser.add_argument("--reference", action="store_true", help="run our code, not yours")
    parser.add_argument("--corpus", type=Path, metavar="FILE", help="a text of your own")
    parser.add_argument("--prompt", metavar="TEXT", help="for a demo on a real model")
    parser.add_argument(
        "--tokens", type=_number(*RANGES["tokens"]), metavar="N", help="to write or learn"
    )
    parser.add_argument(
        "--temperature",
        type=_number(*RANGES["temperature"]),
        metavar="T",
        help="0 takes the likeliest token",
    )
    parser.add_argument(
        "--top-p", type=_number(*RANGES["top_p"]), metavar="P", help="the share that sampling keeps"
    )
    parser.add_argument("--seed", type=_number(*RANGES["seed"]), metavar="N", help="for the draws")
    parser.add_argument(
        "--seconds", dest="duration", type=_number(*RANGES["seconds"]), metavar="S", help="to train"
    )
    parser.add_argument(
        "--borrow", action="append", metavar="EXERCISE", help="run ours in place of yours"
    )
    parser.add_argument("--model", type=Path, metavar="DIR", help="in place of the download")
    parser.add_argument("--save", type=Path, metavar="FILE", help="as .svg, .html or .txt")
    _judging(parser, "learner:demo")


def _reset(parser: ArgumentParser) -> None:
    """Put a lesson's stub back. What was there is backed up first."""
    parser.add_argument("lesson", metavar="LESSON")
    _runs(parser, "learner:reset")


def _update(parser: ArgumentParser) -> None:
    """Add new lessons, replace untouched stubs, and show how the spec of an edited one changed."""
    _runs(parser, "learner:update")


def _kit(parser: ArgumentParser) -> None:
    """Tools for those who write lessons."""
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    new = actions.add_parser("new", help="start a lesson, and its kit if DIR holds none")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.add_argument("--lesson", default="first_steps", metavar="TOPIC", help="as in sorting")
    new.set_defaults(run="author:new")
    check = actions.add_parser("check", help="verify the solutions, stubs, checks and mistakes")
    _lessons(check)
    check.add_argument(
        "--seeds", type=_number(int, 1, 10_000), default=50, metavar="N", help="default: 50"
    )
    _judging(check, "author:check")
    stubs = actions.add_parser("stubs", help="write exercises/ from solutions/")
    _lessons(stubs)
    _runs(stubs, "author:stubs")


def _exercise(parser: ArgumentParser) -> None:
    parser.add_argument(
        "exercise",
        nargs="?",
        metavar="EXERCISE",
        help="or a lesson or path; default: the next to do",
    )


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "arguments", nargs="?", metavar="ARGUMENTS", help="""as Python, in quotes: "'banana', 2" """
    )


def _lessons(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-l", "--lesson", action="append", dest="lessons", metavar="LESSON", help="may be repeated"
    )


def _judging(parser: ArgumentParser, run: str) -> None:
    _runs(parser, run)
    _settings(parser)
    group = parser.add_argument_group("limits")
    seconds = _number(float, 0.1, 86_400)
    for flag, dest, kind, unit, what in [
        ("--time-limit", "seconds", seconds, "S", "CPU seconds for an exercise (default: 5)"),
        ("--budget", "budget", seconds, "S", "CPU seconds for a submission (default: 120)"),
        ("--memory-limit", "megabytes", _number(int, 32, 2**20), "MB", "default: 512"),
        ("--output-limit", "output", _number(int, 0, 10_000), "N", "printed characters kept"),
    ]:
        group.add_argument(flag, dest=dest, type=kind, metavar=unit, help=what)
    group.add_argument(
        "--no-sandbox", dest="sandbox", action="store_false", help="run the work unconfined"
    )


def _runs_the_class(parser: ArgumentParser, run: str) -> None:
    parser.add_argument(
        "--no-sandbox", dest="confined", action="store_false", help="run the work unconfined"
    )
    parser.set_defaults(run=run)


def _settings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="a course's lessons, given lessons and points"
    )


def _runs(parser: ArgumentParser, run: str, kit: str = "use this kit, not the built-in") -> None:
    parser.add_argument("--kit", type=Path, metavar="DIR", help=kit)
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
        _debug,
        _demo,
        _reset,
        _update,
        _pack,
        _handout,
        _site,
        _export,
        _quiz,
        _kit,
    )
}
