"""One seed's trial: a healthy history, and then each kind of incident on a copy of it."""

import json
import shutil
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.faults.engines import DuckDB, Postgres, SQLite
from benchmarks.faults.incidents import HOPS, Incident, plan
from benchmarks.faults.shapes import Shape, draw
from benchmarks.faults.warehouse import Warehouse
from lineal import Lineal
from lineal.monitoring.records import Suspect
from tests.servers import postgres_server

# A fault that moves the day's revenue by less is drawn again.
LEAST_EFFECT = 0.02
_ATTEMPTS = 20
_PLAYED = "incidents.json"


@dataclass
class Verdict:
    """`rank` is the truth's place among the suspects, from 1."""

    kind: str
    incident: Incident
    effect: float
    suspects: list[Suspect]

    @property
    def rank(self) -> int | None:
        return next((n for n, each in enumerate(self.suspects, 1) if self._is_truth(each)), None)

    def _is_truth(self, suspect: Suspect) -> bool:
        columns = self.incident.columns
        is_there = suspect.name.rpartition(".")[2] == self.incident.dataset
        return is_there and (not columns or suspect.column in columns)


@dataclass
class Trial:
    """`healthy` has, for each profile of a dataset, its day and the anomalies right after it."""

    shape: Shape
    healthy: list[tuple[int, str, list[str]]] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)


def run(seed: int, kinds: Collection[str], folder: Path, *, alarms: bool = True) -> Trial:
    """`folder` keeps each day's store and each incident. If it exists, they are judged again."""
    now = datetime.now(UTC)
    trial = Trial(shape := draw(seed, now.date()))
    if not folder.exists():
        _play(shape, kinds, folder, now)
    played = json.loads((folder / _PLAYED).read_bytes())
    for day in range(shape.history if alarms else 0):
        with Lineal(folder / f"day-{day}") as lineal:
            for name in [*shape.feeds, *shape.steps]:
                found = [f"{a.column}: {a.reason}" for a in lineal.metrics(name).anomalies]
                trial.healthy.append((day, name, found))
    for kind in kinds:
        attempt, effect = played[kind]
        with Lineal(folder / kind / ".lineal") as lineal:
            suspects = lineal.why(f"{shape.trunk[-1]}.revenue").suspects
        trial.verdicts.append(Verdict(kind, plan(shape, kind, attempt), effect, suspects))
    return trial


def _play(shape: Shape, kinds: Collection[str], folder: Path, now: datetime) -> None:
    live, played = folder / "live", {}
    with ExitStack() as stack:
        if shape.engine == "postgres":
            engine = Postgres(live, stack.enter_context(postgres_server()))
        else:
            engine = (DuckDB if shape.engine == "duckdb" else SQLite)(live)
        warehouse = Warehouse(shape, engine, now)
        for day in range(shape.history):
            warehouse.load(day)
            assert warehouse.observe(day, scan=day == 0) == len(shape.feeds) + len(shape.steps)
            shutil.copytree(live / ".lineal", folder / f"day-{day}")
        engine.save()
        *_, right = (warehouse.load(day) for day in range(shape.history, shape.last_day + 1))
        for kind in kinds:
            played[kind] = _break(warehouse, kind, right)
            shutil.copytree(live, folder / kind)
    (folder / _PLAYED).write_text(json.dumps(played))


def _break(warehouse: Warehouse, kind: str, right: float) -> tuple[int, float]:
    """Gives the attempt that moved the revenue, and by what share."""
    shape = warehouse.shape
    for attempt in range(_ATTEMPTS):
        incident = plan(shape, kind, attempt)
        assert shape.hops(incident.dataset) in HOPS
        warehouse.engine.restore()
        for day in range(shape.history, shape.last_day + 1):
            effect = warehouse.load(day, incident) / right - 1
            warehouse.observe(day, scan=day == shape.history)
        if abs(effect) >= LEAST_EFFECT:
            return attempt, effect
    raise AssertionError(f"No {kind} fault moves the revenue of seed {shape.seed}.")
