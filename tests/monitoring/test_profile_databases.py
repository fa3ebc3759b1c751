import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import psycopg
import pymysql
import pytest

from lineal import LinealError
from lineal.connections.databases import Database
from lineal.monitoring.profiling.running import access_for
from tests.monitoring.test_profiles import columns_of, history

ORDERS = """
    CREATE TABLE orders (id integer, amount real, status varchar(20), born date,
        updated_at timestamp NULL, paid boolean, "a ""b' %s" integer);
    INSERT INTO orders VALUES (1, 10, 'classified', '2030-01-01', '2026-01-01 10:00:00', true, 1),
        (2, 30, 'classified', NULL, '2026-01-02 10:00:00', false, 1),
        (3, NULL, '', NULL, '2037-01-01 00:00:00', true, 1), (4, 0, NULL, NULL, NULL, true, 1);
    CREATE VIEW doubled AS SELECT amount * 2 AS twice, updated_at FROM orders;
    CREATE TABLE nothing_yet (id integer)"""
HUNDRED = "WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 99)"


class Engine:
    """An empty database. `target` is what to scan."""

    def __init__(self, name, request):
        self.name, own = name, f"p{uuid.uuid4().hex}"
        if name in ("duckdb", "sqlite"):
            self.target = str(Path(f"shop.{name}").absolute())
            module = duckdb if name == "duckdb" else sqlite3
            self._connect = lambda: module.connect(self.target)
        elif name == "postgres":
            url = request.getfixturevalue("postgres_url")
            self._connect = lambda: psycopg.connect(url, autocommit=True)
            self.run(f"CREATE DATABASE {own}")
            url = self.target = f"{url.rpartition('/')[0]}/{own}"
        else:
            given = {**request.getfixturevalue("mariadb"), "sql_mode": "ANSI_QUOTES"}
            self._connect = lambda: pymysql.connect(**given)
            self.run(f"CREATE DATABASE {own}")
            given["database"] = own
            self.target = f"mysql://root@{given['host']}:{given['port']}/{own}"

    def run(self, script):
        with closing(self._connect()) as connection, closing(connection.cursor()) as cursor:
            for statement in script.split(";"):
                cursor.execute(statement)
            connection.commit()


@pytest.fixture(params=["duckdb", "sqlite", "postgres", "mysql"])
def engine(request, folder):
    return Engine(request.param, request)


def scanned(local, engine, script):
    engine.run(script)
    local.scan(engine.target, history=False)


def only(*names):
    return pytest.mark.parametrize("engine", names, indirect=True)


def test_each_table_is_measured_by_one_query_and_no_text_is_kept(local, engine, monkeypatch):
    scanned(local, engine, ORDERS)
    sent, rows = [], Database.rows
    monkeypatch.setattr(Database, "rows", lambda *a: sent.append(a[1]) or rows(*a))

    report = local.profile()

    assert report.problems == []
    doubled, nothing_yet, orders = report.profiles
    assert sum("count(" in sql.lower() for sql in sent) == 3
    assert (orders.rows, orders.sample, nothing_yet.rows) == (4, None, 0)
    assert orders.newest == doubled.newest == datetime(2026, 1, 2, 10, tzinfo=UTC)
    amount, status, paid = map(columns_of(orders).get, ("amount", "status", "paid"))
    assert (amount.nulls, amount.distinct, amount.blanks, amount.low, amount.high) == (
        1,
        3,
        1,
        0,
        30,
    )
    assert (amount.mean, amount.deviation) == pytest.approx((13.333333, 12.472191))
    assert (status.nulls, status.distinct, status.blanks, status.high) == (1, 2, 1, 10)
    assert (paid.mean, columns_of(doubled)["twice"].high) == (0.75, 60)
    assert not any(b"classified" in f.read_bytes() for f in Path(".lineal").rglob("*.*"))

    engine.run("DROP VIEW doubled; ALTER TABLE orders RENAME COLUMN status TO state")
    assert [each.dataset for each in local.profile().problems] == [doubled.name]
    before, after = history(local, "orders")["profile"]
    assert after.columns.keys() ^ before.columns.keys() == {"status", "state"}
    assert [bool(each.error) for each in history(local, "doubled")["profile"]] == [False, True]


def test_a_large_table_is_sampled_evenly_and_repeatably(local, engine):
    Path("lineal.yml").write_text("profiles: {sample: 1000}")
    rows = f"{HUNDRED} SELECT a.n * 100 + b.n AS id FROM r a, r b ORDER BY 1"
    scanned(local, engine, f"CREATE TABLE big AS {rows}; CREATE VIEW seen AS SELECT * FROM big")

    first = local.profile().profiles

    assert first == local.profile().profiles
    for each in first:
        assert (each.rows, each.sample) == (10_000, pytest.approx(1000, rel=0.1))
        assert each.columns[0].mean == pytest.approx(5000, rel=0.05)
        assert each.columns[0].distinct == each.sample


ODD_TYPES = {
    "postgres": "'{}'::json, array[1], '\\x00'::bytea, point(1, 2), '<a/>'::xml, 1e400::numeric,"
    " 'infinity'::timestamp, '1 day'::interval, 3::money, gen_random_uuid(), '[1,2)'::int4range,"
    " 'infinity'::float8, 'nan'::float8, 1e308::float8, 'nan'::numeric, '10:00'::time",
    "duckdb": "'{}'::json, [1], {'a': 1}, 'x'::blob, 'nan'::double, 1e308, 'infinity'::date,"
    " uuid(), 'a'::enum('a'), interval 1 day, 9223372036854775807, now()",
    "sqlite": "x'00', 9e999, 1e308, '2026-13-45', 9223372036854775807",
    "mysql": "json_object(), x'00', point(1, 2), 1e308, 18446744073709551615, curtime()",
}


def test_no_type_costs_the_other_columns_their_figures(local, engine):
    values = ODD_TYPES[engine.name].replace(", 2)", ",2)").split(", ")
    listed = ", ".join(f"{value} AS c{n}" for n, value in enumerate(values))
    rows = "(SELECT 1 AS n UNION ALL SELECT 3) two"
    scanned(local, engine, f"CREATE TABLE odd AS SELECT n, {listed} FROM {rows}")

    plain, *odd = local.profile("odd").profiles[0].columns

    assert plain.mean == 2
    assert [each.nulls for each in odd] == [0] * len(values)


@only("sqlite")
def test_sqlite_columns_hold_anything(local, engine):
    rows = "(1, '2026-01-02T03:00:00+02:00'), ('many', '2026-01-01'), (3, 'soon')"
    scanned(local, engine, f"CREATE TABLE t (n integer, day text); INSERT INTO t VALUES {rows}")

    (found,) = local.profile("t").profiles

    assert (found.columns[0].nulls, found.columns[0].mean) == (0, 2)
    assert found.newest == datetime(2026, 1, 2, 1, tzinfo=UTC)


@only("postgres")
def test_a_table_too_wide_for_one_query_is_whole(local, engine):
    listed = ", ".join(f"{n} AS c{n}" for n in range(300))
    scanned(local, engine, f"CREATE TABLE wide AS SELECT {listed}")

    assert [c.mean for c in local.profile("wide").profiles[0].columns] == list(range(300))


@only("duckdb", "postgres")
def test_a_failing_view_and_a_slow_one_cost_no_other(local, engine):
    Path("lineal.yml").write_text("profiles: {timeout: 0.7}")
    endless = HUNDRED.replace("n < 99", "n >= 0")
    views = f"""CREATE VIEW a_cast AS SELECT CAST(status AS integer) AS n FROM orders;
        CREATE VIEW b_slow AS {endless} SELECT max(n) AS n FROM r"""
    scanned(local, engine, f"{ORDERS}; {views}")

    report = local.profile()

    assert len(report.profiles) == 3
    assert "classified" in report.problems[0].message
    assert history(local, "a_cast")["profile"][0].error == "A value cannot be converted."
    assert "longer than 0.7 s" in report.problems[1].message


@only("postgres")
def test_a_listed_connection_brings_its_password_and_a_denied_table_is_a_problem(
    local, engine, monkeypatch
):
    role = "CREATE ROLE guarded LOGIN PASSWORD 'hush'"
    engine.run(f"DROP ROLE IF EXISTS guarded; {role}; {ORDERS}; GRANT SELECT ON doubled TO guarded")
    url = engine.target.replace("postgres@", "guarded:${SECRET}@")
    Path("lineal.yml").write_text(f"connections: {{shop: '{url}'}}\nsources: [shop]")
    monkeypatch.setenv("SECRET", "hush")
    try:
        local.scan(history=False)
        report = local.profile("shop")
        monkeypatch.delenv("SECRET")
        unset = local.profile("doubled")
    finally:
        engine.run("DROP OWNED BY guarded; DROP ROLE guarded")

    assert [each.rows for each in report.profiles] == [4]
    assert {each.hint[:22] for each in report.problems} == {"Grant this user SELECT"}
    assert "${SECRET}" in unset.problems[0].message
    assert len(history(local, "doubled")["profile"]) == 1


def test_a_url_or_path_is_read_without_a_scan_and_never_written(local, engine):
    engine.run(ORDERS)

    with access_for(local) as access:
        data = access.table_at(engine.target, "ORDERS")
        with pytest.raises(LinealError):
            data.rows(f"DELETE FROM {data.relation}")
        assert data.rows(f"SELECT count(*) AS n FROM {data.relation}") == [{"n": 4}]
