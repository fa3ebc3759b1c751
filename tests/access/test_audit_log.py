import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import pytest
import sqlalchemy as sa

from lineal import Lineal, LinealError, to_json
from lineal.model.errors import ForbiddenError
from lineal.store.backends.choosing import backend_for
from tests.events import dataset, event
from tests.monitoring.alerted import receiving
from tests.projects import SALES, write
from tests.server.running import serving

KEY = "LINEAL_AUDIT_KEY"


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.setenv("LINEAL_ACTOR", "ops")
    monkeypatch.delenv(KEY, raising=False)


def entries(lineal, **filters):
    return lineal.audit_log(limit=0, **filters).entries[::-1]


def deeds(lineal):
    return [(each.action, each.subject, each.revision) for each in entries(lineal)]


def findings(lineal, anchor=None):
    return [(each.kind, each.entry) for each in lineal.verify_audit_log(anchor=anchor).findings]


def add_five(lineal):
    for number in range(1, 6):
        lineal.add(f"t{number}")
    return lineal.verify_audit_log().anchor


@contextmanager
def unguarded(store=".lineal", part="_audit"):
    with closing(sqlite3.connect(f"{store}/{part}.db")) as database, database:
        for trigger in ("no_update", "no_delete", "no_replace"):
            database.execute(f"DROP TRIGGER IF EXISTS {trigger}")
        yield database


def rehash(database, numbers):
    """By the recipe in the manual."""
    for number in numbers:
        *before, row = database.execute(
            "SELECT * FROM entries WHERE number <= ? ORDER BY number", [number]
        )
        previous = before[-1][-2] if before else ""
        digest = sha256(json.dumps([*row[:-3], previous], separators=(",", ":")).encode())
        update = "UPDATE entries SET previous = ?, hash = ? WHERE number = ?"
        database.execute(update, [previous, digest.hexdigest(), number])


def work(lineal):
    """Each deed, among calls that change and export nothing."""
    for _ in range(2):
        lineal.scan("sql")
        lineal.describe("mart.report", owner=["finance"])
        lineal.impact("raw.orders")
        lineal.undo(2)
    lineal.undo(2, apply=True)
    for minute in range(2):
        lineal.ingest([event("load", "START", minute, ["raw.orders"], ["copy"])])
    lineal.add_watch("mart.report")
    lineal.notify("raw.orders", "Soon.")
    lineal.export("+mart.revenue")
    lineal.as_of(1).export_events()
    lineal.query("SELECT 1")
    with pytest.raises(LinealError):
        lineal.remove("nothing")
    lineal.forget("sql")


WORK = [
    ("scan", "sql", 1),
    ("describe", "mart.report", 2),
    ("undo", "revision 2", 3),
    ("ingest", "1 event", 4),
    ("add_watch", "mart.report", None),
    ("export", "+mart.revenue", None),
    ("export", "the whole graph", None),
    ("query", "", None),
    ("forget", "sql", 5),
]


def test_changes_and_exports_are_recorded_once_and_nothing_else(lineal):
    write(SALES)
    work(lineal)
    assert deeds(lineal) == WORK
    assert {(each.actor, each.actor_is) for each in entries(lineal)} == {("ops", "claimed")}
    assert entries(lineal, action="export")[1].details == {"as_of": "1", "format": "openlineage"}
    assert entries(lineal, actor="other") == entries(lineal, since="2999-01-01") == []
    verdict = lineal.verify_audit_log()
    assert (verdict.intact, verdict.anchor) == (True, f"9:{entries(lineal)[-1].hash}")


def test_a_server_records_the_same_under_the_name_that_a_token_proves(folder):
    write(SALES)
    with Lineal(".lineal") as owner, Lineal(".lineal", space="other") as other:
        admin = owner.create_token("root", role="admin")
        viewer = owner.create_token("reader", role="viewer")
        other.add("elsewhere")
    with serving(folder / ".lineal", "--auth") as server:
        remote, reader = (Lineal(server.url, token=each.token) for each in (admin, viewer))
        with remote, reader, Lineal(server.url, token=admin.token, space="other") as outside:
            work(remote)
            assert deeds(remote)[2:] == WORK
            assert {(e.actor, e.actor_is, e.token_id) for e in entries(remote)[2:]} == {
                ("root", "authenticated", admin.id)
            }
            for refused in (reader.audit_log, reader.verify_audit_log, outside.audit_log):
                with pytest.raises(ForbiddenError):
                    refused()

            reader._record_export("audit report", "x" * 10_000, "pdf", "f" * 10_000)
            server.http.headers["authorization"] = f"Bearer {viewer.token}"
            server.http.get("/api/export/csv").raise_for_status()
            server.http.get("/api/export?page=2&page_size=1").raise_for_status()
            report, file, page = entries(remote, actor="reader")
            assert (report.reported, len(to_json(report)) < 800) == (True, True)
            assert (file.reported, file.details) == (False, {"format": "csv"})
            assert page.details == {"format": "json", "page": 2}

            server.http.headers["authorization"] = f"Bearer {admin.token}"
            server.send(event("emitted", "START", 0, ["a"], ["b"]))
            assert deeds(remote)[-1] == ("ingest", "1 event", 6)
            assert remote.verify_audit_log().intact

            break_log()
            assert server.http.get("/api/export/csv").status_code == 503
            assert reader.runs("emitted").total == 1


def break_log():
    Path(".lineal/_audit.lock").unlink(missing_ok=True)
    Path(".lineal/_audit.lock").mkdir()


def test_without_a_log_changes_are_refused_and_exports_warn(local, caplog):
    local.add("t")
    break_log()
    for change in (lambda: local.add("u"), lambda: local.create_token("u", role="admin")):
        with pytest.raises(LinealError, match="audit log cannot be written"):
            change()
    assert ([node.name for node in local.export().nodes], local.tokens().tokens) == (["t"], [])
    assert "This export is not recorded" in caplog.text
    assert local.verify_audit_log().intact


def test_a_read_only_folder_still_answers(local, monkeypatch):
    local.add("t")
    local.close()
    files = sorted(Path(".lineal").iterdir())
    # Permissions do not bind root.
    monkeypatch.setattr("os.access", lambda *_: False)
    assert (local.show("t").dataset.name, local.verify_audit_log().entries) == ("t", 1)
    assert sorted(Path(".lineal").iterdir()) == files


def test_secrets_and_literals_stay_out(local):
    local.add("t")
    local.describe("t", description="From postgres://me:s3cret@db/x, with password=s3cret")
    made = local.create_token("ci", role="ingest")
    local.revoke_token(made.id)
    local.query("""SELECT 'it''s s3cret' AS [a'b], "s3cret", 4242424 FROM datasets -- s3cret""")
    stored = b"".join(file.read_bytes() for file in Path(".lineal").glob("_audit*"))
    assert [word for word in ("s3cret", "4242424", made.token) if word.encode() in stored] == []
    *_, created, revoked, query = entries(local)
    assert query.details == {"sql": "SELECT ? AS [a'b], ?, ? FROM datasets"}
    assert created.details == {"role": "ingest", "token_id": made.id}
    assert (revoked.action, revoked.subject) == ("revoke_token", "ci")


def test_access_that_reaches_another_space_is_recorded_there_too(local):
    with Lineal(".lineal", space="other") as other:
        other.set_user("ci", role="viewer")
        for _ in range(2):
            local.set_user("ci", role="viewer")
        local.set_user("ci", teams=["finance"])
        assert (len(entries(local)), len(entries(other))) == (2, 2)
        assert entries(other)[-1].details == {"from_another_space": True}


def test_a_rollback_is_recorded_and_its_preview_is_not(local):
    for column in "ab":
        write({"sql/v.sql": f"CREATE VIEW v AS SELECT {column} AS x FROM t"})
        local.scan("sql")
    local.rollback("v")
    local.rollback("v", apply=True, force=True)
    assert deeds(local)[2:] == [("rollback", "v", None), ("scan", "rollback of v to revision 1", 3)]


def test_the_handling_of_an_incident_is_recorded(local):
    checks = {"assertions": [{"assertion": "filled", "success": False}]}
    local.ingest([event("load", outputs=[dataset("t", dataQualityAssertions=checks)])])
    (number,) = local.monitor(measure=False).opened
    local.monitor(measure=False)
    local.acknowledge_incident(number)
    local.resolve_incident(number, note="Reloaded.")
    assert [(each.action, each.subject, each.details) for each in entries(local)[1:]] == [
        ("monitor", "", {"opened": [number], "resolved": []}),
        ("acknowledge_incident", f"incident {number}", {}),
        ("resolve_incident", f"incident {number}", {"note": "Reloaded."}),
    ]


def test_notices_of_an_exposure_are_recorded_without_their_words(local, monkeypatch):
    write({"lineal.yml": "alerts: {channels: {hook: '${HOOK_URL}'}, default: hook}"})
    local.add("people", columns=["email"])
    with receiving(monkeypatch):
        local.describe("people", owner=["support"])
        local.notify_exposure("people.email", "Keys leaked.", send=True)
    (entry,) = entries(local, action="notify_exposure")
    assert (entry.subject, entry.details) == ("people.email", {"messages": 1})


def test_a_scan_that_changes_nothing_does_not_load_the_log(local):
    write(SALES)
    local.scan("sql")
    with Lineal(".lineal") as again:
        again.scan("sql")
        assert "_books" not in vars(again._door)


@pytest.mark.parametrize("statement", ["UPDATE entries SET actor = 'x'", "DELETE FROM entries"])
def test_the_database_refuses_to_alter_entries(lineal, location, statement):
    lineal.add("t")
    backend = backend_for(location[0], "_audit")
    with pytest.raises(sa.exc.DBAPIError, match="append-only"), backend.writing(str) as connection:
        connection.exec_driver_sql(statement)
    backend.engine.dispose()


SHIFT = (
    "UPDATE entries SET number = -number - {} WHERE number >= {};"
    "UPDATE entries SET number = -number WHERE number < 0;"
)
COPY = (
    "INSERT INTO entries SELECT space, 3, at, 'x', actor_is, token_id, action, subject, details, "
    "reported, revision, previous, hash, seal FROM entries WHERE number = 2"
)
SWAP = (
    "UPDATE entries SET number = number - 5 WHERE number IN (2, 3);"
    "UPDATE entries SET number = -number WHERE number < 0"
)


@pytest.mark.parametrize(
    ("script", "rehashed", "first"),
    [
        ("UPDATE entries SET actor = 'x' WHERE number = 3", [], ("changed", 3)),
        ("UPDATE entries SET actor = 'x' WHERE number = 3", [3], ("changed", 3)),
        ("UPDATE entries SET at = 'x', details = x'ff' WHERE number = 5", [], ("changed", 5)),
        ("UPDATE entries SET number = 'x' WHERE number = 5", [], ("inserted", None)),
        ("DELETE FROM entries WHERE number = 1", [], ("removed", 1)),
        ("DELETE FROM entries WHERE number IN (2, 3)", [], ("removed", 2)),
        ("DELETE FROM entries WHERE number = 2;" + SHIFT.format(-1, 3), [], ("moved", 2)),
        (SHIFT.format(1, 3) + COPY, [3], ("inserted", 3)),
        (SWAP, [], ("moved", 2)),
        ("DELETE FROM entries WHERE number > 3", [], ("cut", 4)),
        ("DROP TABLE entries", [], ("cut", 1)),
        ("UPDATE entries SET actor = 'x' WHERE number = 2", range(2, 6), ("rewritten", 5)),
    ],
)
def test_tampering_is_found_and_named(local, script, rehashed, first):
    add_five(local)
    with unguarded() as database:
        database.executescript(script)
        rehash(database, rehashed)
    assert findings(local)[0] == first
    assert to_json(local.audit_log())


def test_later_changes_do_not_cover_up_a_deleted_log(local):
    add_five(local)
    local.close()
    for file in Path(".lineal").glob("_audit*"):
        file.unlink()
    assert findings(local) == [("cut", 1)]
    for number in range(6):
        local.add(f"later{number}")
    assert findings(local) == [("rewritten", 5)]


def test_revisions_show_a_cut_where_the_spaces_mark_is_gone_too(local):
    add_five(local)
    with unguarded() as log, unguarded(part="default") as space:
        log.execute("DELETE FROM entries WHERE number > 3")
        space.execute("DELETE FROM monitor_notes")
    assert "revisions 4 to 5" in local.verify_audit_log().findings[0].message


def test_an_anchor_shows_that_an_older_copy_was_put_back(local):
    early = add_five(local)
    local.close()
    shutil.copytree(".lineal", "copy")
    local.export()
    late = local.verify_audit_log(anchor=early).anchor
    with Lineal("copy") as restored:
        assert (findings(restored), findings(restored, late)) == ([], [("cut", 6)])
        restored.export("t1")
        assert findings(restored, late) == [("rewritten", 6)]


def test_a_key_shows_a_rewrite_of_both_log_and_space(local, monkeypatch):
    local.add("before")
    anchor = local.verify_audit_log().anchor
    monkeypatch.setenv(KEY, "a long and random key")
    add_five(local)
    assert (findings(local), findings(local, anchor)) == ([("unsealed", 1)], [])
    with unguarded() as log, unguarded(part="default") as space:
        log.execute("UPDATE entries SET actor = 'x' WHERE number = 3")
        rehash(log, range(3, 7))
        space.execute("DELETE FROM monitor_notes")
    assert findings(local, anchor) == [("unsealed", 3)]
    assert not [file for file in Path(".lineal").iterdir() if b"random key" in file.read_bytes()]


def test_processes_that_write_at_once_make_one_chain(lineal, location):
    lineal.add("t")
    code = (
        "import sys, lineal\nown = lineal.Lineal(sys.argv[1], space=sys.argv[2])\n"
        "own.export(); print(flush=True); input()\nfor _ in range(19): own.export()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", code, *location], **pipes) for _ in "ab"]
    for each in writers:
        each.stdout.readline()
    for each in writers:
        each.stdin.write(b"\n")
        each.stdin.flush()
    assert add_five(lineal)
    for each in writers:
        each.communicate()
    verdict = lineal.verify_audit_log()
    assert (verdict.intact, verdict.entries) == (True, 46)


def test_the_command_lists_verifies_and_exits_by_what_it_finds(cli):
    assert (cli("audit-log").status, cli("audit-log", "--verify").status) == (2, 2)
    assert not Path(".lineal").exists()
    cli("add", "[red]t\u202e")
    cli("export", "--format", "mermaid")
    assert cli("audit-log", "--space", "mistyped").status == 2
    listed = cli("audit-log", "--action", "export", "--actor", "OPS").out
    assert ("format: mermaid" in listed, "ops (claimed)" in listed) == (True, True)
    assert "[red]t<U+202E>" in cli("audit-log").out
    anchor = cli("audit-log", "--verify").out.split()[-1]
    assert cli("audit-log", "--verify", "--anchor", anchor).status == 0
    assert cli("audit-log", "--verify", "--anchor", "2:short").status == 2
    with unguarded() as database:
        database.execute("UPDATE entries SET subject = 'u' WHERE number = 1")
    failed = cli("audit-log", "--verify")
    assert (failed.status, "Entry 1 was changed." in failed.out) == (1, True)
