"""The shape of the graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lineal.store.snapshot import Snapshot

if TYPE_CHECKING:
    import networkx as nx


@dataclass(slots=True)
class Degree:
    name: str
    count: int


@dataclass(slots=True)
class Health:
    """An orphan has no neighbour. A cycle is the datasets that all reach each other."""

    datasets: int
    dependencies: int
    fan_in: list[Degree]
    fan_out: list[Degree]
    long_chains: list[list[str]]
    orphans: list[str]
    cycles: list[list[str]]


def health(snapshot: Snapshot, *, top: int = 10) -> Health:
    """Fan-in, fan-out, the longest chains, orphans and cycles."""
    import networkx as nx

    datasets = sorted(snapshot.datasets().values(), key=lambda dataset: dataset.key)
    numbers = {dataset.key: number for number, dataset in enumerate(datasets)}
    names = [dataset.name for dataset in datasets]
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(numbers.values())
    graph.add_edges_from(
        sorted((numbers[e.source], numbers[e.target]) for e in snapshot.dataset_edges())
    )
    cycles = (group for group in nx.strongly_connected_components(graph) if len(group) > 1)

    def largest(degrees: Iterable[tuple[int, int]]) -> list[Degree]:
        ranked = sorted(degrees, key=lambda pair: -pair[1])[:top]
        return [Degree(names[node], count) for node, count in ranked if count]

    return Health(
        datasets=len(datasets),
        dependencies=graph.number_of_edges(),
        fan_in=largest(graph.in_degree()),
        fan_out=largest(graph.out_degree()),
        long_chains=[
            [names[node] for node in chain] for chain in _longest_chains(graph, min(top, 5))
        ],
        orphans=sorted(names[node] for node in nx.isolates(graph)),
        cycles=sorted(sorted(names[node] for node in group) for group in cycles),
    )


def _longest_chains(graph: "nx.DiGraph[int]", count: int) -> list[list[int]]:
    """The longest way to each of the deepest ends. A cycle counts as one step."""
    import networkx as nx

    acyclic = nx.condensation(graph)
    length: dict[int, int] = {}
    before: dict[int, int | None] = {}
    for node in nx.topological_sort(acyclic):
        parent = before[node] = max(
            acyclic.predecessors(node), key=length.__getitem__, default=None
        )
        length[node] = 1 if parent is None else length[parent] + 1
    ends = [node for node in acyclic if not acyclic.out_degree(node) and length[node] > 2]
    chains = []
    for end in sorted(ends, key=lambda node: -length[node])[:count]:
        chain: list[int] = []
        step: int | None = end
        while step is not None:
            chain.append(min(acyclic.nodes[step]["members"]))
            step = before[step]
        chains.append(chain[::-1])
    return chains
