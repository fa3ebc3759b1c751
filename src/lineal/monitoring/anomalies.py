"""What in a dataset's recent figures does not fit its own past."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from lineal.model.names import DatasetKey
from lineal.model.profiles import MEASURED, Profile
from lineal.monitoring import faint
from lineal.monitoring.bands import FEWEST_POINTS, Judged, judge
from lineal.monitoring.series import ID_NAME, PROFILES_JUDGED, Series, rows_series, series_of
from lineal.monitoring.signals import Sign, Signal
from lineal.monitoring.staleness import stale_signal
from lineal.monitoring.wording import deviation
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot

# How far back an anomaly is still told, and a deviation that raises no alarm, in profiles.
_RECENT, _RECENT_IF_WEAK = 14, 3


def anomalies(snapshot: Snapshot, keys: Collection[DatasetKey] | None = None) -> list[Signal]:
    profiles = Profiles(snapshot)
    return [
        signal
        for key in sorted(profiles.datasets() if keys is None else keys)
        for signal in signals_of(key, profiles.of(key, PROFILES_JUDGED), None)
    ]


def signals_of(
    key: DatasetKey, by_basis: dict[str, list[Profile]], columns: Collection[str] | None
) -> list[Signal]:
    """One for each place and sign, with what the others of its kind say as evidence."""
    found: list[Signal] = []
    for basis, every in by_basis.items():
        profiles = [each for each in every if not each.error]
        own = [*_unreadable(key, every), *_lost_columns(key, profiles)]
        if len(profiles) > 1:
            for series in (s for s in series_of(profiles, columns) if s.sign and not _is_quiet(s)):
                is_short = len(series.samples) <= FEWEST_POINTS
                own += (_early_signals if is_short else _signals)(key, series, profiles)
            own += filter(None, [stale_signal(key, profiles)] if basis == MEASURED else [])
        for signal in own if basis != MEASURED else ():
            signal.evidence.append(f"As {basis} reported it.")
        _as_repeated_rows(own, profiles)
        found += _with_new_columns(own, profiles)
    return _merged(found)


def judged_series(series: Series) -> list[Judged | None]:
    times, values, floors = zip(*series.samples, strict=True) if series.samples else ((), (), ())
    return judge(times, values, floors, series.share, series.grows)


def _is_quiet(series: Series) -> bool:
    """Most series hardly move, and are not worth forecasting."""
    recent = series.samples[-_RECENT - 1 :]
    if len(recent) < 2:
        return True
    values = [each.value for each in recent]
    floor = max(min(each.least for each in recent), series.share * min(map(abs, values)))
    return max(values) - min(values) <= faint.LEAST_EXCESS * floor * (series.sign is not Sign.ROWS)


def _signals(key: DatasetKey, series: Series, profiles: Sequence[Profile]) -> Iterator[Signal]:
    judged, count = judged_series(series), len(series.samples)
    runs: list[list[int]] = []
    for index, (sample, each) in enumerate(zip(series.samples, judged, strict=True)):
        if each is None or not (each.is_anomaly or count - index <= _RECENT_IF_WEAK):
            continue
        earlier = judged[index - 1] if runs and runs[-1][-1] == index - 1 else None
        goes_on = earlier and faint.goes_on(series.samples[index - 1], earlier, sample, each)
        if each.is_anomaly or goes_on or faint.is_faint(series.sign, sample, each):
            if earlier and (earlier.is_anomaly or not each.is_anomaly):
                runs[-1].append(index)
            else:
                runs.append([index])
    for run in runs:
        if count - run[-1] <= _RECENT:
            own = {index: each for index in run if (each := judged[index])}
            yield _signal(key, series, own, profiles)


def _early_signals(
    key: DatasetKey, series: Series, profiles: Sequence[Profile]
) -> Iterator[Signal]:
    """A leap in a share or a mean, or a loss of rows, is told before a forecast can be."""
    *_, before, last = series.samples
    floor = max(before.least, last.least, series.share * abs(before.value))
    low, high = sorted(map(abs, (before.value, last.value)))
    is_telling = {
        Sign.ROWS: last.value < before.value,
        Sign.DUPLICATES: bool(ID_NAME.search(series.name)),
        # A total can well double with its second load.
        Sign.MEAN: high > 3 * low,
    }.get(series.sign or Sign.RANGE, series.sign in (Sign.NULLS, Sign.BLANKS))
    if is_telling and abs(last.value - before.value) > floor > 0:
        judged = Judged(before.value, before.value, before.value, is_anomaly=False, excess=1)
        yield _signal(key, series, {len(series.samples) - 1: judged}, profiles)


def _signal(
    key: DatasetKey, series: Series, stretch: dict[int, Judged], profiles: Sequence[Profile]
) -> Signal:
    """`stretch` has the places of successive deviations. The worst speaks for them."""
    assert series.sign is not None
    run, (worst, judged) = list(stretch), max(stretch.items(), key=lambda each: each[1].excess)
    samples, ongoing = series.samples, run[-1] == len(series.samples) - 1
    value, since = samples[worst].value, samples[run[0]].time
    excess = judged.excess / (2 if series.sign is Sign.RANGE else 1)
    is_better = series.sign in (Sign.NULLS, Sign.DUPLICATES) and value < judged.expected
    alarming = judged.is_anomaly and excess > 1 and not (is_better and value > 0)
    weak = max(faint.faint_strength(series.sign, samples[n], j, excess) for n, j in stretch.items())
    return Signal(
        *(series.sign, key, series.column, deviation(series, value, judged.expected)),
        since=since,
        at=profiles[-1].at if ongoing else samples[run[-1]].time,
        after=max(each.at for each in profiles if each.at < since or each is profiles[0]),
        ongoing=ongoing,
        alarming=alarming,
        strength=1 - 0.3 / excess**0.5 if alarming else weak,
        size=(value - judged.expected) / (series.unit == "share" or abs(judged.expected) or 1),
        value=value,
        expected=judged.expected,
        is_unheard_of=faint.is_unheard_of(stretch[run[0]]),
    )


def _unreadable(key: DatasetKey, profiles: Sequence[Profile]) -> Iterator[Signal]:
    good = [index for index, each in enumerate(profiles) if not each.error]
    if good and (failed := profiles[good[-1] + 1 :]):
        reason = f"It can no longer be read: {failed[-1].error}"
        times = failed[0].at, failed[-1].at, profiles[good[-1]].at
        yield Signal(Sign.FAILED_CHECK, key, "", reason, *times, strength=0.9)


def _lost_columns(key: DatasetKey, profiles: Sequence[Profile]) -> Iterator[Signal]:
    whole = [each for each in profiles[-_RECENT:] if each.complete]
    for old, new in pairwise(whole):
        fresh = [c.name for name, c in new.columns.items() if name not in old.columns]
        for name, column in old.columns.items():
            if name not in new.columns and name not in whole[-1].columns:
                instead = f", and {', '.join(fresh[:3])} has come" if fresh else ""
                reason = f"The column {column.name} has gone{instead}."
                ongoing = new in whole[-_RECENT_IF_WEAK:]
                yield Signal(Sign.SCHEMA_CHANGE, key, name, reason, new.at, new.at, old.at, ongoing)


def _with_new_columns(signals: list[Signal], profiles: Sequence[Profile]) -> list[Signal]:
    """A field that was renamed at its source leaves its old column empty."""
    for old, new in pairwise(each for each in profiles if each.complete):
        fresh = [c.name for name, c in new.columns.items() if name not in old.columns]
        for signal in signals if fresh else ():
            if signal.sign is Sign.NULLS and signal.since == new.at:
                signal.evidence.append(f"The column {fresh[0]} came then, maybe in its place.")
    return signals


def _as_repeated_rows(signals: list[Signal], profiles: Sequence[Profile]) -> None:
    """A key that repeats while the table grows by about as much is a matter of whole rows."""
    for signal in (each for each in signals if each.sign is Sign.DUPLICATES):
        rows = rows_series(profiles)
        for sample, judged in zip(rows.samples, judged_series(rows), strict=True):
            repeats = ((signal.value or 0) - (signal.expected or 0)) * sample.value
            is_surplus = judged is None or sample.value - judged.expected >= repeats / 3 > 0
            if sample.time == signal.since and is_surplus:
                signal.reason = signal.reason.replace(" values", f" {signal.column}", 1)
                signal.column = ""


def _merged(signals: list[Signal]) -> list[Signal]:
    alike: dict[tuple[object, ...], list[Signal]] = defaultdict(list)
    for signal in sorted(signals, key=lambda each: (not each.ongoing, -each.strength)):
        alike[signal.column, signal.sign, signal.since].append(signal)
    for first, *others in alike.values():
        first.evidence += [each.reason for each in others if each.reason != first.reason][:2]
    return [first for first, *_ in alike.values()]
