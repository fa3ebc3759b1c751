"""Row lineage against a model in plain Python, and against DuckDB on the reported rows alone."""

import os

import pytest

from lineal.virtual.plans import Plan, Relation
from lineal.virtual.rows.backwards import backwards
from lineal.virtual.rows.deriving import Derivation
from lineal.virtual.rows.querying import Querier
from lineal.virtual.rows.tracking import with_keys
from tests.virtual.rows_checking import Case, InProcess, faults, reported, verdict

TABLES = {"t": [(1, 1, 10), (2, 1, 20), (3, 2, None)], "u": [(1, 5, 0), (1, 6, 0), (3, 7, 0)]}
STORED = [Relation(name, name, "", name, [*"abc"]) for name in TABLES]


@pytest.fixture(scope="module")
def session():
    opened = InProcess()
    opened.load(TABLES)
    return opened


def traced(session, sql, condition="true"):
    top = Relation("top", "top", "", "top", [], sql=sql)
    return backwards(Querier(session, Derivation(top, condition, [*STORED, top], {})), 10)


@pytest.mark.parametrize("seed", range(int(os.environ.get("LINEAL_ROW_QUERIES", "8"))))
def test_generated_queries(session, seed):
    outcome = verdict(Case(session, seed))
    assert outcome.startswith(("exact", "declared inexact")), outcome


def test_the_check_fails_for_a_row_too_many_or_too_few(session):
    case = Case(session, 1)
    (values, sources), *rest = rows = reported(backwards(case.querier("true"), 100))
    claimed = [True] + [False] * len(rest)
    assert not list(faults(case, rows, claimed))
    extra = "t0", case.tables["t0"][0]
    for wrong in ([*sources, extra], sources[1:]):
        assert "other rows than the model's" in faults(case, [(values, wrong), *rest], claimed)
    assert "too few to give the row again" in faults(case, [(values, []), *rest], claimed)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT DISTINCT ON (b) a FROM t ORDER BY b, c DESC", {"t": [2]}),
        ("SELECT DISTINCT b FROM t ORDER BY t.b LIMIT 1", {"t": [1, 2]}),
        ("SELECT a FROM t WHERE (a, 6) IN (SELECT a, b FROM u)", {"t": [1], "u": [1]}),
        ("SELECT 7 UNION SELECT a FROM t INTERSECT SELECT 9", {}),
        ("SELECT a FROM t UNION BY NAME SELECT b, a FROM u ORDER BY a DESC, b", {"u": [3]}),
        (
            "FROM t, LATERAL (SELECT max(b) FROM u WHERE u.a = t.a) ORDER BY 1",
            {"t": [1], "u": [1, 1]},
        ),
        ("SELECT x.a FROM (t JOIN u USING (a)) x ORDER BY 1 DESC", {"t": [3], "u": [3]}),
        (
            "SELECT b, rank() OVER w FROM t GROUP BY b WINDOW w AS (ORDER BY b) ORDER BY 2",
            {"t": [1, 2]},
        ),
        ("WITH t AS (FROM t WHERE a > 2), x(p) AS (FROM t) SELECT p FROM x", {"t": [3]}),
        ("SELECT product(a) FROM t, unnest([1, 2]) GROUP BY GROUPING SETS (())", {"t": [1, 2, 3]}),
    ],
)
def test_forms_that_the_generator_lacks(session, sql, expected):
    row = traced(session, sql).rows[0]
    assert {each.name: [r[0] for r in each.rows] for each in row.sources} == expected
    assert row.reproduced


def test_a_limit_without_an_order_gives_the_sources_of_the_rows_it_took(session):
    for row in traced(session, "SELECT t.a, u.b FROM t, u LIMIT 4").rows:
        assert row.values == [row.sources[0].rows[0][0], row.sources[1].rows[0][1]]


@pytest.mark.parametrize(
    ("inner", "cause"),
    [
        ("FROM u USING SAMPLE 9 ROWS", "a sample"),
        ("SELECT a FROM u WHERE random() < 2", "a volatile function"),
        ("SELECT a, hash(u) AS u FROM u", "a whole row"),
        ("FROM (PIVOT u ON b IN (5) USING count(*))", "PIVOT"),
        ("WITH RECURSIVE r AS (FROM u UNION FROM r) FROM r", "a recursive CTE"),
    ],
)
def test_only_what_is_under_an_obstacle_is_doubted(session, inner, cause):
    answer = traced(session, f"SELECT a FROM t JOIN ({inner}) USING (a)", "a = 3")
    t, u = answer.rows[0].sources
    assert (t.count, t.exact, u.count, u.exact, answer.exact) == (1, True, 3, False, False)
    assert cause in u.reason


def test_a_row_that_needs_rows_to_be_absent_is_not_called_exact(session):
    others = "SELECT a FROM t WHERE a NOT IN (SELECT a FROM u)"
    (row,) = traced(session, f"SELECT count(*) FROM ({others} UNION ALL SELECT a FROM t)").rows
    assert (row.reproduced, [each.exact for each in row.sources]) == (False, [False, False])


def test_tracking_keeps_the_result_and_its_parameters(session):
    sql = "SELECT a, a, substr('ab', a) FROM t WHERE a IN (SELECT a FROM u WHERE b > ?) OR c > ?"
    plan, database = Plan(f"{sql} ORDER BY 1 DESC", STORED), session.database

    def describe(text):
        return [row[:2] for row in database.execute(f"DESCRIBE {text}", [0, 0]).fetchall()]

    tracked = with_keys(plan, {"t": ["a", "c"], "u": ["b"]}, describe)
    assert describe(tracked.sql)[:3] == describe(plan.sql)
    assert database.execute(tracked.sql, [6, 15]).fetchall() == [
        (3, 3, "", ['["3",null]'], ["7"]),
        (2, 2, "b", ['["2","20"]'], []),
    ]


def test_tracking_does_not_copy_a_large_group_to_every_row(session):
    session.load({"big": [(number, 0, 0) for number in range(1_001)]})
    relations = [*STORED, Relation("big", "big", "", "big", [*"abc"])]

    def keys(sql):
        tracked = with_keys(Plan(sql, relations), {"big": ["a"]}, session.describe)
        return tracked.inexact or session.database.execute(tracked.sql).fetchone()[-1]

    assert len(keys("SELECT count(*) FROM big")) == 1_001
    assert keys("FROM t, (SELECT count(*) FROM big)") == [None]
    assert {*keys("FROM big QUALIFY row_number() OVER (ORDER BY a DESC) = 1")} == {"1000"}
    assert "window" in keys("SELECT sum(a) OVER () FROM big")["big"]
