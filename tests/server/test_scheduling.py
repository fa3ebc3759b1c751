import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from lineal import Lineal, LinealError
from tests.projects import SALES, write
from tests.server.running import serving, wait_for
from tests.servers import free_port

CONFIG = """
sources:
  - {path: sql, schedule: 1d}
  - {name: shop, url: "postgresql://me:${SHOP_PASSWORD}@127.0.0.1:%d/shop", schedule: 1s}
"""


def source(lineal, name):
    return next((each for each in lineal.sources().sources if each.name == name), None)


def scanned(lineal, name, after=None):
    def result():
        last = getattr(source(lineal, name), "last_scan", None)
        return last != after and last

    return wait_for(result, f"a scan of {name}")


def configure(text):
    write({"draft": text})
    Path("draft").replace("lineal.yml")


def test_two_servers_share_the_schedule_and_follow_its_file(folder, local):
    write(SALES | {"lineal.yml": CONFIG % free_port(), "more/a.sql": "CREATE TABLE a (x int)"})
    options = {"cwd": folder, "env": os.environ | {"SHOP_PASSWORD": "s3cret"}}
    with ExitStack() as running:
        servers = [running.enter_context(serving(folder / ".lineal", **options)) for _ in "ab"]

        def logged(message):
            return [e for server in servers for e in server.log() if message in e["message"]]

        first, failure = scanned(local, "sql"), scanned(local, "shop")
        assert (first.ok, failure.ok, "cannot be reached" in failure.error) == (True, False, True)
        assert not scanned(local, "shop", after=failure).ok
        assert len(wait_for(lambda: logged("Scanned a source"))) == 1
        assert "s3cret" not in str([local.sources(), *(server.log() for server in servers)])

        configure("sources: [{path: sql, schedule: soon}, {path: more, schedule: '@daily'}]")
        assert scanned(local, "more").ok
        assert source(local, "shop") is None
        assert "source sql: The schedule 'soon'" in source(local, "sql").schedule_error

        with Lineal(servers[0].url) as remote:
            assert remote.rescan("sql").source == "sql"
            assert scanned(remote, "sql", after=first).ok
            for other in (str(folder / "more"), "sqlite:///a.db"):
                with pytest.raises(LinealError, match="lists no such source"):
                    remote.rescan(other)
        scans = local.audit_log(action="scan").entries
        assert [(e.actor_is, e.subject) for e in scans] == [("server", "more"), ("server", "sql")]
        assert local.verify_audit_log().intact
        assert [line for server in servers for line in server.stray_output()] == []


def test_a_bad_schedule_keeps_the_server_from_starting(cli, monkeypatch):
    monkeypatch.setattr("lineal.server.serving.start_logging", lambda: None)
    write(SALES | {"lineal.yml": "sources: [{path: sql, schedule: '* * *'}]"})
    ran = cli("serve", "--port", "0")
    assert (ran.status, "lineal.yml, source sql: The schedule '* * *'" in ran.err) == (2, True)
