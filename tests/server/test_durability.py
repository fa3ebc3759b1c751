import itertools
import os
import resource
import signal
import threading
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from lineal import Lineal
from lineal.scan import projecting
from lineal.server.projector import Drain
from lineal.sources.openlineage.intake import checked
from lineal.store.inbox import Inbox, Parcel
from tests.events import event, run_id
from tests.server.running import serving, wait_for
from tests.servers import require


@pytest.mark.parametrize(
    "rounds", [(150,), pytest.param((1, 150, 40, 400), marks=pytest.mark.thorough)], ids=len
)
def test_no_acknowledged_event_is_lost_to_kill_9(location, rounds):
    store, space = location
    numbers, acknowledged = itertools.count(1), set()

    def send(url):
        with httpx.Client(base_url=url) as http, suppress(httpx.TransportError):
            for number in numbers:
                body = event(
                    f"job{number % 40}", minute=number, outputs=[f"t{number % 60}"], run=number
                )
                if http.post("/api/v1/lineage", json=body).status_code == 201:
                    acknowledged.add(run_id(number))

    for more in rounds:
        enough = len(acknowledged) + more
        with serving(store, "--space", space) as server:
            senders = [threading.Thread(target=send, args=(server.url,)) for _ in range(8)]
            for sender in senders:
                sender.start()
            wait_for(lambda: len(acknowledged) >= enough)  # noqa: B023
            server.kill()
            for sender in senders:
                sender.join()
    with serving(store, "--space", space) as server, Lineal(store, space=space) as lineal:
        server.settle()
        assert acknowledged <= {run.run_id for run in lineal.runs(limit=0).runs}
        assert len(lineal.export().nodes) == 60


def test_a_disk_that_takes_no_more_gives_503_and_loses_nothing(tmp_path):
    require(hasattr(resource, "prlimit"), "a running process's limits cannot be set here")
    acknowledged = set()
    with serving(tmp_path / "store") as server:

        def send(number):
            body = event("j", run=number, facets={"filler": {"text": os.urandom(20_000).hex()}})
            reply = server.http.post("/api/v1/lineage", json=body)
            acknowledged.update([run_id(number)] if reply.is_success else [])
            return reply

        # Past this size its writes fail, as they do on a full disk.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2**19, resource.RLIM_INFINITY))
        refused = next(reply for reply in map(send, range(1, 500)) if not reply.is_success)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
        assert "cannot be used" in refused.json()["message"]

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert send(500).status_code == 201
        server.settle()
        with Lineal(server.url) as remote:
            assert {run.run_id for run in remote.runs(limit=0).runs} == acknowledged


def children_of(process):
    listed = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return require(listed.exists() and listed, "/proc does not list children").read_text().split()


def test_a_projector_that_dies_is_replaced_and_all_end_with_the_server(tmp_path):
    with serving(tmp_path / "store") as server:
        server.send(event("first"))
        commands = {p: Path(f"/proc/{p}/cmdline").read_text() for p in children_of(server.process)}
        (projector,) = (int(pid) for pid, command in commands.items() if "spawn_main" in command)
        os.kill(projector, signal.SIGKILL)
        server.send(event("second"))
        assert "lineal_projector_restarts_total 1.0" in server.http.get("/metrics").text

        server.http.post("/api/v1/lineage", json=event("last")).raise_for_status()
        server.process.terminate()
        server.process.wait()
    with Lineal(tmp_path / "store") as lineal:
        assert lineal.runs().total == 3


def test_an_event_that_cannot_be_applied_is_set_aside_alone(location, monkeypatch):
    store, space = location
    whole = projecting.run_rows
    monkeypatch.setattr(
        projecting, "run_rows", lambda run: whole(run if run.job[1] != "3" else None)
    )
    inbox = Inbox(store)
    inbox.put([Parcel(space, "airflow", [checked(event(str(number))) for number in range(7)])])
    assert Drain(store).round() >= 7
    assert space not in inbox.backlog()
    with Lineal(store, space=space) as lineal:
        assert sorted(run.job for run in lineal.runs().runs) == list("012456")
        (message,) = lineal.set_aside().messages
        assert (message.source, run_id("3") in message.body) == ("airflow", True)


@pytest.mark.parametrize("part", ["_inbox", "_people"])
def test_the_shared_parts_are_no_spaces(folder, cli, part):
    assert "cannot name a space" in cli("runs", "--space", part).err
