"""One seed's trial: a healthy history, and then each kind of incident on a copy of it."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.faults.engines import DuckDB, Postgres, SQLite
from benchmarks.faults.incidents import HOPS, Incident, plan
from benchmarks.faults.shapes import Shape, draw
from benchmarks.faults.warehouse import Warehouse
from lineal.monitoring.records import Suspect
from tests.servers import postgres_server

# A fault that moves the day's revenue by less is drawn again.
LEAST_EFFECT = 0.02
_ATTEMPTS = 20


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


def run(seed: int, kinds: Iterable[str], folder: Path, *, alarms: bool = True) -> Trial:
    """Leaves the last incident in `folder`."""
    now = datetime.now(UTC)
    trial = Trial(shape := draw(seed, now.date()))
    with ExitStack() as stack:
        if shape.engine == "postgres":
            engine = Postgres(folder, stack.enter_context(postgres_server()))
        else:
            engine = (DuckDB if shape.engine == "duckdb" else SQLite)(folder)
        warehouse = Warehouse(shape, engine, now)
        _live_healthily(warehouse, trial, alarms)
        engine.save()
        *_, right = (warehouse.load(day) for day in range(shape.history, shape.last_day + 1))
        trial.verdicts = [_break(warehouse, kind, right) for kind in kinds]
    return trial


def _live_healthily(warehouse: Warehouse, trial: Trial, alarms: bool) -> None:
    with warehouse.lineal() as lineal:
        for day in range(trial.shape.history):
            warehouse.load(day)
            names = warehouse.observe(lineal, day, scan=day == 0)
            assert len(names) == len(trial.shape.feeds) + len(trial.shape.steps), names
            for name in names if alarms else ():
                found = [f"{a.column}: {a.reason}" for a in lineal.metrics(name).anomalies]
                trial.healthy.append((day, name, found))


def _break(warehouse: Warehouse, kind: str, right: float) -> Verdict:
    shape = warehouse.shape
    for attempt in range(_ATTEMPTS):
        incident = plan(shape, kind, attempt)
        assert shape.hops(incident.dataset) in HOPS
        warehouse.engine.restore()
        with warehouse.lineal() as lineal:
            for day in range(shape.history, shape.last_day + 1):
                effect = warehouse.load(day, incident) / right - 1
                warehouse.observe(lineal, day, scan=day == shape.history)
            if abs(effect) >= LEAST_EFFECT:
                suspects = lineal.why(f"{shape.trunk[-1]}.revenue").suspects
                return Verdict(kind, incident, effect, suspects)
    raise AssertionError(f"No {kind} fault moves the revenue of seed {shape.seed}.")
