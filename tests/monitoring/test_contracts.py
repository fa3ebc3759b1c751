import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lineal import ContractViolationError, Lineal
from lineal.monitoring.contracts.signals import violations
from tests.events import dataset, event
from tests.projects import write

CONTRACT = """dataset: users
columns:
  - {name: id, type: integer, required: true}
  - {name: status, type: string, enum: [active]}
"""
USERS = "CREATE TABLE users (id int, status text, note text);"


def run(sql):
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.executescript(sql)


def signs(lineal):
    with lineal._door._store.read() as snapshot:
        return violations(snapshot)


def test_a_violation_stands_from_its_first_check_until_one_passes(lineal):
    write({"contracts/users.yml": CONTRACT})
    run(USERS)
    lineal.scan("contracts", "shop.db")
    assert lineal.check_contracts().passed
    run("INSERT INTO users VALUES (1, 'secret', '')")

    with pytest.raises(ContractViolationError) as raised:
        lineal.check("contracts/users.yml")
    again = lineal.check_contracts("users")

    assert (raised.value.violations[0].examples, again.violations[0].examples) == (["secret"], [])
    [sign] = signs(lineal)
    assert sign.column == "status"
    assert sign.after < sign.since < sign.at
    assert "secret" not in repr(lineal.contracts("users"))
    run("DELETE FROM users")
    lineal.check_contracts()
    assert (signs(lineal), lineal.contracts().contracts[0].passed) == ([], True)


def test_without_a_connection_it_says_that_only_the_schema_was_checked(cli, local):
    write({"sql/users.sql": USERS.replace("id int", "id text"), "users.yml": CONTRACT})
    local.scan("sql")

    ran = cli("check", "users.yml", "--format", "json")

    assert [(each["column"], each["rule"]) for each in ran.json["violations"]] == [("id", "type")]
    assert [each["rule"] for each in ran.json["unchecked"]] == ["required", "enum"]
    assert (ran.status, "Only the schema" in ran.json["notes"][0]) == (1, True)
    assert "violated" in cli("contracts").out
    assert "{name: note, type: string}" in cli("draft-contract", "users").out


def test_a_broken_file_keeps_its_promises_and_a_removed_one_does_not(local):
    write({"p/users.sql": "CREATE TABLE users (id int);", "p/users.yml": CONTRACT})
    local.scan("p")
    write({"p/users.yml": CONTRACT.replace("enum", "enun")})

    [problem] = local.scan("p").problems

    assert problem.line == 4
    assert [each.column for each in signs(local)] == ["status"]
    assert "enun" in local.check_contracts().errors[0]
    Path("p/users.yml").unlink()
    local.scan("p")
    assert signs(local) == []
    assert len(local.as_of(1).contracts().contracts) == 1


def test_events_are_held_to_contracts(local):
    def report(minute, nulls, **types):
        fields = [{"name": name, "type": kind} for name, kind in types.items()]
        metrics = {"rowCount": 9, "columnMetrics": {"id": {"nullCount": nulls}}}
        own = dataset("shop.public.users", schema={"fields": fields}, dataQualityMetrics=metrics)
        local.ingest([event("load", "COMPLETE", minute, outputs=[own], run=f"r{minute}")])
        return {each.column: each.reason for each in signs(local)}

    write({"users.yml": CONTRACT})
    local.scan("users.yml")

    found = report(1, 3, id="int", status="int")

    assert "3 rows with no value" in found["id"]
    assert "int, not string" in found["status"]
    assert report(2, 0, id="int", status="text") == {}


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("status text, ", "", True),
        ("status", "state", True),
        ("id int", "id text", True),
        ("users", "people", True),
        ("id int", "id bigint", False),
        (", note text", "", False),
    ],
)
def test_diff_names_the_contract_that_a_change_breaks(local, is_stored, old, new, breaks):
    write({"a/users.sql": USERS, "b/users.sql": USERS.replace(old, new)})
    write({f"{side}/users.yml": CONTRACT for side in (["c"] if is_stored else ["a", "b"])})
    if is_stored:
        local.scan("c")

    diff = local.diff("b", base="a")

    named = [(each.name, each.kind) for change in diff.changes for each in change.breaks]
    assert named == [("users.yml", "contract")] * breaks
    assert diff.passed is not breaks


def test_diff_follows_a_change_into_a_view_under_contract(local):
    views = "CREATE VIEW users AS SELECT * FROM base; CREATE VIEW base AS SELECT {} FROM raw;"
    for side, listed in {"a": "1 AS id, 'x' AS status", "b": "'1' AS id", "c": "1 AS id"}.items():
        write({f"{side}/v.sql": views.format(listed), f"{side}/users.yml": CONTRACT})

    for side, columns in {"b": {"id", "status"}, "c": {"status"}}.items():
        assert {
            each.column for each in local.diff(side, base="a").changes if each.breaks
        } == columns


def test_a_server_keeps_results_and_checks_a_contract_that_is_sent(folder, server, space):
    write({"p/users.sql": USERS, "p/users.yml": CONTRACT, "u.csv": "id,status\n,active\n"})
    with Lineal(server.url, space=space) as remote:
        remote.scan("p")
        assert remote.check("p/users.yml", "u.csv", raises=False).checked[0].recorded
        assert remote.contracts("users").contracts[0].violations[0].count == 1

    sent = {"contract": CONTRACT.replace("status", "state")}
    reply = server.http.post("/api/check-contracts", json=sent, params={"space": space})

    assert reply.json()["violations"][0]["rule"] == "missing"


def test_a_scanned_file_is_found_by_its_stem(local):
    write({"p/users.csv": "id,status\n1,active\n2,gone\n", "p/users.yml": CONTRACT})
    local.scan("p")

    assert [each.rule for each in local.check_contracts().violations] == ["enum"]
