"""The graph in Graphviz's language, styled like the web app."""

import html
import re

from lineal.graph.document import Graph, NodeRecord

FONT = "Helvetica,Arial,sans-serif"
_TEXT, _MUTED, _LINE, _WIRE = "#171a21", "#596275", "#c6ccd7", "#8f98a9"
_PURPLE, _YELLOW = "#8438c9", "#8a5c00"
_COLOURS = {
    "table": "#1f62d6",
    "view": "#0b7280",
    "file": "#ad4c0a",
    "stream": "#b92a76",
    **dict.fromkeys(("model", "feature_set"), "#15743c"),
    "alert": "#c22a2a",
    **dict.fromkeys(("metric", "semantic_model"), _YELLOW),
    **dict.fromkeys(("dashboard", "report", "chart", "application"), _PURPLE),
}
_LONGEST_TEXT = 200
# Past this many arrows, the layout trades its polish for speed.
_MANY_ARROWS = 600
_HASTE = "nslimit=1, nslimit1=1, mclimit=0.2, splines=line"
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def picture_source(graph: Graph, arrows: list[tuple[str, str, bool]], columns: bool) -> str:
    haste = f", {_HASTE}" if len(arrows) > _MANY_ARROWS else ""
    gap = 2.4 if columns else 0.9
    lines = [
        "digraph lineage {",
        f'graph [rankdir=LR, bgcolor="#f7f8fa", pad=0.4, nodesep=0.25, ranksep={gap}{haste}];',
        f'node [shape=plain, fontname="{FONT}", fontsize=12, fontcolor="{_TEXT}"];',
        f'edge [color="{_WIRE}", arrowsize=0.55, penwidth=1];',
        *(f"n{n} [label=<{_card(node, columns)}>];" for n, node in enumerate(graph.nodes)),
    ]
    for start, end, values in arrows:
        ends = (each if ":" in each or not columns else f"{each}:top" for each in (start, end))
        dashes = "" if values else f' [style=dashed, color="{_LINE}"]'
        lines.append("{}:e -> {}:w{};".format(*ends, dashes))
    return "\n".join([*lines, "}"])


def _card(node: NodeRecord, columns: bool) -> str:
    is_dotted = node.kind not in ("file", "stream") and not node.namespace.startswith("dbt://")
    group, _, name = node.name.rpartition(".") if is_dotted else ("", "", node.name)
    caption = _font(node.kind.replace("_", " "), 9, _COLOURS.get(node.kind, _MUTED))
    if group:
        caption += _font(f" · {group}", 9, _MUTED)
    heading = (
        '<table border="0" cellspacing="0" cellpadding="1">'
        f'<tr><td align="left">{caption}</td></tr>'
        f'<tr><td align="left"><b>{_literal(name)}</b></td></tr></table>'
    )
    rows = [f'<tr><td port="top" align="left" cellpadding="7">{heading}</td></tr>']
    if columns and node.columns:
        rows.append("<hr/>")
        rows += (
            f'<tr><td port="c{i}" align="left">{_font(f"  {each.name}  ", 10, _TEXT)}</td></tr>'
            for i, each in enumerate(node.columns)
        )
    return (
        f'<table style="rounded" border="1" color="{_LINE}" bgcolor="white" cellborder="0"'
        f' cellspacing="0" cellpadding="3">{"".join(rows)}</table>'
    )


def _font(text: str, size: int, colour: str) -> str:
    return f'<font point-size="{size}" color="{colour}">{_literal(text)}</font>'


def _literal(text: str) -> str:
    """Graphviz reads markup and backslashes in a label, and refuses an empty one."""
    short = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    return html.escape(_NOT_IN_XML.sub(" ", short)).replace("\\", "\\\\") or " "
