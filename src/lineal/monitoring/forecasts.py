"""Ways to expect the next value of a series from its past. Times are microseconds since 1970."""

from collections.abc import Callable
from itertools import pairwise
from statistics import median

DAY = 86_400_000_000
WEEK = 7 * DAY
_RECENT = 7
_WEEKS_COMPARED = 4

# A point's place in the series, its time and its value. Anomalies are left out of a past.
Point = tuple[int, int, float]
Forecast = Callable[[list[Point], int, int], float | None]


def weekday(time: int) -> int:
    """Monday is 0, in UTC."""
    return (time // DAY + 3) % 7


def _level(past: list[Point], place: int, time: int) -> float:
    return median(value for _, _, value in past[-_RECENT:])


def _trend(past: list[Point], place: int, time: int) -> float | None:
    """The line through the medians of the two halves of the recent past."""
    recent = past[-2 * _RECENT :]
    if (half := len(recent) // 2) < 2:
        return None
    (x1, y1), (x2, y2) = (
        (median(p[0] for p in part), median(p[2] for p in part))
        for part in (recent[:half], recent[-half:])
    )
    return y2 + (y2 - y1) / (x2 - x1) * (place - x2)


def _growth(past: list[Point], place: int, time: int) -> float | None:
    steps = [(b[2] - a[2]) / (b[0] - a[0]) for a, b in pairwise(past[-_RECENT - 1 :])]
    return past[-1][2] + median(steps) * (place - past[-1][0]) if steps else None


def _growth_in_time(past: list[Point], place: int, time: int) -> float | None:
    pairs = pairwise(past[-_RECENT - 1 :])
    rates = [(b[2] - a[2]) / (b[1] - a[1]) for a, b in pairs if b[1] > a[1]]
    return past[-1][2] + median(rates) * (time - past[-1][1]) if rates else None


def _weeks_before(past: list[Point], time: int) -> list[int]:
    """The indexes of the points at about this time of earlier weeks."""
    if time - past[0][1] < WEEK - DAY // 2:
        return []
    nearest: dict[int, tuple[int, int]] = {}
    for index, (_, then, _) in enumerate(past):
        weeks = round((time - then) / WEEK)
        off = abs(time - then - weeks * WEEK)
        if 0 < weeks <= _WEEKS_COMPARED and off < DAY // 2:
            nearest[weeks] = min(nearest.get(weeks, (off, index)), (off, index))
    return [index for _, index in nearest.values()]


def _weekly_level(past: list[Point], place: int, time: int) -> float | None:
    """Earlier weeks' values, each scaled by how the week before it compares with the last."""

    def week_to(index: int) -> float:
        return median(value for _, _, value in past[max(index - _RECENT, 0) : index] or past[:7])

    now = week_to(len(past))
    scaled = [
        past[i][2] * (now / then if i >= 5 and (then := week_to(i)) * now > 0 else 1)
        for i in _weeks_before(past, time)
    ]
    return median(scaled) if scaled else None


def _weekly_growth(past: list[Point], place: int, time: int) -> float | None:
    ends = [i for i in _weeks_before(past, time) if i and past[i][0] - past[i - 1][0] == 1]
    if not ends:
        return None
    missed = _growth(past, place - 1, time) or past[-1][2]
    return missed + median(past[i][2] - past[i - 1][2] for i in ends)


FORECASTS: tuple[Forecast, ...] = (
    *(_level, _trend, _growth, _growth_in_time),
    *(_weekly_level, _weekly_growth),
)
