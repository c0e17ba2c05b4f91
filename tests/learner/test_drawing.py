"""The demos as HTML, made natively."""

import re
from contextlib import closing
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from rich.panel import Panel
from support import KIT, ROOT, solved, write

from grader.errors import BadInput
from grader.intake.attempts import work_in
from grader.kit.live import KitModules
from grader.learner.demos import RECORDED, Reference, draw, find_demo, options_of
from grader.learner.drawing import Page, demo_page
from grader.publish.needs import demo_needs
from grader.runners.base import Limits
from grader.runners.processes import start_runner

RECORDINGS = [path.stem for path in sorted((ROOT / RECORDED).glob("*.html"))]
AWKWARD = "<script>\"'&amp;</p>\x1b\u202e]]><img src=x>猫"
PICTURES = KitModules(ROOT).load(ROOT / "demos/pictures.py")


def text_of(html):
    """It must be well formed, and need nothing that the page's policy forbids."""
    tree = ElementTree.fromstring(f"<div>{html}</div>")
    for element in tree.iter():
        assert element.tag not in ("script", "style", "img")
        assert not [name for name in element.attrib if re.match("style|on|src|href", name)]
        assert not re.search(r"\b(nan|inf)\b", " ".join(element.get(x, "") for x in SIZES))
    for picture in tree.findall(".//figure/svg"):
        assert picture.get("aria-label")
    text = "".join(tree.itertext())
    assert text.replace("\n", "").isprintable()
    return text


SIZES = ("x", "y", "width", "points", "cx", "cy", "fill-opacity")


def page_of(*objects):
    page = Page()
    for one in objects:
        page.print(one)
    return page.html()


@pytest.mark.parametrize("id", [id for id in KIT.ids if id not in RECORDINGS])
def test_a_demo_is_well_formed_pictures_even_on_an_awkward_corpus(id):
    demo, page = find_demo(KIT, id), Page()
    options = {"corpus": AWKWARD * 6} if "corpus" in options_of(demo) else {}
    draw(demo, Reference(KIT, id), options, page)
    html = page.html()
    assert not re.search(r"--[a-z]", text_of(html))
    assert "<svg" in html and "<pre" not in html


@pytest.mark.parametrize("id", RECORDINGS)
def test_a_recording_says_so_and_is_in_no_handout(id):
    html = demo_page(None, KIT, None, id, False)
    assert "were recorded" in (text := text_of(html)) and f"grade demo {id}" in text
    assert "<svg" in html and not re.search(r"--[a-z]|def ", text)
    assert not [path for path in demo_needs(ROOT, [id]) if path.suffix == ".html"]


@pytest.mark.parametrize(
    "picture",
    [
        lambda x: x,
        lambda x: Panel(x),
        lambda x: PICTURES.heading(PICTURES.escaped(x), ""),
        lambda x: PICTURES.table([x], [[x]]),
        lambda x: PICTURES.bars([x, x, x], [-1, float("inf"), float("nan")]),
        lambda x: PICTURES.distributions([x], {x: [0.5]}),
        lambda x: PICTURES.heat_map([[1, float("nan")]], [x], [x, x]),
        lambda x: PICTURES.curves({x: ([1, 2], [3, float("inf")])}, x, x),
        lambda x: PICTURES.passage(x, x),
    ],
)
def test_awkward_text_stays_text(picture):
    text = text_of(page_of(picture(AWKWARD)))
    assert "<script>\"'&amp;</p>" in text and "]]><img src=x>猫" in text


def test_bars_and_curves_are_to_scale():
    bars = ElementTree.fromstring(page_of(PICTURES.bars("abc", [3, -1, 1])))
    places = [(bar.get("x"), bar.get("width")) for bar in bars.iter("rect")]
    assert places == [("25.00%", "75.00%"), ("0.00%", "25.00%"), ("25.00%", "25.00%")]
    plot = ElementTree.fromstring(page_of(PICTURES.curves({"a": ([0, 1, 4], [2, 4, 3])}, "x", "y")))
    assert plot.find(".//polyline").get("points") == "0.0,100.0 25.0,0.0 100.0,50.0"


def other_kit(folder, code):
    write(folder, {"demos/one.py": code})
    return demo_page(None, SimpleNamespace(root=folder), None, "one", True)


def test_a_demo_that_knows_nothing_of_the_page_keeps_its_order_and_layout(tmp_path):
    code = (
        "def demo(console):\n"
        "    console.print('a < b')\n"
        "    print('plain')\n"
        "    console.print('x   1')\n"
        "    console.print('half ', end='')\n"
        "    console.print('a line')\n"
        "    console.print('The end.')\n"
    )
    shown = "<p>a &lt; b</p>\n<pre>plain\nx   1\nhalf a line</pre>\n<p>The end.</p>\n"
    assert other_kit(tmp_path, code) == shown


@pytest.mark.parametrize("code", ["import absent", "def demo():\n    import absent"])
def test_a_package_that_the_page_lacks_is_named(tmp_path, code):
    with pytest.raises(BadInput, match=r"needs absent, .* `grade demo one`"):
        other_kit(tmp_path, code)


def test_it_runs_the_learners_code_once_that_is_solved(tmp_path):
    first, second = KIT.lesson_id("1"), KIT.lesson_id("2")
    work = work_in(write(tmp_path, solved(first) | {f"{second}.py": KIT.stub(second)})).read(KIT)
    with closing(start_runner(Limits())) as runner:
        own, ours = (demo_page(work, KIT, runner, first, x) for x in (False, True))
        assert own == ours and "fills 31 of the table's 225 cells" in text_of(own)
        with pytest.raises(BadInput, match=r"First solve normalize[^-]*$"):
            demo_page(work, KIT, runner, second, False)
