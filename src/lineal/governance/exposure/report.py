"""Who received, read or can read the data of a source that was compromised or wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from lineal.governance.exposure.access import access_to
from lineal.governance.exposure.activity import Activity
from lineal.governance.exposure.coverage import history_by_system, history_gaps
from lineal.governance.exposure.describing import described
from lineal.governance.exposure.notices import notices_for
from lineal.governance.exposure.one_record import Key, OneRecord
from lineal.governance.exposure.periods import Period, hull, period_given
from lineal.governance.exposure.readers import Reading, logged_readings, readers_of, run_readings
from lineal.governance.exposure.records import (
    ExposedPlace,
    ExposedReader,
    ExposedRecord,
    ExposedSystem,
    Exposure,
)
from lineal.governance.exposure.spreading import Places, spread
from lineal.governance.exposure.timeline import Stay, stays
from lineal.governance.gaps import Gap, cut_short, gaps_around, pruned_history, reading_functions
from lineal.graph.lookup import find
from lineal.graph.walk import DEFAULT_LIMIT, Spot
from lineal.model.edges import Effect
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import DatasetKey, nested_name
from lineal.model.phrases import some_of
from lineal.model.virtual import NAMESPACE
from lineal.store.snapshot import Snapshot


class _Subject(NamedTuple):
    starts: list[Spot]
    name: str
    column: str | None = None
    id: str | None = None


def exposure(
    snapshot: Snapshot,
    name: str,
    *,
    since: str | None = None,
    until: str | None = None,
    limit: int = DEFAULT_LIMIT,
    record: Key | None = None,
) -> Exposure:
    """Which systems received a source's data, who read any of it, and who is able to.

    `name` is a dataset, a column, a namespace or a scanned source, which was compromised or wrong
    from `since` to `until`: ISO 8601, a revision, or how long ago. Nothing is sent or revoked.
    `record` is the key of one row of a tracked dataset, to ask who saw that row.
    """
    subject, period = _subject(snapshot, name), period_given(snapshot, since, until)
    places, is_cut = spread(snapshot, subject.starts, period, limit)
    activity = Activity(snapshot, places, period)
    history = history_by_system(snapshot, activity)
    held = stays(places, activity, period, history)
    one = None if record is None else OneRecord(snapshot, places, _one_dataset(subject), record)
    readings = [*logged_readings(snapshot, places, held, activity, one)]
    readings += run_readings(places, held, activity, one is not None)
    readers = readers_of(snapshot, places, readings)
    access = access_to(snapshot, places, held, readers["jobs"])
    records = described(snapshot, places, held)
    gaps = [
        *([cut_short(limit)] if is_cut else []),
        *(one.gaps() if one else ()),
        *_history_gaps(places, held, history),
        *pruned_history(snapshot, period.bounds[0]),
        *_unscanned(snapshot, period),
        *_undated(records),
        *access.gaps,
        *reading_functions(snapshot, places, lambda key, column: places[key].gives(column)),
        *gaps_around(snapshot, places, "downstream"),
    ]
    result = Exposure(
        *(subject.name, subject.column, subject.id),
        *period.times,
        _systems(records, history),
        *(readers["readers"], readers["indirect"], readers["jobs"], readers["failed"]),
        *(access.able, access.revocations),
        notices=[],
        gaps=gaps,
        revision=snapshot.revision,
        made=datetime.now(UTC),
        record=_who_saw(snapshot, places, one, readings) if one else None,
    )
    result.notices = notices_for(result)
    return result


def _one_dataset(subject: _Subject) -> DatasetKey:
    if subject.id is None:
        raise LinealError("A record is a row of one dataset.", "Name that dataset.")
    return subject.starts[0].dataset


def _who_saw(
    snapshot: Snapshot, places: Places, record: OneRecord, readings: list[Reading]
) -> ExposedRecord:
    def readers(own: Iterable[Reading]) -> list[ExposedReader]:
        return [each for group in readers_of(snapshot, places, own).values() for each in group]

    certain = readers(each for each in readings if not each.doubt)
    known = {(each.name, each.signed_in) for each in certain}
    possible = readers(each for each in readings if (each.name, each.signed_in) not in known)
    tracked = record.tracked if record.columns else None
    return ExposedRecord(record.key, record.columns, certain, possible, record.ruled_out, tracked)


def _subject(snapshot: Snapshot, name: str) -> _Subject:
    try:
        dataset, column, path = find(snapshot, name)
    except NameLookupError as error:
        if error.message.startswith("No dataset") and (keys := _all_in(snapshot, name.strip())):
            return _Subject([Spot(key, "", Effect.VALUES) for key in keys], name.strip())
        raise
    start = Spot(dataset.key, column.key if column else "", Effect.VALUES, path)
    shown = nested_name(column.name, path) if column else None
    return _Subject([start], dataset.name, shown, dataset.key.uuid)


def _all_in(snapshot: Snapshot, name: str) -> list[DatasetKey]:
    """The datasets of a namespace, or those that a source defines."""
    keys = [key for key in snapshot.datasets() if key.namespace == name.rstrip("/")]
    if not keys and name in snapshot.sources():
        claims = snapshot.claims()
        keys = [key for key, origin, claim in claims if origin.source == name and claim.authority]
    return sorted(set(keys))


def _systems(
    records: dict[DatasetKey, ExposedPlace], history: dict[str, list[Period]]
) -> list[ExposedSystem]:
    grouped = defaultdict(list)
    for key, place in sorted(records.items(), key=lambda each: (each[1].depth, each[1].name)):
        grouped[key.namespace].append(place)
    return [
        ExposedSystem(name, own, *(hull(history[name]) if history.get(name) else Period()).times)
        for name, own in grouped.items()
    ]


def _history_gaps(
    places: Places, held: dict[DatasetKey, Stay], history: dict[str, list[Period]]
) -> Iterator[Gap]:
    periods = defaultdict(list)
    for key, stay in held.items():
        if stay.maybe and places[key].dataset.attributes.get("materialized") != "ephemeral":
            periods[key.namespace].append(stay.maybe)
    # Every query of a virtual dataset is recorded.
    periods.pop(NAMESPACE, None)
    for system, own in sorted(periods.items()):
        yield from history_gaps(system, hull(own), history.get(system, []))


def _unscanned(snapshot: Snapshot, period: Period) -> Iterator[Gap]:
    if (until := period.times[1]) and not snapshot.revision_at(until):
        message = "The period ended before the first scan, so later lineage stands in for its own."
        yield Gap("later-lineage", message, "Check which views and jobs existed then.")


def _undated(records: dict[DatasetKey, ExposedPlace]) -> Iterator[Gap]:
    copies = [each for each in records.values() if each.stored and each.depth]
    if names := sorted(e.name for e in copies if not e.received and e.certainty == "possible"):
        message = f"No run or logged write shows whether the data reached {some_of(names)}."
        yield Gap("no-writes-known", message, "Send the runs' events, or scan the query log.")
