from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from lineal import Lineal
from tests.projects import REPOSITORY
from tests.server.running import serving
from tests.servers import chromium_program, require

PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def browser():
    """Playwright holds an event loop while it runs, so it ends before other packages' tests."""
    chromium = require(chromium_program(), "Chromium is not installed")
    built = REPOSITORY / "src/lineal/web/index.html"
    require(built.exists(), "The web app is not built: run `npm run build` in web/")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def app_store(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="session")
def app(app_store):
    """One server for all. A test keeps to itself by using `space`."""
    with serving(app_store) as running:
        yield running


@pytest.fixture
def filled(app, app_store, folder):
    """`filled(space)` is a `Lineal` on the server's store. Its files go in the working folder."""
    with ExitStack() as opened:
        yield lambda space: opened.enter_context(Lineal(app_store, space=space))


@pytest.fixture
def faults():
    """What the page did wrong. A test that expects a fault asserts on it, then clears it."""
    return []


@pytest.fixture
def page(browser, app, faults):
    """Fails the test on a console error, an uncaught error or a request to another origin."""
    own = (f"{app.url.rstrip('/')}/", "data:", "blob:", "file:")

    def on_console(message):
        if message.type == "error":
            faults.append(f"{message.text} {message.location['url']}")

    def on_request(request):
        if not request.url.startswith(own):
            faults.append(f"Request to {request.url}")

    with browser.new_context(
        base_url=app.url, viewport={"width": 1440, "height": 900}, locale="en-US", timezone_id="UTC"
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", on_console)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        context.on("request", on_request)
        yield context.new_page()
    assert not faults
