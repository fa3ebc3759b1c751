"""Logged writes that are not the work of a dataset's usual writers."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from itertools import islice

from lineal.graph.query_history import QueryRecord, history
from lineal.graph.readership import shape_of
from lineal.model.names import DatasetKey
from lineal.model.queries import Outcome, TouchRole, Verb
from lineal.model.runs import microseconds
from lineal.monitoring.forecasts import DAY
from lineal.monitoring.runs.jobs import ReportedJobs
from lineal.monitoring.signals import Sign, Signal
from lineal.monitoring.wording import moment
from lineal.store.snapshot import Snapshot

_MOST_READ, _MOST_SHOWN = 2_000, 3
_CHANGING_ROWS = (Verb.INSERT, Verb.UPDATE, Verb.DELETE, Verb.MERGE, Verb.TRUNCATE, Verb.LOAD)
# A user's statement is a habit after a few times over more than a day, or very many.
_FEW, _MANY = 3, 100


def writing_shapes(
    snapshot: Snapshot, keys: Collection[DatasetKey] | None
) -> dict[int, dict[DatasetKey, set[str]]]:
    """With the columns that each sets."""
    found: dict[int, dict[DatasetKey, set[str]]] = defaultdict(lambda: defaultdict(set))
    for touch in snapshot.touches(keys):
        if touch.role is TouchRole.WRITE:
            found[shape_of(touch)][touch.dataset].update(filter(None, [touch.column]))
    return found


def logged_writes(
    snapshot: Snapshot,
    shapes: Collection[int],
    period: tuple[int, int],
    callers: Collection[int] | None = None,
) -> list[QueryRecord]:
    """Those that took effect, newest first."""
    with closing(history(snapshot, shapes, callers, [Outcome.SUCCEEDED], period, False)) as every:
        return list(islice(every, _MOST_READ))


def told(snapshot: Snapshot, records: Sequence[QueryRecord]) -> list[str]:
    """Without literals, even where the scan kept them, since alerts leave the store."""
    shapes = snapshot.queries.shapes({int(each.shape, 16) for each in records})
    return [
        f"{each.user or 'Someone'}{f' ({each.application})' if each.application else ''} at "
        f"{moment(microseconds(each.time))}{'' if each.rows is None else f', {each.rows:,} rows'}: "
        + " ".join(shapes[int(each.shape, 16)].text.split())[:300]
        for each in records
    ]


def manual_writes(
    jobs: ReportedJobs, keys: Collection[DatasetKey] | None, since: int
) -> Iterator[Signal]:
    """Only a stranger to a table that has a usual writer is worth an alert."""
    snapshot = jobs.snapshot
    if not (written := writing_shapes(snapshot, keys)):
        return
    callers, tallies = snapshot.queries.callers(), snapshot.queries.tallies(written)
    tallies = [each for each in tallies if each.caller_id in callers]
    habits = {
        (each.shape_id, callers[each.caller_id].user)
        for each in tallies
        if each.succeeded >= (_FEW if each.last - each.first > DAY else _MANY)
    }
    rare = [each for each in tallies if (each.shape_id, callers[each.caller_id].user) not in habits]
    usual: dict[DatasetKey, set[str]] = defaultdict(set)
    for shape, user in habits:
        for key in written[shape]:
            usual[key].add(user)
    found: dict[tuple[DatasetKey, str, str], list[QueryRecord]] = defaultdict(list)
    shapes, strangers = {each.shape_id for each in rare}, {each.caller_id for each in rare}
    for record in logged_writes(snapshot, shapes, (since, jobs.now), strangers):
        shape, user = int(record.shape, 16), record.user or ""
        if record.manual and record.verb in _CHANGING_ROWS and (shape, user) not in habits:
            for key, columns in written[shape].items():
                for column in sorted(columns) if record.verb == Verb.UPDATE and columns else [""]:
                    found[key, column, user].append(record)
    for (key, column, user), records in found.items():
        is_kept = bool(
            usual[key] or jobs.touching([key]) or snapshot.dataset_edges("target", [key])
        )
        is_stranger = user not in usual[key]
        verbs = " and ".join(dict.fromkeys(each.verb.upper() for each in reversed(records)))
        times = "" if len(records) == 1 else f", {len(records):,} times"
        how = "by hand" if is_stranger else "in a statement that it does not usually run"
        yield Signal(
            *(Sign.MANUAL_WRITE, key, column, f"{user or 'Someone'} ran {verbs} {how}{times}."),
            *(microseconds(records[-1].time), microseconds(records[0].time)),
            alarming=is_stranger and is_kept,
            strength=0.85 if is_stranger else 0.6,
            evidence=told(snapshot, records[:_MOST_SHOWN]),
        )
