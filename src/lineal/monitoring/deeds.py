"""What people did upstream: changes to code and schemas, and writes by hand."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from lineal.changes.history import history
from lineal.changes.history_records import HistoryChange, HistoryEntry, HistoryKind
from lineal.graph import query_history
from lineal.graph.query_history import QueryRecord
from lineal.graph.readership import shape_of
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole, Verb, shape_key
from lineal.model.runs import microseconds, time_of
from lineal.model.severities import Severity
from lineal.monitoring.signals import Sign, Signal
from lineal.monitoring.upstream import Upstream
from lineal.store.snapshot import Snapshot

MOST_REVISIONS = 30
_MOST_WRITES = 500
_OF_SCHEMAS = (
    *(HistoryKind.COLUMN_DROPPED, HistoryKind.COLUMN_RENAMED, HistoryKind.COLUMN_RETYPED),
    *(HistoryKind.STEP_REMOVED, HistoryKind.STEP_RENAMED),
)


def changes_above(snapshot: Snapshot, name: str, since: int) -> Iterator[tuple[Signal, int]]:
    """Each with its revision. One that a later change has replaced is over."""
    told = history(
        snapshot, name, upstream=True, since=time_of(since).isoformat(), limit=MOST_REVISIONS
    )
    undone: set[tuple[object, ...]] = set()
    for entry in told.entries:
        for change in entry.changes:
            is_gone = change.kind is HistoryKind.COLUMN_DROPPED
            if change.id and (change.severity is not Severity.SAFE or is_gone):
                what = change.id, change.column
                is_back = (*what, change.after, change.before) in undone
                undone.add((*what, change.before, change.after))
                for signal in _signal(snapshot.at(entry.revision - 1), entry, change):
                    signal.ongoing = not is_back
                    yield signal, entry.revision


def _signal(before: Snapshot, entry: HistoryEntry, change: HistoryChange) -> Iterator[Signal]:
    keys = before.with_uuid(change.id or "")
    for dataset in before.datasets(keys, columns=True).values():
        named = (change.column or "").lower()
        column = next((c.key for c in dataset.columns if c.name.lower() == named), named)
        sign = Sign.SCHEMA_CHANGE if change.kind in _OF_SCHEMAS else Sign.SQL_CHANGE
        commits = (s.commit for s in entry.sql if s.commit and dataset.name in s.datasets)
        evidence = [
            *(
                f"{side}: {text}"
                for side, text in (("Before", change.before), ("After", change.after))
                if text
            ),
            f"Revision {entry.revision}, by {entry.actor}.",
            *(f"Commit {each.id[:10]} by {each.author}: {each.subject}" for each in commits),
        ]
        time = microseconds(entry.happened or entry.learnt)
        # A scan only learns of a change, which was made at some time since the one before.
        earlier = microseconds(before.revision_record(before.revision).learnt_at)
        yield Signal(
            *(sign, dataset.key, column, change.message, time, time, min(earlier, time - 1)),
            strength=0.6 if change.severity is Severity.SAFE else 0.95,
            evidence=evidence,
        )


def writes_above(snapshot: Snapshot, above: Upstream, since: int) -> Iterator[Signal]:
    """An UPDATE counts only where it sets a column on the way."""
    written: dict[str, dict[DatasetKey, set[str]]] = defaultdict(lambda: defaultdict(set))
    shapes = set()
    for touch in snapshot.touches(above.datasets):
        if touch.role is TouchRole.WRITE:
            shapes.add(shape_of(touch))
            written[shape_key(shape_of(touch))][touch.dataset].add(touch.column)
    if not shapes:
        return
    found: dict[tuple[DatasetKey, str], list[QueryRecord]] = defaultdict(list)
    with closing(query_history.history(snapshot, shapes, None, [], (since, None), True)) as every:
        for record in islice(every, _MOST_WRITES):
            for key, columns in written[record.shape].items():
                is_update = record.verb == Verb.UPDATE and columns - {""}
                for column in sorted(columns - {""}) if is_update else [""]:
                    found[key, column] += [record] if above.spot(key, column) else []
    yield from (_write(*place, records) for place, records in found.items() if records)


def _write(key: DatasetKey, column: str, records: list[QueryRecord]) -> Signal:
    """Newest first. What is done every day is less of a surprise."""
    users = ", ".join(dict.fromkeys(each.user or "someone" for each in records))
    count = "" if len(records) == 1 else f", {len(records):,} times"
    evidence = [
        f"{each.time:%Y-%m-%d %H:%M} {each.user or ''}"
        f"{'' if each.rows is None else f' ({each.rows:,} rows)'}: {each.text[:300]}"
        for each in records[:3]
    ]
    first, last = (microseconds(each.time) for each in (records[-1], records[0]))
    reason = f"{users} wrote to it by hand{count}."
    strength = 0.85 if len(records) < 4 else 0.6
    return Signal(
        Sign.MANUAL_WRITE, key, column, reason, first, last, strength=strength, evidence=evidence
    )
