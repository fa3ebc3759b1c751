"""The app is told that a space of 450 datasets is large."""

import re

from playwright.sync_api import expect

from tests.projects import write
from tests.web.browsing import visit
from tests.web.canvas import card, expect_cards, open_graph, settled

HUB = "CREATE TABLE raw.hub (id int); CREATE VIEW top.end AS SELECT id FROM near.v0;"
READERS = "".join(f"CREATE VIEW near.v{n} AS SELECT id FROM raw.hub;" for n in range(70))
OTHERS = "".join(f"CREATE TABLE far.t{n} (id int);" for n in range(378))


def test_only_what_is_on_screen_is_loaded(page, filled, space):
    lineal = filled(space)
    for more in ("", "CREATE VIEW top.new AS SELECT id FROM top.end;"):
        write({"sql/a.sql": HUB + READERS + OTHERS, "sql/b.sql": more})
        lineal.scan("sql")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.route(
        "**/api/activity?*",
        lambda route: route.continue_(url=re.sub(r"up_to=\d+", "up_to=1", route.request.url)),
    )

    open_graph(page, space)
    expect_cards(page, "far", "near", "raw", "top")
    expect(card(page, "near")).to_contain_text("70 datasets")
    page.get_by_role("button", name="Expand top").click()
    expect_cards(page, "end", "new")

    visit(page, space, "datasets?find=V6")
    expect(page.get_by_text("11 of 451 datasets")).to_be_visible()
    page.get_by_role("link", name="near.v69").click()
    page.get_by_role("region", name="Upstream").get_by_role("link", name="raw.hub").click()
    expect(page.get_by_role("region", name="Downstream")).to_contain_text("All 70")
    page.get_by_role("navigation", name="Tabs").get_by_role("link", name="Lineage").click()
    expect(card(page, "58 more downstream")).to_be_visible()
    settled(page)
    page.get_by_role("button", name="Show +1 downstream of v0").dispatch_event("click")
    expect(card(page, "end")).to_be_visible()

    open_graph(page, space, "datasets/top.end?tab=lineage&at=2&against=1")
    expect_cards(page, "v0", "end", "new")
    expect(card(page, "new")).to_contain_text("Added")
    assert not [url for url in asked if re.search(r"/api/(overview|jobs)\b", url)]
