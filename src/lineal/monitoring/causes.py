"""Which signals only show the fault of another."""

from collections.abc import Callable, Sequence
from functools import cache

from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.model.profiles import Profile
from lineal.monitoring.forecasts import DAY
from lineal.monitoring.series import PROFILES_JUDGED
from lineal.monitoring.signals import (
    OF_FIGURES,
    OF_PROMISES,
    OF_ROWS,
    OF_RUNS,
    Sign,
    Signal,
)
from lineal.monitoring.upstream import Upstream
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot

ProfilesOf = Callable[[DatasetKey], dict[str, list[Profile]]]

_OF_CODE = frozenset({Sign.SCHEMA_CHANGE, Sign.SQL_CHANGE})
_CAN_REPEAT_ROWS = frozenset({Sign.ROWS, Sign.DUPLICATES, Sign.DISTINCT})
# A weaker deviation above does not account for a stronger one below.
_STRENGTH_SLACK = 0.15
_DUE = 0.5


def by_cause(snapshot: Snapshot, signals: Sequence[Signal]) -> list[list[Signal]]:
    """Each list begins with its origin."""
    causes = Causes(snapshot, signals, lambda key: Profiles(snapshot).of(key, PROFILES_JUDGED))
    groups = {id(each): [each] for each in signals if causes.origin(each) is each}
    for signal in signals:
        if (origin := causes.origin(signal)) is not signal:
            groups[id(origin)].append(signal)
    return list(groups.values())


class Causes:
    def __init__(self, snapshot: Snapshot, signals: Sequence[Signal], profiles: ProfilesOf) -> None:
        self._signals = signals
        self._profiles = profiles
        self._above = cache(lambda key, column: Upstream(snapshot, key, column))
        self._times = cache(self._profile_times)
        self._idle = {id(each) for each in signals if self._left_no_trace(each)}
        self._causes = {
            id(each): [
                other for other in signals if other is not each and self._explains(other, each)
            ]
            for each in signals
        }

    def of(self, signal: Signal) -> list[Signal]:
        return self._causes[id(signal)]

    def is_idle(self, signal: Signal) -> bool:
        return id(signal) in self._idle

    def origins(self, signal: Signal) -> list[Signal]:
        """All that are behind it and have no cause themselves. In a cycle, the strongest."""
        found = [signal]
        for each in found:
            found += [cause for cause in self.of(each) if all(cause is not f for f in found)]
        roots = [each for each in found if not self.of(each)]
        return roots or [max(found, key=lambda each: (each.strength, -each.since, each.reason))]

    def origin(self, signal: Signal) -> Signal:
        """A fault in the data that came from above is likelier than something done on the way."""
        return max(
            self.origins(signal), key=lambda each: (self._depth(each, signal), each.strength)
        )

    def is_profiled(self, key: DatasetKey, since: int) -> bool:
        """Whether figures from before and after that time could show a change."""
        times = self._times(key)
        return len(times) > 3 and times[0] < since <= times[-1]

    def _depth(self, cause: Signal, signal: Signal) -> int:
        if signal.dataset is None:
            return 0
        above = self._above(signal.dataset, signal.column)
        spot = above.spot(*cause.place)
        return above.walked.depths[spot] if spot else 0

    def _profile_times(self, key: DatasetKey) -> list[int]:
        every = self._profiles(key).values()
        return max(([p.at for p in own if p.complete] for own in every), key=len, default=[])

    def _left_no_trace(self, signal: Signal) -> bool:
        """Whether it is a deed or a run after which the dataset's figures were as ever."""
        if signal.sign in OF_FIGURES | OF_PROMISES or signal.dataset is None:
            return False
        if signal.sign is Sign.SCHEMA_CHANGE or not self.is_profiled(signal.dataset, signal.since):
            return False
        shown = (s for s in self._signals if s.dataset == signal.dataset and s.sign in OF_FIGURES)
        return not any(_is_in_time(signal, each) and _fits_in_place(signal, each) for each in shown)

    def _explains(self, cause: Signal, signal: Signal) -> bool:
        if _holds_up(cause, signal):
            return True
        if cause.dataset is None or signal.dataset is None:
            return bool(cause.job) and cause.job == signal.job and _rank(cause) < _rank(signal)
        if id(cause) in self._idle or not _is_in_time(cause, signal):
            return False
        if cause.dataset == signal.dataset:
            return _fits_in_place(cause, signal)
        is_whole = signal.sign not in OF_FIGURES and not signal.column
        spot = self._above(signal.dataset, signal.column).spot(*cause.place)
        # A column that has gone has no edges left to follow.
        is_whole |= cause.sign is Sign.SCHEMA_CHANGE and signal.sign in (cause.sign, Sign.STALE)
        if spot is None and is_whole and cause.sign in _OF_CODE:
            spot = self._above(signal.dataset, "").spot(cause.dataset, "")
        return spot is not None and _fits_below(cause, signal, spot.effect)


def _holds_up(cause: Signal, signal: Signal) -> bool:
    """Whether it is a job's own slow or failed step that breaches its SLA."""
    is_step = bool(signal.job) and cause.job.startswith(f"{signal.job}.")
    return is_step and signal.sign is Sign.SLA_BREACH and cause.sign in OF_RUNS and cause.ongoing


def _is_in_time(cause: Signal, signal: Signal) -> bool:
    """The cause began before the signal was seen, and not long before it was last absent."""
    if (cause.since if cause.after is None else cause.after) >= signal.since + (
        cause.after is None
    ):
        return False
    if signal.after is None:
        return cause.ongoing or cause.at >= signal.since - DAY
    return max(cause.since, cause.at if cause.sign not in OF_FIGURES else 0) >= signal.after - (
        signal.since - signal.after
    ) * (cause.sign not in OF_FIGURES or cause.sign is Sign.STALE)


def _rank(signal: Signal) -> int:
    """In one place: what was done, then runs, then figures, then the checks that noticed."""
    if signal.sign in OF_FIGURES:
        return 30 + list(Sign).index(signal.sign)
    if signal.sign in OF_PROMISES or signal.sign is Sign.SLOW_RUN:
        return 60 + list(Sign).index(signal.sign)
    return list(Sign).index(signal.sign)


def _fits_in_place(cause: Signal, signal: Signal) -> bool:
    if cause.column and cause.column != signal.column and not _picks_rows(cause, signal):
        return False
    if cause.sign in OF_FIGURES and signal.sign in OF_FIGURES:
        if cause.column == signal.column:
            return _precedence(cause) > _precedence(signal)
        return cause.strength >= signal.strength - 0.02 and signal.sign is not Sign.NULLS
    if cause.sign in OF_FIGURES and signal.sign in OF_PROMISES:
        return cause.alarming
    if cause.sign in OF_RUNS and signal.sign in OF_FIGURES:
        return signal.sign in OF_ROWS or signal.sign is Sign.DISTINCT
    is_deed = signal.sign not in OF_FIGURES | OF_RUNS | OF_PROMISES
    return _rank(cause) < _rank(signal) and (
        not is_deed or signal.sign is Sign.UNEXPLAINED_CHANGE or cause.sign is signal.sign
    )


def _picks_rows(cause: Signal, signal: Signal) -> bool:
    return cause.sign is Sign.SCHEMA_CHANGE and not signal.column and signal.sign not in OF_FIGURES


def _precedence(signal: Signal) -> tuple[bool, bool, float, int]:
    """Nulls and repeats say more about a fault than the means and counts that they move."""
    is_telling = signal.sign in (Sign.NULLS, Sign.DUPLICATES, Sign.BLANKS, Sign.STALE)
    return signal.alarming, is_telling, signal.strength, -_rank(signal)


def _fits_below(cause: Signal, signal: Signal, effect: Effect) -> bool:
    if signal.sign in OF_RUNS or signal.sign is Sign.SLA_BREACH:
        is_blocking = cause.sign in OF_RUNS | OF_PROMISES | _OF_CODE | {Sign.STALE}
        return is_blocking or (signal.sign is Sign.SLOW_RUN and cause.sign is Sign.ROWS)
    if signal.sign is Sign.SCHEMA_CHANGE:
        return cause.sign in _OF_CODE and bool(cause.column)
    if signal.sign not in OF_FIGURES | OF_PROMISES or cause.sign is Sign.SLOW_RUN:
        return False
    if cause.sign not in OF_FIGURES:
        return True
    if not _is_enough(cause, signal, effect):
        return False
    grew = (cause.size or 0) > 0 and cause.sign in (Sign.ROWS, Sign.DUPLICATES)
    if signal.sign is Sign.DUPLICATES or (signal.sign is Sign.ROWS and (signal.size or 0) > 0):
        return grew or (
            bool(cause.column) and (signal.sign is Sign.ROWS or cause.sign in _CAN_REPEAT_ROWS)
        )
    if signal.sign in (Sign.ROWS, Sign.STALE):
        return not grew and (
            signal.sign is Sign.ROWS or cause.sign is not Sign.ROWS or cause.alarming
        )
    if signal.sign is Sign.NULLS:
        return not grew and (effect is not Effect.VALUES or cause.sign is not Sign.RANGE)
    return True


def _is_enough(cause: Signal, signal: Signal, effect: Effect) -> bool:
    """A faint deviation accounts for a clear one if it is as large, or was never seen before."""
    if cause.alarming or cause.strength >= signal.strength - _STRENGTH_SLACK:
        return True
    has_grown = signal.sign in (Sign.ROWS, Sign.DUPLICATES) and (signal.size or 0) > 0
    if cause.is_unheard_of and (cause.column or has_grown):
        return effect is Effect.ROWS or cause.sign is not Sign.DISTINCT
    if cause.sign is signal.sign is Sign.STALE:
        return cause.strength >= _DUE
    return cause.sign is signal.sign and (cause.size or 0) / (signal.size or 1) >= 0.5
