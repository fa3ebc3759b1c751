"""The order in which erasing is safe: a source before what it feeds, a child before its parent."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import networkx as nx

from lineal.governance.erasure.lineage import Lineage
from lineal.model.names import DatasetKey

Pair = tuple[DatasetKey, DatasetKey]


class Order(NamedTuple):
    """`overruled` has the children that do not come first, and whether the parent feeds each."""

    steps: dict[DatasetKey, int]
    cycles: list[list[DatasetKey]]
    overruled: dict[Pair, bool]


def _flow(lineage: Lineage, keys: Collection[DatasetKey]) -> "nx.DiGraph[DatasetKey]":
    graph: nx.DiGraph[DatasetKey] = nx.DiGraph()
    graph.add_nodes_from(sorted(keys))
    feeds = (feed[:2] for key in graph for feed in lineage.out[key] if feed.target in graph)
    graph.add_edges_from(sorted(feeds))
    return graph


def flow_groups(lineage: Lineage, keys: Collection[DatasetKey]) -> list[list[DatasetKey]]:
    """Sources first. Those that feed each other are one group, in the order given."""
    groups = nx.condensation(_flow(lineage, keys))
    position = {key: number for number, key in enumerate(keys)}
    members = (groups.nodes[each]["members"] for each in nx.topological_sort(groups))
    return [sorted(own, key=position.__getitem__) for own in members]


def safe_order(
    lineage: Lineage,
    keys: Collection[DatasetKey],
    acted_on: Collection[DatasetKey],
    children: Iterable[Pair],
) -> Order:
    """A view takes no step, but hands the order on."""
    flow = _flow(lineage, keys)
    groups = nx.condensation(flow)
    group_of, overruled = groups.graph["mapping"], {}
    for child, parent in children:
        one, other = group_of[child], group_of[parent]
        if nx.has_path(groups, other, one):
            overruled[child, parent] = nx.has_path(flow, parent, child)
        else:
            groups.add_edge(one, other)
    done: dict[int, int] = {}
    for group in nx.topological_sort(groups):
        takes_step = any(key in acted_on for key in groups.nodes[group]["members"])
        done[group] = max(map(done.__getitem__, groups.pred[group]), default=0) + takes_step
    members = (sorted(groups.nodes[group]["members"]) for group in groups)
    steps = {key: done[group_of[key]] for key in acted_on}
    return Order(steps, [own for own in members if len(own) > 1], overruled)
