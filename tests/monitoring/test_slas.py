from datetime import UTC, datetime

import pytest

from lineal.monitoring.runs.slas import breaches
from tests.events import at
from tests.monitoring.run_days import ask, daily, micro, on, profile, ran
from tests.projects import write

BELOW = ran("report", on(0, 3), reads=["raw.a"], writes=["mart.b"]) + ran(
    "export", on(0, 4), reads=["mart.b"], writes=["out.c"]
)


def promise(lineal, *slas, head=""):
    write({"lineal.yml": head + "slas:\n" + "".join(f"  - {{{each}}}\n" for each in slas)})
    lineal.scan()


def states(lineal, *times):
    return [lineal.slas(now=at(on(*time))).slas[0].state for time in times]


def test_a_run_that_is_still_going_breaches_on_time(lineal):
    lineal.ingest(daily("etl.load", range(2), writes=["raw.a"]) + BELOW)
    lineal.ingest(daily("etl.load", [2], took=90) + daily("etl.load", [3], writes=["raw.a"]))
    promise(lineal, "job: load, max_duration: 1h")
    times = (0, 1), (1, 5), (2, 2.5), (2, 2.9), (2, 3.01), (2, 9), (3, 3)
    assert states(lineal, *times) == ["unknown", "met", "met", "at-risk", *["breached"] * 2, "met"]
    (sla,) = lineal.slas(now=at(on(2, 3.25))).slas
    assert sla.reason == "It has been running for 1 h 15 min, where 1 h is allowed."
    below = [(name, lineal.show(name).dataset.id) for name in ("mart.b", "out.c")]
    assert [(each.name, each.id) for each in sla.at_risk] == below
    (signal,) = ask(lineal, breaches, micro(on(2, 9)))
    assert (signal.dataset.name, signal.job, signal.since) == ("raw.a", "etl.load", micro(on(2, 3)))


def test_a_deadline_is_breached_by_a_late_failed_or_absent_run(local):
    local.ingest(daily("load", [0, 1, 5], took=60) + daily("load", [2], 9))
    local.ingest(daily("load", [4], end="FAIL"))
    promise(local, "job: load, finish_by: 6:00")
    told = {
        (1, 23): ("met", "3 h to spare"),
        (2, 4): ("met", "to spare"),
        (2, 5.5): ("at-risk", "usually takes 1 h, and has not started"),
        (2, 6): ("breached", "has not started"),
        (2, 9.1): ("breached", "has been running since"),
        (2, 10): ("breached", "3 h 10 min late"),
        (3, 7): ("breached", "has not started"),
        (4, 7): ("breached", "failed at"),
        (5, 4): ("met", "to spare"),
    }
    for time, (state, words) in told.items():
        (sla,) = local.slas(now=at(on(*time))).slas
        assert (sla.state, words in sla.reason) == (state, True), (time, sla.reason)


def test_a_deadline_keeps_its_local_time_and_days(local):
    # Berlin's clocks go forward on day 27, a Sunday.
    local.ingest(daily("load", [24, 25, 28], 4.25))
    promise(local, "job: load, finish_by: 06:00, days: mon-fri", head="timezone: Europe/Berlin\n")
    times = (25, 5.1), (26, 12), (27, 12), (28, 3), (28, 4.1)
    assert states(local, *times) == [*["met"] * 4, "breached"]
    (sla,) = local.slas(now=at(on(28, 12))).slas
    assert sla.due == datetime(2026, 3, 30, 4, tzinfo=UTC)
    assert sla.promise == "done by 06:00 Europe/Berlin on weekdays"
    assert sla.reason == "It finished at Mon 2026-03-30 06:25 CEST, 25 min late."


@pytest.mark.parametrize(("hour", "deadline"), [(23, "06:00"), (15, "09:00"), (2, "18:00")])
def test_a_run_counts_for_the_deadline_after_it(local, hour, deadline):
    local.ingest(daily("load", range(4), hour, writes=["raw.a"]))
    promise(local, f"dataset: raw.a, finish_by: {deadline}")
    assert states(local, (3, 19), (5, 19)) == ["met", "breached"]


def test_freshness_goes_by_the_data_and_else_by_runs(local):
    local.ingest(daily("load", range(3), reads=["src.z"], writes=["raw.a"]) + BELOW)
    promise(local, "dataset: raw.a, freshness: 1d 2h")
    assert states(local, (0, 1), (3, 4), (3, 4.5)) == ["unknown", "met", "breached"]
    local._record_profiles([profile("raw.a", on(1, 12), 5, newest=micro(on(0, 1)))])
    assert states(local, (1, 11), (1, 13), (2, 3)) == ["met", "breached", "breached"]
    promise(local, "dataset: src.z, freshness: 5h", "dataset: mart.b, freshness: 1w")
    local._record_profiles([profile("src.z", on(0, h), n) for h, n in ((5, 1), (6, 2), (12, 2))])
    assert states(local, (0, 10)) == ["met"]
    found = local.slas(now=at(on(0, 13))).slas
    assert [(s.name, s.state) for s in found] == [("src.z", "breached"), ("mart.b", "at-risk")]


def test_the_command_fails_on_a_breach_or_an_unknown_name(local, cli):
    local.ingest(daily("load", [0], writes=["raw.a"]) + BELOW)
    promise(local, "job: load, max_duration: 5m")
    breached = cli("slas")
    assert (breached.status, "At risk: mart.b, out.c" in breached.out) == (1, True)
    promise(local, "job: load, max_duration: 15 minutes")
    assert cli("slas").status == 0
    promise(local, "dataset: mart.bb, freshness: 1d", "job: lod, finish_by: 7:00")
    unknown = cli("slas")
    assert (unknown.status, "Did you mean: mart.b" in unknown.out) == (2, True)
    assert [each.job for each in ask(local, breaches)] == ["mart.bb", "lod"]
    promise(local)
    assert "There are no SLAs" in cli("slas").out


@pytest.mark.parametrize(
    ("sla", "words"),
    [
        ("job: a, max_duraton: 1h", "Did you mean `max_duration`?"),
        ("job: a, max_duration: 30", "such as 90s"),
        ("job: a, max_duration: 0", "such as 90s"),
        ("job: a", "needs max_duration"),
        ("freshness: 1h", "either job or dataset"),
        ("job: a, freshness: 1h", "for a dataset"),
        ("job: a, finish_by: 25:00", "time of day"),
        ("job: a, finish_by: 630", "time of day"),
        ("job: a, finish_by: 6:30, timezone: Berlin", "Europe/Berlin"),
        ("job: a, finish_by: 6:30, days: [mon, fry]", "'fry'"),
    ],
)
def test_a_mistake_stops_the_scan_with_its_line(cli, sla, words):
    write({"lineal.yml": f"slas:\n  - {{job: b, max_duration: 1h}}\n  - {{{sla}}}\n"})
    status, _, error = cli("scan")
    assert (status, words in error, "lineal.yml:3" in error) == (2, True, True), error


def test_a_wrong_zone_of_the_project_is_told(cli):
    write({"lineal.yml": "timezone: Mars\nslas: [{job: a, finish_by: 6:30}]"})
    status, _, error = cli("scan")
    assert (status, "'Mars'" in error) == (2, True)
