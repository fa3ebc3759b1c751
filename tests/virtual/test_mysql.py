"""MySQL's dialect, session statements and catalog, with MariaDB as the judge of queries."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pymysql
import pytest

from lineal.virtual.gateway.seam import Catalog, Table
from lineal.virtual.gateway.statements import Conversation, field_list
from tests.virtual.gateways import rows_of
from tests.virtual.mysql_project import DESCRIPTION, ROWS, TABLE, served_project

LINES = Path(__file__).with_name("mysql_cases.sql").read_text(encoding="utf-8").splitlines()
CASES = [
    line
    if line.startswith(("SELECT", "WITH", "(SELECT"))
    else f"SELECT {line} FROM t ORDER BY t.id"
    for line in LINES
    if line and not line.startswith("--")
]


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with served_project(tmp_path_factory.mktemp("mysql")) as gateway:
        yield gateway


@pytest.fixture
def client(gateway):
    with gateway.connect(database="lineal") as connection:
        yield connection


@pytest.fixture(scope="module")
def judge(mariadb):
    with pymysql.connect(**mariadb) as connection:
        rows_of(connection, "CREATE DATABASE lineal COLLATE utf8mb4_bin")
        for sql in ("USE lineal", TABLE.replace('"', "`"), ROWS):
            rows_of(connection, sql)
        rows_of(connection, "SET NAMES utf8mb4 COLLATE utf8mb4_bin, time_zone = '+00:00'")
        yield connection
        rows_of(connection, "DROP DATABASE lineal")


def answer(connection, sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return [column[0] for column in cursor.description], list(cursor.fetchall())


def rounded(rows):
    """MySQL's quotients have four more places than their operands."""
    numbers = (int, float, Decimal)
    return [[round(float(v), 4) if isinstance(v, numbers) else v for v in row] for row in rows]


@pytest.mark.parametrize("sql", CASES, ids=lambda sql: sql[7:47])
def test_a_query_gives_what_mariadb_gives(client, judge, sql):
    names, rows = answer(judge, sql)
    our_names, our_rows = answer(client, sql)
    assert (our_names, rounded(our_rows)) == (names, rounded(rows))


def test_duckdbs_own_functions_still_work(client):
    sql = """SELECT median(id), arg_max(name, qty), list_sum(list(id)), format('{}!', 1),
        date_trunc('month', min(day)), date_sub('day', min(day), min(day)), string_agg(id, ''
        ORDER BY id), count(*) FILTER (WHERE flag), strftime(min(day), '%M') FROM t"""
    assert rows_of(client, sql) == [
        (3, "Anna", 15, "1!", datetime(2021, 1, 1), 0, "12345", 2, "00")
    ]


def test_each_type_arrives_as_its_python_type(client):
    [row] = rows_of(client, "SELECT * FROM kinds")
    expected = (
        *(1, -1, 65535, 1, 2**64 - 1, Decimal(7), Decimal("10.50"), 0.5, None, "Anna"),
        *(date(2024, 1, 31), datetime(2024, 2, 29, 13, 45, 10, 250000), datetime(2024, 1, 1)),
        *(timedelta(seconds=3723), timedelta(hours=26), b"\xff", "[1, 2]", '{"a": "é"}'),
        "00000000-0000-0000-0000-000000000001",
    )
    assert repr(row) == repr(expected)


def test_the_catalog_gives_the_types_that_results_have(client):
    sql = """SELECT column_name, column_type FROM information_schema.columns
        WHERE table_name = 'KINDS' ORDER BY ordinal_position"""
    columns = rows_of(client, sql)
    assert [kind for _, kind in columns] == [
        *("tinyint(1)", "tinyint", "smallint unsigned", "int", "bigint unsigned", "decimal(38,0)"),
        *("decimal(8,2)", "float", "double", "varchar(16383)", "date", "datetime(6)"),
        *("datetime(6)", "time(6)", "time(6)", "longblob", "json", "json", "varchar(16383)"),
    ]
    assert [name for name, _ in columns] == answer(client, "SELECT * FROM kinds")[0]


@pytest.mark.parametrize(
    ("settings", "sql", "row"),
    [
        ("NAMES 'latin1' COLLATE latin1_bin", "@@character_set_client", ("latin1",)),
        ("character_set_results = NULL", "@@character_set_results", (None,)),
        ("@@session.autocommit = ON", "@@autocommit, @@local.autocommit", (1, 1)),
        ("sql_mode = '', @a := 1 + 2, @`b` = 'x'", "@@sql_mode, @A, @b, @c", ("", 3, "x", None)),
        ("sql_mode = CONCAT(@@sql_mode, ',ANSI')", "\"name\" || '!' FROM kinds", ("Anna!",)),
        ("sql_mode = NO_BACKSLASH_ESCAPES", r"'a\', 'b\n'", ("a\\", r"b\n")),
        ("time_zone = '+02:00'", "TIMEDIFF(NOW(), UTC_TIMESTAMP())", (timedelta(hours=2),)),
        ("time_zone = 'Asia/Tokyo'", "HOUR(FROM_UNIXTIME(0)), @@global.time_zone", (9, "SYSTEM")),
        ("@@sql_select_limit = 1", "id FROM t ORDER BY id DESC", (5,)),
        ("sql_select_limit = 0, sql_select_limit = DEFAULT", "COUNT(*) FROM t", (5,)),
        (
            "SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY",
            "@@tx_isolation, @@transaction_read_only",
            ("READ-COMMITTED", 1),
        ),
        ("/*!40101 NAMES utf8mb4 */", "DATABASE(), CURRENT_USER", ("lineal", "ana@%")),
    ],
)
def test_a_setting_holds_for_its_connection(client, settings, sql, row):
    rows_of(client, f"SET {settings}")
    assert rows_of(client, f"SELECT {sql}") == [row]


def test_a_failed_set_changes_nothing_and_no_set_reaches_another_connection(gateway, client):
    rows_of(client, "SET wait_timeout = 5")
    with pytest.raises(pymysql.MySQLError):
        rows_of(client, "SET wait_timeout = 6, threads = 1")
    assert rows_of(client, "SELECT @@wait_timeout") == [(5,)]
    assert gateway.rows("SELECT @@wait_timeout") == [(28_800,)]


REFUSED = {
    1049: ["USE other", "SHOW TABLES FROM other"],
    1064: ["SELECT 1; SELECT 2", "SELECT 1 /*! ; SELECT 2 */", "SELEKT 1", "SELECT 'a", "SELECT ?"],
    1065: [" "],
    1115: ["SET NAMES klingon"],
    1142: ["SET @a = (SELECT COUNT(*) FROM t)", "SET @a = (SELECT 1 FROM duckdb_settings)"],
    1146: ["DESCRIBE `rows`", "SHOW KEYS FROM no", "SELECT * FROM information_schema.no"],
    1193: ["SET memory_limit = '9GB'", "SET enable_external_access = true", "SELECT @@threads"],
    1227: ["SET GLOBAL wait_timeout = 1", "SET @@global.autocommit = 1"],
    1231: ["SET time_zone = 'Mars/Base'", "SET autocommit = 7", "SET sql_mode = 'ODD'"],
    1235: [
        "EXPLAIN SELECT * FROM t",
        "SELECT @n := id FROM t",
        "SELECT DATE_FORMAT(day, name) FROM t",
        "SELECT * FROM information_schema.tables, t",
        f"SELECT {'SQRT(' * 40}id{')' * 40} FROM t",
    ],
    1238: ["SET max_allowed_packet = 1"],
    1290: [
        "CREATE TEMPORARY TABLE `#Tableau_1_Connect` (`COL` INTEGER)",
        "DELETE FROM t",
        "WITH c AS (SELECT 1) DELETE FROM t",
        "REPLACE INTO t VALUES (1)",
        "SELECT * FROM t INTO OUTFILE 'out.csv'",
        "LOAD DATA LOCAL INFILE 'rows.parquet' INTO TABLE t",
        "SELECT LOAD_FILE('rows.parquet')",
        "ATTACH 'other.db'",
    ],
    1347: ["SHOW CREATE VIEW t"],
}


@pytest.mark.parametrize(("code", "statements"), REFUSED.items())
def test_a_refusal_has_mysqls_number(client, code, statements):
    for sql in statements:
        with pytest.raises(pymysql.MySQLError) as raised:
            rows_of(client, sql)
        assert raised.value.args[0] == code, sql


@pytest.mark.parametrize(
    ("sql", "first_column"),
    [
        ("SHOW DATABASES LIKE 'lineal\\_%'", ["lineal_graph"]),
        ("SHOW TABLES", ["kinds", "t"]),
        ("SHOW FULL TABLES FROM `lineal` WHERE Table_type != 'VIEW'", ["kinds", "t"]),
        ("SHOW TABLE STATUS IN lineal LIKE '_'", ["t"]),
        ("SHOW FULL COLUMNS FROM t FROM lineal WHERE Type LIKE 'DATE%'", ["day", "at"]),
        ("DESC lineal.t qty", ["qty"]),
        ("SHOW INDEX FROM `lineal`.`t` WHERE Key_name = 'PRIMARY'", []),
        ("SHOW PROCEDURE STATUS WHERE Db = 'lineal'", []),
        ("SHOW SESSION VARIABLES WHERE Variable_name IN ('AUTOCOMMIT', 'x')", ["autocommit"]),
        ("SHOW COLLATION WHERE `Charset` = 'utf8mb4' AND Id = 46", ["utf8mb4_bin"]),
        ("SHOW CHARACTER SET LIKE 'utf%'", ["utf8mb3", "utf8mb4"]),
        ("SHOW ENGINES", ["InnoDB"]),
        ("SHOW WARNINGS", []),
        (
            "SELECT table_comment FROM information_schema.TABLES WHERE table_name = 't'",
            [DESCRIPTION],
        ),
        ("SELECT view_definition FROM information_schema.views", []),
        ("START TRANSACTION READ ONLY", []),
    ],
)
def test_the_catalog(client, sql, first_column):
    assert [row[0] for row in rows_of(client, sql)] == first_column


def test_the_catalog_holds_only_what_it_is_given():
    catalog = Catalog((Table("lineal", "mine", (("a", "DATE"), ("b", "INTEGER"))),))
    conversation = Conversation(1, "ana", lambda _, tables: tables["tables"])
    listed = conversation.interpret("SELECT * FROM information_schema.tables", lambda: catalog)
    rows = listed.rows.to_pylist()
    assert [row["TABLE_NAME"] for row in rows if row["TABLE_TYPE"] != "SYSTEM VIEW"] == ["mine"]
    assert [column.name for column in field_list(conversation, lambda: catalog, "mine", "b%")] == [
        "b"
    ]
