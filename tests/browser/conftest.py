import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import CHROMIUM, CHROMIUM_FLAGS, App

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Chromium was not found. Install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)


@pytest.fixture
def app(browser, workspace):
    """The app on the test's workspace. Name `model` before it to give it a key."""
    with App() as running:
        yield running


@pytest.fixture
def new_page(browser):
    """Opens a browser of its own. The test fails on a script error or a request that leaves."""
    contexts, troubles = [], []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")):
            troubles.append(f"requested {request.url}")

    def note_message(message):
        if "Content Security Policy" in message.text:
            troubles.append(message.text)

    def open_page(**options):
        context = browser.new_context(viewport={"width": 1280, "height": 800}, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", note_request)
        context.on("console", note_message)
        context.on("weberror", lambda error: troubles.append(str(error.error.stack)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []


@pytest.fixture
def page(app, new_page):
    return new_page()
