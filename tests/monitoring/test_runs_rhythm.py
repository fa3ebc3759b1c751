import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from lineal.model.runs import Run, microseconds
from lineal.monitoring.runs.timing import rhythm_signals
from tests.monitoring.run_days import micro, on

BERLIN = datetime(2026, 3, 2, 6, tzinfo=ZoneInfo("Europe/Berlin"))
# Each has its times in minutes, and how far they scatter.
SCHEDULES = {
    "daily": ([on(day, 2) for day in range(30)], 15),
    "at midnight": ([on(day) for day in range(30)], 10),
    "weekdays": ([on(day, 7) for day in range(40) if day % 7 < 5], 10),
    "tuesday to saturday": ([on(day, 3) for day in range(1, 40) if 0 < day % 7 < 6], 10),
    "weekly": ([on(day, 5) for day in range(0, 140, 7)], 20),
    "every other day": ([on(day, 5) for day in range(0, 50, 2)], 10),
    "twice a day": ([on(day, hour) for day in range(17) for hour in (6, 9)], 3),
    "hourly": ([on(0, hour) for hour in range(60)], 2),
    "office hours": ([on(d, h) for d in range(17) if d % 7 < 5 for h in range(9, 17)], 1),
}


def told(starts, now, failed=()):
    runs = [
        Run(str(at), 1, "reported", "FAIL" if at in failed else "COMPLETE", *[None] * 12)._replace(
            at=at, ended=at + 10**6
        )
        for at in starts
    ]
    return list(rhythm_signals("job", runs, set(), 0, now))


def scattered(name, seed):
    times, scatter = SCHEDULES[name]
    chance = random.Random(seed)
    return [micro(each + chance.gauss(0, scatter)) for each in times]


@pytest.mark.parametrize("name", SCHEDULES)
def test_a_healthy_history_is_silent_at_every_age(name):
    for seed in range(3):
        starts = scattered(name, seed)
        for count in range(1, len(starts), 1 + len(starts) // 40):
            # The moment before the next run is when a false alarm is likeliest.
            found = told(starts[:count], starts[count] - 1)
            assert [each.reason for each in found if each.alarming] == []
        assert told(starts, starts[-1] + 1) == []


@pytest.mark.parametrize("name", SCHEDULES)
def test_a_run_that_does_not_come_is_missed(name):
    *starts, due = scattered(name, 7)
    (found,) = told(starts, due + 3 * 3_600 * 10**6)
    assert (found.sign, found.alarming, found.ongoing) == ("missing-run", True, True)
    assert abs(found.since - due) < 3_600 * 10**6


def test_four_runs_are_enough():
    starts = [micro(on(day, 2)) for day in range(4)]
    assert [(s.sign, s.alarming) for s in told(starts, micro(on(4, 4)))] == [("missing-run", True)]
    assert told(starts[1:], micro(on(4, 4))) == []


def test_a_job_without_a_rhythm_is_never_late():
    for seed in range(40):
        chance = random.Random(seed)
        starts = sorted(micro(chance.uniform(0, on(20))) for _ in range(chance.randint(8, 60)))
        assert told(starts, micro(on(30))) == []


def test_local_schedules_survive_the_change_of_clocks():
    starts = [microseconds(BERLIN + timedelta(days=day)) for day in range(250)]
    for count in (*range(25, 45), *range(235, 250)):
        assert told(starts[count - 25 : count], starts[count] - 1) == []


def test_a_monthly_job_is_due_on_its_day():
    *starts, due = [microseconds(datetime(2026, month, 1, 4)) for month in range(1, 8)]
    assert told(starts, due) == []
    assert [each.since for each in told(starts, due + 10**10)] == [due]


@pytest.mark.parametrize(
    ("last", "failed", "signs"),
    [
        ([(9, 6)], [], ["late-run"]),
        ([(9, 20)], [], ["late-run"]),
        ([(9, 2), (9, 15)], [], ["unscheduled-run"]),
        ([(9, 2), (9, 2.5)], [], ["unscheduled-run"]),
        ([(9, 2), (9, 2.5), (9, 5)], [(9, 2), (9, 2.5)], []),
        ([(11, 2)], [], ["missing-run"]),
    ],
)
def test_runs_off_the_rhythm(last, failed, signs):
    starts = [micro(on(*each)) for each in (*((day, 2) for day in range(9)), *last)]
    found = told(starts, starts[-1] + 10**7, [micro(on(*each)) for each in failed])
    assert [each.sign for each in found] == signs
    assert not any(each.ongoing and each.alarming for each in found)
