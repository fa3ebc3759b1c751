"""Jinja and client variables in SQL files."""

import pytest

from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.templates import render
from tests.sql.answers import answer

SCHEMA = "CREATE TABLE src (a int, b int, day date); CREATE TABLE dst (x int);"


@pytest.mark.parametrize(
    ("dialect", "name"),
    [
        ("postgres", "{{ params.table }}"),
        ("postgres", "{{ other | default('src') }}"),
        ("postgres", "{{.table}}"),
        ("postgres", ":table"),
        ("hive", "${hivevar:table}"),
        ("tsql", "$(table)"),
        ("oracle", "&table"),
        ("snowflake", "<% ctx.env.table %>"),
    ],
)
def test_a_known_value_names_a_table(dialect, name):
    variables = {"table": "src", "params": {"table": "src"}}
    found = answer(f"INSERT INTO dst SELECT a FROM {name}", dialect, SCHEMA, variables=variables)
    assert (found.feeds, found.problems) == ({"src.a -> dst.x"}, [])


@pytest.mark.parametrize(
    "value",
    [
        "'{{ ds }}'",
        "'{{ macros.ds_add(ds, -7) }}'",
        "'{{ logical_date.strftime(\"%Y\") | upper | ds_nodash }}'",
        "'{{ ti.xcom_pull(task_ids=\"a\")[0] }}'",
        "{{ params.days | int + 1 }}",
        "'${day}'",
    ],
)
def test_an_unknown_value_in_a_literal_costs_nothing(value):
    found = answer(f"INSERT INTO dst SELECT a FROM src WHERE day > {value}", "postgres", SCHEMA)
    assert (found.feeds, found.reads, found.problems) == ({"src.a -> dst.x"}, {"src.day"}, [])


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO dst SELECT a\nFROM {{ params.table }}",
        "INSERT INTO dst SELECT a\nFROM src_{{ suffix | upper }}",
        "\nCREATE TABLE {{ schema }}.t AS SELECT a FROM src",
        "\nALTER TABLE src RENAME TO src_{{ ds }}",
    ],
)
def test_an_unknown_value_in_a_name_is_a_problem(sql):
    facts = answer(sql, "postgres", SCHEMA).facts
    assert {(problem.code, problem.line) for problem in facts.problems} == {("template", 2)}
    assert not any(UNKNOWN_MARK in dataset.name.lower() for dataset in facts.datasets)


def test_an_unknown_macro_before_a_statement_does_not_cost_the_statement():
    found = answer("{{ setup() }}\nINSERT INTO dst SELECT a FROM src", "postgres", SCHEMA)
    assert (found.feeds, found.problems) == ({"src.a -> dst.x"}, ["template"])


def test_deciding_on_an_unknown_value_is_a_problem():
    sql = "INSERT INTO dst SELECT {% if full %} b {% else %} a {% endif %} FROM src"
    found = answer(sql, "postgres", SCHEMA)
    assert (found.feeds, found.problems) == ({"src.a -> dst.x"}, ["template"])


def test_evidence_has_the_lines_of_the_template():
    sql = """{# two
    lines #}
    CREATE VIEW v AS SELECT
    {% for name in ['a', 'b'] %}
      sum({{ name }}) AS total_{{ loop.index }}{{ ',' if not loop.last }}
    {% endfor %}
    FROM src
    WHERE day > '2030-01-01'"""
    edges = answer(sql, "postgres", SCHEMA).facts.column_edges
    assert {(e.source_column, e.line) for e in edges} == {("a", 5), ("b", 5), ("day", 8)}


def test_an_array_literal_is_no_template():
    found = answer("INSERT INTO dst SELECT a FROM src WHERE '{{1,2},{3,4}}' <> ''", "", SCHEMA)
    assert (found.feeds, found.problems) == ({"src.a -> dst.x"}, [])


def test_a_broken_template_names_its_line_and_its_sql_is_read():
    found = answer("INSERT INTO dst SELECT a FROM src;\n{% endfor %}", "postgres", SCHEMA)
    assert found.feeds == {"src.a -> dst.x"}
    assert [(problem.code, problem.line) for problem in found.facts.problems] == [("template", 2)]


def test_python_is_out_of_reach():
    sql, _ = render("{{ ''.__class__.__name__ }} {{ lipsum.__globals__ }}", {})
    assert sql == f"{UNKNOWN_MARK} {UNKNOWN_MARK}"


def test_files_are_out_of_reach(tmp_path):
    (tmp_path / "other.sql").write_text("private")
    sql, doubts = render(f"{{% include '{tmp_path}/other.sql' %}}", {})
    assert (sql, len(doubts)) == ("", 1)


@pytest.mark.parametrize(
    "template",
    [
        "{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
        "{{ 'x' * 10 ** 10 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'x'.center(10 ** 10) }}",
        "{% set n = namespace(s='x') %}{% for i in range(99) %}{% set n.s = n.s ~ n.s %}"
        "{% endfor %}",
        "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
    ],
)
def test_a_template_that_would_not_end_is_stopped(template):
    (doubt,) = render(template, {}).doubts
    assert doubt[0].startswith("The template cannot be rendered")
