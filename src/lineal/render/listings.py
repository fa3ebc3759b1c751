"""Search results, merges and revisions for a terminal."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from lineal.render import pieces
from lineal.render.pieces import BLANK, Lines, heading, name, table, text

if TYPE_CHECKING:
    from lineal.graph.merges import Merges
    from lineal.graph.revisions import Revisions
    from lineal.graph.search import SearchResults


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
