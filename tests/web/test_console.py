import csv

import pytest
from playwright.sync_api import expect

from lineal import Lineal
from tests.projects import SALES, write
from tests.server.running import serving
from tests.web.browsing import serious_findings, soon, visit


@pytest.fixture
def console(page, filled, space):
    write(SALES)
    filled(space).scan("sql")
    return visit(page, space, "console")


def run(page, sql):
    page.get_by_role("textbox", name="SQL").fill(sql)
    page.keyboard.press("Control+Enter")


def test_a_query_lives_in_the_url_and_its_text_stays_text(console):
    page, sql = console, "SELECT '<b>hi</b>' AS a, '=1+1' AS a, NULL AS z, -2 AS n"
    cells = page.get_by_role("cell")
    run(page, sql)
    expect(cells).to_have_text(["<b>hi</b>", "=1+1", "null", "-2"])
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download CSV").click()
    with saved.value.path().open(newline="") as file:
        assert list(csv.reader(file)) == [["a", "a", "z", "n"], ["<b>hi</b>", "'=1+1", "", "-2"]]

    page.get_by_role("button", name="Examples").click()
    page.get_by_role("button", name="Everything downstream").click()
    expect(cells.first).to_have_text("mart.report")
    page.get_by_text("dataset_edges", exact=True).click()
    expect(page.get_by_role("button", name="Insert effect")).to_be_visible()
    assert serious_findings(page) == []
    page.go_back()
    expect(page.get_by_role("textbox", name="SQL")).to_have_value(sql)
    page.reload()
    expect(cells.first).to_have_text("<b>hi</b>")


def test_a_long_result_is_cut_and_a_refusal_is_explained(console, faults):
    page = console
    run(page, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r")
    expect(page.get_by_text("Cut at the row limit")).to_be_visible()
    table = page.get_by_role("table", name="Rows")
    table.press("End")
    expect(table.get_by_role("cell").last).to_have_text("1000")
    expect(table.get_by_role("cell", name="1", exact=True)).to_have_count(0)
    with page.expect_console_message(lambda message: "400" in message.text):
        run(page, "DELETE FROM datasets")
    expect(page.get_by_role("alert")).to_contain_text("Only a query that reads is allowed.")
    faults[:] = [each for each in faults if "400" not in each]


def test_sources_show_their_results_and_can_be_scanned_now(browser, folder):
    write(
        SALES | {"lineal.yml": "sources: [{path: sql, schedule: 1d}, {path: gone, schedule: 1d}]"}
    )
    with (
        serving(folder / ".lineal", cwd=folder) as server,
        browser.new_context(base_url=server.url) as context,
    ):
        page = visit(context.new_page(), "default", "sources")
        sql, gone = (page.get_by_role("row").filter(has_text=name) for name in ("sql", "gone"))
        expect(sql).to_contain_text("Succeeded")
        expect(gone).to_contain_text("Failed")
        expect(page.get_by_text("does not exist")).to_be_visible()
        assert serious_findings(page) == []
        write({"gone/a.sql": "CREATE TABLE a (x int)"})
        page.get_by_role("button", name="Scan now: gone").press("Enter")
        expect(gone).to_contain_text("Succeeded")
        expect(page.get_by_text("does not exist")).to_have_count(0)
        visit(page, "default", "admin")
        expect(page.get_by_role("heading", name="Nobody has a role yet")).to_be_visible()
    with Lineal() as lineal:
        assert lineal.show("a").dataset.name == "a"


def test_what_is_typed_outlasts_the_arrival_of_the_graph(page, filled, space):
    write(SALES)
    filled(space).scan("sql")
    held = []
    page.route("**/api/overview*", lambda route: held.append(route))
    editor = visit(page, space, "console").get_by_role("textbox", name="SQL")
    editor.fill("SELECT 7 AS n")
    soon(page, lambda: held)
    with page.expect_response("**/api/overview*") as arrived:
        held[0].continue_()
    arrived.value.finished()
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("cell")).to_have_text(["7"])
