"""What a source is asked for never changes a result. LINEAL_CASES tries more queries."""

import os
import random
from collections import Counter
from contextlib import ExitStack
from datetime import datetime

import duckdb
import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from tests.virtual.needs import needs_of
from tests.virtual.streamed import Lake, in_duckdb, in_mariadb, in_mongodb, in_postgres, in_sqlite

CASES = int(os.environ.get("LINEAL_CASES", "6"))
WORDS = ["a", "A", "a ", "b", "B", "é", "e", "", "1", "01", "it's", "50%", "%s", "ß", "ss"]
VALUES = {
    "n": [-1, 0, 1, 2, 50, 2024],
    "x": [-0.0, 0.1, 0.30000000000000004, 1.0, 2.5],
    "d": [0, 1.1, 2.5],
    "s": WORDS,
    "w": WORDS,
    "day": ["2023-12-31", "2024-01-01", "2024-02-29"],
    "t": ["2024-01-01 00:00:00", "2024-01-01 00:00:00.001", "2024-01-01 23:30:00"],
    "f": [True, False],
}
ABSENT = {"s": ["😀"], "w": ["😀"], "n": [1.5], "d": [1.15], "t": ["2024-01-01 00:00:00.0005"]}
TYPES = {
    "postgres": 'int, float8, numeric, text COLLATE "und-x-icu", citext, date, timestamptz, bool',
    "mariadb": "int, double, decimal(40 ,2), varchar(9), text CHARSET latin1, date, "
    "timestamp(6) NULL, bit(1)",
    "sqlite": "int, real, decimal, text COLLATE NOCASE, numeric, date, datetime, boolean",
    "duckdb": "int, double, decimal(4 ,2), text COLLATE NOCASE, text, date, timestamptz, boolean",
}
# Values that only some sources can hold.
ODD = {
    "postgres": "UPDATE facts SET x = 'NaN', day = 'infinity' WHERE id = 0",
    "mariadb": "UPDATE facts SET day = 0, t = 0 WHERE id = 0",
    "sqlite": "UPDATE facts SET t = '2024-01-01T00:00:00', x = 9e999 WHERE id = 0",
    "duckdb": "UPDATE facts SET x = 'NaN' WHERE id = 0",
}
TREACHEROUS = [
    "s < 'a'",
    "s <> 'a'",
    "w IN ('😀', '1')",
    "x > 2",
    "day IS NULL",
    "t = '2024-01-01'",
    "n >= 2",
]
SHAPES = [
    "SELECT id FROM r WHERE {a}",
    "SELECT count(*) FROM r WHERE {a} AND {b}",
    "SELECT id FROM (FROM r WHERE {a}) WHERE NOT ({b})",
    "SELECT id FROM r WHERE {a} OR {b}",
    "SELECT id FROM r WHERE {a} UNION ALL SELECT n FROM r WHERE {a} AND {b}",
    "SELECT k, id FROM range(40) k(k) LEFT JOIN r ON id = k AND {a} WHERE {b}",
    "SELECT id FROM (FROM r ORDER BY id LIMIT 20) WHERE {a}",
    "SELECT id, o FROM (SELECT *, rank() OVER (PARTITION BY f ORDER BY id) o FROM r) WHERE {a}",
    "WITH c AS (FROM r WHERE {a}) SELECT id FROM c WHERE n IN (SELECT n FROM c WHERE {b})",
]


def literal(value):
    quoted = "'{}'".format(str(value).replace("'", "''"))
    return "NULL" if value is None else quoted if isinstance(value, str) else str(value)


def rows():
    columns = [[*values, None] for values in VALUES.values()]
    return [(n, *(own[(n + n // 7) % len(own)] for own in columns)) for n in range(40)]


def script(kind):
    declared = zip(VALUES, TYPES[kind].split(", "), strict=True)
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows())
    return f"""CREATE TABLE facts (id int, {", ".join(map(" ".join, declared))});
        INSERT INTO facts VALUES {values}; {ODD[kind]}"""


def documents():
    found = [dict(zip(["id", *VALUES], row, strict=True)) for row in rows()]
    for each in found:
        each |= {name: datetime.fromisoformat(each[name]) for name in ("day", "t") if each[name]}
    found[0]["x"] = float("nan")
    return found


@pytest.fixture(params=[*TYPES, "mongodb", "iceberg"])
def lake(request, tmp_path):
    with ExitStack() as stack:
        yield Lake(tmp_path, source(request.param, request.getfixturevalue, tmp_path, stack))


def source(kind, fixture, folder, stack):
    if kind == "postgres":
        whole = f"CREATE EXTENSION citext; {script(kind)}"
        return stack.enter_context(in_postgres(fixture("postgres_url"), whole))
    if kind == "mariadb":
        return stack.enter_context(in_mariadb(fixture("mariadb"), script(kind)))
    if kind == "mongodb":
        database, url = in_mongodb(fixture("mongo"))
        facts = database.create_collection("facts", collation={"locale": "en", "strength": 1})
        present = [{k: v for k, v in d.items() if v is not None or k == "n"} for d in documents()]
        facts.insert_many([*present, {"id": 40, "w": ["a", "b"]}, {"id": 41, "w": 1}])
        return url
    if kind == "iceberg":
        catalog = SqlCatalog("c", uri=f"sqlite:///{folder}/c.db", warehouse=f"file://{folder}/wh")
        catalog.create_namespace("db")
        data = pa.Table.from_pylist(documents())
        table = catalog.create_table("db.facts", data.schema)
        with table.update_spec() as spec:
            spec.add_identity("n")
        table.append(data)
        catalog.close()
        return "wh"
    return (in_sqlite if kind == "sqlite" else in_duckdb)(folder / "a.db", script(kind))


def condition(chance):
    name = chance.choice(list(VALUES))
    pool = VALUES[name] + ABSENT.get(name, [])
    one, other = (literal(chance.choice(pool)) for _ in range(2))
    tests = [f"{sign} {one}" for sign in ("=", "=", "<>", "<", "<=", ">", ">=")]
    tests += [f"IN ({one}, {other})", f"BETWEEN {one} AND {other}", "IS NULL", "IS NOT NULL"]
    return f"{name} {chance.choice(tests)}"


def queries():
    yield from (f"SELECT id FROM r WHERE {each}" for each in TREACHEROUS)
    chance = random.Random(11)
    for _ in range(CASES):
        yield chance.choice(SHAPES).format(a=condition(chance), b=condition(chance))


@pytest.fixture(scope="module")
def engine():
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("SET TimeZone = 'UTC'").fetchall()
        yield connection


def result(engine, sql, table):
    """From a copy, since DuckDB would have Arrow do the comparing."""
    engine.register("given", table)
    engine.execute("CREATE OR REPLACE TABLE r AS FROM given").fetchall()
    return Counter(engine.execute(sql).fetchall())


def test_generated_queries_give_the_same_with_and_without_pushdown(lake, engine):
    whole, spared = lake.table("facts"), 0
    with lake.streams() as streams:
        for sql in queries():
            need = needs_of(sql, {}, {"r": whole.schema})["r"]
            part = streams.read(lake.place("facts"), need.columns, need.filters).read_all()
            spared += len(whole) - len(part)
            columns = [
                part[f.name] if f.name in need.columns else pa.nulls(len(part), f.type)
                for f in whole.schema
            ]
            filled = pa.table(columns, schema=whole.schema)
            assert result(engine, sql, filled) == result(engine, sql, whole), (sql, need)
    assert spared > 0
