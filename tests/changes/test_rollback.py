import subprocess
from pathlib import Path

import pytest

from lineal import Lineal
from tests.projects import SALES, columns, write

MARTS = Path("sql/marts.sql")
GOOD = SALES["sql/marts.sql"]
BAD = GOOD.replace("total / 100", "total / 10")


def scanned(lineal, *states):
    for files in states:
        write(files)
        for name in (name for name, text in files.items() if not text):
            Path(name).unlink()
        lineal.scan("sql", dialect="postgres")


def git_apply(patch):
    subprocess.run(["git", "apply"], input=patch.encode(), check=True, capture_output=True)


def test_only_its_statements_go_back_and_a_preview_stores_nothing(lineal):
    later = BAD.replace("revenue * 2", "revenue * 3")
    scanned(lineal, SALES, {MARTS: BAD}, {MARTS: later})
    assert [v.revision for v in lineal.versions("mart.revenue").versions] == [2, 1]

    plan = lineal.rollback("mart.revenue")
    assert [(c.column, c.severity) for c in plan.impact.changes] == [("revenue", "changes-values")]
    assert (MARTS.read_text(), lineal.revisions().total) == (later, 3)

    assert lineal.rollback("mart.revenue", apply=True).new_revision == 4
    assert MARTS.read_text() == GOOD.replace("revenue * 2", "revenue * 3")


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")],
)
def test_git_applies_the_patch_and_the_file_is_as_it_was_saved(local, encoding, ending):
    file = Path("sql/größe neu.sql")
    text = "-- café\nCREATE VIEW v AS\nSELECT {} AS n".replace("\n", ending)
    good, bad = (text.format(n).encode(encoding) for n in (1, 2))
    scanned(local, {file: good}, {file: bad})
    git_apply(local.rollback("v").patch)
    assert file.read_bytes() == good
    file.write_bytes(bad)
    local.rollback("v", apply=True)
    assert file.read_bytes() == good


def test_migrations_get_a_new_one(cli, local):
    first = {"sql/V1__a.sql": "CREATE TABLE t (id int, total int, note text);"}
    second = "ALTER TABLE t RENAME COLUMN total TO amount; ALTER TABLE t DROP COLUMN note;"
    scanned(local, first, {"sql/V2__b.sql": second})
    assert cli("rollback", "t", "--apply").status == 2
    scanned(local, {"sql/V3__back.sql": cli("rollback", "t", "--format", "sql").out})
    assert columns(local, "t") == ["id", "total", "note"]


def test_dbt_models_and_snapshot_blocks_go_back(local):
    block = "{{% snapshot {} %}}\nselect {} as id\n{{% endsnapshot %}}\n".format
    model = "\nselect {} as id\n\n".format
    write({"dbt_project.yml": "name: shop"})
    for n in (1, 2):
        write({"models/m.sql": model(n), "snapshots/s.sql": block("a", n) + block("b", n)})
        local.scan(".")
    local.rollback("a", apply=True)
    assert "lineal rerun" in local.rollback("m", apply=True).notes[-1]
    assert Path("models/m.sql").read_text() == model(1)
    assert Path("snapshots/s.sql").read_text() == block("a", 1) + block("b", 2)


def test_with_a_server_the_files_are_the_callers(server, space, folder):
    with Lineal(server.url, space=space) as remote:
        scanned(remote, SALES, {MARTS: BAD})
        assert "+  SELECT customer, total / 100" in remote.preview_rollback("revenue").patch
        assert remote.rollback("revenue", apply=True).new_revision == 3
        assert remote.undo(3, apply=True).new_revision == 4
    assert MARTS.read_text() == GOOD
