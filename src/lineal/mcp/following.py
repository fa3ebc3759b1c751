"""Tools that follow lineage. A docstring is what an agent reads of a tool."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from lineal.api.client import Lineal
from lineal.graph.reach import Reached, Trace
from lineal.mcp.bounds import Draft, Json
from lineal.mcp.parts import (
    Depth,
    Limit,
    Name,
    Offset,
    fields,
    formula,
    gap_rows,
    marks_by_id,
    rows,
)
from lineal.model.phrases import dotted

_EFFECTS = ("breaks", "dropped", "stale", "values", "unknown", "rows", "mention")
_NARROW = "A smaller depth, or one column, narrows it."


def impact(
    lineal: Lineal,
    name: Name,
    depth: Depth = None,
    drop: Annotated[bool, Field(description="Ask what fails if it is removed.")] = False,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Draft:
    """What is downstream of a dataset, column or job, nearest first. Use it before a change.

    `effect` is values, rows (it decides which rows exist), mention, or unknown; with `drop` it is
    breaks, dropped or stale. Also lists the dashboards, owners, readers, jobs and tests reached.
    """
    found = lineal.impact(name, depth=depth, drop=drop)
    body = _reached(lineal, found, "from", with_sql=False) | {
        "dashboards": rows(found.dashboards, "name kind owners"),
        "owners": [each.name for each in found.people],
        "readers": rows(found.readers, "name queries"),
        "jobs": [each.name for each in found.jobs],
        "tests": list(dict.fromkeys(each.name for each in found.tests)),
    }
    return Draft(body, "nodes", limit, offset, _NARROW)


def trace(
    lineal: Lineal, name: Name, depth: Depth = None, limit: Limit = 50, offset: Offset = 0
) -> Draft:
    """Where a dataset or column comes from and how it is computed, back to its sources.

    What gives its values comes first, nearest first, and then what only filters, joins or groups
    (`effect` rows). `sql` is the expression by which a node feeds the one in `feeds`.
    """
    found = lineal.trace(name, depth=depth)
    body = _reached(lineal, found, "feeds", with_sql=True)
    body["nodes"].sort(key=lambda node: _EFFECTS.index(node["effect"]))
    return Draft(body, "nodes", limit, offset, _NARROW)


def _reached(lineal: Lineal, found: Trace, neighbour: str, with_sql: bool) -> Json:
    marks = marks_by_id(lineal)

    def described(node: Reached) -> Json:
        parent = None if node.parent is None else found.nodes[node.parent]
        edges = (found.edges[index] for index in node.via[:1] if with_sql)
        return fields(node, "name column depth effect") | {
            "kind": None if node.kind in ("table", "view") else node.kind,
            neighbour: parent and dotted(parent.name, parent.column),
            "sql": next(map(formula, edges), None),
            "marks": marks[node.id].labels if node.id in marks else None,
        }

    nodes = sorted(found.nodes, key=lambda node: (node.depth, _EFFECTS.index(node.effect)))
    return fields(found.start, "name column") | {
        "datasets": len({node.id for node in nodes}),
        "effects": dict(Counter(str(node.effect) for node in nodes)),
        "nodes": [*map(described, nodes)],
        "gaps": gap_rows(found.problems),
        "truncated": found.truncated,
    }


def sql_lineage(
    lineal: Lineal,
    sql: Annotated[str, Field(description="A query, or a script.")],
    dialect: Annotated[
        str | None, Field(description="Such as postgres or snowflake. Default: the commonest here.")
    ] = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Draft:
    """Check a piece of SQL against the known schemas, and get its column lineage.

    The SQL is parsed, never run or stored. Lists the tables that it reads with their marks, the
    source columns of each output (an edge without `target_column` filters, joins or groups), and
    `gaps` such as a table or column that does not exist.
    """
    found, marks = lineal._sql_lineage(sql, dialect=dialect), marks_by_id(lineal)
    reads: list[Json] = []
    for table in found.reads:
        own = marks.get(table.id or "")
        said = {"marks": own.labels, "replacement": own.replacement} if own else {}
        reads.append(fields(table, "name candidates") | {"unknown": table.id is None} | said)
    reads.sort(key=lambda row: not (row["unknown"] or "deprecated" in row.get("marks", ())))
    stated = (edge for edge in found.graph.edges if edge.subtype != "MENTION")
    edges = {
        (*row.values(),): row | {"sql": formula(edge)}
        for edge in sorted(stated, key=lambda edge: edge.target_column is None)
        if (row := fields(edge, "source source_column target target_column subtype"))
    }
    body = {"dialect": found.dialect, "reads": reads, "edges": list(edges.values())}
    return Draft(body | {"gaps": gap_rows(found.graph.problems)}, "edges", limit, offset)
