"""The faults that lie upstream of a model, now and when a version was trained."""

import copy
from collections.abc import Collection, Iterable, Iterator

from lineal.governance.models.inflow import Inflow
from lineal.governance.models.records import ModelRisk
from lineal.governance.models.versions import MOST_LISTED, Training
from lineal.graph.walk import Spot
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.model.runs import microseconds, time_of
from lineal.monitoring.anomalies import signals_of
from lineal.monitoring.contracts.signals import violations
from lineal.monitoring.incidents.keeping import unresolved
from lineal.monitoring.records import PathStep
from lineal.monitoring.runs.signals import run_signals
from lineal.monitoring.runs.slas import breaches
from lineal.monitoring.runs.unexplained import unexplained_changes
from lineal.monitoring.signals import OF_RUNS, Sign, Signal
from lineal.monitoring.twins import Twins
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot

# Data that was only late has taught a version nothing wrong.
_OF_LATENESS = OF_RUNS | {Sign.SLA_BREACH, Sign.STALE}


class Faults:
    """What is wrong now in some datasets, whether or not `monitor` has opened an incident yet."""

    def __init__(self, snapshot: Snapshot, keys: Collection[DatasetKey]) -> None:
        self._snapshot = snapshot
        self._incidents: dict[tuple[object, ...], int] = {}
        found = [*_signals(snapshot, keys), *self._of_incidents()]
        self._signals = list({_mark(each): each for each in reversed(found)}.values())

    def risks(self, inflow: Inflow, versions: list[Training]) -> list[ModelRisk]:
        """The first to begin comes first, as it is the likeliest cause of the others."""
        found = []
        for signal in _within(inflow, self._signals):
            during = [v.record.version for v in versions if (v.ended or 0) >= signal.since]
            found.append(self._risk(inflow, signal, during[:MOST_LISTED], ongoing=True))
        return found

    def at_training(self, inflow: Inflow, training: Training | None) -> list[ModelRisk]:
        """Judged as monitoring would have judged then, by all that is known now."""
        if training is None or training.began is None:
            return []
        then = copy.copy(self._snapshot)
        then.moment = min(training.began, self._snapshot.moment or training.began)
        lasting = {_mark(each): each.since for each in self._signals}
        return [
            self._risk(
                *(inflow, signal, [training.record.version]),
                ongoing=lasting.get(_mark(signal), then.moment + 1) <= then.moment,
            )
            for signal in _within(inflow, _signals(then, inflow.datasets))
            if signal.since <= then.moment
        ]

    def _risk(self, inflow: Inflow, signal: Signal, during: list[str], ongoing: bool) -> ModelRisk:
        spot, namer = inflow.spot(*signal.place), inflow.namer
        assert spot is not None
        path = inflow.path(spot)
        while not signal.column and path[1].dataset == spot.dataset:
            del path[0]
        steps = [
            _step(inflow, each) for each in (path[0]._replace(column=signal.column), *path[1:])
        ]
        return ModelRisk(
            signal.sign,
            namer.dataset(spot.dataset),
            namer.column(spot.dataset, signal.column),
            *(signal.reason, time_of(signal.since), ongoing, steps[0].effect, steps, during),
            self._incidents.get(_mark(signal)) if ongoing else None,
        )

    def _of_incidents(self) -> Iterator[Signal]:
        """They alone remember a breaking change. Incidents have no past states."""
        snapshot = self._snapshot
        for incident in unresolved(IncidentTables(snapshot)) if snapshot.moment is None else ():
            for told in (each for each in incident.signals if each.ongoing and each.id):
                for key, own in snapshot.datasets(snapshot.with_uuid(told.id or ""), True).items():
                    name = (told.column or "").lower()
                    column = next((c.key for c in own.columns if c.name.lower() == name), name)
                    times = microseconds(told.since), microseconds(told.at)
                    signal = Signal(told.sign, key, column, told.reason, *times)
                    self._incidents[_mark(signal)] = incident.id
                    yield from [signal] if told.revision else ()


def lingering(at_training: Iterable[ModelRisk]) -> list[ModelRisk]:
    """Wrong data that has been put right still lives on in the version that learnt from it."""
    return [each for each in at_training if not each.ongoing and each.sign not in _OF_LATENESS]


def _signals(snapshot: Snapshot, keys: Collection[DatasetKey]) -> list[Signal]:
    """A run that is only slow leaves the data as it should be."""
    if not keys:
        return []
    twins = Twins(snapshot)
    found = [
        *(each for key in keys for each in signals_of(key, twins.profiles(key), None)),
        *violations(snapshot, keys),
        *run_signals(snapshot, keys),
        *unexplained_changes(snapshot, keys),
        *breaches(snapshot),
    ]
    return [s for s in found if s.alarming and s.ongoing and s.sign is not Sign.SLOW_RUN]


def _mark(signal: Signal) -> tuple[object, ...]:
    """One column can fail several checks."""
    is_check = signal.sign in (Sign.FAILED_CHECK, Sign.VIOLATION)
    return signal.sign, signal.place, is_check and signal.reason.partition(":")[0].rstrip(".")


def _within(inflow: Inflow, signals: Iterable[Signal]) -> list[Signal]:
    """A job's fault is told once, at the first of its datasets."""
    depths, told = inflow.walked.depths, dict[object, Signal]()
    placed = [(each, spot) for each in signals if (spot := inflow.spot(*each.place))]
    placed.sort(key=lambda pair: (pair[0].since, -depths[pair[1]], pair[1], pair[0].reason))
    for each, _ in placed:
        is_of_job = each.job and each.sign in _OF_LATENESS
        told.setdefault((each.job, each.reason) if is_of_job else id(each), each)
    return list(told.values())


def _step(inflow: Inflow, spot: Spot) -> PathStep:
    is_model = spot == inflow.walked.start
    is_told = spot.column or is_model or spot.effect is Effect.UNKNOWN
    name, column = inflow.namer.dataset(spot.dataset), inflow.namer.column(*spot[:2])
    return PathStep(name, column, spot.effect if is_told else Effect.ROWS, spot.dataset.uuid)
