"""How the SLAs in a store stand."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import msgspec

from lineal.graph.lookup import find
from lineal.graph.reported import one_job
from lineal.graph.times import when_given
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import DatasetKey
from lineal.model.runs import microseconds, time_of
from lineal.monitoring.runs.deadlines import Deadlines
from lineal.monitoring.runs.jobs import ReportedJobs
from lineal.monitoring.runs.records import SlaDataset, Slas, SlaStatus
from lineal.monitoring.runs.steps import lasting, steps_of
from lineal.monitoring.runs.verdicts import (
    AT_RISK,
    BREACHED,
    MET,
    STATES,
    UNKNOWN,
    Verdict,
    duration_verdict,
    freshness_verdict,
)
from lineal.monitoring.series import PROFILES_JUDGED
from lineal.monitoring.signals import Sign, Signal
from lineal.scan import schedules
from lineal.sources.slas import DAYS, SLAS_KEY, Sla, clock_of, days_of, length_of
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class _Standing:
    """One promise of an SLA, with its names resolved."""

    sla: Sla
    kind: str
    name: str
    verdict: Verdict
    keys: list[DatasetKey] = field(default_factory=list)
    below: list[DatasetKey] = field(default_factory=list)
    error: bool = False


def slas(snapshot: Snapshot, *, now: str | None = None) -> Slas:
    """Each SLA that a scan has read from lineal.yml: its state, and the datasets at risk.

    `now` is the time to judge them at.
    """
    when = None if now is None else when_given(now, start=True)
    if isinstance(when, int):
        raise LinealError(f"{now!r} is not a time.", "Write it like 2026-01-31T09:30Z.")
    time = microseconds(when) if when else snapshot.moment or schedules.store_now(snapshot)
    every = list(_standings(snapshot, time))
    for each in every:
        if each.verdict.state in (BREACHED, AT_RISK):
            each.below = _downstream(snapshot, each.keys)
    for each in every:
        _inherit_risk(snapshot, each, every)
    known = snapshot.datasets({key for each in every for key in (*each.keys, *each.below)})
    named = {key: SlaDataset(dataset.name, key.uuid) for key, dataset in known.items()}
    every.sort(key=lambda each: STATES.index(each.verdict.state))
    return Slas([_status(each, named) for each in every], time_of(time))


def breaches(snapshot: Snapshot, now: int | None = None) -> list[Signal]:
    """One for each dataset of a breach. An SLA that cannot be judged as written is one too."""
    now = now or snapshot.moment or schedules.store_now(snapshot)
    return [
        Signal(
            *(Sign.SLA_BREACH, key, ""),
            reason=f"{each.name} {_told(each)} ({_promise(each)}). {each.verdict.reason}",
            since=each.verdict.due or now,
            at=now,
            job=each.name if each.sla.job or each.error else "",
            run_id=each.verdict.run.id if each.verdict.run else "",
        )
        for each in _standings(snapshot, now)
        if each.verdict.state == BREACHED or each.error
        for key in each.keys or (None,)
    ]


def _told(standing: _Standing) -> str:
    return "has an SLA that cannot be judged" if standing.error else "breached its SLA"


def _standings(snapshot: Snapshot, now: int) -> Iterator[_Standing]:
    definitions = snapshot.definitions_ending(SLAS_KEY)
    stored = [each for definition in definitions for each in definition.content.get("slas", ())]
    if not stored:
        return
    jobs = ReportedJobs(snapshot, now)
    for sla in msgspec.convert(stored, list[Sla]):
        try:
            yield from _judged(jobs, sla)
        except NameLookupError as error:
            close = f" {error.hint} {', '.join(error.candidates[:5])}" if error.candidates else ""
            verdict, name = Verdict(UNKNOWN, error.message + close), sla.job or sla.dataset
            yield from (_Standing(sla, kind, name, verdict, error=True) for kind in sla.kinds)


def _judged(jobs: ReportedJobs, sla: Sla) -> Iterator[_Standing]:
    snapshot, now = jobs.snapshot, jobs.now
    if sla.job:
        number = one_job(snapshot, sla.job)
        name, runs = (
            snapshot.log.job_names([number])[number][1],
            jobs.runs([number]).get(number, []),
        )
        recent = steps_of(snapshot, runs[-3:], now).values()
        own = {number, *(run.job_id for steps in recent for each in steps.values() for run in each)}
        keys = sorted({key for job in own for key in jobs.writes(job)})
    else:
        found = find(snapshot, sla.dataset)
        if found.column:
            raise NameLookupError(f"{found.name} is a column, and an SLA is for a dataset.", "")
        name, keys = found.dataset.name, [found.dataset.key]
        by_job = jobs.runs(jobs.touching(keys))
        runs = sorted((run for each in by_job.values() for run in each), key=lambda run: run.at)
    for kind in sla.kinds:
        if kind == "max_duration":
            verdict = duration_verdict(runs, length_of(sla.max_duration), now)
        elif kind == "freshness":
            profiles = Profiles(snapshot).of(keys[0], PROFILES_JUDGED)
            verdict = freshness_verdict(runs, profiles, length_of(sla.freshness), now)
        elif sla.dataset and not jobs.touching(keys):
            verdict = Verdict(UNKNOWN, "No job that reports runs writes it.")
        else:
            verdict = Deadlines(sla, runs, now).verdict()
        yield _Standing(sla, kind, name, verdict, keys)


def _downstream(snapshot: Snapshot, keys: Collection[DatasetKey]) -> list[DatasetKey]:
    """The nearest first."""
    seen, frontier = dict.fromkeys(keys), set(keys)
    while frontier:
        frontier = {
            edge.target for edge in snapshot.dataset_edges("source", frontier)
        } - seen.keys()
        seen |= dict.fromkeys(sorted(frontier))
    return list(seen)[len(keys) :]


def _inherit_risk(snapshot: Snapshot, own: _Standing, every: list[_Standing]) -> None:
    """How long a job takes does not hang on what is late above it."""
    if own.verdict.state == MET and own.kind != "max_duration":
        breached = (each for each in every if each.verdict.state == BREACHED)
        if above := next((each for each in breached if set(own.keys) & set(each.below)), None):
            reason = f"{own.verdict.reason} Upstream, {above.name} has breached its SLA."
            own.verdict = own.verdict._replace(state=AT_RISK, reason=reason)
            own.below = _downstream(snapshot, own.keys)


def _promise(standing: _Standing) -> str:
    sla = standing.sla
    if standing.kind == "finish_by":
        days = days_of(sla.days)
        listed = ", ".join(DAYS[day][:3].title() for day in days)
        on = {7: ""}.get(len(days), " on weekdays" if days == [*range(5)] else f" on {listed}")
        return f"done by {clock_of(sla.finish_by):%H:%M} {sla.timezone or 'UTC'}{on}"
    length = lasting(length_of(getattr(sla, standing.kind)))
    return f"at most {length} {'old' if standing.kind == 'freshness' else 'a run'}"


def _status(standing: _Standing, named: dict[DatasetKey, SlaDataset]) -> SlaStatus:
    verdict = standing.verdict
    return SlaStatus(
        *(standing.name, standing.kind, _promise(standing), verdict.state, verdict.reason),
        job=standing.name if standing.sla.job else None,
        run_id=verdict.run.id if verdict.run else None,
        due=None if verdict.due is None else time_of(verdict.due),
        datasets=[named[key] for key in standing.keys if key in named],
        at_risk=[named[key] for key in standing.below if key in named],
        error=standing.error,
    )
