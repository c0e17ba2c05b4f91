"""Write a class's reports into its output folder."""

from pathlib import Path

import msgspec

from grader.reports.spreadsheet import grades_csv
from grader.result import Results
from grader.writing import replace_file


def write_outputs(results: Results, folder: Path) -> None:
    replace_file(folder / "results.json", msgspec.json.encode(results))
    replace_file(folder / "grades.csv", grades_csv(results))
