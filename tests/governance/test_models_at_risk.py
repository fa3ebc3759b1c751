"""Which faults put a model at risk."""

from datetime import UTC, datetime, timedelta

import duckdb
import pytest

from tests import events as make
from tests.governance.test_models import DATA, scan, training
from tests.projects import write

USERS = "shop.raw.users"


def check(minute, column, success=False, table=USERS):
    verdicts = {"assertions": [{"assertion": "not_null", "column": column, "success": success}]}
    checked = make.dataset(table, dataQualityAssertions=verdicts)
    return [make.event(f"test {column}", minute=minute, inputs=[checked], run=(column, minute))]


def risks(lineal):
    return [risk for model in lineal.models(at_risk=True).models for risk in model.risks]


@pytest.fixture
def trained(local):
    scan(local)
    local.ingest(training("1", 0))
    return local


def test_only_what_feeds_it_puts_it_at_risk(trained):
    trained.ingest([*check(60, "memo", table="shop.raw.orders"), *check(60, "left_us", table=DATA)])
    assert (risks(trained), len(trained.models().models)) == ([], 1)
    trained.ingest([*check(60, "age"), *check(61, "is_test"), *check(62, None)])
    assert [(each.name, each.column, each.effect) for each in risks(trained)] == [
        (USERS, "age", "values"),
        (USERS, "is_test", "rows"),
        (USERS, None, "rows"),
    ]


def test_a_risk_has_its_path_its_incident_and_the_versions_since(trained, cli):
    trained.ingest([*check(60, "age"), *training("2", 70), *training("3", 90, "FAIL")])
    (incident,) = [each for each in trained.monitor().incidents if each.origin.name == USERS]
    (risk,) = risks(trained)
    path = [(step.name, step.column) for step in risk.path]
    assert path == [(USERS, "age"), (DATA, "age"), ("churn", None)]
    assert (risk.trained_during, risk.incident) == (["2"], incident.id)
    below = trained.incident(incident.id).impact.datasets
    assert ("churn", "model") in [(each.name, each.kind) for each in below]
    ran = cli("models", "--at-risk")
    assert (ran.status, f"{USERS}.age → {DATA}.age → churn" in ran.out) == (1, True)


def test_a_fault_that_is_over_lives_on_in_the_version_trained_on_it(trained):
    trained.ingest([*check(60, "age"), *check(65, "age", True)])
    assert risks(trained) == []
    trained.ingest([*check(68, "age"), *training("2", 70), *check(100, "age", True)])
    assert [(each.ongoing, each.trained_during) for each in risks(trained)] == [(False, ["2"])]
    trained.ingest(training("3", 110))
    assert risks(trained) == []
    reports = [trained.model("churn", version=number) for number in "123"]
    assert [[each.passed for each in r.checks] for r in reports] == [[], [False], [True]]
    assert [len(each.faults_at_training) for each in reports] == [0, 1, 0]


def test_a_failed_run_and_a_breached_sla_count_until_a_run_succeeds(trained):
    def load(state, minutes_ago):
        at = datetime.now(UTC) - timedelta(minutes=minutes_ago)
        run = make.event("load", state, outputs=[USERS, "shop.raw.orders"], run=minutes_ago)
        return [run | {"eventTime": at.isoformat()}]

    scan(trained, "slas: [{dataset: raw.users, freshness: 1h}]")
    trained.ingest([*load("COMPLETE", 200), *load("FAIL", 30)])
    assert sorted(each.sign for each in risks(trained)) == ["failed-run", "sla-breach"]
    trained.ingest(load("COMPLETE", 1))
    assert risks(trained) == []


def test_an_anomaly_in_real_data_reaches_only_the_model_that_uses_the_column(local):
    def run(sql):
        with duckdb.connect("shop.duckdb") as database:
            database.execute(sql)

    run("CREATE TABLE users AS SELECT i % 50 AS age, i % 7 AS visits FROM range(2000) t(i)")
    run("CREATE VIEW inputs AS SELECT age * 2 AS doubled, visits FROM users")
    models = "[{name: a, features: [inputs.doubled]}, {name: b, features: [inputs.visits]}]"
    write({"lineal.yml": f"sources: [shop.duckdb]\nmodels: {models}"})
    local.scan()
    for _ in range(5):
        local.profile()
    run("UPDATE users SET age = NULL WHERE rowid % 3 = 0")
    local.profile()
    (model,) = local.models(at_risk=True).models
    assert (model.name, model.risks[0].column, model.risks[0].sign) == ("a", "age", "nulls")
