"""MySQL's dialect, session statements and catalog, with MariaDB as the judge of queries."""

from datetime import datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pymysql
import pytest

from lineal.sql.virtual.guard import checked
from lineal.virtual.gateway.seam import Catalog, Done, Query, SqlError, Table
from lineal.virtual.gateway.statements import Conversation, field_list
from tests.virtual.mysql_project import DESCRIPTION, ROWS, TABLE

LINES = Path(__file__).with_name("mysql_cases.sql").read_text(encoding="utf-8").splitlines()
CASES = [
    line
    if line.startswith(("SELECT", "WITH", "(SELECT"))
    else f"SELECT {line} FROM t ORDER BY t.id"
    for line in LINES
    if line and not line.startswith("--")
]


class Client:
    """A conversation whose queries run in this process, which costs far less than a gateway."""

    def __init__(self, database):
        self.database = database
        columns = tuple(row[:2] for row in database.sql("DESCRIBE t").fetchall())
        table = Table("lineal", "t", columns, DESCRIPTION, (("qty", "It's\ncounted"),))
        self.catalog = Catalog((table,))
        self.conversation = Conversation(1, "ana", self.evaluate)
        self.conversation.use("lineal")

    def evaluate(self, sql, tables):
        query = checked(sql)
        with self.database.cursor() as cursor:
            for name, rows in tables.items():
                cursor.register(name, rows)
            names = {parts: parts[-1].lower() for parts in query.tables}
            return cursor.sql(query.renamed(names)).to_arrow_table()

    def answer(self, sql, parameters=None):
        meant = self.conversation.interpret(sql, lambda: self.catalog, parameters)
        if isinstance(meant, Done):
            return [], []
        rows = self.evaluate(meant.sql, {}) if isinstance(meant, Query) else meant.rows
        values = [[as_mysql(value) for value in column.to_pylist()] for column in rows.columns]
        return rows.column_names, list(zip(*values, strict=True))


def as_mysql(value):
    if isinstance(value, time):
        return datetime.combine(datetime.min, value) - datetime.min
    if hasattr(value, "nanoseconds"):
        return timedelta(value.days, microseconds=value.nanoseconds // 1000)
    return value


def rows_of(client, sql):
    return client.answer(sql)[1]


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(f"{TABLE}; {ROWS}")
        yield database


@pytest.fixture
def client(database):
    return Client(database)


@pytest.fixture(scope="module")
def judge(mariadb):
    with pymysql.connect(**mariadb) as connection, connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE lineal COLLATE utf8mb4_bin")
        cursor.execute("SET NAMES utf8mb4 COLLATE utf8mb4_bin, time_zone = '+00:00'")
        for sql in ("USE lineal", TABLE.replace('"', "`"), ROWS):
            cursor.execute(sql)
        yield cursor
        cursor.execute("DROP DATABASE lineal")


def rounded(rows):
    """MySQL's quotients have four more places than their operands."""
    numbers = (int, float, Decimal)
    return [[round(float(v), 4) if isinstance(v, numbers) else v for v in row] for row in rows]


@pytest.mark.parametrize("sql", CASES, ids=lambda sql: sql[7:47])
def test_a_query_gives_what_mariadb_gives(client, judge, sql):
    judge.execute(sql)
    names, rows = client.answer(sql)
    assert names == [column[0] for column in judge.description]
    assert rounded(rows) == rounded(judge.fetchall())


def test_duckdbs_own_functions_still_work(client):
    sql = """SELECT median(id), arg_max(name, qty), list_sum(list(id)), format('{}!', 1),
        date_trunc('month', min(day)), date_sub('day', min(day), min(day)), string_agg(id, ''
        ORDER BY id), count(*) FILTER (WHERE flag), strftime(min(day), '%M') FROM t"""
    assert rows_of(client, sql) == [
        (3, "Anna", 15, "1!", datetime(2021, 1, 1), 0, "12345", 2, "00")
    ]


@pytest.mark.parametrize(
    ("settings", "sql", "row"),
    [
        ("NAMES 'latin1' COLLATE latin1_bin", "@@character_set_client", ("latin1",)),
        ("character_set_results = NULL", "@@character_set_results", (None,)),
        ("@@session.autocommit = ON", "@@autocommit, @@local.autocommit", (1, 1)),
        ("sql_mode = '', @a := 1 + 2, @`b` = 'x'", "@@sql_mode, @A, @b, @c", ("", 3, "x", None)),
        ("sql_mode = CONCAT(@@sql_mode, ',ANSI')", "\"name\" || '!' FROM t LIMIT 1", ("Anna!",)),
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


def test_a_failed_set_changes_nothing_and_no_set_reaches_another_connection(database, client):
    rows_of(client, "SET wait_timeout = 5")
    with pytest.raises(SqlError):
        rows_of(client, "SET wait_timeout = 6, threads = 1")
    assert rows_of(client, "SELECT @@wait_timeout") == [(5,)]
    assert rows_of(Client(database), "SELECT @@wait_timeout") == [(28_800,)]


GRANTED = ("USAGE ON *.*", "SELECT ON lineal.`t`")
REFUSED = {
    1049: ["USE other", "SHOW TABLES FROM other"],
    1064: [
        "SELECT 1; SELECT 2",
        "SELECT 1 /*! ; SELECT 2 */",
        "SELEKT 1",
        "SELECT 'a",
        "SELECT WEEK(day, 'x') FROM t",
        "SELECT DATE_ADD(day 1 INTERVAL 1 DAY) FROM t",
        "SELECT ?",
    ],
    1065: [" "],
    1115: ["SET NAMES klingon"],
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
        with pytest.raises(SqlError) as raised:
            rows_of(client, sql)
        assert raised.value.code == code, sql


@pytest.mark.parametrize(
    ("sql", "first_column"),
    [
        ("SHOW DATABASES LIKE 'lineal\\_%'", ["lineal_graph"]),
        ("SHOW TABLES", ["t"]),
        ("SHOW FULL TABLES FROM `lineal` WHERE Table_type != 'VIEW'", ["t"]),
        ("SHOW TABLE STATUS IN lineal LIKE '_'", ["t"]),
        ("SHOW FULL COLUMNS FROM t FROM lineal WHERE Type LIKE 'DATE%'", ["day", "at"]),
        ("DESC lineal.t qty", ["qty"]),
        ("SHOW INDEX FROM `lineal`.`t` WHERE Key_name = 'PRIMARY'", []),
        ("SHOW PROCEDURE STATUS WHERE Db = 'lineal'", []),
        ("SHOW SESSION VARIABLES WHERE Variable_name IN ('AUTOCOMMIT', 'x')", ["autocommit"]),
        ("SHOW COLLATION WHERE `Charset` = 'utf8mb4' AND Id = 46", ["utf8mb4_bin"]),
        ("SHOW CHARACTER SET LIKE 'utf%'", ["utf8mb3", "utf8mb4"]),
        ("SELECT table_name FROM information_schema.tables WHERE table_type LIKE 'base%'", ["t"]),
        ("SHOW GRANTS FOR 'ana'@'%'", [f"GRANT {what} TO `ana`@`%`" for what in GRANTED]),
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


def test_descriptions_are_comments(client):
    assert rows_of(client, "SHOW FULL COLUMNS FROM t LIKE 'qty'")[0][-1] == "It's\ncounted"
    [(_, text)] = rows_of(client, "SHOW CREATE TABLE t")
    assert "`qty` int DEFAULT NULL COMMENT 'It''s\\ncounted'," in text


def test_parameters_come_back_as_they_went(client):
    values = (
        None,
        -5,
        0.1,
        Decimal("-1.50"),
        "'); -- \\",
        b"\0\xff",
        datetime(2024, 1, 2, 3, 4, 5, 6),
    )
    values += (timedelta(hours=30, microseconds=7), timedelta(seconds=-1))
    assert client.answer(f"SELECT {', '.join('?' * 9)}", values) == (["?"] * 9, [values])


def test_a_field_list(client):
    columns = field_list(client.conversation, lambda: client.catalog, "t", "_a%")
    assert [column.name for column in columns] == ["name", "day"]
