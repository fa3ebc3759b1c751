"""The series that a dataset's profiles give, each with the least change that matters."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from math import sqrt
from statistics import median
from typing import NamedTuple

from lineal.model.profiles import ColumnFigures, Profile, ValueKind
from lineal.monitoring.signals import Sign

PROFILES_JUDGED = 60
# How many standard errors of sampling a figure may move by, however steady it has been.
_CHANCE = 5
_KEY_SHARE, _MOSTLY_DISTINCT = 0.98, 0.4
_FEWEST_FOR_A_KEY = 8
_FEWEST_NEW_ROWS = 20
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|pk|sk|key|no|nr|num|number|code|seq)$)|[a-z](Id|ID|Key)$")
_FEWEST_LOADS = 5


class Sample(NamedTuple):
    """`least` is the smallest deviation of this value that matters."""

    time: int
    value: float
    least: float


class Series(NamedTuple):
    """`share` is the smallest relative deviation that matters. With no `sign` it is only shown."""

    column: str
    name: str
    metric: str
    unit: str
    sign: Sign | None
    samples: list[Sample]
    share: float = 0.0
    is_of_key: bool = False

    @property
    def grows(self) -> bool:
        return self.unit == "count" or self.is_of_key


class _Part(NamedTuple):
    """A column in a whole table, or in the rows that one load added."""

    time: int
    rows: int
    nulls: int | None
    blanks: int | None
    mean: float | None
    deviation: float | None

    @property
    def filled(self) -> int:
        return self.rows - (self.nulls or 0)


def is_same(one: Profile, other: Profile) -> bool:
    """An engine that sums in parallel gives the last digits by chance."""

    def figures(profile: Profile) -> list[object]:
        columns = [
            (key, c.nulls, c.distinct, c.blanks, c.low, c.high, f"{c.mean or 0:.10g}")
            for key, c in profile.columns.items()
        ]
        return [profile.rows, profile.newest, *columns]

    return figures(one) == figures(other)


def loads(profiles: Sequence[Profile]) -> Sequence[Profile]:
    """Those that show a change, if they are enough. Looking twice at one load is no evidence."""
    changed = [*profiles[:1], *(b for a, b in pairwise(profiles) if not is_same(a, b))]
    return changed if len(changed) >= _FEWEST_LOADS and profiles[0].complete else profiles


def series_of(profiles: Sequence[Profile], columns: Collection[str] | None) -> Iterator[Series]:
    """Of other columns than these, only keys give one, since they show repeated rows."""
    looked = loads(profiles)
    step = _usual_step(looked)
    yield _rows(looked, step)
    ages = [Sample(p.at, (p.at - p.newest) / 1e6, 60) for p in profiles if p.newest is not None]
    yield Series("", "", "freshness", "seconds", None, ages, 0.5)
    for key, figures in looked[-1].columns.items():
        own = [(p, p.columns[key]) for p in looked if key in p.columns and p.counted]
        made = _of_column(key, figures, own, step) if own else _of_counts(key, figures, looked)
        is_wanted = columns is None or key in columns
        yield from (each for each in made if is_wanted or each.sign is Sign.DUPLICATES)


def rows_series(profiles: Sequence[Profile]) -> Series:
    looked = loads(profiles)
    return _rows(looked, _usual_step(looked))


def _usual_step(profiles: Sequence[Profile]) -> float:
    """How many rows a load adds to a table that only grows, or else 0."""
    counts = [profile.rows for profile in profiles if profile.rows is not None]
    steps = [b - a for a, b in pairwise(counts)]
    grows = len(steps) >= 3 and sum(step <= 0 for step in steps[:-1]) <= len(steps) // 10
    return median(steps) if grows else 0


def _rows(profiles: Sequence[Profile], step: float) -> Series:
    counted = [(p.at, p.rows) for p in profiles if p.rows is not None]
    size = median(rows for _, rows in counted) if counted else 0
    least = max(0.2 * step, _CHANCE * sqrt(step)) if step else max(0.05 * size, 2.5 * sqrt(size))
    falls = (b[0] for a, b in pairwise(counted) if b[1] < a[1])
    # The first fall of a table that has stood still or grown is no matter of chance.
    first_fall = next(falls, None)
    samples = [
        Sample(time, rows, max(min(least, 0.05 * size) if time == first_fall else least, 3))
        for time, rows in counted
    ]
    return Series("", "", "rows", "count", Sign.ROWS, samples)


def _of_counts(key: str, last: ColumnFigures, profiles: Sequence[Profile]) -> Iterator[Series]:
    """A dbt test counts the rows that fail it, but not all the rows."""
    own = [(p.at, p.columns[key]) for p in profiles if key in p.columns]
    for sign in (Sign.NULLS, Sign.DUPLICATES):
        counts = [(time, c.nulls if sign is Sign.NULLS else c.duplicates) for time, c in own]
        samples = [
            Sample(time, n, max(3, _CHANCE * sqrt(n))) for time, n in counts if n is not None
        ]
        yield Series(key, last.name, sign, "count", sign, samples)


def _of_column(
    key: str, last: ColumnFigures, own: list[tuple[Profile, ColumnFigures]], step: float
) -> Iterator[Series]:
    def series(
        metric: str, unit: str, sign: Sign, samples: list[Sample], share: float = 0
    ) -> Series:
        return Series(key, last.name, metric, unit, sign, samples, share, is_id)

    wholes = [_Part(p.at, p.counted or 0, c.nulls, c.blanks, c.mean, c.deviation) for p, c in own]
    filled = [(w, c.distinct) for w, (_, c) in zip(wholes, own, strict=True) if w.filled > 0]
    counts = [(whole, distinct) for whole, distinct in filled if distinct is not None]
    is_id = is_key(own)
    is_measure = last.kind is ValueKind.NUMBER and not (is_id and ID_NAME.search(last.name))
    if is_id:
        # Times that have all differed so far can still coincide.
        least = 0.02 if last.kind is ValueKind.TIME else 0.002
        repeats = [Sample(w.time, 1 - n / w.filled, max(least, 1.5 / w.filled)) for w, n in counts]
        yield series("repeated values", "share", Sign.DUPLICATES, repeats)
    elif counts and median(n / w.filled for w, n in counts) > _MOSTLY_DISTINCT:
        shares = [Sample(w.time, n / w.filled, max(0.25, 3 / w.filled)) for w, n in counts]
        yield series("distinct values", "share", Sign.DISTINCT, shares)
    else:
        distinct = [Sample(w.time, n, max(2.5, 2.5 * sqrt(n))) for w, n in counts]
        yield series("distinct values", "count", Sign.DISTINCT, distinct, 0.3)
    added = _added(wholes, last) if step and all(p.sample is None for p, _ in own) else []
    for parts, among in ((wholes, ""), (added, " in new rows")):
        yield series(f"nulls{among}", "share", Sign.NULLS, _shares(parts, lambda p: p.nulls, 0.01))
        if last.kind in (ValueKind.NUMBER, ValueKind.TEXT):
            metric = f"{'zeros' if last.kind is ValueKind.NUMBER else 'empty texts'}{among}"
            yield series(metric, "share", Sign.BLANKS, _shares(parts, lambda p: p.blanks, 0.03))
        if last.kind is ValueKind.TEXT:
            yield series(f"mean length{among}", "length", Sign.MEAN, _means(parts, 1), 0.25)
        elif last.kind is ValueKind.TRUTH:
            yield series(f"true{among}", "share", Sign.MEAN, _means(parts, 0.05, is_share=True))
        elif is_measure:
            yield series(f"mean{among}", "number", Sign.MEAN, _means(parts, 0), 0.05)
    if is_measure and not is_id:
        ranges = [(p.at, c.low, c.high) for p, c in own if c.low is not None and c.high is not None]
        width = 4 * median(max(high - low, abs(high)) for _, low, high in ranges) if ranges else 0
        first_negative = next((n for n, (_, low, _) in enumerate(ranges) if low < 0), len(ranges))
        # Values that were never negative matter as soon as they are.
        is_unsigned = first_negative >= _FEWEST_LOADS
        lows = [Sample(t, low, 0 if is_unsigned and low < 0 else width) for t, low, _ in ranges]
        yield series("minimum", "number", Sign.RANGE, lows)
        yield series("maximum", "number", Sign.RANGE, [Sample(t, h, width) for t, _, h in ranges])


def is_key(own: Sequence[tuple[Profile, ColumnFigures]]) -> bool:
    """By the earlier half. Amounts, and a few whole numbers, can all differ by chance."""

    def is_unique(profile: Profile, column: ColumnFigures) -> bool:
        filled, distinct = (profile.counted or 0) - (column.nulls or 0), column.distinct or 0
        low, high = column.low or 0.0, column.high or 0.0
        if filled < _FEWEST_FOR_A_KEY or distinct < _KEY_SHARE * filled:
            return False
        if column.kind is not ValueKind.NUMBER:
            return distinct == filled or column.kind is ValueKind.TEXT
        is_unlikely = filled >= 100 or filled**2 > 7 * (high - low)
        return distinct == filled and low % 1 == high % 1 == 0 and is_unlikely

    return all(is_unique(*each) for each in own[: max(len(own) // 2, 2 if own[2:] else 1)])


def _shares(parts: list[_Part], count: Callable[[_Part], int | None], least: float) -> list[Sample]:
    shares = [(part, n / part.rows) for part in parts if (n := count(part)) is not None]
    usual = median(share for _, share in shares) if shares else 0

    def chance(rows: int) -> float:
        return _CHANCE * sqrt(max(usual * (1 - usual), 0) / rows) + 3 / rows

    return [Sample(part.time, share, max(least, chance(part.rows))) for part, share in shares]


def _means(parts: list[_Part], least: float, is_share: bool = False) -> list[Sample]:
    means = [(part, part.mean) for part in parts if part.mean is not None and part.filled > 0]
    usual = median(part.deviation or 0.5 * is_share for part, _ in means) if means else 0
    return [Sample(p.time, mean, max(least, _CHANCE * usual / sqrt(p.filled))) for p, mean in means]


def _added(wholes: list[_Part], last: ColumnFigures) -> list[_Part]:
    """One bad load hardly moves the figures of a large table, but shows in their differences.

    There are none if those could not be of added rows, as when the table is written anew.
    """
    found = [_difference(a, b) for a, b in pairwise(wholes) if b.rows - a.rows >= _FEWEST_NEW_ROWS]
    low, high = last.low if last.low is not None else 0, last.high if last.high is not None else 1

    def is_possible(part: _Part) -> bool:
        counts_fit = all(0 <= (count or 0) <= part.rows for count in (part.nulls, part.blanks))
        return counts_fit and (part.mean is None or low - 1e-6 <= part.mean <= high + 1e-6)

    return [p for p in found if is_possible(p)] if all(map(is_possible, found[:-1])) else []


def _difference(old: _Part, new: _Part) -> _Part:
    def more(before: int | None, after: int | None) -> int | None:
        return None if before is None or after is None else after - before

    filled, mean = new.filled - old.filled, None
    if filled > 0 and old.mean is not None and new.mean is not None:
        mean = (new.mean * new.filled - old.mean * old.filled) / filled
    counts = more(old.nulls, new.nulls), more(old.blanks, new.blanks)
    return _Part(new.time, new.rows - old.rows, *counts, mean, old.deviation)
