import re

import pytest
from playwright.sync_api import expect

from tests.projects import SALES, write
from tests.web.browsing import serious_findings, visit
from tests.web.canvas import card, downloaded, expect_cards, open_graph, settled, wire

KEPT = ("orders", "orders", "customers", "revenue")


@pytest.fixture
def ids(filled, space):
    """Revision 2 replaces mart.report with mart.board, and revision 3 adds a sheet."""
    lineal = filled(space)
    write(SALES)
    lineal.scan("sql")
    marts = SALES["sql/marts.sql"].replace("mart.report", "mart.board").replace("* 2", "* 3")
    write({"sql/marts.sql": marts.replace("/ 100", "/ 1000")})
    before = lineal.overview().datasets
    lineal.scan("sql")
    lineal.add("sheet")
    return {each.name: each.id for each in [*before, *lineal.overview().datasets]}


def test_the_slider_marks_what_came_and_went_and_keeps_cards_in_place(page, space, ids):
    open_graph(page, space)
    page.get_by_role("button", name="Time slider").click()
    bar = page.get_by_role("region", name="Time slider")
    expect(card(page, "sheet")).to_contain_text("+ Added")
    expect(bar.get_by_role("slider")).to_be_focused()

    page.keyboard.press("ArrowLeft")
    expect(bar).to_contain_text("The past: revision 2 of 3")
    expect_cards(page, *KEPT, "report", "board")
    expect(card(page, "report")).to_contain_text("Removed")
    expect(wire(page, ids["mart.revenue"], ids["mart.board"])).to_have_text("+")
    expect(wire(page, ids["mart.revenue"], ids["mart.report"])).to_have_text("\N{MINUS SIGN}")
    expect(page.locator(".card-change")).to_have_count(2)
    assert serious_findings(page) == []
    place = card(page, "revenue").bounding_box()

    page.keyboard.press("Home")
    expect_cards(page, *KEPT, "report")
    assert card(page, "revenue").bounding_box() == place
    bar.get_by_role("button", name="Pin this one").click()
    bar.get_by_role("slider").press("End")
    expect_cards(page, *KEPT, "report", "board", "sheet")
    expect(page.locator(".card-change")).to_have_count(3)
    assert card(page, "revenue").bounding_box() == place

    page.get_by_role("button", name="Export").click()
    table = downloaded(page, page.get_by_role("button", name="CSV")).decode()
    assert re.search(r"^mart.revenue,,mart.report,.*,removed$", table, re.MULTILINE)
    wire(page, ids["mart.revenue"], ids["mart.report"]).locator(".grip").dispatch_event("click")
    expect(page.get_by_label("Evidence").locator("mark")).to_contain_text("revenue * 2")


def test_every_page_reached_from_the_past_answers_as_of_then(page, space, ids):
    open_graph(page, space, f"lineage?at=1&edge={ids['stg.orders']} > {ids['mart.revenue']}")
    expect(page.get_by_label("Evidence")).to_contain_text("total / 100 AS")
    expect(page.get_by_role("button", name="Remove dependency")).to_have_count(0)
    card(page, "revenue").get_by_role("link").click()
    page.get_by_role("button", name="Show Impact").click()
    expect(page.get_by_role("dialog").get_by_role("link")).to_have_text(["mart.report"])
    page.get_by_role("dialog").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("mart.report")
    expect(page.get_by_role("button", name=re.compile("Edit|Rerun"))).to_have_count(0)

    page.get_by_role("button", name="Later revision").click()
    expect(page.get_by_text("This revision does not have the dataset")).to_be_visible()
    page.get_by_role("link", name="Lineage").click()
    expect(card(settled(page), "report")).to_contain_text("Removed")
    page.get_by_role("button", name="Back to now").click()
    expect_cards(page, *KEPT, "board", "sheet")
    assert page.url.endswith("/lineage")


def test_a_revision_that_does_not_exist_says_so_and_leads_back(page, filled, space, faults):
    filled(space).add("only")
    visit(page, space, "lineage?at=99")
    expect(page.get_by_role("alert")).to_contain_text("There is no revision 99.")
    page.get_by_role("button", name="Back to now").click()
    expect_cards(page, "only")
    assert all("revision=99" in fault for fault in faults)
    faults.clear()
