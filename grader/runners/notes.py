"""What is kept of the notes that a worker makes while it loads."""

from collections import defaultdict
from collections.abc import Collection

from grader.runners.base import Why
from grader.runtime.messages import Note

MAX_NOTES = 6  # for a file, beside those that bear on a mark
MAX_BEARING = 20
MAX_COUNTED = 1000
STATEMENT_STOPPED: dict[Why, str] = {
    "slow": "was stopped, because code outside functions took too long.",
    "asleep": "was stopped, because code outside functions took too long.",
    "memory": "was skipped, because it used too much memory.",
    "crash": "was skipped, because it ended Python.",
    "stack": "was skipped, because it goes deeper than this browser's stack. It may be right.",
    "garbled": "was skipped, because it interfered with the grader.",
}


class Notes:
    def __init__(self, files: Collection[str]) -> None:
        self.by_file: dict[str, list[str]] = defaultdict(list)
        self._files = files
        self._told: dict[str, dict[str, bool]] = defaultdict(dict)

    def add(self, note: Note) -> None:
        if note.file not in self._files or note.text in (told := self._told[note.file]):
            return
        if len(told) < MAX_COUNTED + MAX_BEARING * note.bears_on_marks:
            told[note.text] = note.bears_on_marks
            self.by_file[note.file] = _shortlist(note.file, told)


def _shortlist(file: str, told: dict[str, bool]) -> list[str]:
    """Those that bear on a mark come first, and the last says how many are left out."""
    notes = [text for text, bears in told.items() if bears][:MAX_BEARING]
    notes += [text for text, bears in told.items() if not bears][:MAX_NOTES]
    if left := len(told) - len(notes):
        count = f"At least {left:,}" if len(told) >= MAX_COUNTED else left
        notes.append(f"{count} more {'notes' if left > 1 else 'note'} on {file} not shown.")
    return notes
