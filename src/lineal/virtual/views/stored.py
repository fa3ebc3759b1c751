"""The virtual datasets of a space."""

from collections.abc import Iterable, Mapping

from msgspec import structs

from lineal.model.datasets import Column, Dataset, Standing
from lineal.model.errors import NameLookupError
from lineal.model.facts import VIRTUAL_SOURCE
from lineal.model.names import DatasetKey
from lineal.model.virtual import NAMESPACE, ResultColumn, VirtualDataset, virtual_key
from lineal.sources.virtual.definitions import READER, view_of
from lineal.store.snapshot import Snapshot

_CANDIDATES_SHOWN = 30


def virtual_datasets(snapshot: Snapshot) -> dict[DatasetKey, VirtualDataset]:
    """Their columns are the graph's, since a star follows its source."""

    def read() -> dict[DatasetKey, VirtualDataset]:
        views = saved_views(snapshot)
        nodes = snapshot.datasets(views, columns=True)
        return {key: _as_now(view, nodes.get(key)) for key, view in views.items()}

    return snapshot.remembered("virtual datasets", read)


def saved_views(snapshot: Snapshot) -> dict[DatasetKey, VirtualDataset]:
    views = (view_of(d) for d in snapshot.definitions(VIRTUAL_SOURCE) if d.reader == READER)
    return {view.key: view for view in sorted(views, key=lambda view: view.key)}


def declared(dataset: Dataset) -> list[Column]:
    return [column for column in dataset.columns if column.standing is Standing.DECLARED]


def _as_now(view: VirtualDataset, node: Dataset | None) -> VirtualDataset:
    columns = [ResultColumn(c.name, c.type or "VARCHAR") for c in declared(node)] if node else []
    return structs.replace(view, columns=tuple(columns) or view.columns)


def view_named(snapshot: Snapshot, name: str) -> VirtualDataset | None:
    """By its name in any case, as `lineal.NAME` or `NAME in lineal`, or by its id."""
    views, typed = virtual_datasets(snapshot), name.strip().strip('"`').lower()
    bare = typed.removesuffix(f" in {NAMESPACE}").removeprefix(f"{NAMESPACE}.")
    by_id = (view for key, view in views.items() if key.uuid == typed)
    return views.get(virtual_key(bare)) or next(by_id, None)


def view_ending(snapshot: Snapshot, name: str) -> VirtualDataset | None:
    """The only one that has this name after its dot."""
    views = virtual_datasets(snapshot).items()
    found = [view for key, view in views if key.name.endswith(f".{name.strip().lower()}")]
    return found[0] if len(found) == 1 else None


def find_view(snapshot: Snapshot, name: str) -> VirtualDataset:
    if view := view_named(snapshot, name) or view_ending(snapshot, name):
        return view
    names = [each.name for each in virtual_datasets(snapshot).values()][:_CANDIDATES_SHOWN]
    hint = "There are:" if names else "Make one with `lineal view create NAME SQL`."
    raise NameLookupError(f"No virtual dataset is named {name}.", hint, names)


def readers_of(
    views: Mapping[DatasetKey, VirtualDataset], keys: Iterable[DatasetKey]
) -> list[VirtualDataset]:
    """Those that read one of these, however indirectly, the nearest first."""
    found: dict[DatasetKey, VirtualDataset] = {}
    reached = set(keys)
    while new := {
        key: view
        for key, view in views.items()
        if key not in reached and any(pin.key in reached for pin in view.tables)
    }:
        found |= new
        reached |= new.keys()
    return list(found.values())
