import json
import subprocess
from pathlib import Path

import pytest

from lineal import Lineal, LinealError, NameLookupError, to_json
from tests.events import event
from tests.projects import SALES, write


def edit(lineal, file, old, new):
    path = Path("sql", file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return lineal.scan("sql").revision


def told(found):
    return [
        (
            entry.revision,
            str(c.kind),
            ".".join(filter(None, (c.dataset or c.job or c.source, c.column))),
        )
        for entry in found.entries
        for c in entry.changes
    ]


def revisions(found):
    return [entry.revision for entry in found.entries]


@pytest.fixture
def sales(local):
    write(SALES)
    local.scan("sql")
    return local


@pytest.mark.thorough_when(location=["postgres"])
def test_each_kind_of_change_is_told(lineal):
    write(SALES)
    lineal.scan("sql")
    edit(lineal, "marts.sql", "'paid'", "'done'")
    edit(lineal, "tables.sql", "note text", "note text, coupon text")
    edit(lineal, "tables.sql", "total int", "total numeric")
    edit(lineal, "marts.sql", "AS doubled", "AS twice")
    edit(lineal, "tables.sql", "status text, ", "")
    edit(lineal, "marts.sql", "FROM mart.revenue;", "FROM mart.revenue, raw.rates;")
    edit(lineal, "marts.sql", "CREATE VIEW mart.report", "-- CREATE VIEW mart.report")
    lineal.describe("raw.orders", owner="finance")
    lineal.unlink("raw.customers.id", "mart.revenue")
    found = lineal.history()
    assert set(told(found)) >= {
        (1, "source-added", "sql"),
        (2, "transformation-modified", "mart.revenue"),
        (3, "column-added", "raw.orders.coupon"),
        (4, "column-retyped", "raw.orders.total"),
        (5, "column-renamed", "mart.report.doubled"),
        (6, "column-dropped", "raw.orders.status"),
        (7, "source-added", "mart.report"),
        (8, "step-removed", "mart.report"),
        (9, "curated", "raw.orders"),
        (10, "curated", "mart.revenue"),
    }
    by_number = {entry.revision: entry for entry in found.entries}
    assert [by_number[n].severity for n in (2, 3, 6)] == ["changes-rows", "safe", "breaking"]
    [text] = by_number[2].sql
    assert (text.name, text.before) == ("sql/marts.sql", SALES["sql/marts.sql"])
    assert [line[0] for line in text.diff.splitlines() if "status" in line] == ["-", "+"]
    assert revisions(lineal.history("mart.report")) == [8, 7, 5, 1]
    assert (6, "column-dropped", "raw.orders.status") in told(lineal.history("mart.revenue"))
    assert told(lineal.history("stg.orders.status"))[0] == (
        6,
        "column-dropped",
        "stg.orders.status",
    )


def test_a_large_first_scan_is_one_line(local):
    write({"sql/t.sql": "".join(f"CREATE TABLE t{n} (a int);\n" for n in range(300))})
    local.scan("sql")
    local.ingest([event(f"j{n}", outputs=[f"d.s.t{n}"]) for n in range(30)])
    events, scan = local.history().entries
    assert ([c.message for c in scan.changes], scan.sql) == (
        ["Source added, with 300 datasets."],
        [],
    )
    assert [c.message.partition(":")[0] for c in events.changes] == [
        "30 datasets added",
        "30 jobs added",
    ]
    assert told(local.history("t7 in default")) == [(1, "step-added", "t7")]


def test_a_name_is_followed_through_renames_both_ways(sales):
    edit(sales, "marts.sql", "* 2", "* 3")
    edit(sales, "marts.sql", "AS doubled", "AS tripled")
    edit(sales, "marts.sql", "mart.report", "mart.summary")
    edit(sales, "marts.sql", "SELECT region, revenue", "SELECT upper(region) AS region, revenue")
    edit(sales, "marts.sql", "* 3", "* 4")
    for name in ("mart.report.doubled", "summary.tripled", "doubled"):
        assert revisions(sales.history(name)) == [6, 4, 3, 2, 1]
    assert revisions(sales.history("summary.tripled", until=2)) == [2, 1]
    assert revisions(sales.history("report")) == [6, 5, 4, 3, 2, 1]
    with pytest.raises(NameLookupError, match="has been named"):
        sales.history("mart.never")


def test_a_dropped_dataset_is_found_by_its_id(local):
    write({"sql/t.sql": "CREATE TABLE t (a int)", "sql/v.sql": "CREATE VIEW v AS SELECT a FROM t"})
    local.scan("sql")
    own = next(each.id for each in local.history("v").entries[0].changes if each.id)
    Path("sql/v.sql").unlink()
    local.scan("sql")
    assert revisions(local.history(own)) == revisions(local.history("v")) != []
    assert local.versions(own) == local.versions("v")


def test_upstream_of_a_column_is_only_what_can_affect_it(sales):
    edit(sales, "tables.sql", "total int", "total numeric")
    edit(sales, "tables.sql", "email text", "email int")
    edit(sales, "marts.sql", "'paid'", "'done'")
    edit(sales, "marts.sql", "sum(p.amount)", "count(*)")
    write({"sql/other.sql": "CREATE VIEW other AS SELECT region FROM mart.report"})
    sales.scan("sql")
    assert revisions(sales.history("doubled", upstream=True)) == [5, 4, 2, 1]
    assert revisions(sales.history("mart.report.region", upstream=True)) == [4, 1]
    assert revisions(sales.history("mart.report", upstream=True)) == [5, 4, 3, 2, 1]
    assert revisions(sales.history("mart.report")) == [1]


def test_schedules_of_jobs_and_sources(local):
    for minute, schedule in enumerate(["@daily", "@daily", "@hourly"]):
        dag = {"airflow": {"dag": {"schedule_interval": schedule}}}
        local.ingest(
            [event("load", minute=minute, run=f"r{minute}", outputs=["a.b.c"], facets=dag)]
        )
    local.retire_job("load")
    assert told(local.history("load", since=2, until=2)) == [(2, "schedule-updated", "load")]
    assert (3, "step-removed", "load") in told(local.history("load"))
    assert (2, "schedule-updated", "load") in told(local.history("a.b.c"))
    for schedule, made in (("1d", 4), ("1d", None), ("6h", 5)):
        write(SALES | {"lineal.yml": f"sources:\n  - path: sql\n    schedule: {schedule}\n"})
        assert local.scan().revision == made
    [change] = local.history("mart.report", limit=1).entries[0].changes
    assert (change.kind, change.before, change.after) == ("schedule-updated", "1d", "6h")


def test_merges_links_and_going_back(sales):
    sales.ingest([event("load", outputs=["shop.raw.clients"])])
    sales.merge("raw.clients", "raw.customers")
    assert {kind for _, kind, _ in told(sales.history(limit=1))} == {"curated"}
    sales.link("raw.orders.note", "mart.report.region")
    assert told(sales.history("report.region", limit=1)) == [(4, "curated", "mart.report.region")]
    sales.undo(4, apply=True)
    assert [kind for _, kind, _ in told(sales.history(limit=1))] == ["rolled-back", "curated"]
    edit(sales, "marts.sql", "* 2", "* 3")
    edit(sales, "marts.sql", "* 3", "* 2")
    assert "revision 1" in sales.history("mart.report").entries[0].changes[0].message


def test_pages_periods_and_secrets(sales, cli):
    for number in range(3):
        write({"sql/c.sql": f"COPY t FROM 's3://b/{number}' CREDENTIALS 'hunter{number}';"})
        sales.scan("sql")
    first = sales.history(limit=3)
    assert (revisions(first), revisions(sales.history(until=first.next))) == ([4, 3, 2], [1])
    assert first.entries[0].sql
    assert "hunter" not in to_json(first) + cli("history", "--sql").out
    when = first.entries[1].learnt.isoformat()
    assert revisions(sales.history(since=when)) == [4, 3]
    assert revisions(sales.history(until=when, since="1d")) == [3, 2, 1]
    assert cli("history", "--since", "soon").status == cli("history", "--upstream").status == 2


def test_a_commit_is_named_only_for_the_text_that_it_holds(folder, server, space):
    def commit(author):
        for words in (["init"], ["add", "sql"], ["commit", "-m", f"By {author}"]):
            user = "-c", f"user.name={author}", "-c", "user.email=x@example.com"
            subprocess.run(["git", *user, *words], check=True, capture_output=True)

    with Lineal(folder / ".lineal") as local, Lineal(server.url, space=space) as remote:
        write(SALES)
        for author, factor in (("first", "2"), ("second", "3"), (None, "4")):
            write({"sql/marts.sql": SALES["sql/marts.sql"].replace("* 2", f"* {factor}")})
            if author:
                commit(author)
            assert local.scan("sql") == remote.scan("sql")
        for each in (local, remote):
            edited, committed = (entry.sql[0].commit for entry in each.history(limit=2).entries)
            assert (edited, committed.author, committed.subject) == (None, "second", "By second")
        assert remote.compare(1, 3) == local.compare(1, 3)
        assert told(remote.as_of(2).history("doubled")) == told(local.history("doubled", until=2))
        assert remote.as_of("1").export() == local.as_of(1).export() != remote.export()
        with pytest.raises(LinealError, match="Nothing was known"):
            remote.as_of("2001-01-01").show("mart.report")


def test_two_revisions_compare_either_way(sales, cli):
    edit(sales, "marts.sql", "'paid'", "'done'")
    edit(
        sales,
        "marts.sql",
        "CREATE VIEW mart.report",
        "CREATE VIEW top AS SELECT id FROM raw.orders; --",
    )
    forth, back = sales.compare(1), sales.compare(3, 1)
    assert [[d.name for d in side] for side in (forth.added, forth.removed, forth.changed)] == [
        ["top"],
        ["mart.report"],
        ["mart.revenue"],
    ]
    assert (back.added, back.removed_dependencies) == (forth.removed, forth.added_dependencies)
    assert [(d.source, d.target) for d in forth.added_dependencies] == [("raw.orders", "top")]
    assert forth.diff.severity == "changes-rows"
    assert len(sales.compare(0, 1).added) == 5
    assert "a filter changed" in cli("history", "--from", "1", "--to", "2").out
    assert (
        json.loads(cli("history", "--from", "3", "--format", "json").out)["diff"]["changes"] == []
    )
    assert cli("history", "--from", "9").status == cli("history", "--to", "1").status == 2


def test_a_procedure_that_writes_nothing_has_a_history_too(local):
    write(
        {
            "sql/p.sql": "".join(
                f"CREATE PROCEDURE {p}() BEGIN SELECT {p} FROM t; END;" for p in "ab"
            )
        }
    )
    local.scan("sql")
    edit(local, "p.sql", "SELECT a", "SELECT c")
    assert (2, "transformation-modified", "a") in told(local.history())
    assert (2, "transformation-modified", "b") not in told(local.history())
