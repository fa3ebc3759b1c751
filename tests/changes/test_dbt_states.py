"""Two states of one project, from manifests that real dbt wrote for two environments."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest

from lineal.model.errors import LinealError
from lineal.sources.dbt.nodes import Node
from lineal.sources.dbt.rendering import render_model
from tests.changes.test_states import changed, commit, states
from tests.projects import REPOSITORY, codes, write
from tests.servers import require

PROJECT = {
    ".gitignore": "target\ndbt_packages",
    "dbt_project.yml": "name: p\nprofile: p\nvars: {least: 1}\n"
    "models: {p: {log: {+post-hook: 'delete from {{ this }} where id < 0'}}}\n"
    "on-run-end: delete from paid",
    "profiles.yml": """
p:
  target: dev
  outputs:
    dev: {type: duckdb, path: dev.duckdb, schema: me}
    prod: {type: duckdb, path: prod.duckdb, schema: live}
""",
    "dbt_packages/tools/dbt_project.yml": "name: tools",
    "dbt_packages/tools/macros/m.sql": """
{% macro twice(c) %}{{ return(adapter.dispatch('twice', 'tools')(c)) }}{% endmacro %}
{% macro default__twice(c) %}{{ c }} * 2{% endmacro %}
""",
    "macros/m.sql": """
{% macro cents(c) %}{{ c }} / 100{% endmacro %}
{% macro quoted(c) %}{{ adapter.quote(c) }}{% endmacro %}
{% macro generate_alias_name(custom, node) -%}
{{ custom or target.name ~ '_' ~ node.name ~ (node.version or '') }}
{%- endmacro %}
""",
    "seeds/rates.csv": "id,rate\n1,2\n",
    "models/p.yml": """
sources:
  - {name: raw, schema: "raw_{{ target.name }}", tables: [{name: orders}]}
models:
  - name: paid
    columns:
      - name: id
        data_tests:
          - unique
          - relationships: {arguments: {to: "ref('rates')", field: id}}
  - name: dim
    latest_version: 1
    versions: [{v: 1}, {v: 2}]
""",
    "models/stg.sql": """{{ config(materialized='ephemeral') }}
select id, {{ cents('total') }} as total from {{ source('raw', 'orders') }}""",
    "models/paid.sql": """select id, {{ quoted('total') }}, '{{ run_started_at }}' as built
from {{ ref('stg') }} where total > {{ var('least') }}
{% if target.name == 'dev' %} limit 5 {% endif %}""",
    "models/log.sql": """{{ config(materialized='incremental', unique_key='id',
post_hook=["update {{ this }} set id = 1", "truncate " ~ target.schema ~ ".t"]) }}
select id, {{ tools.twice('total') }} as more from {{ ref('paid') }}
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}""",
    "models/dim_v1.sql": "select id from {{ ref('rates') }}",
    "models/dim_v2.sql": "select id, rate from {{ ref('rates') }}",
}
# In one process, since dbt takes seconds to start. Only production has the incremental table.
COMPILE = """
import duckdb
from dbt.cli.main import dbtRunner
with duckdb.connect("prod.duckdb") as database:
    database.execute("create schema live; create table live.prod_log(id int)")
runs = ("compile", "dev", "dev"), ("compile", "prod", "prod"), ("parse", "dev", "parsed")
for command, target, to in runs:
    assert dbtRunner().invoke([command, "-t", target, "--target-path", "../" + to]).success
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    python = REPOSITORY / ".venv-dbt/bin/python"
    require(python.exists(), "dbt is not installed")
    root = tmp_path_factory.mktemp("built")
    write(PROJECT, root / "p")
    quiet = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    subprocess.run([python, "-c", COMPILE], cwd=root / "p", env=os.environ | quiet, check=True)
    return root


@pytest.fixture(params=["dev", "parsed", None])
def project(request, built, folder):
    """Committed, with a compiled manifest, a parsed one or none."""
    commit(PROJECT)
    if request.param:
        shutil.copytree(built / request.param, "target")


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def nodes(key, base="HEAD", path=None):
    found = states(path, base)
    sides = ({o.key: d.content for o, d in side.items()} for side in (found.before, found.after))
    return [key in side and msgspec.convert(side[key], Node) for side in sides]


def sql(node):
    code = node.code
    return (code.compiled or render_model(code.template, code.templating, "this").sql).split()


def edited_manifest(built, key, field, old, new):
    manifest = json.loads((built / "dev/manifest.json").read_text())
    assert old in manifest["nodes"][key][field]
    manifest["nodes"][key][field] = manifest["nodes"][key][field].replace(old, new)
    write({"edited.json": json.dumps(manifest)})
    return "edited.json"


@pytest.mark.parametrize("head", ["dev", "parsed"])
def test_environments_and_commands_make_no_difference(built, folder, head):
    assert "max(id)" in (built / "prod/compiled/p/models/log.sql").read_text()
    assert changed(built / head, built / "prod") == set()
    assert changed(built / "prod/manifest.json", built / head / "manifest.json") == set()


@pytest.mark.parametrize("field", ["raw_code", "compiled_code"])
@pytest.mark.parametrize("key", ["model.p.paid", "model.p.log"])
def test_an_edit_to_either_code_of_a_manifest_is_a_change(built, folder, key, field):
    head = edited_manifest(built, key, field, "select id,", "select 0 as id,")
    assert changed(head, built / "prod") == {key}
    assert "0" in sql(nodes(key, built / "prod", head)[1])


def test_an_untouched_project_has_no_changes(project):
    assert changed(None, "HEAD") == set()


def test_a_project_equals_the_manifest_of_another_environment(project, built):
    assert changed(None, built / "prod") == set()


def test_an_edit_that_was_not_compiled_is_all_that_differs(project):
    edit("models/log.sql", "select id, {{", "select 1 as one, id, {{")
    assert changed("models", "HEAD") == {"model.p.log"}
    old, new = map(sql, nodes("model.p.log"))
    assert new == ["select", "1", "as", "one,", *old[1:]]
    assert "total * 2 as more" in " ".join(new)


def test_what_needs_dbt_is_taken_from_the_last_compile(built, folder):
    commit(PROJECT)
    shutil.copytree(built / "dev", "target")
    edit("models/paid.sql", "select id,", "select")
    old, new = map(sql, nodes("model.p.paid"))
    assert new[:2] == ["select", '"total",']
    assert old[2:] == new[1:]


@pytest.mark.parametrize(
    ("file", "old", "new", "key", "word"),
    [
        ("macros/m.sql", "/ 100", "/ 1000", "model.p.stg", "1000"),
        ("dbt_project.yml", "least: 1", "least: 77", "model.p.paid", "77"),
        ("models/paid.sql", "{% endif", "{% else %} limit 8 {% endif", "model.p.paid", "8"),
        ("models/log.sql", "{% endif %}", "{% else %} limit 9 {% endif %}", "model.p.log", "9"),
    ],
)
def test_macros_variables_and_branches_change_their_users(project, file, old, new, key, word):
    edit(file, old, new)
    assert changed(None, "HEAD") == {key}
    assert [word in sql(node) for node in nodes(key)] == [False, True]


def test_a_stated_alias_or_identifier_is_a_change(project):
    edit("models/dim_v2.sql", "select", "{{ config(alias='other') }} select")
    edit("models/p.yml", "{name: orders}", "{name: orders, identifier: other}")
    for key in ("model.p.dim.v2", "source.p.raw.orders"):
        assert ["other" in node.relation.name for node in nodes(key)] == [False, True]


def test_a_ref_to_nothing_keeps_its_table(project):
    Path("models/paid.sql").unlink()
    write({"models/new.sql": "select * from {{ ref('never') }}"})
    old, new = nodes("model.p.paid")
    assert not new
    assert nodes("model.p.log")[1].parents == (old.relation,)
    assert sql(nodes("model.p.new")[1])[-1] == "never"


def test_seeds_settings_and_tests_are_read_from_the_files(project):
    Path("seeds/rates.csv").write_bytes(b"id,rate\r\n1,2\r\n")
    assert changed(None, "HEAD") == set()
    write({"seeds/rates.csv": "id\n1\n"})
    old, new = nodes("seed.p.rates")
    assert old.attributes["checksum"] != new.attributes["checksum"]
    assert [len(old.catalogued), len(new.catalogued)] == [2, 1]
    edit("models/log.sql", "unique_key='id'", "unique_key=['more']")
    assert [n.attributes["build"]["unique_key"] for n in nodes("model.p.log")] == ["id", ["more"]]
    edit("models/p.yml", "field: id", "field: rate")
    assert nodes("test.p.relationships_paid_id")[1].tested[-1] == (new.relation, "rate")


def test_a_catalog_keeps_no_column_of_a_model_alive(built, folder):
    shutil.copytree(built / "dev", "target")
    entry = {"columns": {"gone": {"name": "gone", "type": "int", "index": 1}}}
    catalog = {"nodes": {"model.p.paid": entry}, "sources": {"source.p.raw.orders": entry}}
    write({"target/catalog.json": json.dumps(catalog)})
    assert changed("target", built / "prod") == set()
    assert not nodes("model.p.paid", built / "prod", "target")[1].catalogued


def test_what_cannot_be_read_stays_visible(built, folder):
    commit(PROJECT)
    write({"models/p.yml": "models: [", "old/manifest.json": "{"})
    assert "models/p.yml" in changed(None, "HEAD")
    with pytest.raises(LinealError, match="not valid JSON"):
        states(None, "old/manifest.json")


@pytest.mark.parametrize("text", ["select from where {{ ref('rates') }} (", "select {% if %} 1"])
def test_an_uncompiled_model_can_fail_to_parse(local, text):
    write(PROJECT | {"models/bad.sql": text})
    assert "parse-error" in codes(local.scan("."))
