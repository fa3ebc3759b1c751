"""Shapes on which a resolver that copies or recurses takes for ever."""

import pytest

from tests.sql.answers import answer

WIDE = [f"c{number}" for number in range(2000)]


@pytest.mark.thorough_when(operator=["UNION"])
@pytest.mark.parametrize("operator", ["UNION", "UNION ALL"])
def test_a_union_of_5000_tables(operator):
    branches = f" {operator} ".join(f"SELECT a FROM t{number}" for number in range(5000))
    found = answer(f"CREATE VIEW v AS {branches}", "postgres")
    assert found.feeds == {f"t{number}.a -> v.a" for number in range(5000)}
    assert not found.problems


def test_a_union_of_5000_stars_over_undeclared_tables():
    branches = " UNION ALL ".join(f"SELECT * FROM t{number}" for number in range(5000))
    found = answer(f"CREATE VIEW v AS SELECT a FROM ({branches}) u", "postgres")
    assert found.feeds == {f"t{number}.a -> v.a" for number in range(5000)}


@pytest.mark.parametrize("declared", [True, False])
def test_a_sum_of_2000_columns(declared):
    schema = f"CREATE TABLE t ({' int, '.join(WIDE)} int)" if declared else ""
    sql = f"CREATE VIEW v AS SELECT {', '.join(WIDE)}, {' + '.join(WIDE)} AS total FROM t"
    found = answer(sql, "duckdb", schema)
    assert found.feeds == {f"t.{c} -> v.{target}" for c in WIDE for target in (c, "total")}
    assert not found.problems


def doubling_ctes(items, join):
    ctes = ["q0 AS (SELECT * FROM t)"]
    ctes += [f"q{n + 1} AS (SELECT {items} FROM q{n} x JOIN q{n} y {join})" for n in range(30)]
    return f"CREATE VIEW v AS WITH {', '.join(ctes)} SELECT id, a FROM q30"


@pytest.mark.parametrize("schema", ["CREATE TABLE t (id int, a int)", ""])
@pytest.mark.parametrize("items", ["x.id, x.a + y.a AS a", "x.*"])
@pytest.mark.parametrize("join", ["ON x.id = y.id", "USING (id)"])
def test_30_ctes_that_each_join_the_last_twice(schema, items, join):
    found = answer(doubling_ctes(items, join), "postgres", schema)
    assert found.feeds == {"t.id -> v.id", "t.a -> v.a"}
    assert found.reads == {"t.id"}
    assert not found.problems


@pytest.mark.parametrize("schema", ["CREATE TABLE t (id int, a int)", ""])
def test_30_ctes_that_each_stack_the_last_twice(schema):
    ctes = [f"q{n + 1} AS (SELECT * FROM q{n} UNION ALL SELECT * FROM q{n})" for n in range(30)]
    sql = f"CREATE VIEW v AS WITH q0 AS (SELECT * FROM t), {', '.join(ctes)} SELECT a FROM q30"
    assert answer(sql, "postgres", schema).feeds == {"t.a -> v.a"}


def test_30_natural_self_joins():
    sql = doubling_ctes("*", "").replace("JOIN", "NATURAL JOIN")
    found = answer(sql, "postgres", "CREATE TABLE t (id int, a int)")
    assert found.feeds == {"t.id -> v.id", "t.a -> v.a"}


def test_stars_that_double_the_width_30_times_are_refused():
    found = answer(doubling_ctes("*", "USING (id)"), "postgres", "CREATE TABLE t (id int, a int)")
    assert found.problems == ["too-large"]
    assert found.tables == {"t -> v"}


def test_1000_joined_tables():
    joins = "".join(f" JOIN t{n + 1} ON t{n + 1}.id = t{n}.id" for n in range(1000))
    found = answer(f"CREATE VIEW v AS SELECT t1000.a FROM t0{joins}", "postgres")
    assert found.feeds == {"t1000.a -> v.a"}
    assert len(found.reads) == 1001
