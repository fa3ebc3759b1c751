"""What a larger estate costs to scan, and to scan again.

CPU is that of the scan, its workers and PostgreSQL. Memory is the peak of their summed
proportional sizes, so a page that several share counts once.
"""

import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import estate
from benchmarks.measuring import LINEAL, Figure

_SAMPLE_SECONDS = 0.2
_ROUNDS = 3


class Cost(NamedTuple):
    cpu: float
    megabytes: float

    def less(self, other: "Cost") -> "Cost":
        return Cost(self.cpu - other.cpu, self.megabytes - other.megabytes)


def scanned(sources: dict[int, Path], stores: Sequence[str], nothing: Path) -> Iterator[Figure]:
    """Two estates by their sizes, each into its store. A scan of `nothing` is subtracted."""
    (few, small), (many, large) = sources.items()
    empty = _median([_scan(nothing, stores[0], f"empty{n}") for n in range(_ROUNDS)])
    first, whole = _scan(small, stores[0]).less(empty), _scan(large, stores[1])
    second, most = whole.less(empty), 1.3 * many / few
    yield Figure(f"Scan of {few:,} models, CPU s", first.cpu)
    yield Figure("  MB", first.megabytes)
    yield Figure(f"  {many:,} models, CPU s", second.cpu)
    yield Figure("  MB, with start-up", whole.megabytes, 4096)
    yield Figure("  larger / smaller, CPU", second.cpu / first.cpu, most)
    yield Figure("  larger / smaller, memory", second.megabytes / first.megabytes, most)
    again = _median([_scan(_changed(large), stores[1]) for _ in range(_ROUNDS)])
    share = 100 * again.less(empty).cpu / second.cpu
    yield Figure("  rescan after one changed file, % of the first", share, 5)


def _changed(source: Path) -> Path:
    """One more term in one model's column."""
    file = source / estate.CHANGED_FILE if source.is_dir() else source
    text = file.read_text()
    file.write_text(text.replace(" AS id", " + 1 AS id", 1 if source.is_dir() else 2))
    return source


def _scan(source: Path, store: str, space: str = "default") -> Cost:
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
