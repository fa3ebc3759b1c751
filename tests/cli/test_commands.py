import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.projects import SALES, write


@pytest.fixture
def sales(cli):
    write(SALES)
    assert cli("scan", "sql").status == 0
    return cli


def test_sql_reads_standard_input_and_needs_no_database_library(folder):
    write({"schema.sql": "CREATE TABLE t (a int, b int); CREATE TABLE unused (c int)"})
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "lineal",
        "sql",
        "-",
        "--schema",
        "schema.sql",
    ]
    done = subprocess.run(
        [*command, "--format", "json"],
        input=b"SELECT sum(a) AS s FROM t",
        capture_output=True,
        check=True,
    )
    graph = json.loads(done.stdout)
    query, table = graph["nodes"]

    assert [(c["name"], c["type"]) for c in table["columns"]] == [("a", "int"), ("b", "int")]
    assert (query["name"], query["upstream"], table["downstream"]) == (
        "query",
        [table["id"]],
        [query["id"]],
    )
    expected = {
        "source": "t",
        "source_column": "a",
        "target": "query",
        "target_column": "s",
        "type": "DIRECT",
        "subtype": "AGGREGATION",
    }
    assert graph["edges"][0].items() >= expected.items()
    assert b"sqlalchemy" not in done.stderr
    assert not Path(".lineal").exists()


def test_an_answer_needs_no_sql_parser(sales):
    command = [sys.executable, "-X", "importtime", "-m", "lineal", "impact", "raw.orders"]
    imported = subprocess.run(command, capture_output=True, check=True).stderr
    assert b"sqlalchemy" in imported
    assert b"sqlglot" not in imported and b"alembic" not in imported


def test_exit_status(cli):
    write({"good.sql": "CREATE VIEW v AS SELECT a FROM t", "bad.sql": "\nnot sql at all"})
    mixed = cli("sql", "good.sql", "bad.sql", "--format", "json")
    assert (mixed.status, [(p["file"], p["line"]) for p in mixed.json["problems"]]) == (
        0,
        [("bad.sql", 2)],
    )
    assert cli("sql", "good.sql", "bad.sql", "--strict").status == 1
    assert cli("sql", "good.sql", "--strict").status == 0
    assert cli("scan", ".").status == 0
    assert cli("scan", ".", "--strict").status == cli("problems", "--strict").status == 1
    for wrong in (
        ["sql", "bad.sql"],
        ["sql", "gone.sql"],
        ["sql", "good.sql", "-d", "x"],
        ["impact", "x"],
        ["impact"],
    ):
        failed = cli(*wrong)
        assert (failed.status, bool(failed.err)) == (2, True), wrong


def test_a_parse_error_suggests_a_dialect(cli):
    write({"a.sql": "SELECT TOP 5 [a b] FROM t"})
    assert "--dialect tsql" in cli("sql", "a.sql").out


def test_candidates_go_to_standard_error(sales):
    failed = sales("trace", "orders", "--format", "json")
    assert (failed.status, failed.out) == (2, "")
    assert failed.err.splitlines()[1:] == ["  raw.orders", "  stg.orders"]


@pytest.mark.parametrize(
    "question",
    [
        ("impact", "raw.orders.customer"),
        ("trace", "report.doubled"),
        ("impact", "raw.orders.note", "--drop"),
    ],
)
def test_the_text_says_all_that_the_json_does(sales, question):
    sales("add", "board", "--kind", "dashboard")
    sales("link", "report", "board", "--reason", "embedded")
    sales("describe", "board", "--owner", "finance")
    answer, text = (
        sales(*question, "--steps", "--format", "json").json,
        sales(*question, "--steps").out,
    )
    said = [".".join(filter(None, (node["name"], node["column"]))) for node in answer["nodes"]]
    for edge in answer["edges"]:
        said += [
            edge["expression"],
            edge["reason"],
            edge["file"] and f"{edge['file']}:{edge['line']}",
        ]
        said += [step["expression"] for step in edge["steps"] or ()]
    said += [each["name"] for key in ("dashboards", "people") for each in answer.get(key, ())]
    assert len(answer["nodes"]) > 3
    assert [piece for piece in said if piece and piece not in text] == []


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["show", "stg.orders"], "sql/staging.sql:2"),
        (["show", "revenue.revenue"], "sum(p.amount) AS revenue"),
        (["search", "email"], "raw.customers.email"),
        (["health"], "raw.orders → stg.orders → mart.revenue → mart.report"),
        (["problems"], "100% of computed columns"),
        (["sources"], "Revision 1"),
        (["path", "raw.orders.total", "doubled"], "in 3 hops"),
        (["export", "--format", "text"], "← stg.orders.status"),
        (["define-type", "workbook", "--icon", "W"], "Revision 2"),
        (["unlink", "revenue", "report"], "Unlinked mart.revenue from mart.report"),
        (["forget", "sql"], "Forgot the source sql"),
    ],
)
def test_each_command_prints_text(sales, command, expected):
    assert expected in sales(*command).out


def test_names_cannot_style_or_steer_the_terminal(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    write({"a.sql": 'CREATE VIEW "[red]x[/blue]:smile:\x1b[2J" AS SELECT a FROM t'})
    cli("scan", "a.sql")
    shown = cli("impact", "t.a").out
    assert "[red]x[/blue]:smile:" in shown
    assert "\x1b[2J" not in shown and "\x1b[" in shown


def test_export_takes_its_format_from_the_file(sales):
    for name, start in {
        "g.csv": "source,",
        "g.mmd": "flowchart",
        "g.dot": "digraph",
        "g.json": "{",
    }.items():
        assert sales("export", "+stg.orders", "--output", name).out == ""
        assert Path(name).read_text().startswith(start)
    assert sales("export", "--output", "missing/g.csv").status == 2


def test_init_finds_sources_and_their_dialect_and_the_store_sits_beside_it(cli, monkeypatch):
    write(
        SALES
        | {
            "mssql/a.sql": "SELECT TOP 1 [a] INTO b FROM c",
            "models/dbt_project.yml": "name: m",
            "models/models/x.sql": "select 1 as one",
        }
    )
    found = cli("init", "--format", "json").json["sources"]
    assert [tuple(source.values()) for source in found] == [
        ("models", "dbt", None),
        ("mssql", "sql", "tsql"),
        ("sql", "sql", None),
    ]
    assert "exists already" in cli("init").err

    monkeypatch.chdir("sql")
    assert cli("scan", "--format", "json").json["sources"] == ["models", "mssql", "sql"]
    assert Path("../.lineal/default.db").exists()


def test_the_store_can_come_from_the_environment(cli, location, monkeypatch):
    write(SALES)
    monkeypatch.setenv("LINEAL_STORE", location[0])
    cli("scan", "sql", "--space", location[1], "--var", "params.day=1")
    assert len(cli("export", "--store", location[0], "--space", location[1]).json["nodes"]) == 5
    assert not Path(".lineal").exists()
