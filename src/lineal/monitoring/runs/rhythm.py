"""Learns when a job usually starts. Times are microseconds since 1970.

A rhythm is a grid of slots. A slot is due if the job mostly ran in the same slot of other weeks,
or, where no other week has been seen, of other days.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from lineal.model.runs import time_of
from lineal.monitoring.forecasts import DAY, WEEK, weekday

MINUTE = 60_000_000
HOUR = 60 * MINUTE
FEWEST_STARTS = 4
_LEAST_NEAR = 5 * MINUTE
LEAST_GRACE = _LEAST_NEAR + HOUR
_STEPS = [n * MINUTE for n in (1440, 720, 480, 360, 240, 180, 120, 60, 30, 20, 15, 10, 5, 2, 1)]
# So few give the time of day that a new schedule is soon the usual one.
_RECENT = 15
_MOST_SLOTS = 5_000
_LEAST_AGREEMENT = 0.7
_SATURDAY, _SUNDAY, _MONDAY = 5, 6, 0


def rhythm_of(starts: Sequence[int]) -> "Rhythm | None":
    """None where the times, oldest first, follow no schedule."""
    if len(starts) < FEWEST_STARTS:
        return None
    gaps = sorted(b - a for a, b in pairwise(starts[-2 * _RECENT :]))
    usual, short = median_low(gaps), gaps[len(gaps) // 4]
    steps = [step for step in _STEPS if min(short / 3, DAY) <= step <= usual * 1.25]
    steps += [round(usual / DAY) * DAY] if usual > 1.5 * DAY else []
    tried = (Rhythm(starts, step, is_monthly=26 * DAY < usual < 33 * DAY) for step in steps)
    return next((each for each in tried if each.fits()), None)


class Rhythm:
    """A run within `near` of its slot is on it. After `grace` it is late."""

    def __init__(self, starts: Sequence[int], step: int, is_monthly: bool) -> None:
        self.step, self._is_monthly, self._phase = step, is_monthly, 0
        recent = starts[-_RECENT:]
        self._phase = min(recent, key=lambda at: sum(abs(self.offset(t - at)) for t in recent))
        offsets = sorted(abs(self.offset(at)) for at in recent)
        self._spread = offsets[(len(recent) - 1) * 4 // 5]
        self.near = max(round(self._spread * (3 + 16 / len(recent))), _LEAST_NEAR)
        # A schedule in local time moves by an hour twice a year.
        self.grace = self.near + HOUR
        self._starts = starts
        self.filled = {self.slot(at) for at in starts if abs(self.offset(at)) <= self.grace}
        self._last = max(self.filled)
        self._first = max(self.slot(starts[0]), self._last - _MOST_SLOTS)
        self._seen: Counter[Hashable] = Counter()
        self._ran: Counter[Hashable] = Counter()

    def fits(self) -> bool:
        if self._spread > min(self.step / 8, 2 * HOUR):
            return False
        slots = range(self._first, self._last + 1)
        for slot in slots:
            self._seen.update(kinds := self._kinds(slot))
            self._ran.update(kinds if slot in self.filled else ())
        recent = self._starts[-2 * _RECENT :]
        slots = range(max(self.slot(recent[0]), self._first), self._last + 1)
        hits = sum(self._is_usual(slot) for slot in slots if slot in self.filled)
        missed = sum(bool(self.is_due(slot)) for slot in slots if slot not in self.filled)
        return hits >= _LEAST_AGREEMENT * (len(recent) + missed)

    def _is_usual(self, slot: int) -> bool:
        """A day missed in one week does not make it odd to run on that day of another."""
        kinds = self._kinds(slot)[:2]
        is_common = any(2 * (self._ran[kind] - 1) >= self._seen[kind] for kind in kinds)
        return is_common or self.is_due(slot) is not False

    def slot(self, at: int) -> int:
        return (at - self._phase + self.step // 2) // self.step

    def time(self, slot: int) -> int:
        return self._phase + slot * self.step

    def offset(self, at: int) -> int:
        return at - self.time(self.slot(at))

    def is_due(self, slot: int) -> bool | None:
        """None where too little has been seen to tell, as of a first weekend."""
        is_counted, ran = self._first <= slot <= self._last, slot in self.filled
        for level, kind in enumerate(self._kinds(slot)):
            if seen := self._seen[kind] - is_counted:
                runs = self._ran[kind] - (is_counted and ran)
                if level and runs and self._may_be_off(slot):
                    return None
                return True if runs * 2 > seen else None if runs * 2 == seen else False
        return None

    def is_never_due(self, slot: int) -> bool:
        kind = self._kinds(slot)[0]
        return slot >= self._first and self._seen[kind] > 2 and self._ran[kind] == 1

    def due_between(self, since: int, until: int) -> Iterator[int]:
        """Those that may be due too."""
        first = max(self.slot(since), self._first)
        slots = range(first, min(self.slot(until), first + _MOST_SLOTS) + 1)
        return (s for s in slots if self.time(s) <= until and self.is_due(s) is not False)

    def _kinds(self, slot: int) -> list[Hashable]:
        at = self.time(slot)
        if self._is_monthly:
            return [time_of(at).day]
        return ["any"] if self.step > DAY else [("week", at % WEEK), ("day", at % DAY), "any"]

    def _may_be_off(self, slot: int) -> bool:
        """A job that loads each working day's data by night runs from Tuesday to Saturday."""
        day, daily = weekday(self.time(slot)), DAY // self.step
        if day == _MONDAY:
            return slot - 2 * daily in self.filled and slot - daily not in self.filled
        return day in (_SATURDAY, _SUNDAY) and not (
            self.step < DAY and slot - 1 in self.filled and weekday(self.time(slot - 1)) == day
        )
