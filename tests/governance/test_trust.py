from datetime import UTC, datetime, timedelta

import pytest

from lineal import LinealError
from tests.events import DB, dataset, dataset_event, event, schema
from tests.logged import log_lines
from tests.projects import SALES, write
from tests.shop import edit

TABLES = """
CREATE TABLE raw.orders (id int, total int, note text);
CREATE TABLE mart.sales AS SELECT id, total * 2 AS total, note FROM raw.orders;
CREATE VIEW mart.report AS SELECT total, note FROM mart.sales;
"""


def states(found):
    return {each.question: each.state for each in found.answers}


def reason(found, question):
    return next(each.reason for each in found.answers if each.question == question)


def origins(found):
    return {(each.name, each.kind) for each in found.origins}


def labels(lineal):
    return {each.name: each.marks.labels for each in lineal.marks().datasets}


def scan(lineal, sql, **options):
    write({"sql/all.sql": sql})
    lineal.scan("sql", **options)


def ran(lineal, table, hours, state="COMPLETE", checks=()):
    """Runs that wrote it so many hours ago. A check is its column, and whether it passed."""
    stated = [{"assertion": "not_null", "column": c, "success": ok} for c, ok in checks]
    output = dataset(table, "default", dataQualityAssertions={"assertions": stated})
    events = []
    for ago in hours:
        made = event(f"load {table}", state, outputs=[output], run=f"{table} {ago}")
        time = datetime.now(UTC) - timedelta(hours=ago)
        events.append(made | {"eventTime": time.isoformat()})
    lineal.ingest(events)


@pytest.fixture
def healthy(local):
    scan(local, TABLES)
    local.mark("raw.orders", authoritative=True)
    ran(local, "mart.sales", [73, 49, 25, 1], checks=[("total", True)])
    return local


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_marks_are_given_and_taken_with_who_and_when(lineal):
    write(SALES)
    lineal.scan("sql")
    first = lineal.mark("mart.revenue", certified=True, reason="No doubt about it").revision
    second = lineal.mark("mart.revenue", tier="Gold").revision
    lineal.mark("stg.orders", replacement="raw.orders")
    assert labels(lineal) == {"mart.revenue": ["certified", "gold"], "stg.orders": ["deprecated"]}
    assert lineal.mark("mart.revenue", tier="gold").revision is None
    lineal.scan("sql")
    told = lineal.trust("mart.revenue").endorsements
    assert [(e.mark, e.reason, e.revision, e.source) for e in told] == [
        ("certified", "No doubt about it", first, None),
        ("gold", None, second, None),
    ]
    assert told[0].actor == lineal.revisions().revisions[0].actor
    assert "Use raw.orders." in reason(lineal.trust("mart.report"), "marks")
    lineal.mark("mart.revenue", certified=False, tier="none")
    lineal.remove("stg.orders")
    assert labels(lineal) == {}
    assert labels(lineal.as_of(first)) == {"mart.revenue": ["certified"]}
    assert lineal.as_of(first).trust("mart.revenue").endorsements[0].revision == first


def test_marks_that_cannot_be_given(local):
    scan(local, TABLES)
    for name, given, message in [
        ("mart.sales", {}, "nothing to set"),
        ("mart.sales.total", {"certified": True}, "is a column"),
        ("mart.sales", {"tier": "platinum"}, "not a tier"),
        ("mart.sales", {"replacement": "mart.sales"}, "replace itself"),
        ("mart.sales", {"replacement": "nowhere"}, "No dataset"),
        ("mart.sales", {"replacement": "raw.orders", "deprecated": False}, "Only a deprecated"),
    ]:
        with pytest.raises(LinealError, match=message):
            local.mark(name, **given)


def test_marks_come_from_yaml_dbt_and_events_and_a_command_outranks_them(local):
    models = """
models:
  - {name: kept, config: {meta: {certified: true, tier: Gold}}}
  - {name: old, deprecation_date: 2026-01-31, config: {meta: {replaced_by: kept}}}
  - {name: draft, config: {meta: {certified: pending, tier: 1}}}
"""
    notes = "datasets:\n  - {name: draft, authoritative: The ledger, tier: bronze}\n"
    write({f"dbt/models/{name}.sql": "select 1 as id" for name in ("kept", "old", "draft")})
    write({"dbt/dbt_project.yml": "name: p\n", "dbt/models/models.yml": models})
    write({"notes.lineal.yml": notes})
    local.scan("dbt", "notes.lineal.yml")
    tags = [{"key": "tier", "value": "silver"}, {"key": "certified", "value": "false"}]
    local.ingest([dataset_event(dataset("d.s.reported", tags={"tags": tags}))])
    assert {name.rpartition(".")[2]: own for name, own in labels(local).items()} == {
        "kept": ["certified", "gold"],
        "old": ["deprecated"],
        "draft": ["authoritative", "bronze"],
        "reported": ["silver"],
    }
    assert "2026-01-31. Use kept." in reason(local.trust("old"), "marks")
    assert local.trust("draft").endorsements[0].source == "notes.lineal.yml"
    local.mark("kept", certified=False, tier="none")
    assert local.trust("kept").marks.labels == []


def test_search_prefers_what_is_endorsed(local):
    scan(local, "".join(f"CREATE TABLE {s}.orders (id int);" for s in "abc"))
    local.mark("a.orders", deprecated=True)
    local.mark("c.orders", certified=True)
    assert [(hit.name, hit.marks) for hit in local.search("orders").results] == [
        ("c.orders", ["certified"]),
        ("b.orders", []),
        ("a.orders", ["deprecated"]),
    ]


def test_a_change_after_certifying_is_told_until_it_is_certified_again(healthy):
    healthy.mark("mart.sales", certified=True)
    edit("sql/all.sql", "total * 2", "(total   *   2)")
    healthy.scan("sql")
    assert healthy.trust("mart.sales").verdict == "trusted"
    edit("sql/all.sql", "*   2", "* 3")
    changed = healthy.scan("sql").revision
    found = healthy.trust("mart.sales")
    assert found.verdict == "caution"
    assert [each.split(":")[0] for each in found.endorsements[0].changes] == [f"Revision {changed}"]
    assert healthy.mark("mart.sales", certified=True).revision
    assert healthy.trust("mart.sales").verdict == "trusted"


def test_each_kind_of_origin(local):
    sql = """
CREATE TABLE crm.users (id int, name text);
INSERT INTO crm.users VALUES (1, 'typed');
CREATE TABLE erp.rates (id int, rate int);
CREATE TABLE quota AS SELECT id, goal FROM read_csv('quota.csv');
CREATE TABLE a (id int); CREATE TABLE b (id int);
INSERT INTO a SELECT id FROM b; INSERT INTO b SELECT id FROM a;
CREATE VIEW looped AS SELECT id FROM a;
CREATE VIEW kinds AS SELECT 1 AS id;
CREATE VIEW everything AS SELECT u.name, r.rate, q.goal, g.x, 'EUR' AS currency
FROM crm.users u, erp.rates r, quota q, ghost g, looped, kinds;
"""
    scan(local, sql, dialect="duckdb")
    local.mark("erp.rates", authoritative=True)
    found = local.trust("everything")
    assert origins(found) == {
        *(("quota.csv", "upload"), ("a", "cycle"), ("b", "cycle"), ("ghost", "undefined")),
        *(("crm.users", "system"), ("kinds", "constant"), ("erp.rates", "authoritative")),
    }
    assert (found.verdict, found.origins[0].path) == (
        "untrusted",
        ["quota.csv", "quota", "everything"],
    )
    assert "Nothing defines ghost." in [gap.message for gap in found.gaps]
    assert ("everything", "constant") in origins(local.trust("everything.currency"))
    local.mark("quota", authoritative=True)
    found = local.trust("everything")
    assert ("quota", "authoritative") in origins(found)
    assert "quota.csv" not in [hop.name for hop in found.chain]


def test_no_evidence_is_unknown(local):
    scan(local, TABLES)
    found = local.trust("mart.report")
    assert found.verdict == "unknown"
    assert [question for question, state in states(found).items() if state != "unknown"] == [
        "lineage",
        "marks",
    ]


def test_a_view_is_as_good_as_its_table(healthy):
    found = healthy.trust("mart.report")
    assert (found.verdict, found.gaps) == ("trusted", [])
    assert "No evidence on incidents, manual writes" in found.summary
    assert [(hop.name, hop.inputs, hop.learnt) for hop in found.chain] == [
        ("mart.report", ["mart.sales"], ["parsed"]),
        ("mart.sales", ["raw.orders"], ["parsed"]),
        ("raw.orders", [], []),
    ]
    assert found.chain[1].last_run.job == "load mart.sales"


def test_for_a_column_only_the_checks_on_what_feeds_it_count(healthy):
    assert states(healthy.trust("mart.report.note"))["checks"] == "unknown"
    ran(healthy, "raw.orders", [2], checks=[("note", False)])
    names = "mart.report", "mart.report.note", "mart.report.total"
    assert [healthy.trust(name).verdict for name in names] == ["untrusted", "untrusted", "trusted"]
    assert healthy.as_of("0m").trust("mart.report").verdict == "untrusted"
    ran(healthy, "raw.orders", [0.5], checks=[("note", True)])
    assert healthy.trust("mart.report").verdict == "trusted"
    assert states(healthy.trust("mart.report.note"))["checks"] == "unknown"


def test_a_contract_passes_only_once_it_has_been_checked(local):
    contract = "dataset: users.csv\ncolumns:\n  - {name: status, enum: [active]}\n"
    write({"users.csv": "id,status\n1,active\n", "contracts/users.yml": contract})
    local.scan("users.csv", "contracts")
    assert states(local.trust("users.csv"))["checks"] == "unknown"
    local.check_contracts()
    assert states(local.trust("users.csv"))["checks"] == "pass"
    write({"users.csv": "id,status\n1,gone\n"})
    local.check_contracts()
    assert states(local.trust("users.csv"))["checks"] == "fail"


def test_freshness_by_habit_frequency_and_sla(local):
    def fresh(name="mart.sales"):
        return states(local.trust(name))["freshness"]

    scan(local, TABLES)
    ran(local, "mart.sales", [124, 100])
    assert fresh() == "unknown"
    ran(local, "mart.sales", [172, 148])
    assert fresh() == fresh("mart.report") == "warn"
    local.describe("mart.sales", update_frequency="Weekly")
    assert fresh() == "pass"
    local.describe("mart.sales", update_frequency="every 2 days")
    assert fresh() == fresh("mart.report") == "fail"
    local.describe("mart.sales", update_frequency="")
    write({"lineal.yml": "sources: [{path: sql}]\nslas: [{dataset: mart.sales, freshness: 5d}]\n"})
    local.scan()
    assert fresh() == "pass"
    ran(local, "raw.orders", [1], "FAIL")
    assert (fresh(), reason(local.trust("mart.sales"), "freshness")) == (
        "warn",
        "raw.orders: load raw.orders failed.",
    )


def test_an_incident_upstream_counts_even_above_an_authoritative_dataset(healthy):
    healthy.mark("mart.sales", authoritative=True)
    before = datetime.now(UTC)
    ran(healthy, "raw.orders", [0], checks=[("total", False)])
    healthy.monitor()
    assert reason(healthy.trust("mart.report"), "incidents").startswith(
        "raw.orders.total: Incident 1 is open."
    )
    assert states(healthy.trust("mart.report.note"))["incidents"] == "pass"
    assert states(healthy.as_of(before).trust("mart.report"))["incidents"] == "unknown"


def test_a_write_by_hand_warns(local):
    today = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%d}"
    log = log_lines("UPDATE mart.sales SET note = 'x' WHERE id = 1").replace("2026-03-01", today)
    write({"logs/postgres.json": log, "sql/all.sql": TABLES})
    local.scan("sql", "logs", dialect="postgres", database="shop")
    assert "ana ran UPDATE by hand" in reason(local.trust("mart.report.note"), "manual-writes")
    assert states(local.trust("mart.report.total"))["manual-writes"] == "pass"


def test_data_that_flows_down_to_a_lower_tier_warns(healthy):
    healthy.mark("raw.orders", tier="bronze")
    healthy.mark("mart.report", tier="silver")
    assert healthy.trust("mart.report").verdict == "trusted"
    healthy.mark("raw.orders", tier="gold")
    assert reason(healthy.trust("mart.report"), "marks") == (
        "mart.report: It is silver, but is fed by raw.orders, which is gold."
    )


def test_missing_column_lineage_is_a_gap_for_a_column_alone(local):
    copy = dataset("d.s.copy", schema=schema("id:int"))
    local.ingest([event("copy", inputs=["d.s.source"], outputs=[copy])])
    assert states(local.trust(f"d.s.copy in {DB}"))["lineage"] == "pass"
    found = local.trust("d.s.copy.id")
    assert (states(found)["lineage"], origins(found)) == ("warn", {("d.s.source", "system")})


def test_the_commands(healthy, cli):
    assert cli("trust", "mart.report", "--require", "trusted").status == 0
    marked = cli("mark", "mart.sales", "--deprecated", "--reason", "<b>[red]Old")
    assert "Marked mart.sales as deprecated." in marked.out
    shown = cli("trust", "mart.report", "--require", "trusted")
    assert (shown.status, "It is deprecated: <b>[red]Old." in shown.out) == (1, True)
    assert cli("trust", "mart.report", "--require", "caution").status == 0
    assert cli("trust", "mart.sales", "--format", "json").json["verdict"] == "untrusted"
    assert "&lt;b&gt;" in cli("trust", "mart.sales", "--format", "html").out
    assert cli("trust", "mart.sales", "--as-of", "1", "--format", "json").json["revision"] == 1
    assert (cli("trust", "nothing").status, cli("mark", "mart.sales").status) == (2, 2)
