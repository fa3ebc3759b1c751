import random

import pytest

from lineal import LinealError
from lineal.model.names import DatasetKey
from lineal.monitoring.runs.signals import run_signals
from lineal.monitoring.runs.unexplained import unexplained_changes
from tests.events import DB, dataset, recorded, run_id, schema
from tests.logged import log_lines
from tests.monitoring.run_days import ask, daily, micro, on, profile, ran
from tests.projects import write

ORDERS = "shop.public.orders"


def signals(lineal, now, keys=None):
    keys = keys and [DatasetKey(DB, name) for name in keys]
    return ask(lineal, run_signals, keys, now=micro(now))


def brief(found):
    return sorted((s.sign, s.dataset.name if s.dataset else "", s.ongoing) for s in found)


def pipeline(day, clean=5, chance=None):
    def noisy(minutes):
        return minutes * chance.lognormvariate(0, 0.12) if chance else minutes

    start = on(day, 2) + (chance.gauss(0, 10) if chance else 0)
    fetch, clean, top = noisy(20), noisy(clean), ("nightly", start)
    inner = ("build", start + fetch)
    return [
        *ran(*top, fetch + clean + 1),
        *ran("fetch", start, fetch, writes=["raw.a"], within=top),
        *ran(*inner, clean + 1, reads=["raw.a"], writes=["mart.b"], within=top),
        *ran("clean", start + fetch, clean, within=inner),
    ]


def test_a_failure_lasts_until_a_success(lineal):
    error = {"errorMessage": {"message": "disk full", "programmingLanguage": "x"}}
    lineal.ingest(
        daily("load", range(2), writes=["a.x", "a.y"]) + daily("other", [0], writes=["b.z"])
    )
    lineal.ingest(
        daily("load", [2, 3], end="FAIL", facets=error) + daily("load", [4], writes=["a.x", "a.y"])
    )
    found = signals(lineal, on(3, 5))
    assert brief(found) == [("failed-run", "a.x", True), ("failed-run", "a.y", True)]
    assert found[0].reason == "load failed, 2 times in a row: disk full."
    assert (found[0].since, found[0].job) == (micro(on(2, 2) + 10), "load")
    assert brief(signals(lineal, on(4, 5), ["a.y"])) == [("failed-run", "a.y", False)]
    assert signals(lineal, on(3, 5), ["b.z"]) == []


def test_a_failed_step_is_told_once_and_a_job_that_writes_nothing_too(local):
    top = ("nightly", on(0))
    local.ingest(ran(*top, end="FAIL") + ran("mail", on(0), end="FAIL", within=top))
    assert [(s.job, s.dataset) for s in signals(local, on(1))] == [("mail", None)]


def test_a_noisy_pipeline_is_silent_until_it_stops(local):
    chance = random.Random(1)
    local.ingest([each for day in range(25) for each in pipeline(day, chance=chance)])
    assert [s for day in (4, 8, 24) for s in signals(local, on(day, 23))] == []
    missing = [("missing-run", "mart.b", True), ("missing-run", "raw.a", True)]
    assert brief(signals(local, on(25, 5))) == missing


def test_the_step_that_slowed_is_named(local, cli):
    local.ingest([each for day in range(6) for each in pipeline(day, 45 if day == 5 else 5)])
    (slow,) = signals(local, on(5, 6))
    assert slow.reason == (
        "build took 46 min, where 6 min was expected. The step clean slowed from 5 min to 45 min."
    )
    assert "has been running for 30 min" in signals(local, on(5, 2) + 50, ["mart.b"])[0].reason
    usual = local.compare_runs("nightly")
    assert (usual.slowed_step, usual.duration, usual.before) == ("clean", 66 * 60, 26 * 60)
    steps = [(step.job, step.depth, step.change, step.slowed) for step in usual.steps]
    assert steps == [("fetch", 1, 0, False), ("build", 1, 2400, True), ("clean", 2, 2400, True)]
    first, last = (run_id(("nightly", on(day, 2))) for day in (0, 5))
    assert "The step clean slowed" in cli("compare-runs", last[-12:], first).out
    assert local.compare_runs(first, last).slowed_step is None
    assert "no duration to compare" in cli("compare-runs", first).out
    plotted = {each.job: each.series.points[-1] for each in local.durations("nightly").durations}
    assert [job for job, point in plotted.items() if not point.anomalous] == ["fetch"]
    assert plotted["clean"].low < 300 < plotted["clean"].high < plotted["clean"].value
    assert cli("durations", "nightly").out.count("slow") == 4
    with pytest.raises(LinealError, match="different jobs"):
        local.compare_runs("fetch", first)
    assert "No job or run is named nope" in cli("compare-runs", "nope").err


def test_a_failed_check_is_on_its_column_until_it_passes(local):
    def tested(job, day, passed):
        check = {"assertion": "not_null", "column": "Total", "success": passed}
        facets = {"schema": schema("total"), "dataQualityAssertions": {"assertions": [check]}}
        end = "COMPLETE" if passed else "FAIL"
        return ran(job, on(day), end=end, reads=[dataset("a.x", **facets)])

    local.ingest([*tested("test", 0, True), *tested("test", 1, False), *tested("retest", 2, True)])
    (failed,) = signals(local, on(1, 5))
    assert (failed.sign, failed.column, failed.ongoing) == ("failed-check", "total", True)
    assert failed.after == micro(on(0) + 10)
    assert brief(signals(local, on(2, 5), ["a.x"])) == [("failed-check", "a.x", False)]


def test_airflow_says_which_runs_were_triggered_by_hand(local):
    local.ingest(recorded("airflow-bigquery-gcs"))
    found = [s for s in ask(local, run_signals) if s.sign == "unscheduled-run"]
    assert any(s.dataset for s in found)
    assert all(s.reason.endswith("was triggered by hand.") and not s.alarming for s in found)


def test_dbt_tells_of_a_broken_model_once(local):
    local.ingest(recorded("dbt-postgres-structured-logs"))
    failed = [s.job for s in ask(local, run_signals) if s.sign == "failed-run"]
    assert failed == ["model.shop.broken_report"]


def scan_log(lineal, *logs):
    write({"log.json": "".join(logs), "lineal.yml": f"namespace: {DB}\ndialect: postgres"})
    lineal.scan("log.json")


def test_only_an_unusual_write_is_manual(local):
    load = log_lines("INSERT INTO orders (id, total) VALUES (1, 2)", user="app")
    fix = log_lines("UPDATE orders SET total = 0 WHERE email = 'a@b.example'", hour=11)
    days = (each.replace("03-01", f"03-0{day}") for day, each in enumerate([load] * 4 + [fix], 1))
    scan_log(local, *days)
    (found,) = signals(local, on(4))
    assert (found.sign, found.dataset.name, found.column) == ("manual-write", ORDERS, "total")
    assert (found.reason, found.alarming) == ("ana ran UPDATE by hand.", True)
    assert "UPDATE orders SET total" in found.evidence[0]
    assert "a@b" not in found.evidence[0]


def test_a_change_without_a_run_lists_who_wrote(local):
    local.ingest(ran("load", on(-1, 2), reads=["shop.public.feed"], writes=[ORDERS]))
    local.ingest(ran("load", on(-1, 14), reads=["shop.public.feed"], writes=[ORDERS]))
    figures = [(1, 10), (8, 20), (12, 19), (13, 19), (16, 30)]
    names = ORDERS, "shop.public.feed"
    local._record_profiles([profile(n, on(-1, h), rows) for n in names for h, rows in figures])
    (found,) = ask(local, unexplained_changes)
    assert (found.dataset.name, found.after) == (ORDERS, micro(on(-1, 8)))
    assert "rows went from 20 to 19" in found.evidence[0]
    assert found.evidence[1].startswith("No query log covers")
    scan_log(local, log_lines("DELETE FROM orders WHERE id = 7", user="bo"))
    (found,) = ask(local, unexplained_changes)
    assert found.reason == "It changed with no run of load: bo wrote to it."
    assert "DELETE FROM orders" in found.evidence[1]
