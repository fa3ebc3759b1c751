"""Results as JSON, and the graph as CSV, Mermaid and DOT. Names stay text in each."""

import csv
import io
import re
from collections.abc import Iterator

import msgspec

from lineal.graph.document import Graph, NodeRecord

_CSV_FIELDS = (
    *("source", "source_column", "target", "target_column", "type", "subtype"),
    *("expression", "file", "line", "learnt"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MERMAID_SHAPES = {
    "table": "[({})]",
    "file": "[/{}/]",
    "stream": "([{}])",
    "dashboard": "{{{{{}}}}}",
    "view": "({})",
}
_DOT_SHAPES = {
    "table": "cylinder",
    "file": "note",
    "stream": "cds",
    "dashboard": "tab",
    "report": "tab",
}


def to_json(result: object, *, indent: int = 0) -> str:
    """Any result, as `--format json` prints it."""
    data = msgspec.json.encode(result)
    return (msgspec.json.format(data, indent=indent) if indent else data).decode()


def to_csv(graph: Graph) -> str:
    """A source-to-destination map: each column edge, then each dependency that has none."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_CSV_FIELDS)
    traced = {(edge.source_id, edge.target_id) for edge in graph.edges}
    untraced = (t for t in graph.tables if (t.source_id, t.target_id) not in traced)
    for record in (*graph.edges, *untraced):
        writer.writerow(csv_cell(getattr(record, name, None)) for name in _CSV_FIELDS)
    return out.getvalue()


def csv_cell(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def to_mermaid(graph: Graph, *, columns: bool = False) -> str:
    """A flowchart of datasets or, with `columns`, of the columns inside them."""
    lines = ["flowchart LR"]
    for number, node in enumerate(graph.nodes):
        label = mermaid_text(_label(node))
        if columns and node.columns:
            lines.append(f"  subgraph n{number}[{label}]")
            lines += [
                f"    n{number}c{i}[{mermaid_text(c.name)}]" for i, c in enumerate(node.columns)
            ]
            lines.append("  end")
        else:
            lines.append(f"  n{number}{_MERMAID_SHAPES.get(node.kind, '[{}]').format(label)}")
    lines += [
        f"  {start} {'-->' if values else '-.->'} {end}"
        for start, end, values in arrows(graph, columns, "")
    ]
    return "\n".join(lines) + "\n"


def mermaid_text(text: str) -> str:
    return '"' + re.sub(r"""[^\w .,/()@*+=?!'-]""", lambda char: f"#{ord(char[0])};", text) + '"'


def to_dot(graph: Graph, *, columns: bool = False) -> str:
    """For Graphviz. A dashed arrow decides rows and carries no value."""
    lines = ["digraph lineage {", "  rankdir=LR;", '  node [fontname="Helvetica"];']
    for number, node in enumerate(graph.nodes):
        if columns and node.columns:
            fields = [
                _dot_text(_label(node)),
                *(f"<c{i}> {_dot_text(c.name)}" for i, c in enumerate(node.columns)),
            ]
            lines.append(f'  n{number} [shape=record, label="{"|".join(fields)}"];')
        else:
            shape = _DOT_SHAPES.get(node.kind, "box")
            lines.append(f'  n{number} [shape={shape}, label="{_dot_text(_label(node))}"];')
    lines += [
        f"  {start} -> {end}{'' if values else ' [style=dashed]'};"
        for start, end, values in arrows(graph, columns, ":")
    ]
    return "\n".join([*lines, "}"]) + "\n"


def _dot_text(text: str) -> str:
    return re.sub(r'[\\"{}|<>]', r"\\\g<0>", " ".join(text.split())).replace("&", "&amp;")


def _label(node: NodeRecord) -> str:
    return f"{node.icon} {node.name}" if node.icon else node.name


def arrows(graph: Graph, columns: bool, joint: str) -> Iterator[tuple[str, str, bool]]:
    """Each arrow's ends, and whether values flow along it."""
    ids = {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}
    carrying = {(t.source_id, t.target_id) for t in graph.tables if t.effect == "values"}
    drawn: dict[tuple[str, str], bool] = {}
    traced = set()
    if columns:
        ports = {
            (n.id, c.name): f"{ids[n.id]}{joint}c{i}"
            for n in graph.nodes
            for i, c in enumerate(n.columns)
        }
        ports |= {(node.id, ""): ids[node.id] for node in graph.nodes}
        for edge in graph.edges:
            ends = [
                (edge.source_id, edge.source_column or ""),
                (edge.target_id, edge.target_column or ""),
            ]
            start, end = (
                ports.get(e) or ports.get((e[0], e[1].partition(".")[0])) or ports[e[0], ""]
                for e in ends
            )
            drawn[start, end] = drawn.get((start, end), False) or edge.type == "DIRECT"
            traced.add((edge.source_id, edge.target_id))
    for node in graph.nodes:
        for source in node.upstream:
            if (pair := (source, node.id)) not in traced:
                drawn[ids[source], ids[node.id]] = pair in carrying
    return ((start, end, values) for (start, end), values in drawn.items())
