import os
import signal
import subprocess
import sys
import threading

import pytest

from lineal import Lineal
from tests.projects import SALES, write

CHAIN = {
    f"many/v{n}.sql": f"CREATE VIEW v{n} AS SELECT *, {n} AS c{n} FROM v{n // 3}"
    for n in range(1, 300)
} | {"many/v0.sql": "CREATE VIEW v0 AS SELECT * FROM raw.orders"}

# Stops for good at a chosen point, so that the kill lands there.
PAUSED_SCAN = """
import sys, time
from lineal import Lineal
from lineal.store import identity

def pause(done=200, *_):
    if not isinstance(done, int) or done >= 200:
        print("paused", flush=True)
        time.sleep(600)

store, space, moment = sys.argv[1:]
if moment == "writing":
    identity.refresh = pause
Lineal(store, space=space).scan("many", jobs=2, progress=pause if moment == "resolving" else None)
"""


def test_several_processes_give_the_graph_that_one_does(local, folder):
    write(SALES | CHAIN)
    assert local.scan(".", jobs=2).processes == 2
    with Lineal(folder / ".single") as single:
        assert single.scan(".", jobs=1).processes == 1
        assert local.export() == single.export()
    assert len(local.trace("v299.total").nodes) == 7


@pytest.mark.thorough_when(moment=["resolving"])
@pytest.mark.parametrize("moment", ["resolving", "writing"])
def test_a_killed_scan_leaves_the_previous_graph_and_no_lock(lineal, location, moment):
    write(SALES | CHAIN)
    lineal.scan("sql")
    before = lineal.export()
    command = [sys.executable, "-c", PAUSED_SCAN, *location, moment]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as scan:
        assert scan.stdout.readline() == "paused\n"
        assert lineal.export() == before
        os.kill(scan.pid, signal.SIGKILL)
    assert lineal.export() == before
    assert lineal.scan("many").revision == 2


def test_a_second_writer_waits_its_turn(lineal, location):
    write(SALES | {"b.sql": "CREATE VIEW b AS SELECT total FROM stg.orders"})
    waiting, revisions = threading.Event(), []

    def scan_the_other():
        with Lineal(location[0], space=location[1], on_wait=waiting.set) as other:
            revisions.append(other.scan("b.sql").revision)

    thread = threading.Thread(target=scan_the_other)

    def start_the_other(done, _):
        if done == 1:
            thread.start()
            assert waiting.wait(60)

    assert lineal.scan("sql", progress=start_the_other).revision == 1
    thread.join()
    assert revisions == [2]
