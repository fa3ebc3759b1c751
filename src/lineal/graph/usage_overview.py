"""The datasets that matter most, and those that nothing needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from lineal.graph.paging import page
from lineal.graph.readership import Readership, ran, shape_of
from lineal.graph.reported import keys_of_reported
from lineal.graph.times import time_given
from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.model.queries import Tally, TouchRole
from lineal.model.runs import microseconds, time_of
from lineal.model.served import SERVED_SOURCES
from lineal.model.virtual import NAMESPACE
from lineal.store.snapshot import Snapshot

_DAY = 86_400 * 1_000_000
_DELETABLE = ("table", "view")


@dataclass(slots=True)
class Important:
    """`queries` and `users` are its own. `serves` counts the users of all below it too.

    `feeds` counts the datasets below it that are read.
    """

    name: str
    id: str
    kind: str
    queries: int
    users: int
    serves: int
    feeds: int
    last_read: datetime | None


@dataclass(slots=True)
class Unused:
    name: str
    id: str
    kind: str
    rows: int | None
    bytes: int | None
    last_read: datetime | None
    last_written: datetime | None
    owners: list[str]


@dataclass(slots=True)
class UsageOverview:
    """`unwatched` counts the tables and views that no history covers, which cannot be judged.

    Where the history does not reach over all of `days`, `unused` may have been read outside it.
    """

    days: int
    important: list[Important]
    unused: list[Unused]
    unused_count: int
    unused_bytes: int
    unwatched: int
    history_from: datetime | None
    history_to: datetime | None


def usage_overview(
    snapshot: Snapshot, *, days: int = 30, since: str | None = None, limit: int = 20
) -> UsageOverview:
    """The most relied-on datasets, and those unread for `days` that feed nothing that is read.

    `since` limits the history that ranks them. A limit of 0 is all.
    """
    limit, _ = page(limit, 0)
    datasets = snapshot.datasets()
    sources: dict[DatasetKey, set[DatasetKey]] = defaultdict(set)
    for edge in snapshot.dataset_edges():
        sources[edge.target].add(edge.source)
    shapes: dict[TouchRole, dict[DatasetKey, set[int]]] = defaultdict(lambda: defaultdict(set))
    for touch in snapshot.touches():
        if touch.dataset in datasets:
            shapes[touch.role][touch.dataset].add(shape_of(touch))
    everyone = Readership(snapshot, None, None)
    reads = _tallies(everyone, shapes[TouchRole.READ])
    ranked = everyone if since is None else Readership(snapshot, None, time_given(since))
    important = _important(datasets, sources, ranked, _tallies(ranked, shapes[TouchRole.READ]))

    last_read = {key: max(tally.last for tally in own) for key, own in reads.items()}
    writes = _tallies(everyone, shapes[TouchRole.WRITE])
    start = microseconds(datetime.now(UTC)) - min(days, 10_000) * _DAY
    needed = _above(sources, _in_use(snapshot, datasets, last_read, start))
    watched = {_system(key) for key in (*_in_logs(everyone, reads), *writes)}
    deletable = [
        d for d in datasets.values() if d.kind in _DELETABLE and not d.attributes.get("dropped")
    ]
    judged = [dataset for dataset in deletable if _system(dataset.key) in watched]
    sizes = snapshot.sizes()
    unused = [
        Unused(
            *(dataset.name, key.uuid, dataset.kind),
            *(sizes[key][1:] if key in sizes else (None, None)),
            last_read=_time(last_read.get(key)),
            last_written=_time(max((tally.took for tally in writes.get(key, ())), default=None)),
            owners=list(dataset.owners),
        )
        for dataset in judged
        if (key := dataset.key) not in needed
    ]
    unused.sort(key=lambda each: (-(each.bytes or 0), -(each.rows or 0), each.name))
    period = snapshot.queries.period() or (None, None)
    return UsageOverview(
        *(days, important[: limit or None], unused[: limit or None], len(unused)),
        *(sum(each.bytes or 0 for each in unused), len(deletable) - len(judged)),
        *(_time(period[0]), _time(period[1])),
    )


def _time(at: int | None) -> datetime | None:
    return time_of(at) if at else None


def _system(key: DatasetKey) -> tuple[str, str]:
    """A log can be limited to one database of a server."""
    return key.namespace, key.name.partition(".")[0] if key.name.count(".") > 1 else ""


def _in_logs(people: Readership, reads: Mapping[DatasetKey, list[Tally]]) -> list[DatasetKey]:
    """That Lineal itself read a table says nothing of who else reads its database."""
    logged = {n for n, caller in people.callers.items() if caller.source not in SERVED_SOURCES}
    return [
        key
        for key, own in reads.items()
        if key.namespace == NAMESPACE or any(tally.caller_id in logged for tally in own)
    ]


def _tallies(
    people: Readership, shapes: Mapping[DatasetKey, Collection[int]]
) -> dict[DatasetKey, list[Tally]]:
    found = {key: list(filter(ran, people.tallies(own))) for key, own in shapes.items()}
    return {key: own for key, own in found.items() if own}


def _in_use(
    snapshot: Snapshot,
    datasets: Mapping[DatasetKey, Dataset],
    last_read: Mapping[DatasetKey, int],
    since: int,
) -> set[DatasetKey]:
    """No log shows who opens a dashboard or an exported file, so those count as read."""
    by_runs = snapshot.log.datasets(snapshot.log.read_since(since)).values()
    return {
        *(key for key, at in last_read.items() if at >= since),
        *keys_of_reported(snapshot, by_runs).values(),
        *(
            k
            for k, d in datasets.items()
            if d.kind not in _DELETABLE or "exposures" in d.attributes
        ),
    }


def _above(
    sources: Mapping[DatasetKey, Collection[DatasetKey]], starts: Iterable[DatasetKey]
) -> set[DatasetKey]:
    queue = list(starts)
    found = set(queue)
    for key in queue:
        fresh = set(sources.get(key, ())) - found
        found |= fresh
        queue += fresh
    return found


def _important(
    datasets: Mapping[DatasetKey, Dataset],
    sources: Mapping[DatasetKey, Collection[DatasetKey]],
    people: Readership,
    reads: Mapping[DatasetKey, list[Tally]],
) -> list[Important]:
    """Sets of users and of datasets go upstream as the bits of a number."""
    bits: dict[str, int] = {}
    users: dict[DatasetKey, int] = defaultdict(int)
    for key, own in reads.items():
        for tally in own:
            users[key] |= bits.setdefault(people.callers[tally.caller_id].user, 1 << len(bits))
    serves = _spread(sources, users)
    feeds = _spread(sources, {key: 1 << index for index, key in enumerate(reads)})
    found = [
        Important(
            *(datasets[key].name, key.uuid, datasets[key].kind),
            queries=sum(map(ran, reads.get(key, ()))),
            users=users[key].bit_count(),
            serves=served.bit_count(),
            feeds=feeds[key].bit_count() - (key in reads),
            last_read=_time(max((tally.last for tally in reads.get(key, ())), default=None)),
        )
        for key, served in serves.items()
        if key in datasets
    ]
    return sorted(
        found, key=lambda each: (-each.users, -each.queries, -each.serves, -each.feeds, each.name)
    )


def _spread(
    sources: Mapping[DatasetKey, Collection[DatasetKey]], own: Mapping[DatasetKey, int]
) -> dict[DatasetKey, int]:
    reached = dict(own)
    changed = set(own)
    while changed:
        wave, changed = changed, set()
        for key in wave:
            for source in sources.get(key, ()):
                if (wider := reached.get(source, 0) | reached[key]) != reached.get(source):
                    reached[source] = wider
                    changed.add(source)
    return reached
