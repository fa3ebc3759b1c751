"""A plan's query with marks on its rows, checked by DuckDB against the plain one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lineal.model.errors import LinealError
from lineal.sources.databases.shared.quoting import quoted
from lineal.sql.virtual.provenance.marks import HIDDEN, MARKS, Purpose
from lineal.sql.virtual.provenance.tracing import Input, Traced, traced, untraced
from lineal.virtual.plans import Plan

Columns = list[tuple[str, str]]
Describe = Callable[[str], Columns]


@dataclass(slots=True)
class Marked:
    """`source` goes after FROM. `items` select the plan's columns from it, and MARKS is there too.

    `doubts` has, for each relation whose marks may be lacking, what in the query is the cause.
    """

    source: str
    items: str
    columns: Columns
    doubts: dict[str, str]


def marked(
    plan: Plan,
    marks: Mapping[str, str],
    purpose: Purpose,
    describe: Describe,
    alias: str = "marked",
) -> Marked:
    """`marks` has SQL for the list of marks that a relation's row, called `alias`, starts with."""
    columns = describe(plan.sql)
    inputs = {
        each.id: Input(_names(describe, each.id) if each.sql else each.columns, each.sql)
        for each in plan.relations
    }
    inputs |= {name: inputs[name]._replace(marks=sql, alias=alias) for name, sql in marks.items()}
    ways = [purpose, *[Purpose.BACKWARDS_PLAINLY] * (purpose is Purpose.BACKWARDS)]
    tries = (traced(plan.sql, inputs, way) for way in ways)
    fitting = (each for each in tries if _fits(each, columns, describe))
    result = next(fitting, None) or untraced(plan.sql, inputs, purpose)
    # By position, since DuckDB names a column after its text, and renames a subquery's repeats.
    places = [f"{HIDDEN}column_{at}" for at in range(len(columns))]
    items = (f"{place} AS {quoted(name)}" for place, (name, _) in zip(places, columns, strict=True))
    source = f"({result.sql}) AS {HIDDEN}result({', '.join(places)}, {MARKS})"
    return Marked(source, ", ".join(items), columns, result.doubts)


def _names(describe: Describe, relation: str) -> list[str]:
    return [name for name, _ in describe(f"SELECT * FROM {relation}")]


def _fits(result: Traced, columns: Columns, describe: Describe) -> bool:
    try:
        found = describe(result.sql)
    except LinealError:
        return False
    return [kind for _, kind in found[:-1]] == [kind for _, kind in columns]
