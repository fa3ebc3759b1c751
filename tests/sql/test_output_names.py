import duckdb
import psycopg
import pytest

from tests.sql.answers import answer

POSTGRES_TABLE = "CREATE TABLE t (a int, k text, d timestamp, xs int[])"
POSTGRES_ITEMS = [
    *("a + 1", "a::text", "(a + 1)::bigint", "'x'::bytea", "xs[1]", "ARRAY[a]", "(a, k)"),
    *("CASE WHEN true THEN a END", "CASE WHEN true THEN 1 ELSE a END", "EXISTS (SELECT)"),
    *("(SELECT * FROM (SELECT a AS inside) s)", "date_part('year', d)", "extract(year FROM d)"),
    *("trim(k)", "trim(LEADING FROM k)", "ceiling(a)", "mod(a, 2)", "|/ a", "d AT TIME ZONE k"),
    *("json_agg(a)", "string_agg(k, ',')", "rank() OVER ()", "pg_catalog.lower(k)", "now()"),
]


def names(query, dialect, schema="CREATE TABLE t (a INT, b INT, k VARCHAR(9))"):
    datasets = answer(f"CREATE VIEW v AS {query}", dialect, schema).facts.datasets
    return [
        column.name for dataset in datasets if dataset.name == "v" for column in dataset.columns
    ]


def test_postgres_names_items_as_the_server_does(postgres_url):
    with psycopg.connect(postgres_url) as connection, connection.transaction(force_rollback=True):
        connection.execute(POSTGRES_TABLE.replace("TABLE", "TEMPORARY TABLE"))
        for item in POSTGRES_ITEMS:
            query = f"SELECT {item} FROM t"
            (column,) = connection.execute(query).description
            assert names(query, "postgres", POSTGRES_TABLE) == [column.name], item


@pytest.mark.parametrize(
    "query",
    [
        "PIVOT t ON k IN ('x', 'y') USING sum(a)",
        "PIVOT t ON k IN ('x'), b IN (1, 2) USING sum(a) AS s",
        "FROM t PIVOT (sum(a) AS s, count(*), max(a) FOR k IN ('x' AS y, 'z') GROUP BY b)",
        "UNPIVOT t ON a, b",
        "SELECT count(*), SUM(a*b), max(a)-min(t.b), count(distinct k) FROM t",
        "FROM t UNPIVOT (v FOR n IN (a, b))",
        "FROM t, unnest([a]) u, range(2)",
        "SELECT unnest({'p': a, 'q': b}), * RENAME (k AS z) FROM t",
        "SELECT a FROM t UNION BY NAME SELECT k, a FROM t",
    ],
)
def test_duckdb_names_columns_as_the_engine_does(query):
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE t (a INT, b INT, k VARCHAR)")
        assert names(query, "duckdb") == [
            column[0] for column in connection.execute(query).description
        ]


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        ("bigquery", ["a", "f0_", "f1_"]),
        ("trino", ["a", "_col1", "_col2"]),
        ("hive", ["a", "_c1", "_c2"]),
        ("mysql", ["a", "a+b", "NULL"]),
    ],
)
def test_items_without_an_alias(dialect, expected):
    assert names("SELECT a, a+b, NULL FROM t", dialect) == expected
