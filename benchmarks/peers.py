"""The workload in four other graders' formats, and how each is run."""

import json
import re
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import nbformat
from timing import run
from workload import HEADER, Check, as_one_file, checks, submissions, write_class

from grader.writing import replace_file

FULL = len(checks())


def tests(template: str, checks: list[Check]) -> str:
    """The template is a test's first lines, in which {} stands for the check."""
    return "".join(template.format(one) + "; ".join(one.statements) + "\n" for one in checks)


class Peer:
    name: str
    packages: str
    class_size: int
    """The slow ones get a smaller class. Their time is the same for each further submission."""

    def __init__(self, cache: Path, work: Path) -> None:
        self.bin, self.folder = cache / self.name / "bin", work / self.name
        self.python = self.bin / "python"
        if not (ready := cache / self.name / "ready").exists():
            run(sys.executable, "-m", "venv", self.bin.parent)
            run(self.bin / "pip", "install", "numpy", *self.packages.split())
            ready.touch()
        self.learners = sorted(write_class(self.folder / "class", self.class_size, True).iterdir())
        self.prepare()

    def prepare(self) -> None:
        raise NotImplementedError

    def score(self, learner: Path, which: str = "every") -> float:
        raise NotImplementedError

    def right_ones(self, jobs: int) -> set[str]:
        """Grade the class."""
        with ThreadPoolExecutor(jobs) as pool:
            scores = pool.map(self.score, self.learners)
        return {learner.name for learner, score in zip(self.learners, scores) if score == FULL}


class Gradescope(Peer):
    name, packages, class_size = "gradescope-utils", "gradescope-utils==0.5.0", 200

    def prepare(self) -> None:
        """The tests are imported, so that Python compiles them only once."""
        for name, chosen in (("every", checks()), ("public", checks((None,)))):
            replace_file(
                self.folder / f"{name}.py",
                f"import unittest\nfrom lm import *\n{HEADER}"
                "from gradescope_utils.autograder_utils.decorators import weight\n"
                "class Checks(unittest.TestCase):\n"
                + tests("    @weight(1)\n    def test_{.name}(self): ", chosen),
            )
        replace_file(
            self.folder / "run_tests.py",
            "import sys, unittest\nsys.path.append('.')\n"
            "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
            "JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromName(sys.argv[1]))\n",
        )

    def score(self, learner: Path, which: str = "every") -> float:
        said = run(self.python, "../../run_tests.py", which, cwd=learner)
        return float(json.loads(said)["score"])


class Pytest(Peer):
    name, packages, class_size = "pytest", "pytest==9.2.0", 40

    def prepare(self) -> None:
        for name, chosen in (("every", checks()), ("public", checks((None,)))):
            text = f"from lm import *\n{HEADER}" + tests("def test_{.name}(): ", chosen)
            replace_file(self.folder / f"tests/test_{name}.py", text)

    def score(self, learner: Path, which: str = "every") -> float:
        options = ("-q", "--tb=short", "-p", "no:cacheprovider", f"../../tests/test_{which}.py")
        said = run(self.python, "-m", "pytest", *options, cwd=learner, check=False)
        return float(re.findall(r"(\d+) passed", said)[-1])


class Otter(Peer):
    name, packages, class_size = "otter", "otter-grader==7.0.0 ipykernel", 20
    GRADE = (
        "import sys; from concurrent.futures import ProcessPoolExecutor\n"
        "from otter.api import grade_submission\n"
        "def total(id):\n"
        "    return grade_submission(f'class/{id}/lm.py', 'autograder.zip', quiet=True).total\n"
        "if __name__ == '__main__':\n"
        "    print(*ProcessPoolExecutor(int(sys.argv[1])).map(total, sys.argv[2:]))\n"
    )

    def prepare(self) -> None:
        for name in {check.function for check in checks()}:
            own = [check for check in checks() if check.function == name]
            text = tests("@test_case(points=1)\ndef test_{0.name}({0.function}): ", own)
            head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
            replace_file(self.folder / f"tests/{name}.py", head + HEADER + text)
        replace_file(self.folder / "grade.py", self.GRADE)
        replace_file(self.folder / "lm.ipynb", nbformat.writes(nbformat.v4.new_notebook()))
        run(self.bin / "otter", "generate", cwd=self.folder)

    def right_ones(self, jobs: int) -> set[str]:
        ids = [learner.name for learner in self.learners]
        totals = run(self.python, "grade.py", jobs, *ids, cwd=self.folder).split()[-len(ids) :]
        return {id for id, total in zip(ids, totals) if float(total) == FULL}


class Nbgrader(Peer):
    name, packages, class_size = "nbgrader", "nbgrader==0.9.6", 20

    def prepare(self) -> None:
        replace_file(self.folder / "nbgrader_config.py", "c.CourseDirectory.course_id = 'lm'\n")
        texts = {id: as_one_file(own) for id, own in submissions(self.class_size).items()}
        replace_file(self.folder / "source/work/lm.ipynb", self._notebook(texts["s0000"]))
        for id, text in texts.items():
            replace_file(self.folder / f"submitted/{id}/work/lm.ipynb", self._notebook(text))
        run(self.bin / "nbgrader", "generate_assignment", "work", cwd=self.folder)

    def right_ones(self, jobs: int) -> set[str]:
        def grade(job: int) -> None:
            last_digits = "".join(map(str, range(job, 10, jobs)))
            options = ("work", "--force", "--student", f"s*[{last_digits}]")
            run(self.bin / "nbgrader", "autograde", *options, cwd=self.folder)

        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(grade, range(min(jobs, 10))))
        with closing(sqlite3.connect(self.folder / "gradebook.db")) as book:
            rows = book.execute(
                "SELECT student_id FROM submitted_assignment AS work "
                "JOIN submitted_notebook AS book ON book.assignment_id = work.id "
                "JOIN grade ON grade.notebook_id = book.id "
                f"GROUP BY student_id HAVING sum(auto_score) = {FULL}"
            )
            return {id for [id] in rows}

    @staticmethod
    def _notebook(answer: str) -> str:
        def cell(id: str, text: str, **kind: object) -> object:
            plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
            return nbformat.v4.new_code_cell(
                text, metadata={"nbgrader": plain | kind | {"grade_id": id}}
            )

        cells = [cell("answer", HEADER + answer, solution=True)]
        cells += [
            cell(one.name, "\n".join(one.statements), grade=True, locked=True, points=1)
            for one in checks()
        ]
        kernel = {"name": "python3", "display_name": "Python", "language": "python"}
        return str(
            nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))
        )
