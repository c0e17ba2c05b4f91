"""Parse a command line, and say in one line what is wrong with it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NoReturn

from grader.cli.commands import COMMANDS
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
  grade handout DIR     make the learners' repository, with no solutions
  grade class PATH --out DIR
                        grade a folder or zip of submissions
  grade export PLATFORM canvas or moodle: fill in the gradebook;
                        gradescope or classroom50: build the autograder
  grade kit new DIR     start a lesson or a kit; also: kit stubs, kit check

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
