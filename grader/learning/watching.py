"""Keep a workspace's result up to date, checking only the lessons that a save can affect."""

from __future__ import annotations

from pathlib import Path

from grader.intake.entries import Refused
from grader.intake.files import files_at
from grader.intake.fingerprints import lesson_fingerprints
from grader.intake.handins import work_in
from grader.judge.judge import Judge
from grader.result import LearnerResult, LessonResult, learner_result


class Watcher:
    """It looks at the files' times, which works on every file system and with every editor."""

    def __init__(self, judge: Judge, workspace: Path, ids: list[str]) -> None:
        self._judge = judge
        self._workspace = workspace
        self._ids = ids
        self._stamps: object = None
        self._known: dict[str, tuple[str, LessonResult]] = {}

    def changed(self) -> bool:
        before = self._stamps
        try:
            self._stamps = [(f.path, f.stamp()) for f in files_at(self._workspace, zips=False)]
        except Refused as refusal:
            self._stamps = str(refusal)
        return self._stamps != before

    def result(self) -> LearnerResult:
        kit = self._judge.kit
        submission = work_in(self._workspace).read(kit)
        current = lesson_fingerprints(submission, self._ids, kit)
        stale = [id for id in self._ids if self._known.get(id, [None])[0] != current[id]]
        for lesson in self._judge.grade_lessons(submission, stale):
            self._known[lesson.id] = current[lesson.id], lesson
        lessons = [self._known[id][1] for id in self._ids]
        return learner_result(submission.id, lessons, submission.notes, handed_in=True)
