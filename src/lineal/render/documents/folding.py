"""Where a long name may break."""

import re
from collections.abc import Callable

from rich.cells import cell_len, chop_cells

_PARTS = re.compile(
    r"""
    (?: (?<=[./,=\s]) | (?<=\w\() | (?<=[-:])(?!\d) )  # but not within a date or a time
    (?=[^./:,=\s-])
    (?! (?<=\.)[a-z]{2,3}\b(?!\.) )  # and the ending of a file or an address stays with its name
    """,
    re.VERBOSE,
)
_SMALLER_PARTS = re.compile(r"(?<=_)(?=[^_])")


def breadth(text: str) -> float:
    """In mean letters of a font whose letters differ in width."""
    capitals, narrow = sum(map(str.isupper, text)), sum(map(text.count, "fijlrt .,:;/()-"))
    return cell_len(text) + 0.4 * (capitals - narrow) + 0.6 * sum(map(text.count, "MWmw@%"))


def pieces(text: str, width: int, measure: Callable[[str], float] = cell_len) -> list[str]:
    """Cut after dots and the like; after underscores, and then anywhere, where that must be."""
    return [
        piece
        for part in _PARTS.split(text)
        for smaller in (_SMALLER_PARTS.split(part) if measure(part) > width else [part])
        for piece in (chop_cells(smaller, 2) if measure(smaller.rstrip()) > width else [smaller])
    ]


def folded(text: str, width: int) -> list[str]:
    lines = [""]
    for piece in pieces(" ".join(text.split()), width):
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]
