"""Procedures, functions and triggers as jobs."""

from tests.sql.scripts import feeds, in_order, problems, side_by_side

TABLES = "CREATE TABLE src (a int, b int); CREATE TABLE dst (x int); CREATE TABLE flags (ok int);"
STORE = "CREATE PROCEDURE store(v int) AS $$ BEGIN INSERT INTO dst VALUES (v); END $$;"
LOAD = """CREATE PROCEDURE load() LANGUAGE plpgsql AS $$
DECLARE top int;
BEGIN
  IF EXISTS (SELECT 1 FROM flags WHERE ok = 1) THEN
    SELECT max(a) INTO top FROM src;
    CALL store(top);
  END IF;
END $$;"""


def test_a_job_has_its_place_calls_and_uses():
    facts = in_order(TABLES, STORE, LOAD)
    assert {(job.name, job.kind, job.file, job.calls) for job in facts.jobs} == {
        ("load", "procedure", "3.sql", ("store",)),
        ("store", "procedure", "2.sql", ()),
    }
    uses = {(use.name, use.dataset.name, use.column, use.writes, use.line) for use in facts.uses}
    assert uses >= {("load", "flags", "ok", False, 4), ("store", "dst", "", True, 1)}


def test_a_condition_is_read_and_gives_no_edge():
    facts = in_order(TABLES, STORE, LOAD)
    assert {(e.source.name, e.target.name, e.job) for e in facts.dataset_edges} == {
        ("src", "dst", "store")
    }


def test_evidence_points_into_a_dollar_quoted_body():
    (edge,) = in_order(TABLES, STORE, LOAD).column_edges
    assert (edge.file, edge.line, edge.column, edge.expression) == ("3.sql", 5, 16, "max(a)")


def test_a_call_is_followed_into_another_file():
    caller, callee, _ = side_by_side(LOAD, STORE, TABLES)
    assert feeds(caller) == {"src.a -> dst.x"}
    assert [job.name for job in caller.jobs] == ["load"]
    assert [job.name for job in callee.jobs] == ["store"]


def test_a_procedure_of_another_file_keeps_its_own_database():
    caller, _ = side_by_side(
        "USE app\nDECLARE @v int = (SELECT max(a) FROM dbo.src)\nEXEC mart.dbo.store @v",
        "USE mart\nGO\nCREATE PROC dbo.store @v int AS INSERT dbo.dst (x) VALUES (@v)",
        dialect="tsql",
    )
    assert feeds(caller) == {"app.dbo.src.a -> mart.dbo.dst.x"}


def test_a_trigger_finds_its_function_in_another_file():
    facts = side_by_side(
        "CREATE TRIGGER copied AFTER INSERT ON src FOR EACH ROW EXECUTE FUNCTION copy_b()",
        "CREATE FUNCTION copy_b() RETURNS trigger AS $$"
        " BEGIN INSERT INTO dst VALUES (NEW.b); RETURN NULL; END $$ LANGUAGE plpgsql",
        TABLES,
    )
    assert feeds(*facts) == {"src.b -> dst.x"}
    assert problems(*facts) == []


def test_a_callee_sees_its_callers_temporary_table():
    facts = side_by_side(
        "CREATE PROC outer_load AS SELECT b INTO #work FROM src EXEC inner_load",
        "CREATE PROC inner_load AS INSERT dst SELECT b FROM #work",
        TABLES,
        dialect="tsql",
    )
    assert feeds(*facts) == {"src.b -> dst.x"}


def test_an_unknown_procedure_is_a_problem_and_a_call():
    facts = in_order("\nCALL missing(1)")
    assert problems(facts) == [("unknown-procedure", 2)]
    assert facts.jobs[0].calls == ("missing",)


def test_procedures_that_call_each_other_end():
    facts = in_order(
        TABLES,
        "CREATE PROC ping AS INSERT dst SELECT a FROM src EXEC pong",
        "CREATE PROC pong AS EXEC ping",
        dialect="tsql",
    )
    assert feeds(facts) == {"src.a -> dst.x"}
    assert problems(facts) == []


def test_constant_dynamic_sql_keeps_its_lines():
    sql = "DO $$ BEGIN\nEXECUTE 'INSERT INTO dst\nSELECT a || ''x''\nFROM src'; END $$"
    (edge,) = in_order(TABLES, sql).column_edges
    assert (edge.line, edge.expression, edge.learnt) == (3, "a || 'x'", "parsed")


def test_partly_known_dynamic_sql_is_inferred_and_names_its_line():
    sql = """CREATE PROC p @test nvarchar(99) AS
    DECLARE @sql nvarchar(max) = 'INSERT dst SELECT a FROM src WHERE b = ' + @test
    EXEC (@sql)"""
    facts = in_order(TABLES, sql, dialect="tsql")
    assert problems(facts) == [("dynamic-sql", 3)]
    assert feeds(facts) == {"src.a -> dst.x"}
    assert {(edge.learnt, edge.line) for edge in facts.column_edges} == {("inferred", 3)}


def test_each_text_that_a_branch_can_choose_is_run():
    sql = """DECLARE @column sysname = 'a'
    IF RAND() > 0.5 SET @column = 'b'
    EXEC ('INSERT dst SELECT ' + @column + ' FROM src')"""
    facts = in_order(TABLES, sql, dialect="tsql")
    assert feeds(facts) == {"src.a -> dst.x", "src.b -> dst.x"}
    assert problems(facts) == []


def test_a_loop_carries_a_late_value_to_an_early_write():
    sql = """DO $$ DECLARE v int; BEGIN LOOP
    INSERT INTO dst VALUES (v); SELECT a INTO v FROM src; END LOOP; END $$"""
    assert feeds(in_order(TABLES, sql)) == {"src.a -> dst.x"}


def test_a_procedure_in_another_language_is_a_problem():
    sql = "CREATE PROCEDURE p() RETURNS STRING LANGUAGE JAVASCRIPT AS $$ return 1 $$"
    facts = in_order(sql, dialect="snowflake")
    assert problems(facts) == [("unsupported", 1)]
    assert [job.name for job in facts.jobs] == ["p"]
