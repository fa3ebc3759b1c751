import re

import pytest
from playwright.sync_api import expect

from tests.events import dataset, event, schema
from tests.projects import tables, write
from tests.web.browsing import serious_findings, visit
from tests.web.canvas import (
    ODD,
    card,
    downloaded,
    expect_cards,
    open_graph,
    point_at,
    sales,
    settled,
    wire,
)


@pytest.fixture
def shop(filled, space):
    return sales(filled(space))


def ids(lineal, *names):
    return [lineal.show(name).dataset.id for name in names]


def depth(page, side, value):
    page.get_by_role("group", name=f"{side} depth").get_by_role("button", name=value).click()


def rows(page, title):
    return card(page, title).locator(".card-row")


def test_the_overview_is_edited(page, shop, space):
    visit(page, space, "datasets/mart.revenue").get_by_role("button", name="Edit").click()
    typed = {"Description": "Paid orders.", "Owner": "sales, finance", "Update frequency": "daily"}
    for label, text in (typed | {"Purpose": "Bonuses", "Classification": "internal"}).items():
        page.get_by_label(label, exact=True).fill(text)
    assert serious_findings(page) == []
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("form", name="About").locator("dd")).to_have_text(
        ["Paid orders.", "sales, finance", "Bonuses", "internal", "daily"]
    )
    assert shop.show("mart.revenue").dataset.owners == ["sales", "finance"]


def test_the_columns_tab_leads_to_a_columns_path(page, shop, space):
    visit(page, space, "datasets/raw.orders?tab=columns").get_by_label("Find a column").fill("tot")
    expect(page.get_by_role("table", name="Columns").locator(".link-button")).to_have_text(
        ["total"]
    )
    assert serious_findings(page) == []
    page.get_by_role("link", name="total", exact=True).click()
    expect(rows(page, "report")).to_have_text([re.compile("doubled")])


def test_lineage_opens_on_the_neighbours_and_each_side_has_its_depth(page, shop, space):
    open_graph(page, space, "datasets/mart.revenue?tab=lineage")
    expect_cards(page, "orders", "customers", "revenue", "report")
    customers, revenue, report = ids(shop, "raw.customers", "mart.revenue", "mart.report")
    expect(wire(page, customers, revenue)).to_have_attribute("color", "var(--blue)")
    expect(wire(page, revenue, report)).to_have_attribute("color", "var(--green)")

    depth(page, "Upstream", "2")
    expect_cards(page, "orders", "orders", "customers", "revenue", "report")
    depth(page, "Upstream", "All")
    expect_cards(page, "orders.csv", "orders", "orders", "customers", "revenue", "report")
    depth(page, "Upstream", "1")
    expect_cards(page, "orders", "customers", "revenue", "report")
    page.get_by_role("button", name="Show +1 downstream of report").click()
    expect_cards(page, "orders", "customers", "revenue", "report", ODD)
    card(page, "customers").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("shop.raw.customers")
    expect_cards(page, "customers", "revenue")


def test_a_dependency_is_added_and_removed_by_hand(page, shop, space):
    open_graph(page, space, "datasets/mart.report?tab=lineage")
    page.get_by_role("button", name="Add dependency").click()
    page.get_by_role("combobox", name="Find the dataset that feeds").fill("raw.customers")
    page.keyboard.press("Enter")
    expect_cards(page, "customers", "revenue", "report", ODD)
    assert "shop.raw.customers -> shop.mart.report" in tables(shop.export())

    page.mouse.click(*point_at(page, wire(page, *ids(shop, "raw.customers", "mart.report"))))
    expect(page.get_by_label("Evidence")).to_contain_text("Added by hand")
    page.get_by_role("button", name="Remove dependency").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect_cards(page, "revenue", "report", ODD)
    assert "shop.raw.customers -> shop.mart.report" not in tables(shop.export())


def test_one_click_lights_a_columns_path_and_an_edge_shows_its_sql(page, shop, space):
    shop.add("aside")
    shop.link("aside", "raw.customers")
    open_graph(page, space, "datasets/raw.customers?tab=lineage")
    page.get_by_role("button", name="columns of revenue").click()
    expect(rows(page, "revenue")).to_contain_text(["region", "revenue"])
    rows(page, "revenue").last.click()

    expect(rows(page, ODD)).to_have_text([re.compile("total.*computed")])
    expect(rows(page, "revenue")).to_have_text([re.compile("revenue.*aggregated")])
    expect(rows(page, "customers")).to_have_text([re.compile("picks rows")] * 2)
    expect(card(page, "aside")).to_have_class(re.compile(r"\bdim\b"))
    staged, revenue = ids(shop, "stg.orders", "mart.revenue")
    values = wire(page, f"{staged}.total", f"{revenue}.revenue")
    filters = wire(page, f"{staged}.status", f"{revenue}.")
    assert values.locator(".line").get_attribute("stroke-dasharray") is None
    assert filters.locator(".line").get_attribute("stroke-dasharray")

    settled(page).mouse.click(*point_at(page, values))
    evidence = page.get_by_label("Evidence")
    expect(evidence.locator("mark")).to_have_text("sum(p.amount) AS revenue")
    expect(evidence).to_contain_text("sql/marts.sql:6")
    assert serious_findings(page) == []
    expect(card(page, "revenue")).to_be_in_viewport(ratio=0.999)

    page.get_by_label("Joins and filters").click()
    expect(filters).to_have_count(0)
    expect(card(page, "customers")).to_have_class(re.compile(r"\bdim\b"))


def test_renamed_and_unresolved_columns_are_marked(page, filled, space):
    lineal = filled(space)
    write({"v.sql": "CREATE VIEW d.s.v AS SELECT x AS y FROM d.s.t"})
    lineal.scan("v.sql")
    lineal.ingest([event("j", inputs=["a"], outputs=[dataset("d.s.t", schema=schema("x:int"))])])
    (view,) = ids(lineal, "v")
    open_graph(page, space, f"datasets/{view}?tab=lineage&column={view}.y")
    expect(rows(page, "v")).to_have_text([re.compile("y.*renamed")])
    expect(rows(page, "t")).to_have_text([re.compile("x.*unresolved")])
    expect(card(page, "t").get_by_role("img", name="Partly resolved")).to_be_visible()
    expect(page.locator(".wire.unknown")).to_have_count(1)
    visit(page, space, f"datasets/{view}?tab=lineage&column={view}.Y").reload()
    expect(rows(page, "v")).to_have_text([re.compile("y.*renamed")])


def test_impact_is_grouped_by_effect_for_a_change_or_a_drop(page, shop, space):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, space, "datasets/raw.orders?tab=columns")
    page.get_by_role("button", name="Show Impact of status").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("Values change").get_by_role("link")).to_have_text(
        ["shop.stg.orders"]
    )
    expect(dialog.get_by_label("Rows change").get_by_role("link")).to_have_count(3)
    expect(dialog.get_by_label("Owners to tell")).to_contain_text("finance")

    dialog.get_by_role("button", name="Drop").click()
    expect(dialog.get_by_label("Breaks").get_by_role("link")).to_have_text(["shop.mart.revenue"])
    assert (
        "view,shop.mart.revenue,,breaks"
        in downloaded(page, dialog.get_by_text("Download")).decode()
    )
    dialog.get_by_role("button", name="Copy").click()
    expect(dialog.get_by_role("button", name="Copied")).to_be_visible()
    assert "shop.mart.report\t\tstale" in page.evaluate("navigator.clipboard.readText()")


def test_a_jobs_impact_is_what_it_writes_and_all_below(page, shop, space):
    open_graph(page, space, "lineage?jobs=on&node=crm_sync+in+etl")
    page.get_by_role("button", name="Show Impact").click()
    expect(page.get_by_role("dialog").get_by_role("link").first).to_have_text("shop.raw.customers")


def test_a_thousand_columns_and_five_hundred_readers_stay_readable(page, filled, space):
    columns = ", ".join(f"c{n} int" for n in range(1000))
    views = "".join(f"CREATE VIEW v{n} AS SELECT c{n} FROM wide;" for n in range(500))
    write({"wide.sql": f"CREATE TABLE wide ({columns});{views}"})
    filled(space).scan("wide.sql")
    open_graph(page, space, "datasets/wide?tab=lineage")
    expect(page.locator(".card")).to_have_count(14)
    assert card(page, "wide").bounding_box()["height"] > 35
    card(page, "488 more downstream").get_by_role("button").click()
    expect(card(page, "448 more downstream")).to_be_attached()

    open_graph(page, space, "datasets/wide?tab=lineage").reload()
    settled(page).get_by_role("button", name="columns of wide").click()
    page.get_by_label("Find a column of wide").fill("c499")
    expect(rows(page, "wide")).to_have_count(1)
    assert card(page, "wide").bounding_box()["height"] < 400
    rows(page, "wide").click()
    expect_cards(page, "wide", "v499")

    open_graph(page, space)
    expect(page.locator(".card.group")).to_have_count(4)
