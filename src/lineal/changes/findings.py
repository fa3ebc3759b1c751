"""What a comparison has found so far, and which change is behind each thing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from lineal.changes.records import Casualty, Change, ChangeKind
from lineal.changes.sides import Place
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.model.severities import Severity


@dataclass(eq=False, slots=True)
class Finding:
    """A change, with the places where it takes effect and from which that spreads."""

    change: Change
    place: Place
    effects: dict[Place, Effect] = field(default_factory=dict)
    # It only follows from a change above.
    is_inherited: bool = False

    def raise_to(self, severity: Severity) -> bool:
        is_worse = severity.rank > self.change.severity.rank
        if is_worse:
            self.change.severity = severity
        return is_worse

    def breaks(self, casualty: Casualty, dataset: DatasetKey | None) -> None:
        self.raise_to(Severity.BREAKING)
        if all(each.name != casualty.name for each in self.change.breaks):
            self.change.breaks.append(casualty)
        if dataset is not None:
            self.effects[dataset, ""] = Effect.BREAKS


@dataclass(slots=True)
class Findings:
    """`gone` has the columns, and with no column the datasets, that can no longer be named.

    `reshaped` has for each dataset the changes, its own or from above, to its list of columns.
    """

    every: list[Finding] = field(default_factory=list)
    gone: dict[Place, Finding] = field(default_factory=dict)
    reshaped: dict[DatasetKey, list[Finding]] = field(default_factory=lambda: defaultdict(list))
    retyped: dict[DatasetKey, list[Finding]] = field(default_factory=lambda: defaultdict(list))
    # What has to be built again although no change is listed for it.
    rebuilt: set[DatasetKey] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def add(self, change: Change, place: Place, effect: Effect | None = None) -> Finding:
        change.id = place[0].uuid
        self.every.append(Finding(change, place, {place: effect} if effect else {}))
        return self.every[-1]

    def above(self, sources: Iterable[DatasetKey]) -> tuple[list[Finding], list[Finding]]:
        """The changes to the shapes of these datasets, and to their types."""
        keys = list(dict.fromkeys(sources))
        shapes = [each for key in keys for each in self.reshaped.get(key, ())]
        types = [each for key in keys for each in self.retyped.get(key, ())]
        return list(dict.fromkeys(shapes)), list(dict.fromkeys(types))

    def drop_those_of_the_broken(self) -> None:
        """What a statement would give if it ran is of no interest when it fails."""
        places = ((p, effect) for each in self.every for p, effect in each.effects.items())
        broken = {key for (key, _), effect in places if effect is Effect.BREAKS}
        self.every = [e for e in self.every if not (e.is_inherited and e.place[0] in broken)]

    def drop_disproved_rewordings(self) -> None:
        reworded = [each for each in self.every if each.change.kind is ChangeKind.REFORMATTED]
        others = [each for each in self.every if each.change.kind is not ChangeKind.REFORMATTED]
        changed = {place[0] for each in others for place in each.effects}
        disproved = {each for each in reworded if each.place[0] in changed}
        self.every = [each for each in self.every if each not in disproved]

    @property
    def changes(self) -> list[Change]:
        """Worst first."""
        found = [each.change for each in self.every]
        return sorted(found, key=lambda c: (-c.severity.rank, c.dataset, c.column is not None))
