"""A real Chromium, for pages served by `live_server` or by a `Stack`."""

import shutil
from urllib.parse import urlsplit

import pytest

# The first starts in a fraction of the time.
_CHROMIUM = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, _CHROMIUM)), None)):
        pytest.skip("Browser tests need Chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop on this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test if a page asks another host for anything, a script throws, or our
    Content-Security-Policy stops something."""
    faults = []

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def note_refusal(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", "localhost"), refuse)
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        context.on("console", note_refusal)
        yield context.new_page()
    assert not faults


def sign_in(page, url, name="admin", password="password"):
    """The defaults are those of pytest-django's `admin_user`."""
    page.goto(f"{url}/admin/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    page.press("[name=password]", "Enter")
    page.wait_for_url(f"{url}/admin/")
