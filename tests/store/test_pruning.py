import json
import os
import random
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from lineal import Lineal, LinealError, to_json
from lineal.scan import pruning
from lineal.server.pruning import take_turn
from lineal.store import schema as tables
from lineal.store.store import Store
from tests.events import dataset, dataset_event, event, job_event, parent, run_id, schema
from tests.logged import log_lines
from tests.projects import SALES, write
from tests.store.stores import unpack

# Events are dated by minutes from noon of this day, and logs by the day.
CUT = "2026-03-01"
OLD = -50_000
SEEDS = range(int(os.environ.get("LINEAL_PRUNING_SEEDS", "1")))
_TABLES = [f"shop.public.t{n}" for n in range(3)]
_DBT = {"integration": "DBT", "processingType": "BATCH"}
_STATEMENTS = [
    *("CREATE TABLE {0} AS SELECT a FROM {1}", "INSERT INTO {0} SELECT a FROM {1}"),
    *("DROP TABLE {0}", "ALTER TABLE {0} RENAME TO {1}", "SELECT a FROM {0}"),
]


def _run(chance, minute):
    """Mostly like the last of its job, and sometimes with a word that no other has."""
    job, label = chance.choice(["load", "copy", "model"]), f"run {minute}"
    rare = {"documentation": {"description": label}} if chance.random() < 0.1 else {}
    written = dataset(chance.choice(_TABLES[1:]), schema=schema(chance.choice("ab")), **rare)
    facets = {"parent": parent("dag", f"dag {minute // 40}")} if chance.random() < 0.5 else {}
    own = {"ownership": {"owners": [{"name": label}]}} if chance.random() < 0.1 else {}
    own |= {"jobType": _DBT | {"jobType": "MODEL"}} if job == "model" else {}
    yield event(job, "START", minute, [chance.choice(_TABLES[:2])], [written], label, facets, **own)
    for beat in range(8 if chance.random() < 0.2 else 0):
        yield event(job, "RUNNING", minute + 1 + beat / 10, run=label)
    if job == "model":
        sql = {
            "query": f"INSERT INTO {written['name']} SELECT {chance.choice('ab')} FROM {_TABLES[0]}"
        }
        step = {"sql": sql, "jobType": _DBT | {"jobType": "SQL"}}
        yield event(
            "model.sql",
            "COMPLETE",
            minute + 2,
            run=f"{label} sql",
            facets={"parent": parent(job, label)},
            **step,
        )
    if chance.random() < 0.9:
        yield event(job, chance.choice(["COMPLETE"] * 3 + ["FAIL"]), minute + 3, run=label)
    if chance.random() < 0.1:
        yield job_event("declared", minute, [chance.choice(_TABLES)], ["shop.public.out"])
        yield dataset_event(dataset("shop.public.out", schema=schema(chance.choice("ab"))), minute)


def _events(chance, first, count):
    return [each for n in range(count) for each in _run(chance, first + 20 * n)]


def _log(chance, day):
    texts = [chance.choice(_STATEMENTS).format(*chance.sample("xyz", 2)) for _ in range(8)]
    return log_lines(*texts, user=chance.choice(["ana", "bo"])).replace(CUT, day)


def _lines(events):
    return "\n".join(map(json.dumps, events))


def graph(lineal):
    found = json.loads(to_json(lineal.export()))
    return {key: found[key] for key in ("nodes", "edges")} | {"jobs": found.get("jobs")}


def count(location, table):
    with closing(Store(*location)) as store, store.read() as snapshot:
        return snapshot.tables.connection.scalar(sa.select(sa.func.count()).select_from(table))


@pytest.mark.parametrize("seed", SEEDS)
def test_pruning_changes_the_graph_neither_now_nor_later(lineal, local, location, seed):
    chance = random.Random(f"{seed} {'://' in location[0]}")
    sent = _events(chance, OLD + 7, 12) + _events(chance, 7, 2)
    write({"a/e.jsonl": _lines(_events(chance, OLD, 30)), "a/1.json": _log(chance, "2026-01-05")})
    write({"b/e.jsonl": _lines(_events(chance, OLD + 900, 8) + _events(chance, 0, 4))})
    write({"b/2.json": _log(chance, "2026-01-20"), "b/3.json": _log(chance, "2026-03-02")})

    def both(deed):
        for each in (lineal, local):
            deed(each)
        assert graph(lineal) == graph(local)

    both(lambda each: (each.scan("a", "b"), each.ingest(sent)))
    revision, kinds = lineal.revisions(), dict.fromkeys(("runs", "events", "queries"), CUT)
    foreseen = lineal.prune(**kinds, dry_run=True).pruned
    runs, _, queries = done = lineal.prune(**kinds).pruned
    assert (done, runs.removed > 0, queries.removed) == (foreseen, True, 16)
    assert (lineal.revisions(), graph(lineal)) == (revision, graph(local))
    assert not any(each.removed for each in lineal.prune(**kinds).pruned)

    kept = [count(location, each) for each in (tables.runs, tables.events, tables.queries)]
    write({"again/1.json": Path("a/1.json").read_text() + "\n"})
    both(lambda each: (each.scan("a", "b", "again"), each.ingest(sent)))
    assert [count(location, each) for each in (tables.runs, tables.events, tables.queries)] == kept
    totals = "SELECT * FROM query_totals ORDER BY 1, 2, 3, 4, 5"
    assert lineal.query(totals).rows == local.query(totals).rows

    late = [
        *_events(chance, OLD + 1_500, 3),
        event("never seen", minute=OLD, outputs=["shop.public.n"]),
    ]
    write({"b/late.json": _log(chance, "2026-01-10")})
    both(lambda each: (each.ingest(late), each.scan("b")))
    newest = local.runs("load", state="COMPLETE").runs[0].run_id
    both(lambda each: each.ingest([event("load", "FAIL", 999) | {"run": {"runId": newest}}]))
    for source in ("b", "a"):
        both(lambda each, source=source: each.forget(source))
    both(lambda each: each.scan("a"))


def _daily(job, days, **more):
    ends = (
        event(job, minute=OLD + 1_440 * n, outputs=["shop.a.t"], run=f"{job} {n}", **more)
        for n in days
    )
    return [*ends]


def test_only_the_old_runs_that_the_graph_rests_on_stay(local):
    local.ingest([*_daily("dormant", range(6)), *_daily("busy", [0, 1, 2, 40, 41])])
    local.ingest([event("endless", "START", OLD), event("endless", "COMPLETE", 0, run="other")])
    assert local.query("SELECT count(*) FROM runs").rows == [[13]]
    [runs] = local.prune(runs=CUT).pruned
    labels = ["dormant 4", "dormant 5", "busy 40", "busy 41", "endless", "other"]
    assert {each.run_id for each in local.runs().runs} == set(map(run_id, labels))
    assert (runs.removed, runs.kept, local.query("SELECT count(*) FROM runs").rows) == (7, 3, [[6]])
    assert local.audit_log().entries[1].action == "prune"

    assert local.ingest([event("dormant", "FAIL", OLD + 1, run="dormant 0")]).new == 0
    assert local.ingest([event("dormant", "FAIL", 0, run="dormant 0")]).new == 1


def test_a_stream_loses_its_heartbeats_and_is_otherwise_as_it_was(local, folder):
    beats = [event("stream", "RUNNING", OLD + n, ["shop.a.t"]) for n in range(1, 20)]
    local.ingest([event("stream", "START", OLD), *beats])
    before = local.runs().runs
    assert [each.removed for each in local.prune(runs=CUT, events=CUT).pruned] == [0, 18]
    assert (local.ingest(beats).new, local.runs().runs) == (0, before)
    assert local.run(run_id("stream")).inputs


def test_others_write_between_its_steps(local, monkeypatch):
    """The second run gets an event after it was judged, and so stays."""
    local.ingest(_daily("job", [0, 1, 2, 40, 41]))
    last = max(["job 0", "job 1", "job 2"], key=run_id)
    monkeypatch.setattr(pruning, "RUNS_AT_ONCE", 1)
    monkeypatch.setattr(pruning, "sleep", lambda _: local.ingest([event("job", "FAIL", run=last)]))
    assert local.prune(runs=CUT).pruned[0].removed == 2
    assert local.run(run_id(last)).run.state == "FAIL"


def test_answers_say_what_they_lack(local, cli):
    old = log_lines("SELECT total FROM raw.orders", user="bo").replace(CUT, "2026-01-05")
    write(SALES | {"sql/1.json": old, "sql/2.json": log_lines("SELECT id FROM raw.orders")})
    write({"lineal.yml": "retention: {runs: 1d, queries: 1d}"})
    local.scan("sql")
    local.ingest(_daily("job", range(3)))
    assert "Would remove 2 statements" in cli("store", "prune", "--dry-run").out
    assert local.query("SELECT count(*) FROM queries").rows == [[2]]
    assert "Removed 1 run from before" in cli("store", "prune").out
    assert local.query("SELECT count(*) FROM queries").rows == [[0]]
    for command in (["usage", "raw.orders"], ["queries"], ["runs"]):
        assert "were pruned" in cli(*command).out
        assert "were pruned" not in cli(*command, "--since", "1h").out
    assert local.usage("shop.raw.orders").queries == 2
    for ask in (local.exposure, local.audit):
        for since, expected in (("2026-01-01", 2), ("1h", 0)):
            kinds = [gap.kind for gap in ask("raw.orders", since=since).gaps]
            assert kinds.count("pruned-history") == expected


def test_tracked_keys_go_with_their_queries_and_the_newest_profile_stays(folder, monkeypatch):
    unpack()
    place = ".lineal", "default"
    with Lineal(".lineal") as lineal:
        lineal.profile("people.csv")
        assert count(place, tables.drawn_keys) == 1
        pruned = lineal.prune(queries="0h", events="0h", profiles="0h").pruned
        assert [(each.kind, each.removed) for each in pruned] == [
            ("events", 1),
            ("queries", 5),
            ("profiles", 1),
        ]
        assert [count(place, each) for each in (tables.drawings, tables.drawn_keys)] == [0, 0]
        assert "pruned-history" in {gap.kind for gap in lineal.exposure("adults", record="1").gaps}


@pytest.mark.parametrize(
    ("ages", "message"),
    [
        ({}, "Nothing says"),
        ({"runs": "6m"}, "not an age"),
        ({"runs": "9999-01-01"}, "not come yet"),
    ],
)
def test_nothing_goes_without_a_clear_age(local, ages, message):
    with pytest.raises(LinealError, match=message):
        local.prune(**ages)


def test_a_bad_setting_is_named(local):
    write({"lineal.yml": "retention:\n  runs: 3 months\n"})
    with pytest.raises(LinealError, match=r"lineal\.yml:\d.*such as 90d"):
        local.prune()


def test_of_several_servers_one_takes_the_turn(lineal, location):
    lineal.add("x")
    turns = [take_turn(*location, {"runs": age}) for age in ("9d", "9d", "8d", "9d")]
    assert turns == [True, False, True, False]
