import pytest

from tests.sql.answers import answer

SCHEMA = "CREATE TABLE t (a int, b int, c int); CREATE TABLE u (d int, e int);"


def edge_from(column, sql, dialect="postgres"):
    edges = answer(sql, dialect, SCHEMA).facts.column_edges
    (edge,) = [edge for edge in edges if edge.source_column == column]
    return edge


@pytest.mark.parametrize(
    ("query", "expression"),
    [
        ("SELECT b*2 AS x, a FROM t", "b*2 AS x"),
        ("SELECT DISTINCT ON (a) a, coalesce(b, 0) FROM t", "coalesce(b, 0)"),
        ("SELECT a, b /* why */\n   + 1 FROM t", "b + 1"),
        (
            "SELECT CASE WHEN b > 0 AND a > 0 THEN 1 END FROM t",
            "CASE WHEN b > 0 AND a > 0 THEN 1 END",
        ),
        ("SELECT 1 FROM t WHERE a > 0 AND b BETWEEN 1 AND 2 AND c > 0", "b BETWEEN 1 AND 2"),
        ("SELECT 1 FROM t WHERE b IS DISTINCT FROM 1 OFFSET 2", "b IS DISTINCT FROM 1"),
        ("SELECT 1 FROM t JOIN u ON b = d LEFT JOIN u w ON true", "b = d"),
        ("SELECT 1 FROM ((t JOIN u ON b = d) JOIN u w ON true)", "b = d"),
        ("SELECT 1 FROM t GROUP BY a, b % 2 ORDER BY 1", "b % 2"),
        ("SELECT 1 FROM t WHERE a IN (SELECT 1 WHERE b > 0)", "b > 0"),
        ("SELECT 1 FROM t, unnest(ARRAY[b]) x", "unnest(ARRAY[b]) x"),
    ],
)
def test_the_expression_is_quoted_as_written(query, expression):
    assert edge_from("b", f"CREATE VIEW v AS {query};\nSELECT 1").expression == expression


def test_top_is_no_part_of_the_first_item():
    sql = "CREATE VIEW v AS SELECT TOP (5) WITH TIES b + 1 AS x FROM t ORDER BY a"
    assert edge_from("b", sql, "tsql").expression == "b + 1 AS x"


def test_the_place_is_that_of_the_column():
    edge = edge_from("b", "-- é\nCREATE VIEW v AS\nSELECT a\n  + t.b AS x\nFROM t")
    assert (edge.file, edge.line, edge.column) == ("case.sql", 4, 5)


def test_a_repair_moves_nothing():
    edge = edge_from("b", "CREATE VIEW v AS\nSELECT %(n)s + b AS x FROM t", "mysql")
    assert (edge.expression, edge.line, edge.column) == ("%(n)s + b AS x", 2, 16)


def test_a_star_is_the_evidence_for_what_only_it_touches():
    edge = edge_from("b", "CREATE VIEW v AS\nSELECT 1 AS x,\n  t.*\nFROM t")
    assert (edge.expression, edge.line) == ("t.*", 3)


THROUGH_CTES = """CREATE VIEW v AS
WITH doubled AS (SELECT b * 2 AS twice, c + 1 AS next FROM t),
  summed AS (SELECT sum(twice) AS total FROM doubled WHERE next > 0)
SELECT total AS x FROM summed"""


def test_steps_lead_through_the_ctes_and_the_place_is_the_telling_one():
    edge = edge_from("b", THROUGH_CTES)
    assert (edge.expression, edge.line) == ("sum(twice) AS total", 3)
    assert edge.steps == (
        ("doubled.twice", "b * 2 AS twice", 2),
        ("summed.total", "sum(twice) AS total", 3),
        ("x", "total AS x", 4),
    )


def test_the_steps_of_a_filter_end_at_its_predicate():
    edge = edge_from("c", THROUGH_CTES)
    assert [step.expression for step in edge.steps] == ["c + 1 AS next", "next > 0"]
    assert edge.expression == "next > 0"


def test_a_long_expression_is_cut_around_the_column():
    terms = " + 1" * 300
    edge = edge_from("b", f"CREATE VIEW v AS SELECT a{terms} + b{terms} AS x FROM t")
    assert edge.expression.startswith("… ")
    assert "1 + b + 1" in edge.expression
    assert len(edge.expression) < 200


def test_a_variable_is_placed_where_it_is_used():
    sql = "SELECT max(b) AS top FROM t \\gset\nCREATE TABLE u AS SELECT a\nFROM t WHERE a > :top"
    edge = edge_from("b", sql)
    assert (edge.expression, edge.line) == ("a > :top", 3)
