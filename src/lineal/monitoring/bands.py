"""Judges each value of a series against those before it.

Each forecast is scored by its own earlier errors. The best gives the expected value, and its errors
the width of the band, which is wider while they are few.
"""

from collections import deque
from collections.abc import Sequence
from math import pow, sqrt
from typing import NamedTuple

from lineal.monitoring.forecasts import DAY, FORECASTS, Point, weekday

FEWEST_POINTS = 3
# After this many anomalies in a row, they are what is normal.
ADOPTED_AFTER = 7
_FEWEST_ERRORS, _ERRORS_KEPT = 3, 21
_DEVIATIONS = 5.0
# The standard deviation of a normal distribution, in its mean absolute deviations.
_TO_DEVIATION = 1.25
_AROUND_A_WEEKEND = (5, 6, 0)


class Judged(NamedTuple):
    """`excess` is the error in half-widths of the band, and `surprise` in the usual errors."""

    expected: float
    low: float
    high: float
    is_anomaly: bool
    excess: float = 0.0
    surprise: float = 0.0


def judge(
    times: Sequence[int],
    values: Sequence[float],
    least: float | Sequence[float] = 0.0,
    share: float = 0.0,
    grows: bool = True,
) -> list[Judged | None]:
    """A band reaches at least `least` to each side, and `share` of what is expected.

    Unless the figure is of a kind that `grows`, three values in a line are not yet a trend.
    """
    floors = [least] * len(values) if isinstance(least, int | float) else least
    past: list[Point] = []
    run: list[Point] = []
    errors: list[deque[float]] = [deque(maxlen=_ERRORS_KEPT) for _ in FORECASTS]
    found: list[Judged | None] = []
    for point in zip(range(len(values)), times, values, strict=True):
        place, time, value = point
        guesses = [forecast(past, place, time) if past else None for forecast in FORECASTS]
        judged = None
        if len(past) >= FEWEST_POINTS:
            judged = _judged(_tried(guesses, errors, grows), value, len(run), floors[place], share)
            if judged.is_anomaly and _is_first_weekend(past, time, judged, value):
                judged = judged._replace(is_anomaly=False)
        found.append(judged)
        if judged and judged.is_anomaly:
            run.append(point)
            if len(run) == ADOPTED_AFTER:
                past, run = run, []
            continue
        for own, guess in zip(errors, guesses, strict=True):
            own.extend([] if guess is None else [abs(value - guess)])
        past.append(point)
        run = []
    return found


def _tried(
    guesses: list[float | None], errors: list[deque[float]], grows: bool
) -> list[tuple[float, deque[float]]]:
    """The level, and each other forecast whose few errors cannot have been small by luck."""
    fewest = min(_FEWEST_ERRORS, len(errors[0]) - 1) if grows else _FEWEST_ERRORS + 1
    pairs = zip(guesses, errors, strict=True)
    return [(g, e) for g, e in pairs if g is not None and (e is errors[0] or len(e) >= fewest)]


def _judged(
    usable: list[tuple[float, deque[float]]],
    value: float,
    skipped: int,
    least: float,
    share: float,
) -> Judged:
    widths = [(_width(own), _usual(own), guess) for guess, own in usable]
    width, usual, expected = min(widths, key=lambda each: each[0])
    # A forecast from further back is less sure.
    width = max(width * sqrt(1 + skipped / 2), least, share * abs(expected), abs(expected) * 1e-9)
    error = abs(value - expected)
    excess = error / width if width else 1e9 * bool(error)
    surprise = error / usual if usual else 1e9 * bool(error)
    return Judged(expected, expected - width, expected + width, excess > 1, excess, surprise)


def _usual(errors: deque[float]) -> float:
    return sum(errors) / len(errors) * _TO_DEVIATION


def _width(errors: deque[float]) -> float:
    """The factor follows Student's t, with room for having picked the best of several."""
    return _usual(errors) * (_DEVIATIONS + 24 / pow(len(errors), 1.2))


def _is_first_weekend(past: list[Point], time: int, judged: Judged, value: float) -> bool:
    """A weekday's own level is not known before it has been seen, unless it is far out."""
    if not is_unseen_weekend([then for _, then, _ in past], time):
        return False
    return bool(judged.expected) and 0 < value / judged.expected < 3


def is_unseen_weekend(times: Sequence[int], time: int) -> bool:
    """A load of Sunday's data runs on Monday, so that counts too."""
    is_daily = time - times[0] > 2 * DAY
    return is_daily and weekday(time) in _AROUND_A_WEEKEND and time - times[0] < 7.5 * DAY
