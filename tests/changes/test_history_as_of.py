import random
import re
import shutil
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa

from lineal import Lineal, LinealError, to_json
from lineal.store import versions
from lineal.store.store import Store
from tests.events import event
from tests.logged import log_lines
from tests.projects import SALES, write

TABLES = [f"d.s.t{number}" for number in range(5)]


def change_at_random(lineal, rng, step):
    one, other = rng.sample(TABLES, 2)
    folder, column = rng.choice("ab"), rng.choice("xyz")
    file = Path(folder, f"{one}.sql")

    def scan(sql):
        write({file: sql})
        lineal.scan(folder)

    def delete():
        rng.choice([*sorted(Path(folder).glob("*.sql")), file]).unlink(missing_ok=True)
        lineal.scan(folder)

    dag = {"airflow": {"dag": {"schedule_interval": rng.choice(["@daily", "@hourly"])}}}
    kind = rng.choice(["START", "COMPLETE", "COMPLETE", "FAIL"])
    sent = event(column, kind, step, [one], [other], run=f"{column}{step // 6}", facets=dag)
    choices = [
        *[lambda: scan(f"CREATE VIEW {one} AS SELECT {column}, {step} AS n FROM {other}")] * 3,
        lambda: scan(f"CREATE VIEW {one} AS SELECT * FROM {other}"),
        lambda: scan(f"CREATE TABLE {one} (x int, {column}{column} text)"),
        lambda: scan(f"CREATE VIEW {one} AS SELECT (( FROM"),
        *[lambda: lineal.ingest([sent])] * 3,
        delete,
        lambda: lineal.forget(folder),
        lambda: lineal.describe(one, owner=f"team{step}"),
        lambda: lineal.link(one, other),
        lambda: lineal.unlink(one, other),
        lambda: lineal.merge(one, other),
        lambda: lineal.unmerge(one),
        lambda: lineal.retire_job(column),
    ]
    with suppress(LinealError):
        rng.choice(choices)()


def answers(lineal):
    graph = lineal.export()
    ids = [node.id for node in graph.nodes][:1]
    about = [ask(each) for each in ids for ask in (lineal.show, lineal.impact, lineal.trace)]
    runs = [(run.run_id, run.state) for run in lineal.runs().runs]
    return to_json(graph), to_json([about, runs, lineal.export_events(), lineal.problems()])


@pytest.mark.thorough_when(location=["postgres"])
@pytest.mark.parametrize("seed", [1])
def test_any_sequence_of_changes_can_be_seen_as_it_was(lineal, seed):
    rng, seen, graphs = random.Random(seed), {}, {}
    write({"a/first.sql": "CREATE TABLE d.s.t0 (x int)"})
    lineal.scan("a")
    for step in range(24):
        change_at_random(lineal, rng, step)
        seen[datetime.now(UTC)] = then = answers(lineal)
        graphs[lineal.revisions().total] = then[0]
    assert len(set(graphs.values())) > 8
    for when, then in seen.items():
        assert answers(lineal.as_of(when)) == then
    for revision, graph in graphs.items():
        assert to_json(lineal.as_of(revision).export()) == graph
    assert len(lineal.history(limit=0).entries) == max(graphs)


def test_paths_are_as_they_were_after_a_source_has_moved(local):
    write(SALES | {"lineal.yml": "sources:\n  - {name: core, path: sql}\n"})
    local.scan()
    first = local.export()
    shutil.move("sql", "models")
    write({"lineal.yml": "sources:\n  - {name: core, path: models}\n"})
    assert local.scan().revision == 2
    second = local.export()
    local.forget("core")
    assert (local.as_of(1).export(), local.as_of(2).export()) == (first, second)
    assert first != second


def test_later_runs_and_queries_stay_out(lineal):
    write(SALES | {"log.json": log_lines("SELECT id FROM visits")})
    lineal.scan("sql", "log.json")
    lineal.ingest([event("load", "START", 0, ["raw.orders"], ["a.b.c"])])
    started = lineal.as_of(datetime.now(UTC))
    said = {"documentation": {"description": "Later."}}
    lineal.ingest([event("load", "FAIL", 1, **said), event("later", outputs=["a.b.c"])])
    later = re.sub(r"\b20\d\d-", "2999-", log_lines("SELECT id FROM visits"))
    write({"later.json": later})
    lineal.scan("later.json")
    assert [(run.job, run.state, run.ended) for run in started.runs().runs] == [
        ("load", "RUNNING", None)
    ]
    assert [(job.name, job.state, job.description) for job in started.jobs().jobs] == [
        ("load", "RUNNING", None)
    ]
    assert lineal.as_of(1).runs().total == 0
    assert [each.impact("visits").readers[0].queries for each in (started, lineal)] == [1, 2]


def test_a_past_revision_over_http_has_no_later_jobs(server, space):
    with Lineal(server.url, space=space) as lineal:
        for name in ("first", "later"):
            lineal.ingest([event(name, inputs=["a.b.c"], outputs=[f"a.b.{name}"])])
    found = server.http.get("/api/jobs", params={"revision": 1, "space": space}).json()
    assert [job["name"] for job in found["jobs"]] == ["first"]


@pytest.fixture
def far_zone(monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_printed_times_name_their_revisions(local, cli, far_zone):
    for column in "abc":
        write({"sql/t.sql": f"CREATE TABLE t ({column} int)"})
        local.scan("sql")

    def column(when):
        return cli("show", "t", "--as-of", when, "--format", "json").json["dataset"]["columns"][0][
            "name"
        ]

    for command in ("history", "revisions"):
        printed = re.findall(r"(\d{4}-\S+ [\d:.]+)(\+1\d:00)", cli(command).out)
        assert [column(time + zone) for time, zone in printed] == ["c", "b", "a"]
    assert [column(time) for time, _ in printed] == ["c", "b", "a"]
    assert column(printed[0][0][:10]) == column(printed[0][0][:19]) == column("0m") == "c"
    for when, words in (
        ("0", "no revision 0"),
        ("4", "latest is 3"),
        ("2d", "first revision"),
        ("x", "not a"),
    ):
        refused = cli("impact", "t", "--as-of", when)
        assert (refused.status, words in refused.err) == (2, True)


@pytest.mark.parametrize("form", ["json", "csv", "mermaid", "dot", "openlineage", "text"])
def test_each_export_is_as_it_was(local, cli, form):
    write(SALES)
    local.scan("sql")
    then = cli("export", "--format", form)
    local.forget("sql")
    assert (
        cli("export", "--format", form, "--as-of", "1") == then != cli("export", "--format", form)
    )


def test_a_view_of_the_past_changes_nothing(local):
    write(SALES)
    local.scan("sql")
    past = local.as_of(1)
    for change in (
        lambda: past.forget("sql"),
        lambda: past.scan("sql"),
        lambda: past.query("SELECT 1"),
    ):
        with pytest.raises(LinealError, match="read-only"):
            change()


def test_a_store_from_before_sources_had_states_opens_whole(location, local):
    write(SALES)
    local.scan("sql")
    local.ingest([event("load", inputs=["raw.orders"], outputs=["a.b.c"])])
    write({"sql/staging.sql": "CREATE VIEW stg.orders AS SELECT * FROM raw.orders WHERE id > 0"})
    local.scan("sql")
    source, old = Store(".lineal"), Store(*location)
    with source._backend.reading() as new, old._backend.writing(lambda: None) as connection:
        versions.migrate(connection, "0003")
        tables = sa.MetaData()
        tables.reflect(connection)
        for table in tables.tables.values():
            if table.name != "alembic_version" and (rows := new.execute(table.select()).all()):
                connection.execute(table.insert(), [row._asdict() for row in rows])
        connection.commit()
    with Lineal(location[0], space=location[1]) as migrated:
        assert answers(migrated) == answers(local)
        assert migrated.as_of(1).export() == local.as_of(1).export()
        assert migrated.history() == local.history()
