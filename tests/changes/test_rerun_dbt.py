import json

import duckdb

from tests.emitters.programs import Program
from tests.events import event
from tests.projects import write

PROJECT = {
    "dbt/dbt_project.yml": "{name: tiny, profile: tiny}",
    "dbt/profiles.yml": "tiny: {target: dev, outputs: {dev: {type: duckdb, path: tiny.duckdb}}}",
    "dbt/seeds/prices.csv": "id,cents\n1,250\n",
    "dbt/models/inlined.sql": "{{ config(materialized='ephemeral') }} from {{ ref('prices') }}",
    "dbt/models/marts.sql": "select id, cents * 2 as cents from {{ ref('inlined') }}",
    "dbt/models/marts/bystander.sql": "select 1 as id",
    "dbt/models/broken.sql": "select no_such_function(id) as id from {{ ref('prices') }}",
    "dbt/models/below.sql": "select id from {{ ref('broken') }}",
}


def scan(lineal, files, program="dbt"):
    runner = {"type": "dbt", "project": "dbt", "program": str(program), "target": "dev"}
    runner["arguments"] = ["--profiles-dir", "."]
    write(files | {"lineal.yml": json.dumps({"sources": ["dbt"], "runners": [runner]})})
    lineal.scan()


def test_real_dbt_builds_only_the_plan_and_a_later_scan_doubles_no_run(local, folder):
    scan(local, PROJECT, Program(".venv-dbt", "dbt", folder).path)
    done = local.rerun("prices")
    assert {step.job.name: step.state for step in done.steps} == {
        "seed.tiny.prices": "succeeded",
        "model.tiny.marts": "succeeded",
        "model.tiny.broken": "failed",
        "model.tiny.below": "skipped",
    }
    assert (done.ok, len(done.batches)) == (False, 1)
    with duckdb.connect("dbt/tiny.duckdb") as database:
        assert database.sql("show tables").fetchall() == [("marts",), ("prices",)]
        assert database.sql("select cents from marts").fetchall() == [(500,)]
    assert len(local.run(done.run_id).steps) == 5
    assert "no_such_function" in local.runs("model.tiny.broken").runs[0].error
    local.scan()
    assert (local.runs().total, local.runs(dataset="marts").total) == (6, 1)
    assert [job.name for job in local.jobs(top_level=True).jobs] == ["dbt-build-tiny", "rerun"]

    # Its results are still there, and must not be taken for those of a dbt that did nothing.
    scan(local, {}, "true")
    assert "did not build it" in local.rerun("marts").steps[0].reason


def test_a_model_that_events_know_too_is_one_step(local):
    scan(local, PROJECT)
    ends = [[in_an_event(local.event_name(name))] for name in ("prices", "marts")]
    kind = {"integration": "DBT", "jobType": "MODEL"}
    local.ingest([event("tiny.main.tiny.marts", "COMPLETE", 0, *ends, jobType=kind)])
    [step] = local.plan_rerun("marts", full_refresh=True).steps
    assert [job.name for job in (step.job, *step.stand_ins)] == [
        "model.tiny.marts",
        "tiny.main.tiny.marts",
    ]
    assert "--full-refresh" in step.command


def in_an_event(name):
    return {"namespace": name.namespace, "name": name.name}


def test_a_name_that_dbt_would_read_as_a_pattern_is_not_selected(local):
    scan(local, PROJECT | {"dbt/models/m*.sql": "select id from {{ ref('marts') }}"})
    plan = local.plan_rerun("marts")
    assert "would widen" in plan.steps[1].reason
    assert [batch.jobs for batch in plan.batches] == [["model.tiny.marts"]]
