"""Takes the README's pictures of the example: `make screenshots`, after `make demo`'s scan."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from lineal import Lineal
from tests.server.running import serving
from tests.servers import chromium_program

DOCS = Path(__file__).parent
STORE = DOCS.parent / "examples/shop/.lineal"


def main() -> None:
    with Lineal(STORE) as lineal:
        revenue, orders = (lineal.show(name).dataset.id for name in ("daily_revenue", "fct_orders"))
    edge = f"{orders}.amount_usd > {revenue}.revenue"
    views = {
        "lineage": ("light", "lineage"),
        "column": ("dark", f"datasets/{revenue}?tab=lineage&column={revenue}.revenue&edge={edge}"),
    }
    with serving(STORE) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_program())
        for name, (theme, path) in views.items():
            page = browser.new_page(viewport={"width": 1600, "height": 860}, color_scheme=theme)
            page.goto(f"{server.url}/#/default/{path}")
            page.wait_for_selector("mark" if "edge=" in path else ".canvas-view.ready .card")
            page.wait_for_load_state("networkidle")
            page.screenshot(path=DOCS / f"{name}.png")


if __name__ == "__main__":
    main()
