"""For systems that cannot run here, DuckDB runs sqlglot's translation of their queries."""

import re

import duckdb
import pytest
import sqlglot

from lineal.connections.address import Address
from lineal.model.sources import SourceSettings
from lineal.monitoring.profiling.measuring import measure
from lineal.sources.data.live import DataPlace, DataSource
from lineal.sources.data.server_sessions import server_session
from lineal.sources.data.tables import live_table
from lineal.sources.profiling import Profiling
from lineal.sources.protocol import Site
from tests.sources.warehouses.fake_bigquery import FakeBigQuery
from tests.sources.warehouses.fake_databricks import FakeDatabricks
from tests.sources.warehouses.fake_snowflake import FakeSnowflake

SHOP = """
    ATTACH ':memory:' AS shop; USE shop; SET TimeZone = 'UTC';
    CREATE TABLE t AS SELECT range AS n, 'ab' AS s, TIMESTAMP '1970-01-02' AS d FROM range(5);
    CREATE MACRO stdevp(x) AS stddev_pop(x); CREATE MACRO unix_timestamp(x) AS epoch(x);
    CREATE MACRO farm_fingerprint(x) AS hash(x);
    CREATE VIEW svv_columns AS FROM information_schema.columns;
    CREATE VIEW all_tab_columns AS SELECT table_schema AS owner, ordinal_position AS column_id, *
        FROM information_schema.columns"""


@pytest.mark.parametrize(
    "dialect",
    ["snowflake", "bigquery", "databricks", "redshift", "trino", "dremio", "tsql", "oracle"],
)
def test_the_queries_of_a_warehouse_give_the_figures(dialect):
    def query(sql):
        sql = sqlglot.transpile(sql, read=dialect, write="duckdb")[0]
        # What the translation leaves as it is.
        sql = re.sub(r'(?i)"shop"\S+schema\S+( AS "COLUMNS")?', "information_schema.columns", sql)
        sql = re.sub(r"ROWNUM|MONOTONIC\w+\(\)", "row_number() OVER ()", sql)
        result = database.execute(sql)
        names = [column[0].lower() for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    with duckdb.connect() as database:
        database.execute(SHOP)
        parts = ["main", "t"] if dialect in ("dremio", "oracle") else ["shop", "main", "t"]
        data = live_table(dialect, parts, query)
        found = measure(data, DataPlace("t", "", "t", DataSource(""), ""), Profiling(), 0)

    assert (found.rows, found.newest) == (5, 86_400 * 10**6)
    assert [each.mean for each in found.columns.values()] == [2, 2, 86_400]


@pytest.mark.parametrize("fake", [FakeSnowflake, FakeBigQuery, FakeDatabricks])
def test_a_query_reaches_a_stand_in_through_the_scans_client(fake, folder):
    with fake.running() as house:
        site = Site(Address.of(house.url()), folder, SourceSettings(), lambda _: None)
        with server_session(house.dialect, site, "", 1) as query:
            assert query("WITH w AS (SELECT 'x' AS one) SELECT one FROM w") == [{"one": "x"}]
