"""One revision's changes to datasets, in words."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from lineal.changes.grading import changes_between
from lineal.changes.history_records import HistoryChange
from lineal.changes.history_records import HistoryKind as Kind
from lineal.changes.history_step import Step
from lineal.changes.records import Change, ChangeKind
from lineal.graph.lookup import datasets_named
from lineal.model.datasets import Dataset
from lineal.model.edges import Learnt
from lineal.model.merging import is_missing
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of
from lineal.model.severities import Severity
from lineal.store.snapshot import Snapshot

_KINDS = {
    ChangeKind.DATASET_DROPPED: Kind.STEP_REMOVED,
    ChangeKind.DATASET_RENAMED: Kind.STEP_RENAMED,
    ChangeKind.COLUMN_ADDED: Kind.COLUMN_ADDED,
    ChangeKind.COLUMN_DROPPED: Kind.COLUMN_DROPPED,
    ChangeKind.COLUMN_RENAMED: Kind.COLUMN_RENAMED,
    ChangeKind.COLUMN_RETYPED: Kind.COLUMN_RETYPED,
    ChangeKind.ROUTINE_CHANGED: Kind.STEP_REMOVED,
    ChangeKind.UNREADABLE: Kind.UNREADABLE,
}


def about(dataset: Dataset, kind: Kind, message: str, **more: str | None) -> HistoryChange:
    change = HistoryChange(kind, message, dataset=dataset.name, id=dataset.key.uuid)
    change.column, change.before, change.after = map(more.get, ("column", "before", "after"))
    return change


def dataset_changes(step: Step, graded: Collection[DatasetKey] | None) -> Iterator[HistoryChange]:
    """With `graded`, it tells of other datasets only what takes no SQL."""
    has_past = step.before.revision and (graded is None or graded)
    changes = changes_between(step.before, step.after, graded) if has_past else []
    named = {each.name: each.key for each in (*step.old.values(), *step.new.values())}
    come_or_gone = {each.name for each in (*step.added, *step.removed)}
    for change in changes:
        is_implied = change.kind is ChangeKind.ROWS_CHANGED and change.dataset in come_or_gone
        if change.kind is not ChangeKind.DATASET_ADDED and not is_implied:
            name = change.dataset
            yield _told(
                change, [named[name]] if name in named else datasets_named(step.before, name)
            )
    gone = {c.dataset for c in changes if c.kind is ChangeKind.DATASET_DROPPED}
    renamed = {c.dataset: c.after for c in changes if c.kind is ChangeKind.DATASET_RENAMED}
    for each in step.added:
        if each.name not in renamed.values():
            yield about(each, Kind.STEP_ADDED, f"New {_noun(each)}.")
    for each in step.removed:
        if each.name not in gone and each.name not in renamed:
            yield about(each, Kind.STEP_REMOVED, f"The {_noun(each)} is gone.")
    yield from _inputs(step, renamed)


def passed_down(
    step: Step, keys: Collection[DatasetKey], told: list[HistoryChange]
) -> Iterator[HistoryChange]:
    """The columns that came or went with no change to the dataset's own text, as through a star."""
    explained = {change.id for change in told if change.kind.startswith("column")}
    kept = [k for k in keys if k in step.old and k in step.new and k.uuid not in explained]
    old, new = (side.datasets(kept, columns=True) for side in (step.before, step.after))
    for key in sorted(k for k in kept if not (old[k].open or new[k].open)):
        was, now = _columns(old[key]), _columns(new[key])
        for names, kind in ((now - was, Kind.COLUMN_ADDED), (was - now, Kind.COLUMN_DROPPED)):
            message = f"{kind.replace('-', ' ').capitalize()}, by a change elsewhere."
            yield from (about(new[key], kind, message, column=name) for name in sorted(names))


def _columns(dataset: Dataset) -> set[str]:
    return {column.name for column in dataset.columns if not is_missing(column, dataset)}


def _noun(dataset: Dataset) -> str:
    return dataset.kind.replace("_", " ") or "dataset"


def _told(change: Change, keys: list[DatasetKey]) -> HistoryChange:
    is_job = change.kind is ChangeKind.ROUTINE_CHANGED and not keys
    return HistoryChange(
        *(_KINDS.get(change.kind, Kind.TRANSFORMATION_MODIFIED), change.message, change.severity),
        *(None if is_job else change.dataset, change.column, keys[0].uuid if keys else None),
        job=change.dataset if is_job else None,
        before=change.before,
        after=change.after,
        detail=change.kind,
        breaks=list(dict.fromkeys(each.name for each in change.breaks)),
    )


def _inputs(step: Step, renamed: dict[str, str | None]) -> Iterator[HistoryChange]:
    kept = sorted(step.old.keys() & step.new.keys())
    old, new = _sources(step.before, kept), _sources(step.after, kept)
    for key in (each for each in kept if new[each]):
        for source in _beyond(new[key], old[key], step.before):
            if source not in renamed.values():
                yield about(step.new[key], Kind.SOURCE_ADDED, f"Now reads {source}.", after=source)
        for source in _beyond(old[key], new[key], step.after):
            if source not in renamed:
                message = f"No longer reads {source}."
                yield about(step.new[key], Kind.SOURCE_REMOVED, message, before=source)


def _sources(snapshot: Snapshot, keys: list[DatasetKey]) -> dict[DatasetKey, dict[DatasetKey, str]]:
    """Without what people have linked or marked wrong, which curation tells."""
    edges = [e for e in snapshot.dataset_edges("target", keys) if e.learnt is not Learnt.MANUAL]
    pairs = [edge[:2] for edge in edges]
    pairs += [(r.source, r.target) for r in snapshot.rejections() if not r.source_column]
    known = snapshot.datasets({source for source, _ in pairs})
    found: dict[DatasetKey, dict[DatasetKey, str]] = defaultdict(dict)
    for source, target in pairs:
        found[target][source] = known.get(source, source).name
    return found


def _beyond(
    own: dict[DatasetKey, str], others: dict[DatasetKey, str], there: Snapshot
) -> list[str]:
    if not (extra := own.keys() - others.keys()):
        return []
    goes_by = there.goes_by(extra)
    same = set(others.values())
    return sorted(own[k] for k in extra if goes_by.get(k) not in others and own[k] not in same)


def gathered(changes: list[HistoryChange], most: int) -> list[HistoryChange]:
    """Each is told once, and more than `most` datasets or jobs that came or went are one line."""
    said = {(c.kind, c.message) for c in changes if c.dataset and (c.before or c.after)}
    said |= {(c.kind, c.job or "") for c in changes if c.detail}
    changes = [
        c
        for c in changes
        if c.detail or not c.job or said.isdisjoint({(c.kind, c.message), (c.kind, c.job)})
    ]
    groups: dict[tuple[Kind, str], list[HistoryChange]] = defaultdict(list)
    for change in changes:
        if change.kind in (Kind.STEP_ADDED, Kind.STEP_REMOVED) and change.severity is Severity.SAFE:
            groups[change.kind, "datasets" if change.dataset else "jobs"].append(change)
    for (kind, noun), group in groups.items():
        if len(group) > most:
            names = some_of([each.dataset or each.job or "" for each in group], 3)
            verb = "added" if kind is Kind.STEP_ADDED else "removed"
            message = f"{len(group):,} {noun} {verb}: {names}."
            members = set(map(id, group))
            changes = [each for each in changes if id(each) not in members]
            changes.append(HistoryChange(kind, message))
    return changes
