"""Data that moved without leaving an edge: in a job's older runs, and in logged statements."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from lineal.graph.readership import shape_of
from lineal.graph.reported import keys_of_reported
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole, Verb
from lineal.model.runs import time_of
from lineal.store.run_pairs import run_pairs
from lineal.store.snapshot import End, Snapshot
from lineal.store.spans import Spans


@dataclass(slots=True, frozen=True)
class Handover:
    """`by` is the job or the users. The graph may never have had either dataset.

    An `export` wrote a file. What another `query` wrote has since been dropped or replaced.
    """

    source: DatasetKey
    target: DatasetKey
    how: Literal["run", "export", "query"]
    by: str
    first: datetime
    last: datetime


def run_handovers(
    snapshot: Snapshot,
    spans: Spans,
    end: End,
    keys: Collection[DatasetKey],
    since: int | None = None,
    until: int | None = None,
) -> Iterator[Handover]:
    """What runs read and wrote together, unless their job's edges tell of both. In microseconds."""
    log = snapshot.log
    candidates = log.datasets_with_leaf({name.leaf for name in spans.names_of(keys)})
    own = _keys(snapshot, spans, [each.id for each in candidates])
    pairs = run_pairs(snapshot, end, [n for n, key in own.items() if key in keys], since, until)
    ends = _keys(snapshot, spans, {number for pair in pairs for number in pair[:2]})
    jobs = log.job_names({pair.job_id for pair in pairs})
    sources, targets = ({ends[pair[side]] for pair in pairs} for side in (0, 1))
    read = {(h.fact.job, h.fact.source) for h in spans.dataset_edges("source", sources)}
    written = {(h.fact.job, h.fact.target) for h in spans.dataset_edges("target", targets)}
    for pair in pairs:
        source, target, job = ends[pair.source_id], ends[pair.target_id], jobs[pair.job_id][1]
        is_told = (job, source) in read and (job, target) in written
        if not is_told and spans.stands(source, target):
            yield Handover(source, target, "run", job, time_of(pair.first), time_of(pair.last))


def _keys(snapshot: Snapshot, spans: Spans, ids: Collection[int]) -> dict[int, DatasetKey]:
    reported = snapshot.log.datasets(ids)
    named = {n: DatasetKey(each.namespace, each.name) for n, each in reported.items()}
    once = spans.goes_by(named.values())
    now = keys_of_reported(snapshot, reported.values())
    return {number: now.get(number) or once.get(key, key) for number, key in named.items()}


def logged_handovers(
    snapshot: Snapshot, spans: Spans, keys: Collection[DatasetKey], since: int | None = None
) -> Iterator[Handover]:
    """What statements that succeeded wrote from these datasets, where that is no edge."""
    read: dict[int, set[DatasetKey]] = defaultdict(set)
    for touch in snapshot.touches(keys):
        if touch.role is TouchRole.READ:
            read[shape_of(touch)].add(touch.dataset)
    written: dict[int, set[DatasetKey]] = defaultdict(set)
    for touch in snapshot.touches_by(read):
        if touch.role is TouchRole.WRITE:
            written[shape_of(touch)].add(touch.dataset)
    edges = {edge[:2] for edge in snapshot.dataset_edges("source", keys)}
    shapes = snapshot.queries.shapes(written)
    tallies = [t for t in snapshot.queries.tallies(written, since) if t.succeeded]
    callers = snapshot.queries.callers({tally.caller_id for tally in tallies})
    for tally in sorted(tallies):
        number, user = tally.shape_id, callers[tally.caller_id].user
        is_export = shapes[number].act.verb is Verb.SELECT
        times = time_of(tally.first), time_of(tally.took)
        for pair in sorted((s, t) for s in read[number] for t in written[number]):
            if pair not in edges and spans.stands(*pair):
                yield Handover(*pair, "export" if is_export else "query", user, *times)
