"""Cut code into tokens without parsing it, since it may be broken or hostile."""

import re

# A string ends where the text or its line does, so that nothing is scanned twice.
TOKEN = re.compile(
    r"""\#.*|\\\n|\n[ \t]*|\.\.\.|[=!<>:]=
    |[rbfuRBFU]{0,2}(?:"{3}(?:[^"]++|"(?!"{2}))*+(?:"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)
                      |"(?:\\.|[^"\n])*+"?|'(?:\\.|[^'\n])*+'?)
    |\.?\d(?:[eE][-+]|[\w.])*+|\.?\w+|\S""",
    re.VERBOSE,
)
DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def function_at(text: str, start: int) -> str:
    """It goes on past a string, a comment or a bracket that reaches the margin."""
    end, depth, at_margin = start, 0, False
    for found in TOKEN.finditer(text, start):
        token = found[0]
        if at_margin and token[0] not in "#\n" and (depth <= 0 or token == "def"):
            break
        if token[0] != "\n" and not (at_margin and token[0] == "#"):
            end = found.end()
        depth, at_margin = depth + DEPTH.get(token, 0), token == "\n"
    return text[start:end]
