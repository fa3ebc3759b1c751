"""Ingest and lists with a million runs stored, against the same with a thousand.

`python -m benchmarks.many_runs [--runs N] [--store KIND] [--jobs N]` exits 1 on a miss.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import psycopg

from benchmarks import load
from benchmarks.measuring import LINEAL, Figure, reported
from benchmarks.scale_answers import Meter
from benchmarks.serving import SINGLE, Served, served
from benchmarks.stores import KINDS, new_stores
from lineal import Lineal
from lineal.monitoring.incidents.gathering import pulse
from lineal.store import schema
from lineal.store.run_counts import recount
from lineal.store.store import Store

FEW_RUNS = 1_000
MOST = 1.5
_COPIED = ("events", "runs", "transfers")
# How often each job runs, by the number of jobs.
INTERVALS = {10: timedelta(minutes=5), 1_000: timedelta(hours=1)}
EVENTS, ROUNDS, ASKED = 1_000, 5, 15
QUESTIONS = {
    "the runs list": "/api/runs",
    "  its tenth page": "/api/runs?offset=450",
    "  a page by `until`": "/api/runs?until=30m",
    "  of a job": "/api/runs?job=job_7",
    "  of a dataset": "/api/runs?dataset=table_7",
    "  failed": "/api/runs?state=failed",
    "  failed or aborted": "/api/runs?state=failed&state=aborted",
    "  running, which none is": "/api/runs?state=running",
    "  of a job, failed": "/api/runs?job=job_7&state=failed",
    "  top level": "/api/runs?top_level=true",
    "jobs": "/api/jobs",
    "activity": "/api/activity",
}


def first_events(jobs: int, now: datetime) -> Iterator[dict[str, object]]:
    """One run in twenty fails. Each job makes a link of a chain, and counts its rows."""
    for number in range(FEW_RUNS):
        job = number % jobs
        read, written = (
            {"namespace": load.NAMESPACE, "name": f"shop.public.table_{n}"} for n in (job, job + 1)
        )
        yield {
            "eventType": "FAIL" if number % 19 == 7 else "COMPLETE",
            "eventTime": (now - number * INTERVALS[jobs] / jobs).isoformat(),
            "run": {"runId": str(uuid.uuid4())},
            "job": {"namespace": "etl", "name": f"job_{job}"},
            "inputs": [read],
            "outputs": [written | {"outputFacets": {"outputStatistics": {"rowCount": 1000}}}],
        }


def _copying(table: str, **changed: str) -> str:
    """Oldest first, as they would have arrived."""
    fields = (changed.get(name, name) for name in schema.metadata.tables[table].c.keys())  # noqa: SIM118
    return f"INSERT INTO {table} SELECT {', '.join(fields)} FROM copies CROSS JOIN first_{table}"


def _earlier(stamp: str) -> str:
    return f"'0' || (CAST(substr({stamp}, 1, 18) AS bigint) - shift) || substr({stamp}, 19)"


def multiply(location: str, runs: int, jobs: int) -> None:
    """Copies the rows that ingest wrote further and further into the past, under random ids."""
    span = INTERVALS[jobs] * (FEW_RUNS // jobs) // timedelta(microseconds=1)
    numbers = range(runs // FEW_RUNS - 1, 0, -1)
    prefixes = random.Random(0).sample(range(2**32), len(numbers))
    copies = ", ".join(f"('{p:08x}', {n * span})" for p, n in zip(prefixes, numbers, strict=True))
    run_id, at = "prefix || substr(id, 9, 28)", "at - shift"
    statements = [
        *(["PRAGMA cache_size = -1000000"] if "://" not in location else []),
        "CREATE TEMP TABLE copies (prefix text, shift bigint)",
        f"INSERT INTO copies VALUES {copies}",
        *(f"CREATE TEMP TABLE first_{t} AS SELECT * FROM {t}" for t in _COPIED),
        _copying("events", id=f"{run_id} || {_earlier('substr(id, 37)')}", at=at),
        _copying(
            "runs",
            id=run_id,
            at=at,
            ended="ended - shift",
            lineage="CASE WHEN lineage > 0 THEN lineage - shift ELSE 0 END",
            basis=_earlier("basis"),
        ),
        _copying("transfers", run_id="prefix || substr(run_id, 9)", at=at),
    ]
    with closing(Store(location)) as store, store.write() as writer:
        connection = writer.log.tables.connection
        for statement in statements:
            connection.exec_driver_sql(statement)
        recount(connection)


def _seed(location: str, runs: int, jobs: int, events: Sequence[dict[str, object]]) -> None:
    with Lineal(location) as lineal:
        lineal.ingest(events)
    if runs > FEW_RUNS:
        multiply(location, runs, jobs)
    if "://" in location:
        with psycopg.connect(location, autocommit=True) as database:
            database.execute("VACUUM ANALYZE")
            database.execute("CHECKPOINT")


def _compared(label: str, sides: Sequence[Callable[[], object]], own: bool = False) -> Figure:
    """By the median CPU time, PostgreSQL's included."""
    for side in sides:
        side()
    meter = Meter(own)
    taken = [[meter.ms(side) for side in sides] for _ in range(3 if own else ASKED)]
    few, many = map(statistics.median, zip(*taken, strict=True))
    return Figure(f"  {label}, CPU ({few:.1f} ms)", many / few, MOST)


def _ask(server: Served, path: str) -> None:
    server.http.get(path).raise_for_status()


def _take_pulse(store: Store) -> None:
    with store.read() as snapshot:
        pulse(snapshot)


def _total(server: Served) -> int:
    return server.http.get("/api/runs?limit=1").json()["total"]


def _ingest(server: Served, jobs: int) -> list[float]:
    """The milliseconds until all are acknowledged and until all can be read, and the CPU's."""

    def work() -> None:
        began = time.perf_counter()
        load.send(server.port, iter(requests))
        taken.append(1000 * (time.perf_counter() - began))
        while server.http.get("/healthz").json()["waiting"]:
            time.sleep(0.05)
        taken.append(1000 * (time.perf_counter() - began))

    requests, before = load.posts(SINGLE, load.completions(EVENTS, jobs)), _total(server)
    taken: list[float] = []
    spent = Meter().ms(work)
    if _total(server) != before + EVENTS:
        raise RuntimeError("Not all runs are visible.")
    return [*taken, spent]


def _ingest_figures(servers: Sequence[Served], jobs: int) -> Iterator[Figure]:
    """The first round changes the graph, and is left out."""
    _, *rounds = ([_ingest(server, jobs) for server in servers] for _ in range(ROUNDS + 1))
    for index, name in enumerate(("acknowledged, wall", "applied, wall", "applied, CPU")):
        each = statistics.median(few[index] for few, _ in rounds) / EVENTS
        ratio = statistics.median(many[index] / few[index] for few, many in rounds)
        yield Figure(f"  ingest, {name} ({each:.1f} ms an event)", ratio, MOST)


def _figures(places: Sequence[str], runs: int, jobs: int) -> Iterator[Figure]:
    with ExitStack() as opened:
        servers = [opened.enter_context(served([LINEAL, "serve", "--store", p])) for p in places]
        if (totals := [*map(_total, servers)]) != [FEW_RUNS, runs]:
            raise RuntimeError(f"The stores list {totals} runs.")
        for label, path in QUESTIONS.items():
            yield _compared(label, [partial(_ask, server, path) for server in servers])
        stores = [opened.enter_context(closing(Store(place))) for place in places]
        yield _compared(
            "the monitor's pulse", [partial(_take_pulse, each) for each in stores], True
        )
        yield from _ingest_figures(servers, jobs)


def many_runs(
    work: Path,
    runs: int = 1_000_000,
    kinds: Sequence[str] = KINDS,
    spreads: Sequence[int] = tuple(INTERVALS),
) -> Iterator[Figure]:
    for kind in kinds:
        for jobs in spreads:
            with (
                tempfile.TemporaryDirectory(dir=work) as folder,
                new_stores(kind, Path(folder), ("few", "many")) as places,
            ):
                events = list(first_events(jobs, datetime.now(UTC)))
                for place, size in zip(places, (FEW_RUNS, runs), strict=True):
                    _seed(place, size, jobs, events)
                yield Figure(f"{kind}, {jobs:,} jobs: times as many runs", runs / FEW_RUNS)
                yield from _figures(places, runs, jobs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000_000)
    parser.add_argument("--store", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--jobs", nargs="+", type=int, choices=INTERVALS, default=[*INTERVALS])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        return reported(many_runs(Path(work), given.runs, given.store, given.jobs))


if __name__ == "__main__":
    sys.exit(main())
