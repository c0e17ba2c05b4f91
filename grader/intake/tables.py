"""Read a CSV file as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from grader.errors import BadInput

FENCE = re.compile(r"(```|~~~)\w*")  # around a table that was pasted from Markdown
CONFLICT = re.compile(r"(<{7}|>{7})( |$)")


class Table(NamedTuple):
    header: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its line number. None is empty, or shorter than the header."""
    delimiter: str

    def column(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        header = [as_key(cell) for cell in self.header]
        return next((header.index(name) for name in names if name in header), None)


def as_key(cell: str) -> str:
    return " ".join(cell.replace("_", " ").split()).casefold()


def read_table(
    path: Path,
    is_header: Callable[[set[str]], object],
    wanted: str,
    part: slice = slice(0, None),
    implied: str = "",
) -> Table:
    """The header is the first row that `is_header` accepts, and it shows the delimiter.

    `part` has the bytes to read, where a file holds several tables. Rows may end in the column
    `implied`, though the header does not name it.
    """
    csv.field_size_limit(2**31 - 1)  # a worksheet has a learner's whole online text in one cell
    try:
        data = path.read_bytes()
        text = "\n" * data.count(b"\n", 0, part.start) + data[part].decode("utf-8-sig")
        text = text.replace("\n\ufeff", "\n")  # a merge can move a file's first line down
        tables = [_table(text, delimiter, is_header) for delimiter in ",;\t"]
        table = max(filter(None, tables), key=lambda table: len(table.header), default=None)
        _refuse_conflict(path, text, table.delimiter if table else ",")
    except UnicodeDecodeError as error:
        raise BadInput(f'{path} is not CSV text in UTF-8. Save it as "CSV UTF-8".') from error
    except csv.Error as error:
        raise BadInput(f"{path} cannot be read as CSV: {error}.") from error
    if not table:
        raise BadInput(f"{path} needs a header row with {wanted}.")
    if implied and table.column(implied) is None:
        named = max(at for at, title in enumerate(table.header) if title.strip())
        table.header[named + 1 : named + 2] = [implied]
        table = table._replace(rows=[(line, [*row, ""]) for line, row in table.rows])
    for line, row in table.rows:
        if any(cell.strip() for cell in row[len(table.header) :]):
            raise BadInput(
                f"{path}, line {line}, has more cells than the header. Check its quotes."
            )
    return table


def _refuse_conflict(path: Path, text: str, delimiter: str) -> None:
    """Git's markers are rows of their own. Inside a quoted cell they are someone's text."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    if any(row and CONFLICT.match(row[0]) for row in reader):
        raise BadInput(
            f"{path}, line {reader.line_num}, holds a merge conflict from git. Keep the rows that "
            "should count, and delete the lines that start with <<<<<<<, ======= and >>>>>>>."
        )


def _table(text: str, delimiter: str, is_header: Callable[[set[str]], object]) -> Table | None:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    header = next((row for row in reader if is_header({as_key(cell) for cell in row})), None)
    if header is None:
        return None
    filled = (row for row in reader if any(cell.strip() for cell in row) and row != header)
    filled = (row for row in filled if not FENCE.fullmatch("".join(row).strip()))
    rows = [(reader.line_num, row + [""] * (len(header) - len(row))) for row in filled]
    return Table(header, rows, delimiter)
