"""The example shop, built by `dbt-ol` in each of its modes while a server listens."""

import shutil
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pytest

from lineal import Lineal
from tests.emitters.programs import Program, space_url
from tests.projects import REPOSITORY, edges, effects, write

pytestmark = pytest.mark.thorough_when(mode=["plain"])

BUILD_OUTPUT = shutil.ignore_patterns("target", "logs", "*.duckdb", ".lineal")
FLAGS = {"plain": [], "logs": ["--consume-structured-logs"]}
BROKEN = {
    "models/marts/daily_revenue.sql": "select nope as revenue from {{ ref('fct_orders') }}",
    "models/categories.sql": "select category from {{ ref('product_sales') }}",
    "models/categories.yml": "models:\n"
    "  - {name: categories, columns: [{name: category, data_tests: [unique]}]}",
}


class Shop(NamedTuple):
    """One build, in spaces that have had its events, a scan of its project, and both."""

    events: Lineal
    scanned: Lineal
    both: Lineal


def build(server, project, mode, spaces, *options, status=0):
    settings = {"OPENLINEAGE__TRANSPORT__TYPE": "composite"}
    for number, space in enumerate(spaces):
        transport = f"OPENLINEAGE__TRANSPORT__TRANSPORTS__T{number}__"
        settings |= {f"{transport}TYPE": "http", f"{transport}URL": space_url(server, space)}
    if len(spaces) == 1:
        settings = {"OPENLINEAGE_URL": space_url(server, spaces[0])}
    dbt_ol = Program(".venv-dbt", "dbt-ol", project, **settings)
    dbt_ol(*FLAGS[mode], "build", "--profiles-dir", ".", *options, status=status)
    server.settle()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Shared, so the second mode builds the incremental model and the snapshot on the first's."""
    copy = tmp_path_factory.mktemp("emitting") / "dbt"
    return shutil.copytree(REPOSITORY / "examples/shop/dbt", copy, ignore=BUILD_OUTPUT)


@pytest.fixture(scope="module", params=FLAGS)
def mode(request):
    return request.param


@pytest.fixture(scope="module")
def shop(server, project, mode, built_example):
    if mode == "logs" and not (project / "shop.duckdb").exists():
        shutil.copy(built_example / "dbt/shop.duckdb", project)
    build(server, project, mode, [f"{mode}-events", f"{mode}-both"])
    spaces = Shop(*(Lineal(server.url, space=f"{mode}-{name}") for name in Shop._fields))
    with spaces.events, spaces.scanned, spaces.both, chdir(project.parent):
        spaces.scanned.scan("dbt")
        spaces.both.scan("dbt")
        yield spaces


@pytest.fixture(scope="module")
def broken(server, project, mode, shop, tmp_path_factory):
    """A later build, in which one model cannot run and another fails its test."""
    copy = shutil.copytree(project, tmp_path_factory.mktemp("broken") / "dbt")
    write(BROKEN, copy)
    build(server, copy, mode, [f"{mode}-broken"], "-s", "daily_revenue", "categories", status=1)
    with Lineal(server.url, space=f"{mode}-broken") as lineal:
        yield lineal


def names(lineal):
    return [node.name for node in lineal.export().nodes]


def checks(lineal):
    runs = [lineal.run(run.run_id) for run in lineal.runs(limit=0).runs if run.checks]
    return [check for run in runs for check in run.checks]


def model_run(lineal, model):
    (job,) = (job for job in lineal.jobs().jobs if job.kind == "model" and model in job.name)
    return job.last_run


def test_the_build_is_one_run_with_its_models_as_steps(shop, mode):
    (top,) = shop.events.runs(job="dbt-run-shop").runs
    steps = [step.run for step in shop.events.run(top.run_id).steps]
    unfinished = {run.job: run.state for run in (top, *steps) if run.state != "COMPLETE"}
    # dbt-ol reports a hook's statement, but never the hook.
    assert unfinished == ({"operation.shop.shop-on-run-start-0": "OTHER"} if mode == "logs" else {})
    assert model_run(shop.events, "daily_revenue") in steps
    assert shop.events.set_aside().total == 0


def test_a_hook_is_a_part_of_the_build(shop):
    """Its statement names a parent that never reports, and the build as its root."""
    assert [run.job for run in shop.events.runs(top_level=True).runs] == ["dbt-run-shop"]


def test_checks_arrive_with_their_table_and_column(shop):
    found = checks(shop.events)
    assert {check.passed for check in found} == {True}
    assert ("not_null_fct_orders_amount_usd", "shop.marts.fct_orders", "amount_usd") in [
        (check.name, check.dataset, check.column) for check in found
    ]


def test_events_alone_trace_revenue_to_payments(shop):
    traced = effects(shop.events.trace("daily_revenue.revenue"))
    assert {name for name, effect in traced.items() if effect == "values"} == {
        "shop.marts.fct_orders.amount_usd",
        "shop.raw.fx_rates.usd_rate",
        "shop.staging.stg_payments.amount",
        "shop.raw.payments.amount_cents",
    }


def test_dbts_working_tables_are_no_nodes(shop):
    found = names(shop.events) + names(shop.both)
    assert "shop.marts.fct_orders" in found
    assert [name for name in found if "__dbt_" in name or "dbt_test__audit" in name] == []


def test_each_table_is_one_node(shop):
    def without_seed_files(lineal):
        return [name for name in names(lineal) if Path(name).suffix != ".csv"]

    assert without_seed_files(shop.both) == without_seed_files(shop.scanned)
    assert shop.both.merges().suggested == []


def test_events_bring_no_problems(shop):
    assert shop.both.problems().problems == shop.scanned.problems().problems == []


def test_events_change_no_columns_impact(shop, request):
    has_statements = "logs" in request.node.name
    assert edges(shop.scanned.export()) <= edges(shop.both.export())
    every = [f"{n.name}.{c.name}" for n in shop.scanned.export().nodes for c in n.columns]
    assert len(every) > 100
    for column in every:
        both, scanned = effects(shop.both.impact(column)), effects(shop.scanned.impact(column))
        # Structured logs also show the statements that apply an increment, which pick rows.
        added = {name for name, effect in both.items() if effect == "rows" and has_statements}
        assert {n: e for n, e in both.items() if n not in added} == {
            n: e for n, e in scanned.items() if n not in added
        }, column


@pytest.mark.parametrize("column", ["daily_revenue.net_revenue", "product_sales.sales_usd"])
def test_events_change_no_source_of_a_value(shop, column):
    def sources(lineal):
        return {name for name, how in effects(lineal.trace(column)).items() if how == "values"}

    assert sources(shop.both) == sources(shop.scanned)


def test_a_failed_model_fails_the_build_and_gives_no_lineage(broken):
    assert [run.state for run in broken.runs(job="dbt-run-shop").runs] == ["FAIL"]
    assert model_run(broken, "daily_revenue").state == "FAIL"
    assert model_run(broken, "categories").state == "COMPLETE"
    assert edges(broken.export()) == {
        "shop.marts.product_sales.category -> shop.main.categories.category"
    }


def test_a_failed_test_is_a_failed_check(broken):
    assert [
        (check.name, check.passed) for check in checks(broken) if check.column == "category"
    ] == [("unique_categories_category", False)]


def test_a_skipped_test_is_no_failed_check(broken):
    """It comes with `success: false`, but in an aborted run or with no count of failures."""
    skipped = [check for check in checks(broken) if check.dataset == "shop.marts.daily_revenue"]
    assert [check.passed for check in skipped] == [None] * 3
