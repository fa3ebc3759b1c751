"""The queries that read a dataset through the views on it."""

from collections import defaultdict
from collections.abc import Collection

from lineal.graph.readership import shapes_touching
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole
from lineal.model.virtual import NAMESPACE
from lineal.store.snapshot import Snapshot

ByView = dict[DatasetKey, set[int]]
# A dataset and its column, which is "" for the whole.
_Spot = tuple[DatasetKey, str]


def read_through(
    snapshot: Snapshot, key: DatasetKey, columns: Collection[str]
) -> dict[str, ByView]:
    """For each of its columns, the shapes that read it through each view. "" is any column."""
    origins: dict[_Spot, set[str]] = defaultdict(set, {(key, each): {each} for each in columns})
    steps = _steps(snapshot, origins)
    while steps:
        grown = set()
        for start, end in steps:
            if not origins[start] <= origins[end]:
                origins[end] |= origins[start]
                grown.add(end)
        steps = _steps(snapshot, grown)
    touches = {view: snapshot.touches([view]) for view in {view for view, _ in origins} - {key}}
    found: dict[str, ByView] = {each: defaultdict(set) for each in columns}
    for (view, column), own in origins.items():
        shapes = shapes_touching(touches.get(view, ()), TouchRole.READ, column)
        for origin in own if shapes else ():
            found[origin][view] |= shapes
    return found


def served(by_view: ByView) -> set[int]:
    """Those of virtual datasets, for which Lineal itself read what lies beneath."""
    return {shape for view, own in by_view.items() if view.namespace == NAMESPACE for shape in own}


def _steps(snapshot: Snapshot, spots: Collection[_Spot]) -> list[tuple[_Spot, _Spot]]:
    edges = snapshot.edges_of_columns("source", [each for each in spots if each[1]])
    links = snapshot.dataset_edges("source", {key for key, column in spots if not column})
    steps = [((e.source, e.source_column), (e.target, e.target_column)) for e in edges]
    steps += [((each.source, ""), (each.target, "")) for each in links]
    known = snapshot.datasets({target for _, (target, _) in steps}).items()
    views = {k for k, d in known if d.kind == "view" and not d.attributes.get("materialized")}
    return [(start, end) for start, end in steps if end[0] in views]
