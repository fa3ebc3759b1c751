"""The example shop, built by real dbt."""

import json
import re
import shutil
from pathlib import Path

import duckdb
import pytest

from tests.projects import codes, columns, edges, effects, tables, write
from tests.shop import dbt, edit

REVENUE_CHAIN = {
    "shop.marts.fct_orders.amount_usd",
    "shop.raw.fx_rates.usd_rate",
    "shop.staging.int_order_payments.paid_amount",
    "shop.staging.stg_payments.amount",
    "shop.raw.payments.amount_cents",
}


def values(answer):
    return {name for name, effect in effects(answer).items() if effect == "values"}


@pytest.mark.thorough_when(location=["postgres"])
def test_revenue_is_traced_to_payments_on_both_stores(example, lineal):
    report = lineal.scan()
    assert (report.problems, report.columns.complete) == ([], 1)
    assert values(lineal.trace("daily_revenue.revenue")) == REVENUE_CHAIN


def test_every_table_has_the_columns_that_duckdb_gave_it(example, local):
    local.scan()
    with duckdb.connect("dbt/shop.duckdb") as database:
        for script in sorted(Path("finance").glob("*.sql")):
            database.execute(script.read_text())
        listing = """
            SELECT schema_name || '.' || table_name, list(column_name ORDER BY column_index)
            FROM duckdb_columns() WHERE NOT internal GROUP BY 1"""
        real = dict(database.execute(listing).fetchall())
    assert len(real) > 25
    assert {name: columns(local, name) for name in real} == real


def test_evidence_points_into_the_files_that_people_edit(example, local):
    local.scan()
    placed = [
        edge
        for edge in local.export().edges
        if (edge.column or 0) > 1 and edge.named and "snapshot" not in edge.file
    ]
    assert len(placed) > 150
    for edge in placed:
        line = Path(edge.file).read_text().splitlines()[edge.line - 1]
        word = re.match(r"\w+|\S", line[edge.column - 1 :])[0]
        assert word in edge.expression, edge


def test_impact_reaches_metrics_tests_dashboards_and_owners(example, local):
    local.scan()
    changed = local.impact("raw.payments.amount_cents")
    assert {"metric.average_order_value.average_order_value", "board_pack.net_revenue"} < values(
        changed
    )
    assert [(d.name, d.owners) for d in changed.dashboards if d.kind == "dashboard"] == [
        ("executive_dashboard", ["finance@example.com"]),
        ("sales.Weekly Sales", ["finance@example.com"]),
    ]
    assert effects(changed)["churn_model"] == "unknown"
    assert "growth@example.com" in [person.name for person in changed.people]
    assert "model.shop.fct_orders" in [job.name for job in changed.jobs]
    assert effects(local.impact("semantic_model.orders.status"))["metric.paid_orders"] == "rows"

    dropped = local.impact("customers.customer_id", drop=True)
    assert any(test.name.startswith("relationships_fct_orders") for test in dropped.tests)


def test_descriptions_tags_and_owners_are_taken(example, local):
    local.scan("dbt")
    model = local.show("fct_orders").dataset
    assert (model.owners, model.tags) == (["finance@example.com"], ["finance"])
    assert model.attributes["materialized"] == "incremental"
    assert local.show("fct_orders.amount_usd").column.description.startswith("Successful")
    assert local.show("raw.customers.email").column.tags == ["pii"]
    assert local.show("customers").dataset.name == "shop.marts.dim_customers"


@pytest.mark.parametrize("path", ["dbt/target", "dbt/target/manifest.json", "dbt/models"])
def test_each_way_to_name_the_project_is_one_source(example, local, path):
    local.scan("dbt")
    assert local.scan(path).revision is None


def test_lineage_is_whole_without_a_catalog(example, local):
    local.scan("dbt")
    with_catalog = edges(local.export())
    Path("dbt/target/catalog.json").unlink()
    local.scan("dbt")
    assert edges(local.export()) == with_catalog


def test_a_stale_catalog_hides_no_new_column(example, local):
    edit(
        "dbt/models/marts/daily_revenue.sql",
        "sum(amount_usd) as revenue",
        "max(amount_usd) as biggest, sum(amount_usd) as revenue",
    )
    dbt("dbt", "compile")
    local.scan("dbt")
    assert values(local.trace("daily_revenue.biggest")) == REVENUE_CHAIN


def test_dbt_parse_keeps_what_was_known_of_unchanged_models(example, local):
    local.scan("dbt")
    before = local.export()
    dbt("dbt", "parse")
    assert local.scan("dbt").problems == []
    assert local.export().edges == before.edges

    edit(
        "dbt/models/marts/daily_revenue.sql",
        "sum(amount_usd) as revenue",
        "{{ adapter.quote('amount_usd') }} as revenue",
    )
    dbt("dbt", "parse")
    report = local.scan("dbt")
    assert set(codes(report)) == {"not-compiled"}
    assert all("dbt compile" in problem.hint for problem in report.problems)
    assert tables(local.export()) == tables(before)
    assert (
        effects(local.impact("raw.payments.amount_cents"))["shop.marts.daily_revenue"] == "unknown"
    )


def test_a_project_that_dbt_never_saw_gives_what_its_jinja_allows(example, local):
    local.scan("dbt")
    compiled = {
        edge for edge in edges(local.export()) if "metric" not in edge and "semantic" not in edge
    }
    shutil.rmtree("dbt/target")
    report = local.scan("dbt", allow_removal=True)
    assert "not-compiled" in codes(report)
    assert edges(local.export()) == compiled


def test_two_projects_that_share_a_table_join_up(example, local):
    write(
        {
            "other/dbt_project.yml": "name: other\nprofile: other",
            "other/profiles.yml": "other:\n  target: dev\n  outputs:\n"
            "    dev: {type: duckdb, path: shop.duckdb, schema: bi}",
            "other/models/sources.yml": "sources:\n"
            "  - {name: core, schema: marts, tables: [{name: daily_revenue}]}",
            "other/models/copy.sql": "select * from {{ source('core', 'daily_revenue') }}",
            "other/models/score.py": "def model(dbt, session):\n    return dbt.ref('copy')\n",
        }
    )
    dbt("other", "compile")
    local.scan("other")
    local.scan("dbt")
    assert values(local.trace("bi.copy.revenue")) == {
        "shop.marts.daily_revenue.revenue",
        *REVENUE_CHAIN,
    }
    assert effects(local.impact("bi.copy.revenue")) == {"shop.bi.score": "unknown"}
    assert codes(local.problems()) == ["python-model"]


def test_a_manifest_of_another_shape_retires_nothing(example, local):
    local.scan()
    before = local.export().edges
    manifest = json.loads(Path("dbt/target/manifest.json").read_text())
    manifest["nodes"]["model.shop.customers"] = {"resource_type": "model"}
    write({"dbt/target/manifest.json": json.dumps(manifest)})
    assert codes(local.scan()) == ["unreadable-file"]
    assert local.export().edges == before


def test_a_manifest_older_than_the_models_says_so(example, local):
    edit("dbt/models/marts/daily_revenue.sql", "sum(amount_usd)", "max(amount_usd)")
    write({"dbt/models/new.sql": "select 1 as one"})
    assert [(problem.code, problem.file) for problem in local.scan("dbt").problems] == [
        ("stale-manifest", "dbt/models/marts/daily_revenue.sql"),
        ("stale-manifest", "dbt/models/new.sql"),
    ]


def test_variables_versions_and_unit_tests(local):
    project = "name: small\nprofile: small\nvars: {picked: %s}"
    write(
        {
            "dbt_project.yml": project % "a",
            "profiles.yml": "small: {target: d, outputs: {d: {type: duckdb, path: s.duckdb}}}",
            "models/base_v1.sql": "select 1 as a",
            "models/base_v2.sql": "select 1 as a, 2 as b",
            "models/m.sql": "select {{ var('picked') }} as v, a + 1 as w from {{ ref('base') }}",
            "models/schema.yml": """
models:
  - {name: base, latest_version: 2, versions: [{v: 1}, {v: 2}]}
unit_tests:
  - name: picks
    model: m
    given: [{input: ref('base'), rows: [{a: 1}]}]
    expect: {rows: [{v: 1}]}
""",
        }
    )
    dbt(".", "compile", "--exclude", "test_type:unit")
    local.scan(".")
    assert local.impact("base.v1").nodes == []
    assert [test.name for test in local.impact("base.a").tests] == ["picks"]
    assert [edge.column for edge in local.show("m.w").upstream] == [34]

    write({"dbt_project.yml": project % "b"})
    dbt(".", "parse")
    local.scan(".")
    assert values(local.trace("m.v")) == {"s.main.base_v2.b"}
