import csv
import re

import pytest
from playwright.sync_api import expect

from lineal import Lineal
from tests.projects import write
from tests.web import signed_in
from tests.web.browsing import serious_findings

app, enter, lineal = signed_in.app, signed_in.enter, signed_in.lineal

FILES = {
    "data/orders.csv": "id,customer_id,Net Amount\n1,10,5\n2,10,7\n3,11,\n4,12,1\n",
    "data/customers.csv": "id,name\n10,O'Hara\n11,<b>Ltd</b>\n12,Acme\n",
    "lineal.yml": "sources: [{path: data}]",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("virtual")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write(FILES)
        with Lineal() as opened:
            opened.scan()
            opened.create_view("sales", "SELECT id, customer_id FROM orders")
            opened.create_view("buyers", "SELECT DISTINCT customer_id FROM sales")
    return folder


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def shown(page, *values):
    """Leaves out the cells that hold a button."""
    cells = page.get_by_role("table", name="Rows", exact=True).get_by_role("cell")
    expect(cells.filter(has_text=re.compile("."))).to_have_text(list(values))


def forgive(faults, status):
    faults[:] = [each for each in faults if f"status of {status}" not in each]


def test_a_dataset_is_made_by_mouse_saved_exported_and_traced(page, enter, lineal):
    scripts = []
    page.on("request", lambda each: each.url.endswith(".js") and scripts.append(each.url))
    enter("editor", "datasets/data%2Forders.csv")
    assert len(scripts) == 1
    page.get_by_role("link", name="New virtual dataset from this").click()
    dialog = page.get_by_role("dialog")
    button(page, "Join").click()
    dialog.get_by_role("button", name=re.compile("customers.csv.*Guess")).click()
    expect(dialog).to_contain_text("ON o.customer_id = c.id")
    assert serious_findings(page, ["dark"]) == []
    button(dialog, "Apply").click()
    page.get_by_role("button", name="name varchar").click()
    button(page, "Group by it…").click()
    dialog.get_by_label("Summary", exact=True).select_option("Sum")
    dialog.get_by_label("Of", exact=True).select_option("Net Amount")
    button(dialog, "Apply").click()
    page.get_by_role("button", name="total_Net Amount").click()
    button(page, "Sort descending").click()
    shown(page, "O'Hara", "12", "Acme", "1", "<b>Ltd</b>", "null")
    assert serious_findings(page) == []
    button(page, "Filter").click()
    page.keyboard.type("O'Hara\n")
    shown(page, "O'Hara", "12")
    button(page, "Undo").click()
    page.reload()
    shown(page, "O'Hara", "12", "Acme", "1", "<b>Ltd</b>", "null")

    button(page, "Save…").click()
    page.keyboard.type("spend\n")
    expect(page.get_by_role("region", name="Definition")).to_contain_text("GROUP BY c.name")
    assert 'sum(o."Net Amount")' in lineal.view("spend").sql
    page.get_by_role("link", name="Rows", exact=True).click()
    button(page, "Export all rows").click()
    with page.expect_download() as saved:
        button(page, "CSV").click()
    assert list(csv.reader(saved.value.path().read_text().splitlines()))[1] == ["O'Hara", "12"]
    button(page, "Trace this row").first.click()
    sources = dialog.get_by_role("table", name="Rows of data/orders.csv").get_by_role("cell")
    expect(sources).to_have_text(["1", "10", "5", "2", "10", "7"])
    dialog.get_by_role("link", name="orders.csv").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("data/orders.csv")
    page.get_by_role("link", name="Rows", exact=True).click()
    button(page, "Trace this row").last.click()
    reached = dialog.get_by_role("table", name="Rows of spend").get_by_role("cell")
    expect(reached).to_have_text(["Acme", "1"])


def test_sql_is_completed_and_a_breaking_change_needs_force(page, enter, lineal, faults):
    enter("editor", "virtual")
    page.get_by_role("link", name="Edit sales").click()
    editor, dialog = page.get_by_role("textbox", name="SQL"), page.get_by_role("dialog")
    editor.fill("SELECT nope FROM orders")
    editor.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("nope")
    editor.fill("")
    for typed, offer in [("from ord", "orders.csv"), (" o sele", "SELECT"), (" o.net", "Net Am")]:
        page.keyboard.type(typed)
        page.get_by_role("option", name=offer).click()
    expect(editor).to_have_text('from "data/orders.csv" o SELECT o."Net Amount"')

    button(page, "Save…").click()
    button(dialog, "Replace").click()
    expect(dialog.get_by_role("list", name="What would break")).to_contain_text("buyers")
    assert "customer_id" in lineal.view("sales").sql
    dialog.get_by_label("Break these").check()
    button(dialog, "Replace anyway").click()
    expect(page.get_by_role("region", name="Definition")).to_contain_text("Net Amount")
    button(page, "Change").click()
    button(page, "Drop…").click()
    button(dialog, "Drop").click()
    dialog.get_by_label("Break these").check()
    button(dialog, "Drop anyway").click()
    expect(page.get_by_role("row", name="buyers")).to_contain_text("Broken")
    expect(page.get_by_role("link", name="Edit sales")).to_have_count(0)
    forgive(faults, 400)


def test_an_editor_shares_suspends_and_tracks_and_a_viewer_only_looks(
    page, enter, lineal, project, monkeypatch
):
    monkeypatch.chdir(project)
    lineal.create_view("people", "FROM customers")
    enter("editor", "datasets/people?tab=sharing")
    page.get_by_label("Share with a").select_option("Team")
    page.get_by_label("Name", exact=True).fill("finance")
    button(page, "Share").click()
    expect(button(page, "Remove finance")).to_be_visible()
    button(page, "Track rows…").click()
    page.get_by_role("checkbox", name="id").check()
    button(page, "Track").click()
    button(page, "Suspend").click()
    expect(button(page, "Resume")).to_be_visible()
    access = lineal.view_access("people")
    assert (access.shares[0].kind, access.tracking.key) == ("team", ["id"])
    assert serious_findings(page, ["light"]) == []
    button(page, "Resume").click()
    expect(button(page, "Suspend")).to_be_visible()
    page.get_by_role("link", name="Who saw a record?").click()
    page.get_by_label("A record's key").fill("4711")
    button(page, "Make the report").click()
    expect(page.get_by_role("heading", name="Who certainly saw this record")).to_be_visible()
    assert "4711" not in page.url.partition("#")[2]

    enter("viewer", "datasets/people?tab=sharing")
    page.reload()
    expect(page.get_by_role("region", name="Shared with")).to_contain_text("finance")
    expect(page.get_by_role("main").get_by_role("textbox")).to_have_count(0)
    page.goto("/#/default/virtual/people")
    expect(page.get_by_text("Virtual datasets are made by editors")).to_be_visible()
