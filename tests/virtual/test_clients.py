"""The gateway through PyMySQL, the command line, SQLAlchemy with pandas, and an ODBC driver."""

import json
import shutil
import subprocess
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pymysql
import pyodbc
import pytest
import sqlalchemy as sa

from tests.servers import HOST, TIMEOUT_S, require
from tests.virtual.mysql_project import DESCRIPTION, served_project

COLUMNS = ["id", "name", "qty", "price", "flag", "day", "at", "clock"]


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with served_project(tmp_path_factory.mktemp("clients")) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def engine(gateway):
    engine = sa.create_engine(f"mysql+pymysql://ana@{HOST}:{gateway.port}/lineal")
    yield engine
    engine.dispose()


@pytest.fixture
def odbc(gateway):
    drivers = [name for name in pyodbc.drivers() if "MariaDB" in name]
    driver = require(drivers, "MariaDB's ODBC driver is not installed")[0]
    address = f"DRIVER={{{driver}}};SERVER={HOST};PORT={gateway.port};UID=ana;DATABASE=lineal"
    with closing(pyodbc.connect(address)) as connection:
        yield connection.cursor()


def test_each_type_arrives_as_its_python_type(gateway):
    [row] = gateway.rows("SELECT * FROM kinds")
    expected = (
        *(1, -1, 65535, 1, 2**64 - 1, Decimal(7), Decimal("10.50"), 0.5, None, "Anna"),
        *(date(2024, 1, 31), datetime(2024, 2, 29, 13, 45, 10, 250000), datetime(2024, 1, 1)),
        *(timedelta(seconds=3723), timedelta(hours=26), b"\xff", "[1, 2]", '{"a": "é"}'),
        "00000000-0000-0000-0000-000000000001",
    )
    assert repr(row) == repr(expected)


def test_the_catalog_gives_mysqls_types(gateway):
    sql = """SELECT column_type FROM information_schema.columns
        WHERE table_name = 'KINDS' ORDER BY ordinal_position"""
    columns = gateway.rows(sql)
    assert [kind for (kind,) in columns] == [
        *("tinyint(1)", "tinyint", "smallint unsigned", "int", "bigint unsigned", "decimal(38,0)"),
        *("decimal(8,2)", "float", "double", "varchar(16383)", "date", "datetime(6)"),
        *("datetime(6)", "time(6)", "time(6)", "longblob", "json", "json", "varchar(16383)"),
    ]


@pytest.mark.parametrize("table", ["t", "duckdb_settings"])
def test_a_session_statement_reads_no_table(gateway, table):
    with pytest.raises(pymysql.MySQLError, match="1146"):
        gateway.rows(f"SET @rows = (SELECT COUNT(*) FROM {table})")


def test_the_command_line(gateway):
    program = require(shutil.which("mariadb"), "MariaDB's client is not installed")
    script = "USE lineal; SHOW TABLES; SELECT name, price * 2 FROM t LIMIT 2, 1;\n\\s"
    options = ["--no-defaults", "--default-character-set=utf8mb4", "-h", HOST, "-u", "ana"]
    command = [program, *options, "-P", str(gateway.port), "-e", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False)
    assert done.stderr == ""
    assert done.stdout.startswith("Tables_in_lineal\nkinds\nt\nname\tprice * 2\nZoë 5%\t0.60\n")
    assert "Lineal gateway" in done.stdout


@pytest.mark.filterwarnings("error")
def test_sqlalchemy_reflects_datasets(engine):
    inspector = sa.inspect(engine)
    assert inspector.get_table_names() == ["kinds", "t"]
    assert "column_edges" in inspector.get_table_names("lineal_graph")
    assert inspector.has_table("t") and not inspector.has_table("rows")
    assert [column["name"] for column in inspector.get_columns("t")] == COLUMNS
    table = sa.Table("t", sa.MetaData(), autoload_with=engine)
    kinds = sa.Table("kinds", sa.MetaData(), autoload_with=engine, schema="lineal")
    assert (table.comment, str(table.c.price.type)) == (DESCRIPTION, "DECIMAL(8, 2)")
    with engine.connect() as connection:
        row = connection.execute(sa.select(kinds).where(kinds.c.day < date(2025, 1, 1))).one()
    assert (row.total, row.struct, row.bytes) == (Decimal(7), {"a": "é"}, b"\xff")


def test_pandas_reads_tables_and_queries(engine):
    frame = pd.read_sql_table("t", engine)
    assert (list(frame), len(frame), frame["at"].dtype.kind) == (COLUMNS, 5, "M")
    sql = "SELECT COUNT(*), SUM(price) AS total FROM t WHERE name LIKE %s"
    found = pd.read_sql(sql, engine, params=("%n%",))
    assert found.to_dict("records") == [{"COUNT(*)": 3, "total": 107.94}]


def test_odbc_lists_tables_columns_and_types(odbc):
    tables = [
        (row.table_name, row.table_type, row.remarks) for row in odbc.tables(catalog="lineal")
    ]
    assert tables == [("kinds", "TABLE", ""), ("t", "TABLE", DESCRIPTION)]
    columns = {row.column_name: row for row in odbc.columns("t")}
    assert list(columns) == COLUMNS
    price, day = columns["price"], columns["day"]
    assert (price.data_type, price.column_size, price.buffer_length) == (pyodbc.SQL_DECIMAL, 8, 10)
    assert (day.data_type, day.type_name) == (pyodbc.SQL_TYPE_DATE, "DATE")
    assert "BIGINT" in [row.type_name for row in odbc.getTypeInfo()]
    for ask in (
        odbc.primaryKeys,
        odbc.foreignKeys,
        odbc.statistics,
        odbc.rowIdColumns,
        odbc.procedures,
    ):
        assert ask("t").fetchall() == []


def test_odbc_runs_prepared_statements(odbc):
    sql = "SELECT id, price, `at`, ? FROM t WHERE name = ? AND price > ? AND day <= ? LIMIT ?"
    row = odbc.execute(sql, "it's ?", "Anna", Decimal("-1.5"), date(2024, 1, 31), 1).fetchone()
    assert tuple(row) == (1, Decimal("10.50"), datetime(2024, 2, 29, 13, 45, 10, 250000), "it's ?")
    row = odbc.execute(
        "SELECT total, `struct`, REPEAT('é', ?) AS wide FROM kinds", 70_000
    ).fetchone()
    assert (row.total, json.loads(row.struct), len(row.wide)) == (7, {"a": "é"}, 70_000)
