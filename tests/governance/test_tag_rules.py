"""Rules on tags fail a diff, and raise alerts."""

import shutil
from pathlib import Path

import pytest

from lineal import Lineal, LinealError
from tests.projects import dotted, write
from tests.sources.bi import test_tableau as tableau

RULES = """
sources: [{path: sql}]
tag_rules:
  - {tag: pii, schemas: mart, exceptions: [support.email]}
  - {tag: pii, kinds: dashboard, name: Nothing personal on dashboards}
"""
TAGGED = "datasets: [{name: people.email, tags: [pii.email]}]"
FILES = {
    "sql/raw.sql": "CREATE TABLE raw.people (id int, email text, city text);",
    "sql/stg.sql": "CREATE VIEW stg.people AS SELECT id, md5(email) AS who, city FROM raw.people;",
    "sql/mart.sql": "CREATE VIEW mart.people AS SELECT who, city FROM stg.people;\n"
    "CREATE VIEW mart.support AS SELECT email FROM raw.people;",
}


def begin(config):
    """The working folder is the head, and ../base is as it was."""
    write(FILES | {"lineal.yml": config})
    shutil.copytree(".", "../base", ignore=shutil.ignore_patterns(".lineal"))


def edit(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


def brought(lineal):
    diff = lineal.diff(base="../base")
    failing = {dotted(each.name, each.column) for each in diff.tag_violations if each.fails}
    assert diff.passed == (not failing)
    return failing


def test_a_removed_hash_fails_a_diff_without_a_store(local, cli):
    begin(RULES + TAGGED)
    assert brought(local) == set()
    edit("sql/stg.sql", "md5(email)", "email")
    [found] = cli("diff", "--base", "../base", "--format", "json").json["tag_violations"]
    assert found["path"] == ["raw.people.email", "stg.people.who", "mart.people.who"]
    assert (found["file"], found["rule"]) == ("sql/mart.sql", "no unmasked pii in mart")
    for form in ("text", "markdown"):
        ran = cli("diff", "--base", "../base", "--format", form)
        assert (ran.status, "stg.people.who → mart.people.who" in ran.out) == (1, True)


def test_a_rule_knows_the_default_schema_and_the_gaps_above_it(local):
    made = "CREATE VIEW shown AS SELECT email FROM raw.people UNION SELECT x FROM stg.odd;"
    odd = "CREATE VIEW stg.odd AS SELECT lost AS x FROM raw.people;"
    rules = RULES.replace("schemas: mart", "schemas: public")
    write(FILES | {"sql/shown.sql": made + odd, "lineal.yml": rules + TAGGED})
    local.scan()
    checked = local.check_tags()
    assert [dotted(each.name, each.column) for each in checked.violations] == ["shown.email"]
    assert [gap.kind for gap in checked.gaps] == ["unknown-column"]


def test_a_new_tag_fails_although_the_store_has_it_and_a_new_rule_does_not(local):
    begin(RULES + TAGGED)
    edit("lineal.yml", "[pii.email]}", "[pii.email]}, {name: raw.people.city, tags: [pii]}")
    local.scan()
    assert brought(local) == {"mart.people.city"}
    write({"lineal.yml": RULES.replace("exceptions: [support.email]", "allow_masked: no") + TAGGED})
    local.scan()
    assert brought(local) == set()
    assert "from before this change: 2" in local.diff(base="../base").notes[-1]


def test_the_stores_tags_stops_and_dashboards_count(server, space, folder):
    begin(RULES)
    relation = tableau.table("t", "[stg].[people]")
    sheet = tableau.sheet("Buyers", "[shop].[none:who:nk]")
    write({"../bi/w.twb": tableau.workbook(tableau.source(relation, "t.who"), sheet)})
    with Lineal(server.url, space=space) as remote:
        remote.scan()
        remote.scan(str(folder.parent / "bi"))
        remote.merge("stg.people in default", "shop.stg.people")
        remote.add("crm", columns=["address"])
        remote.link("crm.address", "raw.people.email")
        remote.tag("crm.address", "pii")
        assert remote.check_tags().passed
        assert [n.masked for n in remote.tagged("pii").nodes if n.kind == "chart"] == [True]
        edit("sql/stg.sql", "md5(email)", "email")
        assert {name.split(".", 1)[1] for name in brought(remote)} == {"people.who", "Buyers.who"}
        remote.tag("stg.people.who", "pii", state="masked", reason="A masking policy covers it")
        assert brought(remote) == set()


def test_missing_lineage_fails_only_a_strict_rule(local, cli):
    board = "\n  - {name: board, kind: report}\nlinks: [{from: mart.support, to: board}]"
    config = RULES + "datasets:\n  - {name: people.email, tags: [pii]}" + board
    write(FILES | {"lineal.yml": config})
    local.scan()
    ran = cli("tags", "--check")
    assert (ran.status, "board  It may carry unmasked pii" in ran.out) == (0, True)
    edit("lineal.yml", "kinds: dashboard", "datasets: 'kind:report', strict: true")
    edit("lineal.yml", "schemas: mart", "schemas: marts")
    local.scan()
    ran = cli("tags", "--check")
    assert (ran.status, "No dataset is among those" in ran.out) == (1, True)


def test_a_rule_must_say_where(local):
    write({"lineal.yml": "tag_rules: [{tag: pii}]"})
    with pytest.raises(LinealError, match="schemas, datasets or kinds"):
        local.scan()


def test_each_leak_is_one_incident_until_it_is_fixed(local):
    below = {"sql/top.sql": "CREATE VIEW mart.top AS SELECT who FROM mart.people;"}
    write(FILES | below | {"lineal.yml": RULES + TAGGED})

    def round_after(*change):
        edit("sql/stg.sql", *change)
        local.scan()
        report = local.monitor(measure=False)
        assert report.failures == []
        return report.opened, report.resolved

    assert round_after("", "") == ([], [])
    assert round_after("md5(email)", "email") == ([1], [])
    incident = local.incident(1)
    assert incident.kind == "tag-rule"
    assert [signal.place for signal in incident.signals] == ["mart.people.who", "mart.top.who"]
    assert round_after(";", "; CREATE VIEW mart.new AS SELECT who FROM stg.people;") == ([2], [])
    local.resolve_incident(2)
    assert round_after("SELECT id,", "SELECT id, 1 AS one,") == ([], [])
    assert round_after("email AS", "sha256(email) AS") == ([], [1])
