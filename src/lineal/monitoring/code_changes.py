"""Changes to code and schemas upstream, as signals."""

from collections.abc import Iterator

from lineal.changes.history import history
from lineal.changes.history_records import HistoryChange, HistoryEntry, HistoryKind
from lineal.model.runs import microseconds, time_of
from lineal.model.severities import Severity
from lineal.monitoring.signals import Sign, Signal
from lineal.store.snapshot import Snapshot

MOST_REVISIONS = 30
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
            is_gone = change.kind in (HistoryKind.COLUMN_DROPPED, HistoryKind.COLUMN_RENAMED)
            if change.id and (change.severity is not Severity.SAFE or is_gone):
                what = change.id, change.column
                is_back = (*what, change.after, change.before) in undone
                undone.add((*what, change.before, change.after))
                for signal in change_signals(snapshot.at(entry.revision - 1), entry, change):
                    signal.ongoing = not is_back
                    yield signal, entry.revision


def change_signals(
    before: Snapshot, entry: HistoryEntry, change: HistoryChange
) -> Iterator[Signal]:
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
