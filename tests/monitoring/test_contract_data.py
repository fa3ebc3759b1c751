import csv
import gzip
import io
import json
import pickle
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import duckdb
import psycopg
import pymysql
import pytest

from lineal import ContractViolationError, LinealError, check_contract
from tests.projects import write

CONTRACT = r"""
dataset: users
primary_key: [id, status]
rows: {min: 6}
freshness: {column: joined, max_age: 2d}
columns:
  - {name: id, type: integer, unique: true}
  - {name: status, type: string, enum: [active, no, "it's \\", 01]}
  - {name: amount, type: number, minimum: 0, max: 5000}
  - {name: joined, type: date, min: 2020-02-01}
  - {name: ok, type: boolean, not_null: true}
  - {name: city, regex: '\p{Lu}\pL+', max_length: 4}
"""
NAMES = ("id", "status", "amount", "joined", "ok", "city")
ROWS = [
    (1, "active", 1234.5, "2020-03-04", True, "Köln"),
    (2, "Active", 7000.25, "2020-01-15", False, "Bern"),
    (2, None, 0.5, "2020-04-25", True, "x"),
    (1500, "no", 12.0, "2020-05-06", None, "Zürich"),
    (1500, "no", -3.75, "2020-12-31", True, None),
]
EXPECTED = {
    ("id", "unique"): 2,
    ("id, status", "unique"): 1,
    ("status", "required"): 1,
    ("status", "enum"): 1,
    ("amount", "min"): 1,
    ("amount", "max"): 1,
    ("joined", "min"): 1,
    ("joined", "freshness"): None,
    ("ok", "required"): 1,
    ("city", "pattern"): 1,
    ("city", "max_length"): 1,
    (None, "row_count"): 5,
}
TABLE = """CREATE TABLE users (id INTEGER, status VARCHAR(9), amount DECIMAL(9, 2), joined DATE,
    ok BOOLEAN, city VARCHAR(9))"""
GERMAN = """sep=;
Benutzer;;;;;;
;;;;;;
ID;Status;Amount;Joined;OK;City;
1;active;1.234,50;04.03.2020;WAHR;Köln;
2;Active;7.000,25;15.01.2020;FALSCH;Bern;
2;;0,5;25.04.2020;WAHR;x;
1500;no;12;06.05.2020;;Zürich;
1500;no;-3,75;31.12.2020 00:00;WAHR;;
;;;;;;
"""
AMERICAN = """id,status,amount,joined,ok,city
1,active,"1,234.50",3/4/20,TRUE,Köln
2,Active,"7,000.25",1/15/20,FALSE,Bern
2,,0.5,25-Apr-20,TRUE,x
"1,500",no,12,"May 6, 2020",,Zürich
"1,500",no,(3.75),12/31/2020,TRUE,
,,,,,
"""


def report_on(data, contract=CONTRACT, **options):
    Path("c.yml").write_text(contract)
    return check_contract("c.yml", data, raises=False, **options)


def counts(data, contract=CONTRACT, **options):
    return {(v.column, v.rule): v.count for v in report_on(data, contract, **options).violations}


def one_column(rules, *cells, delimiter=","):
    write({"t.csv": f"a{delimiter}b\n" + "".join(f"{cell}{delimiter}x\n" for cell in cells)})
    return "t.csv", f"dataset: t\ncolumns: [{{name: a, {rules}}}]"


def clean_csv():
    csv.writer(text := io.StringIO()).writerows([NAMES, *ROWS])
    return text.getvalue()


def fill(connection, mark):
    cursor = connection.cursor()
    cursor.execute(TABLE)
    cursor.executemany(f"INSERT INTO users VALUES ({', '.join([mark] * 6)})", ROWS)
    connection.commit()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("u.csv", clean_csv().encode()),
        ("u.csv.gz", gzip.compress(clean_csv().encode())),
        ("u[1].csv", AMERICAN.encode("utf-8-sig")),
        ("u.csv", GERMAN.encode("cp1252")),
        ("u.csv", GERMAN.replace("\n", "\r\n").encode("utf-16")),
        ("u.json", json.dumps([dict(zip(NAMES, row, strict=True)) for row in ROWS]).encode()),
    ],
    ids=range(6),
)
def test_text_gives_one_verdict_however_it_was_saved(folder, name, content):
    Path(name).write_bytes(content)

    assert counts(name) == EXPECTED


def test_typed_files_give_it_too(folder):
    with closing(sqlite3.connect("u.db")) as connection:
        fill(connection, "?")
    with duckdb.connect("u.duckdb") as connection:
        fill(connection, "?")
        connection.execute("COPY users TO 'parts' (FORMAT parquet, PARTITION_BY city)")
        connection.execute("COPY users TO 'u.parquet'")

    for data in ("u.db", "duckdb:///u.duckdb", "u.parquet", "parts", "parts/*/*.parquet"):
        assert counts(data) == EXPECTED, data
    other = "dataset: users\ncolumns: {id: string, amount: integer, ok: boolean, nope: text}"
    assert set(counts("u.parquet", other)) == {
        ("id", "type"),
        ("amount", "type"),
        ("nope", "missing"),
    }


def test_postgres_gives_it_too(folder, postgres_url, space):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(f"CREATE SCHEMA {space}; SET search_path = {space}")
        fill(connection, "%s")

    assert counts(postgres_url, CONTRACT.replace("users", f"{space}.users")) == EXPECTED


def test_mariadb_gives_it_too(folder, mariadb, space):
    with pymysql.connect(**mariadb) as connection:
        connection.cursor().execute(f"CREATE DATABASE {space} CHARACTER SET utf8mb4")
        connection.select_db(space)
        fill(connection, "%s")
        found = counts(f"mysql://root@{mariadb['host']}:{mariadb['port']}/{space}")
        connection.cursor().execute(f"DROP DATABASE {space}")

    assert found == EXPECTED


def test_odd_values_far_down_are_counted(folder):
    cells = [*range(60_000), "abc", "1.5", "N/A", "0x1F", "", "-4", "2.0", 2**40, 2**40]
    data, contract = one_column("type: integer, unique: true", *cells)
    with Path(data).open("ab") as file:
        file.write("70000,é\n".encode("cp1252"))

    mistyped, repeated = report_on(data, contract).violations

    assert (mistyped.count, set(mistyped.examples)) == (4, {"abc", "1.5", "N/A", "0x1F"})
    assert (repeated.count, repeated.examples) == (2, ["2", str(2**40)])


def test_yaml_does_not_reinterpret_values(folder):
    cells = ("yes", "on", "01", "1.10", "007", "1.1", "7", "true", "")

    assert counts(*one_column("enum: [yes, on, 01, 1.10, 007]", *cells)) == {("a", "enum"): 3}


def test_json_keeps_the_types_of_its_values(folder):
    write({"t.jsonl": '{"a": 1}\n{"a": "2"}\n{"a": 2.5}\n{"b": 1}\n'})

    found = counts("t.jsonl", one_column("type: integer, required: true")[1])

    assert found == {("a", "type"): 2, ("a", "required"): 1}


def test_an_ambiguity_is_an_error_only_if_it_matters(folder):
    assert "same either way" in report_on(*one_column("type: date", "03/04/2026")).notes[0]
    dated = one_column("type: date, min: 2026-04-01", "03/04/2026")
    with pytest.raises(LinealError, match=r"'03/04/2026' is ambiguous.*--date-order"):
        counts(*dated)
    assert (counts(*dated, date_order="dmy"), len(counts(*dated, date_order="mdy"))) == ({}, 1)
    sized = one_column("max: 10", "1.234", delimiter=";")
    with pytest.raises(LinealError, match=r"'1\.234' is ambiguous.*--decimal"):
        counts(*sized)
    assert (counts(*sized, decimal="."), len(counts(*sized, decimal=","))) == ({}, 1)


@pytest.mark.parametrize(
    ("text", "said"),
    [("", "empty"), ("a,b\n1,2\n1,2,3\n", "Line 3"), ('a,b\n1,"2\n', "quote"), ("a,A\n1,2", "two")],
)
def test_unusable_data_exits_with_2(cli, text, said):
    write({"c.yml": one_column("required: true")[1], "t.csv": text})

    ran = cli("check", "c.yml", "--data", "t.csv")

    assert (ran.status, said in ran.err) == (2, True)


def test_a_single_column_keeps_its_nulls(folder):
    write({"s.csv": "a\n1\n\n2\n\n\n"})

    assert counts("s.csv", one_column("required: true")[1]) == {("a", "required"): 1}


def test_what_cannot_be_evaluated_is_listed(cli):
    write({"c.yml": one_column("pattern: 'x{2000}'", "x")[1]})

    ran = cli("check", "c.yml", "--data", "t.csv")

    assert (ran.status, "Not checked (1)" in ran.out) == (0, True)
    assert cli("check", "c.yml", "--data", "t.csv", "--strict").status == 1


def test_a_pattern_that_could_never_be_checked_is_an_error(cli):
    write({"c.yml": one_column("pattern: '(?=x)y'", "x")[1]})

    ran = cli("check", "c.yml", "--data", "t.csv")

    assert (ran.status, "c.yml:2" in ran.err) == (2, True)


@pytest.mark.parametrize(("most", "broken"), [("1", 1), ("2", 0), ("49%", 1), ("50%", 0)])
def test_some_nulls_may_be_allowed(folder, most, broken):
    assert len(counts(*one_column(f"max_nulls: {most}", 1, "", "", 2))) == broken


def test_excels_unicode_text_is_read(folder):
    write({"t.txt": "a\tb\r\n5\tx\r\n".encode("utf-16")})

    assert counts("t.txt", one_column("max: 1")[1]) == {("a", "max"): 1}


def test_a_file_is_downloaded(cli, folder):
    write({"c.yml": one_column("le: 1", 2)[1]})
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/{{}}.csv?sig=secret"
        there, gone = (cli("check", "c.yml", "--data", url.format(name)) for name in "tu")
        server.shutdown()

    assert (there.status, gone.status) == (1, 2)
    assert "answered 404" in gone.err
    assert "secret" not in there.out


def test_a_violation_fails_the_caller_and_makes_no_store(cli):
    write({"c.yml": one_column("max: 1", 2)[1]})

    with pytest.raises(ContractViolationError, match="a has 1 row above 1") as raised:
        check_contract("c.yml", "t.csv")

    assert pickle.loads(pickle.dumps(raised.value)).violations[0].examples == ["2"]
    assert cli("check", "c.yml", "--data", "t.csv").status == 1
    assert not Path(".lineal").exists()
