"""Rollbacks of SQL files. Real git judges the patches."""

import codecs
import shutil
import subprocess
from pathlib import Path

import pytest

from lineal import LinealError
from tests.projects import SALES, columns, write
from tests.servers import require
from tests.shop import edit

MARTS = Path("sql/marts.sql")
FIRST = "-- café\nCREATE VIEW v AS\nSELECT 1 AS a, 'é' AS b;\nCREATE VIEW w AS SELECT 7 AS c;"
SAVED = {
    "plain": lambda text: f"{text}\n".encode(),
    "no last newline": str.encode,
    "crlf and mark": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "mixed endings": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf_16"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


def git(*arguments, given=None):
    program = require(shutil.which("git"), "git is not installed")
    subprocess.run([program, *arguments], input=given, check=True, capture_output=True)


def scanned(lineal, *states):
    for files in states:
        write(files)
        lineal.scan("sql")


@pytest.fixture
def changed(local):
    scanned(local, SALES, {MARTS: SALES["sql/marts.sql"].replace("'paid'", "'done'")})
    return local


def test_the_impact_comes_first_and_only_apply_changes_anything(changed, cli, monkeypatch):
    listed = cli("versions", "mart.revenue", "--format", "json").json["versions"]
    assert [(v["revision"], v["current"], "'paid'" in v["text"]) for v in listed] == [
        (2, True, False),
        (1, False, True),
    ]
    assert "mart.report" not in cli("versions", "mart.revenue").out
    shown = cli("rollback", "mart.revenue").out
    assert shown.index("changes-rows") < shown.index("mart.report") < shown.index("add --apply")
    assert "'done'" in MARTS.read_text()
    assert len(changed.history().entries) == 2

    monkeypatch.setenv("LINEAL_ACTOR", "ana")
    assert "Restored mart.revenue" in cli("rollback", "mart.revenue", "--apply").out
    assert MARTS.read_text() == SALES["sql/marts.sql"]
    told = changed.history("mart.revenue").entries[0]
    assert (told.revision, told.actor, told.severity) == (3, "ana", "changes-rows")
    assert (told.changes[0].kind, told.changes[0].message) == (
        "rolled-back",
        "Rollback of mart.revenue to revision 1.",
    )
    assert changed.scan("sql").revision is None


@pytest.mark.parametrize("form", SAVED)
def test_one_statement_goes_back_and_every_other_byte_stays(local, cli, form):
    git("init")
    file, saved = Path('sql/ä "b".sql'), SAVED[form]
    second = FIRST.replace("1 AS", "2 AS").replace("7", "8")
    scanned(local, {file: saved(FIRST)}, {file: saved(second)})
    git("apply", given=cli("rollback", "v", "--format", "patch").out.encode())
    assert file.read_bytes() == saved(FIRST.replace("7", "8"))
    file.write_bytes(saved(second))
    local.rollback("v", apply=True)
    assert file.read_bytes() == saved(FIRST.replace("7", "8"))


def test_a_breaking_one_needs_force_and_a_stale_preview_is_refused(local, cli):
    wider = "CREATE VIEW v AS SELECT 1 AS a, 2 AS b"
    reader = {"sql/v.sql": wider, "sql/w.sql": "CREATE VIEW w AS SELECT b FROM v"}
    scanned(local, {"sql/v.sql": "CREATE VIEW v AS SELECT 1 AS a"}, reader)
    refused = cli("rollback", "v", "--to", "1", "--apply")
    assert (refused.status, "BREAKING" in refused.out, "--force" in refused.err) == (2, True, True)
    with pytest.raises(LinealError, match="moved from revision 1 to 2"):
        local.rollback("v", apply=True, force=True, if_revision=1)
    assert Path("sql/v.sql").read_text() == wider
    assert cli("rollback", "v", "--apply", "--force").status == 0
    assert Path("sql/v.sql").read_text() == "CREATE VIEW v AS SELECT 1 AS a"


def test_an_edit_since_the_scan_is_not_lost(changed, cli):
    edit(MARTS, "/ 100", "/ 1000")
    edited = MARTS.read_bytes()
    assert "changed on disk" in changed.rollback("mart.revenue").obstacle
    assert cli("rollback", "mart.revenue", "--format", "patch").status == 2
    assert cli("rollback", "mart.revenue", "--apply", "--force").status == 2
    assert MARTS.read_bytes() == edited


def test_a_deleted_file_or_statement_comes_back(local):
    git("init")
    scanned(local, SALES)
    Path("sql/staging.sql").unlink()
    scanned(local, {MARTS: SALES["sql/marts.sql"].partition("CREATE VIEW mart.report")[0]})
    assert local.versions("mart.report").versions[0].text is None
    git("apply", "--check", given=local.rollback("stg.orders").patch.encode())
    local.rollback("stg.orders", apply=True)
    assert Path("sql/staging.sql").read_text() == SALES["sql/staging.sql"]
    local.rollback("mart.report", apply=True)
    assert MARTS.read_text().split() == SALES["sql/marts.sql"].split()
    assert columns(local, "mart.report") == ["region", "doubled"]


def test_a_file_that_no_longer_parses_goes_back(local):
    scanned(local, SALES, {"sql/staging.sql": "CREATE VIEW stg.orders AS SELECT (( FROM"})
    local.rollback("stg.orders", apply=True)
    assert Path("sql/staging.sql").read_text() == SALES["sql/staging.sql"]


def test_migrations_are_never_rewritten(local, cli):
    files = {
        "sql/V1__create.sql": "CREATE TABLE t (id int, note text, total int);",
        "sql/V2__alter.sql": "ALTER TABLE t DROP COLUMN total; ALTER TABLE t RENAME note TO memo;",
    }
    scanned(local, *({name: text} for name, text in files.items()))
    assert cli("rollback", "t", "--format", "sql").out.lower().splitlines() == [
        "alter table t rename column memo to note;",
        "alter table t add column total int;",
    ]
    assert "never rewritten" in cli("rollback", "t", "--apply", "--force").err
    assert {str(file): file.read_text() for file in Path("sql").iterdir()} == files


def test_nothing_is_written_outside_the_project(changed, tmp_path):
    outside = MARTS.rename(tmp_path / "marts.sql")
    MARTS.symlink_to(outside)
    with pytest.raises(LinealError, match="outside the project"):
        changed.rollback("mart.revenue", apply=True)
    assert "'done'" in outside.read_text()


def test_another_folder_with_the_same_file_name_is_left_alone(changed, tmp_path, monkeypatch):
    write({MARTS: "SELECT 1"}, tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    with pytest.raises(LinealError):
        changed.rollback("mart.revenue", apply=True)
    assert MARTS.read_text() == "SELECT 1"


def test_a_secret_is_neither_shown_nor_overwritten_by_its_mask(local, cli):
    first = "CREATE VIEW v AS SELECT 1 AS a, 'postgresql://ana:hunter2@db/shop' AS b;\n"
    scanned(local, {"sql/v.sql": first}, {"sql/v.sql": first.replace("1 AS", "2 AS")})
    for asked in (["versions"], ["rollback"], ["rollback", "--apply"]):
        assert "hunter2" not in repr(cli(*asked, "v", "--format", "json"))
    assert Path("sql/v.sql").read_text() == first


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["raw.orders"], "one definition"),
        (["mart.revenue.region"], "is a column"),
        (["nothing"], "No dataset"),
        (["mart.revenue", "--to", "2"], "as it was"),
        (["mart.revenue", "--to", "9"], "revision 9"),
        (["mart.revenue", "--source", "other"], "never defined"),
    ],
)
def test_what_cannot_go_back_says_why(changed, cli, arguments, said):
    ran = cli("rollback", *arguments)
    assert (ran.status, said in ran.err) == (2, True), ran.err
