"""What is broken is a problem with its line, and costs no more than itself."""

import pytest

from tests.sql.answers import answer

SCHEMA = "CREATE TABLE src (a int, b int); CREATE TABLE dst (x int, y int);"
FIRST, LAST = "INSERT INTO dst (x) SELECT a FROM src", "INSERT INTO dst (y) SELECT b FROM src"
BOTH = {"src.a -> dst.x", "src.b -> dst.y"}
GARBAGE = [
    "SELEC a FROM t",
    "SELECT",
    "CREATE VIEW v AS SELEC",
    "CREATE TABLE t (a int,",
    "CREATE TABLE t (a int) AS SELEC a FROM u",
    "CREATE VEIW v AS SELECT a FROM source",
    "CREATE TABEL session (a int)",
    "ALTER TABEL t ADD b int",
    "DROP TABEL t",
    "INSERT INTO t VALUES (1,",
    "UPDATE t SET",
    "foo bar",
    "Check the numbers from last week",
    "Update the table when you can",
    "End of the file",
]


def lines(found):
    return [(problem.code, problem.line) for problem in found.facts.problems]


@pytest.mark.thorough_when(dialect=["snowflake", "mysql", "oracle"])
@pytest.mark.parametrize("dialect", ["", "postgres", "snowflake", "mysql", "oracle", "bigquery"])
@pytest.mark.parametrize("garbage", GARBAGE)
def test_garbage_between_good_statements(garbage, dialect):
    found = answer(f"{FIRST};\n{garbage};\n{LAST};", dialect, SCHEMA.upper() + SCHEMA)
    assert lines(found) == [("parse-error", 2)]
    assert found.feeds == BOTH


def test_prose_makes_no_tables():
    found = answer("Insert a coin to play; Take the numbers from sales; Create a table for two")
    assert found.facts.datasets == []


@pytest.mark.parametrize(
    "before",
    ["GRANT SELECT ON src TO bob", "DROP TABLE old", "CREATE TABLE t (a int)", "SET a = 1"],
)
def test_a_missing_semicolon_does_not_swallow_a_statement(before):
    found = answer(f"{before}\n{FIRST}", "postgres", SCHEMA)
    assert (lines(found), found.feeds) == ([("parse-error", 2)], {"src.a -> dst.x"})


def test_reading_goes_on_after_a_string_that_never_ends():
    found = answer(f"{FIRST};\nSELECT 'open;\n{LAST};", "postgres", SCHEMA)
    assert (lines(found), found.feeds) == ([("parse-error", 2)], BOTH)


@pytest.mark.parametrize("broken", ["IF a = 1 NULL; END IF", "FOR r LOOP NULL; END LOOP", "oops 1"])
def test_a_broken_statement_leaves_its_procedure_whole(broken):
    sql = f"CREATE PROCEDURE p IS BEGIN {FIRST};\n{broken};\n{LAST}; END;"
    found = answer(sql, "oracle", SCHEMA)
    assert (lines(found), found.feeds) == ([("parse-error", 2)], BOTH)
    assert {edge.job for edge in found.facts.column_edges} == {"p"}


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", "INSERT INTO dst SELECT a !! ?? FROM src"),
        ("postgres", "WITH c (a) AS (SELECT ?? a FROM src) INSERT INTO dst SELECT * FROM c !!"),
        ("postgres", "CREATE TEMP TABLE w AS SELECT ) FROM src; INSERT INTO dst SELECT z FROM w"),
        ("tsql", "UPDATE d SET x = ) FROM dst d JOIN src s ON s.a = d.x"),
        ("oracle", "BEGIN SELECT a ) INTO v FROM src; INSERT INTO dst VALUES (v, 1); END;"),
    ],
)
def test_tables_of_an_unparsed_statement_are_recovered(dialect, sql):
    found = answer(sql, dialect, SCHEMA)
    assert found.tables == {"src -> dst"}
    assert "parse-error" in found.problems
    assert {dataset.name for dataset in found.facts.datasets if dataset.partial} == {"dst"}
    assert {edge.coverage for edge in found.facts.dataset_edges} == {"unknown"}


def test_recovered_edges_are_inferred_and_the_problem_names_the_target():
    facts = answer("CREATE VIEW v AS SELECT ) FROM src JOIN dst ON 1", "postgres", SCHEMA).facts
    assert [edge.learnt for edge in facts.dataset_edges] == ["inferred", "inferred"]
    assert [problem.dataset.name for problem in facts.problems] == ["v"]


def test_a_broken_bare_query_still_defines_its_dataset():
    assert answer("SELECT a ) FROM src", "postgres", SCHEMA).tables == {"src -> case"}


def test_a_parse_error_suggests_a_dialect():
    sql = "SET NOCOUNT ON\nGO\nCREATE VIEW v AS SELECT TOP 5 [a] FROM src\nGO"
    assert all("--dialect tsql" in problem.hint for problem in answer(sql).facts.problems)
    assert answer(sql).problems
