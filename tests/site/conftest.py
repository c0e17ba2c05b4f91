"""One site for the session, and a real browser. SITE may name a site that is built already."""

import os
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Thread

import pytest
from support import grade, program

from grader.publish.serving import HOST, server_of


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    if built := os.environ.get("SITE"):
        return Path(built).resolve()
    program("npm")
    folder = tmp_path_factory.mktemp("built") / "site"
    grade("site", folder, "--solutions")
    return folder


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """`with serving(folder) as address` serves a site under a path, until the block ends."""

    @contextmanager
    def serve(folder):
        root = tmp_path_factory.mktemp("host")
        (root / "course").symlink_to(folder)
        with server_of(root, 0) as server:
            Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://{HOST}:{server.server_port}/course/"
            finally:
                server.shutdown()

    return serve


@pytest.fixture(scope="session")
def address(site, serving):
    with serving(site) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    """Not for the session, since a thread can run only one Playwright at a time."""
    from playwright.sync_api import sync_playwright

    path, quiet = program("chromium"), ["--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=[*quiet, "--disable-component-update"]
        )


@pytest.fixture
def page(browser):
    with closing(browser.new_context()) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
