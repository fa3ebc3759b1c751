"""What ten times the models cost to scan: `python -m benchmarks.scale_scans`. Exits 1 on a miss.

CPU is that of the scan, its workers and PostgreSQL. Memory is the peak of their summed
proportional sizes, so a page that several share counts once.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import estate
from benchmarks.measuring import LINEAL, Figure, reported
from tests.servers import postgres_server

SIZES = (4_000, 40_000)
STORES = ("SQLite", "PostgreSQL")
_SAMPLE_SECONDS = 0.2
_ROUNDS = 3


class Cost(NamedTuple):
    cpu: float
    megabytes: float

    def less(self, other: "Cost") -> "Cost":
        return Cost(self.cpu - other.cpu, self.megabytes - other.megabytes)


def scale_scans(
    work: Path, sizes: Sequence[int] = SIZES, stores: Sequence[str] = STORES, as_dbt: bool = False
) -> Iterator[Figure]:
    (work / "empty.sql").write_text("SELECT 1 AS one")
    small, large = (_estate(work / str(size), size, as_dbt) for size in sizes)
    for kind in stores:
        with _store(kind, work) as store:
            empty = _median([_scan(work / "empty.sql", store, f"e{n}") for n in range(_ROUNDS)])
            first, whole = _scan(small, store, "small").less(empty), _scan(large, store, "large")
            second = whole.less(empty)
            yield Figure(f"{kind}: scan of {sizes[0]:,} models, CPU s", first.cpu)
            yield Figure("  MB", first.megabytes)
            yield Figure(f"  {sizes[1]:,} models, CPU s", second.cpu)
            yield Figure("  MB, with start-up", whole.megabytes, 4096)
            most = 1.3 * sizes[1] / sizes[0]
            yield Figure("  larger / smaller, CPU", second.cpu / first.cpu, most)
            yield Figure("  larger / smaller, memory", second.megabytes / first.megabytes, most)
            again = _median([_scan(_changed(large), store, "large") for _ in range(_ROUNDS)])
            share = 100 * again.less(empty).cpu / second.cpu
            yield Figure("  rescan after one changed file, % of the first", share, 5)


def _estate(folder: Path, size: int, as_dbt: bool) -> Path:
    folder.mkdir()
    if not as_dbt:
        estate.write(folder, size)
        return folder
    estate.write_manifest(folder / "manifest.json", size)
    return folder / "manifest.json"


def _changed(source: Path) -> Path:
    """One more term in one model's column."""
    file = source / estate.CHANGED_FILE if source.is_dir() else source
    text = file.read_text()
    file.write_text(text.replace(" AS id", " + 1 AS id", 1 if source.is_dir() else 2))
    return source


@contextmanager
def _store(kind: str, work: Path) -> Iterator[str]:
    if kind == "SQLite":
        yield str(work / "store")
    else:
        with postgres_server(max_wal_size="4GB") as url:
            yield url


def _scan(source: Path, store: str, space: str) -> Cost:
    server = _postmaster(store) if "://" in store else None
    command = [LINEAL, "scan", source, "-d", estate.DIALECT, "--store", store, "--space", space]
    before, peak = _cpu(server), 0.0
    scan = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while scan.poll() is None:
        peak = max(peak, _megabytes([scan, server] if server else [scan]))
        time.sleep(_SAMPLE_SECONDS)
    if scan.returncode:
        raise subprocess.CalledProcessError(scan.returncode, command)
    return Cost(_cpu(server) - before, peak)


def _postmaster(url: str) -> psutil.Process:
    port = url.rpartition(":")[2].partition("/")[0]
    every = psutil.process_iter(["name", "cmdline"])
    return next(p for p in every if p.info["name"] == "postgres" and port in p.info["cmdline"])


def _cpu(server: psutil.Process | None) -> float:
    """Of this process's ended children, and of all that the server has ever run."""
    total = sum(psutil.Process().cpu_times()[2:4])
    for process in [server, *server.children()] if server else []:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return float(total)


def _megabytes(roots: Sequence[psutil.Process]) -> float:
    total = 0
    for root in roots:
        with suppress(psutil.NoSuchProcess):
            for process in (root, *root.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    total += process.memory_full_info().pss
    return total / 2**20


def _median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=SIZES, help="counts of models")
    parser.add_argument("--stores", nargs="+", choices=STORES, default=STORES)
    parser.add_argument("--dbt", action="store_true", help="scan a manifest in place of files")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        return reported(scale_scans(Path(work), given.sizes, given.stores, given.dbt))


if __name__ == "__main__":
    sys.exit(main())
