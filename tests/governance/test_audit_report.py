import hashlib
import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from lineal import Lineal, LinealError, to_json
from lineal.render.documents.files import document_of
from tests.events import DB, dataset, event, run_id
from tests.logged import log_lines
from tests.projects import SALES, write
from tests.shop import edit

SETTINGS = f"""
namespace: {DB}
dialect: postgres
database: shop
sources: [{{path: sql}}]
datasets:
  - {{name: raw.orders, authoritative: The till writes it., owner: ops, handling: Kept 7 years.}}
  - {{name: raw.orders.total, tags: [confidential]}}
  - {{name: mart.revenue.revenue, reason: Totals are in cents.}}
  - {{name: stg.orders, description: N/A}}
  - {{name: board, kind: spreadsheet, columns: [figure], owner: finance}}
links:
  - {{from: mart.report.doubled, to: board.figure, reason: Pasted in.}}
"""
ORDERS, MARCH = "shop.raw.orders", "2026-02-28"


def project(lineal, settings=""):
    write(SALES | {"lineal.yml": SETTINGS + settings})
    lineal.scan()
    return lineal


def found(report):
    return {finding.kind: finding.names for finding in report.findings}


def made(report, name):
    (step,) = (each for each in report.datasets if each.name.endswith(name))
    return step.transformations


def load(label, minute, state="COMPLETE", **verdicts):
    checks = [{"assertion": f"{c}_ok", "column": c, "success": ok} for c, ok in verdicts.items()]
    written = dataset(ORDERS, dataQualityAssertions={"assertions": checks})
    return event("load", state, minute, outputs=[written], run=label)


def test_a_figure_is_followed_from_its_sources(local):
    report = project(local).audit("board.figure")
    carriers = [d.name for d in report.datasets if d.effect == "values"]
    assert carriers == [ORDERS, "shop.stg.orders", "shop.mart.revenue", "shop.mart.report", "board"]
    assert {(o.name, o.kind, o.effect) for o in report.origins} == {
        (ORDERS, "authoritative", "values"),
        ("shop.raw.customers", "system", "rows"),
    }
    total, *rows = made(report, "mart.revenue")
    assert [step.expression for step in total.steps] == [
        "total / 100 AS amount",
        "sum(p.amount) AS revenue",
    ]
    assert (total.file, total.learnt, total.purpose) == (
        "sql/marts.sql",
        "parsed",
        "Totals are in cents.",
    )
    assert {each.expression for each in rows} == {
        "status = 'paid'",
        "c.id = p.customer",
        "c.region",
    }
    assert found(report)["no-purpose"] == ["shop.stg.orders", "shop.mart.report"]
    assert found(report)["manual-step"] == ["board"]
    assert found(report)["not-authoritative"] == ["shop.raw.customers"]
    assert {ORDERS, "board"}.isdisjoint(found(report)["no-owner"])
    handling = {(d.name, h.column): h for d in report.datasets for h in d.handling}
    assert handling[ORDERS, None].handling == "Kept 7 years."
    assert handling["board", "figure"].tags == ["confidential"]
    assert {gap.kind for gap in report.gaps} == {"before-first-scan", "no-query-log"}


def test_a_dataset_has_all_of_its_columns_and_a_source_no_steps(local):
    report = project(local).audit("mart.report")
    assert [each.column for each in made(report, "mart.report")] == ["region", "doubled"]
    assert local.audit("raw.customers").summary.startswith("Nothing that is known feeds it.")


def test_a_metric_is_followed_as_its_one_column(local):
    project(local).add("takings", kind="metric", columns=["value"])
    local.link("stg.orders.total", "takings.value")
    assert [each.column for each in made(local.audit("takings"), "stg.orders")] == ["total"]


def test_two_definitions_that_differ_are_both_shown(local):
    insert = "INSERT INTO t (n) SELECT {} FROM s;"
    forms = "(a + b) * c", "(A+B) * C", "a + b * c"
    write({f"sql/{n}.sql": insert.format(form) for n, form in enumerate(forms)})
    local.scan("sql")
    assert [(each.expression, each.also) for each in made(local.audit("t.n"), "t")] == [
        ("(a + b) * c", ["sql/1.sql"]),
        ("a + b * c", []),
    ]


def test_a_case_is_one_row_and_an_undefined_source_a_gap(local):
    write({"v.sql": "CREATE VIEW v AS SELECT CASE WHEN a THEN b END AS n FROM s"})
    local.scan("v.sql")
    report = local.audit("v.n")
    (step,) = (each for each in document_of("audit", report).sections if each.level == 2)
    assert [row[3].text for row in step.table.rows] == ["s.a\ns.b"]
    assert ("undefined-source", "s") in {(gap.kind, gap.dataset) for gap in report.gaps}


def test_what_is_unresolved_or_circular_is_said(local):
    local.ingest([event("a", inputs=["x"], outputs=["y"]), event("b", inputs=["y"], outputs=["x"])])
    report = local.audit("y")
    assert [each.name for each in report.datasets] == ["x", "y"]
    assert "unknown-origin" in found(report)
    assert "no-column-lineage" in {gap.kind for gap in report.gaps}


def test_checks_and_runs_of_the_period(lineal):
    project(lineal).ingest(
        [load(1, 0, total=False), load(2, 5, total=True, note=False), load(3, 9, "FAIL")]
    )
    report = lineal.audit("board.figure", since=MARCH)
    assert [(c.name, c.state, c.failures) for c in report.checks] == [("total_ok", "passed", 1)]
    (runs,) = report.runs
    assert (runs.succeeded.run_id, runs.later.run_id) == (run_id(2), run_id(3))
    assert (runs.runs, runs.failures) == (3, 1)
    assert [f.kind for f in report.findings if f.exception] == ["earlier-failure", "failed-run"]
    assert "failed-check" in found(lineal.audit("mart.report", since=MARCH))


def test_a_test_of_two_datasets_has_the_result_that_was_reported_for_one(local):
    to_parent = "{relationships: {name: known, to: ref('parent'), field: id}}"
    columns = f"[{{name: id, tests: [{to_parent}]}}]"
    write(
        {
            "lineal.yml": f"{{namespace: '{DB}', dialect: postgres, sources: [{{path: .}}]}}",
            "dbt_project.yml": "name: p",
            "models/parent.sql": "select 1 as id",
            "models/child.sql": "select id from {{ ref('parent') }}",
            "models/schema.yml": f"models: [{{name: child, columns: {columns}}}]",
        }
    )
    local.scan()
    parent, child = (each.name for each in local.audit("child").datasets)
    assert [each.state for each in local.audit("parent").checks] == ["no-result"]
    checks = {"assertions": [{"name": "known", "success": False, "severity": "warn"}]}
    local.ingest([event("test", inputs=[parent, dataset(child, dataQualityAssertions=checks)])])
    report = local.audit("child")
    assert [(each.dataset, each.state) for each in report.checks] == [(child, "warned")]
    assert found(report)["warning"] == [f"known on {child}"]
    assert local.audit("parent").checks == []


def test_only_a_log_of_the_paths_own_systems_clears_it_of_manual_writes(local):
    def unlogged():
        gaps = local.audit("board.figure", since=MARCH).gaps
        return [(gap.kind, "mysql://crm" in gap.message) for gap in gaps if "log" in gap.kind]

    totals = "datname,userid,queryid,query,calls\nshop,1,3,UPDATE raw.orders SET total = $1,2\n"
    write({"totals.csv": totals, "other.json": log_lines("SELECT 1 FROM elsewhere")})
    project(local).scan("totals.csv", "other.json")
    assert unlogged() == [("no-query-log", False)]
    write({"log.json": log_lines("SELECT total FROM raw.orders", hour=10)})
    local.scan("log.json")
    local.ingest([event("copy", inputs=[{"namespace": "mysql://crm", "name": "rates"}])])
    local.link("rates", "board")
    assert unlogged() == [("short-query-log", True), ("short-query-log", False)]


def test_only_a_manual_write_that_bears_on_the_figure_is_listed(local):
    fixes = "UPDATE raw.orders SET total = 4711 WHERE id = 7", "UPDATE raw.orders SET note = 'x'"
    write({"log.json": log_lines(*fixes)})
    project(local).scan("log.json", literals=True)
    report = local.audit("board.figure", since=MARCH)
    assert [(each.user, each.datasets) for each in report.manual_writes] == [("ana", [ORDERS])]
    assert "4711" not in to_json(report)
    assert local.audit("board.figure", since="2026-03-02").manual_writes == []


def test_nothing_learnt_later_appears_in_a_past_report(local):
    def as_it_was(when):
        report = json.loads(to_json(local.as_of(when).audit("board.figure", since=MARCH)))
        return report | {"made": None}

    project(local, "slas: [{dataset: raw.orders, freshness: 1d}, {job: load, max_duration: 1m}]")
    local.ingest([load(1, 0, total=True), load(2, 5, "START")])
    then = datetime.now(UTC)
    before = as_it_was(then)
    # These happened before that moment, but are reported after it.
    local.ingest([load(2, 6, "FAIL"), load(3, 7, "START"), load(3, 20, total=False)])
    edit("sql/marts.sql", "total / 100", "total / 1000")
    local.scan()
    local.describe("mart.report", purpose="Bonuses.")
    assert local.monitor(measure=False).opened
    assert as_it_was(then) == before

    now = local.audit("board.figure", since=MARCH)
    assert {"failed-check", "open-incident"} <= found(now).keys()
    assert any("Bonuses." in change.message for change in now.changes)
    assert "changes-values" in {c.severity for c in now.changes if "revenue" in (c.place or "")}


def test_an_incident_stays_open_in_the_report_of_its_time(local):
    project(local).ingest([load(1, 0, total=False)])
    (number,) = local.monitor(measure=False).opened
    then = datetime.now(UTC)
    local.resolve_incident(number, note="Reloaded.")
    assert local.audit("board.figure").incidents[0].resolved
    past = local.as_of(then).audit("board.figure")
    assert [(each.id, each.resolved) for each in past.incidents] == [(number, None)]


def test_a_period_ends_by_now_and_begins_before_its_end(local):
    report = project(local).as_of(date.today() + timedelta(days=1)).audit("board.figure", since="1")
    assert report.since < report.as_of <= datetime.now(UTC)
    with pytest.raises(LinealError, match="after its end"):
        local.audit("board.figure", since="2999-01-01")


def test_a_file_is_entered_in_the_audit_log(local, cli):
    project(local)
    assert "Pasted in." in cli("audit", "board.figure").out
    assert cli("audit", "board.figure", "--as-of", "1", "--output", "a.HTML").status == 0
    local.save_report(local.audit("board.figure"), "a.json")
    assert json.loads(Path("a.json").read_text())["column"] == "figure"
    for bad in ("a.docx", "nowhere/a.html"):
        assert cli("audit", "board.figure", "--output", bad).status == 2
    logged = [e.details["digest"] for e in local.audit_log().entries if e.action == "export"]
    files = (Path(name).read_bytes() for name in ("a.json", "a.HTML"))
    assert logged == [hashlib.sha256(content).hexdigest() for content in files]


def test_a_server_gives_the_report_in_each_form(server, space, folder):
    def ask(format, kind="audit", **body):
        query = {"space": space, "format": format}
        return server.http.post(f"/api/reports/{kind}", params=query, json=body)

    with Lineal(server.url, space=space) as remote:
        summary = project(remote).audit("board.figure").summary
        remote.describe("mart.report", purpose="Bonuses.")
        assert ask("document", name="board.figure", as_of=1).json()["summary"]["text"] == summary
        page = ask("html", name="board.figure")
        assert "Bonuses." in page.text
        assert page.headers["content-disposition"].startswith("attachment")
        (entry,) = (each for each in remote.audit_log().entries if each.action == "export")
        assert entry.details["digest"] == hashlib.sha256(page.content).hexdigest()
        assert not entry.reported
    plan = ask("json", "erasure", key="raw.customers.id", subject="4711", as_of=1)
    assert "4711" in plan.text
    with Lineal(server.url, space=space) as remote:
        assert [each.subject for each in remote.audit_log(limit=1).entries] == [plan.json()["key"]]
    refused = ask("json", name="nothing"), ask("json", nme="x"), ask("json", "other", name="board")
    assert [reply.status_code for reply in refused] == [404, 422, 422]
