"""From when to when each place held the data. In doubt, it did."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lineal.governance.exposure.activity import Activity, Write
from lineal.governance.exposure.periods import LATEST, SECOND, Period, hull
from lineal.governance.exposure.records import Certainty
from lineal.governance.exposure.spreading import Place, Places
from lineal.model.names import DatasetKey

# Clocks differ, and a log can be exact only to the second.
_SLACK = 2 * SECOND
_LIKELIEST_FIRST: list[Certainty] = ["confirmed", "possible", "unlikely"]


class Stay(NamedTuple):
    """It may have held the data during `maybe`, and is known to have during `sure`.

    `behind` are the places that a run may name when it reads this one.
    """

    certainty: Certainty
    maybe: Period | None
    sure: Period | None = None
    received: Write | None = None
    rebuilt: Write | None = None
    behind: frozenset[DatasetKey] = frozenset()

    def up_to(self, end: int) -> "Stay":
        sure = self.sure and self.sure.up_to(end)
        certainty = "possible" if self.sure and not sure else self.certainty
        maybe = self.maybe and self.maybe.up_to(end)
        return self._replace(certainty=certainty, maybe=maybe, sure=sure)


def stays(
    places: Places, activity: Activity, period: Period, history: dict[str, list[Period]]
) -> dict[DatasetKey, Stay]:
    found: dict[DatasetKey, Stay] = {}
    for key in _inputs_first(places):
        place = places[key]
        # In a cycle, what is still to come may hand the data back at any time.
        every = (
            found.get(
                source, Stay("possible", Period(period.start), behind=frozenset([source]))
            ).up_to(ended)
            for source, ended in place.feeds.items()
        )
        inputs = [each for each in every if each.maybe]
        if inputs and place.is_stored:
            inputs = [_copied(place, inputs, activity, history.get(key.namespace, []))]
        if not place.depth:
            inputs.append(Stay("confirmed", period, period))
        stay = _united(inputs)
        found[key] = stay._replace(behind=stay.behind | {key})
    return found


def _inputs_first(places: Places) -> Iterator[DatasetKey]:
    """A cycle is entered at its nearest place."""
    waiting = {key: len(place.feeds) for key, place in places.items()}
    onward = defaultdict(list)
    for key, place in places.items():
        for source in place.feeds:
            onward[source].append(key)
    for ready in [[k for k, count in waiting.items() if not count], *([k] for k in places)]:
        while ready:
            if waiting.pop(key := ready.pop(), None) is not None:
                yield key
                for target in (each for each in onward[key] if each in waiting):
                    waiting[target] -= 1
                    ready += [] if waiting[target] else [target]


def _united(every: list[Stay]) -> Stay:
    if len(every) < 2:
        return every[0] if every else Stay("unlikely", None)
    sure = [each.sure for each in every if each.sure]
    return Stay(
        min((each.certainty for each in every), key=_LIKELIEST_FIRST.index),
        hull([each.maybe for each in every if each.maybe]),
        hull(sure) if sure else None,
        behind=frozenset().union(*(each.behind for each in every)),
    )


def _copied(place: Place, inputs: list[Stay], activity: Activity, logged: list[Period]) -> Stay:
    key, offered = place.dataset.key, _united(inputs)
    assert offered.maybe
    writes = activity.writes.get(key, [])
    fitting = [w for w in writes if any(_may_have_read(w, each) for each in inputs)]
    proof = next((w for w in fitting if any(_has_read(w, each) for each in inputs)), None)
    # Unless writes were on record by then, an unrecorded one may have come first.
    is_recorded = bool(writes) and (
        writes[0].period.end < offered.maybe.start
        or any(each.start <= offered.maybe.start <= each.end for each in logged if writes[0].shape)
    )
    start = max(fitting[0].period.start, offered.maybe.start) if fitting else offered.maybe.start
    last = max([offered.maybe.end, *(w.period.end for w in fitting if w.period.end != LATEST)])
    later = (w for w in writes if w.period.start > last)
    rebuilt = next((w for w in later if activity.replaces(w, key)), None)
    end = rebuilt.period.end if rebuilt else LATEST
    maybe = Period(start if is_recorded else offered.maybe.start, end)
    if proof:
        sure = Period(proof.period.end, rebuilt.period.start if rebuilt else LATEST)
        return Stay("confirmed", maybe, sure, proof, rebuilt)
    is_passed_by = is_recorded and not fitting and _is_known(offered.maybe, writes[-1], logged)
    certainty: Certainty = (
        "unlikely" if is_passed_by or offered.certainty == "unlikely" else "possible"
    )
    return Stay(certainty, maybe, None, next(iter(fitting), None), rebuilt)


def _is_known(period: Period, last: Write, logged: list[Period]) -> bool:
    """Whether a place's writes were still being recorded when the period ended."""
    is_covered = any(each.start <= period.start and period.end <= each.end for each in logged)
    return last.period.start > period.end or (last.shape is not None and is_covered)


def _names(write: Write, source: Stay) -> bool:
    return write.reads is None or not write.reads.isdisjoint(source.behind)


def _may_have_read(write: Write, source: Stay) -> bool:
    return source.maybe is not None and write.period.meets(source.maybe) and _names(write, source)


def _has_read(write: Write, source: Stay) -> bool:
    """It began while its input held the data, or is itself the run that brought them there."""
    if not (write.done and source.sure and _names(write, source)):
        return False
    is_same = (
        write.run is not None and source.received is not None and source.received.run == write.run
    )
    return is_same or source.sure.start - _SLACK <= write.period.start <= source.sure.end
