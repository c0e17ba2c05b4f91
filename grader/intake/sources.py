"""Turn a file's bytes into source text."""

from importlib.util import decode_source

from grader.intake.entries import Unreadable
from grader.intake.files import NOTEBOOKS, File
from grader.submission import Cell, Source

MAX_CODE = 2**20
MAX_NOTEBOOK = 100 * 2**20
SAVE_AS_UTF8 = "Save it again with the encoding UTF-8"


def read_source(file: File) -> Source:
    if file.path.lower().endswith(NOTEBOOKS):
        from grader.intake.notebooks import notebook_source

        return notebook_source(file.path, file.read(MAX_NOTEBOOK))
    data = file.read(MAX_CODE)
    if b"\0" in data:
        raise Unreadable(f"holds NUL characters, as a file saved in UTF-16 does. {SAVE_AS_UTF8}")
    try:
        text = decode_source(data)
        text.encode()  # a coding line can name a codec that makes lone surrogates
    except (SyntaxError, ValueError, LookupError) as error:
        raise Unreadable(
            f"is not UTF-8, or not in the encoding that it names. {SAVE_AS_UTF8}"
        ) from error
    return Source(file.path, (Cell(text),))
