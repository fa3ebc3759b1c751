import random

import pytest

from lineal.model.names import DatasetKey
from lineal.model.profiles import MEASURED, ColumnFigures, Profile, ValueKind
from lineal.monitoring.anomalies import signals_of
from lineal.monitoring.bands import ADOPTED_AFTER, judge
from lineal.monitoring.forecasts import DAY, weekday
from lineal.monitoring.signals import Sign

MONDAY = 4 * DAY
SHAPES = {
    "level": lambda day: 1000,
    "trend": lambda day: 1000 + 40 * day,
    "compound": lambda day: 1000 * 1.03**day,
    "weekdays": lambda day: 400 if weekday(MONDAY + day * DAY) >= 5 else 1000,
    "both": lambda day: (1000 + 10 * day) * (0.4 if weekday(MONDAY + day * DAY) >= 5 else 1),
}


def anomalous(values, start=0):
    times = [MONDAY + (start + day) * DAY for day in range(len(values))]
    judged = judge(times, values, share=0.05)
    return [day for day, each in enumerate(judged) if each and each.is_anomaly]


def noisy(shape, days, seed):
    noise = random.Random(seed)
    return [SHAPES[shape](day) * noise.gauss(1, 0.02) for day in range(days)]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_healthy_series_is_quiet_and_a_fall_is_seen(shape):
    alarms = sum(len(anomalous(noisy(shape, 40, seed))) for seed in range(10))
    assert alarms < 0.01 * 400
    for seed in range(10):
        values = noisy(shape, 31, seed)
        assert 30 in anomalous([*values[:-1], values[-1] * 0.7])


def test_a_weekend_level_on_a_weekday_is_an_anomaly():
    values = noisy("weekdays", 24, 1)
    assert anomalous([*values[:-1], 400]) == [23]


def test_three_values_are_enough_to_begin():
    assert anomalous([1000, 1010, 995, 100]) == [3]
    assert anomalous([1000, 1010, 100]) == []


def test_an_outlier_does_not_widen_the_band():
    values = noisy("level", 20, 1)
    values[12], values[19] = 90_000, 700
    assert anomalous(values) == [12, 19]


def test_a_lasting_change_becomes_normal():
    values = noisy("level", 30, 1)
    values[12:] = [each * 5 for each in values[12:]]
    assert anomalous(values) == list(range(12, 12 + ADOPTED_AFTER))


@pytest.mark.parametrize(("kind", "alarms"), [(ValueKind.TIME, False), (ValueKind.TEXT, True)])
def test_a_few_equal_times_are_chance_and_equal_keys_are_not(kind, alarms):
    key = DatasetKey("db", "t")
    profiles = [
        Profile(
            dataset=key,
            at=MONDAY + day * DAY,
            rows=1000,
            columns={"c": ColumnFigures(name="c", kind=kind, nulls=0, distinct=distinct)},
        )
        for day, distinct in enumerate([1000] * 9 + [995])
    ]
    signals = signals_of(key, {MEASURED: profiles}, None)
    assert any(each.alarming and each.sign is Sign.DUPLICATES for each in signals) == alarms
