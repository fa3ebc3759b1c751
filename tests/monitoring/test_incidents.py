import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from lineal import LinealError, to_json
from lineal.monitoring.incidents import gathering
from tests.monitoring.alerted import PROJECT, ran, sales
from tests.monitoring.daily_shop import DailyShop
from tests.projects import SALES, write

# Its messages wait, as the variable is not set.
NOWHERE = "alerts:\n  channels: {desk: '${LINEAL_TEST_UNSET}'}\n"


def judge(lineal):
    report = lineal.monitor(measure=False)
    assert all("LINEAL_TEST_UNSET" in each for each in report.failures)
    return report.opened, report.resolved


def told(lineal, number):
    return [each.title.partition(":")[0] for each in lineal.incident(number).deliveries]


def edit(lineal, file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    lineal.scan()


def test_one_cause_is_one_incident_from_start_to_end(lineal):
    sales(lineal, NOWHERE)
    ran(lineal, "FAIL", error="disk full")
    assert judge(lineal) == ([1], [])
    ran(lineal, "FAIL", "build", "mart.revenue")
    assert judge(lineal) == ([], [])

    found = lineal.incident(1)
    assert (found.kind, found.title) == ("failure", "raw.orders: load failed: disk full.")
    assert [each.name for each in found.signals] == ["raw.orders", "mart.revenue"]
    assert [each.name for each in found.impact.reports] == ["board"]
    assert found.impact.owners == ["carol", "finance", "ops@example.com"]
    names = {node.id: node.name for node in lineal.export().nodes}
    assert {names[each.id]: each.role for each in lineal.incident_badges().badges} == {
        "raw.orders": "origin",
        "mart.revenue": "inherits",
        **dict.fromkeys(("stg.orders", "mart.report", "board"), "at-risk"),
    }
    assert (lineal.incidents("board").total, lineal.incidents("raw.customers").total) == (1, 0)

    ran(lineal, "COMPLETE")
    assert judge(lineal) == ([], [])
    ran(lineal, "COMPLETE", "build", "mart.revenue")
    assert judge(lineal) == ([], [1])
    assert told(lineal, 1) == ["Incident 1", "Resolved, incident 1"]
    assert not lineal.incident_badges().badges


def test_nulls_in_a_source_are_one_incident_that_names_the_column(local, cli):
    shop = DailyShop(local, 6)
    assert judge(local) == ([], [])
    shop.next_day("UPDATE orders SET cents = NULL WHERE today AND id % 2 = 0")
    [found] = (report := cli("monitor", "--format", "json")).json["incidents"]
    assert (report.status, report.json["profiled"], found["kind"]) == (1, 7, "anomaly")
    assert (found["origin"]["column"], found["origin"]["sign"]) == ("cents", "nulls")
    assert found["origin"]["name"].endswith(".orders")
    assert found["signals"] > 1


def test_contracts_are_checked_although_profiling_fails(local, cli, monkeypatch):
    contract = "dataset: users.csv\ncolumns:\n  - {name: status, enum: [active]}\n"
    write({"users.csv": "id,status\n1,gone\n", "contracts/users.yml": contract})
    local.scan("users.csv", "contracts")
    monkeypatch.setattr("lineal.Lineal.profile", lambda _: 1 / 0)
    report = local.monitor()
    assert report.failures == ["Profiling failed. Lineal failed with ZeroDivisionError. Report it."]
    assert [(each.kind, each.origin.column) for each in report.incidents] == [
        ("violation", "status")
    ]
    write({"users.csv": "id,status\n1,active\n"})
    assert (cli("monitor").status, local.incident(1).state) == (2, "resolved")


def test_a_finder_that_fails_resolves_nothing(local, monkeypatch):
    sales(local, "")
    ran(local, "FAIL")
    judge(local)
    monkeypatch.setitem(gathering._FINDERS, "runs", lambda _: 1 / 0)
    report = local.monitor(measure=False)
    assert (report.resolved, len(report.incidents), len(report.failures)) == ([], 1, 1)


def test_an_older_look_does_not_undo_a_newer(local):
    sales(local, "")
    ran(local, "FAIL")
    old = to_json(local._find_causes())
    ran(local, "COMPLETE")
    judge(local)
    assert local._record_causes(old, "{}").opened == []
    with pytest.raises(LinealError, match="not what monitoring sends"):
        local._record_causes("{", "{}")


def test_incidents_that_turn_out_to_share_a_cause_become_one(local):
    sales(local, "")
    ran(local, "FAIL", "copy", "stg.orders")
    ran(local, "FAIL", "people", "raw.customers")
    assert judge(local) == ([1, 2], [])
    ran(local, "FAIL", ago=60)
    assert judge(local) == ([], [])
    assert sorted(each.origin.name for each in local.incidents().incidents) == [
        "raw.customers",
        "raw.orders",
    ]
    local.link("raw.orders", "raw.customers")
    assert judge(local) == ([], [2])
    assert local.incident(2).log[-1].message == "It has the same cause as incident 1."
    assert judge(local) == ([], [])


def test_what_is_resolved_by_hand_comes_back_only_as_a_new_occurrence(local, cli, monkeypatch):
    sales(local, NOWHERE)
    ran(local, "FAIL")
    assert cli("monitor").status == 1
    monkeypatch.setenv("LINEAL_ACTOR", "ana")
    assert "acknowledged by ana" in cli("incidents", "1", "--acknowledge").out
    assert cli("incidents", "1", "--resolve", "--note", "Loaded [b]by hand").status == 0
    assert judge(local) == judge(local) == ([], [])
    assert "Resolved. Loaded [b]by hand" in cli("incidents", "1").out
    assert told(local, 1) == ["Incident 1", "Resolved, incident 1"]
    assert "No incidents" in cli("incidents").out
    assert local.reopen_incident(1).state == "open"
    local.resolve_incident(1)
    ran(local, "FAIL")
    assert judge(local) == ([2], [])
    assert "another one opens" in cli("incidents", "1", "--reopen").err


def test_a_mute_runs_out_and_hides_no_fault_above(local):
    sales(local, NOWHERE)
    ran(local, "FAIL", "build", "mart.revenue")
    judge(local)
    assert local.mute_incident(1, until="2h").muted_until > datetime.now(UTC) + timedelta(hours=1.9)
    assert not local.incident_badges().badges
    local.mute_incident(1, until=(datetime.now(UTC) + timedelta(seconds=0.3)).isoformat())
    time.sleep(0.3)
    judge(local)
    assert (local.incident(1).state, told(local, 1)) == ("open", ["Incident 1"] * 2)

    local.mute_incident(1)
    ran(local, "FAIL", ago=60)
    assert judge(local) == ([2], [])
    ran(local, "COMPLETE", "build", "mart.revenue")
    assert (judge(local), told(local, 1)) == (([], [1]), ["Incident 1"] * 2)


@pytest.mark.parametrize("repair", ["source", "reader"])
def test_a_breaking_change_lasts_until_it_is_repaired(local, repair):
    sales(local, "")
    edit(local, "sql/tables.sql", "email text, ", "")
    assert judge(local) == ([], [])
    edit(local, "sql/tables.sql", "total int", "cents int")
    assert (judge(local), judge(local)) == (([1], []), ([], []))
    found = local.incident(1)
    assert (found.kind, found.signals[0].place) == ("change", "raw.orders.total")
    assert [each.name for each in found.impact.reports] == ["board"]
    if repair == "source":
        edit(local, "sql/tables.sql", "cents int", "total int")
    else:
        edit(local, "sql/marts.sql", "total", "cents")
    assert judge(local) == ([], [1])


def test_a_dropped_table_is_an_incident_until_it_is_back(local):
    sales(local, "")
    write({"sql/staging.sql": "SELECT 1;"})
    local.scan()
    assert (judge(local), judge(local)) == (([1], []), ([], []))
    write(SALES)
    local.scan()
    assert judge(local) == ([], [1])


def test_each_change_above_a_watched_report_is_told(local, cli, monkeypatch):
    sales(local, "")
    edit(local, "sql/marts.sql", "/ 100", "/ 10")
    assert "dora" in cli("watch", "board", "--tell", "dora").out
    assert judge(local) == ([], [])
    edit(local, "sql/marts.sql", "/ 10", "/ 1000")
    assert judge(local) == ([1], [])
    found = local.incident(1)
    assert (found.kind, found.impact.watchers) == ("watch", ["dora"])
    assert found.signals[0].place == "mart.revenue.revenue"

    assert cli("watch", "board", "--stop").status == 0
    write({"lineal.yml": PROJECT + "alerts:\n  watch: [{name: board, tell: eve}, nothing]\n"})
    edit(local, "sql/marts.sql", "/ 1000", "/ 5")
    report = local.monitor()
    assert (report.opened, local.incident(2).impact.watchers) == ([2], ["eve"])
    assert "nothing cannot be watched" in report.warnings[0]
    monkeypatch.setattr("lineal.monitoring.incidents.changed.NEWS_LASTS", timedelta(0))
    assert judge(local) == ([], [1, 2])


def test_harm_after_a_watched_change_or_a_resolution_is_told(local):
    sales(local, NOWHERE + "  watch: [board]\n")
    edit(local, "sql/marts.sql", "'paid'", "'sent'")
    assert judge(local) == ([1], [])
    ran(local, "FAIL", "publish", "mart.report")
    assert (judge(local), told(local, 1)) == (([], []), ["Incident 1"] * 2)
    local.resolve_incident(1)
    assert judge(local) == ([], [])
    ran(local, "FAIL", "draw", "board")
    assert judge(local) == ([2], [])


def test_bad_requests_are_explained(local, cli):
    assert "Nothing has been scanned" in cli("monitor").err
    sales(local, "")
    ran(local, "FAIL")
    judge(local)
    for *arguments, words in [
        ("incidents", "9" * 30, "There is no incident"),
        ("incidents", "--state", "odd", "not a state"),
        ("incidents", "--resolve", "Give an ID"),
        ("incidents", "1", "--mute", "--until", "2020-01-01", "cannot be muted until"),
        ("watch", "board", "--stop", "not watched"),
        ("watch", "board", "--tell", "json://127.0.0.1/key", "may hold a secret"),
        ("notify", "board", "--send", "No channel reaches anyone"),
        ("notify", "board", "-m", "x" * 5_000, "longer than 4,000"),
    ]:
        result = cli(*arguments)
        assert (result.status, words in result.err) == (2, True), result.err
    for alerts, words in [
        ({"default": "desk"}, "one of channels, got 'desk'"),
        ({"default": "json://127.0.0.1/key"}, "got a URL"),
        ({"routes": [{"to": [], "kinds": ["odd"]}]}, "odd"),
    ]:
        write({"lineal.yml": f"alerts: {json.dumps(alerts)}"})
        assert words in cli("monitor").err
