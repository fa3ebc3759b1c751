"""What operators do to a running server: stop it, and take its store away."""

import asyncio
import os
import shutil
import signal
import subprocess
import time
from contextlib import closing
from functools import partial

import pytest
import sqlalchemy as sa

from lineal import Lineal, LinealError
from lineal.model.errors import StoreUnavailableError
from lineal.model.runs import Event
from lineal.server.workers import Workers
from lineal.store.backends.choosing import backend_for
from lineal.store.inbox import Inbox
from lineal.store.store import Store
from tests.events import event
from tests.server.running import serving, wait_for


def living(server):
    listed = subprocess.run(
        ["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True
    )
    rows = map(str.split, listed.stdout.splitlines())
    return [state for group, state in rows if int(group) == server.process.pid and state[0] != "Z"]


@pytest.mark.parametrize(
    ("send", "signals", "is_warm"),
    [
        (os.killpg, [signal.SIGINT], False),
        (os.killpg, [signal.SIGINT], True),
        (os.killpg, [signal.SIGINT, signal.SIGINT], True),
        (os.killpg, [signal.SIGTERM], True),
        (os.kill, [signal.SIGKILL], True),
    ],
    ids=["ctrl-c at the start", "ctrl-c", "ctrl-c twice", "service manager", "kill -9"],
)
def test_it_stops_quietly_and_leaves_nothing_behind(tmp_path, send, signals, is_warm):
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with serving(tmp_path, preexec_fn=as_in_a_terminal) as server:
        if is_warm:
            server.http.post("/api/add", json={"name": "t"}).raise_for_status()
        server.http.post("/api/v1/lineage", json=event("last")).raise_for_status()
        for number in signals:
            send(server.process.pid, number)
            time.sleep(0.03)
        wait_for(lambda: not living(server), "its processes to end")
        assert server.stray_output() == []
        assert [entry for entry in server.log() if entry["level"] != "info"] == []
    with Lineal(tmp_path) as lineal:
        assert lineal.runs().total == 1


def test_work_that_outlasts_the_stop_is_refused_and_ended():
    async def stop_during_work():
        request = asyncio.create_task(workers.run(time.sleep, 100))
        await asyncio.sleep(0.2)
        request.cancel()
        await request

    workers, began = Workers(), time.monotonic()
    with pytest.raises(StoreUnavailableError, match="stopped before"):
        asyncio.run(stop_during_work())
    workers.close()
    assert time.monotonic() - began < 50


def test_a_folder_that_is_deleted_or_put_back_is_followed(tmp_path):
    store, backup = tmp_path / "store", tmp_path / "backup"
    with Lineal(backup) as lineal:
        lineal.ingest([event("restored")])
    with serving(store) as server, Lineal(server.url) as remote:
        server.send(event("deleted"))
        assert remote.runs().total == 1

        shutil.rmtree(store)
        assert server.http.get("/api/runs").json()["error"] == "empty-space"
        assert server.http.get("/healthz").is_success
        assert not store.exists()
        server.send(event("fresh"))
        with Lineal(store) as lineal:
            assert [run.job for run in lineal.runs().runs] == ["fresh"]
        assert remote.runs().total == 1

        store.rename(tmp_path / "old")
        backup.rename(store)
        server.send(event("later"))
        assert {run.job for run in remote.runs().runs} == {"restored", "later"}


def test_an_outage_is_logged_once_and_strangers_are_not_told_its_cause(tmp_path):
    store, away = tmp_path / "store", tmp_path / "away"
    with Lineal(store) as lineal:
        headers = {"authorization": f"Bearer {lineal.create_token('ops', role='admin').token}"}
    with serving(store, "--auth") as server:
        store.rename(away)
        (tmp_path / "broken").mkdir()
        for name in ("_inbox.db", "_people.db"):
            (tmp_path / "broken" / name).write_text("no database" * 100)
        (tmp_path / "broken").rename(store)
        for path in ("/healthz", "/api/runs") * 10:
            reply = server.http.get(path, headers={"authorization": "Bearer guess"})
            assert (reply.status_code, str(store) in reply.text) == (503, False)
        time.sleep(2)
        causes = [entry for entry in server.log() if "not a database" in entry["message"]]
        # Three places meet it, and the minute may turn.
        assert 2 <= len(causes) <= 6

        store.rename(tmp_path / "broken")
        away.rename(store)
        assert server.http.post("/api/v1/lineage", json=event("j"), headers=headers).is_success


def test_a_database_that_comes_back_empty_gets_its_tables_again(postgres_url):
    inbox, backend = Inbox(postgres_url), backend_for(postgres_url, "_inbox")
    inbox.create()
    with backend.engine.begin() as connection:
        connection.execute(sa.schema.DropSchema("lineal__inbox", cascade=True))
    with pytest.raises(StoreUnavailableError):
        inbox.backlog()
    assert inbox.backlog() == {}
    inbox.close()
    backend.engine.dispose()


def test_a_lock_that_cannot_be_made_is_an_outage(tmp_path):
    (tmp_path / "default.lock").mkdir()
    with Lineal(tmp_path) as lineal, pytest.raises(StoreUnavailableError, match="permissions"):
        lineal.add("t")


def test_data_that_postgresql_refuses_is_no_outage(postgres_url, space):
    """Or it would be tried again for ever, with its space's other events behind it."""
    store = Store(postgres_url, space)
    with pytest.raises(LinealError, match="cannot take this data"), store.write() as writer:
        writer.log.add_events([Event("id", 0, "\0")], "")
    store.close()


def test_a_datasets_first_and_last_use_cost_the_same_however_many_runs(tmp_path):
    def steps_after(runs):
        with Lineal(tmp_path) as lineal:
            lineal.ingest([event("j", minute=n, outputs=["t"], run=n) for n in runs])
        steps = []
        with closing(Store(str(tmp_path))) as store, store.read() as snapshot:
            history = snapshot.log.history
            ids = history.dataset_names()
            driver = snapshot._connection.connection.driver_connection
            driver.set_progress_handler(lambda: steps.append(1), 1)
            assert len(history.dataset_states(ids)) == 1
        return len(steps)

    assert steps_after(range(1, 5)) == steps_after(range(5, 200))
