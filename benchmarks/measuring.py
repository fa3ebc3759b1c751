"""Runs whole processes, and measures their CPU time and peak memory."""

import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
LARGEST_SAMPLE = SHARED / "samples/dbt/tuva-demo-snowflake"
PEERS = REPOSITORY / ".venv-peers/bin"
LINEAL = str(Path(sys.executable).with_name("lineal"))

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DISABLE_COLIBRI_TELEMETRY": "1",
    "DBT_COLIBRI_NO_VERSION_CHECK": "1",
}

Command = Sequence[str | Path]


class Figure(NamedTuple):
    label: str
    value: float
    most: float | None = None
    least: float | None = None

    @property
    def is_missed(self) -> bool:
        too_high = self.most is not None and self.value > self.most
        return too_high or (self.least is not None and self.value < self.least)

    def __str__(self) -> str:
        bounds = (("at most", self.most), ("at least", self.least))
        verdict = "MISSED" if self.is_missed else "met"
        targets = (
            f"  {verdict}: {word} {bound:.3g}" for word, bound in bounds if bound is not None
        )
        return f"{self.label:<52}{self.value:>10.2f}{''.join(targets)}"


def reported(figures: Iterable[Figure]) -> int:
    """Prints them as they come, and gives the exit status."""
    missed = False
    for figure in figures:
        print(figure, flush=True)
        missed |= figure.is_missed
    return int(missed)


class Cost(NamedTuple):
    """`cpu` includes child processes; `megabytes` is the peak of the largest one."""

    cpu: float
    wall: float
    megabytes: float


# Linux counts a parent's memory in its child's peak, so a small process starts each command.
_STARTER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
cpu, wall = used.ru_utime + used.ru_stime, time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), cpu, wall, used.ru_maxrss / 1024)
"""


def measure(command: Command, statuses: Sequence[int] = (0,)) -> Cost:
    starter: Command = [sys.executable, "-S", "-c", _STARTER, *command]
    status, *cost = subprocess.check_output(starter, env=os.environ | _NO_TELEMETRY).split()
    if int(status) not in statuses:
        raise subprocess.CalledProcessError(int(status), command)
    return Cost(*map(float, cost))


def compare(commands: Mapping[str, Callable[[], Command]], rounds: int) -> dict[str, Cost]:
    """Medians. The commands take turns, so that a slow spell of the machine hits them all."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(measure(command()))
    return {
        name: Cost(*map(statistics.median, zip(*each, strict=True))) for name, each in costs.items()
    }


def many_files(work: Path) -> Command:
    """Writes 3,000 views over TPC-DS, and gives the arguments that scan them."""
    folder = work / "sql"
    folder.mkdir()
    shutil.copy(SHARED / "truth/tpcds/schema.sql", folder)
    views = (SHARED / "truth/tpcds/views.sql").read_text().split("CREATE VIEW ")[1:]
    for number in range(3000):
        view = re.sub(r"^\S+", f"v{number}", views[number % len(views)])
        (folder / f"v{number}.sql").write_text(f"CREATE VIEW {view}")
    return [folder, "--dialect", "postgres"]
