import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import Host
from window import Window

expect.set_options(timeout=20_000)

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
VIEWPORT = {"width": 1400, "height": 800}
CONTEXT = {"viewport": VIEWPORT, "reduced_motion": "reduce"}
# Chromium would spend as long on its own toolbar and its optimiser as on our short-lived pages.
ARGUMENTS = [
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "PreloadTopChromeWebUI",
    "--js-flags=--no-opt --no-maglev --min-semi-space-size=64 --single-threaded-gc",
]


@pytest.fixture(scope="package")
def host(tmp_path_factory):
    """Apart from the other tests' host, whose many sessions would slow every page down."""
    with Host(tmp_path_factory.mktemp("pages")) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no Chromium on PATH or in $CHROMIUM"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=ARGUMENTS)


@pytest.fixture
def open_window(browser, tmp_path):
    """Windows opened `beside` another share its storage. Each leaves a screenshot in `tmp_path`."""
    windows = []

    def open_one(host, session, *, beside=None, load=True, **options):
        page = (
            beside.page.context.new_page()
            if beside
            else browser.new_context(**CONTEXT, **options).new_page()
        )
        windows.append(window := Window(page, host, session))
        return window.load() if load else window

    yield open_one
    for index, window in enumerate(windows):
        window.leave_screenshot(tmp_path / f"window-{index}.png")
        window.page.close()
    assert [error for window in windows for error in window.errors] == []


@pytest.fixture(scope="package")
def context(browser):
    return browser.new_context(**CONTEXT)


@pytest.fixture
def window(context, host, parent, tmp_path):
    """Shows `parent`. The page is that of the last test, since DSH takes seconds to load."""
    window = Window(context.pages[0] if context.pages else context.new_page(), host, parent)
    window.show()
    yield window
    window.leave_screenshot(tmp_path / "window.png")
    if not window.page.is_closed():
        window.page.unroute_all()
        window.page.set_viewport_size(VIEWPORT)
    assert window.errors == []
