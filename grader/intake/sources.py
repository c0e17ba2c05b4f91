"""Turn a file's bytes into source text."""

from importlib.util import decode_source

from grader.intake.files import File, Unreadable
from grader.submission import Cell, Source

MAX_CODE = 2**20
SAVE_AS_UTF8 = "Save it again with the encoding UTF-8"


def read_source(file: File) -> Source:
    data = file.read(MAX_CODE + 1)
    if len(data) > MAX_CODE:
        raise Unreadable(f"is larger than the {MAX_CODE // 2**20} MB allowed for code")
    if b"\0" in data:
        raise Unreadable(f"holds zero bytes, as a file saved in UTF-16 does. {SAVE_AS_UTF8}")
    try:
        text = decode_source(data)
        text.encode()  # a coding line can name a codec that makes lone surrogates
    except (SyntaxError, ValueError, LookupError) as error:
        raise Unreadable(
            f"is not UTF-8, or not in the encoding that it names. {SAVE_AS_UTF8}"
        ) from error
    return Source(file.path, (Cell(text),))
