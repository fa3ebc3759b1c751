import json

import pytest

from lineal.model.errors import LinealError
from tests.events import event, parent
from tests.projects import write

SCRIPTS = {
    "sql/tables.sql": "CREATE TABLE raw (id int, total int, note text)",
    "sql/z_stage.sql": "CREATE TABLE stage AS SELECT id, total, note FROM raw",
    "sql/m_sums.sql": "CREATE TABLE sums AS SELECT id, sum(total) AS total FROM stage GROUP BY id",
    "sql/notes.sql": "CREATE TABLE notes AS SELECT id, note FROM stage",
    "sql/a_report.sql": "CREATE TABLE report AS SELECT s.total FROM sums s JOIN stage USING (id)",
}
COMMAND = {"type": "command", "command": ["run", "{file}"]}
AIRFLOW = {"type": "airflow", "url": "http://127.0.0.1"}
DB = "default"


def configure(*runners):
    write({"lineal.yml": json.dumps({"dialect": "postgres", "runners": runners})})


def scan(lineal, files, *runners):
    configure(*runners)
    write(files)
    lineal.scan("sql")


def names(plan):
    return [step.job.name.removeprefix("sql/").removesuffix(".sql") for step in plan.steps]


def task(name, inputs, outputs):
    ends = [[{"namespace": DB, "name": each} for each in side] for side in (inputs, outputs)]
    kind = {"integration": "AIRFLOW", "jobType": "TASK"}
    above = {"parent": parent("dag", "dag")}
    return event(f"dag.{name}", "COMPLETE", 0, *ends, facets=above, jobType=kind)


DAG = event("dag", jobType={"integration": "AIRFLOW", "jobType": "DAG"})


def test_steps_come_in_dependency_order_with_their_commands(lineal):
    scan(lineal, SCRIPTS, COMMAND)
    plan = lineal.plan_rerun("stage")
    assert names(plan) == ["z_stage", "m_sums", "a_report", "notes"]
    assert plan.steps[2].after == ["sql/m_sums.sql", "sql/z_stage.sql"]
    assert (plan.ok, plan.steps[0].command) == (True, "run sql/z_stage.sql")


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("raw.note", {}, ["z_stage", "notes"]),
        ("sums", {"downstream_only": True}, ["a_report"]),
        ("m_sums.sql", {}, ["m_sums", "a_report"]),
    ],
)
def test_only_what_is_reached_is_planned(local, name, options, expected):
    scan(local, SCRIPTS)
    assert names(local.plan_rerun(name, **options)) == expected


def test_a_jobs_other_outputs_are_not_followed(local):
    both = "CREATE TABLE a AS SELECT x FROM one; CREATE TABLE b AS SELECT x FROM two"
    scan(local, {"sql/both.sql": both, "sql/c.sql": "CREATE TABLE c AS SELECT x FROM b"})
    assert names(local.plan_rerun("one")) == ["both"]


def test_a_cycle_runs_once_and_before_what_lies_below_it(local):
    pairs = {"z": "start", "y": "z", "x": "y", "below": "z"}
    files = {f"sql/{t}.sql": f"INSERT INTO {t} SELECT v FROM {s}" for t, s in pairs.items()}
    files["sql/z.sql"] += " UNION SELECT v FROM x"
    scan(local, files, COMMAND)
    plan = local.plan_rerun("start")
    assert names(plan) == ["z", "y", "x", "below"]
    assert plan.cycles == [["sql/z.sql", "sql/y.sql", "sql/x.sql"]]


def test_nothing_runs_below_a_step_with_no_runner_unless_it_is_left_out(local):
    scan(local, SCRIPTS, COMMAND | {"jobs": ["sql/[azn]*"]})
    plan = local.plan_rerun("stage")
    states = dict(zip(names(plan), (step.state for step in plan.steps), strict=True))
    assert not plan.ok
    assert states == {
        "z_stage": "planned",
        "notes": "planned",
        "m_sums": "uncovered",
        "a_report": "skipped",
    }
    assert local.plan_rerun("stage", skip=["sums"]).ok
    with pytest.raises(LinealError, match="No step of this rerun is named nope"):
        local.plan_rerun("stage", skip=["nope"])


def test_a_table_with_no_known_job_stops_what_lies_below_it(local):
    scan(local, SCRIPTS | {"sql/last.sql": "CREATE TABLE last AS SELECT x FROM copied"}, COMMAND)
    local.add("sheet")
    local.link("notes", "copied")
    local.link("notes", "sheet")
    plan = local.plan_rerun("notes")
    assert [step.state for step in plan.steps] == ["planned", "uncovered", "skipped"]
    assert plan.by_hand == ["sheet"]


def test_a_task_that_runs_a_script_is_the_same_step(local):
    scan(local, SCRIPTS, AIRFLOW, COMMAND)
    local.ingest([DAG, task("sum", ["stage"], ["sums"]), task("mail", ["report"], [])])
    assert names(local.plan_rerun("sums")) == ["m_sums", "a_report", "dag.mail"]
    configure(AIRFLOW)
    assert names(local.plan_rerun("sums")) == ["dag.sum", "a_report", "dag.mail"]


def test_tasks_are_one_step_where_their_dag_is_triggered(local):
    configure(AIRFLOW | {"tasks": "trigger"})
    local.ingest([DAG, task("one", ["a"], ["b"]), task("two", ["b"], ["c"])])
    [step] = local.plan_rerun("a").steps
    assert (step.job.name, step.writes) == ("dag", ["b", "c"])
    assert step.command == "POST http://127.0.0.1/api/v2/dags/dag/dagRuns"


def test_a_procedure_is_run_by_its_caller_and_never_by_its_own_file(local):
    body = "CREATE PROCEDURE fill() LANGUAGE sql AS $$ INSERT INTO t SELECT x FROM s $$"
    scan(local, {"sql/fill.sql": body}, COMMAND)
    assert [(s.job.name, s.state) for s in local.plan_rerun("t").steps] == [("fill", "uncovered")]
    scan(local, {"sql/nightly.sql": "CALL fill()"}, COMMAND)
    assert [step.command for step in local.plan_rerun("t").steps] == ["run sql/nightly.sql"]


def test_names_and_files_never_become_options(local):
    configure({"type": "command", "command": ["run", "{name}"]})
    local.ingest([event("--delete", inputs=["a"], outputs=["b"])])
    assert "taken for an option" in local.plan_rerun("a").steps[0].reason
    configure(COMMAND)
    write({"-x.sql": "CREATE TABLE d AS SELECT x FROM c"})
    local.scan("./-x.sql")
    assert local.plan_rerun("d").steps[0].command == "run ./-x.sql"


@pytest.mark.parametrize(
    ("runner", "message"),
    [
        ({"type": "command", "command": ["sh", "-c", "run {file}"]}, "whole arguments"),
        ({"type": "command", "command": ["{file}"]}, "after the program"),
        ({"type": "dbt", "arguments": ["--select=a"]}, "cannot hold --select"),
        ({"type": "cron"}, "cron"),
    ],
)
def test_a_bad_runner_is_refused(local, runner, message):
    configure(runner)
    with pytest.raises(LinealError, match=message):
        local.plan_rerun("a")
