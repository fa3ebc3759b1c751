"""Incidents, notices and a round of monitoring, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from lineal.model.phrases import counted
from lineal.monitoring.incidents.notices import Notice
from lineal.monitoring.incidents.records import (
    AlertDelivery,
    Incident,
    IncidentImpact,
    IncidentList,
    IncidentSummary,
    MonitorReport,
)
from lineal.monitoring.incidents.watches import WatchList
from lineal.render.pieces import BLANK, heading, moment, more, more_in_json, name, table, text

_STYLES = {"open": "bold red", "acknowledged": "yellow", "muted": "dim", "resolved": "green"}
_MOST_BELOW = 20


def incidents_lines(found: IncidentList) -> Iterator[RenderableType]:
    yield _table(found.incidents) if found.incidents else text("No incidents.")
    yield from more(found.total - len(found.incidents))
    when = f"Last judged {moment(found.judged)}." if found.judged else "Run `lineal monitor` first."
    yield text((when, "dim"))


def incident_lines(found: Incident) -> Iterator[RenderableType]:
    yield text((f"Incident {found.id}", "bold"), "  ", _state(found), f"  {found.kind}")
    for number, signal in enumerate(found.signals):
        if number < 2:
            yield from heading("With the same cause" if number else "Origin")
        when = f"  since {moment(signal.since)}{'' if signal.ongoing else ', now over'}"
        place = name(signal.name or signal.job or "", signal.column)
        yield text("  ", place, f"  {signal.reason}", (when, "dim"))
        yield from (text((f"    {each}", "dim")) for each in signal.evidence if not number)
    yield from _impact(found.impact)
    yield from _unreached(found.unreached)
    yield from _deliveries("Messages", found.deliveries)
    yield from heading("Log")
    yield table([""] * 3, ((moment(each.at), each.actor, each.message) for each in found.log))


def change_lines(found: Incident) -> Iterator[RenderableType]:
    yield text(f"Incident {found.id} is ", _state(found), ".")


def monitor_lines(report: MonitorReport) -> Iterator[RenderableType]:
    yield text(
        f"Profiled {counted(report.profiled, 'dataset')}, ",
        f"checked {counted(report.checked, 'contract')}, ",
        f"opened {counted(len(report.opened), 'incident')}, resolved {len(report.resolved):,}, ",
        f"sent {counted(len(report.sent), 'message')}.",
    )
    if report.incidents:
        yield from heading("Incidents", len(report.incidents))
        yield _table(report.incidents)
    yield from _deliveries("Not sent yet", report.waiting)
    for title, lines in (("Failures", report.failures), ("Warnings", report.warnings)):
        yield from heading(title, len(lines)) if lines else ()
        yield from (text(f"  {each}") for each in lines)


def notice_lines(notice: Notice) -> Iterator[RenderableType]:
    yield text((notice.title, "bold"))
    yield from (text(f"  {each}") for each in notice.body.splitlines())
    if notice.deliveries:
        yield from _deliveries("Messages", notice.deliveries)
    elif notice.recipients:
        yield from heading("Recipients", len(notice.recipients))
        rows = ((each.channel, each.to, ", ".join(each.people)) for each in notice.recipients)
        yield table(["channel", "to", "for"], rows)
    yield from _unreached(notice.unreached)
    if not notice.deliveries:
        then = (
            "Add --send to send it." if notice.recipients else "Set `alerts` in lineal.yml first."
        )
        yield from (BLANK, text(f"Nothing was sent. {then}"))


def watch_lines(found: WatchList) -> Iterator[RenderableType]:
    rows = [(name(each.name), ", ".join(each.tell) or "its owners") for each in found.watches]
    yield table(["watched", "tell"], rows) if rows else text("The store has no watches.")


def _table(incidents: Sequence[IncidentSummary]) -> RenderableType:
    rows = ((str(e.id), _state(e), e.kind, e.title, _below(e), moment(e.opened)) for e in incidents)
    return table(["id", "state", "kind", "origin", "downstream", "opened"], rows)


def _below(found: IncidentSummary) -> str:
    counts = ((found.datasets, "dataset"), (found.reports, "report"))
    return ", ".join(counted(*each) for each in counts if each[0])


def _state(found: Incident | IncidentSummary) -> Text:
    until = f" until {moment(found.muted_until)}" if found.muted_until else None
    return text((found.state, _STYLES[found.state]), found.actor and f" by {found.actor}", until)


def _impact(impact: IncidentImpact) -> Iterator[RenderableType]:
    for title, below in (("Reports", impact.reports), ("Datasets", impact.datasets)):
        if below:
            yield from heading(f"{title} downstream", len(below))
            rows = ((name(e.name), e.kind, ", ".join(e.owners)) for e in below[:_MOST_BELOW])
            yield table([""] * 3, rows)
        yield from more_in_json(len(below) - _MOST_BELOW)
    if people := [*impact.owners, *impact.watchers]:
        yield from (*heading("Concerned"), text(f"  {', '.join(dict.fromkeys(people))}"))


def _unreached(people: Sequence[str]) -> Iterator[RenderableType]:
    if people:
        yield from (*heading("No channel reaches", len(people)), text(f"  {', '.join(people)}"))


def _deliveries(title: str, deliveries: Sequence[AlertDelivery]) -> Iterator[RenderableType]:
    if deliveries:
        yield from heading(title, len(deliveries))
        rows = ((e.channel, e.to, e.title[:50], _fate(e), e.error) for e in deliveries)
        yield table([""] * 5, rows)


def _fate(each: AlertDelivery) -> str:
    if each.sent:
        return f"sent {moment(each.sent)}"
    return f"due {moment(each.due)}" if each.due else "given up"
