"""Measures the web app in Chromium: how soon a large graph is drawn, and what blocks the page."""

import random
import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measuring import LARGEST_SAMPLE, LINEAL, Figure, measure
from benchmarks.serving import served
from tests.servers import chromium_program

ROUNDS = 5
# Notes every long task, and the first frame after cards have appeared.
_WATCH = """
window.longest = 0;
new PerformanceObserver((list) => {
  for (const task of list.getEntries()) window.longest = Math.max(window.longest, task.duration);
}).observe({ type: "longtask" });
const look = () => {
  if (!document.querySelector(".canvas-view.ready .card")) return requestAnimationFrame(look);
  requestAnimationFrame(() => (window.drawn = performance.now()));
};
look();
"""


def _estate(schemas: int, views: int) -> str:
    """Each view joins one of its own schema to one of an earlier schema."""
    rng = random.Random(0)
    lines = [f"CREATE TABLE s{n}.t0 (id int, a int, b int);" for n in range(schemas)]
    for schema in range(schemas):
        for number in range(1, views):
            near = f"s{schema}.t{rng.randrange(number)}"
            far = f"s{rng.randint(max(schema - 6, 0), schema)}.t{rng.randrange(number)}"
            columns = "x.id, x.a + y.a AS a, y.b"
            join = f"FROM {near} x JOIN {far} y ON x.id = y.id"
            lines.append(f"CREATE VIEW s{schema}.t{number} AS SELECT {columns} {join};")
    return "\n".join(lines)


def _hub() -> str:
    table = f"CREATE TABLE hub ({', '.join(f'c{n} int' for n in range(1000))});"
    return table + "".join(f"CREATE VIEW v{n} AS SELECT c{n} FROM hub;" for n in range(500))


def _opened(browser: Browser, url: str, then: str) -> tuple[float, float]:
    """In a new profile, with nothing cached. `then` is clicked afterwards."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.add_init_script(_WATCH)
        page.goto(url)
        drawn = page.wait_for_function("() => window.drawn").json_value()
        page.locator(then).first.dispatch_event("click")
        page.wait_for_timeout(1500)
        return drawn / 1000, page.evaluate("window.longest")


def first_views(work: Path) -> Iterator[Figure]:
    store = work / "store"
    measure([LINEAL, "scan", LARGEST_SAMPLE, "--store", store, "--space", "sample"])
    for space, sql in (("large", _estate(50, 100)), ("hub", _hub())):
        (work / f"{space}.sql").write_text(sql)
        measure([LINEAL, "scan", work / f"{space}.sql", "--store", store, "--space", space])
    views = [
        ("210-model dbt sample", "sample/lineage", ".card", 1.5, None),
        ("5,000 datasets", "large/lineage", ".card.group button", 3, 200),
        ("1,000 columns, 500 readers", "hub/datasets/hub?tab=lineage", ".focus button", None, None),
    ]
    with served([LINEAL, "serve", "--store", store]) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_program())
        for name, path, then, most_seconds, most_blocked in views:
            url = f"http://127.0.0.1:{server.port}/#/{path}"
            times, blocks = zip(*(_opened(browser, url, then) for _ in range(ROUNDS)), strict=True)
            yield Figure(f"{name}: first view, s", statistics.median(times), most_seconds)
            yield Figure("  with a server that is new to it", times[0], most_seconds)
            yield Figure("  longest task, ms", max(blocks), most_blocked)
