"""The alias of a FROM item, and the names that it gives to the item's columns."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.flow import Field
from lineal.sql.query.context import Context
from lineal.sql.relations import Relation


class ItemName(NamedTuple):
    """`counter` is the column of WITH ORDINALITY or WITH OFFSET, unless `columns` renames it."""

    alias: exp.Expr | None = None
    columns: Sequence[exp.Expr] = ()
    counter: exp.Expr | None = None

    @property
    def text(self) -> str:
        return self.alias.name if self.alias is not None else ""

    def key(self, ctx: Context) -> str:
        return ctx.table_key(self.alias) if self.alias is not None else ""


_UNNAMED = ItemName()


def item_name(node: exp.Expr) -> ItemName:
    inner = node.this if isinstance(node, exp.Lateral) else node
    written = node.args.get("alias") or inner.args.get("alias")
    if written is None and type(node) is exp.Table and not node.args.get("ordinality"):
        return _UNNAMED
    alias, columns = written, []
    if isinstance(written, exp.TableAlias):
        alias, columns = written.this, written.columns
    counter = inner.args.get("offset") if isinstance(inner, exp.Unnest) else None
    if counter is True or node.args.get("ordinality"):
        counter = exp.to_identifier("ordinality")
    if isinstance(inner, exp.Unnest) and alias is None and len(columns) == 1:
        alias, columns = columns[0], []
    return ItemName(alias if isinstance(alias, exp.Expr) else None, columns, counter or None)


def renamed(ctx: Context, relation: Relation, names: Sequence[exp.Expr]) -> Relation:
    if not names:
        return relation
    identifiers = [node.this if isinstance(node, exp.ColumnDef) else node for node in names]
    return named_by_position(ctx, relation, [(ctx.key(i), i.name, ctx.at(i)) for i in identifiers])


def named_by_position(
    ctx: Context, relation: Relation, names: Sequence[tuple[str, str, int]]
) -> Relation:
    """The relation under a list of column names, which may be shorter than it."""
    placed = zip(relation.columns[: relation.certain], names, strict=False)
    fields = [column.renamed(key, name) for column, (key, name, _) in placed]
    if len(fields) == len(names):
        result = relation.with_columns([*fields, *relation.columns[len(names) :]])
        result.order = relation.order
        return result
    at = names[len(fields)][2]
    if relation.openings:
        gap = ctx.unknown_columns(relation, "they cannot be named by position", at)
    else:
        message = f"{len(names)} column names are given to {len(relation.columns)} columns."
        gap = ctx.gap(Code.COLUMN_COUNT, message, "Correct the list.", at, [])
    fields += [Field(key, name).link(gap) for key, name, _ in names[len(fields) :]]
    return Relation(fields, relation.rows)
