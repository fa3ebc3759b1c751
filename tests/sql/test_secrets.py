"""Passwords and keys reach no name, expression or message."""

import pytest

from tests.sql.answers import answer

SCHEMA = "CREATE TABLE t (a int, url text);"


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("hive", "LOAD DATA INPATH 's3n://KEY:hunter2/x@bucket/in' INTO TABLE t"),
        ("duckdb", "COPY t TO 'https://bob:hunter2@files.example/t.csv'"),
        ("duckdb", "COPY t FROM 'https://files.example/t.csv?sig=hunter2'"),
        ("duckdb", "COPY t FROM 'https://bob:hunter2@files.example/{{ day }}.csv'"),
        ("redshift", "COPY t FROM 's3://b/t' CREDENTIALS 'aws_secret_access_key=hunter2'"),
        ("redshift", "UNLOAD ('SELECT a FROM t') TO 's3://b/t' SECRET_ACCESS_KEY 'hunter2'"),
        ("snowflake", "COPY INTO 's3://b/t' FROM t CREDENTIALS = (AWS_SECRET_KEY = 'hunter2')"),
        (
            "snowflake",
            "COPY INTO 's3://b/t' FROM (SELECT * FROM t) ENCRYPTION=(MASTER_KEY='hunter2')",
        ),
        ("spark", "CREATE TABLE j USING jdbc OPTIONS (url 'jdbc:sqlserver://h;password=hunter2')"),
        ("spark", "CREATE TABLE j USING jdbc OPTIONS (url 'jdbc:oracle:thin:bob/hunter2@h:1')"),
        ("clickhouse", "INSERT INTO t SELECT a, b FROM s3('https://b/t', 'KEY', 'hunter2', 'CSV')"),
        ("clickhouse", "INSERT INTO FUNCTION s3('https://b/t', 'KEY', 'hunter2') SELECT * FROM t"),
        ("postgres", "CREATE VIEW v AS SELECT dblink_exec('password=hunter2', url) AS r FROM t"),
        ("postgres", "CREATE VIEW v AS SELECT 'https://bob:hunter2@h/' || url AS link FROM t"),
        ("postgres", "CREATE 'hunter2'"),
        ("postgres", "SELECT a b 'hunter2' 'c' d FROM t"),
    ],
)
def test_secret_is_not_shown(dialect, sql):
    facts = answer(sql, dialect, SCHEMA).facts
    assert facts.dataset_edges or facts.problems
    assert "hunter2" not in repr(facts)


def test_a_comparison_with_a_column_called_password_is_shown_as_written():
    sql = "CREATE VIEW v AS SELECT 1 AS one FROM users WHERE password = old_password"
    assert {e.expression for e in answer(sql).facts.column_edges} == {"password = old_password"}
