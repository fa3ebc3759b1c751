"""Changes that deserve an alert: those that break something, and those that someone watches."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from lineal.changes.history import history
from lineal.changes.history_records import HistoryChange, HistoryEntry, HistoryKind
from lineal.graph.lookup import datasets_named
from lineal.model.datasets import Column, Dataset
from lineal.model.errors import NameLookupError
from lineal.model.merging import is_missing
from lineal.model.severities import Severity
from lineal.monitoring.code_changes import change_signals
from lineal.monitoring.incidents.watches import WatchedDataset
from lineal.monitoring.signals import Sign, Signal
from lineal.store.snapshot import Snapshot

# A change that broke nothing has no end, so it counts for this long.
NEWS_LASTS = timedelta(days=1)
_NO_NEWS = (HistoryKind.CURATED, HistoryKind.STEP_ADDED)


class Changed(NamedTuple):
    """`watched` has the ids of the watched datasets that it bears on."""

    signal: Signal
    revision: int
    is_breaking: bool
    watched: set[str]


def changed(
    snapshot: Snapshot, new: range, told: Collection[int], watches: Sequence[WatchedDataset]
) -> list[Changed]:
    """In the `new` revisions, and in those already `told`, for as long as they still count."""
    periods = [(n, n) for n in sorted(told) if n not in new] + [(new[0], new[-1]) for _ in new[:1]]
    found: dict[tuple[object, ...], Changed] = {}
    for first, last in periods:
        for watch in (None, *watches):
            for entry, change in _changes(snapshot, watch, first, last):
                is_news = entry.revision in new or datetime.now(UTC) - entry.learnt < NEWS_LASTS
                for each in _counting(snapshot, entry, change, is_news):
                    key = entry.revision, each.signal.place, each.signal.reason
                    found.setdefault(key, each).watched.update([watch.id] if watch else [])
    return list(found.values())


def _changes(
    snapshot: Snapshot, watch: WatchedDataset | None, first: int, last: int
) -> Iterator[tuple[HistoryEntry, HistoryChange]]:
    name, first = (watch.id, max(first, watch.revision + 1)) if watch else (None, first)
    if name and not snapshot.with_uuid(name):
        # It is gone, which only the history of everything tells.
        name = None
    try:
        told = history(snapshot, name, upstream=bool(name), since=first, until=last, limit=0)
    except NameLookupError:
        return
    for entry in told.entries:
        for change in (each for each in entry.changes if each.id):
            is_own = watch is not None and change.id == watch.id and change.kind not in _NO_NEWS
            is_above = name is not None and change.severity is not Severity.SAFE
            if is_own or is_above or (watch is None and change.severity is Severity.BREAKING):
                yield entry, change


def _counting(
    snapshot: Snapshot, entry: HistoryEntry, change: HistoryChange, is_news: bool
) -> Iterator[Changed]:
    before, is_breaking = snapshot.at(entry.revision - 1), change.severity is Severity.BREAKING
    for signal in change_signals(before, entry, change):
        can_end = is_breaking and signal.sign is Sign.SCHEMA_CHANGE
        if _still_breaks(snapshot, before, signal, change) if can_end else is_news:
            breaks = f"It breaks {', '.join(change.breaks[:10])}."
            signal.evidence[:0] = [breaks] if change.breaks else []
            yield Changed(signal, entry.revision, is_breaking, set())


def _still_breaks(now: Snapshot, before: Snapshot, signal: Signal, change: HistoryChange) -> bool:
    """Until it is taken back, or what it broke no longer reads it."""
    assert signal.dataset is not None
    old, new = (
        s.datasets([signal.dataset], columns=True).get(signal.dataset) for s in (before, now)
    )
    if not signal.column:
        is_back = new is not None and old is not None and new.authority >= old.authority
        is_read = bool(now.dataset_edges("source", [signal.dataset]))
        return not is_back and (is_read or not before.dataset_edges("source", [signal.dataset]))
    was, stands = _column(old, signal.column), _column(new, signal.column)
    if change.kind is HistoryKind.COLUMN_RETYPED:
        return stands is not None and was is not None and stands.type != was.type
    broken = [key for name in change.breaks for key in datasets_named(before, name)]
    is_read = any(
        each.source_column == signal.column for each in now.column_edges("target", broken)
    )
    return stands is None and (is_read or not broken or bool(now.problems(broken)))


def _column(dataset: Dataset | None, key: str) -> Column | None:
    columns = dataset.columns if dataset else ()
    return next(
        (c for c in columns if c.key == key and dataset and not is_missing(c, dataset)), None
    )
