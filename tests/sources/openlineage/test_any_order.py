"""Generated events, full of disagreement, give one graph however they arrive."""

import random

import pytest

from lineal import Lineal
from tests.events import (
    DB,
    column,
    column_lineage,
    dataset,
    dataset_event,
    event,
    everything,
    job_event,
    parent,
    schema,
)
from tests.projects import write

TABLES = [f"d.s.t{number}" for number in range(4)]
SNAPSHOTS = {"eventContentMode": "COMPLETE_SNAPSHOT", "windowDuration": 60}


def some(rng, choices, chance):
    return {name: make() for name, make in choices.items() if rng.random() < chance}


def random_dataset(rng):
    def other():
        return {"namespace": rng.choice([DB, "s3://b"]), "name": rng.choice(TABLES)}

    def change():
        kind = rng.choice(["CREATE", "DROP", "RENAME"])
        return {
            "lifecycleStateChange": kind,
            "previousIdentifier": other() if kind == "RENAME" else None,
        }

    def lineage():
        how = rng.choice([(), ("DIRECT/IDENTITY",), ("INDIRECT/JOIN",)])
        return column_lineage(x=[column(f"{rng.choice(TABLES)}.{rng.choice('xyz')}", *how)])

    choices = {
        "schema": lambda: schema(*rng.sample(["x:int", "y:text", "z"], rng.randint(0, 3))),
        "columnLineage": lineage,
        "lifecycleStateChange": change,
        "symlinks": lambda: {
            "identifiers": [other() | {"type": rng.choice(["TABLE", "LOCATION"])}]
        },
        "documentation": lambda: rng.choice(
            [{"_deleted": True}, {"description": str(rng.random())}]
        ),
        "outputStatistics": lambda: {"rowCount": rng.randint(0, 9)},
    }
    name = rng.choice(TABLES)
    return dataset(rng.choice([name, name.upper()]), **some(rng, choices, 0.2))


def random_event(rng):
    def entries():
        target, source = (
            {"type": "DATASET", "namespace": DB, "name": t} for t in rng.sample(TABLES, 2)
        )
        return rng.choice([{"_deleted": True}, {"entries": [target | {"inputs": [source]}]}])

    def job_type():
        pattern = rng.choice([None, SNAPSHOTS])
        return {"processingType": rng.choice(["BATCH", "STREAMING"]), "emissionPattern": pattern}

    minute, run = rng.randint(0, 12), rng.randint(0, 5)
    if rng.random() < 0.1:
        return dataset_event(random_dataset(rng), minute)
    sides = [[random_dataset(rng) for _ in range(rng.randint(0, 2))] for _ in "io"]
    sql = "INSERT INTO {} SELECT * FROM {}".format(*rng.sample(TABLES, 2))
    of_job = some(
        rng, {"lineage": entries, "jobType": job_type, "sql": lambda: {"query": sql}}, 0.12
    )
    job = f"job{run % 3 if rng.random() < 0.9 else rng.randint(0, 3)}"
    if rng.random() < 0.08:
        return job_event(job, minute, *sides, **of_job)
    kind = rng.choices(
        ["START", "RUNNING", "OTHER", "COMPLETE", "FAIL", "ABORT"], [4, 5, 1, 6, 1, 1]
    )
    facets = some(
        rng, {"parent": lambda: parent(f"job{rng.randint(0, 4)}", rng.randint(0, 7))}, 0.2
    )
    return event(job, kind[0], minute, *sides, run=f"r{run}", facets=facets, **of_job)


def check(seed, folder):
    rng = random.Random(seed)
    events = [random_event(rng) for _ in range(rng.choice([8, 20, 60]))]
    write({"t.sql": "CREATE TABLE d.s.t0 (x int, w int); CREATE VIEW v AS SELECT * FROM d.s.t1"})
    with Lineal(folder / "whole") as whole, Lineal(folder / "piecemeal") as piecemeal:
        whole.scan("t.sql")
        whole.ingest(events)
        arrivals = rng.sample(events * 2, 2 * len(events))
        while arrivals:
            piecemeal.ingest([arrivals.pop() for _ in range(min(rng.randint(1, 7), len(arrivals)))])
        piecemeal.scan("t.sql")
        assert everything(piecemeal) == everything(whole)
        assert "internal-error" not in [problem.code for problem in whole.problems().problems]


@pytest.mark.thorough_when(seed=range(4, 25))
@pytest.mark.parametrize("seed", range(25))
def test_order_grouping_and_repeats_change_nothing(seed, folder):
    check(seed, folder)
