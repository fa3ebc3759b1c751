from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import duckdb
import pyarrow as pa
import pytest

from lineal.model.needs import Filter
from tests.virtual.needs import needs_of

SCHEMAS = {
    "t": pa.schema({"a": pa.int64(), "b": pa.string(), "c": pa.date32()}),
    "u": pa.schema({"a": pa.int64(), "z": pa.string()}),
}
VIEWS = {
    "v": "SELECT a AS k, * EXCLUDE (a) FROM t WHERE c IS NOT NULL",
    "w": "WITH x AS (FROM v) SELECT k, upper(b) AS loud FROM x",
}
# What is needed of `t`: its columns, then its filters.
CASES = {
    "SELECT count(*) FROM t": "",
    "SELECT b FROM (FROM t) AS s WHERE a BETWEEN 1 AND 5": "a b; a <= 5; a >= 1",
    "SELECT k FROM w WHERE k = 3": "a c; a IN 3; c IS NOT NULL",
    "SELECT a FROM t WHERE a = 1 OR a = 7": "a; a IN 1 7",
    "SELECT a FROM t WHERE a = 1 OR b = 'x'": "a b",
    "SELECT z FROM t JOIN u USING (a) WHERE u.a = 2": "a; a IN 2",
    "SELECT z FROM u LEFT JOIN t USING (a) WHERE b IS NULL": "a b",
    "SELECT a FROM (FROM t LIMIT 3) WHERE a = 1": "a",
    "SELECT a FROM t TABLESAMPLE 10% WHERE a = 1": "a",
    "FROM (SELECT a, rank() OVER (ORDER BY c) FROM t) WHERE a = 1": "a c",
    "FROM (SELECT a FROM t GROUP BY ROLLUP (a)) WHERE a IS NULL": "a",
    "SELECT x.b FROM t x, t y WHERE x.a = 1 AND y.c IS NULL AND y.a = 1": "a b c; a IN 1",
    "SELECT b FROM t WHERE b COLLATE nocase = 'x' AND a < random()": "a b",
    "SELECT a FROM t WHERE a = 1 AND c = current_date": "a c; a IN 1",
    "SELECT a FROM t WHERE now() < '2000-01-01'": "a",
    "SELECT a FROM t WHERE c < system.main.today()": "a b c",
    "SELECT b FROM t WHERE a = 2.5": "a b",
    "SELECT b FROM t WHERE a IN (2.5, 3.5) UNION ALL SELECT b FROM t": "a b",
    "SELECT t FROM t": "a b c",
    "SELECT nothing FROM t WHERE a = 1": "a b c",
}


def told(need):
    filters = (" ".join(map(str, (f.column, f.operator, *f.values))) for f in need.filters)
    return "; ".join([" ".join(need.columns), *sorted(filters)])


@pytest.mark.parametrize("sql", CASES)
def test_what_is_needed(sql):
    assert told(needs_of(sql, VIEWS, SCHEMAS)["t"]) == CASES[sql]


def test_parameters_are_filters():
    sql = "SELECT '?' FROM t WHERE a = ? AND b = ? AND c > ?"
    need = needs_of(sql, {}, SCHEMAS, [4, "it's", "2024-01-01"])["t"]
    assert told(need) == "a b c; a IN 4; b IN it's; c > 2024-01-01"


def test_constants_are_exact():
    values = {
        "wide": Decimal("-12345678901234567890123456.789"),
        "narrow": Decimal("-1.5"),
        "big": pa.scalar(2**64 - 1, pa.uint64()),
        "real": 0.1 + 0.2,
        "day": date(1, 1, 1),
        "instant": datetime(1969, 1, 1, 1, 1, 1, 1, UTC),
        "id": pa.scalar(UUID(int=2**127 + 5).bytes, pa.uuid()),
        "flag": False,
    }
    row = pa.table({name: pa.repeat(value, 1) for name, value in values.items()})
    plain = row.to_pylist()[0]
    sql = f"FROM r WHERE {' AND '.join(f'{name} = {str(v)!r}' for name, v in plain.items())}"
    found = needs_of(sql, {}, {"r": row.schema})["r"].filters
    assert set(found) == {Filter(name, "IN", (value,)) for name, value in plain.items()}


def test_no_function_is_folded_that_could_give_another_value_later():
    listed = """SELECT DISTINCT function_name FROM duckdb_functions()
        WHERE stability = 'CONSISTENT_WITHIN_QUERY' AND len(parameters) = 0"""
    with duckdb.connect() as connection:
        calls = [f'"{name}"()' for (name,) in connection.execute(listed).fetchall()]
    assert '"now"()' in calls
    for call in [*calls, "current_timestamp", "localtimestamp", "ago(INTERVAL 1 DAY)"]:
        need = needs_of(f"SELECT b FROM t WHERE b = {call}::TEXT", {}, SCHEMAS)["t"]
        assert (call, need.filters) == (call, ())
