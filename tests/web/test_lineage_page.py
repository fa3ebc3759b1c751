import csv
import io
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.events import event
from tests.web.browsing import serious_findings, soon, visit
from tests.web.canvas import (
    ODD,
    card,
    choose,
    downloaded,
    expect_cards,
    open_graph,
    point_at,
    sales,
    settled,
    wire,
)

EVERY = ("orders.csv", "orders", "orders", "customers", "revenue", "report", ODD)


@pytest.fixture
def shop(filled, space, page):
    lineal = sales(filled(space))
    open_graph(page, space)
    return lineal


def corner(page, title):
    box = card(page, title).bounding_box()
    return box["x"], box["y"]


def test_the_whole_space_runs_left_to_right_or_top_to_bottom(page, shop):
    expect_cards(page, *EVERY)
    assert corner(page, "customers")[0] < corner(page, "revenue")[0] < corner(page, "report")[0]
    expect(card(page, "orders.csv").locator("[data-kind=file]")).to_be_visible()
    expect(card(page, "report").locator("[data-kind=view]")).to_be_visible()
    expect(card(page, ODD)).to_contain_text("📊")
    expect(page.locator(".react-flow__minimap-node")).to_have_count(len(EVERY))
    choose(page, "Display", "Top to bottom")
    expect(page.locator(".canvas-view.TB")).to_be_visible()
    settled(page)
    assert corner(page, "customers")[1] < corner(page, "revenue")[1] < corner(page, "report")[1]


def test_it_pans_and_zooms_and_a_dragged_card_stays_put(page, shop):
    def place():
        return card(page, "report").evaluate("card => card.parentElement.style.transform")

    def drag(start, by):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(start[0] + by[0], start[1] + by[1], steps=5)
        page.mouse.up()

    before, laid_out = card(page, "report").bounding_box(), place()
    drag((400, 700), (-30, 20))
    panned = pytest.approx((before["x"] - 30, before["y"] + 20), abs=1)
    soon(page, lambda: corner(page, "report") == panned)
    page.get_by_role("button", name="Zoom in").click()
    soon(page, lambda: card(page, "report").bounding_box()["width"] > before["width"])

    x, y = corner(page, "report")
    drag((x + 15, y + 32), (0, 120))
    shop.add("another")
    expect(card(page, "another")).to_be_attached()
    settled(page)
    dragged = place()
    assert dragged != laid_out
    page.reload()
    settled(page)
    assert place() == dragged
    page.get_by_role("button", name="Reset layout").click()
    expect(page.get_by_role("button", name="Reset layout")).to_have_count(0)
    soon(page, lambda: place() != dragged)


def test_filters_and_types_choose_what_is_drawn(page, shop):
    for menu, option, left in [
        ("Source", "(events)", ["orders.csv", "orders", "customers"]),
        ("Type", "View", ["orders", "revenue", "report"]),
        ("Status", "Not yet run", ["customers"]),
        ("Owner", "finance", [ODD]),
        ("Tag", "pii", ["orders.csv"]),
        ("Display", "Table", ["orders.csv", "orders", "revenue", "report", ODD]),
        ("Display", "Job", [*EVERY, "load", "crm_sync"]),
    ]:
        choose(page, menu, option)
        expect_cards(page, *left)
        choose(page, menu, option)
        expect_cards(page, *EVERY)


def test_groups_open_and_close(page, shop):
    page.get_by_role("button", name="By schema").click()
    page.get_by_role("button", name="Collapse shop.mart").click()
    expect(card(page, "shop.mart")).to_contain_text("2 datasets")
    assert serious_findings(page) == []

    page.get_by_role("button", name="By pipeline").click()
    expect(card(page, "nightly")).to_contain_text("1 task, 1 dataset")
    expect(card(page, "load")).to_have_count(0)
    page.get_by_role("button", name="Expand nightly").click()
    expect(card(page, "load")).to_be_attached()


def test_colours_come_with_words_and_status_is_live(page, shop):
    loaded, legend = card(page, "customers"), page.get_by_label("Legend")
    expect(loaded.get_by_role("img", name="Not yet run")).to_be_visible()
    for minute, kind, label, colour in (
        (9, "START", "Running", "yellow"),
        (10, "FAIL", "Failed", "red"),
    ):
        shop.ingest([event("crm_sync", kind, minute)])
        expect(loaded.get_by_role("img", name=label)).to_be_visible()
        expect(legend).to_contain_text(label)
        assert f"--{colour}" in loaded.get_attribute("style")
    choose(page, "Display", "Duration")
    expect(loaded).to_contain_text("1 min 0 s")
    expect(legend).to_contain_text("Under 10 min")
    choose(page, "Display", "Category")
    expect(legend).to_contain_text("Sheet")


def test_hovering_a_wire_shows_its_volume(page, shop):
    ends = [shop.show(name).dataset.id for name in ("orders.csv", "raw.orders")]
    point_at(page, wire(page, *ends))
    expect(page.get_by_role("tooltip")).to_have_text("1,234 rows written")


def test_the_same_selection_has_four_views(page, shop, space):
    visit(page, space, "lineage?type=view&type=table&view=table")
    expect(page.get_by_role("table", name="Connections").get_by_role("row")).to_have_count(1 + 4)
    page.get_by_role("button", name="Tree").click()
    sources = page.get_by_role("region", name="From the sources")
    sources.get_by_role("button", name="Next to shop.raw.customers").click()
    expect(sources.get_by_role("link")).to_have_text(
        ["shop.raw.customers", "shop.mart.revenue", "shop.raw.orders"]
    )
    page.get_by_role("button", name="Timeline").click()
    expect(page.locator(".explorer-view")).to_contain_text("load")
    assert serious_findings(page) == []


def test_the_view_is_exported_in_four_formats(page, shop):
    shop.add("=cmd()")
    shop.link("=cmd()", "mart.report")
    expect(card(page, "=cmd()")).to_be_attached()

    def exported(name):
        settled(page).get_by_role("button", name="Export").click()
        return downloaded(page, page.get_by_role("button", name=name))

    texts = {node.text for node in ElementTree.fromstring(exported("SVG")).iter()}
    assert {*EVERY, "Succeeded"} <= texts
    png, pdf = exported("PNG"), exported("PDF")
    assert (png[:4], pdf[:5]) == (b"\x89PNG", b"%PDF-")
    assert min(len(png), len(pdf)) > 10_000
    rows = list(csv.DictReader(io.StringIO(exported("CSV").decode())))
    assert {("'=cmd()", "shop.mart.report"), ("shop.mart.report", ODD)} < {
        (row["source"], row["target"]) for row in rows
    }
