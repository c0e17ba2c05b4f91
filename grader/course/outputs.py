"""Write a class's reports into its assignment folder."""

from collections import Counter
from pathlib import Path

import msgspec

from grader.course.handins import PLAIN_NAME, coded_name
from grader.judge.cache import Cache
from grader.reports.pages import GENERATOR, feedback_page, overview_page
from grader.reports.tables import grades_csv, junit_suite, junit_xml
from grader.result import Results
from grader.writing import holds, replace_file, update_file


def write_outputs(results: Results, folder: Path, cache: Cache) -> None:
    pages = page_names([learner.id for learner in results.learners])
    update_file(folder / "results.json", msgspec.json.encode(results))
    _write_feedback(results, pages, folder / "feedback", cache)
    suites = (cache.view(junit_suite, learner) for learner in results.learners)
    update_file(folder / "junit.xml", junit_xml(suites))
    update_file(folder / "report.html", overview_page(results, pages))
    grades, table = grades_csv(results), folder / "grades.csv"
    if not holds(table, grades):
        for platform in ("canvas", "moodle"):  # so that outdated marks are never uploaded
            (folder / f"{platform}-upload.csv").unlink(missing_ok=True)
        replace_file(table, grades)


def page_names(ids: list[str]) -> dict[str, str]:
    """A file name for each learner: their id, unless that is unsafe or only differs by case."""
    alike = Counter(id.lower() for id in ids)
    plain = {id for id in ids if PLAIN_NAME.fullmatch(id) and alike[id.lower()] == 1}
    return {id: f"{id if id in plain else coded_name(id)}.html" for id in ids}


def _write_feedback(results: Results, pages: dict[str, str], folder: Path, cache: Cache) -> None:
    earlier = {path.name: path for path in folder.glob("*.html")}
    for learner in results.learners:
        page, path = cache.view(feedback_page, learner), earlier.pop(pages[learner.id], None)
        if not path or path.read_bytes() != page:
            replace_file(folder / pages[learner.id], page)
    for path in earlier.values():  # of learners who are no longer in the results
        if GENERATOR.encode() in path.read_bytes():
            path.unlink()
