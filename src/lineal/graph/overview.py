"""The whole space without its columns, small enough to draw from."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from lineal.graph.effects import without_echoes
from lineal.model.datasets import Dataset
from lineal.model.edges import Coverage, DatasetEdge, Effect
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey
from lineal.store.snapshot import Snapshot

_EFFECTS = list(Effect)


@dataclass(slots=True)
class Outline:
    """`group` is its database and schema, or else its namespace. `parent` is an id."""

    id: str
    name: str
    namespace: str
    kind: str
    group: str
    sources: list[str]
    owners: list[str]
    tags: list[str]
    columns: int
    partial: bool
    dropped: bool
    parent: str | None = None


@dataclass(slots=True)
class Dependency:
    """All edges between two datasets, by their ids. `traced` says that the columns are known."""

    source: str
    target: str
    effect: str
    traced: bool
    learnt: list[str]
    jobs: list[str]


@dataclass(slots=True)
class Overview:
    """`icons` has those of the kinds that the space defines."""

    datasets: list[Outline]
    dependencies: list[Dependency]
    icons: dict[str, str]
    revision: int


def overview(snapshot: Snapshot) -> Overview:
    """Every dataset and dependency, without columns or evidence."""
    outlines, edges = list(outlines_of(snapshot).values()), snapshot.dataset_edges()
    return Overview(outlines, dependencies_of(edges), icons_of(snapshot), snapshot.revision)


def outlines_of(
    snapshot: Snapshot, keys: Collection[DatasetKey] | None = None
) -> dict[DatasetKey, Outline]:
    datasets = sorted(snapshot.datasets(keys).items(), key=lambda pair: pair[0][::-1])
    sources, counts = snapshot.sources_by_dataset(keys), snapshot.column_counts(keys)
    tags = snapshot.column_tags()
    return {
        key: Outline(
            *(key.uuid, each.name, key.namespace, each.kind, group_of(each)),
            *(sorted(sources[key]), list(each.owners), sorted({*each.tags, *tags.get(key, ())})),
            *(counts.get(key, 0), each.partial, bool(each.attributes.get("dropped"))),
            each.parent.uuid if each.parent else None,
        )
        for key, each in datasets
    }


def dependencies_of(edges: list[DatasetEdge]) -> list[Dependency]:
    vague = {edge[:2] for edge in without_echoes(edges) if edge.coverage is Coverage.UNKNOWN}
    pairs: dict[tuple[DatasetKey, DatasetKey], list[DatasetEdge]] = defaultdict(list)
    for edge in edges:
        pairs[edge.source, edge.target].append(edge)
    return [_dependency(own, pair not in vague) for pair, own in sorted(pairs.items())]


def icons_of(snapshot: Snapshot) -> dict[str, str]:
    return {name: each.icon for name, each in snapshot.node_types().items()}


def _dependency(edges: list[DatasetEdge], traced: bool) -> Dependency:
    effect = min((edge.effect for edge in without_echoes(edges)), key=_EFFECTS.index)
    learnt, jobs = {str(edge.learnt) for edge in edges}, {edge.job for edge in edges} - {""}
    ends = edges[0].source.uuid, edges[0].target.uuid
    return Dependency(*ends, effect, traced, sorted(learnt), sorted(jobs))


def group_of(dataset: Dataset) -> str:
    namespace = dataset.key.namespace
    if within := dataset.attributes.get("within"):
        return str(within)
    schema = dataset.name.rpartition(".")[0] if dataset.kind not in ("file", "stream") else ""
    if schema and not namespace.startswith("dbt://"):
        return schema
    return "no schema" if namespace == DEFAULT_NAMESPACE else namespace
