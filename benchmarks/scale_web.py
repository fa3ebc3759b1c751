"""Measures the web app in Chromium at 40,000 models: `python -m benchmarks.scale_web STORE`."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Page, sync_playwright

from benchmarks import estate
from benchmarks.measuring import LINEAL, Figure, reported
from benchmarks.scale_answers import Meter
from benchmarks.serving import served
from tests.servers import chromium_program

_PATIENCE_MS = 300_000
_CARD = ".explorer[aria-busy=false] .canvas-view.ready .card"
_BYTES = "performance.getEntriesByType('resource').reduce((sum, e) => sum + e.encodedBodySize, 0)"


def _steps(page: Page, url: str) -> dict[str, Callable[[], None]]:
    def opened(path: str, sign: str) -> None:
        page.goto(f"{url}/#/default/{path}")
        page.locator(sign).first.wait_for()

    def searched() -> None:
        opened("lineage?search=", ".finder-input")
        page.locator(".finder-input").fill(estate.SEARCH_WORD)
        page.locator(".finder-hits li").first.wait_for()

    def lineage(name: str, settings: str = "") -> Callable[[], None]:
        own = f"{_CARD}.focus[data-name={name.rpartition('.')[2]}]"
        return partial(opened, f"datasets/{name}?tab=lineage{settings}", own)

    return {
        "the first screen": partial(opened, "lineage", _CARD),
        "a search result": searched,
        "a dataset's page": partial(
            opened, f"datasets/{estate.SMALL_DATASET}", "[aria-label=Upstream] a"
        ),
        "its lineage": lineage(estate.SMALL_DATASET),
        "a hub's lineage": lineage(estate.HUBS[0]),
        "the list of datasets": partial(opened, "datasets", "[role=cell] a"),
    }


def visited(store: str) -> Iterator[Figure]:
    """Twice, in a new profile each time. The CPU time is the browser's and the server's."""
    with served([LINEAL, "serve", "--store", store]) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_program())
        for state in ("A new server", "A warm server"):
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                page.set_default_timeout(_PATIENCE_MS)
                page.goto(f"http://127.0.0.1:{server.port}/healthz")
                loaded = 0
                for name, step in _steps(page, f"http://127.0.0.1:{server.port}").items():
                    meter, began = Meter(), time.perf_counter()
                    cpu = meter.ms(step) / 1000
                    yield Figure(f"{state}: {name}, wall s", time.perf_counter() - began)
                    yield Figure("  CPU s", cpu)
                    before, loaded = loaded, page.evaluate(_BYTES)
                    yield Figure("  MB loaded", (loaded - before) / 1e6, 2)
                heap = page.context.new_cdp_session(page).send("Runtime.getHeapUsage")
                yield Figure("  heap at the end, MB", heap["usedSize"] / 1e6, 100)


if __name__ == "__main__":
    sys.exit(reported(visited(sys.argv[1])))
