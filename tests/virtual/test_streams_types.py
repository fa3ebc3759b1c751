# ruff: noqa: E501
"""Each case is a column: how it is declared, its values, and how DuckDB then sees it."""

from datetime import datetime
from itertools import zip_longest

import pytest
from bson import DatetimeMS, Decimal128, Int64, ObjectId, Regex

from lineal import LinealError
from tests.virtual.streamed import Lake, in_duckdb, in_mariadb, in_mongodb, in_postgres, in_sqlite

UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
POSTGRES = [
    ("bigint", ["-9223372036854775808"], "BIGINT", ["-9223372036854775808"]),
    ("numeric(38, 10)", ["1234567890123456789012345678.0123456789"], "DECIMAL(38,10)", ["1234567890123456789012345678.0123456789"]),
    ("numeric", ["1.5", "-0.00000000000000000001"], "DECIMAL(38,20)", ["1.50000000000000000000", "-0.00000000000000000001"]),
    ("numeric", ["1.5", "'NaN'", "'-Infinity'"], "DOUBLE", ["1.5", "nan", "-inf"]),
    ("numeric", ["1e40", "0.5"], "VARCHAR", ["1" + "0" * 40, "0.5"]),
    ("numeric(3, -2)", ["12345"], "DECIMAL(38,0)", ["12300"]),
    ("price", ["1.5"], "DECIMAL(6,2)", ["1.50"]),
    ("money", ["1234.5"], "DECIMAL(38,2)", ["1234.50"]),
    ("float8", ["0.30000000000000004", "'NaN'", "'Infinity'"], "DOUBLE", ["0.30000000000000004", "nan", "inf"]),
    ("real", ["1.1"], "FLOAT", ["1.1"]),
    ("boolean", ["true", "false"], "BOOLEAN", ["true", "false"]),
    ("text", ["U&'\\FEFFa'", "''", "E'\"a\",\\r\\n\\\\.'"], "VARCHAR", ["\ufeffa", "", '"a",\r\n\\.']),
    ("char(4)", ["'a'"], "VARCHAR", ["a"]),
    ("date", ["'2024-02-29'", "'infinity'", "'0044-03-15 BC'"], "DATE", ["2024-02-29", "infinity", "0044-03-15 (BC)"]),
    ("timestamp", ["'2024-01-01 01:02:03.000004'", "'-infinity'", "'12000-01-01'"], "TIMESTAMP", ["2024-01-01 01:02:03.000004", "-infinity", "12000-01-01 00:00:00"]),
    ("timestamptz", ["'2024-01-01 00:00+05:30'"], "TIMESTAMP WITH TIME ZONE", ["2023-12-31 18:30:00+00"]),
    ("time", ["'01:02:03.5'", "'24:00'"], "TIME", ["01:02:03.5", "24:00:00"]),
    ("timetz", ["'01:02+03'"], "VARCHAR", ["01:02:00+03"]),
    ("interval", ["'1 year 2 mons -3 days 04:05:06.5'", "'-5 min'", "'0'"], "INTERVAL", ["1 year 2 months -3 days 04:05:06.5", "-00:05:00", "00:00:00"]),
    ("uuid", [f"'{UUID}'"], "UUID", [UUID]),
    ("jsonb", ["'{\"a\": 1.10}'", "'null'"], "JSON", ['{"a": 1.10}', "null"]),
    ("mood", ["'sad'"], "VARCHAR", ["sad"]),
    ("bytea", ["'\\x00ff'", "''"], "BLOB", ["\\x00\\xFF", ""]),
    ("varbit", ["'0101'"], "VARCHAR", ["0101"]),
    ("int[]", ["'{1,NULL}'", "'{}'"], "INTEGER[]", ["[1, NULL]", "[]"]),
    ("numeric[]", ["'{{1.5},{2.25}}'"], "DECIMAL(38,2)[][]", ["[[1.50], [2.25]]"]),
    ("boolean[]", ["'{t,f}'"], "BOOLEAN[]", ["[true, false]"]),
    ("uuid[]", [f"'{{{UUID}}}'"], "UUID[]", [f"[{UUID}]"]),
    ("mood[]", ["'{sad}'"], "VARCHAR[]", ["[sad]"]),
    ("int[]", ["'{1}'", "'{{2}}'"], "JSON", ["[1]", "[[2]]"]),
    ("int4range", ["'[1,3)'"], "VARCHAR", ["[1,3)"]),
]  # fmt: skip
MYSQL = [
    ("bigint unsigned", ["18446744073709551615"], "UBIGINT", ["18446744073709551615"]),
    ("int(5) zerofill", ["7"], "UINTEGER", ["7"]),
    ("boolean", ["1", "2"], "TINYINT", ["1", "2"]),
    ("bit(1)", ["1", "0"], "BOOLEAN", ["true", "false"]),
    ("bit(64)", ["18446744073709551615"], "UBIGINT", ["18446744073709551615"]),
    ("decimal(20, 4)", ["-1234567890123456.7891"], "DECIMAL(20,4)", ["-1234567890123456.7891"]),
    ("decimal(65, 30)", ["100", "12345678901.25"], "DECIMAL(38,2)", ["100.00", "12345678901.25"]),
    ("float", ["1234567.5"], "FLOAT", ["1234567.5"]),
    ("double", ["0.30000000000000004"], "DOUBLE", ["0.30000000000000004"]),
    ("date", ["'2024-02-29'", "'0000-00-00'"], "DATE", ["2024-02-29", None]),
    ("datetime(6)", ["'2024-01-01 01:02:03.000004'", "0"], "TIMESTAMP", ["2024-01-01 01:02:03.000004", None]),
    ("timestamp null", ["from_unixtime(86400)", "0"], "TIMESTAMP WITH TIME ZONE", ["1970-01-02 00:00:00+00", None]),
    ("time(1)", ["'01:02:03.5'"], "TIME", ["01:02:03.5"]),
    ("time", ["'-838:59:59'"], "INTERVAL", ["-838:59:59"]),
    ("year", ["2024"], "SMALLINT", ["2024"]),
    ("enum('b', 'a')", ["'a'"], "VARCHAR", ["a"]),
    ("set('a', 'b')", ["'a,b'"], "VARCHAR", ["a,b"]),
    ("text character set latin1", ["'é'"], "VARCHAR", ["é"]),
    ("varbinary(4)", ["x'00ff'"], "BLOB", ["\\x00\\xFF"]),
    ("json", ["'{\"a\": 1}'"], "VARCHAR", ['{"a": 1}']),
    ("uuid", [f"'{UUID}'"], "UUID", [UUID]),
]  # fmt: skip
SQLITE = [
    ("integer", ["9223372036854775807"], "BIGINT", ["9223372036854775807"]),
    ("integer", ["1", "2.5"], "DOUBLE", ["1.0", "2.5"]),
    ("integer", ["9007199254740993", "2.5"], "VARCHAR", ["9007199254740993", "2.5"]),
    ("integer", ["1", "'n/a'", "x'00ff'"], "VARCHAR", ["1", "n/a", "\\x00ff"]),
    ("integer", [], "BIGINT", []),
    ("decimal(10, 2)", ["2"], "DOUBLE", ["2.0"]),
    ("boolean", ["1", "0"], "BOOLEAN", ["true", "false"]),
    ("boolean", ["1", "2"], "BIGINT", ["1", "2"]),
    ("date", ["'2024-02-29'"], "DATE", ["2024-02-29"]),
    ("date", ["'2023-02-29'"], "VARCHAR", ["2023-02-29"]),
    ("datetime", ["'2024-01-01T01:02:03.5'", "'2024-01-01 01:02:03'", "'2024-01-02'"], "TIMESTAMP", ["2024-01-01 01:02:03.5", "2024-01-01 01:02:03", "2024-01-02 00:00:00"]),
    ("datetime", ["'2024-01-01 12:00:00+02:00'"], "VARCHAR", ["2024-01-01 12:00:00+02:00"]),
    ("text", ["CAST(x'61ff' AS text)"], "VARCHAR", ["a\\xff"]),
    ("", ["x'00'"], "BLOB", ["\\x00"]),
]  # fmt: skip
DUCKDB = [
    ("hugeint", [str(2**127 - 1)], "HUGEINT", [str(2**127 - 1)]),
    ("boolean", ["true"], "BOOLEAN", ["true"]),
    ("uuid", [f"'{UUID}'"], "UUID", [UUID]),
    ("enum('b', 'a')", ["'a'"], "VARCHAR", ["a"]),
    ("bit", ["'0101'"], "BIT", ["0101"]),
    ("timetz", ["'01:02:00+03'"], "TIME WITH TIME ZONE", ["01:02:00+03"]),
    ("struct(a json, b decimal(4, 1)[])", ["{a: '1', b: [2.5]}"], "STRUCT(a JSON, b DECIMAL(4,1)[])", ["{'a': 1, 'b': [2.5]}"]),
]  # fmt: skip
MONGODB = [
    ([1, Int64(2**62)], "BIGINT", ["1", str(2**62)]),
    ([1, 2.5], "DOUBLE", ["1.0", "2.5"]),
    ([Int64(2**53 + 1), 2.5], "VARCHAR", [str(2**53 + 1), "2.5"]),
    ([Decimal128("1.5"), Decimal128("2.125"), 3], "DECIMAL(38,3)", ["1.500", "2.125", "3.000"]),
    ([Decimal128("1.5"), Decimal128("NaN")], "VARCHAR", ["1.5", "NaN"]),
    ([1, "n/a", {"é": [True]}], "VARCHAR", ["1", "n/a", '{"é": [true]}']),
    ([ObjectId("ab" * 12)], "VARCHAR", ["ab" * 12]),
    ([datetime(2024, 1, 1, 1, 2, 3, 4000), DatetimeMS(316516204800000)], "TIMESTAMP", ["2024-01-01 01:02:03.004", "12000-01-01 00:00:00"]),
    ([b"\0"], "BLOB", ["\\x00"]),
    ([{"a": 1}, {"b": {"c": "x"}}], "STRUCT(a BIGINT, b STRUCT(c VARCHAR))", ["{'a': 1, 'b': NULL}", "{'a': NULL, 'b': {'c': x}}"]),
    ([[{"n": 1}, {"n": 2.5}], []], "STRUCT(n DOUBLE)[]", ["[{'n': 1.0}, {'n': 2.5}]", "[]"]),
    ([{"a": 1, "A": 2}], "VARCHAR", ['{"a": 1, "A": 2}']),
    ([{}], "VARCHAR", ["{}"]),
    ([Regex("a")], "VARCHAR", ['{"$regularExpression": {"pattern": "a", "options": ""}}']),
]  # fmt: skip


def script(cases):
    columns = ", ".join(f"c{n} {case[0]}" for n, case in enumerate(cases))
    rows = list(zip_longest(*(case[1] for case in cases), range(4), fillvalue="NULL"))
    values = ", ".join(f"({', '.join(row[:-1])})" for row in rows)
    return f"CREATE TABLE every ({columns}); INSERT INTO every VALUES {values};"


def assert_seen(lake, cases):
    seen = lake.columns("every")
    for n, (*given, kind, texts) in enumerate(cases):
        assert (given, seen[f"c{n}"]) == (given, (kind, *texts, *[None] * (4 - len(texts))))


def test_postgres(postgres_url, tmp_path):
    setup = """CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN price AS numeric(6, 2);
        CREATE TABLE "odd %s" ("a""%" text); INSERT INTO "odd %s" VALUES (NULL), ('');
        CREATE TABLE broken AS SELECT 'NaN'::numeric(4, 1) AS n;
        DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET DateStyle = German', current_database());
        END $$;"""
    with in_postgres(postgres_url, setup + script(POSTGRES)) as url:
        assert_seen(lake := Lake(tmp_path, url), POSTGRES)
        assert lake.table('"odd %s"').to_pydict() == {'a"%': [None, ""]}
        with pytest.raises(LinealError, match=r"broken\.n holds a value that is no decimal"):
            lake.table("broken")


def test_mariadb(mariadb, tmp_path):
    broken = "CREATE TABLE broken (d date); INSERT INTO broken VALUES ('1980-00-00')"
    with in_mariadb(mariadb, f"SET time_zone = '+05:00'; {script(MYSQL)} {broken}") as url:
        assert_seen(lake := Lake(tmp_path, url), MYSQL)
        with pytest.raises(LinealError, match=r"broken\.d holds a value that is no date"):
            lake.table("broken")


@pytest.mark.parametrize(("make", "cases"), [(in_sqlite, SQLITE), (in_duckdb, DUCKDB)])
def test_files(tmp_path, make, cases):
    assert_seen(Lake(tmp_path, make(tmp_path / "a.db", script(cases))), cases)


def test_mongodb(mongo, tmp_path):
    documents = [
        {f"c{n}": case[0][at] for n, case in enumerate(MONGODB) if at < len(case[0])}
        for at in range(4)
    ]
    late = [{"_id": n, "a.b": n, "qty": "many" if n == 600 else 1} for n in range(1200)]
    database, url = in_mongodb(mongo, every=documents, late=late)
    database.create_collection("few", viewOn="late", pipeline=[{"$match": {"_id": {"$lt": 2}}}])
    assert_seen(lake := Lake(tmp_path, url), MONGODB)
    assert lake.table("late").to_pylist()[600] == {"_id": 600, "a.b": 600, "qty": "many"}
    assert lake.table("few", ["qty"]).to_pydict() == {"qty": [1, 1]}
