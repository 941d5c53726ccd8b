import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from window import Window

expect.set_options(timeout=20_000)

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no Chromium on PATH or in $CHROMIUM"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_window(browser, tmp_path):
    """Windows opened `beside` another share its storage. Each leaves a screenshot in `tmp_path`."""
    windows = []

    def open_one(host, session, *, beside=None, load=True, **options):
        context = (
            beside.page.context
            if beside
            else browser.new_context(viewport={"width": 1400, "height": 800}, **options)
        )
        windows.append(window := Window(context.new_page(), host, session))
        return window.load() if load else window

    yield open_one
    for index, window in enumerate(windows):
        if not window.page.is_closed():
            window.page.screenshot(path=tmp_path / f"window-{index}.png")
    for window in windows:
        window.page.context.close()
    assert [error for window in windows for error in window.errors] == []


@pytest.fixture
def window(open_window, host, parent):
    return open_window(host, parent)
