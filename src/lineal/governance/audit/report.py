"""Puts an audit report together."""

from datetime import UTC, datetime

from lineal.governance.audit import happenings
from lineal.governance.audit.checks import checks_on
from lineal.governance.audit.datasets import datasets_of
from lineal.governance.audit.findings import findings_of, summary_of
from lineal.governance.audit.records import AuditReport
from lineal.governance.audit.running import Period, runs_of
from lineal.governance.audit.unseen import gaps_of
from lineal.governance.trust.origins import Ancestry, origins_of
from lineal.graph.lookup import Found, find
from lineal.graph.revisions import revision_given
from lineal.graph.times import when_given
from lineal.model.errors import LinealError
from lineal.model.phrases import in_utc
from lineal.model.runs import microseconds, time_of
from lineal.monitoring.forecasts import DAY
from lineal.monitoring.wording import moment
from lineal.store.snapshot import Snapshot

DEFAULT_DAYS = 90


def audit(snapshot: Snapshot, name: str, *, since: str | None = None) -> AuditReport:
    """How a reported figure is made: its sources, transformations, owners, checks and runs.

    `since` is a time or revision that begins the period in which changes, failures, manual writes
    and incidents are listed. The default is 90 days before the report's date.
    """
    found, made = find(snapshot, name), datetime.now(UTC)
    if found.column is None and found.dataset.kind == "metric" and len(found.dataset.columns) == 1:
        # Followed as a column, it keeps to what has a say in it.
        found = Found(found.dataset, found.dataset.columns[0])
        name = f"{found.name} in {found.dataset.key.namespace}"
    period = _period(snapshot, since, microseconds(made))
    ancestry = Ancestry(snapshot, found, whole=True)
    origins, datasets = origins_of(Ancestry(snapshot, found)), datasets_of(ancestry)
    gaps = gaps_of(ancestry, origins, period)
    places = {each.id: place for place, each in enumerate(datasets)}
    report = AuditReport(
        name=found.dataset.name,
        column=found.name[len(found.dataset.name) + 1 :] or None,
        id=found.dataset.key.uuid,
        type=(found.column and found.column.type) or None,
        description=(found.column or found.dataset).description or None,
        summary="",
        findings=[],
        origins=origins,
        datasets=datasets,
        checks=sorted(checks_on(ancestry, period, gaps), key=lambda each: places[each.id]),
        runs=sorted(runs_of(ancestry, period, gaps), key=lambda each: places[each.id]),
        changes=happenings.changes_in(ancestry, name, period, gaps),
        manual_writes=happenings.manual_writes_in(ancestry, period, gaps),
        incidents=list(happenings.incidents_in(ancestry, period)),
        gaps=sorted(gaps, key=lambda gap: not gap.on_path),
        since=time_of(period.since),
        as_of=time_of(period.until),
        revision=snapshot.revision,
        made=made,
    )
    report.findings = findings_of(report)
    report.summary = summary_of(report)
    return report


def _period(snapshot: Snapshot, since: str | None, now: int) -> Period:
    """Today's date stands for the end of today, which has not come."""
    until = min(snapshot.moment or now, now)
    if since is None:
        return Period(until - DEFAULT_DAYS * DAY, until)
    start = when_given(since, start=True)
    if isinstance(start, int):
        start = snapshot.revision_record(max(revision_given(snapshot, start), 1)).learnt_at
    if microseconds(start) > until:
        message = f"The period would begin on {in_utc(start)}, after its end on {moment(until)}."
        raise LinealError(message, "Give an earlier --since, or a later --as-of.")
    return Period(microseconds(start), until)
