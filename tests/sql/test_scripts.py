"""What a script records besides its edges, and what it learns from other files."""

import pytest

from lineal.sql.script import steering
from tests.sql.answers import answer

TABLES = "CREATE TABLE src (a int, b int); CREATE TABLE dst (x int, y int);"


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("INSERT INTO dst (x) VALUES (1)", {"x"}),
        ("INSERT INTO dst SELECT a, b FROM src", set()),
        ("UPDATE dst SET y = 0", {"y"}),
        ("MERGE INTO dst USING src ON a = y WHEN MATCHED THEN UPDATE SET x = b", {"x"}),
    ],
)
def test_a_named_target_column_is_a_use_of_the_script(sql, named):
    facts = answer(sql, "postgres", TABLES).facts
    assert {(use.name, use.column) for use in facts.uses if use.writes} == {
        ("case.sql", column) for column in named
    }
    assert facts.jobs == []


def test_generated_columns_of_another_file_take_no_value():
    schema = "CREATE TABLE dst (id int NOT NULL IDENTITY(1, 1), x int, twice AS x * 2, y int)"
    found = answer("INSERT dst SELECT a, b FROM src", "tsql", schema)
    assert found.feeds == {"src.a -> dst.x", "src.b -> dst.y"}


def test_a_table_made_from_its_undeclared_self_settles():
    sql = """CREATE TABLE t AS SELECT *, a + 1 AS b FROM t ORDER BY c;
    INSERT INTO dst SELECT * FROM t ORDER BY id"""
    assert "unsettled" not in answer(sql, "mysql").problems


def test_a_fault_costs_one_statement_unless_debugging(monkeypatch):
    monkeypatch.setattr(steering, "run_statement", lambda *_: 1 / 0)
    monkeypatch.delenv("LINEAL_DEBUG", raising=False)
    assert answer("UPDATE dst SET x = 1").problems == ["internal-error"]
    monkeypatch.setenv("LINEAL_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        answer("UPDATE dst SET x = 1")
