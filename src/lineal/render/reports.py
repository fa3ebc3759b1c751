"""The other results for a terminal."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from lineal.render import pieces
from lineal.render.pieces import BLANK, counted, heading, name, place, table, text
from lineal.render.runs import runs_table
from lineal.render.tags import carried_words

if TYPE_CHECKING:
    from lineal.graph.health import ColumnCoverage, Health, Problems
    from lineal.graph.merges import Merges
    from lineal.graph.records import EdgeRecord
    from lineal.graph.revisions import Revisions
    from lineal.graph.search import SearchResults
    from lineal.graph.show import Details

Lines = Iterator[RenderableType]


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
        yield from _names(title, names)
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


def _names(title: str, names: list[str]) -> Lines:
    if names:
        yield from heading(title, len(names))
    yield from (text(f"  {each}") for each in names)


def search_lines(found: SearchResults) -> Lines:
    if not found.results:
        yield text("Nothing matches.", " Did you mean:" if found.suggestions else "")
        yield from (text("  ", name(each)) for each in found.suggestions)
    for hit in found.results:
        tags = " ".join(f"#{tag}" for tag in hit.tags)
        marks = ", ".join(hit.marks)
        yield text(
            name(hit.name, hit.column),
            (f"  {hit.kind}", "dim"),
            marks and (f"  {marks}", "red" if "deprecated" in hit.marks else "green"),
            tags and (f"  {tags}", "magenta"),
            hit.description and f"  {hit.description}",
        )
    if found.more:
        left = found.total - len(found.results)
        yield text((f"… and at least {left:,} more: add a word, or raise --limit.", "dim"))
    else:
        yield from pieces.more(found.total - len(found.results))


def health_lines(health: Health) -> Lines:
    yield text(
        (f"{counted(health.datasets, 'dataset')}, {health.dependencies:,} dependencies", "bold")
    )
    for title, degrees in (
        ("Fan-in: reads the most", health.fan_in),
        ("Fan-out: read by the most", health.fan_out),
    ):
        if degrees:
            yield from heading(title)
            yield from (text(f"  {degree.count:>4}  ", name(degree.name)) for degree in degrees)
    if health.long_chains:
        yield from heading("Longest chains")
        yield from (text(f"  {len(chain):>4}  ", " → ".join(chain)) for chain in health.long_chains)
    yield from heading("Orphans", len(health.orphans))
    yield from (text("  ", name(orphan)) for orphan in health.orphans)
    yield from heading("Cycles", len(health.cycles))
    yield from (text("  ", " ⇄ ".join(cycle)) for cycle in health.cycles)


def coverage_line(columns: ColumnCoverage) -> RenderableType:
    # Rounded down, so that one unresolved column among thousands never reads as 100%.
    share = f"{int(columns.complete * 1000) / 10:g}%"
    counts = f"{columns.derived:,} derived, {columns.constant:,} constant"
    counts += f", {columns.unresolved:,} unresolved; {columns.source:,} in sources"
    partial = columns.partial_datasets
    return text(
        (share, "bold yellow" if columns.unresolved or partial else "bold green"),
        " of computed columns have complete lineage",
        (f" ({counts})", "dim"),
        f"; {counted(partial, 'dataset')} only partly resolved." if partial else ".",
    )


def problems_lines(found: Problems) -> Lines:
    yield coverage_line(found.columns)
    yield from (
        pieces.problem_lines(found.problems) if found.problems else (BLANK, text("No problems."))
    )
    yield from _names("Partly resolved", found.partial)
    yield from _names("Kept from an earlier scan", found.stale)


def merges_lines(found: Merges) -> Lines:
    for title, merges in (("Suggested", found.suggested), ("Merged", found.merged)):
        yield from heading(title, len(merges))
        for each in merges:
            yield text("  ", name(each.name), " → ", name(each.into), (f"  {each.reason}", "dim"))
    if found.namespaces:
        yield from heading("Mapped namespaces", len(found.namespaces))
        rows = [(n.namespace, n.to, n.database, n.default_schema) for n in found.namespaces]
        yield table(["namespace", "means", "database", "schema"], rows)
    if found.suggested:
        names = shlex.join((found.suggested[0].name, found.suggested[0].into))
        yield from (BLANK, text(("Accept one: ", "dim"), f"lineal merge {names}"))
        yield text(("Dismiss it: ", "dim"), f"lineal unmerge {names}")


def revisions_lines(found: Revisions) -> Lines:
    rows = [
        (str(r.revision), pieces.exact_moment(r.learnt), r.actor, r.summary)
        for r in found.revisions
    ]
    yield table(["revision", "when", "who", "what"], rows)
    yield from pieces.more(found.total - len(found.revisions))
