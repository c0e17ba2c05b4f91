"""Late work, extensions, excuses, overrides of earlier attempts, and the list of changes."""

import itertools
import random
import re

import pytest
from support import COUNTING, KIT, PROBABILITIES, TIE, with_code, write

from grader.course.run import Request, run_class
from grader.errors import BadInput
from grader.reports import gradebooks
from grader.reports.summary import class_summary

WORK = {
    30: KIT.solution(PROBABILITIES),
    28: TIE,
    20: with_code(PROBABILITIES, "def most_likely(row):\n    return 1 / 0"),
}
LATE = '[late]\ndue = "2027-01-15 23:59"\nper_day = 10\n'
ON_TIME, A_DAY, THREE_DAYS = "15-23-59-40", "16-09-00-00", "18-09-00-00"


class Course:
    def __init__(self, root):
        self.root, self.out, self.numbers = root, root / "out", itertools.count(9000)
        self.settings("")
        self.rows("")

    def settings(self, text):
        write(self.root, {"course.toml": f"lessons = [2]\n{text}"})

    def rows(self, text):
        write(self.out, {"adjustments.csv": f"learner,exercise,value,reason\n{text}"})

    def run(self, files=None, roster=None, seed=1):
        download = files and write(self.root / f"d{next(self.numbers)}", files)
        given = {"settings": self.root / "course.toml"}
        if roster:
            given["roster"] = write(self.root, {"roster.csv": roster}) / "roster.csv"
        self.results, remarks = run_class(Request(self.out, download, (), given, {"seed": seed}))
        self.said = "\n".join(remarks)
        self.all = {one.id: one for one in self.results.learners}
        return self.results.learners[0]

    def blackboard(self, *attempts):
        name = "Homework 1_s001_attempt_2027-01-{}_" + PROBABILITIES + ".py"
        return self.run({name.format(time): WORK[worth] for time, worth in attempts})

    def canvas(self, worth, late=False, id=1111):
        name = f"learner{'_LATE' * late}_{id}_{next(self.numbers)}_{PROBABILITIES}.py"
        return self.run({name: WORK[worth]})

    def attempts(self, id):
        return sorted(path.name for path in (self.out / "handins" / id).iterdir())


@pytest.fixture
def course(warm_pool, tmp_path):
    return Course(tmp_path)


@pytest.mark.parametrize(
    ("rule", "rows", "attempts", "score", "late"),
    [
        ("", "", [(ON_TIME, 30)], 30, False),
        ("", "", [(THREE_DAYS, 30)], 21, True),
        ("most = 20", "", [(THREE_DAYS, 30)], 24, True),
        ("flat = 20", "", [(A_DAY, 30)], 21, True),
        ("cut_off_days = 2", "", [(THREE_DAYS, 30)], 0, True),
        ("grace_minutes = 600", "", [(A_DAY, 30)], 30, False),
        ("", "", [(ON_TIME, 28), (A_DAY, 30)], 28, True),
        ("", "", [(ON_TIME, 20), (A_DAY, 30)], 27, True),
        ("", "", [(ON_TIME, 30), (A_DAY, 20)], 30, True),
        ("", "", [(ON_TIME, 30), (THREE_DAYS, 30)], 30, False),
        ("", "", [(A_DAY, 30), (THREE_DAYS, 30)], 27, True),
        ("", "s001,due,2 days", [(THREE_DAYS, 30)], 27, True),
        ("", "s001,due,until 2027-01-18", [(THREE_DAYS, 30)], 30, False),
        ("", "s001,due,1/18/2027 8:59 AM", [(THREE_DAYS, 30)], 27, True),
        ("", "s001,due,18.01.2027 09:00", [(THREE_DAYS, 30)], 30, False),
        ("", "s001,late,0 days", [(THREE_DAYS, 30)], 30, False),
        ("", "s001,most_likely,10\ns001,total,plus 1", [(A_DAY, 20)], 28, True),
    ],
)
def test_the_late_rule(course, rule, rows, attempts, score, late):
    course.settings(LATE + rule)
    course.rows(rows)
    learner = course.blackboard(*attempts)
    assert (learner.score, learner.late) == (score, late)
    assert score == attempts[-1][1] or learner.adjustments[-1].after == score
    assert rows or "name no time zone" in course.said


def test_no_late_attempt_lowers_a_mark(course):
    course.settings(LATE)
    draw = random.Random(4)
    scores = [course.blackboard((ON_TIME, 20)).score]
    for day in range(16, 22):
        scores.append(course.blackboard((f"{day}-09-00-00", draw.choice([*WORK]))).score)
    assert scores == sorted(scores)


def test_a_learner_is_told_what_the_late_work_earned_where_an_earlier_mark_stands(course):
    course.settings(LATE)
    [adjustment] = course.blackboard((ON_TIME, 28), (THREE_DAYS, 30)).adjustments
    assert "the work shown here earns 21, with 30% off for 3 days late" in adjustment.reason
    assert adjustment.after == 28 and adjustment.reason.endswith("is higher, so it stands")


def test_a_time_with_a_zone_is_read_on_the_courses_clock(course):
    facts = "s{0}:\n  :submitters:\n  - :sid: s{0}\n  :created_at: 2027-01-16 0{0}:30:00.0 Z\n"
    files = {f"s{hour}/{PROBABILITIES}.py": WORK[30] for hour in (5, 6)}
    course.settings(LATE)
    with pytest.raises(BadInput, match="time_zone"):
        course.run(files | {"submission_metadata.yml": facts.format(5) + facts.format(6)})
    for rule in (LATE + 'time_zone = "America/Chicago"', LATE.replace("59", "59-06:00")):
        course.settings(rule)
        course.run()
        assert [one.score for one in course.all.values()] == [30, 27]


def test_a_flag_is_one_day_and_a_new_rule_grades_nothing_again(course):
    assert course.canvas(30, late=True).score == 30
    course.settings(LATE)
    assert course.run().score == 27
    assert "Graded 0 of 1" in course.said and "one day was counted for 1111" in course.said
    assert "1111 fell from 30/30 to 27/30: the late rule." in course.said
    course.rows("1111,due,2 days,Ill")
    assert course.run().score == 30 and "extension" in course.run().doubts[0]
    course.rows("1111,late,3 days")
    assert course.run().score == 21


def test_the_run_says_where_the_rule_cannot_be_applied(course):
    course.settings(LATE)
    assert course.run({f"{id}/{PROBABILITIES}.py": WORK[30] for id in "ab"}).score == 30
    assert "not applied to a, b" in course.said


@pytest.mark.parametrize(
    ("rows", "marks"),
    [
        ("a,total,+5\nb,total,-5", ["25/30", "23/30", "missing"]),
        ("a,total,Plus 5\nb,total,'+5", ["25/30", "30/30", "missing"]),
        ("everyone,most_likely,10\nb,most_likely,set 9", ["30/30", "29/30", "missing"]),
        ("everyone,2,plus 1", ["21/30", "29/30", "missing"]),
        ("team 1,total,minus 25", ["0/30", "3/30", "missing"]),
        ("everyone,most_likely,excused", ["20/20", "20/20", "missing"]),
        ("a,2,excused\nc,total,EX\neveryone,total,+1", ["excused", "29/30", "excused"]),
    ],
)
def test_rows_for_a_learner_a_group_and_the_class(course, rows, marks):
    course.rows(rows)
    files = {f"a/{PROBABILITIES}.py": WORK[20], f"b/{PROBABILITIES}.py": WORK[28]}
    course.run(files, roster="id,group\na,Team 1\nb,Team 1\nc,")
    found = course.all.values()
    assert [x.status if x.score is None else f"{x.score}/{x.max_score}" for x in found] == marks


@pytest.mark.parametrize("row", ["most_likely,excused", "due,2 days", "total,plus 1"])
def test_a_row_for_everyone_adjusts_nobody_who_has_no_mark(course, row):
    course.rows(f"everyone,{row}")
    course.run({f"a/{PROBABILITIES}.py": WORK[20]}, roster="id\na\nc")
    first, second, *_ = class_summary(course.results, [], course.out)
    assert first.text.endswith("adjusted") and second.text.split() == ["c", "missing"]
    report = (course.out / "report.html").read_text("utf-8")
    assert "graded, adjusted" in report and "missing, adjusted" not in report


def test_exports_scale_by_each_maximum_and_know_the_excused(course):
    course.canvas(20), course.canvas(20, id=2222)
    course.rows("1111,most_likely,excused\n2222,total,excused")
    course.run()
    books = {
        "canvas": "Student,ID,Section,HW (1)\nPoints Possible,,,50\nA,1111,x,\nB,2222,x,\n",
        "moodle": "Identifier,ID number,Grade,Maximum Grade\nP 1,1111,,50\nP 2,2222,,50\n",
    }
    write(course.root, books)
    for platform, expected in (("canvas", ["50.00", "EX"]), ("moodle", ["Grade", "50.00"])):
        book = getattr(gradebooks, f"read_{platform}")(course.root / platform, None)
        upload = gradebooks.fill(book, course.results.learners, platform).content.decode()
        assert [row.split(",")[-1] for row in upload.splitlines()[-2:]] == expected


@pytest.mark.parametrize(("points", "mark"), [("most_likely", (20, 20)), ("default", (0, 0))])
def test_an_exercise_may_be_worth_nothing(course, points, mark):
    course.settings(f"[points]\n{points} = 0")
    learner = course.canvas(20)
    assert (learner.score, learner.max_score) == mark
    assert learner.exercises[-1].status != "passed"


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize(("row", "score"), [("most_likely,5", 30), ("2,25", 30), ("total,0", 0)])
def test_a_raise_never_lowers_mended_work_and_a_lowering_stays(course, row, score, is_named):
    course.canvas(20)
    course.rows(f"1111,{row},Why,{course.attempts('1111')[0] * is_named}")
    assert not course.run().doubts
    learner = course.canvas(30)
    assert learner.score == score and "earlier attempt" in learner.doubts[0]
    course.rows(f"1111,most_likely,set 5,Why,{course.attempts('1111')[1]}")
    assert course.run().score == 25 and not course.run().doubts


def test_a_plus_that_a_spreadsheet_dropped_needs_a_look(course):
    course.rows("1111,total,5")
    assert "plus 5" in course.canvas(28).doubts[0]


def test_a_fall_needs_a_look_whatever_was_run_before(course):
    course.canvas(30)
    [doubt] = course.canvas(20).doubts
    assert "from 30" in doubt and "fell from 30/30 to 20/30: a new attempt." in course.said
    for name in ("store.sqlite", "results.json", ".last-run.json"):
        (course.out / name).unlink()
    assert course.run().doubts == [doubt] and "changed since" not in course.said


def test_changes_are_listed_with_their_causes_and_falls_first(course):
    course.canvas(20), course.canvas(28, id=2222)
    course.rows("1111,total,plus 2\n2222,total,-50%")
    course.run(seed=2)
    assert (course.out / "changes.txt").read_text().splitlines() == [
        "2222 fell from 28/30 to 14/30: an adjustment.",
        "1111 went from 20/30 to 22/30: an adjustment.",
    ]
    course.settings("[points]\nmost_likely = 20")
    course.run(seed=2)
    assert "22/30 to 22/40: the points." in course.said
    course.run(seed=2)
    assert "changed since" not in course.said


def test_a_lesson_that_was_on_time_pays_nothing_for_a_late_one(course):
    write(course.root, {"course.toml": f"lessons = [1, 2]\n{LATE}"})
    first = {f"learner_1111_100_{COUNTING}.py": KIT.solution(COUNTING)}
    course.run(first)
    assert [one.score for one in course.canvas(30, late=True).lessons] == [30, 27]


@pytest.mark.parametrize(
    ("settings", "row", "words"),
    [
        ("", "everyone,total,5", "line 2: For everyone, write `plus 5`"),
        ("", "1111,total,5,Why,009-00000000", "line 2: 1111 has no attempt"),
        ("", "1111,late,2 days", "line 2: The settings have no"),
        (LATE, "1111,due,1/2/2027", "line 2: The value 1/2/2027 could be 2 Jan.* or 1 Feb"),
        ("[late]\nper_day = 0.1", "", "line 3"),
        ("[late]\nmost = 5\ndue = '1/2/2027'", "", "line 4"),
        ("[late]\ndue = '2027-01-15 23.59'", "", "line 3"),
        ("[late]\ntime_zone = 'Nowhere'", "", "line 3"),
        ("[late]\nperday = 1", "", "line 3"),
    ],
)
def test_a_bad_row_or_setting_is_named_by_its_line(course, settings, row, words):
    course.settings(settings)
    course.rows(row)
    with pytest.raises(BadInput, match=words):
        course.canvas(30)


GRADESCOPE = """\
submission_1:
  :submitters:
  - {":name": Learner A, ":sid": "1104", ":email": a@example.org}
  - {":name": Learner B, ":sid": "1106", ":email": b@example.org}
  :created_at: 2027-01-15 10:00:00.000000000 Z
"""


@pytest.mark.parametrize(
    ("group", "folder", "others", "roster"),
    [
        ("1104 + 1106", "submission_1", {"submission_metadata.yml": GRADESCOPE}, None),
        ("red", "red", {}, "id,group\n1104,red\n1106,red\n"),
    ],
)
def test_a_groups_appeal_is_settled_for_every_member(course, group, folder, others, roster):
    course.run({f"{folder}/{PROBABILITIES}.py": WORK[28]} | others, roster)
    for page in ("report.html", "instructor/1104.html", "feedback/1106.html"):
        assert re.search(
            f"[Gg]roup:? (<b>)?{re.escape(group)}", (course.out / page).read_text("utf-8")
        )
    page = (course.out / "instructor/1104.html").read_text("utf-8")
    for row, marks in zip(
        re.findall('class="row">(.*?)<', page)[:2], [[30, 30], [30, 28]], strict=True
    ):
        course.rows(row)
        course.run()
        assert [one.score for one in course.all.values()] == marks


@pytest.mark.parametrize(
    "path",
    [f"{x}/{PROBABILITIES}.py" for x in (".work", ".a/b", "grader", "docs", "scripts")]
    + [".work/homework.py", "docs/homework.py"],
)
def test_work_in_a_folder_that_is_not_read_needs_a_look(course, path):
    clone = {f"exercises/{PROBABILITIES}.py": KIT.stub(PROBABILITIES), "grader/__init__.py": ""}
    clone |= {f"{x}/{PROBABILITIES}.py": WORK[28] for x in (".grade", "demos", "grader/builtin")}
    works = {
        "alone": {path: WORK[30]},
        "clone": clone | {path: WORK[30]},
        "idle": clone,
        "spare": clone | {path: WORK[30], f"exercises/{PROBABILITIES}.py": WORK[28]},
    }
    course.run({f"{id}/{name}": text for id in works for name, text in works[id].items()})
    assert (course.all["idle"].score, course.all["spare"].score) == (0, 28)
    assert course.all["clone"].status == "needs_review"
    assert f"{path} is in a folder that is not read" in course.all["clone"].exercises[0].message
    assert course.all["alone"].status != "missing"
