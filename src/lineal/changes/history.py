"""Each revision's changes in words, a page at a time."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import lru_cache
from itertools import islice

from lineal.changes.history_access import access_changes
from lineal.changes.history_curation import curation_changes
from lineal.changes.history_jobs import job_changes, source_changes, whole_sources
from lineal.changes.history_records import History, HistoryChange, HistoryEntry, SqlChange
from lineal.changes.history_records import HistoryKind as Kind
from lineal.changes.history_scope import Scope
from lineal.changes.history_sql import sql_changes
from lineal.changes.history_step import Step
from lineal.changes.history_words import dataset_changes, gathered, passed_down
from lineal.graph.paging import page
from lineal.graph.times import when_given
from lineal.model.errors import LinealError
from lineal.model.facts import MANUAL_SOURCE
from lineal.model.severities import Severity
from lineal.store.snapshot import Snapshot

MOST_CHANGES = 200
MOST_TEXTS = 20
_MOST_NAMED = 10
# Beyond this many, the datasets that a new or forgotten source shares with others are not graded.
_MOST_SHARED = 200
# Grading all of a revision also finds what a star brought down from far above.
_MOST_GRADED_WHOLE = 50
# A page ends after this many revisions in a row that turn out to be about something else.
_MOST_PASSED = 300
_UNDOING = re.compile(r"und[oi]|roll(ed )?back|restor", re.IGNORECASE)


def history(
    snapshot: Snapshot,
    name: str | None = None,
    *,
    upstream: bool = False,
    since: int | str | None = None,
    until: int | str | None = None,
    limit: int = 20,
) -> History:
    """What changed, newest first: everywhere, in a dataset, column or job, or `upstream` of it.

    `since` and `until` are revisions or times, and both are included. A limit of 0 is all.
    """
    page(limit, 0)
    if upstream and name is None:
        raise LinealError("Upstream of what?", "Name a dataset, column or job.")
    scope = None if name is None else Scope(snapshot, name, upstream)
    return history_in(snapshot, scope, _period(snapshot, since, until), limit)


def history_in(
    snapshot: Snapshot, scope: Scope | None, numbers: Sequence[int], limit: int
) -> History:
    """`numbers` are the revisions to look at, newest first."""
    if scope:
        numbers = sorted((n for n in scope.revisions() if n in numbers), reverse=True)
    found, passed = History(scope.name if scope else None, [], None, snapshot.revision), 0
    at = lru_cache(maxsize=3)(snapshot.at)
    for number in numbers:
        if limit and (len(found.entries) == limit or passed == _MOST_PASSED):
            found.next = number
            break
        entry = _entry(at(number - 1), at(number), scope)
        found.entries += [entry] if entry else []
        passed = 0 if entry else passed + 1
    return found


def _period(snapshot: Snapshot, since: int | str | None, until: int | str | None) -> range:
    first = 1 if since is None else when_given(since, start=True)
    last = snapshot.revision if until is None else when_given(until)
    if not isinstance(first, int):
        first = snapshot.revision_at(first - timedelta(microseconds=1)) + 1
    last = min(last, snapshot.revision) if isinstance(last, int) else snapshot.revision_at(last)
    return range(last, max(first, 1) - 1, -1)


def _entry(before: Snapshot, after: Snapshot, scope: Scope | None) -> HistoryEntry | None:
    step = Step(before, after, scope.names, scope.origins) if scope else Step(before, after)
    changes, origins = _of_scope(step, scope) if scope else _of_all(step)
    if scope and not changes:
        return None
    revision = after.revision_record(after.revision)
    if _UNDOING.match(revision.summary):
        changes.insert(0, HistoryChange(Kind.ROLLED_BACK, _sentence(revision.summary)))
    elif not changes and any(each.source == MANUAL_SOURCE for each in step.origins.values()):
        changes.append(HistoryChange(Kind.CURATED, _sentence(revision.summary)))
    else:
        changes += _returns(step, origins[:MOST_TEXTS])
    changes.sort(key=lambda change: (not _is_headline(change), -change.severity.rank))
    worst = max((each.severity for each in changes), key=lambda s: s.rank, default=Severity.SAFE)
    shown = changes[:MOST_CHANGES]
    return HistoryEntry(*revision, worst, shown, len(changes) - len(shown), texts(step, origins))


def _is_headline(change: HistoryChange) -> bool:
    return change.kind is Kind.ROLLED_BACK or change.source is not None


def _of_all(step: Step) -> tuple[list[HistoryChange], list[int]]:
    """With the origins whose texts are worth showing. A whole source is one line."""
    whole = whole_sources(step)
    origins = [n for n, origin in step.origins.items() if origin.source not in whole]
    changes = list(source_changes(step, whole, None))
    if whole and not origins and (not step.before.revision or len(step.keys) > _MOST_SHARED):
        return changes, []
    found = [*dataset_changes(step, None), *job_changes(step, origins)]
    found += [*curation_changes(step, step.keys), *access_changes(step)]
    if whole and not origins:
        kept = {key.uuid for key in step.old.keys() & step.new.keys()}
        found = [each for each in found if each.id in kept or each.breaks]
    return changes + gathered(found, _MOST_NAMED), origins


def _of_scope(step: Step, scope: Scope) -> tuple[list[HistoryChange], list[int]]:
    columns = scope.columns(step)
    keys = {key for key in step.keys if key.uuid in columns}
    graded = None if step.changes_at_most(_MOST_GRADED_WHOLE) else keys & step.old.keys()
    found = [*dataset_changes(step, graded), *curation_changes(step, keys)]
    found += passed_down(step, keys, found)
    found += access_changes(step, columns)
    changes = [c for c in found if scope.keeps(c, columns) or scope.is_broken_by(c, step)]
    made = {n: {each.key.uuid for each in own} for n, own in step.outputs(step.origins).items()}
    origins = [n for n in made if scope.jobs or not made[n].isdisjoint(columns)]
    changes += (each for each in job_changes(step, origins) if scope.keeps_job(each))
    sources = {origin.source for origin in step.timeline.origins(scope.origins).values()}
    changes += source_changes(step, {}, sources)
    changed = {change.id for change in changes}
    origins = [n for n in origins if None in changed or not made[n].isdisjoint(changed)]
    return gathered(changes, _MOST_NAMED), origins


def _returns(step: Step, origins: list[int]) -> Iterator[HistoryChange]:
    """A file or view that was put back, by `rollback` or by hand."""
    for number, (origin, old, new) in step.rewrites(origins).items():
        is_scanned = old and not origin.source.startswith("(")
        if is_scanned and new and (earlier := step.timeline.same_as(number, new)):
            message = f"{origin.key} is back to what it was at revision {earlier}."
            yield HistoryChange(Kind.ROLLED_BACK, message, source=origin.source, after=str(earlier))


def texts(step: Step, origins: list[int]) -> list[SqlChange]:
    return list(islice(sql_changes(step, origins), MOST_TEXTS))


def _sentence(summary: str) -> str:
    return f"{summary[:1].upper()}{summary[1:].rstrip('.')}."
