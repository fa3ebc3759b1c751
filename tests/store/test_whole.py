import json
import os
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from lineal import Lineal, LinealError, backup_store, move_store, restore_store
from lineal.server.projector import Drain
from lineal.sources.openlineage.intake import checked
from lineal.store import versions
from lineal.store.audit_log import AuditTables
from lineal.store.backends.choosing import backend_for
from lineal.store.inbox import Inbox, Parcel
from lineal.store.store import Store
from lineal.store.whole import backups, reading, sessions
from lineal.store.whole.reading import contents_of
from tests.events import event
from tests.projects import write
from tests.store.stores import assert_answers, new_database, unpack


@pytest.fixture
def recorded(folder):
    """With a store of every feature in the working folder, in the present format."""
    found = unpack()
    with Lineal(".lineal") as lineal:
        lineal.users()
    return found


@pytest.fixture(params=["sqlite", "postgres"])
def empty(request):
    if request.param == "sqlite":
        return "empty"
    return new_database(request.getfixturevalue("postgres_url"))


def rows_of(location):
    with contents_of(location) as contents:
        return {
            (part.name, table.name): sorted(
                repr(row) for rows in contents.batches(part, table) for row in rows
            )
            for part in contents.parts
            for table in part.tables
        }


def files_of(folder):
    return {file.name: file.read_bytes() for file in Path(folder).glob("*.db")}


def rewritten(name, change):
    with zipfile.ZipFile("backup.zip") as old, zipfile.ZipFile("changed.zip", "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))


def test_a_store_moves_there_and_back_row_for_row(recorded, postgres_url, cli):
    before, database = files_of(".lineal"), new_database(postgres_url)
    moved = cli("store", "move", "--to", database, "--format", "json")
    parts = {part["name"] for part in moved.json["parts"]}
    assert parts == {"default", "other", "_people", "_inbox", "_audit", "_journal"}
    assert (moved.status, moved.json["warnings"], files_of(".lineal")) == (0, [], before)
    assert (
        "The source is as it was" in cli("store", "move", "--store", database, "--to", "back").out
    )
    assert rows_of("back") == rows_of(".lineal")

    again = cli("store", "move", "--to", database)
    assert (again.status, "already holds data" in again.err) == (2, True)


def test_a_move_names_writes_that_it_missed(recorded):
    def write_once(done, total):
        if done == total:
            with Lineal(".lineal") as lineal:
                lineal.add("late")

    [warning] = move_store("moved", progress=write_once).warnings
    assert ("written to meanwhile" in warning, Lineal("moved").search("late").total) == (True, 0)


def test_a_move_that_fails_leaves_the_target_empty(recorded, empty):
    def fail(done, total):
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        move_store(empty, progress=fail)
    with closing(Store(empty)) as store:
        assert store.spaces() == []


def test_a_move_that_dies_between_files_shuts_the_target(recorded, monkeypatch):
    def only_the_first(connections):
        yield next(iter(connections))
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(sessions, "reversed", only_the_first, raising=False)
        move_store("moved")
    with pytest.raises(LinealError, match="has not finished"):
        Lineal("moved").health()
    move_store("moved")
    assert_answers("moved", recorded)


def test_a_commit_that_fails_between_files_says_that_the_store_is_shut(recorded, monkeypatch):
    def only_the_first(connections):
        yield next(iter(connections))
        raise sa.exc.OperationalError("COMMIT", None, OSError("disk I/O error"))

    monkeypatch.setattr(sessions, "reversed", only_the_first, raising=False)
    with pytest.raises(LinealError, match=r"Only a part of moved .* I/O error. The store stays"):
        move_store("moved")


def test_a_disk_too_full_to_commit_leaves_the_store_open(recorded, monkeypatch):
    before, full = rows_of(".lineal"), shutil.disk_usage(".")._replace(free=100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(LinealError, match=r"is full\. Nothing was changed"):
        restore_store("backup.zip", replace=True)
    assert rows_of(".lineal") == before


def test_a_schema_that_the_role_may_not_use_is_not_taken_for_empty(folder, postgres_url):
    database = new_database(postgres_url)
    role = database.rpartition("/")[2]
    with closing(Store(database)) as store:
        store.create()
    with psycopg.connect(database) as connection:
        connection.execute(f"CREATE ROLE {role} LOGIN")
    limited, denied = database.replace("postgres@", f"{role}@"), "denied for schema lineal_default"
    with pytest.raises(LinealError, match=f"{denied}.*Its role needs"):
        backup_store("part.zip", store=limited)
    with Lineal(limited) as lineal, pytest.raises(LinealError, match=denied):
        lineal.health()


def test_a_folder_that_may_not_be_read_is_not_taken_for_empty(folder, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patched, pytest.raises(LinealError, match="Permission denied"):
        for name in ("listdir", "scandir"):
            patched.setattr(os, name, refuse)
        backup_store("backup.zip", store=folder.parent)


def test_a_database_need_not_be_in_utf8(postgres_url):
    def one_in(encoding):
        return Lineal(new_database(postgres_url, f"ENCODING '{encoding}' TEMPLATE template0"))

    with one_in("SQL_ASCII") as lineal:
        lineal.add("売上")
        assert lineal.query("SELECT name FROM datasets").rows[0][0] == "売上"
    with one_in("LATIN1") as lineal, pytest.raises(LinealError, match="ENCODING 'UTF8'"):
        lineal.add("売上")


def test_a_connection_that_ends_during_a_copy_is_one_error(postgres_url):
    def rows(process):
        with psycopg.connect(postgres_url) as other:
            other.execute("SELECT pg_terminate_backend(%s, 10000)", [process])
        yield (1,)

    with (
        pytest.raises(LinealError, match="cannot be used"),
        sessions.session(postgres_url, writes=True) as opened,
        opened.backend.explained(),
    ):
        connection = opened.enter("cut")
        connection.exec_driver_sql("CREATE TABLE t (x int)")
        process = connection.scalar(sa.select(sa.func.pg_backend_pid()))
        opened.backend.insert(connection, "t", ["x"], rows(process))


def test_a_damaged_store_names_the_way_out(folder):
    unpack()
    Path(".lineal/default.db").write_bytes(b"damaged" * 100)
    with pytest.raises(LinealError, match="restore a backup into a new folder"):
        restore_store("backup.zip", replace=True)


def test_a_backup_that_is_terminated_leaves_no_draft(folder, cli, monkeypatch):
    unpack()
    before = sorted(folder.iterdir())
    monkeypatch.setattr(backups, "_write_rows", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert (cli("store", "backup", "new.zip").status, sorted(folder.iterdir())) == (143, before)


@pytest.mark.parametrize(
    "location",
    [
        "postgresql:/ana:hunter2@db/lineal",
        "postgresql//db/lineal",
        "ana:hunter2@db/lineal",
        "127.0.0.1:5000",
        "host=db password=hunter2",
        "postgresql://ana:a@hunter2@db/lineal",
    ],
)
def test_a_mistyped_url_is_no_folder_and_is_not_repeated(folder, location):
    with pytest.raises(LinealError, match="URL") as raised:
        backend_for(location, "default")
    assert "hunter2" not in str(raised.value)
    assert backend_for(f"./{location.replace('://', '')}", "default").place


@pytest.mark.parametrize("change", ["CREATE TABLE mine (x)", "ALTER TABLE sizes ADD COLUMN x"])
def test_what_this_version_does_not_know_is_never_left_behind(recorded, change):
    with closing(sqlite3.connect(".lineal/other.db")) as database:
        database.execute(change)
    with pytest.raises(LinealError, match="of other is not as this Lineal makes it"):
        move_store("moved")


def test_an_older_format_is_migrated_on_the_way(folder):
    with closing(Store(".lineal")) as store, store._backend.writing(lambda: None) as connection:
        versions.migrate(connection, "0001")
        connection.exec_driver_sql(
            "INSERT INTO revisions VALUES (1, '2026-01-02', NULL, 'ana', 'x')"
        )
        connection.commit()
    assert [part.format for part in backup_store("old.zip").parts] == ["0001"]
    restore_store("old.zip", store="new")
    with Lineal("new") as lineal:
        assert [each.actor for each in lineal.revisions().revisions] == ["ana"]


def test_no_event_falls_between_the_inbox_and_its_space(recorded, monkeypatch):
    """The waiting event is applied just after the backup has fixed its view of the space."""
    format_of = sessions.Session.format_of

    def then_apply(session, part):
        found = format_of(session, part)
        if part == "default":
            Drain(".lineal").round()
        return found

    with monkeypatch.context() as patched:
        patched.setattr(reading.Session, "format_of", then_apply)
        backup_store("during.zip")
    restore_store("during.zip", store="new")
    assert not rows_of(".lineal")["_inbox", "parcels"]
    Drain("new").round()
    with Lineal("new") as lineal:
        assert (lineal.runs("waiting").total, lineal.verify_audit_log().intact) == (1, True)


def test_a_store_in_use_is_replaced_and_keeps_its_audit_log(recorded, empty, cli):
    restore_store("backup.zip", store=empty)
    count = "SELECT (SELECT count(*) FROM datasets), (SELECT count(*) FROM query_datasets)"
    with Lineal(empty) as running, Lineal(empty, space="newer") as newer:
        counts = running.query(count).rows
        running.add("mistake")
        running.preview("SELECT * FROM 'data/people.csv'")
        newer.add("x")
        assert running.query(count).rows != counts
        assert "Add --replace" in cli("store", "restore", "backup.zip", "--store", empty).err
        ran = cli("store", "restore", "backup.zip", "--store", empty, "--replace")
        assert "The space newer was not in the backup" in ran.out

        assert running.query(count).rows == counts
        running.add("other mistake")
        assert [hit.name for hit in running.search("mistake").results] == ["other mistake"]
        assert running.verify_audit_log().intact
        actions = [each.action for each in running.audit_log().entries if each.action != "query"]
        assert actions[:4] == ["add", "restore", "add", "restore"]
        with pytest.raises(LinealError, match="Nothing has been scanned"):
            newer.health()


def test_an_event_that_comes_during_a_restore_is_kept(recorded):
    def send_once(*_):
        if unsent:
            inbox.put([unsent.pop()])

    unsent = [Parcel("default", "bo", [checked(event("meanwhile"))])]
    with closing(Inbox(".lineal")) as inbox:
        restore_store("backup.zip", replace=True, progress=send_once)
    Drain(".lineal").round()
    with Lineal() as lineal:
        assert [lineal.runs(job).total for job in ("waiting", "meanwhile")] == [1, 1]


def test_the_audit_log_of_another_history_is_set_aside(recorded, empty):
    with Lineal(empty) as lineal:
        lineal.ingest([event("unrelated")])
        [warning] = restore_store("backup.zip", store=empty, replace=True).warnings
        assert "another history" in warning
        anchor = lineal.audit_log().entries[0].details["log_set_aside"]
    with closing(AuditTables(empty)) as tables:
        with tables.read(f"default until {anchor}") as chain:
            assert [each.action for each in chain.links()] == ["ingest"]
        with pytest.raises(LinealError, match="append-only"), tables._writing() as connection:
            connection.exec_driver_sql("UPDATE entries SET actor = 'x'")


def _manifest(change):
    def edit(text):
        change(manifest := json.loads(text))
        return json.dumps(manifest)

    return lambda: rewritten("manifest.json", edit)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: write({"changed.zip": "SELECT 1"}), "no backup"),
        (
            lambda: Path("changed.zip").write_bytes(Path("backup.zip").read_bytes()[:-9]),
            "cut short",
        ),
        (lambda: rewritten("default/names.msgpack", bytes.upper), "checksum of default/names"),
        (_manifest(lambda m: m.update(lineal_backup=2, parts=None)), "Upgrade Lineal"),
        (_manifest(lambda m: m["parts"][-1].update(format="9999")), "Upgrade Lineal"),
        (_manifest(lambda m: m["parts"][0].update(name="../x")), "damaged"),
        (_manifest(lambda m: m["parts"][0]["tables"][0].update(rows=9)), "arrived"),
        (lambda: None, "Cannot read"),
    ],
)
def test_a_bad_file_changes_nothing(folder, spoil, message):
    unpack()
    spoil()
    before = files_of(".lineal")
    for store in (".lineal", "new"):
        with pytest.raises(LinealError, match=message):
            restore_store("changed.zip", store=store, replace=True)
    assert (files_of(".lineal"), files_of("new")) == (before, {})


def test_a_backup_that_fails_leaves_the_last_one(recorded, folder):
    def fail(*_):
        raise OSError(28, "No space left on device")

    before = Path("backup.zip").read_bytes(), sorted(folder.iterdir())
    with pytest.raises(LinealError, match="No space left"):
        backup_store("backup.zip", progress=fail)
    assert (Path("backup.zip").read_bytes(), sorted(folder.iterdir())) == before
    backup_store("backup.zip")
    assert Path("backup.zip").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["backup", "x.zip", "--store", "nowhere"], "There is no store at nowhere"),
        (["backup", ".lineal/default.db"], "does not belong in the store's folder"),
        (["backup", "sql"], "is not a file"),
        (["backup", "lineal.yml"], "cannot be read as an earlier backup"),
        (["backup", "-"], "standard output"),
        (["move", "--to", ".lineal"], "already holds data"),
        (["move", "--to", "lineal.yml"], "Cannot make the store's folder"),
        (["move", "--to", "https://lineal.invalid"], "through its server"),
    ],
)
def test_a_wrong_place_is_named(folder, cli, arguments, message):
    unpack()
    ran = cli("store", *arguments)
    assert (ran.status, message in ran.err) == (2, True), ran.err
