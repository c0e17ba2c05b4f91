"""Write a class's reports into its assignment folder."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.course.handins import FACTS, PLAIN_NAME, Stored, coded_name
from grader.course.marking import Dossier
from grader.judge.cache import Cache
from grader.reports import GRADEBOOKS, UPLOAD
from grader.reports.insights import looks_by_learner, own_looks
from grader.reports.learner_pages import LOOKS, AttemptRow, both_pages, looks_section, separated
from grader.reports.listings import listings
from grader.reports.pages import GENERATOR, overview_page
from grader.reports.tables import grades_csv, junit_suite, junit_xml
from grader.result import LearnerResult, Results
from grader.writing import holds, replace_file, update_file

FEEDBACK = "feedback"
INSTRUCTOR = "instructor"
IGNORE_ALL = "# These pages show hidden cases. `grade class` makes them again.\n*\n"


class Outputs:
    """A learner's pages are written as their result arrives, so that no code need be kept."""

    def __init__(self, folder: Path, ids: list[str], cache: Cache) -> None:
        self._folder, self._cache, self._pages = folder, cache, page_names(ids)
        self._feedback, self._instructor = folder / FEEDBACK, folder / INSTRUCTOR
        self._looks: dict[str, bytes] = {}
        """What each instructor's page now gives as the reasons for a look."""
        update_file(self._instructor / ".gitignore", IGNORE_ALL)

    def add(self, dossier: Dossier) -> LearnerResult:
        learner, name = dossier.result, self._pages[dossier.result.id]
        code = listings(learner, dossier.submission)
        attempts = [_row(one, dossier) for one in dossier.attempts]
        both = self._cache.view(
            both_pages, learner, code, dossier.withheld, attempts, name, dossier.groups
        )
        feedback, instructors = separated(both)
        update_file(self._feedback / name, feedback)
        head, _, tail = instructors.split(LOOKS)
        path, there = self._instructor / name, []
        with suppress(OSError):
            there = path.read_bytes().split(LOOKS)
        if there[::2] != [head, tail]:
            there = [head, looks_section(own_looks(learner)), tail]
            replace_file(path, LOOKS.join(there))
        self._looks[learner.id] = there[1]
        return learner

    def finish(self, results: Results) -> None:
        folder = self._folder
        update_file(folder / "results.json", msgspec.json.encode(results))
        self._complete_looks(results)
        self._remove_pages_of_others()
        suites = (self._cache.view(junit_suite, learner) for learner in results.learners)
        update_file(folder / "junit.xml", junit_xml(suites))
        update_file(folder / "report.html", overview_page(results, self._pages))
        grades, table = grades_csv(results), folder / "grades.csv"
        if not holds(table, grades):
            for platform in GRADEBOOKS:  # so that outdated marks are never uploaded
                (folder / UPLOAD.format(platform)).unlink(missing_ok=True)
            replace_file(table, grades)

    def _complete_looks(self, results: Results) -> None:
        """Some reasons, such as shared code, are known only once the whole class is marked."""
        looks = looks_by_learner(results)
        for id, written in self._looks.items():
            if (section := looks_section(looks.get(id, []))) != written:
                path = self._instructor / self._pages[id]
                head, *_, tail = path.read_bytes().split(LOOKS)
                replace_file(path, LOOKS.join([head, section, tail]))

    def _remove_pages_of_others(self) -> None:
        """Names are compared without case, as some file systems do."""
        ours = set(self._pages.values())
        by_lower = {name.lower(): name for name in ours}
        for folder in (self._feedback, self._instructor):
            for name in set(os.listdir(folder)) - ours:
                path, twin = folder / name, by_lower.get(name.lower())
                if not name.endswith(".html") or (twin and path.samefile(folder / twin)):
                    continue
                if GENERATOR.encode() in path.read_bytes():
                    path.unlink()


def page_names(ids: list[str]) -> dict[str, str]:
    """A file name for each learner: their id, unless that is unsafe or only differs by case."""
    alike = Counter(id.lower() for id in ids)
    plain = {id for id in ids if PLAIN_NAME.fullmatch(id) and alike[id.lower()] == 1}
    return {id: f"{id if id in plain else coded_name(id)}.html" for id in ids}


def _row(attempt: Stored, dossier: Dossier) -> AttemptRow:
    *_, owner, name = attempt.folder.split(os.sep)
    kept = sorted(set(os.listdir(attempt.folder)) - {FACTS})
    files = [(file, attempt.paths.get(file, file)) for file in kept]
    unread = [f"{path} {why}" for path, why in attempt.unreadable]
    unread += [attempt.refusal] * bool(attempt.refusal)
    late, counts = name in dossier.late, attempt in dossier.counting
    return AttemptRow(owner, name, attempt.time, late, counts, files, unread)
