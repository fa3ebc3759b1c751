"""Judges a job's longest duration and a dataset's freshness."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from lineal.model.profiles import MEASURED, Profile
from lineal.model.runs import Run, RunState
from lineal.monitoring.runs.durations import timed_successes
from lineal.monitoring.runs.jobs import FAILURES, end_of, seconds_of
from lineal.monitoring.runs.steps import lasting
from lineal.monitoring.runs.unexplained import differences
from lineal.monitoring.wording import moment

BREACHED, AT_RISK, UNKNOWN, MET = STATES = "breached", "at-risk", "unknown", "met"
# A run is at risk once it has had this share of its time, and more than usual.
_NEARLY = 0.8


class Verdict(NamedTuple):
    """`due` is the deadline that counts: of a breach, when that began."""

    state: str
    reason: str
    due: int | None = None
    run: Run | None = None


def usual_seconds(runs: Sequence[Run]) -> float:
    return median([seconds_of(run) or 0 for run in timed_successes(runs)[-10:]] or [0])


def still_going(runs: Sequence[Run]) -> list[Run]:
    """One that a later run has outlived is taken to have died without a word."""
    last = max((run.at for run in runs if run.ended is not None), default=0)
    return [run for run in runs if run.state == RunState.RUNNING and run.at >= last]


def duration_verdict(runs: Sequence[Run], limit: float, now: int) -> Verdict:
    going, allowed = next(iter(still_going(runs)), None), round(limit * 1e6)
    last = max((run for run in runs if run.ended is not None), key=end_of, default=None)
    taken, promise = seconds_of(last) if last else None, f"of the {lasting(limit)} allowed"
    so_far = f"It has been running for {lasting((now - going.at) / 1e6)}" if going else ""
    if going and now > going.at + allowed:
        return Verdict(BREACHED, f"{so_far}, {_over(limit)}.", going.at + allowed, going)
    if last and taken is not None and taken > limit:
        reason = f"Its last run took {lasting(taken)}, {_over(limit)}."
        return Verdict(BREACHED, reason, last.at + allowed, last)
    if going:
        usual = usual_seconds(runs)
        is_near = usual > limit or (now - going.at) / 1e6 > max(usual, _NEARLY * limit)
        return Verdict(
            AT_RISK if is_near else MET, f"{so_far} {promise}.", going.at + allowed, going
        )
    if last is None or taken is None:
        return Verdict(UNKNOWN, "Its start and end have not both been reported.", None, last)
    verb = "failed after" if last.state in FAILURES else "took"
    return Verdict(MET, f"Its last run {verb} {lasting(taken)} {promise}.", None, last)


def _over(limit: float) -> str:
    return f"where {lasting(limit)} is allowed"


def freshness_verdict(
    runs: Sequence[Run], by_basis: dict[str, list[Profile]], limit: float, now: int
) -> Verdict:
    """The data's own newest time counts over a run, which may have loaded nothing."""
    profiles = [p for own in by_basis.values() for p in own if p.at <= now and not p.error]
    dated = max((p for p in profiles if p.newest is not None), key=lambda p: p.at, default=None)
    run = max((r for r in runs if r.state == RunState.COMPLETE), key=end_of, default=None)
    allowed, signs, note = round(limit * 1e6), [], ""
    if dated and dated.newest is not None:
        signs.append((dated.newest, "Its newest data is from"))
        is_stale = dated.at > dated.newest + allowed
        if run and (end_of(run) <= dated.at or (is_stale and not run.rows_out)):
            run = None
        note = "" if run or is_stale else f" It was last measured at {moment(dated.at)}."
    else:
        measured = [each for each in profiles if each.basis == MEASURED]
        changed = [new.at for old, new in pairwise(measured) if any(differences(old, new))]
        if changed and not (
            run and end_of(run) > max(p.at for p in measured if p.at < changed[-1])
        ):
            signs.append((changed[-1], "It was last seen to change at"))
        elif not run and measured and measured[-1].at - measured[0].at > allowed:
            signs.append((measured[0].at, "It has not changed since at least"))
    signs += [(end_of(run), "A run last wrote it at")] if run else []
    if not signs:
        return Verdict(UNKNOWN, "No profile, event or successful run says how old it is.")
    time, said = max(signs)
    said += f" {moment(time)}, {lasting(max(now - time, 0) / 1e6)} ago"
    if now > time + allowed:
        return Verdict(BREACHED, f"{said}, {_over(limit)}.{note}", time + allowed, run)
    if runs and runs[-1].state in FAILURES and runs[-1].at > time:
        return Verdict(AT_RISK, f"{said}, and a run has failed since.", time + allowed, runs[-1])
    return Verdict(MET, f"{said}.", time + allowed, run)
