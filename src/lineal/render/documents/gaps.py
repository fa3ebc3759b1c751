"""The section that ends every report."""

from collections.abc import Sequence

from lineal.governance.gaps import Gap
from lineal.render.documents.parts import Cell, Section, listing
from lineal.render.pieces import place


def gaps_section(gaps: Sequence[Gap]) -> Section:
    rows = [
        (
            Cell("On the path", "warn") if gap.on_path else Cell("Elsewhere", "dim"),
            place(gap.file, gap.line) or gap.dataset,
            gap.message,
            gap.hint,
        )
        for gap in gaps
    ]
    unseen = "Systems that were never scanned, and copies made by hand, are unknown to Lineal."
    return listing(
        "Gaps",
        ("Position", "Where", "What is not known", "Next step"),
        rows,
        f"No unresolved lineage was found. {unseen}",
        f"Each of these could hide more. {unseen}",
    )
