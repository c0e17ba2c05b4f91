"""Make a learner's text safe to show."""

import re

# Control characters, marks that reorder a line, and what XML cannot hold.
UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# A CI runner obeys "::" at the start of a line, however indented, and "##[" anywhere.
WORKFLOW_COMMAND = re.compile(r"(?:^([^\S\n]*:)(?=:)|(##)(?=\[|vso\[))", re.MULTILINE)


def printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def for_log(text: str) -> str:
    """Safe in a terminal and in a CI log."""
    return WORKFLOW_COMMAND.sub(lambda match: match[0] + " ", printable(text))


def one_line(text: str) -> str:
    return printable(text).replace("\n", r"\n").replace("\t", " ")


def some_of(names: list[str], most: int = 10) -> str:
    more = f", and {len(names) - most} more" if names[most:] else ""
    return ", ".join(names[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
