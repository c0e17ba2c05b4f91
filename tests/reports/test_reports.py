"""The views of a class's record. In each, a learner's text stays text."""

import os
import re
from xml.etree import ElementTree

import msgspec
import pytest
from misbehaving import RIGHT, inside
from support import KIT, PROBABILITIES, TIE, grade, program, solved, submission, write

from grader.course.outputs import page_names
from grader.reports.platforms import LIMIT, add_to_job_summary, class_markdown
from grader.result import Results

HOSTILE = "<img src=x onerror=document.title=1>|[a](b)\x1b[31m##[error]"
SHOUTS = (
    f"print({HOSTILE!r} + '\\n::error::x\\0'); raise ValueError('\\n  ::error::' + {HOSTILE!r})"
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    files = solved(PROBABILITIES, folder="s10/") | {f"s{n}/{PROBABILITIES}.py": TIE for n in (2, 9)}
    write(folder / "class", files | {f"shouts/{PROBABILITIES}.py": inside(SHOUTS).text})
    write(folder, {"roster.csv": f"id,name\nshouts,{HOSTILE}\n::warning::../{HOSTILE},=1+1\n"})
    command = (
        "class",
        "class",
        "--out",
        "out",
        "-l",
        2,
        "--roster",
        "roster.csv",
        "--seed",
        987654321,
    )
    done = grade(*command, cwd=folder, env={"GITHUB_STEP_SUMMARY": str(folder / "summary.md")})
    (folder / "log").write_text(
        done.stdout + grade("check", folder / "class/shouts").stdout, "utf-8"
    )
    return folder


def test_no_escape_or_workflow_command_reaches_the_log(graded):
    log = (graded / "log").read_text(encoding="utf-8")
    assert "error" in log
    assert not re.search(r"^\s*::|##\[|\x1b|\0", log, re.MULTILINE)


def test_junit_parses_and_its_counts_hold(graded):
    suites = ElementTree.parse(graded / "out/junit.xml").getroot()
    names = [case.get("name") for case in suites.iter("testcase")]
    assert len(set(names)) == len(names) == 15
    for suite in suites:
        assert int(suite.get("failures")) == len(suite.findall("*/failure"))
    assert "<img" in suites.find("*/*/error").text


def test_the_job_summary_holds_no_markup_of_a_learners(graded):
    summary = (graded / "summary.md").read_text(encoding="utf-8")
    assert "tie-by-insertion-order" in summary and "img src" in summary
    assert not re.search(r"<|\]\(|\x1b", summary)


def test_the_job_summary_keeps_within_its_limit(graded, tmp_path, monkeypatch):
    results = msgspec.json.decode((graded / "out/results.json").read_bytes(), type=Results)
    results.learners *= 4000
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(write(tmp_path, {"s": "x" * 1000}) / "s"))
    add_to_job_summary(class_markdown(results))
    assert LIMIT - 1000 < (tmp_path / "s").stat().st_size <= LIMIT


def test_feedback_is_about_one_learner_and_gives_a_public_example(graded):
    assert len(list((graded / "out/feedback").iterdir())) == 5
    page = (graded / "out/feedback/s2.html").read_text(encoding="utf-8")
    assert "most_likely({&#39;b&#39;: 2, &#39;a&#39;: 2})" in page
    assert not re.search("s9|s10|shouts|987654321", page.partition("<h1>")[2])


def test_a_hidden_failure_gets_a_public_example_where_there_is_one(judge):
    checks = [KIT.check(KIT.exercise("normalize"), index, None) for index in range(3)]
    public = [case.args[0] for check in checks for case in check.cases]
    text = inside(f"if row in {public}:\n {RIGHT}").text
    [result, *_] = judge.grade(submission(**{PROBABILITIES: text}), [PROBABILITIES]).exercises
    more = KIT.check(KIT.exercise("normalize"), 0, "small").cases
    assert result.failure.call in [f"normalize({case.args[0]})" for case in more]


def test_file_names_are_safe_and_distinct():
    ids = ["../x", "..", "CON", "aux.txt", "a", "A", "学生", "学", "x" * 300, "-rf", "007"]
    names = page_names(ids)
    assert len({name.lower() for name in names.values()}) == len(ids)
    assert all(re.fullmatch(r"\w[\w~.-]{0,70}", name) for name in names.values())
    assert (names["007"], names["CON"][:4]) == ("007.html", "CON~")


def test_the_report_in_a_browser(graded):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(
            executable_path=program("chromium"), args=quiet
        ).new_page()
        page.goto((graded / "out/report.html").as_uri())

        def column(number):
            return page.locator(f"#learners td:nth-child({number})").all_inner_texts()

        page.click("#learners >> text=Score")
        assert column(4) == ["", "20", "28", "28", "30"]
        page.click("#learners >> text=Score")
        assert column(4) == ["30", "28", "28", "20", ""]
        page.click("#learners button >> text=/^Id$/")
        assert column(1)[1:] == ["s2", "s9", "s10", "shouts"]
        page.click("#learners >> text=most_likely")
        assert column(1)[1:3] == ["s2", "s9"]
        assert any(name.startswith("<img src=x") for name in column(2))
        assert (page.title(), page.locator("img").count()) == ("Class report", 0)
        page.click("#learners a >> text=shouts")
        assert "<img src=x" in page.inner_text("article")
        assert page.locator("img").count() == 0
        assert os.path.basename(page.url) == "shouts.html"
