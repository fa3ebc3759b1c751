"""Two users at work on a real PostgreSQL, which writes all three of its logs."""

import shutil
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from tests.projects import edges, tables
from tests.servers import postgres_server
from tests.sources.history.logs import counts, names, short, wait_for

SETUP = """
create table orders (id int primary key, customer int, amount numeric, note text);
create table customers (id int primary key, email text, region text);
create schema mart;
create table mart.totals (customer int, total numeric);
create table mart.contacts (email text);
create table mart.audit (id int primary key);
create table mart.untouched (id int);
insert into orders values (1, 1, 10, 'secret note'), (2, 1, 5, null);
insert into customers values (1, 'ann@example.com', 'north');
"""
WORK = [
    ("alice", "create temp table picked as select customer, amount from orders where id > 0"),
    ("bob", "create temp table picked as select email from customers"),
    ("alice", "insert into mart.totals select customer, sum(amount) from picked group by 1"),
    ("bob", "insert into mart.contacts select email from picked"),
    ("alice", "begin"),
    ("alice", "insert into mart.contacts select note from orders"),
    ("bob", "select amount from orders where note = 'secret note'"),
    ("alice", "rollback"),
    ("bob", "insert into mart.audit select customer from orders"),
    ("bob", "begin"),
    ("bob", "insert into mart.totals select id, 0 from customers"),
    ("bob", "select 1 / (id - id) from customers"),
    ("bob", "commit"),
    ("alice", "set search_path = mart, public"),
    ("alice", "create view big as select customer from totals where total > 5"),
    ("alice", "create or replace view big as select customer from totals where customer > 0"),
    ("alice", "create table regions__tmp as select region from customers"),
    ("alice", "alter table regions__tmp rename to regions"),
    ("alice", "create table scratch as select note from orders"),
    ("alice", "select * from scratch"),
    ("alice", "drop table scratch"),
    ("bob", "select o.id, c.email from orders o join customers c on c.id = o.customer"),
    ("bob", "select * from no_such_table"),
    ("bob", "selct 1"),
]
NODES = "contacts audit big regions totals untouched"
EDGES = {
    "orders.customer -> mart.totals.customer",
    "orders.amount -> mart.totals.total",
    "orders.customer -> mart.totals",
    "orders.id -> mart.totals",
    "customers.email -> mart.contacts.email",
    "customers.region -> mart.regions.region",
    "mart.totals.customer -> mart.big.customer",
    "mart.totals.customer -> mart.big",
}
LOGGING = {
    "statements": {"log_statement": "all"},
    "durations": {"log_min_duration_statement": "0"},
    "both": {"log_statement": "all", "log_duration": "on"},
}


@pytest.fixture(scope="module", params=list(LOGGING))
def worked(request, tmp_path_factory):
    """The database's URL, and a folder with its logs."""
    settings = {
        "logging_collector": "on",
        "log_destination": "stderr,csvlog,jsonlog",
        "log_filename": "server.log",
        "log_line_prefix": "%m [%p]: [%l-1] user=%u,db=%d,app=%a,client=%h ",
        "log_timezone": "Europe/Berlin",
    }
    with postgres_server(**settings) as url:
        with psycopg.connect(url, autocommit=True) as admin:
            admin.execute("create database shop")
            for user in ("alice", "bob"):
                admin.execute(f"create user {user} superuser")
                for name, value in LOGGING[request.param].items():
                    admin.execute(f"alter user {user} set {name} = '{value}'")
            folder = Path(admin.execute("show data_directory").fetchone()[0], "log")
        url = url.removesuffix("postgres") + "shop"
        with psycopg.connect(url) as admin:
            admin.execute(SETUP)
        _work(url)
        wait_for("the end", [folder / f"server.{ending}" for ending in ("log", "csv", "json")])
        yield url, shutil.copytree(folder, tmp_path_factory.mktemp("logs") / "log")


def _work(url):
    def connect(user, tool):
        return psycopg.connect(url, user=user, application_name=tool, autocommit=True)

    with connect("alice", "psql") as alice, connect("bob", "Metabase") as bob:
        for user, sql in WORK:
            with suppress(psycopg.Error):
                {"alice": alice, "bob": bob}[user].execute(sql)
        for amount in range(7):
            bob.execute("select id from orders where amount > %s", [amount])
        bob.execute("select 'the end'")


def expect_the_truth(lineal):
    marts = sorted(f"shop.mart.{name}" for name in NODES.split())
    assert names(lineal) == [*marts, "shop.public.customers", "shop.public.orders"]
    graph = lineal.export()
    assert short(edges(graph)) == EDGES
    assert len(tables(graph)) == 4
    assert graph.problems == []
    assert counts(lineal, "orders") == {"bob": 9, "alice": 3}
    assert counts(lineal, "orders.note") == {"alice": 2, "bob": 1}
    assert counts(lineal, "customers") == {"bob": 3, "alice": 1}


@pytest.mark.thorough_when(log=["server.json", "server.log"])
@pytest.mark.parametrize("log", ["server.csv", "server.json", "server.log"])
def test_the_catalog_and_a_log_give_the_truth(local, worked, log):
    url, logs = worked
    local.scan(url)
    local.scan(logs / log)
    expect_the_truth(local)


def test_the_log_may_come_first_and_in_all_three_formats(lineal, worked):
    url, logs = worked
    lineal.scan(logs)
    lineal.scan(url)
    expect_the_truth(lineal)
    usage = lineal.usage("orders")
    assert [(tool.name, tool.queries) for tool in usage.tools] == [("Metabase", 9), ("psql", 3)]
    assert [(each.name, each.on) for each in usage.joined_with] == [
        ("shop.public.customers", ["id"])
    ]
    assert usage.failed == 1
    assert "shop.mart.untouched" in [each.name for each in lineal.usage_overview().unused]


def test_no_value_reaches_the_store(local, worked, folder):
    local.scan(worked[1])
    local.close()
    assert all(b"secret note" not in file.read_bytes() for file in folder.glob(".lineal/*.db*"))
