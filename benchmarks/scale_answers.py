"""Measures answers in a warm server at 4,000 and 40,000 models.

`python -m benchmarks.scale_answers SMALL LARGE` takes two stores that hold the estates. The cost of
a request is the CPU time of the server, its workers and, on the same Linux machine, PostgreSQL.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import httpx
import psutil
import sqlalchemy as sa

from benchmarks import estate
from benchmarks.measuring import LINEAL, Figure, reported
from benchmarks.serving import served
from lineal.store.store import Store

ROUNDS = 15
_PROCESS_CLOCK = 2
_CLOSURE = """
WITH RECURSIVE reached(name_id, column_key) AS (
  SELECT id, CAST(:column AS text) FROM names WHERE name = :dataset
  UNION
  SELECT target_id, target_column FROM reached
  JOIN column_edges ON source_id = reached.name_id AND source_column = column_key
)
"""
_BASELINES = {
    "its names": "SELECT name, column_key FROM reached JOIN names ON names.id = name_id",
    "its edges": """SELECT s.name AS source, t.name AS target, e.* FROM reached
      JOIN column_edges e ON source_id = name_id AND source_column = column_key
      JOIN names s ON s.id = source_id JOIN names t ON t.id = target_id""",
}

_Ask = Callable[[httpx.Client, int], object]


def _get(http: httpx.Client, path: str, **query: Any) -> Any:
    return http.get(f"/api/{path}", params={"page_size": 0, **query}).raise_for_status()


def _post(http: httpx.Client, path: str, **body: Any) -> Any:
    return http.post(f"/api/{path}", json=body).raise_for_status()


def _missing(http: httpx.Client, name: str) -> None:
    if not http.get("/api/show", params={"name": name}).json()["candidates"]:
        raise RuntimeError(f"Nothing was suggested for {name}.")


def _code(http: httpx.Client, name: str) -> None:
    _get(http, "code", origin=_get(http, "show", name=name).json()["upstream"][0]["origin"])


def _model(turn: int) -> str:
    return f"d{turn:03}.model_{20 + turn}"


# Each turn asks about another domain, which both estates have.
PAGE: dict[str, _Ask] = {
    "show": lambda http, n: _get(http, "show", name=_model(n)),
    "neighbourhood": lambda http, n: _get(http, "neighbourhood", names=_model(n)),
    "tags": lambda http, n: _get(http, "tags-of", name=_model(n)),
    "trust": lambda http, n: _get(http, "trust", name=_model(n)),
    "drift": lambda http, n: _post(http, "drift", name=_model(n)),
    "rows": lambda http, n: _post(http, "readable-tables", search=_model(n)),
    "history": lambda http, n: _post(http, "history", name=_model(n), limit=20),
    "usage": lambda http, n: _get(http, "usage", name=_model(n)),
    "runs": lambda http, n: _get(http, "runs", dataset=_model(n)),
    "metrics": lambda http, n: _get(http, "metrics", name=_model(n)),
    "contracts": lambda http, n: _get(http, "contracts", name=_model(n)),
    "show and code": lambda http, n: _code(http, _model(n)),
    "marks": lambda http, n: _get(http, "marks"),
    "badges": lambda http, n: _get(http, "incident-badges"),
    "activity": lambda http, n: _get(http, "activity", whole_up_to=1),
}
OTHERS: dict[str, _Ask] = {
    "A small impact": lambda http, n: _get(http, "impact", name=f"d{n:03}.raw_0.c3"),
    "Search, a rare word": lambda http, n: _get(http, "search", text=estate.SEARCH_WORD[n % 5 :]),
    "Search, a whole name": lambda http, n: _get(http, "search", text=_model(n)),
    "Search, two words": lambda http, n: _get(http, "search", text=f"d{n:03} wide"),
    "Search, a column of most models": lambda http, n: _get(http, "search", text=f"c{n + 1}"),
    "Search, id": lambda http, n: _get(http, "search", text="id"),
    "Search, no match": lambda http, n: _get(http, "search", text=f"d{n:03}.modle_20"),
    "A misspelt name": lambda http, n: _missing(http, f"d{n:03}.modle_20"),
    "A bare column name": lambda http, n: _missing(http, f"c{n + 1}"),
    "sources": lambda http, n: _get(http, "sources"),
    "problems": lambda http, n: _get(http, "problems"),
}


def _sessions(clients: list[psutil.Process]) -> list[int]:
    """PostgreSQL puts the client's port in a session's title."""
    ports = [f"({c.laddr.port})" for each in clients for c in each.net_connections("tcp")]
    every = psutil.process_iter(["name"]) if ports else ()
    found = []
    for process in (each for each in every if each.info["name"] == "postgres"):
        with suppress(psutil.Error):
            title = " ".join(process.cmdline())
            found += [process.pid] * any(port in title for port in ports)
    return found


def _clocks(pids: list[int]) -> dict[int, float]:
    found = {}
    for pid in pids:
        with suppress(OSError):
            found[pid] = time.clock_gettime(~pid << 3 | _PROCESS_CLOCK)
    return found


class Meter:
    """Of this process's children, or of itself, with the PostgreSQL sessions that serve them."""

    def __init__(self, own: bool = False) -> None:
        family = [psutil.Process()] if own else psutil.Process().children(recursive=True)
        self._pids = [each.pid for each in family] + _sessions(family)

    def ms(self, work: Callable[[], object]) -> float:
        before = _clocks(self._pids)
        work()
        return 1000 * sum(spent - before[pid] for pid, spent in _clocks(list(before)).items())


def _costs(servers: Sequence[httpx.Client], ask: _Ask) -> list[list[float]]:
    """For new names and then for the same again: the median at each size."""
    for http in servers:
        ask(http, ROUNDS)
    meter = Meter()
    passes = (
        [[meter.ms(partial(ask, http, n)) for http in servers] for n in range(ROUNDS)]
        for _ in range(2)
    )
    return [list(map(statistics.median, zip(*turns, strict=True))) for turns in passes]


def _ratios(name: str, costs: list[list[float]]) -> Iterator[Figure]:
    for how, (small, large) in zip(("new", "again"), costs, strict=True):
        yield Figure(f"{name}, {how}: {large:.1f} / {small:.1f} ms", large / small, 1.5)


def _small_answers(servers: Sequence[httpx.Client]) -> Iterator[Figure]:
    for name, ask in OTHERS.items():
        yield from _ratios(name, _costs(servers, ask))
    parts = {name: _costs(servers, ask) for name, ask in PAGE.items()}
    whole = [[sum(own[n][size] for own in parts.values()) for size in (0, 1)] for n in (0, 1)]
    yield from _ratios("A dataset's page", whole)
    for name, costs in parts.items():
        yield from _ratios(f"  {name}", costs)


def _large_impact(location: str, http: httpx.Client) -> Iterator[Figure]:
    dataset, _, column = estate.LARGE_IMPACT.rpartition(".")

    def ask(**query: int) -> Any:
        return _get(http, "impact", name=estate.LARGE_IMPACT, **query)

    def revised() -> float:
        _post(http, "describe", name=_model(ROUNDS + 1), description=str(time.time()))
        return meter.ms(ask)

    if len(ask().json()["nodes"]) < 10_000:
        raise RuntimeError("The large impact reached too little.")
    meter = Meter()
    with Store(location).read() as snapshot:

        def closure(select: str) -> str:
            query, given = sa.text(_CLOSURE + select), {"dataset": dataset, "column": column}
            found = snapshot.tables.connection.execute(query, given)
            fields = list(found.keys())
            return json.dumps([dict(zip(fields, row, strict=True)) for row in found.all()])

        own = Meter(own=True)
        # Another limit makes another question, whose facts the server has already read.
        turns = [
            [revised(), *(meter.ms(partial(ask, limit=20_000 + n)) for _ in range(2))]
            + [own.ms(partial(closure, select)) for select in _BASELINES.values()]
            for n in range(7)
        ]
    first, walked, again, *baselines = map(statistics.median, zip(*turns, strict=True))
    costs = {"after an edit": first, "facts in memory": walked, "again": again}
    for name, baseline in zip(_BASELINES, baselines, strict=True):
        yield Figure(f"10,000 nodes: SQL and JSON of {name}, ms", baseline)
        for how, cost in costs.items():
            yield Figure(f"  impact, {how}: {cost:.0f} ms / that", cost / baseline, 3)


def compared(stores: Sequence[str]) -> Iterator[Figure]:
    with ExitStack() as stack:
        servers = [
            stack.enter_context(served([LINEAL, "serve", "--store", s])).http for s in stores
        ]
        yield from _small_answers(servers)
        yield from _large_impact(stores[-1], servers[-1])


if __name__ == "__main__":
    sys.exit(reported(compared(sys.argv[1:])))
