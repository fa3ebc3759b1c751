"""The check as a whole: its verdict, lineal.yml's say in it, and its reach through a store."""

from pathlib import Path

import pytest

from lineal import Lineal
from tests.changes.test_states import commit
from tests.logged import log_lines
from tests.projects import SALES, dotted, write

OTHER = {
    "other/copy.sql": "CREATE VIEW ads.people AS SELECT * FROM raw.customers;\n"
    "CREATE VIEW ads.mailing AS SELECT lower(email) AS address FROM ads.people;\n"
    "CREATE VIEW ads.sent AS SELECT count(address) AS n FROM ads.mailing;\n"
    "CREATE VIEW ads.bonus AS SELECT doubled / 10 AS bonus FROM mart.report;"
}


@pytest.fixture
def change(folder, tmp_path, cli):
    """Edits the project, and compares it with a copy of how it was."""

    def run(old, new, *options, settings=""):
        files = SALES | {"lineal.yml": f"sources: [sql]\n{settings}"}
        write(files, tmp_path / "base")
        write(
            {
                name: text.replace(old, new) if "sql/" in name else text
                for name, text in files.items()
            }
        )
        return cli("diff", "--base", tmp_path / "base", *options)

    return run


def test_a_break_exits_with_1_and_says_where(change):
    ran = change("status text, ", "", "--format", "json")
    (found,) = ran.json["changes"]
    assert (ran.status, found["dataset"], found["column"]) == (1, "raw.orders", "status")
    assert [(each["name"], each["file"], each["line"]) for each in found["breaks"]] == [
        ("mart.revenue", "sql/marts.sql", 4)
    ]
    assert [(n["name"], n["column"], n["depth"], n["effect"]) for n in ran.json["impact"]] == [
        ("mart.revenue", None, 1, "breaks"),
        ("stg.orders", "status", 1, "dropped"),
        ("mart.report", None, 2, "stale"),
    ]
    assert not Path(".lineal").exists()


def test_no_change_is_no_finding(change):
    ran = change("", "", "--format", "json")
    assert (ran.status, ran.json["changes"], ran.json["severity"]) == (0, [], None)


@pytest.mark.parametrize(
    ("level", "statuses"),
    [("changes-values", [1, 1, 1]), ("changes-rows", [0, 1, 1]), ("never", [0, 0, 0])],
)
def test_the_least_grade_that_fails_can_be_set(change, level, statuses):
    edits = (("/ 100", "/ 10"), ("'paid'", "'open'"), ("status text, ", ""))
    assert [change(*edit, "--fail-on", level).status for edit in edits] == statuses


def test_a_file_that_does_not_parse_never_passes(change):
    ran = change("revenue * 2", "revenue * * (", "--fail-on", "never", "--waive", "report=Known.")
    assert ran.status == 1
    assert "sql/marts.sql" in ran.out


def test_a_waiver_lets_only_its_own_change_pass(change):
    settings = "diff:\n  waivers: [{name: orders.status, reason: Retired in March.}]"
    ran = change("status text, ", "", "--format", "json", settings=settings)
    assert (ran.status, ran.json["changes"][0]["waived"]) == (0, "Retired in March.")
    ran = change(", note text", "", "--format", "json", settings=settings)
    assert ran.status == 1
    assert "orders.status is not needed" in ran.json["notes"][0]


def test_a_waiver_needs_a_reason(change):
    ran = change("status text, ", "", "--waive", "raw.orders")
    assert (ran.status, "NAME=REASON" in ran.err) == (2, True)
    ran = change("status text, ", "", settings="diff:\n  waivers: [{name: raw.orders}]")
    assert (ran.status, "lineal.yml:3" in ran.err) == (2, True)


def test_a_rule_is_strict_about_what_reaches_its_owner(change):
    settings = (
        "datasets: [{name: report.doubled, owner: finance}]\n"
        "diff:\n  rules: [{owner: finance, fail_on: changes-values}]"
    )
    assert change("/ 100", "/ 10", settings=settings).status == 1
    assert (
        change("SELECT region,", "SELECT upper(region) AS region,", settings=settings).status == 0
    )


def test_a_lenient_rule_excuses_only_harm_to_its_own(change):
    settings = (
        "datasets: [{name: mart.report, tags: [sandbox]}]\n"
        "diff:\n  rules: [{tag: sandbox, fail_on: never}]"
    )
    assert change("AS revenue", "AS sales", settings=settings).status == 0
    assert change("status text, ", "", settings=settings).status == 1


def test_paths_that_must_and_must_not_exist(change):
    settings = """diff:
  paths:
    - {from: raw.orders.total, to: report.doubled}
    - {from: raw.customers.email, to: "mart.*", exists: false, reason: No personal data in marts.}
"""
    assert change("/ 100", "/ 10", settings=settings).status == 0
    ran = change("total / 100", "1", "--format", "json", settings=settings)
    assert ran.status == 1
    assert "must exist" in ran.json["assertions"][0]["message"]
    ran = change(
        "AS revenue", "AS revenue, max(c.email) AS m", "--format", "json", settings=settings
    )
    (failed,) = ran.json["assertions"]
    assert (ran.status, failed["path"]) == (1, ["raw.customers.email", "mart.revenue.m"])


def test_a_misspelt_assertion_does_not_pass(change):
    ran = change("", "", settings="diff:\n  paths: [{from: emial, to: report, exists: false}]")
    assert (ran.status, "nothing is named emial" in ran.out) == (1, True)


@pytest.fixture(params=["folder", "server"])
def company(request, folder, tmp_path):
    """A store that also holds another project, which reads this one."""
    write(SALES | OTHER)
    write(SALES, tmp_path / "base")
    is_local = request.param == "folder"
    where = folder / ".lineal" if is_local else request.getfixturevalue("server").url
    with Lineal(where, space=request.getfixturevalue("space")) as lineal:
        lineal.scan("sql", "other")
        lineal.describe("ads.mailing", owner="growth")
        yield lineal


def test_a_store_shows_what_breaks_in_other_projects(company, tmp_path):
    revision = company.revisions().total
    write({"sql/tables.sql": SALES["sql/tables.sql"].replace("email text, ", "")})
    found = company.diff("sql", base=tmp_path / "base" / "sql")
    (change,) = found.changes
    assert (found.passed, [each.name for each in change.breaks]) == (False, ["ads.mailing"])
    reached = {dotted(node.name, node.column): node.effect for node in found.impact}
    assert reached == {"ads.people.email": "dropped", "ads.mailing": "breaks", "ads.sent": "stale"}
    assert [person.name for person in found.people] == ["growth"]
    assert company.revisions().total == revision


def test_new_values_go_on_into_other_projects(company, tmp_path):
    write({"sql/marts.sql": SALES["sql/marts.sql"].replace("/ 100", "/ 10")})
    found = company.diff("sql", base=tmp_path / "base" / "sql")
    assert [dotted(node.name, node.column) for node in found.impact] == [
        "mart.report.doubled",
        "ads.bonus.bonus",
    ]


def test_the_stores_older_copy_of_a_reader_does_not_break(company, tmp_path):
    write({name: text.replace("status", "state") for name, text in SALES.items()})
    found = company.diff("sql", base=tmp_path / "base" / "sql")
    assert (found.passed, found.severity, found.in_store) == (True, "safe", True)


def test_recent_readers_are_named(local, tmp_path):
    write({"log.json": log_lines("SELECT doubled FROM mart.report")})
    write(SALES)
    write(SALES, tmp_path / "base")
    local.scan("sql", "log.json", database="shop", dialect="postgres")
    write({"sql/marts.sql": SALES["sql/marts.sql"].replace("/ 100", "/ 10")})
    found = local.diff("sql", base=tmp_path / "base" / "sql")
    assert [(each.name, each.datasets) for each in found.readers] == [("ana", ["shop.mart.report"])]


def test_a_path_that_neither_side_has_is_refused(folder, cli):
    commit(SALES)
    ran = cli("diff", "sqll", "--base", "HEAD")
    assert (ran.status, "sqll does not exist" in ran.err) == (2, True)


@pytest.mark.parametrize("step", ["compare_meaning", "changed_routines"])
def test_what_cannot_be_graded_never_passes(change, monkeypatch, step):
    monkeypatch.delenv("LINEAL_DEBUG", raising=False)
    monkeypatch.setattr(f"lineal.changes.grader.{step}", lambda *_: {}["secret"])
    ran = change("/ 100", "/ 10", "--fail-on", "never")
    assert ran.status == 1
    assert "could not be graded" in ran.out
    assert "secret" not in ran.out
