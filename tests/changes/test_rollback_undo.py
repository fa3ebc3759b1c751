"""Undoing revisions in the store, and who may go back over HTTP."""

from pathlib import Path

import pytest

from lineal import Lineal, LinealError
from tests.projects import SALES, columns, edges, write
from tests.server.running import serving

DOUBLED = SALES["sql/marts.sql"]
TRIPLED = {"sql/marts.sql": DOUBLED.replace("* 2 AS doubled", "* 3 AS tripled")}


def scanned(lineal, *states):
    for files in states:
        write(files)
        lineal.scan("sql")


@pytest.mark.thorough_when(location=["postgres"])
def test_a_bad_scan_is_undone_as_a_new_revision_and_later_changes_stay(lineal):
    scanned(lineal, SALES, TRIPLED, {"sql/new.sql": "CREATE VIEW later AS SELECT 1 AS a"})
    plan = lineal.undo(2)
    assert (plan.applied, [(o.key, o.action) for o in plan.origins]) == (
        False,
        [("marts.sql", "reverted")],
    )
    assert columns(lineal, "mart.report") == ["region", "tripled"]
    with pytest.raises(LinealError, match="moved"):
        lineal.undo(2, apply=True, if_revision=2)
    assert lineal.undo(2, apply=True, if_revision=3).new_revision == 4
    assert columns(lineal, "mart.report") == ["region", "doubled"]
    assert columns(lineal, "later") == ["a"]
    assert columns(lineal.as_of(3), "mart.report") == ["region", "tripled"]
    assert lineal.history().entries[0].changes[0].kind == "rolled-back"
    with pytest.raises(LinealError, match="undone already"):
        lineal.undo(2)
    lineal.undo(4, apply=True)
    assert columns(lineal, "mart.report") == ["region", "tripled"]


def test_an_edit_is_undone_and_a_later_one_stays(local, cli):
    scanned(local, SALES)
    local.describe("mart.report", owner=["finance"])
    local.link("raw.orders.note", "mart.report.region")
    local.describe("mart.revenue", owner=["sales"])
    assert "add --apply" in cli("undo", "3").out
    assert "raw.orders.note -> mart.report.region" in edges(local.export())
    assert [cli("undo", number, "--apply").status for number in "329"] == [0, 0, 2]
    assert edges(local.export()) == edges(local.as_of(1).export())
    owners = [[*local.show(name).dataset.owners] for name in ("mart.report", "mart.revenue")]
    assert owners == [[], ["sales"]]


def test_a_later_change_to_the_same_file_needs_overwrite_and_a_break_force(local, cli):
    reader = {"sql/top.sql": "CREATE VIEW top AS SELECT tripled FROM mart.report"}
    again = {"sql/marts.sql": TRIPLED["sql/marts.sql"].replace("paid'", "done'")}
    scanned(local, SALES, TRIPLED, again | reader)
    assert "--apply --force --overwrite" in cli("undo", "2").out
    assert "marts.sql in revision 3" in cli("undo", "2", "--apply", "--force").err
    assert "breaking" in cli("undo", "2", "--apply", "--overwrite").err
    assert local.history().revision == 3
    assert cli("undo", "2", "--apply", "--overwrite", "--force").status == 0
    assert "doubled" in columns(local, "mart.report")


def test_a_forgotten_source_comes_back_and_a_first_scan_goes(local):
    scanned(local, SALES)
    before = edges(local.export())
    local.forget("sql")
    local.undo(2, apply=True)
    assert edges(local.export()) == before
    scanned(local, {})
    assert [source.name for source in local.sources().sources] == ["sql"]
    assert edges(local.export()) == before
    local.undo(1, apply=True, force=True)
    assert not local.export().nodes


def test_roles_over_http(local, folder, cli, monkeypatch):
    scanned(local, SALES, TRIPLED)
    tokens = {r: local.create_token(r, role=r).token for r in ("viewer", "editor", "admin")}
    with serving(folder / ".lineal", "--auth", cwd=folder) as server:

        def statuses(call, **body):
            signed = ({"Authorization": f"Bearer {token}"} for token in tokens.values())
            return [
                server.http.post(f"/api/{call}", json=body, headers=h).status_code for h in signed
            ]

        assert statuses("versions", name="mart.report") == [200, 200, 200]
        for call in ("preview-rollback", "internal/rollback-basis"):
            assert statuses(call, name="mart.report") == [403, 200, 200]
        assert statuses("undo", revision=2) == [403, 200, 200]
        assert "tripled" in Path("sql/marts.sql").read_text()
        assert statuses("rollback", name="mart.report", apply=True) == [403, 403, 200]
        assert Path("sql/marts.sql").read_text() == DOUBLED

        # With --store the files are the caller's own, so an editor may write them.
        with Lineal(server.url, token=tokens["viewer"]) as viewer, pytest.raises(LinealError):
            viewer.rollback("mart.report", apply=True)
        monkeypatch.setenv("LINEAL_TOKEN", tokens["editor"])
        assert cli("rollback", "mart.report", "--apply", "--store", server.url).status == 0
        assert "tripled" in Path("sql/marts.sql").read_text()
    told = [(e.actor, e.changes[0].kind) for e in local.history().entries[:2]]
    assert told == [("editor", "rolled-back"), ("admin", "rolled-back")]
