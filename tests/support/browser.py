"""Headless Chromium for page tests. A conftest.py that imports `chromium` and `open_page` can use both.

`open_page(size=PHONE, scheme="dark")` gives a Playwright page with cookies of its own. The test fails if the
page breaks its Content-Security-Policy or throws. Set BRAINLLM_TEST_SCREENSHOTS to a folder to get pictures
from `check_every_look`.
"""

import os
from pathlib import Path

import pytest

from tests.support import needs

PHONE = {"width": 375, "height": 740}
DESKTOP = {"width": 1280, "height": 900}

_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    # Names under .test lead to loopback, and no other name leads anywhere.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Not for the session: while Playwright runs, it holds the thread's event loop and `asyncio.run` fails.
@pytest.fixture(scope="module")
def chromium():
    needs.module("playwright")
    from playwright.sync_api import sync_playwright

    program = needs.program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    contexts, problems = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def open_page(size=DESKTOP, scheme="light", **options):
        # The TLS proxy's certificate is self-signed.
        context = chromium.new_context(
            viewport=size, color_scheme=scheme, ignore_https_errors=True, **options
        )
        contexts.append(context)
        context.set_default_timeout(60_000)
        context.on("console", note_violation)
        context.on("weberror", lambda thrown: problems.append(str(thrown.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not problems, problems


def check_every_look(page, name):
    """Asserts that the page needs no sideways scrolling, on a phone or a desktop."""
    folder = os.environ.get("BRAINLLM_TEST_SCREENSHOTS")
    for device, size in (("phone", PHONE), ("desktop", DESKTOP)):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], f"{name} on a {device}"
        for scheme in ("dark", "light") if folder else ():
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder) / f"{name}-{device}-{scheme}.png", full_page=True)
