"""The example's made-up runs, on top of the example as real dbt builds it."""

import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from statistics import median

from tests.projects import edges, effects, tables
from tests.sources.test_dbt_project import REVENUE_CHAIN, values

EXPORTS = ("customers", "orders", "order_items", "products", "payments", "refunds")


def simulate(*today):
    return subprocess.check_output([sys.executable, "simulate_runs.py", *today], text=True)


def test_the_runs_join_the_scanned_graph(example, local):
    local.scan()
    before, traced = local.export(), effects(local.trace("daily_revenue.revenue"))
    affected = local.impact("raw.payments.amount_cents").jobs
    assert "made up" in simulate()
    report, after = local.scan(), local.export()
    assert (report.problems, report.columns.complete) == ([], 1)
    added = Counter(n.name for n in after.nodes) - Counter(n.name for n in before.nodes)
    files = {f"{name}.parquet" for name in EXPORTS}
    assert added == Counter({*files, "helpdesk.tickets", "shop.ml.churn_scores"})
    assert edges(before) < edges(after)
    assert all(any(name in edge for name in added) for edge in tables(after) - tables(before))

    trace = local.trace("daily_revenue.revenue")
    assert values(trace) == REVENUE_CHAIN | {"payments.parquet.amount_cents"}
    assert {n: e for n, e in effects(trace).items() if ".parquet." not in n} == traced
    assert "unknown" not in effects(trace).values()
    jobs = local.impact("raw.payments.amount_cents").jobs
    assert [job for job in jobs if job.name.startswith("model.")] == affected
    assert max(run.time for run in local.runs().runs) < datetime.now(UTC)


def test_the_history_has_its_incidents_and_repeats_itself(example, local):
    simulate("2026-07-01")
    local.scan()
    nights = local.runs("shop_nightly").runs
    assert Counter(run.state for run in nights) == {"COMPLETE": 27, "FAIL": 1}
    usual = median(run.duration for run in nights)
    assert sum(run.duration > 2 * usual for run in nights) == 1
    failed = local.run(next(run.run_id for run in nights if run.state == "FAIL"))
    steps = {step.run.job: step.run for step in failed.steps}
    assert "Out of Memory" in steps["model.shop.fct_orders"].error
    assert steps["shop_nightly.train_churn"].state == "ABORT"
    jobs = {job.name: job for job in local.jobs(top_level=True).jobs}
    assert jobs["shop_nightly"].schedule == "0 2 * * *"
    assert jobs["shop_nightly"].owners == ["data-platform@example.com"]
    assert (jobs["support_ticket_stream"].state, jobs["score_churn"].state) == ("RUNNING", "NEW")
    assert local.show("fct_orders").runs[0].checks == 2
    (churn,) = local.models().models
    assert (churn.name, churn.version_count) == ("churn_model", 3)
    assert churn.feature_sets == ["churn_inputs"]

    simulate("2026-07-01")
    assert local.scan().new_events == 0
    simulate("2026-07-02")
    local.scan()
    assert local.runs("shop_nightly").runs[1:] == nights
    assert local.runs(state="running").total == 1


def test_the_queries_join_the_code_and_the_catalog(example, local):
    local.scan()
    before = [node.name for node in local.export().nodes]
    subprocess.check_output([sys.executable, "simulate_queries.py"])
    assert local.scan(".", "dbt/shop.duckdb").problems == []
    assert sorted(node.name for node in local.export().nodes) == sorted(before)
    usage = local.usage("fct_orders")
    assert (len(usage.users), len(usage.teams), len(usage.manual_changes)) == (4, 2, 1)
    assert usage.rows > 2_000
    assert "shop.marts.time_spine" in [each.name for each in local.usage_overview().unused]


def test_the_workbook_reads_the_models(example, local):
    local.scan()
    impact = local.impact("raw.refunds.amount_cents")
    assert "sales.Weekly Sales.Refund Rate" in values(impact)
    owners = {each.name: each.owners for each in impact.dashboards}
    assert owners["sales.Weekly Sales"] == ["finance@example.com"]
