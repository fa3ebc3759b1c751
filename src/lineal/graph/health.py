"""The shape of the graph, and how much of it is resolved."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lineal.graph.lookup import find
from lineal.graph.records import Namer, ProblemRecord
from lineal.model.datasets import Derivation
from lineal.store.search_index import Flag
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


@dataclass(slots=True)
class ColumnCoverage:
    """`complete` is the share of computed columns that are derived or constant, from 0 to 1.

    A partial dataset may also have columns that are not known at all, and so not counted.
    """

    source: int
    derived: int
    constant: int
    unresolved: int
    complete: float
    partial_datasets: int


@dataclass(slots=True)
class Problems:
    problems: list[ProblemRecord]
    columns: ColumnCoverage
    partial: list[str]
    stale: list[str]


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


def coverage(snapshot: Snapshot) -> ColumnCoverage:
    counts = snapshot.derivation_counts()
    derived, constant, unresolved = (
        counts[each] for each in (Derivation.DERIVED, Derivation.CONSTANT, Derivation.UNRESOLVED)
    )
    computed = derived + constant + unresolved
    complete = (derived + constant) / computed if computed else 1.0
    return ColumnCoverage(
        counts[Derivation.SOURCE], derived, constant, unresolved, complete, snapshot.partial_count()
    )


def problems(snapshot: Snapshot, name: str | None = None) -> Problems:
    """What is unresolved, in all or for one dataset, and the share of complete columns."""
    keys = [find(snapshot, name).dataset.key] if name else None
    found = snapshot.problems(keys)
    named = snapshot.datasets(keys or {each.dataset for each in found if each.dataset})
    partial = named.values() if keys else snapshot.partial_datasets()
    stale = named.values() if keys else snapshot.flagged(Flag.STALE)
    return Problems(
        problems=Namer(named, snapshot.sources()).problems(found),
        columns=coverage(snapshot),
        partial=sorted(dataset.name for dataset in partial if dataset.partial),
        stale=sorted(dataset.name for dataset in stale if dataset.stale),
    )
