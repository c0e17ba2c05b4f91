"""The page, as a learner uses it in a real browser."""

import json
import shutil
import zipfile

import pytest
from playwright.sync_api import expect
from support import ROOT, checked

LESSON = "ex01_counting"
STUB = (ROOT / f"exercises/{LESSON}.py").read_text("utf-8")
SOLUTION = (ROOT / f"solutions/{LESSON}.py").read_text("utf-8")
RIGHT = "return {symbol: text.count(symbol) for symbol in text}"
WRONG = "return sorted(set(text[1:]))"
MARKUP = "<img src=x onerror=alert(1)>"
FILL = """() => {
    for (let size = 1 << 22, key = 0; size; key++)
        try { localStorage.setItem(key, "x".repeat(size)) } catch { size >>= 1 }
}"""

expect.set_options(timeout=60_000)


@pytest.fixture
def without_python(page):
    """Editing and saving must not need it, and its start is what takes time."""
    page.context.route("**/worker.js", lambda route: route.abort())


def with_bodies(*bodies):
    text = STUB
    for body in bodies:
        text = text.replace("raise NotImplementedError", body, 1)
    return text


def paste(page, text):
    page.locator(".cm-content").press("Control+a")
    page.evaluate(
        """text => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }""",
        text,
    )


def type_at_the_top(page, text):
    page.locator(".cm-content").press("Control+Home")
    page.keyboard.type(f"{text}\n")


def sees(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def download(page):
    with page.expect_download() as waiting:
        press(page, "Download")
    assert waiting.value.suggested_filename == "submission.zip"
    return waiting.value


def warns_before_leaving(page):
    return not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_a_lesson_from_the_map_to_a_pass(page, address):
    asked, errors = [], []
    page.context.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda said: said.type == "error" and errors.append(said.text))
    page.goto(address)
    expect(page.locator("#lessons .number").nth(9)).to_have_text("0")
    page.get_by_role("link", name="Start").click()
    sees(page, "#text", "A language model guesses")
    sees(page, "#editor", "def count_symbols")
    expect(page.locator("#editor")).not_to_contain_text("A language model guesses")

    paste(page, with_bodies(RIGHT, WRONG))
    sees(page, "#spoken", "10 of 30 points. vocabulary: Wrong")
    press(page, "vocabulary: wrong")
    sees(page, ".suspect-line", WRONG)
    expect(page.locator(".suspect")).to_have_text("1")
    for number in (1, 2):
        press(page, "Hint")
        sees(page, "#help", f"Hint {number} of")
    press(page, "Show solution")
    sees(page, "#help", "def vocabulary")

    paste(page, with_bodies(f"print({MARKUP!r}); return {MARKUP!r}"))
    press(page, "count_symbols: wrong")
    sees(page, "#findings", MARKUP)
    press(page, "Console")
    page.keyboard.type("count_symbols('a') * 2\n")
    sees(page, "#log", MARKUP * 2)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#typed")).to_have_value("count_symbols('a') * 2")
    assert page.locator("img").count() == 0

    paste(page, with_bodies("while True: pass"))
    page.keyboard.press("Control+Enter")
    sees(page, "#python", "Running count_symbols")
    type_at_the_top(page, "# still alive")
    sees(page, "#editor", "# still alive")
    expect(page.locator(".verdict.timeout")).to_be_visible()

    paste(page, SOLUTION)
    sees(page, "#passed", "Its questions, answered")
    press(page, "Demo")
    press(page, "Run on my code")
    sees(page, "#demo-state", "This ran on your code")
    expect(page.locator("#demo")).not_to_be_empty()
    paste(page, SOLUTION + "\ndef count_bigrams(text):\n    while True: pass\n")
    press(page, "Run on my code")
    press(page, "Stop")
    sees(page, "#demo-state", "Stopped")
    paste(page, SOLUTION)
    page.get_by_role("link", name="Next:").click()
    expect(page.locator("#text .katex").first).to_be_visible()
    page.get_by_role("link", name="lmkata").click()
    sees(page, "#total", "1 of 21 lessons passed")
    sees(page, "#begin", "Continue: From counts")
    assert not errors
    assert asked and not [url for url in asked if not url.startswith((address, "data:"))]


def test_offline_work_is_downloaded_marked_alike_and_loaded_back(page, site, serving, tmp_path):
    with serving(site) as address:
        page.goto(f"{address}#/{LESSON}")
        paste(page, with_bodies(RIGHT, WRONG))
        sees(page, "#offline", "Ready")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(f"{address}#/ex03_greedy")  # the Python that started before the service worker did
    sees(page, "#score", "0 of 20")
    page.goto(f"{address}#/{LESSON}")
    page.reload()
    sees(page, "#score", "10 of 30")
    press(page, "Demo")
    press(page, "Run on the reference")
    sees(page, "#demo-state", "This ran on the reference")
    download(page).save_as(handin := tmp_path / "submission.zip")
    assert checked(handin, "-l", 1)["score"] == 10

    paste(page, SOLUTION)
    sees(page, "#score", "30 of 30")
    page.get_by_role("link", name="lmkata").click()
    for answer, total in (("Cancel", "30 of"), ("Replace", "10 of")):
        page.set_input_files("#zip", handin)
        press(page, answer)
        sees(page, "#notice", "oaded")
        sees(page, "#total", f"· {total}")
    press(page, "Earlier versions")
    page.click("#dialog summary")
    sees(page, "#dialog pre", "def count_symbols")
    expect(page.locator("#dialog pre")).not_to_contain_text("A language model guesses")
    press(page, "Restore")
    sees(page, "#total", "· 30 of")

    for size, words in ((9, "Nothing was loaded"), (21_000_000, "larger than 20 MB")):
        (bad := tmp_path / f"{size}.zip").write_bytes(bytes(size))
        page.set_input_files("#zip", bad)
        sees(page, "#notice", words)


def test_two_tabs_share_the_work_and_a_reset_can_be_undone(page, address, without_python):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(f"{address}#/{LESSON}")
    type_at_the_top(page, "# one")
    sees(other, "#editor", "# one")
    type_at_the_top(other, "# two")
    sees(page, "#editor", "# two# one")
    press(page, "Reset")
    expect(other.locator("#editor")).not_to_contain_text("# one")
    press(page, "Undo")
    sees(other, "#editor", "# two# one")

    # A tab hears nothing of its own writing, just as a sleeping one hears nothing of others'.
    page.evaluate(
        "localStorage[Object.keys(localStorage).find(key => key.includes(' file '))] = '# newer'"
    )
    page.locator(".cm-content").press("x")
    for tab in (page, other):
        expect(tab.locator(".cm-content")).to_have_text("# newer")


def test_on_a_phone_a_wide_figure_scrolls_and_stays_legible(page, address, without_python):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{address}#/ex18_tokens")
    figure = page.locator("figure").last
    assert figure.locator("text").first.bounding_box()["height"] >= 12
    assert figure.evaluate("figure => { figure.scrollLeft = 50; return figure.scrollLeft }") == 50
    assert page.locator("#reading").evaluate("pane => pane.scrollWidth") <= 390


def test_the_keyboard_indents_and_leaves_the_editor(page, address, without_python):
    page.goto(f"{address}#/{LESSON}")
    paste(page, "")
    page.keyboard.type("if 1:\npass")
    page.keyboard.press("Tab")
    assert page.locator(".cm-line").all_inner_texts() == ["if 1:", "        pass"]
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#strip button").first).to_be_focused()


def test_refused_storage_is_named_and_the_work_can_still_be_downloaded(page, address):
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', "
        "{get() { throw new DOMException('', 'SecurityError') }})"
    )
    page.goto(f"{address}#/{LESSON}")
    sees(page, "#unsaved", "does not let the page save")
    assert not warns_before_leaving(page)
    type_at_the_top(page, "# mine")
    assert warns_before_leaving(page)
    with zipfile.ZipFile(download(page).path()) as archive:
        [name] = [name for name in archive.namelist() if name.endswith(f"{LESSON}.py")]
        assert archive.read(name).decode() == f"# mine\n{STUB}"


def test_full_storage_is_named_and_the_work_is_saved_once_there_is_room(
    page, address, without_python
):
    page.goto(f"{address}#/{LESSON}")
    sees(page, "#editor", "def")
    page.evaluate(FILL)
    type_at_the_top(page, "# one")
    sees(page, "#unsaved", "storage is full")
    assert warns_before_leaving(page)
    page.evaluate("localStorage.removeItem(0)")
    type_at_the_top(page, "# two")
    expect(page.locator("#unsaved")).to_be_empty()
    page.reload()
    sees(page, "#editor", "# two# one")


def test_a_new_version_keeps_work_and_renews_the_rest(page, site, serving, tmp_path):
    folder = shutil.copytree(site, tmp_path / "site")
    [old], new = folder.glob("assets-*"), folder / "assets-0123456789ab"
    (old / "worker.js").write_text("postMessage({kind: 'ready'})")  # nothing is checked here
    with serving(folder) as address:
        page.goto(f"{address}#/{LESSON}")
        type_at_the_top(page, "# mine")
        page.goto(f"{address}#/ex02_probabilities")
        sees(page, "#offline", "Ready")
        page.evaluate("name => caches.open(name)", another := f"lmkata {address}inner/ assets-1")

        old.rename(new)
        for path in (folder / "index.html", folder / "offline.js"):
            path.write_text(path.read_text("utf-8").replace(old.name, new.name), "utf-8")
        for path in new.glob("lessons/*.json"):
            path.write_text(json.dumps({"html": "<p>New text</p>", "stub": "# new stub"}))
        page.reload()
        sees(page, "#editor", "# new stub")
        sees(page, "#offline", "Ready")
        assert page.evaluate("caches.keys()") == [another, f"lmkata {address} {new.name}"]

        (folder / "inner").mkdir()  # another site, whose work is apart
        for part in (folder / "index.html", new):
            (folder / "inner" / part.name).symlink_to(part)
        page.goto(f"{address}inner/#/{LESSON}")
        sees(page, "#editor", "# new stub")
    page.goto(f"{address}#/{LESSON}")
    sees(page, "#text", "New text")
    sees(page, "#editor", "# mine")
