"""Events that real emitters sent, against the counts in their ORIGIN.md."""

import random
import re
from collections import Counter

import pytest

from lineal import Lineal
from tests.events import everything, recorded
from tests.projects import codes, edges, effects, shared, tables

FILES = [
    *("airflow-bigquery-gcs", "dbt-postgres-build", "dbt-postgres-structured-logs", "dbt-spark"),
    *("flink-kafka", "greatexpectations-postgres", "hive-ctas", "spark-clickhouse"),
    *("spark-hive-ctas", "spark-hive-partial"),
]


def scanned(lineal, *names):
    return lineal.scan(*(shared(f"openlineage/events/{name}.jsonl") for name in names))


def listed_counts(name):
    lines = shared("openlineage/ORIGIN.md").read_text().splitlines()
    cells = next(line for line in lines if line.startswith(f"| {name}.jsonl")).split("|")[2:-2]
    events, jobs, _, stubs, datasets, pairs, columns, whole = (int(c.split()[0]) for c in cells)
    states = {state: int(count) for count, state in re.findall(r"(\d+) ([A-Z]+)", cells[2])}
    if name == "dbt-postgres-build":
        # The seed that only column lineage names, as the note below the table says.
        datasets, pairs = datasets + 1, pairs + 1
    return events, jobs, states, stubs, datasets, pairs, columns, whole


@pytest.mark.parametrize("name", FILES)
def test_runs_state_what_the_origin_file_counts(local, name):
    report = scanned(local, name)
    runs = local.runs(limit=0).runs
    details = [local.run(run.run_id) for run in runs]
    stated = [edge for each in details for edge in each.edges]
    pairs = {(edge.source, edge.target) for edge in stated}
    named = {dataset.name for each in details for dataset in (*each.inputs, *each.outputs)}
    columns = {(e.source, e.source_column, e.target, e.target_column) for e in stated}
    assert listed_counts(name) == (
        report.events,
        len(local.jobs().jobs),
        Counter(run.state for run in runs),
        len({run.parent_run_id for run in runs} - {None, *(run.run_id for run in runs)}),
        len(named | {end for pair in pairs for end in pair}),
        len(pairs),
        sum(target_column is not None for *_, target_column in columns),
        sum(column is not None and target is None for _, column, _, target in columns),
    )


@pytest.mark.thorough_when(name=FILES[2:])
@pytest.mark.parametrize("name", FILES)
def test_shuffled_and_sent_twice_they_give_the_same(local, tmp_path, name):
    scanned(local, name)
    events = recorded(name) * 2
    random.Random(name).shuffle(events)
    with Lineal(tmp_path / "other") as other:
        step = len(events) // 12 + 1
        for start in range(0, len(events), step):
            other.ingest(events[start : start + step])
        assert everything(other) == everything(local)


@pytest.mark.thorough_when(location=["sqlite"])
def test_all_of_them_together_give_the_same_on_both_stores(lineal, local):
    events = [event for name in FILES for event in recorded(name)]
    local.ingest(events)
    lineal.ingest(events[::-1])
    assert everything(lineal) == everything(local)


@pytest.mark.parametrize("name", ["dbt-postgres-build", "dbt-postgres-structured-logs"])
def test_the_graph_leaves_out_attempts_and_adds_what_the_sql_gives(local, name):
    scanned(local, name)
    graph = local.export()
    assert {node.name.removeprefix("shop.") for node in graph.nodes} == {
        *("raw.customers", "raw.orders", "raw.refunds", "history.customers_history"),
        *("analytics.stg_customers", "analytics.stg_orders", "analytics.fct_orders"),
        *("analytics.regions", "analytics.monthly_revenue"),
    }
    assert len(tables(graph)) == 8
    through_a_star = "shop.analytics.stg_orders.net_cents -> shop.analytics.fct_orders.net_cents"
    assert through_a_star in edges(graph)
    impact = local.impact("raw.orders.status")
    assert effects(impact)["shop.analytics.monthly_revenue"] == "rows"
    assert [each.name for each in impact.dashboards] == ["revenue_dashboard"]
    assert "unique_monthly_revenue_region" in [test.name for test in impact.tests]
    assert set(codes(graph)) <= {"unknown-table"}


def test_a_table_that_hive_and_spark_name_differently_is_one(local):
    scanned(local, "spark-clickhouse", "hive-ctas")
    assert effects(local.impact("source_table.total_spent")) == {
        "mydatabase.target_table.total_spent": "values",
        "mydb.myschema.mytable.total_spent": "values",
    }
    by_path = local.show("/user/hive/warehouse/mydatabase.db/source_table").dataset
    assert (by_path.name, by_path.kind) == ("mydatabase.source_table", "table")


def test_bare_names_are_only_suggested_until_their_namespace_is_mapped(local):
    scanned(local, "dbt-postgres-build", "greatexpectations-postgres")
    suggested = {(m.name.split()[0], m.into.split()[0]) for m in local.merges().suggested}
    assert suggested == {("customers", "shop.raw.customers"), ("orders", "shop.raw.orders")}
    assert local.impact("raw.customers.email").tests[0].name.startswith("not_null")

    local.map_namespace(
        "postgresql+psycopg2://127.0.0.1",
        "postgres://127.0.0.1:55430",
        database="shop",
        default_schema="raw",
    )
    assert local.merges().suggested == []
    assert len(local.export().nodes) == 9
    assert "check_customers" in [run.job for run in local.runs("raw.customers").runs]
    tests = [test.name for test in local.impact("raw.customers.email").tests]
    assert "expect_column_values_to_not_be_null" in tests


def test_a_dag_shows_its_tasks_in_order(local):
    scanned(local, "airflow-bigquery-gcs")
    assert {run.job for run in local.runs(top_level=True).runs} == {"BQ", "dag", "gcs_hook"}
    dag = local.run(local.runs(job="BQ").runs[0].run_id)
    assert [step.run.job for step in dag.steps] == ["BQ.upload", "BQ.copy", "BQ.download"]
    assert [step.run.job for step in dag.steps if step.slowest] == [
        max(dag.steps, key=lambda step: step.run.duration).run.job
    ]
    assert [job.name for job in local.job("BQ").children] == ["BQ.copy", "BQ.download", "BQ.upload"]
