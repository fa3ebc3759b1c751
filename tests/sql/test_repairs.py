import pytest
from sqlglot.dialects import Dialects

from tests.sql.answers import answer

DIALECTS = [
    *("", "postgres", "snowflake", "bigquery", "redshift", "databricks", "spark", "hive"),
    *("trino", "athena", "tsql", "oracle", "mysql", "duckdb", "sqlite", "clickhouse", "dremio"),
]
SCHEMA = "CREATE TABLE t (a int, b int, k int)"


def resolved(query, dialect):
    return answer(f"CREATE VIEW v AS {query}", dialect, SCHEMA)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_style_of_bind_parameter(dialect):
    # In Snowflake `$1` is the first column.
    styles = ["%s", "%(p)s", ":p", ":1", "?", "?1", "@p", *["$1"] * (dialect != "snowflake")]
    for style in styles:
        found = resolved(f"SELECT b + {style} AS x FROM t WHERE k IN ({style}, {style})", dialect)
        assert found.edges == {"t.b -> v.x TRANSFORMATION", "t.k -> v FILTER"}, style
        assert not found.problems, style


def test_a_remainder_is_no_parameter():
    found = resolved("SELECT a %s AS x FROM (SELECT a, b AS s FROM t) q WHERE a = %s", "mysql")
    assert found.feeds == {"t.a -> v.x", "t.b -> v.x"}


@pytest.mark.parametrize(
    ("dialect", "query"),
    [
        ("postgres", "SELECT a FROM t GROUP /* why */ BY a ORDER -- why\n BY a"),
        ("postgres", "SELECT a FROM t ORDER BY a USING >"),
        ("postgres", "SELECT a FROM t WHERE b IS NOT DOCUMENT AND k IS NFC NORMALIZED"),
        ("postgres", "SELECT a FROM t WHERE b::comment IS NULL"),
        ("postgres", "SELECT a FROM t WHERE xmlexists('//p' PASSING BY REF b)"),
        ("snowflake", "SELECT a FROM t WHERE left(b, 1, 2, 3, 4) > 0"),
        ("databricks", "SELECT /*+ COALESCE(1 2) */ a FROM t"),
        ("sqlite", "SELECT a FROM t, (SELECT 1 AS interval) WHERE (interval / 2) > b"),
        ("bigquery", "FROM t |> AS q |> SELECT q.a"),
    ],
)
def test_valid_sql_that_the_parser_does_not_take(dialect, query):
    found = resolved(query, dialect)
    assert found.feeds == {"t.a -> v.a"}
    assert not found.problems


@pytest.mark.parametrize(
    ("dialect", "argument"), [("bigquery", "TABLE t"), ("snowflake", "TABLE(t)")]
)
def test_a_table_as_an_argument_is_read(dialect, argument):
    call = f"s.f({argument})" if dialect == "bigquery" else f"TABLE(s.f({argument}))"
    found = resolved(f"SELECT x FROM {call}", dialect)
    assert found.feeds == {"t.a -> v.x", "t.b -> v.x", "t.k -> v.x"}
    assert found.problems == ["table-function"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT a % FROM t",
        "SELECT sum(a) b k FROM t",
        "SELECT f(a b) FROM t",
        "SELECT a FROM t ORDER BY",
    ],
)
def test_broken_sql_stays_a_parse_error(query):
    assert resolved(query, "postgres").problems == ["parse-error"]


def test_oracle_habits_without_a_dialect():
    query = "SELECT t.a, sysdate AS x FROM t, u WHERE t.k = u.k(+) MINUS SELECT c, d FROM u"
    found = resolved(query, "")
    assert found.feeds == {"t.a -> v.a"}
    assert {"u.k -> v JOIN", "u.c -> v FILTER"} <= found.edges
    assert not found.problems


@pytest.mark.parametrize(
    "dialect", [d.value for d in Dialects if d not in (Dialects.DAX, Dialects.PRQL)]
)
def test_a_plain_view_in_every_dialect_of_sql(dialect):
    found = resolved("SELECT x.a, sum(b) AS n FROM t x WHERE k > 1 GROUP BY x.a", dialect)
    assert found.feeds == {"t.a -> v.a", "t.b -> v.n"}
    assert not found.problems


@pytest.mark.parametrize(
    ("dialect", "call"),
    [
        ("", "datediff('day', a, b)"),
        ("", "date_diff(a, b, week(sunday))"),
        ("", "date_add('day', a, b)"),
        ("", "date_trunc(a + b, 'month')"),
        ("clickhouse", "timestampDiff('day', a, b)"),
        ("trino", "date_add(a, 1, b)"),
    ],
)
def test_no_column_is_taken_for_a_unit_of_time(dialect, call):
    found = resolved(f"SELECT {call} AS x FROM t", dialect)
    assert found.feeds == {"t.a -> v.x", "t.b -> v.x"}
    assert not found.problems
