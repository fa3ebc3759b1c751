"""Grades of what only a dbt project has: macros, hooks, sources and YAML."""

import pytest

from tests.changes.test_grades import edited
from tests.projects import dotted, write

PROJECT = {
    "dbt_project.yml": "name: p\nprofile: p\n",
    "macros/m.sql": "{% macro usd(c) %}{{ c }} / 100{% endmacro %}",
    "macros/hooks.sql": """
{% macro share() %}grant select, insert on {{ this }} to bi{% endmacro %}
{% macro prune() %}delete from {{ this }} where id < 0{% endmacro %}
{% test positive(model) %}select * from {{ model }} where 1 < 0{% endtest %}
{% materialization own, adapter='duckdb' -%}{% do return({}) %}{%- endmaterialization %}
""",
    "models/src.yml": "sources: [{name: raw, tables: [{name: orders}]}]\n"
    "models: [{name: top, tests: [positive]}]",
    "models/stg.sql": "{{ config(materialized='table') }}\n"
    "select id, {{ usd('cents') }} as amount from {{ source('raw', 'orders') }}",
    "models/top.sql": "{{ config(post_hook='{{ prune() }}') }} select id from {{ ref('stg') }}",
}
HOOKED = ["stg changes-rows"]


def hook(text):
    return {"config(mat": f"config(post_hook={text}, mat"}


@pytest.mark.parametrize(
    ("edits", "gives"),
    [
        ({"100{% endmacro %}": "100"}, ["new/macros/m.sql breaking"]),
        ({"macro usd": "macro dollars"}, ["stg breaking"]),
        ({"macro prune": "macro trim"}, ["top breaking"]),
        ({"test positive": "test above"}, ["new/models/src.yml breaking"]),
        ({"macro share": "macro give"}, []),
        (hook("'delete from {{ this }} where id < 0'"), HOOKED),
        (hook("['analyze {{ this }}', 'truncate ' ~ this]"), HOOKED),
        (hook("'{{ elsewhere.tidy() }}'"), HOOKED),
        (hook("['{{ share() }}', 'grant update on {{ this }} to bi']"), []),
        ({"id < 0": "id < 5"}, ["top changes-rows"]),
        ({"profile: p": "models: {p: {stg: {+pre-hook: 'update log set n = 0'}}}"}, HOOKED),
        ({"profile: p": "on-run-end: \"delete from {{ ref('stg') }}\""}, HOOKED),
        ({"name: orders": "name: orders, identifier: other"}, ["raw.other changes-rows"]),
    ],
)
def test_a_change_to_a_dbt_project_gets_its_grade(local, edits, gives):
    write(PROJECT, "old")
    write(edited(PROJECT, edits), "new")
    changes = [each for each in local.diff("new", base="old").changes if each.kind != "reformatted"]
    assert [f"{dotted(each.dataset, each.column)} {each.severity}" for each in changes] == gives


def test_a_macro_that_only_dbt_knows_is_shown_as_a_tag(local):
    write(PROJECT, "old")
    write(edited(PROJECT, {"{{ usd(": "{{ tools.usd("}), "new")
    assert "{{ … }}" in [each.after for each in local.diff("new", base="old").changes]


def test_broken_yaml_fails_the_check_and_shows_in_history(local):
    write(PROJECT, "old")
    write(PROJECT, "new")
    local.scan("new")
    write({"new/models/src.yml": "version: [2"})
    found = local.diff("new", base="old", fail_on="never")
    assert [(c.kind, c.file) for c in found.changes if c.fails] == [
        ("unreadable", "new/models/src.yml")
    ]
    local.scan("new")
    assert "unreadable" in [each.kind for each in local.history().entries[0].changes]
