import json
from itertools import permutations

from lineal import Lineal
from lineal.model.profiles import ColumnFigures, ValueKind
from lineal.store.profiles import Profiles
from tests.events import dataset, event, recorded
from tests.monitoring.test_profiles import history
from tests.projects import write


def measured(rows, **columns):
    return dataset(
        "shop.public.orders", dataQualityMetrics={"rowCount": rows, "columnMetrics": columns}
    )


def written(rows):
    return dataset("shop.public.orders", outputStatistics={"rowCount": rows})


def test_a_run_gives_one_profile_in_any_order_and_however_often(folder):
    amount = {"nullCount": 2, "sum": 40, "min": 1, "max": 9}
    events = [
        event("check", "START", 0, [measured(1)]),
        event("check", "RUNNING", 1, [measured(10, amount=amount, zip={"min": "01234"})]),
        event("check", "COMPLETE", 2),
    ]
    found = []
    for number, order in enumerate(permutations(events)):
        with Lineal(folder / ".lineal", space=f"s{number}") as lineal:
            for each in (*order, order[0]):
                lineal.ingest([each])
            found.append(history(lineal, "orders"))

    assert found == [found[0]] * 6
    (profile,) = found[0]["checked by check"]
    assert profile.rows == 10
    assert profile.columns == {
        "amount": ColumnFigures("amount", ValueKind.NUMBER, 2, low=1, high=9, mean=5)
    }


def test_the_rows_that_each_job_wrote_are_histories_of_their_own(lineal):
    runs = [
        ("load", "COMPLETE", 5),
        ("load", "FAIL", 1),
        ("load", "COMPLETE", 7),
        ("fix", "COMPLETE", 2),
    ]
    lineal.ingest(
        [
            event(job, end, n, [], [written(rows)], run=n + 1)
            for n, (job, end, rows) in enumerate(runs)
        ]
    )

    found = {basis: [p.rows for p in own] for basis, own in history(lineal, "orders").items()}

    assert found == {"written by fix": [2], "written by load": [5, 7]}
    with lineal._door._store.read() as snapshot:
        assert [key.name for key in Profiles(snapshot).datasets()] == ["shop.public.orders"]


def test_figures_follow_a_namespace_rule_and_go_with_their_source(local):
    write({"a.jsonl": json.dumps(event("a", inputs=[measured(1)]))})
    local.scan("a.jsonl")
    local.ingest([event("b", inputs=[measured(2)]), event("c", outputs=[written(3)])])
    local.map_namespace(written(0)["namespace"], to="postgres://other:5432")
    assert list(history(local, "orders")) == ["checked by a", "checked by b", "written by c"]

    local.forget("a.jsonl")

    assert list(history(local, "orders")) == ["checked by b", "written by c"]


def test_real_great_expectations_and_dbt_events(local):
    local.ingest([*recorded("greatexpectations-postgres"), *recorded("dbt-postgres-build")])

    with local._door._store.read() as snapshot:
        profiles = Profiles(snapshot)
        found = {
            (key.leaf, basis.rpartition(" ")[2].rpartition(".")[2]): own[-1]
            for key in profiles.datasets()
            for basis, own in profiles.of(key, 5).items()
        }

    expected, tested = found["customers", "check_customers"], found["stg_customers", "test"]
    assert (expected.rows, expected.columns["email"].nulls, expected.columns["id"].distinct) == (
        40,
        4,
        40,
    )
    assert (tested.columns["email"].nulls, tested.columns["customer_id"].duplicates) == (4, 0)
