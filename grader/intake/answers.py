"""Take the written answers out of a file, so that no prose is ever run as code.

A place has two markers, its title and the line above the answer, and either one is enough.
"""

import re
from collections.abc import Iterable, Iterator

MARKER = re.compile(
    r"(?i)(?P<before>[\s#*]*+(?P<opener>r?\"{3})?[\s*]*+)\\?\[(?P<answer>your answer to )?"
    r"question (?P<number>\d{1,4}) of (?P<lesson>[\w\\-]++)(?:, \d+ points?\\?)?\](?:\*\*)?:?"
)
HAS_MARKER = re.compile(r"\[(?i:(?:your answer to )?question \d)")
CODE = re.compile(r"(def|class) \w+[(:]|import \w|from [\w.]+ import |if __name__|@\w")
ASSIGNMENT = re.compile(r"[\w, ]++=")
QUOTES = '"""'
Key = tuple[str, int]


class Answers:
    """Reads one file's cells in their order."""

    def __init__(self) -> None:
        self._places: list[tuple[Key, list[str]]] = []
        self._is_open = False

    def found(self) -> dict[str, dict[int, str]]:
        """By lesson and number. A place that was left empty has a blank."""
        copies: dict[Key, list[str]] = {}
        for key, lines in self._places:
            copies.setdefault(key, []).append(_answer_in(lines))
        found: dict[str, dict[int, str]] = {}
        for (lesson, number), texts in copies.items():
            found.setdefault(lesson, {})[number] = joined(texts)
        return found

    def read_text(self, cell: str) -> None:
        """An answer runs on through the text cells under it."""
        for line in ["", *cell.splitlines()] if self._is_open or HAS_MARKER.search(cell) else ():
            if marker := MARKER.match(line):
                self._places.append((_key(marker), []))
                self._is_open = True
            if self._is_open:
                self._places[-1][1].append(line)

    def take_from(self, code: str) -> str:
        """Return the code with blank lines in place of the answers."""
        self._is_open &= not code.strip()
        if not HAS_MARKER.search(code):
            return code
        lines, done, quotes = code.replace("\r\n", "\n").split("\n"), 0, 0
        for start, limit, marker in _stretches(lines):
            quotes += sum(line.partition("#")[0].count(QUOTES) for line in lines[done:start])
            own, after = lines[start:limit], done
            is_comment = "#" in marker["before"] and not quotes % 2
            if is_comment:
                own = own[: next((n for n, x in enumerate(own) if x.strip()[:1] not in "#"), None)]
                own = [line.strip().removeprefix("#").strip() for line in own]
            else:
                own = own[: _length(own)]
            done, last = start + len(own), own[-1].rstrip()
            while start > after and lines[start - 1][:2] in ("", "> "):
                start -= 1  # over a question that has lost its title
            lines[start:done] = [""] * (done - start)
            if quotes % 2 and not marker["opener"] and last.endswith(QUOTES):
                lines[done - 1], quotes = QUOTES, 0  # they end a string that began further up
            text = "\n".join(own).rstrip().removesuffix(QUOTES)
            self._places.append((_key(marker), text.split("\n")))
        return "\n".join(lines)


def joined(copies: Iterable[str]) -> str:
    """Nothing tells which copy was meant, so the marker reads each one that differs."""
    return "\n\n".join({squeezed(text): text for text in copies if text}.values())


def squeezed(answer: str) -> str:
    """Equal for answers that differ only in whitespace."""
    return "".join(answer.split())


def _key(marker: re.Match[str]) -> Key:
    return marker["lesson"].replace("\\", ""), int(marker["number"])


def _stretches(lines: list[str]) -> Iterator[tuple[int, int, re.Match[str]]]:
    """From each marker to the next. A title goes with the marker of its own answer."""
    starts: list[tuple[int, re.Match[str]]] = []
    title = None
    for number, line in enumerate(lines):
        if marker := MARKER.match(line):
            if not marker["answer"] or _key(marker) != title:
                starts.append((number, marker))
            title = None if marker["answer"] else _key(marker)
        elif line.strip() == QUOTES:
            title = None
    limits = [*(number for number, _ in starts[1:]), len(lines)]
    return ((start, limit, marker) for (start, marker), limit in zip(starts, limits))


def _length(lines: list[str]) -> int:
    """Up to the closing quotes. An answer may hold such quotes itself, or have lost them."""
    alone = 0
    for number, line in enumerate(lines, 1):
        if line.rstrip() == QUOTES:
            alone = number
        elif alone and (CODE.match(line) or ASSIGNMENT.match(line)):
            break
    if alone:
        return alone
    prose = next((n for n, line in enumerate(lines) if CODE.match(line)), len(lines))
    closed = (n + 1 for n in range(prose) if lines[n].rstrip().endswith(QUOTES))
    return max(closed, default=prose)


def _answer_in(lines: list[str]) -> str:
    """All but the markers, and the question that is quoted under the title."""
    kept, in_question = [], False
    for line in lines:
        if marker := MARKER.match(line):
            in_question, line = not marker["answer"], line[marker.end() :].strip()
        if not (in_question and line.lstrip().startswith(">")):
            kept.append(line.rstrip())
            in_question &= bool(marker) or not line.strip()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
