"""The kept totals and the indexed pages agree with a plain reading of all runs."""

import itertools
import random
from contextlib import closing
from datetime import UTC, datetime

import sqlalchemy as sa

from benchmarks import many_runs
from lineal import Lineal
from lineal.model.runs import microseconds, number_of
from lineal.scan import projecting
from lineal.store import schema
from lineal.store.run_counts import recount
from lineal.store.run_log import RunFilter
from lineal.store.store import Store
from tests.events import at, dataset, event, parent
from tests.events import schema as fields


def tangled(chance):
    """Runs that change their state, job, parent and tables, and saved ones that others echo."""
    for minute in chance.sample(range(90), 90):
        run = chance.randrange(1, 50)
        facets = {"dbt_run": {"invocation_id": str(chance.randrange(25))}}
        facets |= {"lineal_saved": {}} if run % 3 == 0 else {}
        facets |= {"parent": parent("a", chance.randrange(1, 60))} if run % 2 else {}
        state, job = chance.choice(["START", "COMPLETE", "FAIL"]), chance.choice("abc")
        yield event(job, state, minute, [chance.choice("st")], [chance.choice("tu")], run, facets)


def kept_counts(writer):
    query = sa.select(schema.run_counts).where(schema.run_counts.c.number != 0)
    return sorted(writer.log.tables.connection.execute(query).all())


def test_totals_follow_every_change_of_runs(lineal, location):
    chance = random.Random(1)
    events = list(tangled(chance))
    with closing(Store(*location)) as store:
        for start in range(0, len(events), 15):
            lineal.ingest(events[start : start + 15])
            with store.write() as writer:
                ids = [run.id for run in writer.log.find_runs(RunFilter(), 0)[0]]
                writer.log.delete_runs(chance.sample(ids, 3) if start == 75 else [])
                kept = kept_counts(writer)
                recount(writer.log.tables.connection)
                assert kept == kept_counts(writer) != []


def test_pages_and_totals_are_those_of_the_whole_list(lineal, location):
    lineal.ingest(list(tangled(random.Random(2))))
    with closing(Store(*location)) as store, store.read() as snapshot:
        log, jobs = snapshot.log, [number_of("etl", name) for name in "ab"]
        tables = {key.name: number for number, key in log.history.dataset_names().items()}
        subjects = [
            *({}, {"job_ids": jobs[:1]}, {"job_ids": jobs}, {"dataset_ids": [tables["t"]]}),
            *({"dataset_ids": [tables["t"]], "role": "output"}, {"dataset_ids": tables.values()}),
        ]
        middle = microseconds(datetime.fromisoformat(at(45)))
        narrower = [
            *({}, {"states": ["FAIL"]}, {"states": ["COMPLETE", "RUNNING"]}, {"top_level": True}),
            *({"since": middle}, {"until": middle}),
        ]
        for subject, more in itertools.product(subjects, narrower):
            wanted = RunFilter(**subject, **more)
            every, _ = log.find_runs(wanted, 0)
            assert log.find_runs(wanted, 2, 1) == (every[1:3], len(every)), wanted


def test_a_list_costs_the_same_however_many_runs(tmp_path):
    def steps(wanted):
        taken = []
        with closing(Store(str(tmp_path))) as store, store.read() as snapshot:
            driver = snapshot.tables.connection.connection.driver_connection
            driver.set_progress_handler(lambda: taken.append(1), 10)
            snapshot.log.find_runs(wanted, 3)
        return len(taken)

    with Lineal(tmp_path) as lineal:
        lineal.ingest(list(many_runs.first_events(10, datetime.now(UTC))))
    job, table = (
        [number_of("etl", "job_7")],
        [number_of("postgres://warehouse:5432", "shop.public.table_7")],
    )
    filters = [
        *(RunFilter(), RunFilter(job), RunFilter(dataset_ids=table), RunFilter(top_level=True)),
        *(RunFilter(states=["ABORT"]), RunFilter(job, states=["ABORT", "FAIL"])),
    ]
    few = list(map(steps, filters))
    many_runs.multiply(str(tmp_path), 5_000, 10)
    assert all(many <= 1.2 * own for many, own in zip(map(steps, filters), few, strict=True))


def test_a_late_failure_opens_only_the_newest_runs(local, monkeypatch):
    def write(kind, minute, run, column):
        return event("j", kind, minute, outputs=[dataset("t", schema=fields(column))], run=run)

    local.ingest([write("COMPLETE", n, n, "old" if n < 200 else "new") for n in range(1, 201)])
    opened, folded = [], projecting.folded
    monkeypatch.setattr(projecting, "folded", lambda log, of: opened.extend(of) or folded(log, of))
    local.ingest([write("FAIL", 201, 200, "new")])
    assert [column.name for column in local.show("t").dataset.columns] == ["old"]
    assert len(opened) < 100
