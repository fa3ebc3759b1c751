"""Tags, trust and reports, for a shop whose customers' addresses spread."""

import json
import re
from contextlib import chdir
from hashlib import sha256

import duckdb
import pytest
from playwright.sync_api import expect

from lineal import Lineal
from lineal.api.offline.page import to_html
from tests.projects import write
from tests.web import signed_in
from tests.web.browsing import serious_findings, visit
from tests.web.canvas import ODD, card, downloaded, open_graph, settled
from tests.web.test_exported_file import data_of

VIEWS = 30
TABLES = """
CREATE TABLE customers AS
  SELECT * FROM (VALUES (70411, 'a@example.com', '555 0100'), (2, 'b@example.com', '555 0101'))
  AS given (id, email, phone);
CREATE TABLE staff (email text);
"""
FILES = {
    "lineal.yml": """
sources: [shop.duckdb, {path: sql, dialect: duckdb, database: shop}]
tag_rules: [{tag: pii, datasets: mailing, name: No addresses in mailing}]
""",
    "sql/marts.sql": """
CREATE TABLE people AS SELECT id, lower(email) AS contact, md5(email) AS digest FROM customers;
CREATE VIEW mailing AS SELECT id, contact AS recipient FROM people;
CREATE VIEW domains AS SELECT split_part(contact, '@', 2) AS domain FROM people;
CREATE TABLE wide AS SELECT 1 AS n;
"""
    + "".join(f"CREATE VIEW copy_{n:02} AS SELECT n FROM wide;\n" for n in range(VIEWS)),
}

app, enter, lineal = signed_in.app, signed_in.enter, signed_in.lineal


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("governed")
    with chdir(root), Lineal(root / ".lineal") as lineal:
        write(FILES)
        with duckdb.connect("shop.duckdb") as database:
            database.execute(TABLES + FILES["sql/marts.sql"])
        lineal.scan()
        lineal.add(ODD, kind="file", columns=["cell"])
        lineal.link("mailing", ODD)
        lineal.describe("people", owner=ODD)
        lineal.tag("customers.email", "pii.email")
        lineal.tag("domains.domain", "pii", state="stopped", reason=f"Only {ODD} domains")
        lineal.mark("customers", authoritative=True, tier="bronze")
        with lineal.record_training("churn", version=3, data="people", features=["people.contact"]):
            pass
    return root


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_tag_gives_its_way_and_colours_the_graph(page, enter):
    enter("viewer", "datasets/people?tab=columns")
    expect(page.get_by_role("row", name="digest")).to_contain_text("pii.email")
    expect(button(page, "pii.email, masked")).to_be_visible()
    expect(page.locator(".add-tag")).to_have_count(0)

    visit(page, "default", "datasets/mailing?tab=columns")
    button(page, "pii.email, inherited").press("Enter")
    steps = page.get_by_role("list", name="Path of pii.email").get_by_role("listitem")
    names = ("customers.email", "people.contact.*lower", "mailing.recipient")
    expect(steps).to_have_text([re.compile(each, re.IGNORECASE) for each in names])
    expect(page.get_by_role("dialog").get_by_role("button")).to_have_count(1)
    assert serious_findings(page) == []
    page.get_by_role("link", name="Show on the graph").click()
    expect(page.locator(".card-rows .tag")).to_have_count(3)
    expect(button(card(settled(page), "customers"), "pii.email, tagged here")).to_be_visible()
    expect(page.locator(".card.suspect")).to_have_count(0)

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    open_graph(page, "default", "datasets/people?tab=lineage&down=all")
    assert not [each for each in asked if "/api/tag" in each]
    button(page, "Display").click()
    page.get_by_label("Colour by tag").select_option("pii")
    page.keyboard.press("Escape")
    states = {"customers": "own", "mailing": "inherited", "domains": "stopped", ODD: "possible"}
    for name, state in states.items():
        expect(card(page, name)).to_have_class(re.compile(f"tagged {state}"))
    expect(page.get_by_role("list", name="Legend")).to_contain_text("Tagged here")
    assert "colour=tag%3Apii" in page.url
    card(page, "domains").click(position={"x": 5, "y": 42})
    button(page.get_by_role("complementary", name="Details"), "pii.email, stopped").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"Reason: Only {ODD} domains")


def test_an_editor_accepts_overrides_and_removes_a_tag(page, enter, lineal):
    before = lineal.overview().revision
    enter("editor", "governance/suggestions")
    page.get_by_role("button", name=re.compile("Dismiss .*staff.email")).click()
    expect(page.get_by_role("link", name="staff.email")).to_have_count(0)
    page.get_by_role("button", name=re.compile("Accept .*customers.phone")).click()
    expect(page.get_by_role("heading", name="No suggestions")).to_be_visible()
    page.get_by_role("link", name="Tags", exact=True).click()
    page.get_by_role("link", name="pii.phone").click()
    button(page, "pii.phone, tagged here").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(page.get_by_role("dialog")).to_contain_text("It has no tags")
    page.get_by_label("New tag").fill(ODD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").locator(".tag")).to_have_text(ODD)

    visit(page, "default", "governance/rules")
    rule = region(page, "No addresses in mailing")
    expect(rule).to_contain_text("1 violation")
    button(rule, "pii.email, inherited").click()
    button(page, "Mark as masked…").click()
    page.get_by_label("Reason").fill("The warehouse masks it")
    page.keyboard.press("Enter")
    expect(rule).to_contain_text("No violation found")
    button(page, "Withdraw the override").click()
    expect(rule).to_contain_text("1 violation")

    visit(page, "default", f"governance/suggestions?at={before}")
    expect(page.get_by_role("link", name="customers.phone")).to_be_visible()
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)


def test_marks_are_set_beside_the_verdict_and_show_as_badges(page, enter, lineal, tmp_path):
    enter("editor", "datasets/people")
    page.locator(".trust-short").click()
    expect(region(page, "Verdict")).to_contain_text(lineal.trust("people").verdict.capitalize())
    expect(region(page, "Where its paths end")).to_contain_text("Authoritative")
    expect(region(page, "Chain of custody")).to_contain_text(ODD)
    marks = region(page, "Marks")
    button(marks, "Edit").click()
    marks.get_by_label("Deprecated").check()
    marks.get_by_label("Replacement").fill("maili")
    marks.get_by_role("option", name="mailing").click()
    marks.get_by_label("Tier").select_option("gold")
    marks.get_by_label("Reason").fill("Too wide")
    button(marks, "Save").click()
    expect(marks).to_contain_text("Too wide")
    stored = lineal.trust("people").marks
    assert (stored.labels, stored.replacement) == (["deprecated", "gold"], "shop.main.mailing")
    assert serious_findings(page) == []

    visit(page, "default", "datasets?find=people")
    expect(page.get_by_role("row", name="people")).to_contain_text("DeprecatedGold")
    (file := tmp_path / "part.html").write_text(to_html(lineal, "+people"), encoding="utf-8")
    page.goto(file.as_uri())
    expect(card(page, "people").get_by_role("img", name="Deprecated, gold")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile("Governance|Reports"))).to_have_count(0)
    page.goto(f"{file.as_uri()}#/default/datasets/shop.main.people?tab=columns")
    button(page, "pii.email, masked").click()
    expect(page.get_by_role("dialog")).to_contain_text("Masked, and inherited from upstream.")
    assert "mailing" not in data_of(file.read_text(encoding="utf-8"))


def test_an_erasure_counts_rows_and_keeps_the_subject_out_of_urls(page, enter):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    enter("editor", "reports/erasure")
    page.get_by_label("Key column").fill("customers.i")
    expect(page.get_by_role("option", name="customers.id")).to_be_visible()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.get_by_label("Its value for the person").fill("70411")
    button(page, "Count their rows").click()
    expect(page.get_by_role("article")).to_contain_text(ODD)
    assert page.evaluate("document.documentElement.scrollHeight") == page.viewport_size["height"]
    page.get_by_role("button", name="Copy the SQL").first.click()
    assert "70411" in page.evaluate("navigator.clipboard.readText()")
    plan = json.loads(downloaded(page, button(page, "Download as JSON")))
    counts = {each["name"]: each["rows"]["count"] for each in plan["places"] if each["rows"]}
    assert counts["shop.main.people"] == 1
    assert not any("70411" in each for each in (page.url, *addresses))
    assert serious_findings(page) == []


def test_reports_are_reached_from_their_subject_and_paged(page, enter, faults):
    enter("viewer", "datasets/mailing?tab=columns")
    page.get_by_role("link", name="Reports on recipient").click()
    expect(page.get_by_label("Figure")).to_have_value("shop.main.mailing.recipient")
    expect(page.locator(".diagram-box")).to_have_count(3)
    assert downloaded(page, button(page, "Download as PDF")).startswith(b"%PDF")
    page.get_by_role("link", name="Erasure", exact=True).click()
    expect(page.get_by_role("article")).to_contain_text("mailing.recipient")
    expect(button(page, "Count their rows")).to_have_count(0)

    visit(page, "default", "reports/exposure?name=wide")
    paged = page.locator("section", has=button(page, "Next rows")).first
    expect(paged.locator("tbody").first.get_by_role("row")).to_have_count(25)
    button(paged, "Next rows").first.click()
    expect(paged.locator("tbody").first).to_contain_text(f"copy_{VIEWS - 1}")
    expect(button(page, "Notify…")).to_have_count(0)
    page.get_by_label("Source", exact=True).fill("nothing")
    button(page, "Make the report").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing")
    assert "404" in faults.pop()

    visit(page, "default", "governance/models")
    expect(page.locator("section.panel")).to_contain_text("pii.email")
    page.get_by_role("link", name="Report on version 3").click()
    expect(page.get_by_role("article")).to_contain_text("Article 12")
    visit(page, "default", "governance/log")
    expect(page.get_by_role("note")).to_contain_text("takes the role admin")


def test_an_admin_previews_notices_and_finds_a_download_in_the_log(page, enter):
    enter("admin", "reports/exposure?name=customers")
    button(page, "Notify…").click()
    page.get_by_label("Message").fill("A key leaked.")
    page.get_by_role("dialog").get_by_text(ODD).click()
    expect(page.get_by_role("dialog").locator("pre")).to_contain_text("A key leaked.")

    open_graph(page, "default", "datasets/people?tab=lineage")
    button(page, "Export").click()
    with page.expect_response(re.compile("record-export")):
        picture = downloaded(page, button(page, "SVG"))
    visit(page, "default", "governance/log?action=export")
    expect(page.locator("tbody tr").first).to_contain_text(sha256(picture).hexdigest())
    button(page, "Verify").click()
    expect(region(page, "Verification")).to_contain_text("No tampering was found")
    assert serious_findings(page) == []
