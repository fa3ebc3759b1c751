"""Rollbacks of views, in real databases."""

import json
import sqlite3
from contextlib import closing
from functools import partial

import duckdb
import psycopg
import pymysql
import pytest

from lineal import LinealError
from tests.projects import write

TABLE = "CREATE TABLE t (a int, b int)", "INSERT INTO t VALUES (1, 2)"


class Engine:
    def __init__(self, lineal, url, connect):
        self.lineal, self.url, self._connect = lineal, url, connect
        self.configure(writable=True)
        self.run(*TABLE)

    def configure(self, writable):
        connections = {"db": {"url": self.url, "writable": writable}}
        sources = [{"connection": "db", "history": False}]
        write({"lineal.yml": json.dumps({"connections": connections, "sources": sources})})

    def run(self, *statements):
        with closing(self._connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []

    def scanned(self, *statements):
        self.run(*statements)
        self.lineal.scan()

    def views(self, *selected):
        for each in selected:
            self.scanned("DROP VIEW IF EXISTS v", f"CREATE VIEW v AS SELECT {each} FROM t")


@pytest.fixture
def postgres(local, postgres_url, space):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {space}")
    url = f"{postgres_url.rpartition('/')[0]}/{space}"
    return Engine(local, url, partial(psycopg.connect, url, autocommit=True))


@pytest.fixture
def mysql(local, mariadb, space):
    with pymysql.connect(**mariadb) as connection:
        connection.cursor().execute(f"CREATE DATABASE {space}")
        connect = partial(pymysql.connect, **mariadb, database=space, autocommit=True)
        yield Engine(local, f"mysql://root@{mariadb['host']}:{mariadb['port']}/{space}", connect)
        connection.cursor().execute(f"DROP DATABASE {space}")


@pytest.fixture
def duck(local, folder):
    return Engine(local, "duckdb:///shop.duckdb", partial(duckdb.connect, folder / "shop.duckdb"))


@pytest.fixture
def lite(local, folder):
    connect = partial(sqlite3.connect, folder / "shop.db", isolation_level=None)
    return Engine(local, "sqlite:///shop.db", connect)


@pytest.fixture(params=["postgres", "mysql", "duck", "lite"])
def engine(request):
    return request.getfixturevalue(request.param)


def test_a_view_goes_back_only_on_a_writable_connection_and_as_scanned(engine, local, cli):
    engine.views("a, '5%;?' AS c", "a * 10 AS a, '5%;?' AS c")
    engine.configure(writable=False)
    assert "VIEW" in cli("rollback", "v", "--format", "sql").out
    assert "no writable connection" in cli("rollback", "v", "--apply").err
    engine.configure(writable=True)
    assert local.rollback("v").obstacle is None
    assert engine.run("SELECT * FROM v") == [(10, "5%;?")]

    assert local.rollback("v", apply=True).new_revision == 3
    assert engine.run("SELECT * FROM v") == [(1, "5%;?")]
    assert local.history("v").entries[0].changes[0].kind == "rolled-back"

    engine.run("DROP VIEW v", "CREATE VIEW v AS SELECT b FROM t")
    with pytest.raises(LinealError, match="changed in the database"):
        local.rollback("v", apply=True, force=True)
    assert engine.run("SELECT * FROM v") == [(2,)]


def test_a_dropped_view_comes_back_and_refused_ddl_changes_nothing(engine, local):
    engine.views("b")
    engine.scanned("DROP VIEW v")
    local.rollback("v", apply=True)
    assert engine.run("SELECT * FROM v") == [(2,)]

    engine.views("a")
    engine.scanned("ALTER TABLE t DROP COLUMN b")
    with pytest.raises(LinealError, match="refused the DDL"):
        local.rollback("v", apply=True, force=True)
    assert engine.run("SELECT * FROM v") == [(1,)]
    with pytest.raises(LinealError, match="holds data"):
        local.rollback("t", apply=True)


def test_postgres_drops_a_column_keeps_what_hangs_on_the_view_and_never_cascades(
    postgres, local, space
):
    postgres.views("a", "a, b")
    postgres.run(
        f"CREATE ROLE {space}",
        f"GRANT SELECT ON v TO {space} WITH GRANT OPTION",
        "GRANT UPDATE (a, b) ON v TO PUBLIC",
        "ALTER DEFAULT PRIVILEGES GRANT DELETE ON TABLES TO PUBLIC",
        "COMMENT ON VIEW v IS 'It''s 5%'",
        "ALTER VIEW v SET (security_barrier)",
        "CREATE VIEW above AS SELECT a FROM v",
    )
    with pytest.raises(LinealError, match=r"depend on it: (public\.)?above"):
        local.rollback("v", apply=True, force=True)
    postgres.run("DROP VIEW above")
    belongings = """SELECT relacl::text, reloptions, obj_description(oid), attacl::text
        FROM pg_class JOIN pg_attribute ON attrelid = oid AND attnum = 1 WHERE relname = 'v'"""
    before = postgres.run(belongings)
    assert "CASCADE" not in local.rollback("v", apply=True).ddl
    assert postgres.run("SELECT * FROM v") == [(1,)]
    assert postgres.run(belongings) == before


def test_mariadb_keeps_grants_and_options(mysql, local, space):
    mysql.views("a")
    mysql.scanned(
        "ALTER SQL SECURITY INVOKER VIEW v AS SELECT b AS a FROM t WITH CHECK OPTION",
        f"CREATE USER {space}",
        f"GRANT SELECT ON v TO {space}",
    )
    local.rollback("v", apply=True)
    [(_, text, *_)] = mysql.run("SHOW CREATE VIEW v")
    assert ("INVOKER" in text, "CHECK OPTION" in text, "`b`" in text) == (True, True, False)
    assert "GRANT SELECT ON" in str(mysql.run(f"SHOW GRANTS FOR {space}"))


def test_sqlite_keeps_triggers_and_duckdb_comments(lite, local, request):
    lite.views("a", "b AS a")
    lite.run("CREATE TRIGGER w INSTEAD OF DELETE ON v BEGIN DELETE FROM t; END")
    local.rollback("v", apply=True)
    assert lite.run("DELETE FROM v", "SELECT * FROM t") == []

    duck = request.getfixturevalue("duck")
    duck.views("a", "b AS a")
    duck.run("COMMENT ON VIEW v IS 'Kept'")
    local.rollback("shop.main.v", apply=True)
    assert duck.run("SELECT a, comment FROM v, duckdb_views() WHERE view_name = 'v'") == [
        (1, "Kept")
    ]


def test_a_masked_text_is_never_written(lite, local):
    lite.views("'postgresql://ana:hunter2@db/shop' AS a", "a")
    assert "hunter2" not in repr(local.rollback("v"))
    with pytest.raises(LinealError, match="secret"):
        local.rollback("v", apply=True, force=True)
    assert lite.run("SELECT * FROM v") == [(1,)]
