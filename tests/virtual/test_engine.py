import gzip
import json
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from random import randbytes

import duckdb
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lineal import LinealError
from lineal.sources.config import Project
from lineal.sources.data.live import DataPlace, DataSource
from lineal.sources.virtual.settings import Limits
from lineal.virtual.engine import file_views, lease, workers
from lineal.virtual.engine.failures import QueryCancelledError, QueryMemoryError, QueryTimeoutError
from lineal.virtual.engine.running import Engine
from lineal.virtual.plans import Plan, Relation
from tests.sources.lake.servers import WebHdfs, standing_in

ENDLESS = "from range(1000000000000)"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WAREHOUSE_PASSWORD", "hunter2")
        limits = Limits(timeout=30, memory=128, disk=20, queries=2)
        with Engine(Project(tmp_path_factory.mktemp("project")), limits=limits) as running:
            yield running


def plan_of(folder, origin, columns=(), dialect="", parts=()):
    source = DataSource("data", str(folder))
    place = DataPlace("things", "file", origin, source, origin, dialect, list(parts))
    return Plan("from r0", [Relation("r0", "things", "file", origin, list(columns), place)])


def rows(session, sql, parameters=()):
    table = session.run(sql, parameters).read_all()
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def answer(engine, plan, sql="from r0"):
    with engine.session(plan) as session:
        return rows(session, sql)


def children():
    return [p for p in psutil.Process().children() if "engine.child" in " ".join(p.cmdline())]


def test_views_given_tables_and_parameters(engine):
    made = Relation("r1", "doubled", "lineal", "doubled", [], sql="select a * 2 b from r0")
    plan = Plan("", [Relation("r0", "given", "lineal", "given", ["a"]), made])
    with engine.session(plan, {"r0": pa.table({"a": [1, 2]})}) as session:
        assert rows(session, "from r1 where b > ?", [2]) == [(4,)]
        assert rows(session, "with r0 as (select 9 a) from r1 order by 1") == [(2,), (4,)]
        assert rows(session, "select 'x'::enum('x', 'y') from r1 limit 1") == [("x",)]
        assert session.describe(
            "select b, b, (select max(b) from r1 AS d) from r1 where b = ?"
        ) == [
            *[("b", "BIGINT")] * 2,
            ("(SELECT max(b) FROM d)", "BIGINT"),
        ]
        with pytest.raises(LinealError, match='"doubled" does not have a column') as raised:
            session.run("select r1.c from r1")
        assert "r1" not in str(raised.value)
    with pytest.raises(LinealError, match="No dataset is called r0"):
        answer(engine, Plan(""))


def test_the_lock_holds_without_the_guard(engine, tmp_path):
    for name in ("own", "other"):
        (tmp_path / f"{name}.csv").write_text("a\n1\n")
    with engine.session(plan_of(tmp_path, "own.csv")) as session:
        assert rows(session, "from r0") == [(1,)]
        for sql in (f"from '{tmp_path}/other.csv'", "set threads = 1", f"attach '{tmp_path}/x.db'"):
            with pytest.raises(LinealError, match=r"disabled|locked"):
                session.lease.call("rows", sql)
            with pytest.raises(LinealError, match=r"No dataset|Only a SELECT"):
                session.run(sql)
        assert [c for c in children() if "hunter2" not in str(c.environ())] == children() != []


def test_a_result_left_unread_frees_its_child(engine):
    with engine.session(Plan("")) as session:
        first = session.run(f"{ENDLESS} where range > ?", [5])
        first.read_next_batch()
        before = children()
        assert rows(session, "select 1") == [(1,)]
        with pytest.raises(LinealError, match="later query"):
            first.read_all()
        session.run(ENDLESS)
    assert children() == before


@pytest.mark.parametrize(
    ("sql", "limit"),
    [
        ("select list(range) from range(1000000000)", "128 MB"),
        ("select length(repeat('x', 2000000000))", "128 MB"),
        ("select md5(range::text) from range(1000000000) order by 1", "20 MB"),
    ],
)
def test_a_query_is_stopped_at_its_memory(engine, sql, limit):
    with pytest.raises(QueryMemoryError, match=limit):
        answer(engine, Plan(""), sql)


def test_another_thread_can_cancel(engine):
    with engine.session(Plan("")) as session, pytest.raises(QueryCancelledError):
        threading.Timer(0.2, session.cancel).start()
        session.run("select sleep_ms(50000)")
    assert answer(engine, Plan(""), "select 1") == [(1,)]


def test_a_reader_that_stalls_loses_its_place_at_the_time_limit(tmp_path):
    limits = Limits(timeout=0.3, queries=1)
    with Engine(Project(tmp_path), limits=limits) as engine, engine.session(Plan("")) as stalled:
        # The limit may come while a child is still starting.
        with pytest.raises(QueryTimeoutError, match=r"0\.3 s"):
            reader = stalled.run(ENDLESS)
            time.sleep(0.5)
            reader.read_all()
        assert engine._pool._free == 1


def test_unread_results_make_room_for_other_queries(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_SET_ASIDE", 1)
    monkeypatch.setattr(lease, "_UNREAD_S", 0)
    monkeypatch.setattr(lease, "_LONG_UNREAD_S", 0.1)
    plan = Plan("from range(100000)")
    with (
        Engine(Project(tmp_path), limits=Limits(timeout=60, queries=1)) as running,
        running.session(plan) as first,
        running.session(plan) as second,
    ):
        set_aside, stopped = first.run(plan.sql), second.run(plan.sql)
        assert answer(running, plan, "select 1") == [(1,)]
        assert len(set_aside.read_all()) == 100000
        with pytest.raises(LinealError, match="lay unread"):
            stopped.read_all()


def test_a_child_ends_with_its_parent(tmp_path):
    script = """if True:
        import pathlib, time
        from lineal.sources.config import Project
        from lineal.virtual.engine.running import Engine, Plan
        with Engine(Project(pathlib.Path())) as engine, engine.session(Plan("")) as session:
            print(session.describe("select 1"), flush=True)
            session.run("select sleep_ms(50000)")"""
    command, scratch = [sys.executable, "-c", script], {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=scratch) as parent:
        parent.stdout.readline()
        [child] = psutil.Process(parent.pid).children()
        parent.kill()
    deadline = time.monotonic() + 20
    while psutil.pid_exists(child.pid) and time.monotonic() < deadline:
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                break
        except psutil.NoSuchProcess:
            break
        time.sleep(0.01)
    assert time.monotonic() < deadline


def test_a_csv_is_typed_as_people_write_it(engine, tmp_path):
    text = "Report\n\nId;Zip;Price;Day;Ok;Town\n1;01234;1.234,5;31.01.2024;true;Köln\n2;99999;;;;\n"
    (tmp_path / "a [1].csv.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert answer(engine, plan_of(tmp_path, "a [1].csv.gz")) == [
        (1, "01234", 1234.5, date(2024, 1, 31), True, "Köln"),
        (2, "99999", None, None, None, None),
    ]


@pytest.mark.parametrize(
    ("first", "last", "value"),
    [
        *(("1", "1.5", 1.5), ("1", "007", "007"), ("1", "many", "many"), ("1.5", "x", "x")),
        *(("1", "9" * 20, "9" * 20), ("2024-01-31", "soon", "soon"), ("1", "N/A", None)),
        *(('"1,5"', "2.5", 2.5), ("01/02/2024", "03/04/2024", "03/04/2024")),
        *(("x", "é", "é"), ("x", '"a\nb"', "a\nb")),
    ],
)
def test_a_value_far_down_widens_its_column(engine, tmp_path, first, last, value):
    text = "n,v\n" + f"1,{first}\n" * 3000 + f"2,{last}\n"
    (tmp_path / "a[1].csv").write_text(text, encoding="cp1252")
    found = answer(engine, plan_of(tmp_path, "a[1].csv"), "select v from r0 where n = 2")
    assert found == [(value,)]


def test_a_misfit_in_a_huge_csv_is_an_error(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(file_views, "WHOLLY_TYPED_BYTES", 0)
    (tmp_path / "a.csv").write_text("n,v\n" + "1,1\n" * 3000 + "2,many\n")
    assert answer(engine, plan_of(tmp_path, "a.csv"), "select max(n) from r0") == [(2,)]
    with pytest.raises(LinealError, match=r"column v .* 'many'"):
        answer(engine, plan_of(tmp_path, "a.csv"))


def test_a_late_fraction_in_huge_json_is_kept(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(file_views, "WHOLLY_TYPED_BYTES", 0)
    (tmp_path / "a.jsonl").write_text('{"n":1}\n' * 110_000 + '{"n":2.5}\n')
    assert answer(engine, plan_of(tmp_path, "a.jsonl"), "select max(n) from r0") == [(2.5,)]


def test_json_keeps_late_fields_and_unclear_dates(engine, tmp_path):
    records = [{"a": 1, "day": "2024-01-31", "odd": "01-02-2024"}] * 3 + [{"a": 1.5, "z": [1]}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = answer(engine, plan_of(tmp_path, "a.jsonl"))
    assert found[2:] == [(1, date(2024, 1, 31), "01-02-2024", None), (1.5, None, None, [1])]


def test_changed_and_new_parts_are_noticed(engine, tmp_path):
    def write(year, values):
        (folder := tmp_path / "sales" / f"year={year}").mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"N": values, "unscanned": values}), folder / "part-0.parquet")

    plan, sql = (
        plan_of(tmp_path, "sales/", ["n", "year", "old"]),
        "select n, year from r0 order by 1",
    )
    write(2023, [1])
    assert answer(engine, plan, sql) == [(1, 2023)]
    write(2023, ["a"])
    assert answer(engine, plan, sql) == [("a", 2023)]
    write(2024, ["b"])
    assert answer(engine, plan, sql) == [("a", 2023), ("b", 2024)]
    with pytest.raises(LinealError, match="things no longer has the column old"):
        answer(engine, plan)
    with pytest.raises(LinealError, match='"unscanned" not found'):
        answer(engine, plan, "select unscanned from r0")


def test_a_damaged_file_is_named_as_its_dataset(engine, tmp_path):
    (tmp_path / "a.parquet").write_text("not what it seems to be")
    with pytest.raises(LinealError, match="things") as raised:
        answer(engine, plan_of(tmp_path, "a.parquet"))
    assert str(tmp_path) not in str(raised.value)


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as connection:
        connection.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE t (id INTEGER, parent INTEGER, name TEXT);
            INSERT INTO t VALUES (1, NULL, 'a'), (2, 1, 'b'), (3, 2, 'c');""")
        yield connection


def table_plan(folder, name):
    return plan_of(folder, f"a.db#main.{name}", (), "sqlite", ["main", name])


def test_a_table_gives_all_its_rows_each_time(engine, tmp_path, database):
    chain = """with recursive c as (select id from r0 where parent is null
        union all select t.id from r0 t join c on t.parent = c.id) select count(*) from c"""
    with engine.session(table_plan(tmp_path, "t")) as session:
        assert rows(session, "select name from r0 where id = 2") == [("b",)]
        assert "parent" not in session.sent[-1].request
        assert rows(session, "select count(*) from r0 a, r0 b") == [(9,)]
        assert rows(session, "select count(name) from (from r0 union all from r0)") == [(6,)]
        assert rows(session, chain) == [(3,)]
        assert rows(session, "select name from r0 where id = ?", [3]) == [("c",)]
        assert "WHERE" in session.sent[-1].request


def test_a_stable_session_keeps_one_copy(engine, tmp_path, database):
    with engine.session(table_plan(tmp_path, "t"), stable=True) as session:
        assert rows(session, "select count(*) from r0 where id > 1") == [(2,)]
        database.execute("DELETE FROM t")
        assert rows(session, "select name from r0 order by 1") == [("a",), ("b",), ("c",)]


def test_a_limit_reads_only_the_start_of_a_table(engine, tmp_path):
    with duckdb.connect(tmp_path / "a.duckdb") as connection:
        connection.execute(
            f"CREATE VIEW endless AS SELECT if(range < 2e7, 1, error('far')) {ENDLESS}"
        )
    plan = plan_of(tmp_path, "a.duckdb#a.main.endless", (), "duckdb", ["a", "main", "endless"])
    assert len(answer(engine, plan, "from r0 limit 100")) == 100


@pytest.mark.parametrize("copied", [0, 2**30])
def test_of_large_remote_parquet_only_what_is_needed_is_fetched(
    engine, tmp_path, monkeypatch, copied
):
    monkeypatch.setattr(file_views, "COPIED_PARQUET_BYTES", copied)
    for year in (2023, 2024):
        (folder := tmp_path / "lake/sales" / f"year={year}").mkdir(parents=True)
        table = pa.table({"n": range(4000), "blob": [randbytes(200) for _ in range(4000)]})
        table = table.append_column("new", table["n"]) if year == 2024 else table
        pq.write_table(table, folder / "part-0.parquet", row_group_size=1000)
    with standing_in(hdfs := WebHdfs(tmp_path)) as host:
        plan = plan_of(f"webhdfs://{host}/lake", "sales/")
        one = "select n, year, octet_length(blob) from r0 where n = 1500 and year > 2023"
        assert answer(engine, plan, one) == [(1500, 2024, 200)]
        assert (hdfs.sent < 600_000) == (not copied)
        assert answer(engine, plan, "select count(*) from r0") == [(8000,)]
        sums = "select year, sum(n), count(new) from r0 group by 1 order by 1"
        assert answer(engine, plan, sums) == [(2023, 7998000, 0), (2024, 7998000, 4000)]


def test_many_threads_share_the_children(engine):
    with ThreadPoolExecutor(6) as threads:
        found = threads.map(lambda n: answer(engine, Plan(""), f"select {n}"), range(30))
        assert list(found) == [[(n,)] for n in range(30)]
    assert len(children()) <= engine.limits.queries
