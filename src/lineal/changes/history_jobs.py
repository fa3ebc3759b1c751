"""One revision's changes to jobs, schedules and whole sources."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from lineal.changes.history_records import HistoryChange
from lineal.changes.history_records import HistoryKind as Kind
from lineal.changes.history_step import Step
from lineal.changes.sides import Side
from lineal.model.facts import EVENTS_SOURCE, MANUAL_SOURCE, VIRTUAL_SOURCE
from lineal.model.names import OriginId
from lineal.model.phrases import counted
from lineal.model.queries import QUERIES_SOURCE
from lineal.sql.limits import with_deep_stack
from lineal.sql.logic.wording import plain_words
from lineal.store import schema
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import Timeline


def whole_sources(step: Step) -> dict[str, Kind]:
    """Those that were scanned for the first time, or forgotten."""
    names = {origin.source for origin in step.origins.values()}
    found = {}
    for name in sorted(names - {MANUAL_SOURCE, EVENTS_SOURCE, QUERIES_SOURCE, VIRTUAL_SOURCE}):
        was, is_now = (Timeline(side).has_origins(name) for side in (step.before, step.after))
        if was != is_now:
            found[name] = Kind.SOURCE_ADDED if is_now else Kind.SOURCE_REMOVED
    return found


def source_changes(
    step: Step, whole: dict[str, Kind], wanted: Collection[str] | None
) -> Iterator[HistoryChange]:
    for name, kind in whole.items():
        side, verb = (
            (step.after, "added") if kind is Kind.SOURCE_ADDED else (step.before, "removed")
        )
        count = side.named_by([name])
        message = f"Source {verb}, with {counted(count, 'dataset')}."
        yield HistoryChange(kind, message, source=name)
    old, new = Timeline(step.before).schedules(), step.timeline.schedules()
    for name in sorted(old.keys() & new.keys()):
        if old[name] != new[name] and (wanted is None or name in wanted):
            yield _rescheduled(old[name], new[name], source=name)


def _rescheduled(old: str, new: str, **subject: Any) -> HistoryChange:
    words = f"updated from {old} to {new}" if old and new else f"set to {new}"
    message = f"Schedule {words}." if new else f"Schedule removed. It was {old}."
    return HistoryChange(
        Kind.SCHEDULE_UPDATED, message, before=old or None, after=new or None, **subject
    )


def job_changes(step: Step, origins: Collection[int]) -> Iterator[HistoryChange]:
    """A dbt model's job is told as its dataset."""
    old, new = (
        {(row[6], row[1]): row[0] for row in rows if not _is_dataset(step, row)}
        for rows in step.rows(schema.jobs, origins)
    )
    for namespace, name in sorted(old.keys() ^ new.keys()):
        is_new = (namespace, name) in new
        kind, words = (
            (Kind.STEP_ADDED, "New job.") if is_new else (Kind.STEP_REMOVED, "The job is gone.")
        )
        yield HistoryChange(kind, words, job=name)
    if scanned := {step.origins[new[job]] for job in old.keys() & new.keys() if not job[0]}:
        for name in with_deep_stack(lambda: _rewritten(step, scanned)):
            yield HistoryChange(Kind.TRANSFORMATION_MODIFIED, "Its SQL changed.", job=name)
    kept = {new[job]: job[1] for job in old.keys() & new.keys() if job[0] and old[job] == new[job]}
    yield from _reported(
        step, {n: job for n, job in kept.items() if step.origins[n].source == EVENTS_SOURCE}
    )


def _rewritten(step: Step, origins: set[OriginId]) -> list[str]:
    """The procedures and functions whose words differ."""
    old, new = (
        {
            routine.name: plain_words(routine.text)
            for origin in origins
            for routine in Side(side, step.after, origins, {}).studied(origin).facts.routines
        }
        for side in (step.before, step.after)
    )
    return sorted(name for name in old.keys() & new.keys() if old[name] != new[name])


def _is_dataset(step: Step, row: Any) -> bool:
    return bool(
        row[1] == step.origins[row[0]].key and row[1].startswith(("model.", "snapshot.", "seed."))
    )


def _reported(step: Step, jobs: dict[int, str]) -> Iterator[HistoryChange]:
    old_reads, new_reads = (_reads(side, jobs) for side in (step.before, step.after))
    for number, rewrite in step.rewrites(jobs).items():
        name = jobs[number]
        old, new = (each.content["job"] for each in rewrite.definitions if each)
        if old.get("schedule") != new.get("schedule"):
            yield _rescheduled(old.get("schedule", ""), new.get("schedule", ""), job=name)
        if old.get("owners") != new.get("owners"):
            owners = ", ".join(new.get("owners", ()))
            words = f'Owner set to "{owners}".' if owners else "Owner removed."
            yield HistoryChange(Kind.CURATED, words, job=name, after=owners or None)
        if old.get("sql") != new.get("sql"):
            yield HistoryChange(Kind.TRANSFORMATION_MODIFIED, "Its SQL changed.", job=name)
        for each, writes in sorted(new_reads[number] - old_reads[number]):
            kind = Kind.TRANSFORMATION_MODIFIED if writes else Kind.SOURCE_ADDED
            yield HistoryChange(kind, f"Now {_verb(writes)} {each}.", job=name, after=each)
        for each, writes in sorted(old_reads[number] - new_reads[number]):
            kind = Kind.TRANSFORMATION_MODIFIED if writes else Kind.SOURCE_REMOVED
            yield HistoryChange(kind, f"No longer {_verb(writes)} {each}.", job=name, before=each)


def _verb(writes: bool) -> str:
    return "writes" if writes else "reads"


def _reads(snapshot: Snapshot, origins: Collection[int]) -> dict[int, set[tuple[str, bool]]]:
    rows = [r for r in snapshot.tables.where_in(schema.uses, "origin_id", origins) if r[1] == "job"]
    keys = Timeline(snapshot).keys({row[3] for row in rows})
    found = defaultdict(set)
    for row in rows:
        found[row[0]].add((keys[row[3]].name, bool(row[5])))
    return found
