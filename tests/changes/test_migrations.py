"""Numbered files side by side, folders that are replayed, and the control flow of routines."""

import pytest

from tests.projects import dotted, write

BASE = {
    "1_tables.sql": "CREATE TABLE t (a int, b int, c int); CREATE INDEX i ON t (c);",
    "2_view.sql": "CREATE VIEW v AS SELECT a, b FROM t;",
    "3_view.sql": "CREATE VIEW w AS SELECT b FROM v;",
}
ROUTINE = """CREATE TABLE t (a int); CREATE TABLE u (a int);
CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ DECLARE n int; BEGIN {} END $$;"""
COPY = "INSERT INTO u SELECT a FROM t;"


def graded(local, before, after, dialect="postgres"):
    write(before, "old")
    write(after, "new")
    changes = local.diff("new", base="old", dialect=dialect).changes
    return {f"{dotted(c.dataset, c.column)} {c.severity}" for c in changes if c.severity != "safe"}


@pytest.mark.parametrize(
    ("layout", "dialect", "step", "gives"),
    [
        ("sql", "postgres", "DROP TABLE t CASCADE", "t breaking"),
        ("sql", "postgres", "DROP VIEW w; DROP VIEW v; DROP TABLE t", ""),
        ("sql", "mysql", "RENAME TABLE t TO t2", "t breaking"),
        ("sql", "oracle", "ALTER TABLE t MODIFY (a INTEGER, b number(5, 2))", "t.b changes-values"),
        ("sql", "postgres", "ALTER TABLE t ALTER COLUMN b SET DEFAULT 3", "t.b changes-values"),
        ("sql", "postgres", "TRUNCATE TABLE t", "t changes-rows"),
        ("sql", "snowflake", "CREATE OR REPLACE VIEW v AS SELECT a FROM t", "v.b breaking"),
        ("sql", "postgres", "ALTER TABLE t DROP COLUMN c", ""),
        ("sql", "postgres", "CREATE INDEX j ON t (z)", "t breaking"),
        ("migrations", "postgres", "DROP TABLE t CASCADE", "t breaking"),
        ("migrations", "duckdb", "ALTER TABLE t RENAME b TO z", "t.b breaking"),
        ("migrations", "postgres", "ALTER TABLE t RENAME b TO z", ""),
        (
            "sql",
            "duckdb",
            "ALTER TABLE t RENAME b TO z; CREATE OR REPLACE VIEW v AS SELECT a, z AS b FROM t",
            "",
        ),
    ],
)
def test_a_new_step_gets_its_grade(local, layout, dialect, step, gives):
    before = {f"{layout}/{name}": sql for name, sql in BASE.items()}
    after = before | {f"{layout}/10_step.sql": step}
    assert graded(local, before, after, dialect) == ({gives} if gives else set())


@pytest.mark.parametrize(
    ("name", "step", "gives"),
    [
        ("0_reset.sql", "DROP TABLE IF EXISTS t CASCADE", set()),
        ("retire.sql", "DROP TABLE t", {"t breaking"}),
        ("4.sql", "DROP TABLE IF EXISTS t; CREATE TABLE t (a int, b int, c int)", set()),
        ("4.sql", "DROP TABLE t CASCADE; CREATE TABLE t (a int, b int, c int)", {"t breaking"}),
        ("4.sql", "DROP TABLE t; CREATE TABLE t (a int, c int)", {"t.b breaking"}),
    ],
)
def test_a_drop_counts_unless_the_table_is_made_again(local, name, step, gives):
    assert graded(local, BASE, BASE | {name: step}) == gives


def test_a_scan_follows_later_files_and_keeps_lineage_through_work_tables(local):
    work = {"4.sql": "CREATE TABLE work AS SELECT a FROM t; CREATE TABLE out AS SELECT a FROM work"}
    write(BASE | work, "sql")
    local.scan("sql", dialect="postgres")
    step = "ALTER TABLE t ALTER b TYPE text; DROP VIEW w; DROP TABLE work"
    write({"5.sql": step}, "sql")
    local.scan("sql", dialect="postgres")
    assert [column.type for column in local.show("t").dataset.columns] == ["int", "text", "int"]
    told = {(each.kind, each.dataset) for each in local.history().entries[0].changes}
    assert {("step-removed", "w"), ("column-retyped", "t")} <= told
    assert "t" in {node.name for node in local.trace("out.a").nodes}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        [f"IF (SELECT count(*) FROM t) > {n} THEN {COPY} END IF;" for n in (1, 100)],
        (f"IF n > 1 THEN {COPY} ELSE NULL; END IF;", f"IF n > 1 THEN NULL; ELSE {COPY} END IF;"),
        [f"IF n > 1 THEN {verb} 'x'; END IF; {COPY}" for verb in ("RAISE NOTICE", "RAISE")],
        (f"IF n > 1 THEN RETURN; END IF; {COPY}", f"{COPY} IF n > 1 THEN RETURN; END IF;"),
        [f"SELECT {f}(a) INTO n FROM t; IF n > 1 THEN {COPY} END IF;" for f in ("min", "max")],
        [f"IF n > {n} THEN CALL elsewhere(); END IF;" for n in (1, 2)],
    ],
)
def test_changed_control_flow_changes_rows(local, old, new):
    found = graded(local, {"p.sql": ROUTINE.format(old)}, {"p.sql": ROUTINE.format(new)})
    assert found == {"p changes-rows" if "CALL" in old else "u changes-rows"}


def test_a_file_that_does_not_parse_is_the_only_change(local):
    before = BASE | {"2_view.sql": "CREATE VIEW v AS SELECT sum(b) b FROM t WHERE a=1"}
    write(before, "old")
    write(before | {"2_view.sql": "CREATE VIEW `v` AS SELECT 1 AS `b`"}, "new")
    found = local.diff("new", base="old")
    assert [change.kind for change in found.changes] == ["unreadable"]
    assert "pass --dialect" in found.changes[0].message
