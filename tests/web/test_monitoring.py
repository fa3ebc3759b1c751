"""Quality, Why, incidents and badges, for a shop whose orders began to lose their amounts."""

import json
import threading
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lineal import Lineal
from tests.events import event, parent, run_id
from tests.monitoring.daily_shop import DailyShop
from tests.projects import write
from tests.web import signed_in
from tests.web.browsing import serious_findings, visit
from tests.web.canvas import card, open_graph, settled

NIGHTS = 7
CONTRACT = "dataset: orders\ncolumns: [{name: cents, type: integer, required: true}]"
SETTINGS = """
slas: [{{job: nightly, max_duration: 20m}}]
alerts: {{channels: {{hook: "json://127.0.0.1:{port}"}}}}
"""


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(200)
        self.end_headers()


app, enter, lineal = signed_in.app, signed_in.enter, signed_in.lineal


@pytest.fixture(scope="module")
def hook():
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.got = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def night(number):
    """The last one builds for 30 minutes, and the others for 6."""
    start = datetime.now(UTC) - timedelta(days=NIGHTS - number, hours=2)
    end, below = 34 if number == NIGHTS else 10, {"parent": parent("nightly", f"nightly{number}")}
    for job, *minutes in (("nightly", 0, end), ("nightly.load", 0, 4), ("nightly.build", 4, end)):
        for kind, minute in zip(("START", "COMPLETE"), minutes, strict=True):
            made = event(job, kind, 0, [], ["app.mart.visits"] * (job == "nightly.build"))
            made["run"] = {"runId": run_id(f"{job}{number}"), "facets": below if "." in job else {}}
            yield made | {"eventTime": (start + timedelta(minutes=minute)).isoformat()}


@pytest.fixture(scope="module")
def project(tmp_path_factory, hook):
    root = tmp_path_factory.mktemp("monitored")
    with chdir(root), Lineal(root / ".lineal") as lineal:
        DailyShop(lineal, 6).next_day("UPDATE orders SET cents = NULL WHERE today AND id % 2 = 0")
        settings = Path("lineal.yml").read_text() + SETTINGS.format(port=hook.server_port)
        write({"lineal.yml": settings, "orders.yml": CONTRACT})
        lineal.scan()
        lineal.describe("total", owner="<b>finance</b>")
        lineal.ingest([each for number in range(1, NIGHTS + 1) for each in night(number)])
        lineal.check("orders.yml", raises=False)
        assert lineal.monitor(measure=False).failures == []
    return root


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def test_an_anomaly_is_plotted_and_leads_to_its_cause(page, enter, lineal):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    enter("viewer", "datasets/orders?tab=quality")
    expect(region(page, "Contracts")).to_contain_text("Violated")
    plot = page.get_by_role("figure", name="cents: nulls", exact=True)
    expect(plot.locator(".anomaly")).to_have_count(1)
    expect(plot).to_contain_text("Anomaly")
    plot.get_by_role("slider").press("ArrowLeft")
    expect(plot.locator(".plot-reading")).to_contain_text("0%expected 0% to")
    plot.locator(".plot-area").hover(position={"x": 1, "y": 20})
    expect(plot).to_contain_text("too early to judge")
    assert serious_findings(page) == []

    visit(page, "default", "datasets/total?tab=columns")
    page.get_by_role("link", name="Why is revenue wrong?").click()
    why, suspects = lineal.why("total.revenue"), region(page, "Suspects").get_by_role("button")
    expect(suspects.first).to_contain_text("orders.cents")
    expect(card(settled(page), "orders")).to_contain_text("Suspect")
    expect(page.locator(".card-row")).to_have_count(len(why.suspects[0].path))
    page.get_by_role("button", name="Copy the query").click()
    assert page.evaluate("navigator.clipboard.readText()") == why.suspects[0].query
    expect(region(page, "Also hit")).to_contain_text("largest")
    assert serious_findings(page) == []
    suspects.nth(1).click()
    expect(page.locator(".card.dim")).to_have_attribute("data-name", "orders")
    assert "suspect=2" in page.url


def test_badges_lead_to_the_incident_which_a_viewer_cannot_change(page, enter, lineal):
    enter("viewer", "lineage")
    expect(card(page, "stg_orders").locator(".card-flag")).to_have_text("Inherited")
    expect(card(page, "customers").locator(".card-flag")).to_have_count(0)
    card(settled(page), "orders").locator(".card-flag.origin").click()
    expect(region(page, "Handling")).to_contain_text("takes the role editor. Yours is viewer.")
    expect(page.get_by_role("button", name="Notify")).to_have_count(0)
    expect(region(page, "Impact")).to_contain_text("<b>finance</b>")
    expect(region(page, "Who is told")).to_contain_text("Sent")

    open_graph(page, "default", f"lineage?at={lineal.revisions().revisions[0].revision}")
    expect(page.locator(".card-flag")).to_have_count(0)


def test_an_editor_handles_an_incident_and_tells_those_downstream(page, enter, lineal, hook):
    (incident,), total = lineal.incidents("orders").incidents, lineal.incidents().total
    enter("editor", "incidents")
    expect(page.locator(".open-count")).to_have_text(f"{total} open")
    expect(region(page, "SLAs")).to_contain_text("Breached")
    page.get_by_role("link", name=f"#{incident.id} ").click()
    page.get_by_label("Note for the log").fill("Asked the shop")
    page.get_by_role("button", name="Acknowledge").click()
    expect(region(page, "Log")).to_contain_text("Acknowledged. Asked the shop")
    expect(page.locator(".open-count")).to_have_text(f"{total - 1} open")
    assert serious_findings(page) == []

    page.get_by_role("button", name="Notify").click()
    dialog, before = page.get_by_role("dialog"), len(hook.got)
    dialog.get_by_label("Message").fill("Amounts are missing.")
    expect(dialog.locator("pre")).to_contain_text("Amounts are missing.")
    assert len(hook.got) == before
    dialog.get_by_role("button", name="Send 1 message").click()
    expect(dialog).to_contain_text("Sent")
    assert hook.got[-1]["title"].startswith("Bad data in")
    assert hook.got[-1]["message"].startswith("Amounts are missing.")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Mute").click()
    page.get_by_role("button", name="For a day").click()
    expect(region(page, "Log")).to_contain_text("Muted until")
    page.get_by_role("button", name="Resolve").click()
    expect(region(page, "Log")).to_contain_text("Resolved.")
    assert lineal.incident(incident.id).state == "resolved"
    page.get_by_role("button", name="Reopen").click()
    expect(page.locator(".open-count")).to_have_text(f"{total} open")


def test_a_slow_run_stands_out_and_names_the_step_that_slowed(page, enter):
    enter("viewer", "jobs/nightly")
    expect(page.get_by_role("figure", name="build")).to_contain_text("Anomaly30 min 0 s")
    expect(page.get_by_role("figure", name="load").locator(".anomaly")).to_have_count(0)
    expect(region(page, "SLAs")).to_contain_text("Breached")
    region(page, "SLAs").get_by_role("link", name="The run").click()
    page.get_by_role("button", name="Compare").click()
    compared = region(page, "Comparison")
    expect(compared.get_by_role("row").filter(has_text="Slowed")).to_contain_text("+24 min")
    compared.get_by_role("combobox").select_option(run_id("nightly2"))
    expect(compared).to_contain_text("against 10 min in the other run")
