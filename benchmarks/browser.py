"""Time the site in Chromium, on loopback, beside Pyodide starting and importing numpy.

    python benchmarks/browser.py SITE

SITE is a folder that `grade site` wrote. Every round has a new profile, and so an empty cache.
"""

import gzip
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.parse import urlsplit

from playwright.sync_api import Browser, sync_playwright

from grader.publish.serving import HOST, server_of
from grader.publish.site_tools import PACKAGES, PLATFORM

ROUNDS = 5
LESSON = "ex01_counting"
BARE = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
const wheel = fetch("numpy.whl").then((response) => response.arrayBuffer());
const python = await loadPyodide();
python.unpackArchive(await wheel, "wheel");
python.runPython("import numpy");
postMessage("");
"""
START_BARE = """new Promise(done => {
  new Worker("bare.js", {type: "module"}).onmessage = () => done();
})"""
VERDICT = "status => document.querySelector(`.verdict.${status}`)"


def bare_seconds(browser: Browser, address: str) -> float:
    with browser.new_context() as context:
        page, start = context.new_page(), time.perf_counter()
        page.goto(f"{address}/bare/")
        page.evaluate(START_BARE)
        return time.perf_counter() - start


def site_figures(browser: Browser, address: str, root: Path) -> list[float]:
    """Seconds until the text, the first verdict and a later one; and megabytes until the first."""
    with browser.new_context() as context:
        page, fetched = context.new_page(), set[str]()
        context.on("request", lambda request: fetched.add(urlsplit(request.url).path))
        start = time.perf_counter()
        page.goto(f"{address}/site/#/{LESSON}", wait_until="commit")
        page.wait_for_selector(".lesson-text p")
        readable = time.perf_counter() - start
        page.wait_for_function(VERDICT, arg="todo", polling=5)
        first, needed = time.perf_counter() - start, [*fetched]
        page.click(".cm-content")
        page.keyboard.press("Control+End")
        page.keyboard.insert_text("\ndef count_symbols(text):\n    return {x: 1 for x in text}\n")
        start = time.perf_counter()
        page.keyboard.press("Control+Enter")
        page.wait_for_function(VERDICT, arg="wrong", polling=5)
        later = time.perf_counter() - start
    paths = (root / name.strip("/") for name in needed)
    size = sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths if path.is_file())
    return [readable, first, later, size / 1e6]


def main(site: Path) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        root = Path(folder)
        (root / "site").symlink_to(site.resolve())
        shutil.copytree(next(site.glob("assets-*/pyodide")), root / "bare/pyodide")
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", *PLATFORM]
        subprocess.run([*pip, "-d", root / "bare", PACKAGES["python"][0]], check=True)
        next(root.glob("bare/*.whl")).rename(root / "bare/numpy.whl")
        (root / "bare/bare.js").write_text(BARE)
        server = server_of(root, 0)
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://{HOST}:{server.server_port}"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        rounds = [
            [bare_seconds(browser, address), *site_figures(browser, address, root)]
            for _ in range(ROUNDS)
        ]
    bare, readable, first, later, size = map(median, zip(*rounds))
    print(f"The text is readable after {readable:.2f} s (target 1)")
    print(f"The first verdict comes after {first:.2f} s, and bare numpy after {bare:.2f} s")
    print(f"That is {first / bare:.2f} times as long (target 1.3)")
    print(f"A later verdict comes after {later * 1000:.0f} ms (target 150)")
    print(f"Until the first verdict, {size:.1f} MB are fetched, compressed (target 15)")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if sys.argv[1:] else sys.exit(__doc__)
