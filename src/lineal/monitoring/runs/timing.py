"""Runs that came late, not at all, or out of turn."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from lineal.model.runs import RERUN_NAMESPACE, Run, RunKind, time_of
from lineal.monitoring.forecasts import DAY
from lineal.monitoring.runs.jobs import FAILURES, ReportedJobs
from lineal.monitoring.runs.rhythm import Rhythm, rhythm_of
from lineal.monitoring.signals import Sign, Signal
from lineal.monitoring.wording import moment, span
from lineal.scan.projecting import folded
from lineal.sources.openlineage.folding import FoldedRun

_RUNS_OPENED, _MOST_TOLD = 10, 3
# A job that has missed so many runs over so long has been stopped.
_STOPPED_AFTER, _STOPPED_RUNS = 30 * DAY, 3
UNSCANNED = "Its runs are known only from scanned result files, so one may have gone unseen."


def timing_signals(
    jobs: ReportedJobs, job: int, runs: Sequence[Run], since: int
) -> Iterator[Signal]:
    name, recent = jobs.name(job), [run for run in runs[-_RUNS_OPENED:] if run.at >= since]
    opened = folded(jobs.snapshot.log, [run for run in recent if run.kind == RunKind.REPORTED])
    odd = [(run, how) for run in recent if run.id in opened and (how := _by_hand(opened[run.id]))]
    yield from (_unscheduled(f"{name} {how}.", run, runs) for run, how in odd[-_MOST_TOLD:])
    yield from rhythm_signals(name, runs, {run.id for run, _ in odd}, since, jobs.now)


def rhythm_signals(
    name: str, runs: Sequence[Run], by_hand: Collection[str], since: int, now: int
) -> Iterator[Signal]:
    planned = [run for run in _first_tries(runs) if run.id not in by_hand]
    if rhythm := rhythm_of([run.at for run in planned]):
        late, extra = _off_the_grid(rhythm, planned)
        reason = f"{name} ran out of turn, {_usually(rhythm)}."
        yield from (_unscheduled(reason, r, runs) for r in extra[-_MOST_TOLD:] if r.at >= since)
        yield from (_late(name, rhythm, slot, r, now) for slot, r in late.items() if r.at >= since)
        yield from _missing(name, rhythm, runs, set(late), since, now)


def _unscheduled(reason: str, run: Run, runs: Sequence[Run]) -> Signal:
    return Signal(
        *(Sign.UNSCHEDULED_RUN, None, "", reason, run.at, run.ended or run.at),
        ongoing=run is runs[-1],
        alarming=False,
        strength=0.6,
        evidence=[f"The run began at {moment(run.at)}."],
        run_id=run.id,
    )


def _by_hand(run: FoldedRun) -> str | None:
    if run.parent and run.parent["job"]["namespace"] == RERUN_NAMESPACE:
        return "was run by `lineal rerun`"
    for facet in (run.facets.get("airflow"), run.facets.get("airflowDagRun")):
        dag_run = facet.get("dagRun") if isinstance(facet, dict) else None
        kind = str(dag_run.get("run_type")).lower() if isinstance(dag_run, dict) else ""
        if kind.endswith(("manual", "backfill")):
            return "was triggered by hand" if kind.endswith("manual") else "was run as a backfill"
    return None


def _first_tries(runs: Sequence[Run]) -> list[Run]:
    """A run that follows a failure sooner than runs usually follow a success tries it again."""
    gaps = sorted(b.at - a.at for a, b in pairwise(runs) if a.state not in FAILURES)
    soon = gaps[len(gaps) // 4] * 0.75 if gaps else 0
    later = (b for a, b in pairwise(runs) if a.state not in FAILURES or b.at - a.at >= soon)
    return [runs[0], *later]


def _off_the_grid(rhythm: Rhythm, runs: Sequence[Run]) -> tuple[dict[int, Run], list[Run]]:
    """The late runs by their slots, and those that belong to none."""
    late: dict[int, Run] = {}
    extra: list[Run] = []
    for slot, group in groupby(runs, lambda run: rhythm.slot(run.at)):
        own = list(group)
        nearest = min(own, key=lambda run: abs(rhythm.offset(run.at)))
        for run in own:
            offset = rhythm.offset(run.at)
            before = slot - (offset < 0)
            if abs(offset) <= (rhythm.grace if run is nearest else rhythm.near):
                extra += [run] if rhythm.is_never_due(slot) else []
            elif rhythm.is_due(before) and before not in rhythm.filled and before not in late:
                late[before] = run
            else:
                extra.append(run)
    return late, extra


def _usually(rhythm: Rhythm) -> str:
    if rhythm.step >= DAY:
        return f"where it usually starts at about {time_of(rhythm.time(0)):%H:%M} UTC"
    return f"where it usually starts at intervals of {span(rhythm.step / 1e6)}"


def _late(name: str, rhythm: Rhythm, slot: int, run: Run, now: int) -> Signal:
    due = rhythm.time(slot)
    delay, is_going = run.at - due, run.ended is None and now - run.at < rhythm.step
    return Signal(
        *(Sign.LATE_RUN, None, "", f"{name} started {span(delay / 1e6)} late.", due),
        at=now if is_going else run.ended or run.at,
        ongoing=is_going,
        alarming=delay > rhythm.grace,
        strength=0.7,
        evidence=[f"It began at {moment(run.at)}, {_usually(rhythm)}."],
        run_id=run.id,
    )


def _missing(
    name: str, rhythm: Rhythm, runs: Sequence[Run], late: set[int], since: int, now: int
) -> Iterator[Signal]:
    """One for each stretch without a run. A run somewhat early stands for its slot."""
    met = rhythm.filled | late
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        until = following.at if following else now
        if until < since or until - run.at < rhythm.grace:
            continue
        due = rhythm.due_between(run.at, until - rhythm.grace)
        missed = [s for s in due if s not in met and rhythm.time(s) > run.at + rhythm.step / 4]
        if not missed:
            continue
        sure = [slot for slot in missed if rhythm.is_due(slot)]
        if following and not sure:
            continue
        first, count = rhythm.time((sure or missed)[0]), len(sure or missed)
        is_stopped = until - first > _STOPPED_AFTER and count >= _STOPPED_RUNS
        more = f", nor the {count - 1:,} after it" if count > 2 else ", nor the next" * (count - 1)
        evidence = [f"The run before began at {moment(run.at)}, {_usually(rhythm)}."]
        evidence += [] if sure else ["Too little has been seen to tell whether it runs that day."]
        yield Signal(
            *(Sign.MISSING_RUN, None, ""),
            reason=f"{name} did not make the run that was due at {moment(first)}{more}.",
            since=first,
            at=until,
            after=run.at,
            ongoing=following is None,
            alarming=bool(sure) and not is_stopped,
            strength=0.85 if sure and not is_stopped else 0.4,
            evidence=evidence + [UNSCANNED] * (run.kind == RunKind.SAVED),
        )
