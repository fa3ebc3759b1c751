"""Two servers under load while one is killed and PostgreSQL restarts, or for ten quiet minutes.

`python -m benchmarks.cluster [--soak [MINUTES]]` exits 1 on a miss.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import psycopg

from benchmarks.measuring import Figure, reported
from benchmarks.traffic import Traffic, two_servers
from lineal import Lineal
from tests.servers import postgres_down, postgres_server

# A lease must be able to run out.
PATIENCE_SECONDS = 300
SCAN_SECONDS = 20
SOAK_MINUTES, WARMING_SHARE = 10, 0.4
# Flat is a least-squares slope of resident memory below this, in each process, once it is warm.
FLAT_MB_A_MINUTE = 0.5


def kill(traffic: Traffic, delay: float = 0) -> None:
    """The oldest server with all its processes, after it has acknowledged a failure."""
    victim = next(each for each in traffic.servers if each.process.poll() is None)
    traffic.fail(victim)
    time.sleep(delay)
    victim.kill()


def restart(traffic: Traffic, mode: str) -> None:
    with postgres_down(traffic.url, mode):
        time.sleep(1)


def restart_while_alerting(traffic: Traffic, mode: str) -> None:
    """PostgreSQL goes after the webhook has a message, and before its sender can note that."""
    hook = traffic.hook
    hook.may_reply.clear()
    before = len(hook.arrived)
    traffic.fail()
    if not _wait(lambda: len(hook.arrived) > before):
        raise RuntimeError(f"No alert came. The last of the log: {traffic.servers[-1].log()[-20:]}")
    with postgres_down(traffic.url, mode):
        hook.may_reply.set()
        time.sleep(1)


def _wait(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (is_met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(0.1)
    return is_met


def outcome(traffic: Traffic) -> Iterator[Figure]:
    """Each failed job must be told once as an incident, and once as resolved."""
    hook = traffic.hook

    def missing() -> int:
        traffic.mend()
        return sum(
            not hook.told(j, how) for j in traffic.failed for how in ("Incident", "Resolved")
        )

    traffic.stop()
    _wait(lambda: not missing())
    traffic.servers[-1].settle()
    with Lineal(traffic.url) as lineal:
        _wait(lambda: not lineal.waiting_deliveries().deliveries)
        stored = {run.run_id for run in lineal.runs(limit=0).runs}
    told = [hook.told(job, how) for job in traffic.failed for how in ("Incident", "Resolved")]
    yield Figure("Events acknowledged", len(traffic.acknowledged))
    yield Figure("  lost", len(set(traffic.acknowledged) - stored), most=0)
    yield Figure("Alerts due", len(told))
    yield Figure("  missing", told.count(0), most=0)
    yield Figure("  doubled", sum(count > 1 for count in told), most=0)
    yield Figure("  repeats with the same id", len(hook.arrived) - len(dict(hook.arrived)))
    yield Figure("Replies of 503 with Retry-After", traffic.replies["later"])
    yield Figure("  other errors", traffic.replies["wrong"], most=0)


def _scans(traffic: Traffic) -> int:
    return sum("Scanned" in entry["message"] for each in traffic.servers for entry in each.log())


def failover(work: Path) -> Iterator[Figure]:
    faults: list[Callable[[Traffic], None]] = [
        partial(restart, mode="fast"),
        partial(kill, delay=random.uniform(0, 2)),
        partial(restart_while_alerting, mode="immediate"),
        Traffic.add_server,
        partial(restart, mode="immediate"),
        partial(restart_while_alerting, mode="fast"),
        partial(kill, delay=random.uniform(0, 2)),
    ]
    began = time.monotonic()
    with postgres_server(fsync="on") as url, two_servers(url, work, f"{SCAN_SECONDS}s") as traffic:
        for action, pause in (*[(traffic.complete, 0.02)] * 2, (traffic.ask, 0.5)):
            traffic.repeat(action, pause)
        traffic.repeat(traffic.mend, 1)
        for fault in faults:
            for _ in range(3):
                traffic.fail()
                time.sleep(2)
            fault(traffic)
        scans = _scans(traffic)
        yield from outcome(traffic)
        _wait(lambda: _scans(traffic) > scans)
        # The first is due at once.
        due = 1 + (time.monotonic() - began) // SCAN_SECONDS
        yield Figure("Scheduled scans", _scans(traffic), most=due)
        yield Figure("  after the last fault", _scans(traffic) - scans, least=1)


def _memory(traffic: Traffic) -> Iterator[tuple[str, float]]:
    for name, server in zip("AB", traffic.servers, strict=True):
        main = psutil.Process(server.process.pid)
        for each in (main, *main.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                label = f"server {name}" if each is main else f"  its process {each.pid}"
                yield label, each.memory_info().rss / 2**20


def _connections(url: str) -> int:
    with psycopg.connect(url) as database:
        query = "SELECT FROM pg_stat_activity WHERE application_name = 'lineal'"
        return database.execute(query).rowcount


def soak(work: Path, minutes: int = SOAK_MINUTES) -> Iterator[Figure]:
    samples: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with postgres_server() as url, two_servers(url, work, "30s") as traffic:
        query = {"sql": "SELECT state, count(*) FROM runs GROUP BY 1"}
        traffic.repeat(traffic.complete, 0.04)
        traffic.repeat(traffic.ask, 0.25)
        traffic.repeat(partial(traffic.request, "/api/query", query), 5)
        traffic.repeat(lambda: (traffic.mend(), traffic.fail()), 20)
        began, connections = time.monotonic(), 0
        time.sleep(60 * WARMING_SHARE * minutes)
        while (minute := (time.monotonic() - began) / 60) < minutes:
            for label, megabytes in _memory(traffic):
                samples[label].append((minute, megabytes))
            connections = max(connections, _connections(url))
            time.sleep(5)
        yield from outcome(traffic)
    yield Figure("Requests answered", traffic.replies["ok"])
    yield Figure("Most connections to PostgreSQL", connections)
    for label, own in samples.items():
        if len(own) > 1:
            slope = statistics.linear_regression(*zip(*own, strict=True)).slope
            sizes = f"{own[0][1]:.0f} to {own[-1][1]:.0f} MB"
            yield Figure(f"{label}, {sizes}, MB a minute", slope, FLAT_MB_A_MINUTE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=int, nargs="?", const=SOAK_MINUTES, metavar="MINUTES")
    minutes = parser.parse_args().soak
    with tempfile.TemporaryDirectory() as work:
        return reported(soak(Path(work), minutes) if minutes else failover(Path(work)))


if __name__ == "__main__":
    sys.exit(main())
