import itertools
import random
from pathlib import Path

import pytest

from lineal import Lineal, LinealError
from lineal.sources import base_reader, sql_files
from tests.projects import SALES, codes, columns, edges, effects, tables, write


def test_an_unchanged_rescan_parses_nothing_and_writes_no_revision(lineal, monkeypatch):
    write(SALES)
    assert lineal.scan("sql").revision == 1
    monkeypatch.setenv("LINEAL_DEBUG", "1")
    monkeypatch.delattr(sql_files.SqlReader, "resolve")
    report = lineal.scan("sql")
    assert (report.resolved, report.revision, lineal.sources().revision) == (0, None, 1)


def test_a_new_column_reaches_the_stars_below_and_nothing_else_is_resolved(lineal):
    write(SALES | {"sql/other.sql": "CREATE VIEW other AS SELECT 1 AS one"})
    lineal.scan("sql")
    write({"sql/tables.sql": SALES["sql/tables.sql"].replace("note text", "note text, tax int")})
    assert lineal.scan("sql").resolved == 3
    assert effects(lineal.impact("raw.orders.tax")) == {"stg.orders.tax": "values"}


def test_an_upgrade_resolves_every_origin_again(local, monkeypatch):
    write(SALES | {"b.sql": "CREATE VIEW b AS SELECT 1 AS one"})
    local.scan("sql", "b.sql")
    monkeypatch.setattr(base_reader, "code_version", lambda: "later")
    report = local.scan("b.sql")
    assert (report.resolved, report.revision) == (4, None)


def test_a_deleted_file_takes_its_edges_along(lineal):
    write(SALES)
    lineal.scan("sql")
    Path("sql/marts.sql").unlink()
    assert lineal.scan("sql").removed == 1
    assert tables(lineal.export()) == {"raw.orders -> stg.orders"}


def test_a_broken_file_keeps_its_old_facts_as_stale(lineal):
    write(SALES)
    lineal.scan("sql")
    before = edges(lineal.export())
    write({"sql/staging.sql": "\n\nCREATE VIEW stg.orders AS SELEC * FROM raw.orders;"})
    (problem,) = lineal.scan("sql").problems

    assert (problem.code, problem.file, problem.line) == ("parse-error", "sql/staging.sql", 3)
    assert edges(lineal.export()) == before
    assert lineal.problems().stale == ["stg.orders"]

    write({"sql/staging.sql": b"\0\xff\0\0\x81" * 30})
    assert codes(lineal.scan("sql")) == ["unreadable-file"]
    assert edges(lineal.export()) == before

    write(SALES)
    assert lineal.scan("sql").problems == lineal.problems().stale == []


def test_a_file_that_always_had_a_bad_statement_can_still_lose_a_view(local):
    kept = "nonsense here; CREATE VIEW v AS SELECT x FROM t;"
    write({"a.sql": f"{kept} CREATE VIEW w AS SELECT x FROM t"})
    local.scan("a.sql")
    write({"a.sql": kept})
    local.scan("a.sql")
    assert tables(local.export()) == {"t -> v"}


def test_losing_most_of_a_source_needs_a_flag(lineal):
    write({f"sql/v{n}.sql": f"CREATE VIEW v{n} AS SELECT x FROM t" for n in range(12)})
    lineal.scan("sql")
    for number in range(8):
        Path(f"sql/v{number}.sql").unlink()
    with pytest.raises(LinealError, match=r"remove 8 of the 12 .* --allow-removal"):
        lineal.scan("sql")
    assert len(lineal.export().edges) == 12
    lineal.scan("sql", allow_removal=True)
    assert len(lineal.export().edges) == 4


PIECES = {
    "a": "CREATE TABLE t (id int, x int)",
    "b": "CREATE VIEW v AS SELECT * FROM t JOIN u USING (id)",
    "c": "CREATE VIEW w AS SELECT x, y FROM v; ALTER TABLE t ADD COLUMN z int",
    "d": "CREATE VIEW s AS SELECT u.y, k FROM u",
}


def test_the_order_of_scans_does_not_change_the_graph(folder):
    write({f"{name}/{name}.sql": sql for name, sql in PIECES.items()})
    graphs = []
    for order in itertools.permutations(PIECES):
        with Lineal(folder / ".stores", space="".join(order)) as lineal:
            for name in order:
                lineal.scan(name)
            graphs.append(lineal.export())
    assert {"t.z -> v.z", "u.y -> v.y", "v.y -> w.y", "u.k -> v.k"} <= edges(graphs[0])
    assert all(graph == graphs[0] for graph in graphs)


@pytest.mark.thorough_when(seed=range(2, 6))
@pytest.mark.parametrize("seed", range(6))
def test_any_history_of_edits_ends_as_a_fresh_scan_does(local, folder, seed):
    chance = random.Random(seed)

    def statement(number):
        source = chance.choice(["undeclared", *(f"t{n}" for n in range(number))])
        names = ", ".join(chance.sample("abcd", chance.randint(1, 3)))
        return chance.choice(
            [
                f"CREATE TABLE t{number} ({names.replace(',', ' int,')} int)",
                f"CREATE VIEW t{number} AS SELECT * FROM {source}",
                f"CREATE VIEW t{number} AS SELECT {names} FROM {source} WHERE a > 0",
            ]
        )

    write({"sql/keep.sql": "CREATE TABLE keep (a int)"})
    for _ in range(14):
        number = chance.randrange(6)
        write({f"sql/{5 - number}.sql": statement(number)})
        if chance.random() < 0.25:
            Path(f"sql/{chance.randrange(6)}.sql").unlink(missing_ok=True)
        local.scan("sql")
    with Lineal(folder / ".fresh") as fresh:
        fresh.scan("sql")
        assert local.export() == fresh.export()


def test_columns_of_an_undeclared_table_go_when_their_last_use_does(lineal):
    write(
        {
            "sql/v.sql": "CREATE VIEW v AS SELECT * FROM t",
            "sql/w.sql": "CREATE VIEW w AS SELECT a FROM v",
        }
    )
    lineal.scan("sql")
    assert effects(lineal.trace("w.a")) == {"v.a": "values", "t.a": "values"}
    Path("sql/w.sql").unlink()
    lineal.scan("sql")
    assert columns(lineal, "t") == columns(lineal, "v") == []


def test_mending_one_statement_while_breaking_another_loses_nothing(local):
    sql = "CREATE VIEW a AS {} x FROM t; CREATE VIEW b AS {} x FROM t"
    for verbs in [("SELECT", "SELECT"), ("SELEC", "SELECT"), ("SELECT", "SELEC")]:
        write({"a.sql": sql.format(*verbs)})
        local.scan("a.sql")
    assert edges(local.export()) == {"t.x -> a.x", "t.x -> b.x"}
    assert local.problems().stale == ["b"]


def test_two_definitions_that_disagree_are_a_problem(lineal):
    write({"a/v.sql": "SELECT id, x FROM t", "b/v.sql": "SELECT id, y FROM t"})
    assert codes(lineal.scan("a", "b")) == ["conflicting-definition"]
    assert columns(lineal, "v") == ["id", "x", "y"]
    write({"b/v.sql": "SELECT id, x FROM t"})
    assert lineal.scan("b").problems == []
