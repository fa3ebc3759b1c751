"""Virtual datasets over HTTP: who may read what."""

from pathlib import Path

import pytest

from lineal import BreakingChangeError, Lineal, LinealError
from lineal.model.errors import ForbiddenError
from tests.projects import write
from tests.server.running import serving


def test_a_server_gives_only_what_it_lists_and_a_viewer_only_what_is_shared(local, folder):
    write({"lineal.yml": "sources: [{path: data}]", "data/sales.csv": "id,total\n1,5\n2,7\n"})
    write({"other/wages.csv": "name,wage\nAnn,9\n"})
    local.scan("data", "other")
    local.create_view("pay", "FROM wages")
    tokens = [local.create_token(role, role=role).token for role in ("editor", "viewer")]
    with (
        serving(folder / ".lineal", "--auth", cwd=folder) as server,
        Lineal(server.url, token=tokens[0]) as editor,
        Lineal(server.url, token=tokens[1]) as viewer,
    ):
        editor.create_view("big", "FROM sales WHERE total > 5")
        editor.create_view("ids", "SELECT id FROM big")
        with pytest.raises(BreakingChangeError, match="ids: reads big"):
            editor.drop_view("big")
        for name in ("ids", "pay"):
            editor.share_view(name, user="viewer")
        for refused in ("big", "FROM sales"):
            with pytest.raises(ForbiddenError):
                viewer.preview(refused)
        with pytest.raises(ForbiddenError):
            viewer.export_view("big", "big.csv")
        with pytest.raises(LinealError, match=r"lineal\.yml"):
            viewer.preview("pay")
        assert viewer.export_view("ids", "ids.csv").rows == 1
        assert editor.view("ids").sql == "SELECT id FROM big"
        forged = {"summary": "x", "retired": [["(virtual)", "ids"]]}
        signed = {"authorization": f"Bearer {tokens[0]}"}
        assert server.http.post("/api/scan", json=forged, headers=signed).status_code == 400
    assert (Path("ids.csv").read_text().split(), Path("big.csv").exists()) == (["id", "2"], False)
    assert [each.user for each in local.queries("ids").queries] == ["viewer"]
    assert local.audit_log(action="export").entries[0].actor == "viewer"
