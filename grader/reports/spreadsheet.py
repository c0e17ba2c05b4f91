"""grades.csv: a row for each learner and a column for each exercise."""

import csv
import io
import re

from grader.reports.text import one_line
from grader.result import Results

# A spreadsheet set to semicolons starts a new cell at each one, even inside our quotes.
FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


def as_cell(text: str) -> str:
    return FORMULA.sub(r"\1'", one_line(text))


def grades_csv(results: Results) -> bytes:
    file = io.StringIO()
    lessons = results.learners[0].lessons
    columns = [f"{lesson.id}.{e.name}" for lesson in lessons for e in lesson.exercises]
    csv.writer(file).writerow(
        ["id", "name", "status", "late", "score", "max_score", "adjusted", *columns]
    )
    rows = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for learner in results.learners:
        scores = [None if learner.status == "missing" else e.score for e in learner.exercises]
        who = [as_cell(learner.id), as_cell(learner.name), learner.status]
        late = "late" if learner.late else ""
        adjusted = as_cell(" ".join(map(str, learner.adjustments)))
        rows.writerow([*who, late, learner.score, learner.max_score, adjusted, *scores])
    return file.getvalue().encode("utf-8-sig")  # Excel needs the mark to read accents
