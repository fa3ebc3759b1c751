"""Stretches of time, in microseconds, that may have no start or no end."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from lineal.graph.times import when_given
from lineal.model.errors import LinealError
from lineal.model.runs import microseconds, time_of
from lineal.store.snapshot import Snapshot

EARLIEST, LATEST = -(2**62), 2**62
SECOND = 1_000_000


class Period(NamedTuple):
    """Both ends are in it."""

    start: int = EARLIEST
    end: int = LATEST

    @property
    def bounds(self) -> tuple[int | None, int | None]:
        return (
            None if self.start == EARLIEST else self.start,
            None if self.end == LATEST else self.end,
        )

    @property
    def times(self) -> tuple[datetime | None, datetime | None]:
        start, end = (None if each is None else time_of(each) for each in self.bounds)
        return start, end

    def meets(self, other: "Period") -> bool:
        return self.start <= other.end and other.start <= self.end

    def up_to(self, end: int) -> "Period | None":
        return Period(self.start, min(self.end, end)) if self.start <= end else None


def hull(periods: Collection[Period]) -> Period:
    return Period(min(each.start for each in periods), max(each.end for each in periods))


def period_given(snapshot: Snapshot, since: str | None, until: str | None) -> Period:
    def instant(given: str, start: bool) -> int:
        when = when_given(given, start)
        if isinstance(when, datetime):
            return microseconds(when)
        if not 0 < when <= snapshot.revision:
            hint = f"The latest is {snapshot.revision}. Write a day like 2026-01-31."
            raise LinealError(f"There is no revision {when}.", hint)
        return microseconds(snapshot.revision_record(when).learnt_at)

    period = Period(
        instant(since, True) if since else EARLIEST, instant(until, False) if until else LATEST
    )
    if period.end < period.start:
        raise LinealError("The period ends before it starts.", "Swap since and until.")
    return period


def minute(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def in_words(since: datetime | None, until: datetime | None) -> str:
    if since and until:
        return f"from {minute(since)} to {minute(until)} UTC"
    if since:
        return f"since {minute(since)} UTC"
    return f"until {minute(until)} UTC" if until else "at any time"
