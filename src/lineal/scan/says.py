"""What a run has a say in. A run whose every word a newer one overrules can go unnoticed."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from typing import Any, NamedTuple

import msgspec

from lineal.model.runs import Run, RunKind
from lineal.sources.openlineage import descriptions, folding
from lineal.sources.openlineage.folding import Decoded, FoldedRun, decoded
from lineal.store.old_runs import OldRuns

# The source of events that were sent and not scanned, which cannot be forgotten.
_SENT = ""
_canonical = msgspec.json.Encoder(order="sorted").encode


class Matter(NamedTuple):
    """Of the runs that speak on it, the `depth` with the highest ranks are needed."""

    subject: Hashable
    depth: int = 1


class Say(NamedTuple):
    run: FoldedRun
    sources: set[str]
    ranks: dict[Matter, Any]


def says_of(old: OldRuns, runs: Collection[Run]) -> dict[str, Say]:
    """Of those that have sent events."""
    rows = {run.id: run for run in runs}
    basis: dict[str, list[Decoded]] = defaultdict(list)
    sources: dict[str, set[str]] = defaultdict(set)
    ranks: dict[str, dict[Matter, Any]] = defaultdict(dict)
    for event, source in old.sent(rows):
        stamp, data = decoded(event)
        sources[event.run_id].add(source)
        if stamp in rows[event.run_id].basis:
            basis[event.run_id].append((stamp, data))
        own = ranks[event.run_id]
        own.update((each, max(stamp, own.get(each, ""))) for each in matters_of(stamp, data))
    folds = (FoldedRun(run_id, events) for run_id, events in basis.items())
    return {
        run.id: Say(run, sources[run.id], ranks[run.id] | dict(_of_run(rows[run.id], run)))
        for run in folds
    }


def matters_of(stamp: str, event: dict[str, Any]) -> Iterator[Matter]:
    """What one event says of its job, and of the parents that it mentions."""
    if job := event.get("job"):
        for name in descriptions.job_registers(stamp, event):
            yield Matter((job["namespace"], job["name"], name))
    for mentioned, data in map(decoded, folding.mentions(event)):
        job = data["job"]
        # Mentions have no order in time, so each different word is kept.
        for name, (_, value) in descriptions.job_registers(mentioned, data).items():
            yield Matter((job["namespace"], job["name"], name, _canonical(value)))


def _of_run(row: Run, run: FoldedRun) -> Iterator[tuple[Matter, Any]]:
    """A late FAIL takes back a run's lineage and its word on datasets, so these have a spare."""
    if row.kind != RunKind.DECLARED:
        yield Matter("newest"), (row.at, row.id)
    if row.kind != RunKind.SAVED and run.job:
        yield Matter("has reported"), (row.at, row.id)
    if row.lineage:
        yield Matter("lineage", 2), (row.lineage, row.id)
    for key, registers in descriptions.dataset_registers(run).items():
        yield from ((Matter((key, name), 2), stamp) for name, (stamp, _) in registers.items())


class Ranking:
    """Of one job's runs. Sources are ranked apart, since `forget` can take any of them away."""

    def __init__(self) -> None:
        self._best: dict[tuple[str, Matter], list[tuple[Any, str]]] = defaultdict(list)

    def add(self, say: Say) -> None:
        (source,) = say.sources
        for matter, rank in say.ranks.items():
            best = self._best[source, matter]
            best[:] = sorted([*best, (rank, say.run.id)])[-matter.depth :]

    def needed(self) -> set[str]:
        found: set[str] = set()
        for (_, matter), best in self._best.items():
            rivals = sorted({*best, *self._best.get((_SENT, matter), ())})
            found.update(run_id for _, run_id in rivals[-matter.depth :])
        return found
