"""Who read a place while it held the data, by query history and by runs."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from lineal.governance.exposure.activity import Activity
from lineal.governance.exposure.one_record import IN_LOG, IN_RUN, OneRecord
from lineal.governance.exposure.periods import EARLIEST, LATEST, SECOND, Period
from lineal.governance.exposure.records import Arrives, ExposedRead, ExposedReader
from lineal.governance.exposure.spreading import Places, strongest
from lineal.governance.exposure.timeline import Stay
from lineal.graph.authorship import Authorship
from lineal.graph.readership import UNKNOWN, Readership, ran, shape_of
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.model.queries import Basis, Tally, Touch, TouchRole
from lineal.model.runs import time_of
from lineal.model.served import CLAIMED, SIGNED_IN
from lineal.model.virtual import NAMESPACE
from lineal.store.snapshot import Snapshot

Group = Literal["readers", "indirect", "jobs", "failed"]
_SIGNED_IN = {SIGNED_IN: True, CLAIMED: False}


class Reading(NamedTuple):
    """Like reads by one reader. Another origin of reads only has to give these.

    Two values of `basis` can be records of the same reads, so they never add up.
    """

    name: str
    origin: str
    columns: dict[DatasetKey, set[str]]
    reads: int
    period: Period
    is_sure: bool
    is_failure: bool = False
    tool: str = ""
    job: str = ""
    basis: str = ""
    signed_in: bool | None = None
    # Why it is not known whether they drew on the record that was asked for.
    doubt: str = ""


def logged_readings(
    snapshot: Snapshot,
    places: Places,
    stays: dict[DatasetKey, Stay],
    activity: Activity,
    record: OneRecord | None = None,
) -> Iterator[Reading]:
    touched = {
        number: own
        for number, read in activity.columns_read.items()
        if (own := {k: c for k, c in read.items() if stays[k].maybe and places[k].effect_on(c)})
    }
    callers, shapes = snapshot.queries.callers(), snapshot.queries.shapes(touched)
    counted = {n for n, caller in callers.items() if caller.basis is Basis.COUNTED}
    found = [*_tallies(snapshot, touched, stays, callers.keys() - counted, record)]
    if counted:
        later = _up_to_next(stays, snapshot.queries.times_of(counted))
        totals = _tallies(snapshot, touched, later, counted)
        found += [(*each[:3], IN_LOG if record else "") for each in totals]
    authorship, writes = Authorship(snapshot), _writes(snapshot, touched)
    for tally, keys, sure, doubt in (each for each in found if each[0].shape_id in shapes):
        number, caller = tally.shape_id, callers[tally.caller_id]
        job = authorship.job_of(number, shapes[number], caller, writes[number], tally.first)
        columns = {key: touched[number][key] for key in keys}
        is_known = (key for key in sure if places[key].effect_on(columns[key]) != "unknown")
        is_sure = any(is_known) and not (shapes[number].unconfirmed or doubt)
        signed_in = _SIGNED_IN.get(caller.source)
        origin = "queries" if signed_in is None else "gateway"
        for count, is_failure in ((ran(tally), False), (tally.failed, True)):
            if count and not (record and is_failure and signed_in is None):
                yield Reading(
                    *(caller.user or UNKNOWN, origin, columns, count),
                    *(_times(tally, is_failure), is_sure, is_failure and not record),
                    *(caller.application, job or "", caller.basis),
                    signed_in=signed_in,
                    doubt=doubt,
                )


def _times(tally: Tally, is_failure: bool) -> Period:
    is_exact = not is_failure and tally.succeeded == ran(tally)
    return Period(tally.first, tally.took if is_exact else tally.last)


def _writes(snapshot: Snapshot, shapes: Collection[int]) -> dict[int, list[Touch]]:
    found = defaultdict(list)
    for touch in snapshot.touches_by(shapes):
        if touch.role is TouchRole.WRITE:
            found[shape_of(touch)].append(touch)
    return found


def _up_to_next(stays: dict[DatasetKey, Stay], times: list[int]) -> dict[DatasetKey, Stay]:
    """A total is dated by the scan that read it, and holds what ran since the one before."""
    # The totals of one scan are microseconds apart.
    scans = [one for one, after in pairwise([*times, LATEST]) if after - one > SECOND // 100]

    def longer(period: Period) -> Period:
        following = bisect_left(scans, period.end)
        end = scans[following] if following < len(scans) else LATEST
        return Period(period.start, end)

    return {k: Stay(s.certainty, s.maybe and longer(s.maybe)) for k, s in stays.items()}


def _tallies(
    snapshot: Snapshot,
    touched: dict[int, dict[DatasetKey, set[str]]],
    stays: dict[DatasetKey, Stay],
    callers: Collection[int],
    record: OneRecord | None = None,
) -> Iterator[tuple[Tally, list[DatasetKey], list[DatasetKey], str]]:
    """Each shape's time is cut where one of its places changes, so no query counts twice.

    A tally comes with the places that may have held the data then, those that did, and the doubt
    whether it drew on the `record`.
    """
    pieces: dict[Period, dict[int, list[DatasetKey]]] = defaultdict(dict)
    for number, read in touched.items():
        periods = [p for key in read for p in (stays[key].maybe, stays[key].sure) if p]
        cuts = sorted({cut for p in periods for cut in (p.start, p.end + 1)})
        for piece in (Period(start, end - 1) for start, end in pairwise(cuts)):
            if keys := [key for key in read if _meets(stays[key].maybe, piece)]:
                pieces[piece][number] = keys
    undated = snapshot.queries.undated(touched)
    for piece, shapes in pieces.items():
        if record:
            tallies = [*record.tallies(shapes, *piece.bounds)]
        else:
            tallies = [(each, "") for each in snapshot.queries.tallies(shapes, *piece.bounds)]
        if piece.start != EARLIEST:
            own = (
                t for t in undated if t.shape_id in shapes and piece.start <= t.last <= piece.end
            )
            tallies += [(each, IN_LOG if record else "") for each in own]
        for tally, doubt in tallies:
            if tally.caller_id in callers:
                keys = shapes[tally.shape_id]
                yield tally, keys, [key for key in keys if _meets(stays[key].sure, piece)], doubt


def _meets(period: Period | None, other: Period) -> bool:
    return period is not None and period.meets(other)


def run_readings(
    places: Places, stays: dict[DatasetKey, Stay], activity: Activity, of_record: bool = False
) -> Iterator[Reading]:
    """A run does not say which columns or rows it read."""
    doubt = IN_RUN if of_record else ""
    for run, written in activity.runs:
        if keys := [key for key in run.reads or () if _meets(stays[key].maybe, run.period)]:
            began = Period(run.period.start, run.period.start)
            is_traced = any(places[key].effect != "unknown" for key in written)
            sure = (key for key in keys if is_traced or places[key].effects.get("") == "values")
            is_sure = run.done and any(_meets(stays[key].sure, began) for key in sure)
            columns = {key: {ANY_COLUMN} for key in keys}
            yield Reading(
                run.by, "runs", columns, 1, began, is_sure and not doubt, job=run.by, doubt=doubt
            )


def readers_of(
    snapshot: Snapshot, places: Places, readings: Iterable[Reading]
) -> dict[Group, list[ExposedReader]]:
    grouped: dict[tuple[Group, str, str, str, bool | None], list[Reading]] = defaultdict(list)
    for each in readings:
        people: Group = "indirect" if _effect(places, each) == "rows" else "readers"
        group: Group = "failed" if each.is_failure else "jobs" if each.job else people
        system = NAMESPACE if each.origin == "gateway" else min(each.columns).namespace
        grouped[group, each.name, system, each.origin, each.signed_in].append(each)
    teams = Readership(snapshot, (), None)
    found: dict[Group, list[ExposedReader]] = defaultdict(list)
    for (group, name, system, origin, signed_in), own in grouped.items():
        counted = _fullest(own)
        reader = ExposedReader(
            *(name, system, origin, strongest(_effect(places, each) for each in own)),
            reads=sum(each.reads for each in counted),
            confirmed=sum(each.reads for each in counted if each.is_sure),
            first=time_of(min(each.period.start for each in own)),
            last=time_of(max(each.period.end for each in own)),
            datasets=_what(places, own),
            teams=teams.groups_of("team", name),
            tools=sorted({each.tool for each in own} - {""}),
            jobs=sorted({each.job for each in own} - {""}),
            signed_in=signed_in,
            doubts=sorted({each.doubt for each in own} - {""}),
        )
        found[group].append(reader)
    for readers in found.values():
        readers.sort(key=lambda each: (-each.reads, each.name, each.system))
    return found


def _effect(places: Places, reading: Reading) -> Arrives:
    return strongest(places[k].effect_on(own) or "rows" for k, own in reading.columns.items())


def _fullest(readings: list[Reading]) -> list[Reading]:
    counts: Counter[str] = Counter()
    for each in readings:
        counts[each.basis] += each.reads
    best = max(sorted(counts, reverse=True), key=counts.__getitem__)
    return [each for each in readings if each.basis == best]


def _what(places: Places, readings: list[Reading]) -> list[ExposedRead]:
    by_place = defaultdict(list)
    for each in readings:
        for key in each.columns:
            by_place[key].append(each)
    found = []
    for key, own in by_place.items():
        place, read = places[key], {column for each in own for column in each.columns[key]}
        is_whole = place.effects.get("", "rows") != "rows"
        exposed = read - {ANY_COLUMN} if is_whole else read & place.effects.keys()
        count = sum(each.reads for each in _fullest(own))
        found.append(ExposedRead(place.dataset.name, key.uuid, place.column_names(exposed), count))
    return sorted(found, key=lambda each: (-each.reads, each.name))
