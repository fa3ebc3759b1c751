import gzip
import random
from datetime import timedelta
from pathlib import Path

import pytest

from lineal import Lineal
from lineal.sources.history import log_files, stream
from tests.projects import codes, edges, shared, tables, write
from tests.sources.history.logs import START, counts, csvlog, names, scan_log, short

POSTGRES = ["postgres15.csvlog.csv", "postgres15.jsonlog.json", "postgres15.stderr.log"]
MYSQL = ["mysql9.general.log", "mysql9.slow.log"]
READ = "alice: select id from orders where id = 1"


def sample(name):
    return shared(f"samples/logs/{name}").read_bytes()


def summary(lineal):
    found = lineal.queries(limit=0).queries
    return edges(lineal.export()), sorted((each.text, each.outcome, each.user) for each in found)


@pytest.mark.parametrize("name", POSTGRES)
def test_the_postgres_sample(local, name):
    assert local.scan(shared(f"samples/logs/{name}")).problems == []
    graph = local.export()
    assert tables(graph) == {
        "postgres.public.orders -> postgres.public.totals",
        "postgres.public.totals -> postgres.mart.big",
    }
    into_total = {e.expression for e in graph.edges if e.target_column == "total"}
    assert into_total == {"sum(amount) as total", "amount", "*"}
    assert local.usage("orders").top_queries[0].queries == 2
    outcomes = [each.outcome for each in local.queries("orders").queries]
    assert (outcomes.count("failed"), outcomes.count("rolled-back")) == (1, 1)


@pytest.mark.parametrize("name", MYSQL)
def test_the_mysql_sample(local, name):
    assert local.scan(shared(f"samples/logs/{name}")).problems == []
    assert tables(local.export()) == {"shop.orders -> shop.totals"}
    assert [each.verb for each in local.queries("totals").queries] == ["insert", "create"]
    assert counts(local, "orders") == {"root": 3}


def test_two_logs_of_one_server_count_once(local):
    local.scan(shared("samples/logs"))
    assert counts(local, "shop.orders") == {"root": 3}
    assert counts(local, "public.orders") == {"app": 6}


SAVED = {
    "Windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "PowerShell": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "a stray byte": lambda data: data.replace(b"sum(amount)", b"sum(amount) /* \xff */"),
}


@pytest.mark.thorough_when(name=[*POSTGRES[1:], *MYSQL[1:]])
@pytest.mark.parametrize("name", POSTGRES + MYSQL)
def test_a_log_as_people_save_it_reads_the_same(folder, name):
    results = []
    for how, save in {"plain": bytes, **SAVED}.items():
        write({f"{how}/{name}": save(sample(name))})
        with Lineal(folder / how / ".lineal") as lineal:
            lineal.scan(how)
            results.append((edges(lineal.export()), len(lineal.queries(limit=0).queries)))
    assert results == [results[0]] * len(results)


@pytest.mark.parametrize("name", POSTGRES + MYSQL)
def test_a_log_that_is_scanned_while_it_grows_ends_the_same(folder, name, monkeypatch):
    data = sample(name)
    with Lineal(folder / "whole") as whole, Lineal(folder / "parts") as parts:
        write({"a/server.log": data})
        whole.scan("a")
        monkeypatch.setattr(log_files, "_CHUNK", 700)
        monkeypatch.setattr(stream, "BATCH_ROWS", 2)
        within_lines = [at for at in range(len(data) // 3, len(data)) if data[at - 1] != ord("\n")]
        for end in (*sorted(random.Random(1).sample(within_lines, 12)), len(data)):
            write({"b/server.log": data[:end]})
            parts.scan("b")
        assert summary(parts) == summary(whole)


def test_a_half_written_line_waits(lineal):
    text = csvlog(READ, "bob: insert into totals\nselect id from orders_of_2026")
    Path("log.csv").write_text(text[: text.index("_of_2026")])
    assert lineal.scan("log.csv").new_queries == 1
    assert names(lineal) == ["shop.public.orders"]
    Path("log.csv").write_text(text)
    assert lineal.scan("log.csv").new_queries == 1
    assert short(tables(lineal.export())) == {"orders_of_2026 -> totals"}


def test_copies_and_rotation_count_nothing_twice(lineal):
    first = csvlog(*[READ] * 3, step=timedelta(0))
    write({"logs/server.csv": first})
    assert lineal.scan("logs").new_queries == 3
    assert lineal.scan("logs").revision is None
    later = csvlog(READ, start=START + timedelta(hours=1))
    write({"logs/server.csv.1.gz": gzip.compress(first.encode()), "logs/server.csv": later})
    write({"elsewhere/both.csv": first + later})
    assert lineal.scan("logs").new_queries == 1
    assert lineal.scan("elsewhere/both.csv").new_queries == 0
    for file in Path("logs").iterdir():
        file.unlink()
    lineal.scan("logs")
    assert counts(lineal, "orders") == {"alice": 4}


def test_a_connection_goes_on_in_the_next_file(local):
    now = {"step": timedelta(0)}
    opening = "alice: create temp table t as select id from orders", READ, "alice: begin"
    scan_log(local, *opening, "alice: insert into lost select id from t", name="1.csv", **now)
    assert tables(local.export()) == set()
    closing = "alice: rollback", READ, "alice: insert into kept select id from t"
    scan_log(local, *closing, name="2.csv", **now)
    assert short(tables(local.export())) == {"orders -> kept"}
    assert counts(local, "orders") == {"alice": 3}


def test_an_error_that_comes_after_a_scan_takes_its_edges_back(lineal):
    text = csvlog("alice: insert into totals select id from orders!")
    Path("log.csv").write_text(text.splitlines(keepends=True)[0])
    lineal.scan("log.csv")
    assert len(tables(lineal.export())) == 1
    Path("log.csv").write_text(text)
    assert lineal.scan("log.csv").new_queries == 0
    assert names(lineal) == []
    assert [each.outcome for each in lineal.queries().queries] == ["failed"]


def test_a_forgotten_log_is_gone_and_can_be_scanned_again(lineal):
    scan_log(lineal, READ, "bob: insert into totals select id from orders")
    lineal.forget("postgresql.csv")
    assert (names(lineal), lineal.queries().queries) == ([], [])
    assert lineal.scan("postgresql.csv").new_queries == 2


def test_a_broken_record_costs_only_itself(local):
    lines = csvlog(READ, READ).splitlines(keepends=True)
    Path("log.csv").write_text(f"{lines[0]}out of disk space\n{lines[1]}")
    report = local.scan("log.csv")
    assert (report.new_queries, codes(report)) == (2, ["unreadable-file"])


@pytest.mark.parametrize(
    ("prefix", "setting", "who"),
    [
        ("{} [7] ", "", (None, None)),
        ("{} [7] ann@shop ", "", ("ann", None)),
        ("{}:10.0.0.1(5000):ann@shop:[7]:", "", ("ann", None)),
        ("{} [7]: [3-1] user=ann,db=shop,app=My Tool,client=::1 ", "", ("ann", "My Tool")),
        ("{} [7] ann@shop My Tool ", "", ("ann", "My Tool")),
        ("7 {} ann shop <My Tool> ", "%p %m %u %d <%a> ", ("ann", "My Tool")),
    ],
)
def test_line_prefixes(local, prefix, setting, who):
    line = (
        prefix.format("2026-03-02 10:00:00.123 CET") + "LOG:  statement: select id\n\tfrom orders\n"
    )
    write({"pg.log": line, "lineal.yml": f"log_line_prefix: '{setting}'\nsources: [pg.log]"})
    assert codes(local.scan()) == ([] if who[0] else ["unreadable-file"])
    (query,) = local.queries().queries
    assert (query.user, query.application) == who
    assert query.reads == ["shop.public.orders" if who[0] else "orders"]
    assert query.time == START + timedelta(milliseconds=123)


def test_a_zone_that_several_places_share_must_be_named(local):
    write({"pg.log": "2026-03-02 14:30:00 IST [7] a@b LOG:  statement: select id from orders\n"})
    assert "timezone" in local.scan("pg.log").problems[0].message
    write({"lineal.yml": "timezone: Asia/Kolkata"})
    local.scan("pg.log")
    assert local.queries().queries[0].time == START


def test_a_log_goes_to_a_server(server, space, folder):
    with Lineal(server.url, space=space) as remote:
        assert (
            scan_log(remote, READ, "bob: insert into totals select id from orders").new_queries == 2
        )
        assert remote.scan("postgresql.csv").new_queries == 0
        assert counts(remote, "orders") == {"alice": 1, "bob": 1}
        assert short(tables(remote.export())) == {"orders -> totals"}


def test_files_that_are_named_one_by_one_are_read_oldest_first(local):
    later = csvlog("alice: insert into a select id from t", start=START + timedelta(days=1))
    write({"pg.csv.1": csvlog("alice: create temp table t as select id from s"), "pg.csv": later})
    local.scan("pg.csv", "pg.csv.1")
    assert short(tables(local.export())) == {"s -> a"}


def test_no_statement_ends_a_scan(local):
    odd = [
        *("create table to as select 1", "alter table to set schema to", "rename table", "use"),
        *("/* " * 30_000, f"/*{'x' * 2_100_000}*/ select 1", "(" * 5_000, "values )", ";;", "$$"),
    ]
    scan_log(local, *(f"alice: {sql}" for sql in odd), READ)
    assert counts(local, "orders") == {"alice": 1}


def test_a_log_that_is_still_empty_is_no_problem(cli):
    write({"postgresql-Mon.csv": "", "general.log": ""})
    assert cli("scan", "postgresql-Mon.csv", "general.log", "--strict").status == 0
