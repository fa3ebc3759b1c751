"""Gathers every signal on the way to a wrong number."""

from functools import cache

from lineal.graph.lookup import Found
from lineal.graph.walk import Spot
from lineal.model.names import DatasetKey
from lineal.model.profiles import MEASURED, Profile
from lineal.monitoring.anomalies import signals_of
from lineal.monitoring.code_changes import changes_above
from lineal.monitoring.contracts.signals import violations
from lineal.monitoring.forecasts import WEEK
from lineal.monitoring.runs.signals import run_signals
from lineal.monitoring.runs.unexplained import unexplained_changes
from lineal.monitoring.signals import OF_FIGURES, Signal
from lineal.monitoring.twins import Twins
from lineal.monitoring.upstream import Upstream
from lineal.scan.schedules import now
from lineal.store.snapshot import Snapshot


class Evidence:
    """Without `since`, it looks a week back from the newest figures, or from now."""

    def __init__(self, snapshot: Snapshot, name: str, since: int | None) -> None:
        self._snapshot = snapshot
        self.twins = Twins(snapshot)
        self.found = found = self.twins.find(name)
        self._start = found.dataset.key, found.column.key if found.column else ""
        self.above = Upstream(snapshot, *self._start, every_column=True)
        self._ways = [self.above]
        self.profiles = cache(self.twins.profiles)
        times = (p[-1].at for key in self.above.datasets for p in self.profiles(key).values())
        self._is_given = since is not None
        self.since = min(max(times, default=now()), now()) - WEEK if since is None else since
        self.signals = self._gathered(found)

    def measured(self, key: DatasetKey) -> list[Profile]:
        by_basis = self.profiles(key)
        every = by_basis.get(MEASURED) or max(by_basis.values(), key=len, default=[])
        return [each for each in every if not each.error]

    def path_of(self, signal: Signal) -> list[Spot]:
        """Empty where it cannot affect the number. A dropped column has the path that it had."""
        for way in self._ways:
            if spot := way.spot(*signal.place):
                path = way.path(spot)
                while len(path) > 1 and not signal.column and path[1].dataset == spot.dataset:
                    del path[0]
                return path
        return []

    def _gathered(self, found: Found) -> list[Signal]:
        snapshot = self._snapshot
        key, column = self._start
        name = f"{key.uuid}.{found.column.name}" if found.column else key.uuid
        changes = list(changes_above(snapshot, name, self.since))
        if changes:
            earlier = snapshot.at(min(revision for _, revision in changes) - 1)
            self._ways.append(Upstream(earlier, key, column, every_column=True))
        keys = list(dict.fromkeys(key for way in self._ways for key in way.datasets))
        signals = [
            *(signal for signal, _ in changes),
            *(s for key in keys for s in signals_of(key, self.profiles(key), self._columns(key))),
            *run_signals(snapshot, keys, self.since),
            *unexplained_changes(snapshot, keys),
            *violations(snapshot, keys),
        ]
        return [each for each in signals if self._is_in_period(each) and self.path_of(each)]

    def _columns(self, key: DatasetKey) -> set[str] | None:
        every = [way.columns(key) for way in self._ways]
        return None if None in every else {column for own in every for column in own or ()}

    def _is_in_period(self, signal: Signal) -> bool:
        """What was so before a given time did not make the number wrong after it."""
        if self._is_given and signal.sign in OF_FIGURES:
            return signal.since >= self.since
        return signal.at >= self.since or (signal.ongoing and not self._is_given)
