"""Follows a change beyond the compared files, through a store."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from lineal.changes.findings import Finding
from lineal.changes.grading import Graded
from lineal.changes.spreading import Radius
from lineal.graph.records import Namer
from lineal.graph.walk import Spot
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey

# The store's `blast_radius`.
Ask = Callable[..., Radius]

_ARGUMENTS = {
    Effect.VALUES: "values",
    Effect.ROWS: "rows",
    Effect.UNKNOWN: "rows",
    Effect.DROPPED: "dropped",
    Effect.BREAKS: "broken",
    Effect.STALE: "broken",
}


class Outside:
    def __init__(self, graded: Graded, ask: Ask) -> None:
        self._graded = graded
        self._ask = ask
        known = graded.after.datasets(columns=True) | graded.before.datasets(columns=True)
        self._namer = Namer(known)

    def radius(self, findings: Collection[Finding]) -> Radius:
        """What fails out there is put down to the change that causes it."""
        gone = {p: cause for p, cause in self._graded.findings.gone.items() if cause in findings}
        spots = [*self._graded.walk(findings).arrivals, *(Spot(*p, Effect.DROPPED) for p in gone)]
        radius = self.beyond(spots)
        causes = {name: cause for place, cause in gone.items() for name in self._names(*place)}
        radius.lost = [each for each in radius.lost if each.casualty.name not in self._users]
        for each in radius.lost:
            causes[each.name].breaks(each.casualty, None)
        radius.tests = [each for each in radius.tests if each.name not in self._users]
        radius.jobs = [each for each in radius.jobs if each.name not in self._users]
        return radius

    def beyond(self, spots: Iterable[Spot]) -> Radius:
        arguments: dict[str, list[str]] = defaultdict(list)
        keys = set()
        for key, column, effect, *_ in dict.fromkeys(spots):
            arguments[_ARGUMENTS[effect]] += self._names(key, column)
            keys.add(key)
        if not keys:
            return Radius()
        besides = [name for key in self._below(keys) for name in self._names(key, "")]
        return self._ask(**arguments, besides=besides)

    @cached_property
    def _users(self) -> set[str]:
        """The store's copies of these tests and jobs are older than the change."""
        before = self._graded.before
        return {use.name for use in before.uses()} | {e.job for e in before.dataset_edges()}

    def _below(self, keys: set[DatasetKey]) -> set[DatasetKey]:
        found, frontier = set(keys), keys
        while frontier:
            edges = self._graded.before.dataset_edges("source", frontier)
            frontier = {edge.target for edge in edges} - found
            found |= frontier
        return found

    def _names(self, key: DatasetKey, column: str) -> list[str]:
        """A dbt id finds a model in whichever schema the store has it."""
        dataset = self._namer.datasets.get(key)
        if dataset is None:
            return []
        names = filter(None, (dataset.attributes.get("dbt_id"), dataset.name))
        own = f".{self._namer.column(key, column)}" if column else ""
        is_hosted = "://" in key.namespace
        return [
            f"{name}{own} in {key.namespace}" if is_hosted and name == dataset.name else name + own
            for name in names
        ]
