import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lineal import Lineal, LinealError, NameLookupError, resolve_sql, to_csv, to_json
from lineal.api.client import operations
from tests.events import event, run_id
from tests.logged import log_lines
from tests.projects import SALES, write
from tests.servers import free_port

# Trying the boundary values of every route takes minutes.
_IS_THOROUGH = bool(os.environ.get("LINEAL_FUZZ_BOUNDARIES"))
EVENTS = [
    event("load", "START", 0, ["raw.orders"], ["copy.of.orders"]),
    event("load", "COMPLETE", 1),
    {"eventTime": "never"},
]
CALLS = [
    ("ingest", [EVENTS], {"source": "test"}),
    ("define_type", ["sheet"], {"icon": "📊"}),
    ("add", ["<b>hi</b> & co"], {"kind": "sheet", "columns": ["total:int"]}),
    ("add", ["spare"], {}),
    ("link", ["mart.report.doubled", "<b>hi</b> & co.total"], {"reason": "Pasted."}),
    ("describe", ["mart.report"], {"owner": ["finance", "sales"], "purpose": "Bonuses."}),
    ("mark", ["mart.revenue"], {"certified": True, "tier": "gold", "reason": "Reviewed."}),
    ("marks", [], {}),
    ("_sql_lineage", ["SELECT * FROM mart.report"], {}),
    ("tag", ["stg.orders.total", "pii"], {}),
    ("tagged", ["pii"], {}),
    ("tags", [], {}),
    ("tags_of", ["mart.report"], {}),
    ("suggest_tags", [], {}),
    ("check_tags", [], {}),
    ("_tag_rules", [], {}),
    ("untag", ["stg.orders.total", "pii"], {}),
    ("models", [], {"at_risk": True}),
    ("_model_event_name", ["churn"], {}),
    ("unlink", ["raw.customers.id", "mart.revenue"], {}),
    ("merge", ["raw.orders in postgres://db:5432", "raw.orders in default"], {}),
    ("merges", [], {}),
    ("impact", ["raw.orders.total"], {"depth": 9, "steps": True}),
    ("impact", ["stg.orders.status"], {"drop": True}),
    ("trace", ["doubled"], {"depth": None}),
    ("path", ["raw.orders", "mart.report"], {}),
    ("show", ["mart.report"], {}),
    ("search", ["orders"], {"limit": 2}),
    ("problems", [], {}),
    ("query", ["SELECT *, 0.5 FROM column_edges ORDER BY 2, 3, 5, 6, 8"], {"limit": 9}),
    ("query_tables", [], {}),
    ("views", [], {}),
    ("readable_tables", ["orders"], {"limit": 5}),
    ("usage", ["shop.public.visits"], {"limit": 3}),
    ("unused_fields", [], {}),
    ("usage_overview", [], {"days": 7}),
    ("queries", [], {"user": "ana"}),
    ("health", [], {"top": 2}),
    ("export", ["+mart.revenue"], {"exclude": ["raw.customers", "stg.*"]}),
    ("runs", ["load"], {"state": "succeeded"}),
    ("run", [run_id("load")], {}),
    ("jobs", [], {}),
    ("overview", [], {}),
    ("neighbourhood", [["mart.revenue"]], {"up": 2}),
    ("browse", [], {"grouped": True, "limit": 1}),
    ("activity", [], {}),
    ("code", ["sql: marts.sql"], {"file": "sql/marts.sql", "line": 4}),
    ("event_name", ["mart.report"], {}),
    ("job", ["load"], {}),
    ("unmerge", ["raw.orders in postgres://db:5432"], {}),
    ("map_namespace", ["postgres://db"], {"database": "shop"}),
    ("compare", [1, 2], {}),
    ("drift", [], {}),
    ("_blast_radius", [], {"values": ["stg.orders.total"]}),
    ("similar", ["mart.revenue"], {}),
    ("metrics", ["mart.revenue"], {}),
    ("_data_places", [], {}),
    ("slas", [], {"now": "2026-03-02T07:00Z"}),
    ("compare_runs", ["load"], {}),
    ("durations", ["load"], {}),
    ("contracts", [], {}),
    ("add_watch", ["mart.report"], {"tell": ["finance"]}),
    ("watches", [], {}),
    ("_draft_notice", ["raw.customers.region", "Soon.", "change", "{}", "[]"], {}),
    ("remove_watch", ["mart.report"], {}),
    ("incidents", [], {"state": "all"}),
    ("incident_badges", [], {}),
    ("waiting_deliveries", [], {}),
    ("retire_job", ["load"], {}),
    ("remove", ["spare"], {}),
    ("set_user", ["ops"], {"role": "viewer", "teams": ["a"]}),
    ("users", [], {}),
    ("tokens", [], {}),
    ("sessions", [], {}),
    ("remove_user", ["ops"], {}),
    ("prune", [], {"runs": "2026-03-02", "queries": "2026-03-02"}),
    ("forget", ["sql"], {}),
    ("export", [], {}),
]
# Their answers hold the clock or chance, so other tests check them.
UNCOMPARED = {
    "end_session",
    "rows",
    *("view", "create_view", "drop_view", "preview", "_save_view", "_restore_view"),
    *("revisions", "set_aside", "export_events", "create_token", "revoke_token"),
    *("sources", "rescan", "history", "plan_rerun", "rerun", "undo"),
    *("versions", "preview_rollback", "_rollback_basis", "rollback"),
    *("profile", "_record_profiles", "why", "_check_schema", "_record_contract_check"),
    *("monitor", "_find_causes", "_record_causes", "notify", "_queue_notice"),
    *("incident", "acknowledge_incident", "mute_incident", "resolve_incident", "reopen_incident"),
    *(
        "_due_deliveries",
        "_claim_delivery",
        "_finish_delivery",
        "_rerun_jobs",
        "_profile_anomalies",
    ),
    *("check_contracts", "draft_contract", "_draft_basis"),
    *("_judge_tags", "erasure", "find_subject", "_erasure_draft", "audit", "model", "trust"),
    *("exposure", "notify_exposure", "_queue_exposure_notices"),
    *("audit_log", "verify_audit_log", "_record_export", "_record_task"),
    "suggest_joins",
    *("share_view", "unshare_view", "suspend_view", "resume_view", "track_rows", "view_access"),
}


@pytest.fixture
def remote(server, space, folder):
    with Lineal(server.url, space=space) as opened:
        yield opened


def test_every_operation_gives_the_same_against_a_server(local, remote):
    assert {name for name, *_ in CALLS} | UNCOMPARED == set(operations())
    write(SALES | {"log.json": log_lines("SELECT id FROM visits", "DELETE FROM visits")})
    assert remote.scan("sql", "log.json") == local.scan("sql", "log.json")
    for name, arguments, options in CALLS:
        here, there = (getattr(each, name)(*arguments, **options) for each in (local, remote))
        assert (type(there), to_json(there)) == (type(here), to_json(here)), name
    assert [(m.source, m.body) for m in remote.set_aside().messages] == [
        ("test", json.dumps(EVENTS[2]))
    ]


def test_a_scan_from_afar_rescans_retires_and_reads_events(local, remote):
    write(SALES | {"sql/e.jsonl": json.dumps(EVENTS[0]), "sql/broken.sql": "SELECT FROM ("})
    for change in (lambda: None, lambda: None, Path("sql/marts.sql").unlink):
        change()
        assert remote.scan("sql", dialect="postgres") == local.scan("sql", dialect="postgres")
        assert to_json(remote.export()) == to_json(local.export())
    assert remote.runs().total == 1


def test_a_scan_cannot_replace_edits(server, space):
    body = {"summary": "x", "retired": [["(manual)", "type sheet"]]}
    assert server.http.post(f"/api/scan?space={space}", json=body).status_code == 400


def test_errors_keep_their_kind_and_the_exit_status(server, space, remote, cli, monkeypatch):
    with pytest.raises(LinealError, match="Nothing has been scanned"):
        remote.health()
    write(SALES)
    monkeypatch.setenv("LINEAL_STORE", server.url)
    assert cli("scan", "sql", "--space", space).status == 0
    with pytest.raises(NameLookupError) as raised:
        remote.show("orders")
    assert raised.value.candidates == ["raw.orders", "stg.orders"]
    assert cli("show", "orders", "--space", space).status == 2
    assert "mart.report" in cli("impact", "raw.orders.total", "--space", space).out

    ran = cli("runs", "--store", f"http://me:s3cret@127.0.0.1:{free_port()}")
    assert (ran.status, "cannot be reached" in ran.err, "s3cret" in ran.err) == (2, True, False)


def test_an_error_with_fields_of_its_own_leaves_a_worker(server, space):
    refused = server.http.post(f"/api/check-contracts?space={space}", json={"contract": "a: \x9e"})
    assert (refused.status_code, ":1:" in refused.json()["message"]) == (400, True)


def test_pages_add_up_to_the_whole_although_the_graph_changes(server, space, remote):
    write(SALES)
    remote.scan("sql")
    whole = json.loads(to_json(remote.export()))
    url, pages = f"/spaces/{space}/api/export?page_size=3", []
    while url:
        reply = server.http.get(url)
        pages.append(reply.json())
        url = pages[-1]["page"]["next"]
        assert reply.links.get("next", {}).get("url") == url
        remote.add(f"added.{len(pages)}")
    assert len(pages) == pages[0]["page"]["pages"] > 2
    assert {key: [item for page in pages for item in page[key]] for key in whole} == whole


def test_sql_and_text_exports_are_served(server, space, remote):
    request = {"sql": "SELECT * FROM t", "schema": "CREATE TABLE t (x int)"}
    assert server.http.post("/api/sql", json=request).text == to_json(resolve_sql(**request))
    write(SALES)
    remote.scan("sql")
    served = server.http.get(f"/api/export/csv?space={space}&select=%2Bmart.revenue")
    assert served.text == to_csv(remote.export("+mart.revenue"))


def test_requests_are_counted_and_logged(server):
    assert server.http.get("/healthz").json() == {"status": "ok", "waiting": 0}
    assert server.http.get("/api/show?name=nothing").status_code == 404
    assert (
        'lineal_http_requests_total{route="/api/show",status="404"}'
        in server.http.get("/metrics").text
    )
    entry = server.log()[-1]
    assert (entry["path"], entry["status"], entry["space"]) == ("/api/show", 404, "default")


def test_a_port_in_use_is_named(server, cli):
    ran = cli("serve", "--port", server.url.rpartition(":")[2])
    assert (ran.status, "Choose another --port" in ran.err) == (2, True)


def test_schemathesis_finds_no_fault(server, space, remote, folder):
    write(SALES)
    remote.scan("sql")
    remote.ingest(EVENTS)
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance,unsupported_method"
    )
    base = f"{server.url}/spaces/{space}"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{base}/openapi.json"]
    options = ["--url", base, "--checks", checks, "--seed", "1"]
    # These only repeat a POST.
    options += ["--exclude-operation-id-regex", "_by_url"]
    phases, examples = ("coverage,fuzzing", "8") if _IS_THOROUGH else ("fuzzing", "4")
    done = subprocess.run(
        [*command, *options, "--phases", phases, "--max-examples", examples, "--no-color"],
        capture_output=True,
        text=True,
        check=False,
    )
    errors = [entry for entry in server.log() if entry.get("level") == "error"]
    assert done.returncode == 0, f"{done.stdout.partition('FAILURES')[2][:3000]}\n{errors}"
