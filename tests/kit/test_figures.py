"""A lesson's text as HTML, and its drawings as SVG."""

import ast
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from grader.kit.text import blocks
from grader.reports.figures import figure_svg
from grader.reports.lesson_text import lesson_html

SOLUTIONS = Path(__file__).parents[2] / "solutions"


def parts(drawing):
    svg = ElementTree.fromstring(figure_svg(drawing, "a caption."))
    paths = {path.get("class"): path.get("d") for path in svg.iter("path")}
    return paths, [text.text for text in svg.iter("text")]


def test_an_arrow_runs_from_a_box_to_its_word():
    paths, words = parts("+---+\n| a |--> b\n+---+")
    assert words == ["a", "b"]
    assert paths["boxes"] == "M0 0L36 0L36 36L0 36Z"
    assert "M36 18L57.6 18" in paths["lines"]
    assert paths["heads"] == "M66.6 18L57.6 22L57.6 14Z"


@pytest.mark.parametrize("drawing", ["<--", "-->", "^\n|", "|\nv", "--+\n  v", "  ^\n--+"])
def test_an_arrow_points_any_way(drawing):
    paths, words = parts(drawing)
    assert paths["heads"].count("Z") == 1 and not words


def test_a_loop_that_is_open_is_no_box():
    assert not parts("+--+\n|\n+--+")[0]["boxes"]


@pytest.mark.parametrize(
    "drawing",
    ["a - b + c", "top-k, -1, --seed", "a < b > c", "P(b | a)\nP(c | a)", "a | b\nc | d", "v ^"],
)
def test_text_is_not_taken_for_a_line(drawing):
    paths, words = parts(drawing)
    assert words == drawing.split("\n") and not any(paths.values())


@pytest.mark.parametrize("label", ["  a very", " x^2", "P(b| a)", " a + b", "  ave"])
def test_text_that_meets_a_line_stays_whole(label):
    bar = " " * re.search(r"[v^|+]", label).start() + "|"
    assert parts(f"{label}\n{bar}\n------\n{bar}\n{label}")[1] == [label.strip()] * 2


def test_no_stroke_of_a_lesson_is_left_as_text():
    texts = [ast.get_docstring(ast.parse(x.read_bytes())) for x in SOLUTIONS.glob("ex*.py")]
    drawings = [block.text for x in texts for block in blocks(x) if block.kind == "figure"]
    left = [word for drawing in drawings for word in parts(drawing)[1]]
    assert left and not [x for x in left if re.fullmatch(r"[-+|<>^v ]+", x)]


def test_a_line_never_ends_inside_an_index_or_after_a_minus_sign():
    html = lesson_html("Title\n\nTake -log of p[i,\nj], not top-k or `x[0, 1]`.")
    assert re.findall('"unbroken">([^<]*)', html) == ["-log", "[i,\nj]"]
    assert "<code>x[0, 1]</code>" in html


def test_an_authors_text_stays_text():
    mark = '<i x="y">&amp;'
    places = ["{}", "{}\n---", "`{}`", "- {}", "1. {}", "    {}", "Predict: {}", "Answer: {}"]
    text = "\n\n".join([*places, "    a < b    (1)", "    {}\n    Figure: {}"]).replace("{}", mark)
    page = ElementTree.fromstring(f"<main>{lesson_html(text)}</main>")
    assert "".join(page.itertext()).count(mark) == text.count(mark)
    assert mark in page.find("figure/svg").get("aria-label")
    assert not [x for x in page.iter() if x.tag == "i" or "style" in x.attrib]
