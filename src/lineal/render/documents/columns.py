"""Shares a page's width among a table's columns."""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil
from statistics import fmean

from rich.cells import cell_len

from lineal.render.documents.folding import breadth, pieces
from lineal.render.documents.parts import Cell, Table

# In points, at the size of a table's text.
_LETTER, _PADDING, _BOLD = 4.32, 9, 1.1
_SHORT, _LONGEST_UNBROKEN, _LONGEST_LINE = 16, 24, 110


def without_blanks(table: Table) -> Table:
    """Columns that are empty throughout are left out, and short rows are filled."""
    count = len(table.headings)
    rows = [[*row, *[Cell("")] * (count - len(row))] for row in table.rows]
    kept = [n for n in range(count) if any(row[n].text for row in rows)] or range(count)
    return Table([table.headings[n] for n in kept], [[row[n] for n in kept] for row in rows])


def widths(table: Table, page: float) -> list[float]:
    """Each gets room for its longest word, and the rest goes by how much it holds."""
    columns = list(zip([Cell(each) for each in table.headings], *table.rows, strict=True))
    least = [
        max([_word(head) * _BOLD, *map(_unbroken, rest)]) + _PADDING for head, *rest in columns
    ]
    if sum(least) >= page:
        return _shared(page, [(0, 1, width) for width in least])
    most = [max(low, max(map(_whole, c)) + _PADDING) for low, c in zip(least, columns, strict=True)]
    if sum(most) <= page:
        return [width * page / sum(most) for width in most]
    weights = [fmean(len(cell.text) + 1 for cell in column) ** 0.6 for column in columns]
    return _shared(page, list(zip(least, weights, most, strict=True)))


def measure_of(cell: Cell) -> Callable[[str], float]:
    return cell_len if cell.tone == "code" else breadth


def letters_in(width: float) -> int:
    return max(int((width - _PADDING) / _LETTER + 0.01), 2)


def _shared(page: float, columns: list[tuple[float, float, float]]) -> list[float]:
    """Each is given as its least width, its weight and its greatest width."""

    def scaled(hundredths: int) -> list[float]:
        return [min(max(weight * hundredths / 100, low), high) for low, weight, high in columns]

    return scaled(bisect_left(range(int(page * 100)), page, key=lambda scale: sum(scaled(scale))))


def _unbroken(cell: Cell) -> float:
    """A short text, such as a time, stays on one line."""
    return whole if (whole := _whole(cell)) <= _SHORT * _LETTER else _word(cell)


def _word(cell: Cell) -> float:
    measure = measure_of(cell)
    parts = pieces(cell.text[:300], _LONGEST_UNBROKEN, measure)
    return ceil(max((measure(part.rstrip()) for part in parts), default=0)) * _LETTER


def _whole(cell: Cell) -> float:
    letters = max(map(measure_of(cell), cell.text[:300].split("\n")))
    return min(ceil(letters), _LONGEST_LINE) * _LETTER
