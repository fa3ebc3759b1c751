"""What a scan on a Dask cluster costs beyond a local one."""

from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks import estate
from benchmarks.measuring import LINEAL, Command, Figure, measure
from tests.scan.dask_running import Cluster, dask_cluster

MODELS = 1_000
LINKS = 500


def on_dask(work: Path) -> Iterator[Figure]:
    estate.write(work / "estate", MODELS)
    _write_chain(work / "chain")
    with dask_cluster(work, workers=2, threads=1) as cluster:
        remote = "--scheduler", cluster.address
        # Workers import Lineal once, and not for each scan.
        measure(_scan(work / "chain/0.sql", work / "warm", *remote))
        for name, label in (("estate", f"{MODELS:,} models"), ("chain", f"A chain of {LINKS:,}")):
            local = measure(_scan(work / name, work / f"{name}-local", "--jobs", "1"))
            before = _cpu(cluster)
            caller = measure(_scan(work / name, work / f"{name}-dask", *remote))
            spent = _cpu(cluster) - before
            yield Figure(f"{label}: scan in one process, CPU s", local.cpu)
            yield Figure("  with Dask, all processes / that", (caller.cpu + spent) / local.cpu)
            yield Figure("  with Dask, the caller alone / that", caller.cpu / local.cpu)


def _scan(source: Path, store: Path, *options: str) -> Command:
    return [LINEAL, "scan", source, "--dialect", estate.DIALECT, "--store", store, *options]


def _cpu(cluster: Cluster) -> float:
    processes = (psutil.Process(each.pid) for each in (cluster.scheduler, *cluster.workers))
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def _write_chain(folder: Path) -> None:
    folder.mkdir()
    (folder / "0.sql").write_text("CREATE TABLE v0 (a int, b int)")
    for link in range(1, LINKS):
        (folder / f"{link}.sql").write_text(f"CREATE VIEW v{link} AS SELECT * FROM v{link - 1}")
