"""The reports whose changes someone wants to hear of."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from lineal.graph.editor import Editor
from lineal.graph.lookup import find
from lineal.model.alerts import several
from lineal.model.errors import LinealError, NameLookupError
from lineal.monitoring.incidents.messages import one_line
from lineal.sources.monitors import Watch
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot

_PREFIX = "watch "


@dataclass(slots=True)
class WatchedDataset:
    """Changes count after `revision`. With nobody to `tell`, they go to the owners alone."""

    name: str
    id: str
    tell: list[str]
    revision: int = 0


@dataclass(slots=True)
class WatchList:
    watches: list[WatchedDataset]


def watches(snapshot: Snapshot) -> WatchList:
    """The watches in the store, without those of lineal.yml."""
    notes = IncidentTables(snapshot).notes(_PREFIX).values()
    found = (msgspec.json.decode(each, type=WatchedDataset) for each in notes)
    return WatchList(sorted(found, key=lambda each: each.name))


def add_watch(editor: Editor, name: str, *, tell: list[str] | None = None) -> WatchList:
    """Alerts of changes to a dataset or above it. `tell` adds channels, teams or mail addresses."""
    snapshot = editor.writer.snapshot()
    dataset = find(snapshot, name).dataset
    new = WatchedDataset(dataset.name, dataset.key.uuid, [], snapshot.revision)
    watch = next((each for each in watches(snapshot).watches if each.id == new.id), new)
    if any("://" in each for each in tell or ()):
        raise LinealError("A URL may hold a secret.", "Give its name under `alerts.channels`.")
    watch.tell = sorted({*watch.tell, *map(one_line, tell or ())} - {""})
    IncidentTables(snapshot).save_note(_PREFIX + watch.id, msgspec.json.encode(watch).decode())
    return watches(snapshot)


def remove_watch(editor: Editor, name: str) -> WatchList:
    """Ends a watch, also of a dataset that is gone."""
    snapshot = editor.writer.snapshot()
    every = watches(snapshot).watches
    if not (meant := [each for each in every if name in (each.name, each.id)]):
        wanted = find(snapshot, name).dataset.key.uuid
        meant = [each for each in every if each.id == wanted]
    if not meant:
        hint = "`lineal watch` lists the watches. One in lineal.yml is removed there."
        raise LinealError(f"{name} is not watched.", hint)
    for each in meant:
        IncidentTables(snapshot).save_note(_PREFIX + each.id, None)
    return watches(snapshot)


def every_watch(
    snapshot: Snapshot, listed: Iterable[Watch]
) -> tuple[list[WatchedDataset], list[str]]:
    """Those of the store and of lineal.yml, under today's ids, and what cannot be watched."""
    found, problems = [], []
    stored = ((each.id, each) for each in watches(snapshot).watches)
    given = ((w.name, WatchedDataset(w.name, "", list(several(w.tell)))) for w in listed)
    for name, watch in (*stored, *given):
        try:
            watch.id = find(snapshot, name).dataset.key.uuid
        except NameLookupError as error:
            cause = "It is gone." if watch.id else error.message
            problems.append(f"{watch.name} cannot be watched. {cause}")
        found += [watch] if watch.id else []
    return found, problems
