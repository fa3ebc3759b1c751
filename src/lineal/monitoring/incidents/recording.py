"""Opens, extends and resolves incidents, and puts their messages in the outbox, in one write."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from lineal.graph.editor import Editor
from lineal.model.alerts import AlertKind
from lineal.model.errors import LinealError
from lineal.model.runs import time_of
from lineal.monitoring.incidents.gathering import FoundCause, FoundCauses
from lineal.monitoring.incidents.keeping import (
    Judged,
    decoded,
    incident_of,
    last_judged,
    log,
    save,
    save_judged,
    set_state,
)
from lineal.monitoring.incidents.matching import claimants, hold_back, is_dismissed, take_in
from lineal.monitoring.incidents.messages import closing_message, one_line, opening_message
from lineal.monitoring.incidents.outbox import enqueue, give_up_old, told_of
from lineal.monitoring.incidents.records import Incident, IncidentSignal
from lineal.monitoring.incidents.records import IncidentState as State
from lineal.monitoring.incidents.routing import Routing
from lineal.scan.schedules import store_now
from lineal.store.incidents import IncidentTables


@dataclass(slots=True)
class IncidentChanges:
    opened: list[int] = field(default_factory=list)
    resolved: list[int] = field(default_factory=list)
    is_overtaken: bool = False


def record_causes(editor: Editor, found: str, routing: str) -> IncidentChanges:
    """Brings the incidents in line with the JSON of `find_causes`, unless another look has since.

    No clock can tell which of two looks saw the later state, and the earlier would undo its work.
    """
    causes, routes = decoded(found, FoundCauses), decoded(routing, Routing)
    times = (t for c in causes.causes for s in c.signals for t in (s.since, s.at))
    if not all(t.tzinfo for t in (causes.at, *times)) or not all(c.signals for c in causes.causes):
        raise LinealError("This is not what `find_causes` gives.", "Send its answer as it is.")
    snapshot = editor.writer.snapshot()
    tables = IncidentTables(snapshot)
    last = last_judged(tables)
    if causes.looks != (last.looks if last else 0):
        return IncidentChanges(is_overtaken=True)
    revision = max(min(causes.revision, snapshot.revision), last.revision if last else 0)
    save_judged(
        tables, Judged(min(causes.at, time_of(store_now(snapshot))), revision, causes.looks + 1)
    )
    give_up_old(tables)
    return _Round(tables, causes, routes).run()


class _Round:
    def __init__(self, tables: IncidentTables, found: FoundCauses, routing: Routing) -> None:
        self._tables, self._found, self._routing = tables, found, routing
        self._known = [incident_of(row) for row in tables.in_play()]
        self._present = [signal for cause in found.causes for signal in cause.signals]
        self._changes = IncidentChanges()

    def run(self) -> IncidentChanges:
        own: dict[int, list[FoundCause]] = {each.id: [] for each in self._known}
        for cause in self._found.causes:
            if not (claiming := claimants(cause, self._known)):
                if not is_dismissed(cause, self._known):
                    self._open(cause)
                continue
            first, *others = claiming
            own[first.id].append(cause)
            for other in others:
                self._merge(other, first)
        for incident in self._known:
            if incident.state is State.RESOLVED:
                hold_back(incident, self._present, self._found.unjudged)
            else:
                self._continue(incident, own[incident.id])
            save(self._tables, incident)
        return self._changes

    def _open(self, cause: FoundCause) -> None:
        origin, now = cause.signals[0], datetime.now(UTC)
        incident = Incident(
            *(self._tables.next_number(), State.OPEN, origin.kind, _title(origin), now, now),
            *(cause.signals, cause.impact),
        )
        log(incident, "Opened.")
        self._tell(incident, is_new=True)
        save(self._tables, incident)
        self._changes.opened.append(incident.id)

    def _merge(self, incident: Incident, into: Incident) -> None:
        log(into, f"Incident {incident.id} has the same cause, and is now part of this one.")
        set_state(incident, State.RESOLVED, f"It has the same cause as incident {into.id}.")
        told = told_of(self._tables, incident.id) - told_of(self._tables, into.id)
        self._changes.resolved.append(incident.id)
        enqueue(self._tables, incident.id, told, closing_message(incident, "Merged"))

    def _continue(self, incident: Incident, causes: list[FoundCause]) -> None:
        was_news = _is_news(incident)
        take_in(incident, causes, self._present, self._found.unjudged)
        origin = incident.signals[0]
        incident.kind, incident.title = origin.kind, _title(origin)
        if not any(each.ongoing for each in incident.signals):
            self._end(incident)
            return
        wakes = incident.muted_until is not None and incident.muted_until <= self._found.at
        if wakes:
            set_state(incident, State.OPEN, "The mute has run out, and it goes on.")
        if incident.state is not State.MUTED:
            self._tell(incident, is_new=wakes or (was_news and not _is_news(incident)))

    def _end(self, incident: Incident) -> None:
        is_news = _is_news(incident)
        is_quiet = is_news or incident.state is State.MUTED
        message = "The change is no longer news." if is_news else "Its signals have ended."
        set_state(incident, State.RESOLVED, message)
        told = set() if is_quiet else told_of(self._tables, incident.id)
        enqueue(self._tables, incident.id, told, closing_message(incident))
        self._changes.resolved.append(incident.id)

    def _tell(self, incident: Incident, is_new: bool) -> None:
        """Each channel and address hears of it once, also one that is concerned only later."""
        kinds = {each.kind for each in incident.signals}
        routed = self._routing.route([*incident.impact.owners, *incident.impact.watchers], kinds)
        if (is_new or self._routing.channels) and routed.unreached != incident.unreached:
            incident.unreached = routed.unreached
            if routed.unreached:
                log(incident, one_line(f"No channel reaches {', '.join(routed.unreached)}."))
        told = set() if is_new else told_of(self._tables, incident.id)
        enqueue(self._tables, incident.id, routed.targets.keys() - told, opening_message(incident))


def _is_news(incident: Incident) -> bool:
    """A watched change is no fault, so the first harm that it does is told anew."""
    return all(each.kind is AlertKind.WATCH for each in incident.signals)


def _title(origin: IncidentSignal) -> str:
    names_itself = origin.reason.startswith((f"{origin.place} ", f"{origin.job} breached "))
    return one_line(origin.reason if names_itself else f"{origin.place}: {origin.reason}")
