"""The graph document for a terminal: each dataset, with where its columns come from."""

from collections import defaultdict
from collections.abc import Iterator

from rich.console import RenderableType

from lineal.graph.document import Graph, NodeRecord
from lineal.graph.records import EdgeRecord
from lineal.model.phrases import counted
from lineal.render import pieces
from lineal.render.pieces import BLANK, heading, name, place, text


def graph_lines(graph: Graph) -> Iterator[RenderableType]:
    edges: dict[str, list[EdgeRecord]] = defaultdict(list)
    for edge in graph.edges:
        edges[edge.target_id].append(edge)
    tables = defaultdict(list)
    for table in graph.tables:
        tables[table.target_id].append(table)
    computed = [
        n for n in graph.nodes if n.id in tables or any(c.lineage != "source" for c in n.columns)
    ]
    for index, node in enumerate(computed):
        yield from [BLANK] if index else []
        yield text(name(node.name), (f"  {node.kind}{', partial' if node.partial else ''}", "dim"))
        yield from _columns(node, edges[node.id])
        traced = {edge.source_id for edge in edges[node.id]}
        for table in tables[node.id]:
            if table.source_id not in traced or table.columns == "unknown":
                remark = f"{table.learnt}, columns {table.columns}  {place(table.file, table.line)}"
                yield text(
                    ("  table lineage ← ", "dim"), name(table.source), (f"  {remark}", "dim")
                )
    if not computed:
        yield text(f"No lineage among {counted(len(graph.nodes), 'dataset')}.")
    if graph.jobs:
        yield from heading("Jobs", len(graph.jobs))
    for job in graph.jobs:
        yield text((f"  {job.name}", "bold"), (f"  {job.kind}  {place(job.file, job.line)}", "dim"))
        for verb, names in (("reads", job.inputs), ("writes", job.outputs), ("calls", job.calls)):
            yield from [text((f"    {verb} ", "dim"), ", ".join(names))] if names else []
    yield from pieces.problem_lines(graph.problems)


def _columns(node: NodeRecord, edges: list[EdgeRecord]) -> Iterator[RenderableType]:
    into: dict[str | None, list[EdgeRecord]] = {
        c.name: [] for c in node.columns if c.lineage != "source"
    }
    for edge in edges:
        into.setdefault(edge.target_column, []).append(edge)
    lineage: dict[str | None, str] = {column.name: column.lineage for column in node.columns}
    for column, own in into.items():
        remark = lineage.get(column, "derived")
        yield text(
            (f"  {column}", "bold") if column else ("  (rows)", "yellow"),
            (f"  {remark}", "dim") if remark != "derived" else None,
        )
        for edge in own:
            yield text(
                ("    ← ", "dim"),
                name(edge.source, edge.source_column),
                "  ",
                pieces.evidence(edge),
            )
            yield from (text("    ", step) for step in pieces.steps(edge))
