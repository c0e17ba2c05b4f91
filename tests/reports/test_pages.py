"""Each learner's two pages, and what the class report makes of a class."""

import html
import re
import subprocess
from urllib.parse import unquote

import pytest
from misbehaving import RIGHT, inside
from msgspec.structs import replace
from support import KIT, PROBABILITIES, grade, program, results_in, solved, with_code, write

from grader.course.marking import Dossier
from grader.course.outputs import Outputs
from grader.diagnose.wording import HIDDEN, STOPPED
from grader.intake.matching import IN_SOLUTIONS
from grader.judge.cache import Cache
from grader.reports import insights
from grader.reports.learner_pages import both_pages, separated
from grader.reports.listings import listings
from grader.reports.pages import overview_page
from grader.reports.terminal import as_text, explanation, remedy
from grader.result import ExerciseResult, Results, Suspect, learner_result, lesson_result
from grader.runtime.failures import ADVICE
from grader.runtime.source import Cell, Source
from grader.submission import Submission

FOR_INSTRUCTORS = r"adjustments\.csv|--time-limit|--budget|--memory-limit"
LONG_ROWS = (
    "def normalize(row):\n    total = sum(row.values())\n    return {k: v / 7 for k in row}\n"
)
ODD = "def most_likely(row):\n    return 'zzz'  # {}\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, file = tmp_path_factory.mktemp("pages"), f"{PROBABILITIES}.py"
    normalize = KIT.exercise("normalize")
    checks = [KIT.check(normalize, index, seed) for index in range(3) for seed in (None, "small")]
    public = [case.args[0] for check in checks for case in check.cases]
    files = solved(PROBABILITIES, folder="right/") | {
        f"learns/{file}": inside(f"if row in {public}:\n {RIGHT}").text,
        f"raises/{file}": LONG_ROWS,
        f"loops/{file}": inside("while True: pass").text,
        f"odd1/{file}": with_code(PROBABILITIES, ODD.format("</pre><img src=x>")),
        f"odd2/{file}": with_code(PROBABILITIES, ODD.format("<!--looks-->")),
        f"twice/a/{file}": LONG_ROWS,
        f"twice/b/{file}": ODD,
    }
    write(folder / "class", files)
    summary = {"GITHUB_STEP_SUMMARY": str(folder / "summary.md")}
    flags = ("--out", "out", "-l", 2, "--seed", 5, "--time-limit", 0.3)
    done = grade("class", "class", *flags, cwd=folder, env=summary)
    write(folder, {"log": done.stdout + done.stderr})
    return folder


def text_of(path):
    return html.unescape(path.read_text("utf-8"))


def test_a_hidden_case_is_on_the_instructors_page_alone(folder):
    page = text_of(folder / "out/instructor/learns.html")
    argument = re.search(r"Hidden case that fails.*?<pre>normalize\((.*?)\)</pre>", page)[1]
    others = [folder / "log", folder / "summary.md", *folder.glob("out/feedback/*")]
    others += [folder / "out" / name for name in ("results.json", "junit.xml", "report.html")]
    assert len(argument) > 10
    assert not [path for path in others if argument in text_of(path) or "withheld" in text_of(path)]


def test_git_ignores_the_instructors_pages_whatever_the_folders_own_list_says(folder, tmp_path):
    write(
        tmp_path, {f"instructor/{x.name}": x.read_bytes() for x in folder.glob("out/instructor/*")}
    )
    git = [program("git"), "-C", tmp_path]
    subprocess.run([*git, "init", "-q"], check=True)
    assert subprocess.check_output([*git, "status", "--porcelain"]) == b""


def test_advice_for_the_instructor_is_on_their_page_alone(folder):
    assert not [x for x in folder.glob("out/feedback/*") if re.search(FOR_INSTRUCTORS, text_of(x))]
    assert "--time-limit" in text_of(folder / "out/instructor/loops.html")
    assert re.search("Needs a look.*pick one in", text_of(folder / "out/instructor/twice.html"))


def test_each_message_about_a_limit_has_its_remedy_apart():
    messages = [STOPPED[why] for why in ("slow", "asleep", "memory", "budget")]
    for message in [*messages, HIDDEN["ungraded"], ADVICE[MemoryError], IN_SOLUTIONS]:
        assert re.search(FOR_INSTRUCTORS, remedy(message))
        assert not re.search(FOR_INSTRUCTORS, message)


def test_feedback_marks_the_line_and_names_what_is_left(folder):
    page = text_of(folder / "out/feedback/raises.html")
    assert '<mark data-n="3">    return {k: v / 7' in page
    assert "most_likely" in page.partition("Not attempted")[2]
    raw = (folder / "out/feedback/odd1.html").read_text("utf-8")
    assert "&lt;img src=x" in raw and not re.search("<img|<script", raw)


def test_every_link_leads_somewhere(folder):
    for page in [folder / "out/report.html", *folder.glob("out/instructor/*.html")]:
        links = re.findall(r'href="([^"#]+)"', page.read_text("utf-8"))
        assert links and all((page.parent / unquote(link)).exists() for link in links)


def test_the_row_to_paste_settles_an_appeal_and_other_pages_stay(folder):
    out = folder / "out"
    row = re.search(r'class="row">(.*?)<', text_of(out / "instructor/odd2.html"))[1]
    assert (out / "handins/odd2" / row.split(",")[4]).is_dir()
    write(out, {"adjustments.csv": f"learner,exercise,value,reason,attempt\n{row}\n"})
    before = {path: path.stat().st_mtime_ns for path in out.glob("*/*.html")}
    grade("class", "--out", out)
    assert results_in(out)["odd2"]["score"] == 30
    assert {x.name for x, time in before.items() if x.stat().st_mtime_ns != time} == {"odd2.html"}
    assert "Full marks given, 10/10" in text_of(out / "feedback/odd2.html")


def test_failures_that_behave_alike_are_grouped(folder):
    [group] = [x for x in text_of(folder / "out/report.html").split('"mistake"') if "alike" in x]
    assert re.findall(r"instructor/(\w+)", group.partition("</details>")[0]) == ["odd1", "odd2"]


def exercise(status, score, max_score=10, name="f", **more):
    return ExerciseResult(name=name, status=status, score=score, max_score=max_score, **more)


def learner(id, *exercises):
    return learner_result(id, [lesson_result("one", "one.py", [*exercises], [])], [], True)


@pytest.mark.parametrize(
    ("one", "words"),
    [
        (exercise("wrong", 10), "Full marks given, 10/10"),
        (exercise("wrong", 0, 0), "Wrong, not for points"),
        (exercise("wrong", 3, 5, question="Why?", answer="So."), "Marked, 3/5"),
        (exercise("ungraded", None, 5, question="Why?", answer="So."), "Not marked yet"),
    ],
)
def test_a_verdict_never_contradicts_its_points(one, words):
    assert words in as_text(explanation(None, one))
    pages = separated(both_pages(learner("a", one), {}, {}, [], "a.html").encode())
    assert [words in page.decode() for page in pages] == [True, True]


def test_hardest_counts_those_who_tried_apart():
    states = [("passed", 10), ("wrong", 0), ("todo", 0), ("missing", 0), ("excused", 0, 0)]
    free = exercise("passed", 0, 0, "g")
    results = Results(seed=1, learners=[learner(x[0], exercise(*x), free) for x in states])
    assert insights.hardest(results) == [("f", 0.5, 1, 2, 2)]
    assert "10/10" in overview_page(results, {x[0]: "" for x in states})


def test_every_reason_for_a_look_is_given():
    one = learner("a", *(exercise("ungraded", None, name=x, message=f"{x}!") for x in "fg"))
    one.doubts = ["Whose?"]
    assert insights.own_looks(one) == ["f: f!", "g: g!", "Whose?"]


def test_a_listing_keeps_line_numbers_and_finds_a_helper_in_another_cell():
    text = 'x = 1\ndef f(a):\n    """One.\n\n    Two.\n    """\n    return g(a)\n\ny = 2'
    source = Source("one.ipynb", (Cell("def g(a):\n    return 1 / a", 1), Cell(text, 4)))
    result = learner("a", exercise("error", 0, suspect=Suspect("one.ipynb", 2, 1)))
    own, helper = listings(result, Submission(id="a", modules={"one": source}))["one.f"]
    assert [number for number, _ in own.lines] == [2, 3, 6, 7]
    assert (helper.place, helper.suspect, len(helper.lines)) == ("one.ipynb, cell 1", 2, 2)


@pytest.mark.parametrize(
    "middle",
    ["# a comment", "    b = '''a\nb'''", "    b = [\n1,\n]", "    b = 1 + \\\n2", "    b = ("],
)
def test_a_listing_goes_on_past_a_line_at_the_margin_and_no_further(middle):
    function = f"def f(a):\n{middle}\n    return a"
    source = Source("one.py", (Cell(f"{function}\n\n# Next\ndef g():\n    pass"),))
    work = Submission(id="a", modules={"one": source})
    [own] = listings(learner("a", exercise("wrong", 0)), work)["one.f"]
    assert "\n".join(text for _, text in own.lines) == function


def test_a_listing_begins_at_its_own_decorators():
    function = "@memo\n@functools.lru_cache(maxsize=2)\ndef f(a):\n    return a"
    source = Source("one.py", (Cell(f"@other\ndef g(): pass\n{function}\n"),))
    work = Submission(id="a", modules={"one": source})
    [own] = listings(learner("a", exercise("wrong", 0)), work)["one.f"]
    assert own.lines == [*enumerate(function.split("\n"), 3)]


def test_a_reason_that_needs_the_whole_class_reaches_the_page_and_leaves_it(tmp_path):
    one, page = learner("a", exercise("passed", 10)), tmp_path / "instructor/a.html"
    dossier = Dossier(one, Submission(id="a"), [], [], {})
    for doubts in (["Found late."], []):
        outputs = Outputs(tmp_path, ["a"], Cache(KIT))
        outputs.add(dossier)
        outputs.finish(Results(seed=1, learners=[replace(one, doubts=doubts)]))
        assert ("Found late." in text_of(page)) == bool(doubts)


def test_an_attempt_is_shown_as_late_by_the_rule_and_not_by_the_flag_alone(tmp_path):
    write(
        tmp_path,
        solved(PROBABILITIES, folder="class/a/") | solved(PROBABILITIES, folder="class/b/"),
    )
    write(tmp_path, {"out/adjustments.csv": "learner,exercise,value\na,late,2 days\n"})
    write(tmp_path, {"course.toml": "[late]\nper_day = 10\n"})
    grade("class", "class", "--out", "out", "-l", 2, "--settings", "course.toml", cwd=tmp_path)
    assert [">late<" in text_of(tmp_path / f"out/instructor/{x}.html") for x in "ab"] == [
        True,
        False,
    ]
