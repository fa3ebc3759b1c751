"""Picks columns by a pattern: COLUMNS(...), and a star's LIKE or EXCLUDE."""

import re

from sqlglot import exp

from lineal.sql.failures import unsupported
from lineal.sql.flow import Field
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation, side_by_side

_WILDCARD = re.compile(r"\.[*+]")


def named_by_pattern(ctx: Context, scope: Scope, column: exp.Expr) -> Relation | None:
    """Hive's `(dt|hr)?+.+`, which is every column but those two."""
    if not _WILDCARD.search(column.name):
        return None
    table = column.args.get("table")
    relation = scope.relation(ctx.table_key(table)) if table else side_by_side(scope.items)
    if relation is None or ctx.key(column.this) in relation.by_key:
        return None
    pattern = _pattern(ctx, exp.Literal.string(f"(?i){column.name}"))
    picked = [each for each in relation.columns if pattern.fullmatch(each.name)]
    if not picked and not relation.openings:
        return None
    return Relation(picked, relation.rows, relation.openings, certain=0)


def matching_columns(ctx: Context, scope: Scope, node: exp.Expr) -> list[Field]:
    """The columns that COLUMNS(...) picks."""
    relation, chooser = side_by_side(scope.items), node.this
    if isinstance(chooser, exp.Array):
        names = [item.name for item in chooser.expressions]
        return [relation.assume(ctx.fold(name, True), name, True) for name in names]
    if isinstance(chooser, exp.Column) and chooser.is_star:
        relation = scope.relation(ctx.table_key(chooser.args["table"])) or relation
        chooser = chooser.this
    if isinstance(chooser, exp.Star):
        picked = unexcluded(ctx, relation, chooser).columns
    else:
        test = chooser.this if isinstance(chooser, exp.Lambda) else chooser
        picked = passing(ctx, relation.columns, test)
    if relation.openings:
        gap = ctx.unknown_columns(relation, "COLUMNS(...) cannot be expanded", ctx.at(node))
        return [*picked, Field("*", "*").link(gap)]
    return picked


def unexcluded(ctx: Context, relation: Relation, star: exp.Expr) -> Relation:
    left_out = {ctx.key(column.this) for column in star.args.get("except_") or ()}
    return relation.without(left_out) if left_out else relation


def passing(ctx: Context, columns: list[Field], test: exp.Expr) -> list[Field]:
    """Those whose names pass a regular expression, or a LIKE or SIMILAR TO."""
    negated = isinstance(test, exp.Not) or bool(test.args.get("negate"))
    pattern = _pattern(ctx, test.this if isinstance(test, exp.Not) else test)
    return [column for column in columns if bool(pattern.search(column.name)) != negated]


def like(pattern: str) -> re.Pattern[str]:
    pieces = (".".join(map(re.escape, piece.split("_"))) for piece in re.split("%+", pattern))
    return re.compile("^" + ".*".join(pieces) + "$", re.IGNORECASE)


def _pattern(ctx: Context, test: exp.Expr) -> re.Pattern[str]:
    try:
        if isinstance(test, exp.Literal):
            return re.compile(test.name)
        if isinstance(test, exp.Like | exp.ILike) and test.expression.is_string:
            return like(test.expression.name)
        if isinstance(test, exp.SimilarTo) and test.expression.is_string:
            return re.compile(f"^(?:{test.expression.name})$")
    except re.error:
        raise unsupported("This pattern of column names", ctx.at(test)) from None
    raise unsupported("This way of choosing columns", ctx.at(test))
