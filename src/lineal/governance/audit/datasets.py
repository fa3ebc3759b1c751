"""The datasets on a figure's path, from its sources down."""

from collections.abc import Iterator, Mapping, Sequence

import networkx as nx

from lineal.governance.audit.records import AuditDataset, AuditHandling, AuditTransformation
from lineal.governance.audit.transformations import Transformations, noted, purpose_of, strength
from lineal.governance.trust.origins import Ancestry, is_kept_by_hand
from lineal.graph.tags.carrying import Carried, tags_on
from lineal.model.datasets import Column, Dataset
from lineal.model.edges import Effect, Subtype
from lineal.model.marks import marks_of
from lineal.model.names import DatasetKey

_Tags = Mapping[tuple[DatasetKey, str], Sequence[Carried]]


def datasets_of(ancestry: Ancestry) -> list[AuditDataset]:
    transformations, tags = Transformations(ancestry), tags_on(ancestry.snapshot, ancestry.spots)
    return [_record(ancestry, key, transformations.of(key), tags) for key in _in_order(ancestry)]


def _in_order(ancestry: Ancestry) -> list[DatasetKey]:
    """Each comes after all that feed it, where no cycle prevents that. A branch stays together."""
    graph: nx.DiGraph[DatasetKey] = nx.DiGraph()
    graph.add_nodes_from(ancestry.spots)
    for key in ancestry.spots:
        graph.add_edges_from((key, above) for above in _inputs(ancestry, key))
    return list(nx.dfs_postorder_nodes(graph, ancestry.found.dataset.key))


def _inputs(ancestry: Ancestry, key: DatasetKey) -> list[DatasetKey]:
    above = {move.end.dataset for move in ancestry.moves[key]} - {key}
    return sorted(above, key=lambda each: (ancestry.datasets[each].name, each))


def _record(
    ancestry: Ancestry, key: DatasetKey, made: list[AuditTransformation], tags: _Tags
) -> AuditDataset:
    dataset, spots = ancestry.datasets[key], ancestry.spots[key]
    purpose = purpose_of(dataset)
    columns = [column for column in dataset.columns if ancestry.counts(key, column.key)]
    ends = sorted((move.end for move in ancestry.moves[key]), key=lambda end: strength(end.effect))
    effects: dict[DatasetKey, str] = {end.dataset: end.effect for end in ends}
    return AuditDataset(
        *(dataset.name, key.uuid, dataset.kind, spots[0].effect),
        columns=ancestry.columns(spot for spot in spots if spot.effect is spots[0].effect),
        inputs={each.uuid: effects[each] for each in _inputs(ancestry, key)},
        owners=list(dataset.owners),
        marks=marks_of(dataset),
        purpose=purpose,
        documented=bool(purpose) or _is_explained(made),
        manual=is_kept_by_hand(dataset) or any(each.stated for each in made),
        transformations=made,
        handling=list(_handling(dataset, columns, tags)),
    )


def _is_explained(made: list[AuditTransformation]) -> bool:
    """Beside a calculation, a column that is only copied needs no purpose."""
    values = [each for each in made if each.effect != Effect.ROWS] or made
    calculations = [each for each in values if each.kind != Subtype.IDENTITY] or values
    return bool(calculations) and all(each.purpose for each in calculations)


def _handling(dataset: Dataset, columns: list[Column], tags: _Tags) -> Iterator[AuditHandling]:
    places: list[tuple[Dataset | Column, str]] = [(dataset, ""), *((c, c.key) for c in columns)]
    whole = {(each.tag, each.masked) for each in tags.get((dataset.key, ""), ())}
    for subject, column in places:
        carried = {(each.tag, each.masked) for each in tags.get((dataset.key, column), ())}
        own = sorted(carried - whole if column else carried)
        notes = [noted(subject, key) for key in ("classification", "handling", "update_frequency")]
        if own or any(notes):
            yield AuditHandling(
                *(subject.name if column else None, notes[0], notes[1], notes[2]),
                tags=[tag for tag, _ in own],
                masked=[tag for tag, is_masked in own if is_masked],
            )
