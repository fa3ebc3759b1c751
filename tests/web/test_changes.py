"""The feed, history, rollback and rerun, on a server that has a project and asks for sign-in."""

import sys
from contextlib import chdir

import duckdb
import pytest
from playwright.sync_api import expect

from lineal import Lineal
from tests.projects import write
from tests.web import signed_in
from tests.web.browsing import serious_findings, visit

PADDING = "".join(f"  -- note {number}\n" for number in range(20))
REVENUE = f"""CREATE OR REPLACE TABLE revenue AS
{PADDING}SELECT sum(total) / 100 AS amount, '<b>net</b>' AS label
FROM orders WHERE status = 'paid';
"""
BROKEN = REVENUE.replace("/ 100", "/ 10").replace("net", "gross")
# A step waits for the file `go`, so that a test can see it running.
RUNNER = """import os, sys, time, duckdb
while not os.path.exists("go"):
    time.sleep(0.05)
duckdb.connect("built.db").execute(open(sys.argv[1]).read())
"""
FILES = {
    "lineal.yml": f"""
sources:
  - {{path: sql, dialect: duckdb, database: live, schema: main}}
  - {{path: live.duckdb}}
runners:
  - {{type: command, command: ["{sys.executable}", run.py, "{{file}}"]}}
""",
    "run.py": RUNNER,
    "sql/orders.sql": "CREATE TABLE orders (total int, status text, coupon text);",
    "sql/revenue.sql": REVENUE,
    "sql/report.sql": "CREATE OR REPLACE TABLE report AS SELECT amount * 2 AS twice FROM revenue;",
    "sql/paid.sql": "CREATE VIEW paid AS SELECT sum(total) AS n FROM orders WHERE status = 'paid';",
}
ORDERS = "CREATE TABLE orders AS SELECT 500 AS total, 'paid' AS status"


app, enter, lineal = signed_in.app, signed_in.enter, signed_in.lineal


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Revision 2 breaks revenue."""
    root = tmp_path_factory.mktemp("changes")
    write(FILES, root)
    for name in ("live.duckdb", "built.db"):
        with duckdb.connect(root / name) as database:
            database.execute(ORDERS)
    with chdir(root), Lineal(root / ".lineal") as lineal:
        lineal.scan()
        write({"sql/revenue.sql": BROKEN})
        lineal.scan()
    return root


def test_the_feed_and_the_history_tab_show_sql_side_by_side(page, enter):
    enter("viewer", "changes")
    entry = page.get_by_role("article", name="Revision 2")
    expect(entry).to_contain_text("Changes values")
    expect(entry.locator("del")).to_have_text(["100", "net"])
    expect(entry.locator("ins")).to_have_text(["10", "gross"])
    expect(entry.get_by_text("note 3")).to_have_count(0)
    entry.get_by_role("button", name="18 unchanged lines").click()
    expect(entry.get_by_text("note 3")).to_have_count(2)
    expect(entry).to_contain_text("'<b>gross</b>'")
    assert page.locator("b").count() == 0
    assert serious_findings(page) == []

    visit(page, "default", "datasets/report?tab=history")
    expect(page.get_by_role("article", name="Revision 1")).to_be_visible()
    expect(entry).to_have_count(0)
    page.get_by_role("button", name="What changed upstream?").click()
    expect(entry.locator("ins").first).to_have_text("10")


def test_any_two_revisions_are_compared(page, enter):
    enter("viewer", "changes/compare?from=2&to=1")
    expect(page.locator("ins")).to_have_text(["100", "net"])
    expect(page.get_by_role("region", name="Impact")).to_contain_text("report")
    page.get_by_label("From revision").fill("0")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Datasets").get_by_text("+ Added")).to_have_count(4)
    assert serious_findings(page, ["light"]) == []


def test_drift_and_similar_pipelines_are_shown(page, enter):
    enter("viewer", "health")
    drift = page.get_by_role("region", name="Drift")
    drift.get_by_role("link", name="orders").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("orders")
    expect(drift).to_contain_text("coupon")
    visit(page, "default", "datasets/revenue?tab=similar")
    expect(page.get_by_label("Similar pipelines").get_by_role("link").first).to_contain_text("paid")
    visit(page, "default", "scratch?dialect=duckdb")
    page.get_by_label("SQL", exact=True).fill("SELECT amount * 2 AS twice FROM live.main.revenue")
    page.get_by_role("button", name="Find similar pipelines").click()
    expect(page.get_by_role("dialog").get_by_role("link").first).to_contain_text("report")


def test_an_editor_sees_why_only_admins_roll_back_and_rerun(page, enter, app, project, lineal):
    own = lineal.show("revenue").dataset.id
    token = enter("editor", f"datasets/{own}?tab=history&show=definitions")
    dialog, before = page.get_by_role("dialog"), (project / "sql/revenue.sql").read_text()
    for opener, shown in (
        (page.get_by_role("button", name="Roll back to this").last, "Impact"),
        (page.get_by_role("button", name="Rerun"), "Steps"),
    ):
        opener.click()
        expect(dialog.get_by_role("region", name=shown)).to_be_visible()
        expect(dialog.get_by_role("note")).to_contain_text("role admin. Yours is editor.")
        expect(dialog.locator(".primary")).to_have_count(0)
        dialog.get_by_role("button", name="Cancel").click()
        expect(dialog).to_have_count(0)
        expect(page.locator("h1")).to_have_count(1)
    headers = {"authorization": f"Bearer {token}"}
    for name, more in (("rollback", {"apply": True}), ("rerun", {})):
        reply = app.http.post(f"/api/{name}", json={"name": "revenue", **more}, headers=headers)
        assert reply.status_code == 403
    assert (project / "sql/revenue.sql").read_text() == before


def test_an_edit_is_undone_unless_the_store_has_moved_on(page, enter, lineal, faults):
    revision = lineal.describe("report", description="Wrong").revision
    enter("editor", "changes")
    page.get_by_role("article", name=f"Revision {revision}").get_by_text("Undo").click()
    dialog = page.get_by_role("dialog")
    confirm = dialog.get_by_role("button", name="Undo", exact=True)
    expect(confirm).to_be_enabled()
    lineal.describe("orders", description="Meanwhile")
    confirm.click()
    dialog.get_by_role("button", name="Look again").click()
    assert lineal.show("report").dataset.description == "Wrong"
    assert len(faults) == 1
    faults.clear()
    confirm.click()
    expect(dialog).to_contain_text(f"Revision {revision} is undone")
    assert not lineal.show("report").dataset.description


def test_an_admin_rolls_back_and_reruns_and_the_number_is_right_again(page, enter, project):
    enter("admin", "datasets/revenue?tab=history&show=definitions")
    page.get_by_role("button", name="Roll back to this").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("region", name="Impact")).to_contain_text("report")
    expect(dialog.get_by_role("region", name="Patch")).to_contain_text("+SELECT sum(total) / 100 ")
    assert serious_findings(page) == []
    assert (project / "sql/revenue.sql").read_text() == BROKEN
    dialog.get_by_role("button", name="Roll back", exact=True).click()
    dialog.get_by_role("button", name="Plan a rerun").click()
    assert (project / "sql/revenue.sql").read_text() == REVENUE

    states = dialog.get_by_role("region", name="Steps").locator(".chip")
    expect(states).to_have_text(["Planned", "Planned"])
    dialog.get_by_label("Leave out sql/report.sql").check()
    expect(states).to_have_text(["Planned", "Left out"])
    dialog.get_by_label("Leave out sql/report.sql").uncheck()
    dialog.get_by_role("button", name="Run 2 jobs").click()
    expect(states).to_have_text(["Running", "Planned"])
    (project / "go").touch()
    expect(dialog).to_contain_text("The rerun succeeded.")
    expect(states).to_have_text(["Succeeded", "Succeeded"])
    with duckdb.connect(project / "built.db") as built:
        assert built.sql("SELECT twice FROM report").fetchall() == [(10,)]
