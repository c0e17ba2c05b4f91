"""IPython's own syntax. A line is taken for it only where Python has found an error."""

import re

# The statement after %time still runs. Every other magic and shell command does nothing.
TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%time +(.+)")
IGNORED = re.compile(
    r"(\s*)(?:(?:[\w, ]+=\s*)?(?:!(?!=)|%%?[a-zA-Z]).*|\?.*|[\w.*]+\?+\s*|(?:pip|conda|ls|cd) .*)"
)


def as_python(line: str) -> str | None:
    """Return what stands for this line, or None if it is no magic."""
    if timed := TIMED.fullmatch(line):
        return timed[1] + timed[2]
    if ignored := IGNORED.fullmatch(line):
        return f"{ignored[1]}pass"
    return None
