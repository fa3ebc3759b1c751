"""The fields of BI models, and the warehouse's columns behind them, that no visual uses."""

from collections.abc import Mapping
from dataclasses import dataclass

from lineal.graph.lookup import find
from lineal.model.datasets import VISUAL_KINDS, Dataset
from lineal.model.edges import Coverage
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_Column = tuple[DatasetKey, str]


@dataclass(slots=True)
class UnusedFields:
    """`tool` is null for a warehouse's table or a file.

    It is `doubtful` where lineage from it to a visual is partly unknown, and could hide a use.
    """

    name: str
    id: str
    kind: str
    tool: str | None
    fields: int
    unused: list[str]
    doubtful: bool


@dataclass(slots=True)
class Unshown:
    datasets: list[UnusedFields]
    visuals: int


def unused_fields(snapshot: Snapshot, name: str | None = None) -> Unshown:
    """What no visual shows, or joins, filters or computes with.

    With no name: every BI model, and every table and file that one reads.
    """
    datasets = snapshot.datasets()
    visuals = {key for key, dataset in datasets.items() if dataset.kind in VISUAL_KINDS}
    wanted = {find(snapshot, name).dataset.key} if name else _behind_tools(snapshot, datasets)
    used, doubtful = _used(snapshot, visuals)
    found = [
        UnusedFields(
            *(dataset.name, key.uuid, dataset.kind, dataset.attributes.get("tool")),
            fields=len(dataset.columns),
            unused=[column.name for column in dataset.columns if (key, column.key) not in used],
            doubtful=key in doubtful,
        )
        for key, dataset in snapshot.datasets(wanted - visuals, columns=True).items()
    ]
    listed = sorted((each for each in found if each.unused), key=lambda d: (not d.tool, d.name))
    return Unshown(listed, len(visuals))


def _behind_tools(snapshot: Snapshot, datasets: Mapping[DatasetKey, Dataset]) -> set[DatasetKey]:
    own = {key for key, dataset in datasets.items() if "tool" in dataset.attributes}
    return own | {edge.source for edge in snapshot.dataset_edges("target", own)}


def _used(snapshot: Snapshot, visuals: set[DatasetKey]) -> tuple[set[_Column], set[DatasetKey]]:
    """The columns above the visuals, and the datasets of which any may be."""
    shown = snapshot.datasets(visuals, columns=True).values()
    frontier = {(d.key, key) for d in shown for key in ("", *(column.key for column in d.columns))}
    used = set(frontier)
    doubtful: set[DatasetKey] = set()
    while frontier:
        edges = snapshot.edges_of_columns("target", frontier)
        reached = {(edge.source, edge.source_column) for edge in edges}
        links = snapshot.dataset_edges("target", {key for key, column in frontier if not column})
        doubtful |= {link.source for link in links if link.coverage is Coverage.UNKNOWN}
        # What decides the rows of a dataset on the way is needed too.
        reached |= {(key, "") for key, _ in reached} | {(link.source, "") for link in links}
        frontier = reached - used
        used |= frontier
    vague = set(doubtful)
    while vague := {link.source for link in snapshot.dataset_edges("target", vague)} - doubtful:
        doubtful |= vague
    return used, doubtful
