"""Finds what a column reference means."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from sqlglot import exp

from lineal.model.names import Folding
from lineal.model.problems import Code
from lineal.sql.flow import GUESSED, RESHAPED, Field, Leaf, Path
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Aliases, Scope
from lineal.sql.relations import Provider, Relation
from lineal.sql.tables import Table

_SEQUENCE_COLUMNS = frozenset(("nextval", "currval"))
# Bind parameters and amounts of money that sqlglot takes for names.
_NOT_A_NAME = re.compile(r"\$\w+")


class Reference(NamedTuple):
    field: Field
    path: Path = ()
    role: int = 0


def reference(ctx: Context, scope: Scope, parts: Sequence[exp.Expr], at: int) -> Reference | None:
    """None for what reads no column, such as a pseudo-column or a sequence."""
    if len(parts) == 1:
        return _bare(ctx, scope, parts[0], at)
    keys = [ctx.table_key(part) for part in parts]
    for length in range(len(parts) - 1, 0, -1):
        relation = scope.relation(keys[length - 1], tuple(keys[: length - 1]))
        if relation is not None:
            return _in_relation(ctx, relation, parts[length:], at)
    return _dotted(ctx, scope, parts, keys, at)


def own_column(ctx: Context, scope: Scope, parts: Sequence[exp.Expr]) -> Field | None:
    """A short cut for most references: the one known column of this name in the query itself."""
    key = ctx.key(parts[-1])
    if len(parts) > 1:
        entries = scope.named.get(ctx.key(parts[0])) if len(parts) == 2 else None
        return entries[0][1].by_key.get(key) if entries else None
    if key in scope.aliases or key in scope.locals or ctx.rules.variables_hide_columns:
        return None
    found = None
    for item in scope.items:
        if key in item.by_key:
            if found is not None:
                return None
            found = item.by_key[key]
    return None if ctx.notes and found in ctx.notes.twins else found


def known_column(scope: Scope, key: str) -> Field | None:
    for each in scope.chain():
        for item in each.items:
            if key in item.by_key:
                return item.by_key[key]
    return None


def column_of(ctx: Context, relation: Relation, key: str, name: str, at: int) -> Reference:
    """A column that this relation must have."""
    if key in relation.by_key:
        return Reference(relation.by_key[key])
    if providers := relation.providers(key):
        return Reference(ctx.provided(providers, key, name, at))
    return _missing(ctx, [relation], key, name, at)


def steps(ctx: Context, parts: Sequence[exp.Expr]) -> Path:
    """A composite type's fields are no part of a table's schema, so they count as keys."""
    mark = "" if ctx.rules.dots_reach_fields else "$"
    return tuple(("$" if part.is_number else mark) + part.name.lower() for part in parts)


def _descended(ctx: Context, found: Reference, parts: Sequence[exp.Expr]) -> Reference:
    """What a key or a position takes from a column is not that column's value."""
    path = steps(ctx, parts)
    by_key = any(step.startswith("$") for step in path)
    return Reference(found.field, path, found.role | (RESHAPED if by_key else 0))


def _in_relation(
    ctx: Context, relation: Relation, parts: Sequence[exp.Expr], at: int
) -> Reference | None:
    first = parts[0]
    if isinstance(first, exp.Parameter):
        return positional(ctx, relation, first.name, at)
    key = ctx.key(first)
    if key not in relation.by_key:
        if ctx.rules.is_pseudo_column(key, qualified=True):
            return None
        if UNKNOWN_MARK in key.lower():
            return Reference(ctx.unknown_name(first.name, at))
        if relation.value is not None and not relation.openings:
            return Reference(relation.value, steps(ctx, parts))
    found = column_of(ctx, relation, key, first.name, at)
    return _descended(ctx, found, parts[1:]) if len(parts) > 1 else found


def positional(ctx: Context, relation: Relation, number: str, at: int) -> Reference:
    """`$1` or `#1`: by position in a table, and a column of that name in a staged file."""
    index = int(number) - 1 if number.isdecimal() else -1
    if 0 <= index < relation.certain:
        return Reference(relation.columns[index])
    if index >= 0 and any(table.kind != "file" for table in relation.open_tables()):
        return Reference(ctx.unknown_columns(relation, f"column {number} cannot be found", at))
    return column_of(ctx, relation, f"${number}", f"${number}", at)


def _dotted(
    ctx: Context, scope: Scope, parts: Sequence[exp.Expr], keys: list[str], at: int
) -> Reference | None:
    """The first part is no table: a struct, a record, a sequence or a package."""
    if nested := scope.locals.get(".".join(keys)) or known_column(scope, ".".join(keys)):
        return Reference(nested)
    if known_column(scope, keys[0]) is None:
        if variable := ctx.variable(".".join(keys[:2])):
            return Reference(variable.value, steps(ctx, parts[2:]))
        if variable := ctx.variable(keys[0]):
            if variable.row is not None:
                return _in_relation(ctx, variable.row, parts[1:], at)
            return Reference(variable.value, steps(ctx, parts[1:]))
        if _is_outside_tables(ctx, scope, keys):
            return None
        visible = any(keys[0] in each.aliases or keys[0] in each.locals for each in scope.chain())
        is_property = keys[1] in ctx.rules.column_properties
        if not (visible or is_property or ctx.rules.dots_reach_fields):
            return _unknown_qualifier(ctx, scope, parts, at)
    found = _bare(ctx, scope, parts[0], at)
    return found and _descended(ctx, found, parts[1:])


def _is_outside_tables(ctx: Context, scope: Scope, keys: list[str]) -> bool:
    if keys[-1] in _SEQUENCE_COLUMNS or scope.outside_query or _NOT_A_NAME.fullmatch(keys[0]):
        return True
    in_routine = ctx.session.frame.job is not None or ctx.session.frame.in_block
    return in_routine and ctx.rules.routines_qualify_variables


def _unknown_qualifier(ctx: Context, scope: Scope, parts: Sequence[exp.Expr], at: int) -> Reference:
    tables = [t for item in scope.items for t in (*item.closed_tables, *item.open_tables())]
    message = f"{'.'.join(part.name for part in parts)} names no table of its query."
    return Reference(ctx.gap(Code.UNKNOWN_COLUMN, message, "Correct the qualifier.", at, tables))


def _bare(ctx: Context, scope: Scope, identifier: exp.Expr, at: int) -> Reference | None:
    name = identifier.name
    key = ctx.fold(name, bool(identifier.args.get("quoted")))
    if ctx.rules.variables_hide_columns and (variable := ctx.variable(key)):
        return Reference(variable.value)
    each: Scope | None = scope
    while each is not None:
        if key in each.locals:
            return Reference(each.locals[key])
        if key in each.macros:
            return Reference(each.macros[key](scope))
        if found := _in_scope(ctx, each, key, name, at):
            inner = None if each is scope else next(_open_scopes(scope, key, each), None)
            return _inner_or_outer(ctx, *inner, key, name, at, found) if inner else found
        each = each.parent
    return _undeclared(ctx, scope, identifier, at)


def _open_scopes(
    scope: Scope, key: str, end: Scope | None = None, weak: bool = False
) -> Iterator[tuple[Scope, list[Provider]]]:
    """From the inside out, the scopes with FROM items that could have a column of this name."""
    for each in takewhile(lambda each: each is not end, scope.chain()):
        providers = [p for item in each.items for p in item.providers(key) if p.weak == weak]
        if providers:
            yield each, providers


def _undeclared(ctx: Context, scope: Scope, identifier: exp.Expr, at: int) -> Reference | None:
    """No known column has this name."""
    name, key = identifier.name, ctx.key(identifier)
    candidates = list(_open_scopes(scope, key)) or list(_open_scopes(scope, key, weak=True))
    nearest, providers = candidates[0] if candidates else (scope, [])
    variable = ctx.variable(key)
    if variable and not any(isinstance(p, Table) and p.has_used(key) for p in providers):
        return Reference(variable.value)
    if key == ctx.rules.row_counter:
        _keep_order(scope)
    if _reads_no_column(ctx, identifier, key):
        return None
    if UNKNOWN_MARK in key.lower():
        return _unknown_value(ctx, scope, identifier, at)
    relation = scope.relation(key)
    if relation is not None and relation.value is not None:
        return Reference(relation.value)
    if relation is not None and ctx.rules.whole_rows and not _shadows(ctx, relation, key):
        return Reference(whole_row(ctx, relation, at))
    if providers:
        # A select list is taken to be about its own tables; a condition may be correlated.
        further = [] if nearest.in_select_list else [p for _, ps in candidates[1:] for p in ps]
        return Reference(ctx.provided(providers, key, name, at, further))
    return _last_resort(ctx, scope, identifier, at)


def _keep_order(scope: Scope) -> None:
    for item in scope.items:
        if item.order is not None:
            scope.rows.link(item.order)


def _reads_no_column(ctx: Context, identifier: exp.Expr, key: str) -> bool:
    """`@x` comes here where `@` is an operator; with no column `x` it is a bind parameter."""
    if identifier.args.get("quoted"):
        return key == "0x" or (key.startswith("$") and ctx.rules.is_pseudo_column(key))
    if identifier.parent is not None and identifier.parent.arg_key == "return_type":
        return True
    start = identifier.meta_get("start") or 0
    after_mark = ctx.passage.text[start - 1 : start] == "@"
    return after_mark or ctx.rules.is_pseudo_column(key) or bool(_NOT_A_NAME.fullmatch(key))


def _unknown_value(ctx: Context, scope: Scope, identifier: exp.Expr, at: int) -> Reference | None:
    """A template's value is taken for a constant, unless it is a whole item or part of a name."""
    column = identifier.parent
    whole_item = scope.in_select_list and column is not None and type(column.parent) is exp.Select
    if whole_item or identifier.name.lower() != UNKNOWN_MARK:
        return Reference(ctx.unknown_name(identifier.name, at))
    return None


def _last_resort(ctx: Context, scope: Scope, identifier: exp.Expr, at: int) -> Reference | None:
    key = ctx.key(identifier)
    wider = scope.fallback
    aliases = (each.aliases[key] for each in scope.chain() if key in each.aliases)
    if alias := next(aliases, None) or (wider and wider.coming.get(key)):
        return Reference(alias)
    if wider is not None and any(key in i.by_key or i.providers(key) for i in wider.items):
        return _bare(ctx, wider, identifier, at)
    if identifier.args.get("quoted") and ctx.rules.quotes_may_be_strings:
        return None
    items = next((each.items for each in scope.chain() if each.items), [])
    if not items and (scope.outside_query or ctx.session.frame.job is not None):
        return None
    return _missing(ctx, items, key, identifier.name, at)


def _shadows(ctx: Context, relation: Relation, key: str) -> bool:
    """`select status from status`: an undeclared table more likely has a column of its name."""
    same_name = any(table.key.leaf == key for table in relation.open_tables())
    return same_name and not ctx.rules.rows_hide_columns


def _in_scope(ctx: Context, scope: Scope, key: str, name: str, at: int) -> Reference | None:
    alias = scope.aliases.get(key) if scope.alias_mode else None
    if alias is not None and scope.alias_mode is Aliases.BEFORE_COLUMNS:
        return Reference(alias)
    found = [item.by_key[key] for item in scope.items if key in item.by_key]
    if ctx.notes:
        found += filter(None, [ctx.notes.twins.get(field) for field in found])
    if len(found) == 1 or (found and all(field is found[0] for field in found)):
        return Reference(found[0])
    if found:
        return Reference(scope.aliases.get(key) or _ambiguous(ctx, found, name, at))
    if alias is None:
        return None
    providers = [p for item in scope.items for p in item.providers(key) if not p.weak]
    if not providers or scope.alias_mode is not Aliases.LATERAL:
        return Reference(alias)
    owners = [provider for provider in providers if key in provider.seen()]
    return (
        Reference(owners[0].provide(key, name, False)) if owners else Reference(alias, (), GUESSED)
    )


def _ambiguous(ctx: Context, found: list[Field], name: str, at: int) -> Field:
    if ctx.rules.first_table_wins:
        return found[0]
    message = f"Column {name} is in more than one table of its query; all are linked."
    ctx.report(Code.AMBIGUOUS_COLUMN, message, "Qualify it.", at)
    field = Field(found[0].key, name, relay=True)
    for candidate in found:
        field.link(candidate, GUESSED)
    return field


def _inner_or_outer(
    ctx: Context,
    inner: Scope,
    providers: list[Provider],
    key: str,
    name: str,
    at: int,
    outer: Reference,
) -> Reference:
    """An outer query has the name, but so may the subquery's undeclared table, which would win."""
    if owners := [provider for provider in providers if key in provider.seen()]:
        return Reference(owners[0].provide(key, name, False))
    if inner.in_select_list and len(providers) == 1:
        return Reference(providers[0].provide(key, name, False), (), GUESSED)
    names = ", ".join(table.name for provider in providers for table in provider.tables())
    names = names or "the subquery's FROM clause"
    message = f"Column {name} is taken from the outer query, but {names} could have it too."
    ctx.report(Code.AMBIGUOUS_COLUMN, message, "Qualify it, or scan the CREATE TABLE.", at)
    return outer._replace(role=GUESSED)


def _missing(ctx: Context, items: list[Relation], key: str, name: str, at: int) -> Reference:
    columns = [column for item in items for column in item.columns]
    same = [column for column in columns if column.name.lower() == name.lower()]
    if len(same) == 1 and not _differs_for_the_engine(ctx, same[0]):
        return Reference(same[0], (), GUESSED)
    tables = list(dict.fromkeys(table for item in items for table in item.closed_tables))
    close = difflib.get_close_matches(name.lower(), [c.name.lower() for c in columns[:500]], n=1)
    where = " or ".join(table.name for table in tables[:4]) or "anything that its query reads"
    hint = f"Did you mean {close[0]}? " if close else ""
    hint += "If the column exists, bring the table's definition up to date."
    gap = ctx.gap(Code.UNKNOWN_COLUMN, f"Column {name} is not in {where}.", hint, at, tables)
    if len(tables) != 1:
        return Reference(gap)
    return Reference(tables[0].provide(key, name, False), (), GUESSED)


def _differs_for_the_engine(ctx: Context, column: Field) -> bool:
    """A scan forgives the wrong letter case, but a change is graded as the engine would run it."""
    if not ctx.notes or ctx.rules.columns not in (Folding.LOWER, Folding.UPPER):
        return False
    tables = (
        each.table
        for each in (column, *(link[0] for link in column.inputs))
        if isinstance(each, Leaf)
    )
    is_plain_sql = ctx.session.query_target is None
    return all(table.derived or (is_plain_sql and table.kind != "file") for table in tables)


def whole_row(ctx: Context, relation: Relation, at: int) -> Field:
    row = relation.whole_row(at)
    for table in relation.closed_tables:
        ctx.residue.starred.setdefault(table, at)
    if relation.openings:
        row.link(ctx.unknown_columns(relation, "a whole row of it cannot be followed", at))
    return row
