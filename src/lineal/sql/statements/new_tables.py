"""Defines a table, view or temporary table, and gives it its query's columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lineal.model.datasets import Standing
from lineal.model.edges import Coverage, Effect
from lineal.sql.cursor import Part
from lineal.sql.flow import SAME, Field, Leaf, same_subtype
from lineal.sql.ledger import Assignment, Dependency
from lineal.sql.query.context import Context
from lineal.sql.relations import Relation
from lineal.sql.state import Temporary
from lineal.sql.statements.recording import record
from lineal.sql.tables import Table

_MAX_HOPS = 100


def fill(ctx: Context, table: Table, relation: Relation, at: int) -> None:
    """Gives a new table or view the columns and lineage of its query."""
    residue = ctx.finish()
    assignments = _take_columns(table, relation)
    table.open, table.derived = bool(relation.openings), True
    if relation.openings:
        ctx.unknown_columns(relation, f"{table.name} may have more than those in use", at)
        table.partial = True
        table.passes = relation.open_tables()
        for key, name in relation.seen().items():
            leaf = table.learned[key] = Leaf(table, key, name, standing=Standing.ECHOED)
            assignments.append(Assignment(leaf, relation.assume(key, name, False)))
    rows = Field().link(relation.rows).link(ctx.ambient_rows)
    if relation.order is not None:
        rows.link(relation.order)
    write = record(ctx, table, assignments, rows, residue)
    if ctx.notes:
        ctx.notes.writes[-1].query = relation
    for passed in table.passes:
        dependency = write.sources.setdefault(passed, Dependency(at))
        dependency.effect = Effect.VALUES
        if dependency.coverage is Coverage.NO_COLUMNS:
            dependency.coverage = Coverage.UNKNOWN


def _take_columns(table: Table, relation: Relation) -> list[Assignment]:
    """What the statement declared of a column is kept."""
    declared = {column.key: column for column in table.columns}
    assignments = []
    taken: set[str] = set()
    for field in relation.columns:
        leaf = Leaf(table, *_unique(field.key, field.name, taken), _type_of(field))
        if known := declared.pop(leaf.key, None):
            leaf.type, leaf.description = known.type or leaf.type, known.description
        assignments.append(Assignment(leaf, field))
    table.set_columns([*declared.values(), *(assignment.column for assignment in assignments)])
    return assignments


def _unique(key: str, name: str, taken: set[str]) -> tuple[str, str]:
    suffix, number = "", 1
    while key + suffix in taken:
        number += 1
        suffix = f"_{number}"
    taken.add(key + suffix)
    return key + suffix, name + suffix


def handed_on(field: Field) -> Iterator[Field]:
    """The field, and those whose value it passes on unchanged."""
    for _ in range(_MAX_HOPS):
        yield field
        if len(field.inputs) != 1:
            return
        field, role, _, path = field.inputs[0]
        if path or not same_subtype(role, SAME):
            return


def _type_of(field: Field) -> str:
    return next((step.type for step in handed_on(field) if isinstance(step, Leaf)), "")


def define(ctx: Context, parts: Sequence[Part], kind: str, at: int) -> Table:
    """A new table or view. It replaces one of that name, unless this may not always run."""
    session = ctx.session
    name = session.naming.default(parts)
    old = session.tables.live(name.key)
    if old is not None and old.authority and session.is_certain_for(old):
        session.drop(old)
    table = session.tables.define(name, kind, at)
    table.job = session.job_name
    return table


def make_temporary(ctx: Context, key: str, relation: Relation) -> None:
    for column in relation.columns:
        if not isinstance(column, Leaf) and not column.owner:
            column.owner = key
    rows = Field().link(relation.rows).link(ctx.ambient_rows)
    ctx.session.state.temporaries[key] = Temporary(relation.with_rows(rows), ctx.finish())
