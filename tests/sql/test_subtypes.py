import pytest

from tests.sql.answers import answer

SCHEMA = "CREATE TABLE t (a int, b int, c int); CREATE TABLE u (a int, d int, e int);"


def resolved(query, dialect="postgres"):
    found = answer(f"CREATE VIEW v AS {query}", dialect, SCHEMA)
    assert not found.problems
    return found


def edge_from(column, query):
    (edge,) = [e for e in resolved(query).facts.column_edges if e.source_column == column]
    return edge


@pytest.mark.parametrize(
    ("expression", "subtypes"),
    [
        ("(a)", {"a": "IDENTITY"}),
        ("a::text", {"a": "TRANSFORMATION"}),
        ("a + b", {"a": "TRANSFORMATION", "b": "TRANSFORMATION"}),
        ("round(sum(a + 1))", {"a": "AGGREGATION"}),
        ("jsonb_agg(a)", {"a": "AGGREGATION"}),
        ("CASE WHEN b > 0 THEN a END", {"a": "TRANSFORMATION", "b": "CONDITIONAL"}),
        ("CASE WHEN sum(b) > 0 THEN 1 END", {"b": "CONDITIONAL"}),
        ("sum(a) FILTER (WHERE b > 0)", {"a": "AGGREGATION", "b": "CONDITIONAL"}),
        ("array_agg(a ORDER BY b)", {"a": "AGGREGATION", "b": "WINDOW"}),
        ("lag(a) OVER (PARTITION BY b)", {"a": "TRANSFORMATION", "b": "WINDOW"}),
        ("rank() OVER (ORDER BY c)", {"c": "WINDOW"}),
        ("percentile_cont(0.5) WITHIN GROUP (ORDER BY a)", {"a": "AGGREGATION"}),
        ("count(*)", {}),
    ],
)
def test_an_expression(expression, subtypes):
    expected = {f"t.{column} -> v.x {subtype}" for column, subtype in subtypes.items()}
    assert resolved(f"SELECT {expression} AS x FROM t").edges == expected


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("FROM t WHERE b > 0", {"t.b -> v FILTER"}),
        ("FROM t JOIN u ON b = d", {"t.b -> v JOIN", "u.d -> v JOIN"}),
        ("FROM t JOIN u USING (a)", {"t.a -> v JOIN", "u.a -> v JOIN"}),
        ("FROM t, u WHERE b = d AND e > 0", {"t.b -> v JOIN", "u.d -> v JOIN", "u.e -> v FILTER"}),
        ("FROM t GROUP BY b HAVING sum(c) > 0", {"t.b -> v GROUP_BY", "t.c -> v FILTER"}),
        ("FROM t ORDER BY b", {"t.b -> v SORT"}),
        ("FROM (SELECT DISTINCT b FROM t) s", {"t.b -> v GROUP_BY"}),
        ("FROM (SELECT 1 FROM t ORDER BY b LIMIT 1) s", {"t.b -> v SORT"}),
        ("FROM t WHERE b IN (SELECT d FROM u)", {"t.b -> v FILTER", "u.d -> v FILTER"}),
        ("FROM t EXCEPT SELECT d FROM u", {"u.d -> v FILTER"}),
        ("FROM t QUALIFY rank() OVER (ORDER BY b) = 1", {"t.b -> v FILTER"}),
    ],
)
def test_what_picks_rows_points_at_the_dataset(clauses, expected):
    assert resolved(f"SELECT 1 AS x {clauses}", "duckdb").edges == expected


@pytest.mark.parametrize(
    ("inner", "outer", "subtype"),
    [
        ("a", "y", "IDENTITY"),
        ("a + 1", "y", "TRANSFORMATION"),
        ("sum(a)", "y + 1", "AGGREGATION"),
        ("a + 1", "sum(y)", "AGGREGATION"),
        ("sum(a)", "CASE WHEN y > 0 THEN 1 END", "CONDITIONAL"),
        ("rank() OVER (ORDER BY a)", "sum(y)", "WINDOW"),
    ],
)
def test_a_path_through_a_cte_has_its_strongest_subtype(inner, outer, subtype):
    query = f"WITH q AS (SELECT {inner} AS y FROM t) SELECT {outer} AS x FROM q"
    assert resolved(query).edges == {f"t.a -> v.x {subtype}"}


def test_the_rows_of_a_scalar_subquery_point_at_its_column():
    query = "SELECT (SELECT d FROM u WHERE u.a = t.b ORDER BY e LIMIT 1) AS x FROM t"
    assert resolved(query).edges == {
        "u.d -> v.x IDENTITY",
        "u.a -> v.x FILTER",
        "t.b -> v.x FILTER",
        "u.e -> v.x SORT",
    }


@pytest.mark.parametrize(
    ("query", "reveals"),
    [
        ("SELECT upper(a) FROM t", "clear"),
        ("SELECT max(a) FROM t", "clear"),
        ("SELECT md5(a::text) FROM t", "hashed"),
        ("SELECT left(h, 4) FROM (SELECT sha256(a) AS h FROM t) s", "hashed"),
        ("SELECT md5(a) || a FROM t", "clear"),
        ("SELECT count(DISTINCT md5(a)) FROM t", "nothing"),
        ("SELECT CASE WHEN a > 0 THEN 1 END FROM t", "nothing"),
        ("SELECT rank() OVER (ORDER BY a) FROM t", "nothing"),
        ("SELECT 1 FROM t WHERE a > 0", "nothing"),
    ],
)
def test_how_much_of_the_value_arrives(query, reveals):
    assert edge_from("a", query).reveals == reveals


@pytest.mark.parametrize(
    ("query", "via"),
    [
        ("SELECT b FROM t", "name"),
        ("SELECT * FROM t", "star"),
        ("WITH q AS (SELECT * FROM t) SELECT q.* FROM q", "star"),
        ("WITH q AS (SELECT * FROM t) SELECT b FROM q", "name"),
        ("WITH q AS (SELECT b FROM t) SELECT * FROM q", "name"),
        ("SELECT to_jsonb(t) FROM t", "star"),
        ("SELECT j FROM (SELECT to_jsonb(t) AS j FROM t) s", "star"),
        ("SELECT * FROM t AS s (x, y)", "position"),
        ("SELECT * FROM t UNION ALL SELECT * FROM u", "position"),
    ],
)
def test_how_the_column_is_reached(query, via):
    assert edge_from("b", query).via == via


@pytest.mark.parametrize(
    "query",
    [
        "SELECT a FROM (SELECT a, b + 1 FROM t) s",
        "WITH unused AS (SELECT b FROM t) SELECT a FROM t",
        "SELECT a FROM (SELECT * FROM t ORDER BY b) s, (SELECT 1) one",
        "SELECT a FROM t WHERE EXISTS (SELECT b)",
        "SELECT a FROM t WINDOW unused AS (ORDER BY b)",
        "SELECT * EXCLUDE (b, c) FROM (SELECT a, b, 1 AS c FROM t)",
    ],
)
def test_a_column_that_is_named_to_no_effect_is_a_mention(query):
    assert resolved(query, "duckdb").edges == {"t.a -> v.a IDENTITY", "t.b -> v MENTION"}


@pytest.mark.parametrize(
    "query",
    [
        "WITH q AS (SELECT * FROM t) SELECT a FROM q",
        "SELECT a FROM t WHERE EXISTS (SELECT * FROM u)",
        "SELECT a FROM (SELECT a, a + 1 FROM t) s",
    ],
)
def test_a_star_or_a_column_with_an_edge_is_no_mention(query):
    assert resolved(query).edges == {"t.a -> v.a IDENTITY"}
