"""Headless Chromium for page tests. A conftest.py that imports `chromium` and `open_page` can use both.

`open_page(size=PHONE, scheme="dark")` gives a Playwright page with cookies of its own. The test fails if the
page breaks its Content-Security-Policy or throws. Set BRAINLLM_TEST_SCREENSHOTS to a folder to get pictures
from `check_every_look`, which also runs axe-core if `make axe` has installed it.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from weakref import WeakSet

import httpx
import pytest

from tests.support import needs

PHONE = {"width": 375, "height": 740}
DESKTOP = {"width": 1280, "height": 900}

AXE = Path(sys.prefix) / "axe/node_modules/axe-core/axe.min.js"
# With `preload`, axe would fetch the stylesheets and media again.
_SERIOUS_FAULTS = """async only => {
    const found = await axe.run({preload: false, resultTypes: ["violations"], ...(only && {runOnly: only})});
    return found.violations.filter(each => ["serious", "critical"].includes(each.impact))
        .map(each => `${each.id}: ${each.nodes.slice(0, 3).map(node => node.html.slice(0, 200)).join(" ")}`);
}"""
_unchecked = []
_without_script = WeakSet()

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
        if options.get("java_script_enabled") is False:
            _without_script.add(context)
        context.set_default_timeout(60_000)
        context.on("console", note_violation)
        context.on("weberror", lambda thrown: problems.append(str(thrown.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not problems, problems
    if _unchecked:  # only now, so that the rest of the test has run
        _unchecked.clear()
        needs.missing("the accessibility check needs axe-core: run `make axe`")


@cache
def _axe():
    return AXE.read_text(encoding="utf-8") + ";0" if AXE.exists() else None


def check_every_look(page, name):
    """Asserts that the page needs no sideways scrolling and has no serious fault of accessibility."""
    folder, asked = os.environ.get("BRAINLLM_TEST_SCREENSHOTS"), []
    page.wait_for_load_state()
    if page.context in _without_script:  # axe needs timers, so it gets a copy
        with page.context.browser.new_context(ignore_https_errors=True) as context:
            copy, html = context.new_page(), page.content()
            copy.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"), times=1)
            copy.goto(page.url)
            check_every_look(copy, name)
        return
    assert page.evaluate("getComputedStyle(document.body).margin") == "0px", "the styles did not load"

    def note_request(request):
        if not request.url.endswith("/icon.svg"):  # the browser asks for it when it pleases
            asked.append(request.url)

    page.on("request", note_request)
    if _axe():
        page.evaluate(_axe())
    else:
        _unchecked.append(name)
    # Every rule at one size, and at the other those that depend on size or colour.
    for device, size, checked, rules in (
        ("phone", PHONE, "dark", None),
        ("desktop", DESKTOP, "light", ["color-contrast", "link-in-text-block", "link-name"]),
    ):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], f"{name} on a {device}"
        for scheme in ("dark", "light") if folder else ():
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder) / f"{name}-{device}-{scheme}.png", full_page=True)
        page.emulate_media(color_scheme=checked)
        faults = page.evaluate(_SERIOUS_FAULTS, rules) if _axe() else []
        assert not faults, f"{name} on a {device}, {checked}: {faults}"
    page.remove_listener("request", note_request)
    assert not asked, asked


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True).first


def double_tap(target):
    """Presses a button so that its form arrives twice at once, and waits for the page that follows."""
    page, taps = target.page, []

    # A real second tap may cancel the first request before it leaves, so the copy is sent from outside the page.
    def copy(route):
        request = route.request
        if request.method == "POST":
            taps.append(pool.submit(_send, request.url, request.all_headers(), request.post_data_buffer))
        route.continue_()

    with ThreadPoolExecutor() as pool:
        page.route("**/*", copy)
        with page.expect_navigation():
            target.click()
        page.unroute("**/*", copy)
    assert [tap.result() < 400 for tap in taps] == [True], "the other tap was refused"


def _send(url, headers, body):
    return httpx.post(
        url, headers=headers, content=body, trust_env=False, verify=False, timeout=60
    ).status_code


def press_every_way(target, fill=lambda: None, *, gone=False):
    """Sends a form by a double tap, reloads, then goes Back and sends it again. Each way must end alike.

    `fill` opens and fills the form. With `gone`, Back must find no such button, as after Archive. The caller
    asserts that it was done once. Not for a form with files, whose body Playwright cannot copy.
    """
    page = target.page

    def outcome():
        assert not page.get_by_role("alert").count(), page.get_by_role("alert").all_inner_texts()
        return page.url.partition("?")[0], page.get_by_role("status").all_inner_texts()

    fill()
    double_tap(target)
    first = outcome()
    page.reload()
    assert outcome() == first
    page.go_back()
    if gone:
        assert not target.count()
        page.go_forward()
    else:
        fill()
        with page.expect_navigation():
            target.click()
    assert outcome() == first
