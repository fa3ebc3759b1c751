"""Judges a time to finish by."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from lineal.model.runs import Run, RunState, microseconds, time_of
from lineal.model.zones import zone_named
from lineal.monitoring.runs.jobs import FAILURES, end_of
from lineal.monitoring.runs.rhythm import HOUR
from lineal.monitoring.runs.steps import lasting
from lineal.monitoring.runs.verdicts import (
    AT_RISK,
    BREACHED,
    MET,
    Verdict,
    still_going,
    usual_seconds,
)
from lineal.sources.slas import Sla, clock_of, days_of

_ONE_DAY = timedelta(days=1)
# A run counts for a deadline if it ended that day, or this long before it.
_BEFORE, _BEFORE_IF_USUAL = 12 * HOUR, 22 * HOUR


class Deadlines:
    def __init__(self, sla: Sla, runs: Sequence[Run], now: int) -> None:
        self._zone, self._clock = zone_named(sla.timezone), clock_of(sla.finish_by)
        self._runs, self._now = runs, now
        self._successes = sorted((r for r in runs if r.state == RunState.COMPLETE), key=end_of)
        today, days = self._day_of(now), days_of(sla.days)
        around = [d for n in range(-8, 9) if (d := today + n * _ONE_DAY).weekday() in days]
        self._last = max(day for day in around if self._due(day) <= now)
        self._next = min(day for day in around if self._due(day) > now)
        recent = [end_of(run) for run in self._successes[-10:]]
        early = [at for at in recent if self._is_early(at)]
        self._runs_early = len(early) * 2 > len(recent) > 1

    def verdict(self) -> Verdict:
        """A breach stands until the next deadline is met."""
        if run := self._success_for(self._next):
            return self._finished(self._next, run)
        run = self._success_for(self._last)
        last = self._finished(self._last, run) if run else self._unfinished()
        return (
            last
            if last.state == BREACHED
            else self._risk() or last._replace(due=self._due(self._next))
        )

    def _day_of(self, at: int) -> date:
        return time_of(at).astimezone(self._zone).date()

    def _due(self, day: date) -> int:
        """A time that the clocks skip or repeat gets the later of its readings."""
        stated = datetime.combine(day, self._clock, self._zone)
        return max(microseconds(stated.replace(fold=fold)) for fold in (0, 1))

    def _opens(self, day: date, before: int) -> int:
        return min(microseconds(datetime.combine(day, time(), self._zone)), self._due(day) - before)

    def _is_early(self, end: int) -> bool:
        """As of a job that runs in the afternoon for the next morning."""
        day = self._day_of(end) + _ONE_DAY
        return self._opens(day, _BEFORE_IF_USUAL) <= end < self._opens(day, _BEFORE)

    def _counts(self, run: Run, day: date) -> bool:
        """Not the day before's run, however late."""
        opens = self._opens(day, _BEFORE_IF_USUAL if self._runs_early else _BEFORE)
        ended = self._now if run.state == RunState.RUNNING else end_of(run)
        return ended >= opens and run.at > self._due(day - _ONE_DAY)

    def _success_for(self, day: date) -> Run | None:
        return next((run for run in self._successes if self._counts(run, day)), None)

    def _told(self, at: int) -> str:
        return f"{time_of(at).astimezone(self._zone):%a %Y-%m-%d %H:%M %Z}"

    def _finished(self, day: date, run: Run) -> Verdict:
        due, said = self._due(day), f"It finished at {self._told(end_of(run))}"
        if (late := end_of(run) - due) > 0:
            return Verdict(BREACHED, f"{said}, {lasting(late / 1e6)} late.", due, run)
        return Verdict(MET, f"{said}, with {lasting(-late / 1e6)} to spare.", due, run)

    def _unfinished(self) -> Verdict:
        due = self._due(self._last)
        tried = [run for run in self._runs if self._counts(run, self._last)]
        run = next(reversed(still_going(self._runs) or tried), None)
        if run is None:
            state = "has not started"
        elif run.state in FAILURES:
            state = f"failed at {self._told(end_of(run))}"
        else:
            state = f"has been running since {self._told(run.at)}"
        return Verdict(BREACHED, f"It was due by {self._told(due)}, and {state}.", due, run)

    def _risk(self) -> Verdict | None:
        due, usual = self._due(self._next), usual_seconds(self._runs)
        run = next((r for r in reversed(self._runs) if self._counts(r, self._next)), None)
        said = f"It is due by {self._told(due)}"
        if run and run.state in FAILURES:
            return Verdict(AT_RISK, f"{said}, and failed at {self._told(end_of(run))}.", due, run)
        if (run.at if run else self._now) + usual * 1e6 <= due:
            return None
        state = f"started only at {self._told(run.at)}" if run else "has not started"
        return Verdict(AT_RISK, f"{said}, usually takes {lasting(usual)}, and {state}.", due, run)
