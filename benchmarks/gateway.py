"""The gateway beside DuckDB alone, and its memory while a long result streams."""

import re
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import psutil
import pymysql

from benchmarks.measuring import LINEAL, Figure
from lineal import Lineal

_ROWS = 6_000_000
_ROUNDS = 15
_STALL_SECONDS = 3
_LINEITEM = f"""
SELECT i // 4 AS l_orderkey, (1 + hash(i, 1) % 50)::DECIMAL(15, 2) AS l_quantity,
  (900 + hash(i, 2) % 10400000 / 100)::DECIMAL(15, 2) AS l_extendedprice,
  (hash(i, 3) % 11 / 100)::DECIMAL(15, 2) AS l_discount,
  (hash(i, 4) % 9 / 100)::DECIMAL(15, 2) AS l_tax,
  ['A', 'N', 'R'][1 + (hash(i, 5) % 3)::INT] AS l_returnflag,
  ['F', 'O'][1 + (hash(i, 6) % 2)::INT] AS l_linestatus,
  DATE '1992-01-02' + (hash(i, 7) % 2526)::INT AS l_shipdate, 'note ' || hash(i, 8) AS l_comment
FROM range({_ROWS}) t(i)"""
_Q1 = """
SELECT l_returnflag, l_linestatus, sum(l_quantity) AS sum_qty,
  sum(l_extendedprice) AS sum_base_price,
  sum(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
  sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
  avg(l_quantity) AS avg_qty, avg(l_extendedprice) AS avg_price, avg(l_discount) AS avg_disc,
  count(*) AS count_order
FROM items WHERE l_shipdate <= DATE '1998-09-02'
GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus"""


def gateway(work: Path) -> Iterator[Figure]:
    file = work / "lineitem.parquet"
    duckdb.sql(_LINEITEM).write_parquet(str(file))
    for arguments in (["scan", file], ["view", "create", "items", "SELECT * FROM lineitem"]):
        subprocess.run([LINEAL, *arguments], cwd=work, check=True, stdout=subprocess.DEVNULL)
    yield from _aggregate(work, file)
    yield from _streaming(work)


@contextmanager
def _gateway(work: Path) -> Iterator[tuple[psutil.Process, int]]:
    command = [LINEAL, "gateway", "--port", "0"]
    with subprocess.Popen(command, cwd=work, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield psutil.Process(process.pid), int(re.findall(r":(\d+)", next(process.stdout))[0])
        finally:
            process.terminate()


def _summed(root: psutil.Process, amount: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += amount(process)
    return total


def _spent(root: psutil.Process) -> float:
    return _summed(root, lambda process: sum(process.cpu_times()[:4]))


def _aggregate(work: Path, file: Path) -> Iterator[Figure]:
    """Both are warm, and take turns. CPU time counts the client and every process."""
    alone = duckdb.connect()
    alone.read_parquet(str(file)).create_view("items")
    walls: dict[str, list[float]] = {"alone": [], "gateway": []}
    cpus, results = dict.fromkeys(walls, 0.0), {}
    with _gateway(work) as (root, port), pymysql.connect(host="127.0.0.1", port=port) as client:
        for turn in range(_ROUNDS + 1):
            for name, cursor in (("alone", alone), ("gateway", client.cursor())):
                served = _spent(root)
                own, start = time.process_time(), time.perf_counter()
                cursor.execute(_Q1)
                results[name] = list(cursor.fetchall())
                walls[name].append(time.perf_counter() - start)
                cpu = time.process_time() - own + _spent(root) - served
                cpus[name] += cpu if turn else 0
    if [row[:6] for row in results["alone"]] != [row[:6] for row in results["gateway"]]:
        raise AssertionError("The gateway's result differs from DuckDB's.")
    with Lineal(work / ".lineal") as lineal:
        if lineal.query("SELECT sum(calls) FROM queries").rows != [[_ROUNDS + 1]]:
            raise AssertionError("Not every query was recorded.")
    base, through = (statistics.median(each[1:]) for each in walls.values())
    yield Figure("TPC-H Q1, 6 million rows: DuckDB alone, wall s", base)
    yield Figure("  gateway / DuckDB alone, wall", through / base, 1.2)
    yield Figure("  gateway / DuckDB alone, CPU", cpus["gateway"] / cpus["alone"], 1.2)
    yield Figure("  the gateway's first query, wall s", walls["gateway"][0])


def _streaming(work: Path) -> Iterator[Figure]:
    least, _ = _streamed(work, 100_000)
    yield Figure("100,000 rows: all the gateway's processes, MB", least)
    for rows in (1_000_000, 3_000_000):
        peak, cpu = _streamed(work, rows)
        yield Figure(f"  {rows:,} rows / 100,000, peak memory", peak / least, 1.5)
        yield Figure("    the gateway's CPU s for each million", cpu / rows * 1e6)


def _streamed(work: Path, rows: int) -> tuple[float, float]:
    """The peak in MB and the CPU time of a new gateway, whose client stalls after one row."""
    peaks, done = [0.0], threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            peaks.append(_summed(root, lambda process: process.memory_info().rss))

    with _gateway(work) as (root, port):
        client = ["mariadb", "--quick", "-N", "-h127.0.0.1", f"-P{port}"]
        client += ["--default-character-set=utf8mb4", "-e"]
        subprocess.check_output([*client, "SELECT * FROM items LIMIT 1"])
        sampler, before = threading.Thread(target=sample, daemon=True), _spent(root)
        sampler.start()
        query = f"SELECT * FROM items WHERE l_orderkey < {rows // 4}"
        with subprocess.Popen([*client, query], stdout=subprocess.PIPE) as reading:
            reading.stdout.peek()
            time.sleep(_STALL_SECONDS)
            count = sum(1 for _ in reading.stdout)
        done.set()
        sampler.join()
        if count != rows:
            raise AssertionError(f"{count:,} of {rows:,} rows arrived.")
        return max(peaks) / 2**20, _spent(root) - before
