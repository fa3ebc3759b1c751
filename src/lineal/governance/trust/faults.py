"""Is anything known to be wrong with the data on the way, or was it changed by hand."""

from collections.abc import Iterator

from lineal.governance.trust.inquiry import RECENT_DAYS, Inquiry
from lineal.governance.trust.origins import is_kept_by_hand
from lineal.governance.trust.records import TrustAnswer, TrustFinding, TrustState
from lineal.model.names import DatasetKey
from lineal.model.phrases import counted
from lineal.model.runs import microseconds
from lineal.monitoring.bands import FEWEST_POINTS
from lineal.monitoring.incidents.keeping import incident_of, last_judged, unresolved
from lineal.monitoring.incidents.records import Incident, IncidentSignal, IncidentState
from lineal.monitoring.runs.unexplained import unexplained_changes
from lineal.monitoring.signals import OF_FIGURES, Sign
from lineal.monitoring.wording import moment
from lineal.store.incidents import IncidentTables

_OF_DATA = OF_FIGURES | {Sign.FAILED_CHECK, Sign.VIOLATION}


def incidents(inquiry: Inquiry) -> TrustAnswer:
    """An anomaly that monitoring has not made an incident of only warns."""
    tables = IncidentTables(inquiry.snapshot)
    findings, covered = [], set()
    keys = {key.uuid: key for key in inquiry.keys}
    for incident in _open(inquiry, tables):
        places = [(s, _place(inquiry, keys.get(s.id or ""), s)) for s in incident.signals]
        places = [(signal, place) for signal, place in places if inquiry.way.counts(*place)]
        covered |= {place for _, place in places}
        if places:
            signal, place = next((p for p in places if p[0].sign in _OF_DATA), places[0])
            is_grave = signal.sign in _OF_DATA and incident.state is not IncidentState.MUTED
            state = TrustState.FAIL if is_grave else TrustState.WARN
            word = "open" if incident.state is IncidentState.RESOLVED else incident.state
            message = f"Incident {incident.id} is {word}. {signal.reason}"
            findings.append(inquiry.finding(state, *place, message))
    anomalies = inquiry.signals(*(OF_FIGURES - {Sign.STALE}))
    findings += (inquiry.told(TrustState.WARN, s) for s in anomalies if s.place not in covered)
    return inquiry.answer("incidents", findings, *_watched(inquiry, tables))


def _open(inquiry: Inquiry, tables: IncidentTables) -> list[Incident]:
    if (then := inquiry.snapshot.moment) is None:
        return unresolved(tables)
    begun = (row for row in tables.every() if row.opened <= then)
    return [incident_of(r) for r in begun if r.state != IncidentState.RESOLVED or r.updated > then]


def _place(
    inquiry: Inquiry, key: DatasetKey | None, signal: IncidentSignal
) -> tuple[DatasetKey | None, str]:
    columns = inquiry.way.datasets[key].columns if key else ()
    named = (signal.column or "").lower()
    return key, next((each.key for each in columns if each.name.lower() == named), named)


def _watched(inquiry: Inquiry, tables: IncidentTables) -> tuple[TrustState, str]:
    profiled = sum(
        any(len(own) > FEWEST_POINTS for own in by_basis.values())
        for by_basis in inquiry.profiles.values()
    )
    said = []
    if (judged := last_judged(tables)) and microseconds(judged.at) <= inquiry.now:
        said.append(f"None was open when monitoring looked, at {moment(microseconds(judged.at))}.")
    if profiled:
        said.append(f"The figures of {counted(profiled, 'dataset')} on the way show no anomaly.")
    if said:
        return TrustState.PASS, " ".join(said)
    return TrustState.UNKNOWN, "Monitoring has not looked, and there are too few profiles to judge."


def manual_writes(inquiry: Inquiry) -> TrustAnswer:
    snapshot = inquiry.snapshot
    unexplained = unexplained_changes(snapshot, inquiry.profiles, inquiry.now)
    signals = [*inquiry.signals(Sign.MANUAL_WRITE), *unexplained]
    findings = [
        inquiry.finding(TrustState.WARN, *s.place, f"{s.reason} That was at {moment(s.at)}.")
        for s in signals
        if s.alarming and s.ongoing and inquiry.way.counts(*s.place)
    ]
    findings += _kept_by_hand(inquiry)
    seen = {touch.dataset for touch in snapshot.touches(inquiry.keys)}
    if seen.isdisjoint(inquiry.near):
        reason = "No query history covers it, so a change by hand would go unseen."
        return inquiry.answer("manual-writes", findings, TrustState.UNKNOWN, reason)
    reason = (
        f"Query history names {len(seen):,} of the {counted(len(inquiry.keys), 'dataset')} "
        f"on the way, and has no write by hand in {RECENT_DAYS} days."
    )
    return inquiry.answer("manual-writes", findings, TrustState.PASS, reason)


def _kept_by_hand(inquiry: Inquiry) -> Iterator[TrustFinding]:
    """Those at the top are origins."""
    for key, dataset in inquiry.custody.datasets.items():
        if is_kept_by_hand(dataset) and inquiry.custody.moves[key]:
            message = f"The data passes through a {dataset.kind}, which people can edit."
            yield inquiry.finding(TrustState.WARN, key, "", message)
