"""How streams end, what they send, and what they refuse."""

import sqlite3
import threading
import time
from contextlib import closing, contextmanager

import pytest

from lineal import LinealError
from lineal.sources.config import find_project
from lineal.sources.data.access import DataAccess
from lineal.sources.data.arrow import postgres, warehouses
from lineal.sources.data.live import TimeLimitError
from lineal.sources.databases.postgres.connection import connected
from tests.virtual.streamed import Lake, in_duckdb, in_mariadb, in_mongodb, in_postgres, in_sqlite

COUNTING = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c"
# `endless` could not be held in memory, and `slow` gives no row for a long time.
VIEWS = {
    "postgres": """CREATE VIEW endless AS SELECT generate_series(1, 1e12::bigint) AS n;
        CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(60)""",
    "mariadb": """CREATE VIEW endless AS SELECT seq AS n FROM seq_1_to_1000000000000;
        CREATE VIEW slow AS SELECT sleep(60) AS n""",
    "duckdb": """CREATE VIEW endless AS FROM range(1000000000000) t(n);
        CREATE VIEW slow AS SELECT max(hash(n)) AS n FROM endless""",
    "sqlite": f"CREATE VIEW slow AS SELECT max(n) AS n FROM ({COUNTING})",
}


@pytest.fixture(scope="module", params=VIEWS)
def lake(request, tmp_path_factory):
    folder, script = tmp_path_factory.mktemp("lake"), VIEWS[request.param]
    if make := {"duckdb": in_duckdb, "sqlite": in_sqlite}.get(request.param):
        yield Lake(folder, make(folder / "a.db", script))
        return
    is_postgres = request.param == "postgres"
    server = request.getfixturevalue("postgres_url" if is_postgres else "mariadb")
    with (in_postgres if is_postgres else in_mariadb)(server, script) as url:
        yield Lake(folder, url)


def test_a_slow_source_is_stopped_by_time_or_by_another_thread(lake):
    start = time.monotonic()
    with pytest.raises(TimeLimitError, match=r"slow took longer than 0\.2 s"):
        lake.table("slow", seconds=0.2)
    with lake.streams() as streams, pytest.raises(LinealError, match="was cancelled"):
        threading.Timer(0.3, streams.cancel).start()
        streams.read(lake.place("slow"), ["n"]).read_all()
    assert time.monotonic() - start < 30


@pytest.mark.parametrize("lake", ["postgres", "mariadb", "duckdb"], indirect=True)
def test_several_streams_are_open_at_once_and_end_early(lake):
    with lake.streams(seconds=15) as streams:
        place = lake.place("endless")
        readers = [streams.read(place, streams.schema(place).names) for _ in range(2)]
        first, second = (reader.read_next_batch()["n"][0] for reader in readers)
        assert first == second
    with pytest.raises(LinealError, match="was cancelled"):
        readers[0].read_next_batch()


def test_files_are_not_locked_after_a_stream_that_stopped_early(tmp_path):
    script = f"CREATE TABLE {{}} AS {COUNTING} LIMIT 50000"
    lite = in_sqlite(tmp_path / "a.db", script.format("lite"))
    duck = in_duckdb(tmp_path / "b.duckdb", "CREATE TABLE duck AS FROM range(50000) t(n)")
    lake = Lake(tmp_path, lite, duck)
    with lake.streams() as streams:
        for name in ("lite", "duck"):
            assert len(streams.read(lake.place(name), ["n"]).read_next_batch()) < 50000
        with closing(sqlite3.connect(lite, timeout=0)) as writer:
            writer.execute("DROP TABLE lite")
        in_duckdb(duck, "DROP TABLE duck")
    for name in ("lite", "duck"):
        with pytest.raises(LinealError, match="is gone"):
            lake.table(name)


def test_on_a_server_a_view_in_a_duckdb_file_reads_no_other_file(tmp_path):
    (other := tmp_path / "other.csv").write_text("a\n1\n")
    script = f"CREATE VIEW peek AS FROM '{other}'; CREATE TABLE own AS SELECT 2 AS b"
    lake = Lake(tmp_path, in_duckdb(tmp_path / "a.duckdb", script))
    assert lake.table("peek").to_pylist() == [{"a": 1}]
    assert lake.table("own", only_listed=True).to_pylist() == [{"b": 2}]
    with pytest.raises(LinealError, match="disabled by configuration"):
        lake.table("peek", only_listed=True)
    with (
        DataAccess(find_project(tmp_path), only_listed=True) as access,
        pytest.raises(LinealError, match="disabled by configuration"),
        access.open(lake.place("peek")) as data,
    ):
        data.rows("FROM peek")
    (tmp_path / "lineal.yml").write_text("sources: [other.csv]")
    with pytest.raises(LinealError, match="does not list"):
        lake.table("own", only_listed=True)


def test_a_refused_password_is_not_shown(mongo, postgres_url, tmp_path):
    with in_postgres(postgres_url, "CREATE TABLE t (a int)") as url:
        lake = Lake(tmp_path, {"url": url, "name": "pg"}, in_mongodb(mongo, c=[{"a": 1}])[1])
        config = tmp_path / "lineal.yml"
        wrong = config.read_text().replace("root-secret", "hunter2")
        config.write_text(wrong.replace("postgres@", "guarded:hunter2@"))
        for name in ("t", "c"):
            with pytest.raises(LinealError, match="refused the sign-in") as refused:
                lake.table(name)
            assert "hunter2" not in f"{refused.value} {refused.value.hint}"


def test_a_slow_collection_is_cancelled(mongo, tmp_path):
    database, url = in_mongodb(mongo, c=[{"a": 1}])
    waiting = {"$function": {"body": "function() { sleep(60000) }", "args": [], "lang": "js"}}
    database.create_collection("slow", viewOn="c", pipeline=[{"$set": {"a": waiting}}])
    lake, start = Lake(tmp_path, url), time.monotonic()
    place = lake.place("slow")
    with lake.streams() as streams, pytest.raises(LinealError, match="cancelled"):
        threading.Timer(0.3, streams.cancel).start()
        streams.read(place, ["a"]).read_all()
    assert time.monotonic() - start < 30


def test_the_path_of_other_systems_on_postgres_through_a_plain_cursor(
    postgres_url, tmp_path, monkeypatch
):
    @contextmanager
    def client(_dialect, site, catalog):
        with connected(site.address, catalog) as database:
            yield database.rows

    script = """CREATE TABLE t AS SELECT 1 AS n, 1.50 AS d, true AS b, date '2024-01-01' AS day,
        timestamptz '2024-01-01 02:00+02' AS at, '{"a": 1}'::json AS j, NULL::text AS s"""
    monkeypatch.setattr(warehouses, "warehouse", client)
    monkeypatch.setattr(postgres, "table_at", warehouses.table_at)
    with in_postgres(postgres_url, script) as url:
        assert list(Lake(tmp_path, url).columns("t").values()) == [
            ("BIGINT", "1"),
            ("DECIMAL(38,9)", "1.500000000"),
            ("BOOLEAN", "true"),
            ("DATE", "2024-01-01"),
            ("TIMESTAMP WITH TIME ZONE", "2024-01-01 00:00:00+00"),
            ("VARCHAR", '{"a": 1}'),
            ("VARCHAR", None),
        ]
