"""What a name has meant over time, and so which revisions and changes are about it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lineal.changes.grading import changes_between
from lineal.changes.history_records import HistoryChange
from lineal.changes.history_records import HistoryKind as Kind
from lineal.changes.history_step import Step
from lineal.changes.records import ChangeKind
from lineal.graph.effects import Tracing
from lineal.graph.lookup import Found, find
from lineal.graph.walk import Spot, walk
from lineal.model.edges import Effect
from lineal.model.errors import NameLookupError
from lineal.model.jobs import job_id
from lineal.model.names import DatasetKey, best_matches
from lineal.store import schema
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import Timeline

_REVISIONS_TRIED = 50
_CANDIDATES_SHOWN = 30
_EVERY_COLUMN = ""
_NO_EFFECT = (ChangeKind.REFORMATTED, ChangeKind.COLUMNS_REORDERED)


class Subject(NamedTuple):
    """A dataset or, in lower case, one of its columns."""

    key: DatasetKey
    column: str = _EVERY_COLUMN


class Scope:
    """`names` and `origins` are the ids of all that could be concerned, at any revision.

    With `owners`, the curation of a column's datasets counts too, though it changes no value.
    """

    def __init__(self, snapshot: Snapshot, name: str, upstream: bool, owners: bool = False) -> None:
        self._snapshot, self._upstream, self._owners = snapshot, upstream, owners
        self._timeline = timeline = Timeline(snapshot)
        self.jobs: set[str] = set()
        self.origins: set[int] = set()
        self.name, self._subjects = self._meant(name.strip())
        self.names = timeline.ids({subject.key for subject in self._subjects})
        if upstream:
            self.names = timeline.ever_upstream(self.names)
        if upstream or not self.jobs:
            self.origins |= timeline.makers(self.names)
        self._now = self._reached(snapshot)

    def revisions(self) -> set[int]:
        timeline = self._timeline
        access = timeline.bounds(schema.rules, "name_id", self.names)
        return timeline.touching(self.names, self.origins) | timeline.losses(self.names) | access

    def columns(self, step: Step) -> dict[str, set[str]]:
        """By the id of each dataset that counts in this step."""
        found = defaultdict(set)
        for each in self._now | self._reached(step.before) | self._reached(step.after):
            found[each.key.uuid].add(each.column)
        for side in (step.before, step.after):
            for name, key in side.goes_by({each.key for each in self._now}).items():
                found[key.uuid] |= found[name.uuid]
        return dict(found)

    def keeps(self, change: HistoryChange, columns: dict[str, set[str]]) -> bool:
        """For a change to a dataset. Of a column's, only what can affect it."""
        if (own := columns.get(change.id or "")) is None:
            return change.job in self.jobs
        if _EVERY_COLUMN in own:
            return True
        if change.column is None:
            is_input = change.kind in (Kind.SOURCE_ADDED, Kind.SOURCE_REMOVED)
            is_aside = change.kind is Kind.CURATED and not self._owners
            return not (is_input or is_aside or change.detail in _NO_EFFECT)
        new = change.after if change.kind is Kind.COLUMN_RENAMED else None
        names = {each.lower() for each in (change.column, new) if each}
        return not own.isdisjoint({*names, *(each.partition(".")[0] for each in names)})

    def is_broken_by(self, change: HistoryChange, step: Step) -> bool:
        if not change.breaks:
            return False
        known = step.after.datasets({each.key for each in self._now})
        return not {*self.jobs, *(each.name for each in known.values())}.isdisjoint(change.breaks)

    def keeps_job(self, change: HistoryChange) -> bool:
        """What a job reads and writes is told of a dataset as its own change."""
        is_own = change.job in self.jobs
        return is_own or change.kind in (Kind.SCHEDULE_UPDATED, Kind.STEP_ADDED, Kind.STEP_REMOVED)

    def _reached(self, snapshot: Snapshot) -> set[Subject]:
        found = set(self._subjects)
        known = (
            snapshot.datasets({each.key for each in found}, columns=True) if self._upstream else {}
        )
        goes_by = snapshot.goes_by({each.key for each in found}) if known else {}
        for key, column in (each for each in self._subjects if each.key in goes_by):
            dataset = known[goes_by[key]]
            starts = (
                [c.key for c in dataset.columns if c.name.lower() == column] if column else [""]
            )
            for start in starts:
                spot = Spot(dataset.key, start, Effect.VALUES)
                found |= _subjects(snapshot, [*walk(spot, Tracing(snapshot, bool(column))).depths])
        return found

    def _meant(self, name: str) -> tuple[str, set[Subject]]:
        try:
            return self._dataset(find(self._snapshot, name))
        except NameLookupError as error:
            if not error.message.startswith("No dataset"):
                raise
            unknown = error
        for revision in self._timeline.last_seen(name.partition(" in ")[0])[:_REVISIONS_TRIED]:
            with suppress(NameLookupError):
                return self._dataset(find(self._snapshot.at(revision), name))
        if job := self._job(name):
            return job
        message = f"No dataset, column or job has been named {name}."
        raise NameLookupError(message, unknown.hint, unknown.candidates)

    def _dataset(self, found: Found) -> tuple[str, set[Subject]]:
        subjects = [Subject(found.dataset.key, found.column.name.lower() if found.column else "")]
        for subject in subjects:
            subjects += [
                new for new in set(_renames(self._snapshot, subject)) if new not in subjects
            ]
        return found.name, set(subjects)

    def _job(self, name: str) -> tuple[str, set[Subject]] | None:
        """A pipeline's tasks are part of it. What it writes counts, or `upstream` what it reads."""
        every = self._timeline.job_origins()
        found = best_matches(name, {job: [job[1], job_id(*job)] for job in every})
        if len(found) > 1:
            names = sorted(job_id(*job) for job in found)[:_CANDIDATES_SHOWN]
            message = f"{name} could mean any of these {len(found)} jobs."
            raise NameLookupError(message, "Give more of the name:", names)
        if not found:
            return None
        own = found[0][1]
        tasks = self._timeline.spans(schema.jobs, "parent", [own], "origin_id", "name")
        self.jobs = {own, *(span.row[1] for span in tasks)}
        self.origins = every[found[0]] | {span.row[0] for span in tasks}
        uses = self._timeline.spans(
            schema.uses, "origin_id", self.origins, "name", "name_id", "writes"
        )
        ids = {s.row[1] for s in uses if s.row[0] in self.jobs and (s.row[2] or self._upstream)}
        return own, {Subject(key) for key in self._timeline.keys(ids).values()}


def _subjects(snapshot: Snapshot, spots: list[Spot]) -> set[Subject]:
    """Of a table that gives only its rows no column counts, so it gets one that none has."""
    known = snapshot.datasets({spot.dataset for spot in spots}, columns=True)
    names = {(key, c.key): c.name.lower() for key, each in known.items() for c in each.columns}
    from_column = bool(spots[0].column)
    return {
        Subject(spot.dataset, names.get(spot[:2], spot.column))
        if spot.column or not from_column or spot.effect is Effect.UNKNOWN
        else Subject(spot.dataset, "\0")
        for spot in spots
    }


def _renames(snapshot: Snapshot, subject: Subject) -> Iterator[Subject]:
    """Its other names, from the revisions at which it came or went while another did too."""
    timeline = Timeline(snapshot)
    ids = timeline.ids({subject.key})
    for dataset in snapshot.datasets([subject.key]).values():
        for tie in (each for each in dataset.ties if each.kind == "rename"):
            yield from (Subject(end, subject.column) for end in (tie.minor, tie.major))
    for revision in timeline.turns(ids, subject.column):
        if revision > 1:
            yield from _renamed_in(Step(snapshot.at(revision - 1), snapshot.at(revision)), subject)


def _renamed_in(step: Step, subject: Subject) -> Iterator[Subject]:
    is_kept = subject.key in step.old and subject.key in step.new
    if is_kept and subject.column:
        for change in changes_between(step.before, step.after, [subject.key]):
            pair = {(change.column or "").lower(), (change.after or "").lower()}
            if change.kind is ChangeKind.COLUMN_RENAMED and subject.column in pair:
                yield from (Subject(subject.key, each) for each in pair)
    elif step.added and step.removed:
        keys = {each.name: each.key for each in (*step.added, *step.removed)}
        for change in changes_between(step.before, step.after, [*keys.values()]):
            ends = {keys[name] for name in (change.dataset, change.after) if name and name in keys}
            if change.kind is ChangeKind.DATASET_RENAMED and subject.key in ends:
                yield from (Subject(key, subject.column) for key in ends)
