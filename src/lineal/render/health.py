"""The graph's health, its coverage and its problems for a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import RenderableType

from lineal.model.phrases import counted
from lineal.render import pieces
from lineal.render.pieces import BLANK, Lines, heading, name, name_lines, text

if TYPE_CHECKING:
    from lineal.graph.health import Health
    from lineal.graph.problems import ColumnCoverage, Problems


def health_lines(health: Health) -> Lines:
    datasets = counted(health.datasets, "dataset")
    dependencies = counted(health.dependencies, "dependency", "dependencies")
    yield text((f"{datasets}, {dependencies}", "bold"))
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
    yield from name_lines("Partly resolved", found.partial)
    yield from name_lines("Kept from an earlier scan", found.stale)
