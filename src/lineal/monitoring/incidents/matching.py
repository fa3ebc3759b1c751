"""Which incident a signal belongs to, from one look to the next."""

from collections.abc import Collection, Sequence

from lineal.model.alerts import AlertKind
from lineal.monitoring.incidents.gathering import FoundCause
from lineal.monitoring.incidents.keeping import log
from lineal.monitoring.incidents.records import Incident, IncidentImpact, IncidentSignal
from lineal.monitoring.incidents.records import IncidentState as State
from lineal.monitoring.signals import Sign

_Mark = tuple[object, ...]


def claimants(cause: FoundCause, known: Sequence[Incident]) -> list[Incident]:
    """The incident that it continues, and then others that turn out to have this cause too.

    A muted one takes no new origin, or it would hide a fault further up.
    """
    origin, marks = _mark(cause.signals[0]), set(map(_mark, cause.signals))
    unresolved = [each for each in known if each.state is not State.RESOLVED]
    holding = [e for e in unresolved if origin in (_mark(s) for s in e.signals if s.ongoing)]
    holding.sort(key=lambda each: _mark(each.signals[0]) != origin)
    live = (each for each in unresolved if each.state is not State.MUTED)
    below = [each for each in live if each.signals[0].ongoing and _mark(each.signals[0]) in marks]
    if holding and holding[0].state is State.MUTED:
        return below[:1] or holding[:1]
    return list({each.id: each for each in (*holding[:1], *below)}.values())


def is_dismissed(cause: FoundCause, known: Sequence[Incident]) -> bool:
    """Whether someone has resolved every one of its signals."""
    closed = (each for each in known if each.state is State.RESOLVED and each.actor)
    old = [signal for each in closed for signal in each.signals if signal.ongoing]
    return all(any(_is_same_occurrence(each, new) for each in old) for new in cause.signals)


def take_in(
    incident: Incident,
    causes: Sequence[FoundCause],
    present: Sequence[IncidentSignal],
    unjudged: Collection[str],
) -> None:
    """A signal lasts while it is found at all, or while its finder fails."""
    old, fresh = incident.signals, [signal for cause in causes for signal in cause.signals]
    before, taken = {_mark(s) for s in old if s.ongoing}, set(map(_mark, fresh))
    anywhere, origin = set(map(_mark, present)), _mark(old[0])
    kept = [each for each in old if _mark(each) not in taken]
    for signal in (each for each in fresh if _mark(each) not in before):
        log(incident, f"Also {signal.place}: {signal.reason}")
    for signal in kept:
        if signal.ongoing and signal.found_by not in unjudged and _mark(signal) not in anywhere:
            signal.ongoing = False
            log(incident, f"Over in {signal.place}: {signal.reason}")
    for cause in (each for each in causes if origin in map(_mark, each.signals[1:])):
        if _mark(first := cause.signals[0]) != origin and _mark(first) not in before:
            origin = _mark(first)
            log(incident, f"Its origin is now {first.place}.")
    incident.signals = sorted([*fresh, *kept], key=lambda each: _mark(each) != origin)
    if causes:
        is_whole = len(causes) == 1 and origin in taken
        for cause in causes:
            incident.impact = cause.impact if is_whole else _both(incident.impact, cause.impact)


def hold_back(
    incident: Incident, present: Sequence[IncidentSignal], unjudged: Collection[str]
) -> None:
    """For one that was resolved by hand. Its signals keep the times that they had then."""
    for own in incident.signals:
        lasts = own.found_by in unjudged or any(_is_same_occurrence(own, s) for s in present)
        own.ongoing &= lasts


def _is_same_occurrence(old: IncidentSignal, new: IncidentSignal) -> bool:
    """Another run that fails, or another write, is a new one."""
    began = new.at if new.sign in (Sign.MANUAL_WRITE, Sign.UNEXPLAINED_CHANGE) else new.since
    is_same_run = old.run_id == new.run_id
    return _mark(old) == _mark(new) and began <= max(old.at, old.since) and is_same_run


def _mark(signal: IncidentSignal) -> _Mark:
    """Each change to what is watched is news of its own."""
    revision = signal.revision if signal.kind is AlertKind.WATCH else None
    return signal.sign, signal.id, (signal.column or "").lower(), signal.job, revision


def _both(one: IncidentImpact, other: IncidentImpact) -> IncidentImpact:
    return IncidentImpact(
        list({each.id: each for each in (*other.datasets, *one.datasets)}.values()),
        list({each.id: each for each in (*other.reports, *one.reports)}.values()),
        sorted({*one.owners, *other.owners}),
        sorted({*one.watchers, *other.watchers}),
        one.truncated or other.truncated,
    )
