"""Texts that are too deep, too long or no SQL at all are refused clearly."""

import random

import pytest

from lineal.sql.limits import MAX_PARSE_ERRORS
from tests.sql.answers import answer

MANY = 50_000
GOOD = "CREATE VIEW v AS SELECT a FROM src"
TOO_DEEP = {
    "parentheses": f"SELECT {'(' * MANY}1{')' * MANY}",
    "unclosed": f"SELECT {'(' * MANY}1",
    "subqueries": f"SELECT * FROM {'(SELECT * FROM ' * 5_000}t{')' * 5_000}",
    "negations": f"SELECT {'NOT ' * MANY}a",
    "cases": f"SELECT {'CASE WHEN a THEN ' * 5_000}1{' END' * 5_000}",
    "blocks": f"{'BEGIN ' * MANY}NULL;{' END;' * MANY}",
    "branches": f"{'IF a THEN ' * 5_000}NULL;{' END IF;' * 5_000}",
}


@pytest.mark.parametrize("name", TOO_DEEP)
def test_deep_nesting_is_refused(name):
    found = answer(f"{GOOD};\n{TOO_DEEP[name]}", "postgres")
    assert [(problem.code, problem.line) for problem in found.facts.problems] == [("too-large", 2)]
    assert found.feeds == {"src.a -> v.a"}


def test_nesting_below_the_limit_is_resolved():
    found = answer(f"CREATE VIEW v AS SELECT {'(' * 900}a{')' * 900} AS a FROM src")
    assert (found.feeds, found.problems) == ({"src.a -> v.a"}, [])


def test_random_bytes_are_one_problem():
    found = answer(random.Random(1).randbytes(200_000).decode("latin-1"))
    assert (found.problems, found.facts.datasets) == (["unreadable-file"], [])


@pytest.mark.parametrize("dialect", ["postgres", "tsql", "mysql", "oracle"])
def test_random_text_gives_a_bounded_number_of_problems(dialect):
    text = "".join(random.Random(1).choices("abc def;(),.=\n", k=50_000))
    problems = answer(text, dialect).facts.problems
    assert len(problems) == MAX_PARSE_ERRORS + 1
    assert problems[-1].message.endswith("more parse errors are not listed.")


def test_dynamic_sql_that_multiplies_itself_is_stopped():
    found = answer(f"DECLARE @s varchar(999) = '{'EXEC (@s) ' * 9}' EXEC (@s)", "tsql")
    assert set(found.problems) == {"unsupported"}


def test_a_string_that_doubles_stays_bounded():
    doubling = "SET @s += @s\n" * 200
    assert answer(f"DECLARE @s varchar = 'x'\n{doubling}EXEC (@s)", "tsql").problems == [
        "dynamic-sql"
    ]
