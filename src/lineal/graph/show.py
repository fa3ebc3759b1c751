"""Everything that is known about one dataset or column."""

from dataclasses import dataclass, field

from lineal.graph.document import NodeRecord, node_record
from lineal.graph.lookup import find
from lineal.graph.records import ColumnRecord, EdgeRecord, Namer, ProblemRecord, column_record
from lineal.graph.runs import RunRecord, latest_writes
from lineal.graph.tags.carrying import ColumnTags, by_column, tags_on
from lineal.graph.walk import Edge
from lineal.model.datasets import Authority
from lineal.model.edges import Rejection
from lineal.store.snapshot import Snapshot

_RECENT_RUNS = 5


@dataclass(slots=True)
class Definer:
    source: str
    file: str | None
    line: int | None


@dataclass(slots=True)
class LinkedName:
    namespace: str
    name: str
    reason: str


@dataclass(slots=True)
class WrongEdge:
    source: str
    source_column: str | None
    target: str
    target_column: str | None
    reason: str | None


@dataclass(slots=True)
class Details:
    """`upstream` and `downstream` are the column's edges if one was named, else the dataset's.

    `runs` are the newest that wrote the dataset, or tried to. `tags` are those of the dataset
    and its columns, or of the column, the inherited among them.
    """

    dataset: NodeRecord
    column: ColumnRecord | None
    upstream: list[EdgeRecord]
    downstream: list[EdgeRecord]
    rejected: list[WrongEdge]
    defined_in: list[Definer]
    linked_names: list[LinkedName]
    tests: list[str]
    jobs: list[str]
    problems: list[ProblemRecord]
    runs: list[RunRecord]
    tags: list[ColumnTags] = field(default_factory=list)


def show(snapshot: Snapshot, name: str, *, steps: bool = False) -> Details:
    """A dataset or column with its direct neighbours, tests and problems."""
    dataset, column, _ = find(snapshot, name)
    key = dataset.key
    inputs, outputs = (
        snapshot.dataset_edges("target", [key]),
        snapshot.dataset_edges("source", [key]),
    )
    rejected = [r for r in snapshot.rejections() if key in (r.source, r.target)]
    neighbours = {edge.source for edge in inputs} | {edge.target for edge in outputs}
    sides: tuple[list[Edge], list[Edge]] = ([*inputs], [*outputs])
    if column is not None:
        own = [(key, column.key)]
        sides = (
            [*snapshot.edges_of_columns("target", own)],
            [*snapshot.edges_of_columns("source", own)],
        )
    with_columns = {end for each in rejected for end in (each.source, each.target)}
    if column is not None:
        neighbours = {end for side in sides for edge in side for end in (edge.source, edge.target)}
    near = snapshot.datasets({key, *neighbours}, columns=column is not None)
    namer = Namer(near | snapshot.datasets(with_columns, columns=True), snapshot.sources())
    upstream, downstream = (
        sorted((namer.edge(e, steps) for e in side), key=_edge_order) for side in sides
    )
    uses = [use for use in snapshot.uses([key]) if column is None or use.column == column.key]
    node = node_record(
        dataset,
        {e.source.uuid for e in inputs},
        {e.target.uuid for e in outputs},
        snapshot.node_types(),
    )
    return Details(
        dataset=node,
        column=column_record(column) if column else None,
        upstream=upstream,
        downstream=downstream,
        rejected=[_wrong_edge(namer, each) for each in rejected],
        defined_in=[
            Definer(origin.source, namer.file(claim.file, origin), claim.line or None)
            for _, origin, claim in snapshot.claims([key])
            if claim.authority > Authority.REFERENCE
        ],
        linked_names=[LinkedName(*link.name, link.reason) for link in snapshot.links(key)],
        tests=sorted({use.name for use in uses if use.user == "test"}),
        jobs=sorted({use.name for use in uses if use.user == "job"}),
        problems=namer.problems(snapshot.problems([key])),
        runs=latest_writes(snapshot, dataset, _RECENT_RUNS),
        tags=by_column(tags_on(snapshot, [key]), dataset, column),
    )


def _wrong_edge(namer: Namer, wrong: Rejection) -> WrongEdge:
    source = namer.dataset(wrong.source), namer.column(wrong.source, wrong.source_column)
    target = namer.dataset(wrong.target), namer.column(wrong.target, wrong.target_column)
    return WrongEdge(*source, *target, wrong.reason or None)


def _edge_order(edge: EdgeRecord) -> tuple[str, ...]:
    return (
        edge.source,
        edge.target,
        edge.source_column or "",
        edge.target_column or "",
        edge.subtype or "",
        edge.origin or "",
        edge.job or "",
        f"{edge.line or 0:9} {edge.column or 0:9} {edge.expression}",
    )
