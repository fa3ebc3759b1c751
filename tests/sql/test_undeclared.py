from itertools import permutations

import pytest

from lineal.sql.inputs import Settings, Text
from lineal.sql.standalone import resolve_texts
from tests.sql.answers import answer

DECLARED = "CREATE TABLE known (id int, k int);"


def resolved(query, dialect="postgres"):
    return answer(f"CREATE VIEW v AS {query}", dialect, DECLARED)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT a FROM t",
        "SELECT t.a FROM t, u",
        "SELECT a FROM t JOIN known USING (id)",
        "SELECT a FROM t, u WHERE t.a > 0",
        "WITH q AS (SELECT * FROM t) SELECT a FROM (SELECT * FROM q) s",
        "SELECT (SELECT a FROM t WHERE t.id = known.id) FROM known",
    ],
)
def test_a_column_that_only_one_table_can_own(query):
    found = resolved(query)
    assert found.feeds == {"t.a -> v.a"}
    assert not found.problems


def test_the_table_gets_the_columns_in_use_and_stays_open():
    (table,) = [d for d in resolved("SELECT a FROM t WHERE b").facts.datasets if d.name == "t"]
    assert [column.name for column in table.columns] == ["a", "b"]
    assert table.open


def test_a_column_that_two_could_own_is_a_problem_and_no_edge():
    found = resolved("SELECT a, t.b FROM t, u")
    assert found.problems == ["ambiguous-column"]
    assert "t or u" in found.facts.problems[0].message
    assert found.feeds == {"t.b -> v.b"}
    assert found.tables == {"t -> v", "u -> v"}
    assert [d.name for d in found.facts.datasets if d.partial] == ["v"]


def test_an_outer_column_that_the_inner_table_could_hide_is_a_problem():
    found = resolved("SELECT id FROM known WHERE EXISTS (SELECT 1 FROM t WHERE t.a = k)")
    assert found.problems == ["ambiguous-column"]
    (edge,) = [edge for edge in found.facts.column_edges if edge.source_column == "k"]
    assert edge.learnt == "inferred"


def test_a_subquery_condition_takes_a_column_that_only_the_outer_table_is_seen_to_have():
    found = resolved("SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u WHERE b = a)")
    filters = {(e.source.name, e.source_column, e.learnt) for e in found.facts.column_edges}
    assert filters == {("t", "a", "parsed"), ("t", "a", "inferred"), ("u", "b", "inferred")}


def test_an_outer_table_comes_before_the_fields_of_a_named_element():
    found = resolved("SELECT (SELECT x + a FROM UNNEST(xs) x) AS y FROM t", "bigquery")
    assert found.feeds == {"t.xs -> v.y", "t.a -> v.y"}


def test_a_lateral_alias_that_could_be_a_column_is_inferred():
    found = resolved("SELECT a + 1 AS b, b * 2 AS c FROM t", "snowflake")
    learnt = {edge.target_column: edge.learnt for edge in found.facts.column_edges}
    assert learnt == {"b": "parsed", "c": "inferred"}
    assert found.feeds == {"t.a -> v.b", "t.a -> v.c"}


def test_a_star_says_that_it_is_incomplete():
    found = resolved("SELECT * FROM t WHERE a > 0")
    assert found.problems == ["unknown-table"]
    assert found.feeds == {"t.a -> v.a"}


def test_a_misspelt_column_of_a_declared_table_gets_a_suggestion():
    (problem,) = resolved("SELECT idd FROM known").facts.problems
    assert problem.code == "unknown-column"
    assert problem.hint.startswith("Did you mean id?")


@pytest.mark.parametrize("name", ["current_user", "$1", "%(a)s", "ctid"])
def test_what_is_no_column_is_not_learnt(name):
    assert resolved(f"SELECT {name} AS x FROM t").edges == set()


@pytest.mark.parametrize(
    ("dialect", "expression"),
    [
        ("", "datediff(month, a, b)"),
        ("", "date_diff(a, b, day)"),
        ("", "date_trunc(a, month) + timestampadd(hour, 1, b)"),
        ("", "convert(varchar(9), a) + convert(date, b)"),
        ("snowflake", "trunc(a, month) + dateadd(day, 1, b)"),
        ("redshift", "date_part(dow, a) + datepart(hour, b)"),
        ("bigquery", "normalize_and_casefold(a, NFKC) + date_trunc(b, week(monday))"),
        ("databricks", "timediff(hour, a, b)"),
        ("clickhouse", "timestampDiff(hour, a, b)"),
        ("tsql", "datediff_big(ms, a, b)"),
        ("mysql", "timestampadd(minute, a, b) + get_format(date, 'EUR')"),
    ],
)
def test_an_argument_that_is_a_keyword_is_not_learnt(dialect, expression):
    found = resolved(f"SELECT {expression} AS x FROM t", dialect)
    assert found.feeds == {"t.a -> v.x", "t.b -> v.x"}


@pytest.mark.parametrize("expression", ["date_trunc('month', day)", "datediff(day, '2020-01-01')"])
def test_a_column_may_be_named_like_such_a_keyword(expression):
    assert resolved(f"SELECT {expression} AS x FROM t", "").feeds == {"t.day -> v.x"}


FILES = [
    Text("hint.sql", "CREATE VIEW hint AS SELECT a FROM t"),
    Text("both.sql", "CREATE VIEW pair AS SELECT a, u.b FROM t JOIN u ON t.id = u.id"),
    Text("top.sql", "CREATE VIEW top AS SELECT * FROM pair"),
]


@pytest.mark.parametrize("texts", list(permutations(FILES)))
def test_another_file_settles_the_owner_in_any_order(texts):
    every = resolve_texts(texts, Settings(dialect="postgres"))
    feeds = {
        f"{e.source.name}.{e.source_column} -> {e.target.name}"
        for facts in every
        for e in facts.column_edges
        if e.target_column
    }
    assert feeds == {"t.a -> hint", "t.a -> pair", "u.b -> pair", "pair.a -> top", "pair.b -> top"}
    assert not any(facts.problems for facts in every)


@pytest.mark.parametrize(
    ("dialect", "query"),
    [
        ("duckdb", "SELECT #1 AS x FROM t"),
        ("snowflake", "SELECT $1 AS x FROM t"),
        ("bigquery", "SELECT to_json_string(t) AS x FROM t"),
    ],
)
def test_a_position_or_a_whole_row_invents_no_column(dialect, query):
    found = resolved(query, dialect)
    assert not found.feeds
    assert found.problems == ["unknown-table"]
