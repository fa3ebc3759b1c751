"""The graph as SVG, PNG or PDF, laid out by Graphviz."""

import re
import subprocess
import sys
from importlib.util import find_spec

from lineal.graph.document import Graph
from lineal.model.errors import LinealError, missing_extra
from lineal.render.formats import arrows
from lineal.render.picture_source import FONT, picture_source

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
MAX_DATASETS = 3_000
MAX_ARROWS = 10_000
_PATIENCE_SECONDS = 120
_PNG_SIDE, _PNG_PIXELS = 32_000, 150_000_000
_SHARP_DPI, _LEGIBLE_DPI = 144, 72
# Readers of PDF take pages of up to 200 inches.
_PDF_INCHES = 199
_PADDING_POINTS = 60
_SMALLER = "Choose a part with selectors, such as +orders, or use --format html."
_LIBRARIES = "Install the system library that it names; docs/questions.md lists them."
# Graphviz is not thread-safe, cannot be interrupted and prints warnings, so it runs apart.
_DRAW = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
graph.graph_attr.update(each.split("=") for each in sys.argv[3:])
sys.stdout.buffer.write(graph.draw(prog=sys.argv[1], format=sys.argv[2]))
"""


def to_picture(graph: Graph, format: str = "svg", *, columns: bool = False) -> bytes:
    """`format` is svg, png or pdf. A dashed arrow decides rows and carries no value."""
    if format not in MEDIA_TYPES:
        raise LinealError(f"{format!r} is no picture format.", "Use svg, png or pdf.")
    if find_spec("pygraphviz") is None:
        raise missing_extra(f"Exporting {format.upper()}", "pictures")
    drawn = list(arrows(graph, columns, ":"))
    if len(graph.nodes) > MAX_DATASETS or len(drawn) > MAX_ARROWS:
        raise LinealError(
            f"{len(graph.nodes):,} datasets with {len(drawn):,} arrows are too many for a picture,"
            f" which takes {MAX_DATASETS:,} and {MAX_ARROWS:,}.",
            _SMALLER,
        )
    source = picture_source(graph, drawn, columns).encode()
    if format == "svg":
        # The titles are Graphviz's own names for things, which a browser would show as tips.
        return re.sub(rb"<title>.*?</title>\n|<!--.*?-->\n", b"", _draw(source, "dot", "svg"))
    if not _has_font():
        hint = "Install one, such as Debian's fonts-dejavu-core, or use --format svg."
        raise LinealError(f"{format.upper()} needs a font, and this system has none.", hint)
    if format == "pdf":
        return _draw(source, "dot", "pdf", f"size={_PDF_INCHES},{_PDF_INCHES}")
    placed = _draw(source, "dot", "dot")
    return _draw(placed, "nop2", "png", f"dpi={_png_dpi(placed)}")


def _has_font() -> bool:
    """Without one Graphviz draws boxes for letters, and does not fail."""
    return b"/FontFile" in _draw(f'digraph {{ a [fontname="{FONT}"] }}'.encode(), "dot", "pdf")


def _png_dpi(placed: bytes) -> int:
    box = re.search(rb'bb="0,0,([^,"]+),([^,"]+)"', placed)
    width, height = ((float(box[n] if box else 0) + _PADDING_POINTS) / 72 for n in (1, 2))
    dpi = min(_SHARP_DPI, _PNG_SIDE / max(width, height), (_PNG_PIXELS / width / height) ** 0.5)
    if dpi < _LEGIBLE_DPI:
        size = f"{width * _LEGIBLE_DPI:,.0f} by {height * _LEGIBLE_DPI:,.0f}"
        hint = "Choose a part with selectors, or use --format svg, pdf or html."
        raise LinealError(f"This graph is too large for PNG: it needs {size} pixels.", hint)
    return int(dpi)


def _draw(source: bytes, layout: str, format: str, *settings: str) -> bytes:
    command = [sys.executable, "-P", "-c", _DRAW, layout, format, *settings]
    try:
        done = subprocess.run(command, input=source, capture_output=True, timeout=_PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        message = f"This graph is too large to lay out in {_PATIENCE_SECONDS} seconds."
        raise LinealError(message, _SMALLER) from None
    if done.returncode or not done.stdout:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        hint = _LIBRARIES if said.startswith("ImportError") else _SMALLER
        raise LinealError(f"Graphviz could not draw this graph: {said or 'it crashed'}", hint)
    return done.stdout
