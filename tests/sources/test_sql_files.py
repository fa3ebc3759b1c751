import pytest

from lineal import Lineal, LinealError
from tests.projects import codes, columns, edges, tables, write

SQL = """-- Umsätze für café €
CREATE TABLE käufe (größe int, note text);
CREATE VIEW v AS
SELECT größe + 1 AS n
FROM käufe WHERE note <> 'é';
"""
SAVED = {
    "bom": SQL.encode("utf-8-sig"),
    "crlf": SQL.replace("\n", "\r\n").encode(),
    "cr": SQL.replace("\n", "\r").encode(),
    "utf-16": SQL.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": b"\xfe\xff" + SQL.encode("utf-16-be"),
    "windows-1252": SQL.encode("cp1252"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_graph(local, folder, form):
    write({"sql/a.sql": SQL})
    local.scan("sql")
    write({"sql/a.sql": SAVED[form]})
    with Lineal(folder / ".other") as other:
        other.scan("sql")
        assert other.export() == local.export()
        assert "käufe.größe -> v.n" in edges(other.export())


def test_another_encoding_is_named_in_the_settings(local):
    config = "sources:\n  - {path: sql, encoding: shift_jis}"
    write(
        {
            "lineal.yml": config,
            "sql/A.SQL": "CREATE VIEW 売上 AS SELECT 金額 FROM 注文".encode("shift_jis"),
        }
    )
    local.scan()
    assert edges(local.export()) == {"注文.金額 -> 売上.金額"}


def test_a_bare_select_defines_a_dataset_named_after_its_file(local):
    write(
        {
            "sql/daily.sql": "SELECT day, sum(total) AS revenue FROM raw.orders GROUP BY day",
            "sql/best.sql": "SELECT * FROM daily",
            "sql/eu/sales.sql": "SELECT a FROM x",
            "sql/us/sales.sql": "SELECT a FROM y",
            "sql/empty.sql": "",
        }
    )
    assert local.scan("sql").problems == []
    assert tables(local.export()) == {
        "raw.orders -> daily",
        "daily -> best",
        "x -> eu.sales",
        "y -> us.sales",
    }
    assert columns(local, "best") == ["day", "revenue"]


MIGRATIONS = [
    "CREATE TABLE t (a int, old int)",
    "ALTER TABLE t RENAME COLUMN a TO b; ALTER TABLE t DROP COLUMN old",
    "ALTER TABLE t RENAME TO u; CREATE VIEW v AS SELECT * FROM u",
]
LAYOUTS = {
    "flyway": (["db/V1__a.sql", "db/V1_1__b.sql", "db/V10__c.sql"], "db/U10__c.sql"),
    "numbered": (
        ["migrations/1_a.sql", "migrations/2_b.sql", "migrations/10_c.sql"],
        "migrations/10_c.down.sql",
    ),
    "up and down": (["db/1_a.up.sql", "db/2_b.up.sql", "db/10_c.up.sql"], "db/10_c.down.sql"),
    "folders": ([f"migrations/{n}_x/up.sql" for n in (8, 9, 10)], "migrations/10_x/down.sql"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_migrations_are_replayed_in_version_order(local, layout):
    names, undo = LAYOUTS[layout]
    write(dict(zip(names, MIGRATIONS, strict=True)) | {undo: "DROP VIEW v"})
    report = local.scan(".")
    (edge,) = local.export().edges
    assert (report.origins, codes(report)) == (1, [])
    assert (edge.source, edge.source_column, edge.target, edge.file) == ("u", "b", "v", names[2])
    assert local.scan(names[1]).revision is None


def test_variables_come_from_the_settings(local):
    config = "variables: {params: {schema: mart}}\nsources: [sql]"
    write(
        {
            "lineal.yml": config,
            "sql/a.sql": "INSERT INTO {{ params.schema }}.t (a) "
            "SELECT b FROM s WHERE d = '{{ ds }}'",
        }
    )
    assert local.scan().problems == []
    assert edges(local.export()) == {"s.b -> mart.t.a", "s.d -> mart.t"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "sources:\n  - path: a\n    dialet: mysql",
            r"lineal\.yml:3: unknown key `dialet`.*`dialect`",
        ),
        ("sources: 3", r"lineal\.yml:1: Expected array"),
        ("sources:\n  - [", r"lineal\.yml:2: not valid YAML"),
        ("sources: [gone]", r"gone does not exist.*lineal\.yml"),
        ("dialect: postgers\nsources: [a]", "Did you mean postgres"),
        ("database: ${LINEAL_UNSET}\nsources: [a]", "LINEAL_UNSET}, which is not set"),
    ],
)
def test_a_mistake_in_the_settings_names_its_place(local, config, message):
    write({"lineal.yml": config, "a/a.sql": "SELECT 1"})
    with pytest.raises(LinealError, match=message):
        local.scan()


def test_one_unreadable_migration_does_not_cost_the_others(local):
    write(
        {"migrations/1.sql": "CREATE TABLE t (a int)", "migrations/2.sql": b"\0\xff\0\0\x81" * 30}
    )
    assert codes(local.scan(".")) == ["unreadable-file"]
    assert columns(local, "t") == ["a"]
