"""The two states of SQL files, from real git and from folders."""

import shutil
import subprocess
from pathlib import Path

import pytest

from lineal.changes.states import read_states
from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from tests.projects import SALES, write

NARROW = {"sql/staging.sql": "CREATE VIEW stg.orders AS SELECT id FROM raw.orders;"}


def git(*arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *who, *arguments], check=True, capture_output=True)


def commit(files):
    write(files)
    git("init", "-b", "main")
    git("add", "-A")
    git("commit", "-m", "A change")


def states(path, base):
    return read_states(path, base, SourceSettings())


def changed(path, base):
    found = states(path, base)
    origins = found.before | found.after
    return {o.key for o in origins if found.before.get(o) != found.after.get(o)}


def every_file():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def test_a_commit_is_read_without_a_trace(folder, monkeypatch):
    commit(SALES | {".gitattributes": "sql/* export-ignore\n*.sql eol=crlf", "a.csv": "a\n1"})
    write(NARROW | {"sql/events.jsonl": "{}", "sql/new.sql": "SELECT 1"})
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    monkeypatch.setenv("GIT_DIR", ".git")
    before = every_file()
    assert changed("sql", "HEAD") == {"staging.sql", "new.sql"}
    assert every_file() == before


def test_three_dots_mean_where_the_branch_began(folder):
    commit(SALES)
    git("branch", "work")
    commit(NARROW)
    git("checkout", "work")
    assert changed(None, "main") == {"sql/staging.sql"}
    assert changed(None, "main...") == changed(None, "main...HEAD") == set()


def test_one_file_is_compared_among_its_readers(folder):
    commit(SALES | {"old/staging.sql": SALES["sql/staging.sql"]})
    write(NARROW | {"sql/marts.sql": SALES["sql/marts.sql"] + "-- edited"})
    assert changed("sql/staging.sql", "HEAD") == {"sql/staging.sql"}
    assert {origin.key for origin in states("sql/staging.sql", "HEAD").after} == set(SALES)


def test_each_side_has_its_own_sources_and_settings(folder, monkeypatch):
    listed = "sources: [{path: sql, dialect: mysql}, gone, 'postgresql://localhost:1/db']"
    files = SALES | {"gone/a.sql": "SELECT 1", "lineal.yml": listed}
    commit({f"sub/{name}": text for name, text in files.items()})
    monkeypatch.chdir("sub")
    shutil.rmtree("gone")
    write({"new/b.sql": "SELECT 2", "lineal.yml": "sources: [{path: sql, dialect: duckdb}, new]"})
    found = states(None, "HEAD")
    assert {s.name: s.folder for s in found.sources} == {n: n for n in ("sql", "new", "gone")}
    assert {origin.source for origin in found.before} == {"sql", "gone"}
    assert found.before["sql", "marts.sql"].content["settings"]["dialect"] == "mysql"
    assert found.after["sql", "marts.sql"].content["settings"]["dialect"] == "duckdb"


def test_a_folder_that_has_gone_is_still_compared(folder):
    commit(SALES)
    shutil.rmtree("sql")
    assert changed("sql", "HEAD") == set(SALES)
    with pytest.raises(LinealError, match="does not exist"):
        states("typo", "HEAD")


def test_links_lead_to_the_commits_files_and_ignored_files_do_not_differ(folder):
    write({"lib/a.sql": "SELECT 1", "sql/made.sql": "SELECT 3", ".gitignore": "made.sql"})
    Path("sql/a.sql").symlink_to("../lib/a.sql")
    commit({})
    assert changed("sql", "HEAD") == set()
    write({"lib/a.sql": "SELECT 2"})
    assert changed("sql", "HEAD") == {"a.sql"}


def test_before_the_first_commit_everything_is_new(folder):
    write(SALES)
    git("init")
    assert changed(None, "HEAD") == set(SALES)


@pytest.mark.parametrize("ref", ["nowhere", "--all", "-h", "^HEAD", "HEAD:sql", ""])
def test_what_is_no_commit_is_refused(folder, ref):
    commit(SALES)
    with pytest.raises(LinealError, match="neither a path nor a commit"):
        states(None, ref)


def test_a_shallow_clone_and_a_missing_git_are_explained(folder, monkeypatch):
    commit(SALES)
    commit(NARROW)
    git("clone", "--depth", "1", folder.as_uri(), "clone")
    with pytest.raises(LinealError) as refused:
        states("clone", "HEAD~1")
    assert "fetch-depth" in refused.value.hint
    monkeypatch.setenv("PATH", "")
    with pytest.raises(LinealError, match="Cannot run git"):
        states(None, "HEAD")


@pytest.mark.parametrize("base", ["earlier", "sql/earlier"])
def test_a_base_folder_may_lie_anywhere(folder, base):
    write({name.replace("sql", base, 1): text for name, text in SALES.items()} | SALES | NARROW)
    assert changed("sql", base) == {"staging.sql"}


def test_two_files_are_one_query_whatever_their_names(folder):
    write({"old.sql": "SELECT 1\r\n", "new.sql": "SELECT 1\n", "bad.sql": b"\xff\x00\x81\x00\x00"})
    assert changed("new.sql", "old.sql") == set()
    assert [each.reader for each in states("bad.sql", "old.sql").after.values()] == ["unreadable"]


def test_a_path_wins_over_a_ref(folder):
    commit(SALES)
    shutil.copytree("sql", "main")
    write({"main/extra.sql": "SELECT 1"})
    assert changed("sql", "main") == {"extra.sql"}
    assert "main^0" in states("sql", "main").notes[0]
    assert changed("sql", "main^0") == set()
