"""One dataset or column for a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.render import pieces
from lineal.render.pieces import Lines, heading, name, name_lines, place, table, text
from lineal.render.runs import runs_table
from lineal.render.tags import carried_words

if TYPE_CHECKING:
    from lineal.graph.records import EdgeRecord
    from lineal.graph.show import Details


def details_lines(details: Details) -> Lines:
    node, column = details.dataset, details.column
    marks = ", ".join(filter(None, (node.kind, "partial" * node.partial, "stale" * node.stale)))
    yield text(
        node.icon and f"{node.icon} ",
        name(node.name, column.name if column else None),
        (f"  {marks}", "dim"),
    )
    subject = column or node
    carried = {each.column: "; ".join(map(carried_words, each.tags)) for each in details.tags}
    facts = {
        "description": subject.description,
        "type": column and column.type,
        "lineage": column and column.lineage,
        "owners": ", ".join(node.owners),
        "tags": carried.get(column.name if column else None),
        **{key.replace("_", " "): _plain(value) for key, value in subject.attributes.items()},
        "also called": ", ".join(node.aliases),
        "defined in": ", ".join(
            f"{place(d.file, d.line)} (source {d.source})".strip() for d in details.defined_in
        ),
        "linked with": "; ".join(
            f"{n.name} in {n.namespace}: {n.reason}" for n in details.linked_names
        ),
        "namespace": node.namespace,
        "platform": node.platform,
        "id": node.id,
    }
    yield table(
        ["", ""], [(text((key, "dim")), str(value)) for key, value in facts.items() if value]
    )
    if column is None and node.columns:
        yield from heading("Columns", len(node.columns))
        rows = [
            (
                text((c.name, "bold")),
                c.type,
                c.lineage,
                carried.get(c.name),
                c.description,
                _plain(c.attributes),
            )
            for c in node.columns
        ]
        yield table(["name", "type", "lineage", "tags", "description", "notes"], rows)
    yield from _neighbours("Upstream", details.upstream, upstream=True)
    yield from _neighbours("Downstream", details.downstream, upstream=False)
    if details.rejected:
        yield from heading("Marked as wrong", len(details.rejected))
        for edge in details.rejected:
            yield text(
                "  ",
                name(edge.source, edge.source_column),
                " → ",
                name(edge.target, edge.target_column),
                edge.reason and f"  {edge.reason}",
            )
    for title, names in (("Tests", details.tests), ("Jobs", details.jobs)):
        yield from name_lines(title, names)
    if details.runs:
        yield from heading("Latest runs")
        yield runs_table(details.runs)
    yield from pieces.problem_lines(details.problems)


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_plain(item)}" for key, item in value.items())
    return ", ".join(map(_plain, value)) if isinstance(value, list) else str(value)


def _neighbours(title: str, edges: list[EdgeRecord], upstream: bool) -> Lines:
    edges = pieces.without_repeats(edges)
    if edges:
        yield from heading(title, len(edges))
    for edge in edges:
        other = (
            name(edge.source, edge.source_column)
            if upstream
            else name(edge.target, edge.target_column)
        )
        yield text("  ", other, "  ", pieces.evidence(edge))
        yield from (text("  ", step) for step in pieces.steps(edge))
