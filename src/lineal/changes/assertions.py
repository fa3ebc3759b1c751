"""Checks the paths that lineal.yml says must exist, or must not."""

from collections.abc import Callable, Iterable

from lineal.changes.records import FailedAssertion
from lineal.changes.spreading import Radius, namer_of, spread
from lineal.graph.lookup import find, matches
from lineal.graph.records import Namer
from lineal.graph.selectors import Selection
from lineal.graph.walk import Spot, Walk
from lineal.model.edges import Effect
from lineal.model.merging import is_missing
from lineal.model.names import has_suffix
from lineal.sources.gates import PathAssertion
from lineal.store.snapshot import Snapshot

Beyond = Callable[[Iterable[Spot]], Radius]


class Assertions:
    """`is_elsewhere` says that a store knows a name, and `beyond` goes on into it."""

    def __init__(
        self, snapshot: Snapshot, is_elsewhere: Callable[[str], bool], beyond: Beyond | None
    ) -> None:
        self._snapshot = snapshot
        self._is_elsewhere = is_elsewhere
        self._beyond = beyond
        self.notes: list[str] = []

    def check(self, wanted: PathAssertion) -> FailedAssertion | None:
        starts, ends = self._spots(wanted.source), self._spots(wanted.target)
        unknown = [name for name, s in ((wanted.source, starts), (wanted.target, ends)) if not s]
        if lacking := [name for name in unknown if not self._is_elsewhere(name)]:
            if not wanted.exists and all(map(_is_selector, lacking)):
                return None
            return _failed(wanted, f"cannot be checked: nothing is named {lacking[0]}")
        if not starts:
            self.notes.append(f"The path from {wanted.source} begins outside what was compared.")
            return None
        path = self._path(starts, ends, wanted)
        if wanted.exists == bool(path):
            return None
        return _failed(
            wanted, "must exist, and does not" if wanted.exists else "must not exist", path
        )

    def _path(self, starts: list[Spot], ends: list[Spot], wanted: PathAssertion) -> list[str]:
        """To a column, only what can reach its values counts."""
        if ends and ends[0].column and not starts[0].column:
            starts = self._with_columns(starts)
        walked = spread(self._snapshot, starts, lambda _: True)
        places, holders = {end[:2] for end in ends}, {end.dataset for end in ends}
        for spot, moves in walked.arrivals.items():
            may_be_there = spot.effect is Effect.UNKNOWN and spot.dataset in holders
            is_there = may_be_there or (spot.dataset, "") in places or spot[:2] in places
            if is_there and (move := next((m for m in moves if m.start != walked.start), None)):
                namer = namer_of(self._snapshot, walked)
                return [*_names(namer, walked, move.start), _name(namer, spot)]
        if ends or self._beyond is None:
            return []
        nodes = self._beyond(walked.arrivals).nodes
        names = (name for n in nodes for name in (n.name, f"{n.name}.{n.column}"))
        return (
            [wanted.source, "…", wanted.target]
            if any(has_suffix(n, wanted.target) for n in names)
            else []
        )

    def _with_columns(self, spots: list[Spot]) -> list[Spot]:
        datasets = self._snapshot.datasets([spot.dataset for spot in spots], columns=True).values()
        return [Spot(d.key, c.key, Effect.VALUES) for d in datasets for c in d.columns] or spots

    def _spots(self, name: str) -> list[Spot]:
        snapshot = self._snapshot
        if _is_selector(name):
            namer = Namer(snapshot.datasets(columns=True), snapshot.sources())
            keys = Selection(snapshot, namer, snapshot.dataset_edges()).of([name], must_match=False)
            return [Spot(key, "", Effect.VALUES) for key in sorted(keys)]
        if not matches(snapshot, name):
            return []
        dataset, column, _ = find(snapshot, name)
        is_gone = column is not None and is_missing(column, dataset)
        return [] if is_gone else [Spot(dataset.key, column.key if column else "", Effect.VALUES)]


def _is_selector(name: str) -> bool:
    return "*" in name or (":" in name and "://" not in name)


def _names(namer: Namer, walked: Walk, spot: Spot) -> list[str]:
    return [_name(namer, move.end) for move in walked.path_to(spot)]


def _name(namer: Namer, spot: Spot) -> str:
    return ".".join(filter(None, (namer.dataset(spot.dataset), namer.column(*spot[:2]))))


def _failed(wanted: PathAssertion, what: str, path: list[str] | None = None) -> FailedAssertion:
    message = f"The path from {wanted.source} to {wanted.target} {what}."
    return FailedAssertion(message, wanted.reason or None, path or [])
