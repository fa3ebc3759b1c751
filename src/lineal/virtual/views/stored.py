"""The virtual datasets of a space."""

from lineal.model.errors import NameLookupError
from lineal.model.facts import VIRTUAL_SOURCE
from lineal.model.names import DatasetKey
from lineal.model.virtual import NAMESPACE, VirtualDataset, virtual_key
from lineal.sources.virtual.definitions import READER, view_of
from lineal.store.snapshot import Snapshot

_CANDIDATES_SHOWN = 30


def virtual_datasets(snapshot: Snapshot) -> dict[DatasetKey, VirtualDataset]:
    def read() -> dict[DatasetKey, VirtualDataset]:
        views = (view_of(d) for d in snapshot.definitions(VIRTUAL_SOURCE) if d.reader == READER)
        return {view.key: view for view in sorted(views, key=lambda view: view.key)}

    return snapshot.remembered("virtual datasets", read)


def view_named(snapshot: Snapshot, name: str) -> VirtualDataset | None:
    """By its name in any case, as `lineal.NAME` or `NAME in lineal`, or by its id."""
    views, typed = virtual_datasets(snapshot), name.strip().strip('"`').lower()
    bare = typed.removesuffix(f" in {NAMESPACE}").removeprefix(f"{NAMESPACE}.")
    by_id = (view for key, view in views.items() if key.uuid == typed)
    return views.get(virtual_key(bare)) or next(by_id, None)


def find_view(snapshot: Snapshot, name: str) -> VirtualDataset:
    if view := view_named(snapshot, name):
        return view
    names = [each.name for each in virtual_datasets(snapshot).values()][:_CANDIDATES_SHOWN]
    hint = "There are:" if names else "Make one with `lineal view create NAME SQL`."
    raise NameLookupError(f"No virtual dataset is named {name}.", hint, names)
