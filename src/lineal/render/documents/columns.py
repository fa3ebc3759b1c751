"""Shares a page's width among a table's columns."""

from collections.abc import Callable
from math import ceil

from rich.cells import cell_len

from lineal.render.documents.folding import breadth, pieces
from lineal.render.documents.parts import Cell, Table

# In points, at the size of a table's text. For words it is a generous mean.
_LETTER, _PADDING = 4.32, 9
_SHORT, _LONGEST_UNBROKEN, _LONGEST_LINE = 16, 24, 70


def without_blanks(table: Table) -> Table:
    """Columns that are empty throughout are left out, and short rows are filled."""
    count = len(table.headings)
    rows = [[*row, *[Cell("")] * (count - len(row))] for row in table.rows]
    kept = [n for n in range(count) if any(row[n].text for row in rows)] or range(count)
    return Table([table.headings[n] for n in kept], [[row[n] for n in kept] for row in rows])


def widths(table: Table, page: float) -> list[float]:
    """Each gets room for its longest word, and the rest goes where it saves most lines."""
    columns = list(zip([Cell(each) for each in table.headings], *table.rows, strict=True))
    least = [max([_word(head), *map(_unbroken, rest)]) + _PADDING for head, *rest in columns]
    if sum(least) >= page:
        return _capped(least, page)
    most = [max(map(_whole, column)) + _PADDING for column in columns]
    wishes = [max(high - low, 0) for low, high in zip(least, most, strict=True)]
    if sum(least) + sum(wishes) <= page:
        return [width * page / sum(most) for width in most]
    shares = _capped(wishes, page - sum(least), soft=True)
    return [low + share for low, share in zip(least, shares, strict=True)]


def measure_of(cell: Cell) -> Callable[[str], float]:
    return cell_len if cell.tone == "code" else breadth


def letters_in(width: float) -> int:
    return max(int((width - _PADDING) / _LETTER + 0.01), 2)


def _capped(wishes: list[float], room: float, soft: bool = False) -> list[float]:
    """Small wishes are met first. `soft` lets the larger of the others have more."""
    given = [0.0] * len(wishes)
    waiting = sorted(range(len(wishes)), key=wishes.__getitem__)
    weights = [wish**0.5 if soft else 1 for wish in wishes]
    for place, index in enumerate(waiting):
        fair = room * weights[index] / (sum(weights[each] for each in waiting[place:]) or 1)
        given[index] = min(wishes[index], fair)
        room -= given[index]
    return given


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
