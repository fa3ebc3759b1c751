"""Runs from the run_results.json and sources.json that real dbt writes."""

import gzip
import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from lineal.model.runs import time_of
from tests.monitoring.test_profiles import history
from tests.projects import codes, write
from tests.shop import dbt

SECRET = "s3cr3t-in-vars"
PROJECT = {
    "dbt_project.yml": "{name: tiny, profile: tiny}",
    "profiles.yml": "tiny: {target: dev, outputs: {dev: {type: duckdb, path: tiny.duckdb}}}",
    "seeds/orders.csv": "id,note,loaded_at\n1,,2020-01-01 00:00:00\n1,x,2020-01-02 00:00:00\n",
    "models/inlined.sql": "{{ config(materialized='ephemeral') }} from {{ ref('orders') }}",
    "models/fct_orders.sql": """{{ config(materialized='table', alias='Fct_Orders') }}
        select id, note from {{ ref('inlined') }}""",
    "models/broken.sql": "select cast('x' as int) + id as n from {{ ref('orders') }} union all "
    "select no_such_function(1)",
    "models/after_broken.sql": "select n from {{ ref('broken') }}",
    "tests/both.sql": "from {{ ref('orders') }}, {{ ref('fct_orders') }} where false",
    "models/schema.yml": """
models:
  - name: fct_orders
    columns:
      - {name: id, data_tests: [unique, not_null]}
      - {name: note, data_tests: [{not_null: {config: {severity: warn}}}]}
sources:
  - name: landing
    schema: main
    tables:
      - name: orders
        config:
          loaded_at_field: loaded_at
          freshness: {error_after: {count: 1, period: day}}
exposures:
  - {name: board, type: dashboard, owner: {name: finance}, depends_on: ["ref('orders')"]}
""",
}
RESULTS, MANIFEST = Path("target/run_results.json"), Path("target/manifest.json")
FCT = "model.tiny.fct_orders"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    write(PROJECT, root)
    dbt(root, "build", "--vars", f"{{key: {SECRET}}}", status=1)
    dbt(root, "source", "freshness", "--target-path", "fresh", status=1)
    dbt(root, "docs", "generate", "--target-path", "documented")
    return root


@pytest.fixture
def project(built, folder):
    write(PROJECT)
    for file in (RESULTS, MANIFEST):
        write({file: (built / file).read_bytes()})


def rewrite(file, change):
    data = json.loads(file.read_text())
    change(data)
    file.write_text(json.dumps(data))


def result(data, node):
    return next(each for each in data["results"] if each["unique_id"] == node)


def details(lineal, job):
    [run] = [run for run in lineal.runs(limit=0).runs if job in run.job]
    return lineal.run(run.run_id)


def test_an_invocation_is_a_run_with_a_step_for_each_node(project, lineal):
    lineal.scan(".")
    [top] = lineal.runs(top_level=True).runs
    assert (top.job, top.state) == ("dbt-build-tiny", "FAIL")
    assert top.error.startswith("2 of 8 nodes failed")
    steps = lineal.run(top.run_id).steps
    assert {step.run.job.split(".")[2]: step.run.state for step in steps} == {
        "orders": "COMPLETE",
        "fct_orders": "COMPLETE",
        "broken": "FAIL",
        "after_broken": "ABORT",
        "both": "COMPLETE",
        "unique_fct_orders_id": "FAIL",
        "not_null_fct_orders_id": "COMPLETE",
        "not_null_fct_orders_note": "COMPLETE",
    }
    model = details(lineal, FCT)
    assert top.started <= model.run.started < model.run.ended <= top.ended
    assert [each.name for each in model.inputs] == ["tiny.main.orders"]
    assert "select id, note" in model.sql
    assert details(lineal, "seed.tiny.orders").run.rows_out == 2
    assert "no_such_function" in details(lineal, "model.tiny.broken").error
    assert details(lineal, "after_broken").run.started is None


def test_tests_are_checks_on_their_columns(project, local):
    local.scan(".")
    found = [
        check for run in local.runs("fct_orders").runs for check in local.run(run.run_id).checks
    ]
    assert {(c.name, c.dataset, c.column, c.passed, c.severity) for c in found} == {
        ("unique_fct_orders_id", "tiny.main.Fct_Orders", "id", False, "error"),
        ("not_null_fct_orders_id", "tiny.main.Fct_Orders", "id", True, "error"),
        ("not_null_fct_orders_note", "tiny.main.Fct_Orders", "note", False, "warn"),
        ("both", None, None, True, "error"),
    }


def test_freshness_is_a_check_on_the_source(project, built, local):
    shutil.copy(built / "fresh/sources.json", "target")
    local.scan(".")
    run = details(local, "source.tiny.landing.orders")
    assert (run.run.state, run.parent.job) == ("FAIL", "dbt-freshness-tiny")
    assert [(c.name, c.passed, c.expected) for c in run.checks] == [
        ("freshness", False, "at most 1 day old")
    ]
    assert run.inputs[0].facets["dataQualityMetrics"]["lastUpdated"].startswith("2020-01-02T")
    assert run.inputs[0].dataset is not None


def test_counts_and_freshness_join_the_profiles(project, built, local):
    shutil.copy(built / "fresh/sources.json", "target")
    local.scan(".")
    tested = [own[0].columns for own in history(local, "fct_orders").values()]
    counts = {(name, c.nulls, c.duplicates) for each in tested for name, c in each.items()}
    assert counts == {("id", 0, None), ("id", None, 1), ("note", 1, None)}
    (fresh,) = history(local, "tiny.main.orders")["checked by source.tiny.landing.orders"]
    assert time_of(fresh.newest).isoformat().startswith("2020-01-02T")


def test_only_a_new_invocation_adds_runs_and_none_changes_the_graph(project, local):
    RESULTS.rename("aside")
    local.scan(".")
    before = local.export()
    Path("aside").rename(RESULTS)
    assert local.scan(".").new_events > 0
    assert local.scan(".").new_events == 0
    rewrite(RESULTS, lambda data: data["metadata"].update(invocation_id=str(uuid.uuid4())))
    local.scan(".")
    assert local.runs(top_level=True).total == 2
    assert local.export() == before


def test_runs_are_hidden_where_the_invocation_sent_events(project, local):
    local.scan(".")
    facets = {"dbt_run": json.loads(RESULTS.read_text())["metadata"]}
    run, job = {"runId": str(uuid.uuid4()), "facets": facets}, {"namespace": "ol", "name": "sent"}
    local.ingest([{"eventTime": "2026-03-01T02:00:00Z", "run": run, "job": job}])
    assert [each.job for each in local.runs().runs] == ["sent"]


@pytest.mark.parametrize(
    ("adapter", "namespace", "relation"),
    [
        ("duckdb", "", '"tiny"."main"."Fct_Orders"'),
        ("duckdb", "warehouse", '"tiny"."main"."Fct_Orders"'),
        ("postgres", "postgres://db", '"tiny"."main"."fct_orders"'),
        ("postgres", "", '"tiny"."main"."Fct_Orders"'),
        ("snowflake", "snowflake://acme-eu", "TINY.main.Fct_Orders"),
        ("snowflake", "", '"TINY"."MAIN"."fct_orders"'),
        ("bigquery", "", "`tiny-1`.`main`.`Fct_Orders`"),
        ("bigquery", "bigquery", "`tiny-1`.`main`.`Fct_Orders`"),
        ("clickhouse", "", "`main`.`Fct_Orders`"),
    ],
)
def test_runs_are_found_by_the_models_name(project, local, adapter, namespace, relation):
    write({"lineal.yml": f"sources: [{{path: target, namespace: '{namespace}'}}]"})
    rewrite(MANIFEST, lambda data: data["metadata"].update(adapter_type=adapter))
    rewrite(MANIFEST, lambda data: data["nodes"][FCT].update(relation_name=relation))
    rewrite(RESULTS, lambda data: result(data, FCT).update(relation_name=relation))
    local.scan()
    assert local.runs("fct_orders").total == 5
    assert [run.job for run in local.show("fct_orders").runs] == [FCT]
    assert details(local, FCT).outputs[0].dataset is not None


@pytest.mark.parametrize("path", ["target", MANIFEST, RESULTS, "ci", "ci/run_results.json.gz"])
def test_any_way_to_name_them_works(project, local, path):
    write({f"ci/{file.name}.gz": gzip.compress(file.read_bytes()) for file in (RESULTS, MANIFEST)})
    local.scan(path)
    assert local.runs("fct_orders").total == 5


@pytest.mark.parametrize("path", ["saved", "saved/run_results.json", ".", RESULTS])
def test_without_a_manifest_runs_go_by_unique_id(project, local, path):
    MANIFEST.unlink()
    write({"saved/run_results.json": RESULTS.read_bytes()})
    local.scan(path)
    assert local.runs(limit=0).total == 9
    assert [run.state for run in local.runs(FCT).runs] == ["COMPLETE"]
    assert details(local, "unique_fct_orders_id").run.failed_checks == 1


def test_older_schemas_and_rarer_statuses(project, local):
    def as_v4(data):
        data["metadata"]["dbt_schema_version"] = (
            "https://schemas.getdbt.com/dbt/run-results/v4.json"
        )
        del data["metadata"]["invocation_started_at"]
        for each in data["results"]:
            del each["compiled_code"], each["relation_name"]
        result(data, FCT)["status"] = "partial success"
        result(data, "seed.tiny.orders")["status"] = "from the future"

    rewrite(RESULTS, as_v4)
    assert any("has the status from the future" in p.message for p in local.scan(".").problems)
    model = details(local, FCT)
    assert (model.run.state, model.outputs[0].name) == ("FAIL", "tiny.main.Fct_Orders")
    assert "select id, note" in model.sql
    assert details(local, "seed.tiny.orders").run.state == "OTHER"


def test_documenting_gives_no_runs_and_loads_no_code_for_them(project, built, local):
    shutil.copy(built / "documented/run_results.json", "target")
    script = "import sys, lineal; lineal.Lineal('other').scan('.'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lineal.sources.dbt.reader" in loaded
    assert not {"lineal.sources.dbt.results", "lineal.sources.openlineage.intake"} & set(loaded)
    write({"target/run_results.json.gz": gzip.compress(RESULTS.read_bytes())})
    local.scan(".")
    assert local.runs().total == 0


@pytest.mark.parametrize("content", ["", '{"metadata": {"dbt_sch', "[]", '{"results": 1}'])
def test_a_broken_file_is_a_problem_until_it_is_mended(project, local, content):
    whole = RESULTS.read_text()
    RESULTS.write_text(content)
    assert codes(local.scan(".")).count("unreadable-file") == 1
    assert local.show("fct_orders").runs == []
    RESULTS.write_text(whole)
    assert "unreadable-file" not in codes(local.scan("."))


def test_a_bad_result_costs_only_itself(project, local):
    rewrite(RESULTS, lambda data: result(data, FCT).update(timing="soon"))
    assert "unreadable-file" in codes(local.scan("."))
    assert local.runs(limit=0).total == 8


def test_variables_are_not_stored(project, local):
    assert SECRET in RESULTS.read_text()
    local.scan(".")
    stored = b"".join(file.read_bytes() for file in Path(".lineal").iterdir())
    assert b"dbt-build-tiny" in stored and SECRET.encode() not in stored
