"""A diagram as SVG, which needs no Graphviz."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import accumulate, pairwise

from rich.cells import cell_len

from lineal.render.documents.folding import folded
from lineal.render.documents.layout import BOX_WIDTH, Layout, Route, laid_out
from lineal.render.documents.parts import Box, Diagram

# Every letter of this font has one width, and Typst brings it along.
_FONT = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
_LINE, _PADDING, _GAP, _HEAD = 13, 6, 34, 7
_LABEL_LETTERS, _DETAIL_LETTERS = 24, 28
_ARROW_COLOUR = "#566070"
_COLOURS = {
    "good": ("#edf7f0", "#1c6b3a"),
    "warn": ("#fdf6e5", "#8a5a00"),
    "bad": ("#fcefee", "#a8231b"),
    "dim": ("#ffffff", "#9aa3b0"),
    "code": ("#e4ecf8", "#1b365d"),
}
_PLAIN = "#f4f6f9", "#566070"


@dataclass(slots=True)
class Drawing:
    """`note` says what was left out."""

    svg: str
    note: str


def drawn(diagram: Diagram) -> Drawing:
    layout = laid_out(diagram)
    heights = [max(len(_lines(box)) for box in row) * _LINE + 2 * _PADDING for row in layout.rows]
    tops = list(accumulate((height + _GAP for height in heights), initial=2))
    bands = [(top, top + height) for top, height in zip(tops, heights, strict=False)]
    routes = sorted(layout.routes, key=lambda route: not route.arrow.dashed)
    shapes = [_arrow(route, layout, bands) for route in routes]
    for number, row in enumerate(layout.rows):
        for box in row:
            shapes += _box(box, layout.middles[number, box.id], *bands[number])
    width, height = round(layout.width), bands[-1][1] + 2 if bands else 1
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" role="img" aria-label="Lineage diagram" font-family="{_FONT}" '
        f'text-anchor="middle">{"".join(shapes)}</svg>'
    )
    count = sum(map(len, layout.rows))
    note = (
        f"The diagram is cut to stay legible: it shows the nearest {count:,} of "
        f"{count + layout.left_out:,} places."
    )
    return Drawing(svg, note if layout.left_out else "")


def _lines(box: Box) -> list[tuple[str, bool]]:
    """A long name loses its beginning, which says least, and a long detail its end."""
    label, detail = folded(box.label, _LABEL_LETTERS), folded(box.detail, _DETAIL_LETTERS)
    if len(label) > 3:
        label = [f"…{label[-3][cell_len(label[-3]) >= _LABEL_LETTERS :]}", *label[-2:]]
    if len(detail) > 2:
        detail = [detail[0], f"{detail[1][: _DETAIL_LETTERS - 1]}…"]
    return [*((line, True) for line in label), *((line, False) for line in detail)]


def _box(box: Box, middle: float, top: int, bottom: int) -> Iterator[str]:
    fill, stroke = _COLOURS.get(box.tone, _PLAIN)
    yield (
        f'<rect x="{middle - BOX_WIDTH / 2:.1f}" y="{top}" width="{BOX_WIDTH}" '
        f'height="{bottom - top}" rx="3" fill="{fill}" stroke="{stroke}"/>'
    )
    lines = _lines(box)
    first = (top + bottom - len(lines) * _LINE) / 2 + 10
    for number, (line, is_label) in enumerate(lines):
        size, colour = (10.5, "#14181f") if is_label else (9, "#4a5362")
        yield (
            f'<text x="{middle:.1f}" y="{first + number * _LINE}" font-size="{size}" '
            f'fill="{colour}">{escape(line)}</text>'
        )


def _arrow(route: Route, layout: Layout, bands: list[tuple[int, int]]) -> str:
    xs = [layout.middles[slot] for slot in route.slots]
    # Arrows meet a box on the side that they come from, so that their heads stay apart.
    xs[-1] += max(min((xs[-2] - xs[-1]) / 5, BOX_WIDTH * 0.4), -BOX_WIDTH * 0.4)
    if route.backwards:
        xs = [xs[0] + 3 * _HEAD, *xs[1:-1], xs[-1] + 3 * _HEAD]
    rows = [bands[row] for row, _ in route.slots]
    path = f"M{xs[0]:.1f} {rows[0][1]}"
    for (x, (_, leaves)), (to, (arrives, _)) in pairwise(zip(xs, rows, strict=True)):
        bend = (leaves + arrives - _HEAD) / 2
        path += f"V{leaves}C{x:.1f} {bend} {to:.1f} {bend} {to:.1f} {arrives - _HEAD}V{arrives}"
    x, y, rise = (xs[0], rows[0][1], _HEAD) if route.backwards else (xs[-1], rows[-1][0], -_HEAD)
    dashes = ' stroke-dasharray="4 3"' if route.arrow.dashed else ""
    return (
        f'<path d="{path}" fill="none" stroke="{_ARROW_COLOUR}"{dashes}/>'
        f'<path d="M{x:.1f} {y}l-3.5 {rise}h7z" fill="{_ARROW_COLOUR}"/>'
    )
