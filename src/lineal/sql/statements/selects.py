"""A SELECT as a statement: a result, or a write through INTO."""

from dataclasses import replace

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.naming import has_unknown, is_temporary_name
from lineal.sql.query.context import Context
from lineal.sql.relations import Relation
from lineal.sql.state import Variable
from lineal.sql.statements import files
from lineal.sql.statements.constants import possible_texts
from lineal.sql.statements.names import report_unknown, table_name
from lineal.sql.statements.new_tables import define, fill, make_temporary
from lineal.sql.statements.recording import note_reads
from lineal.sql.statements.targets import Result
from lineal.sql.statements.variables import (
    COMPOUND_OPERATORS,
    INTO,
    VariableKey,
    assign,
    assign_row,
    combined,
    variable_key,
)

_AFTER_ITEMS = phrases(
    "FROM, WHERE, GROUP BY, HAVING, ORDER BY, LIMIT, UNION, FOR, EXCEPT, INTERSECT, OPTION, LOCK"
)
_TEMPORARY = phrases("TEMPORARY, TEMP, LOCAL TEMPORARY, LOCAL TEMP, GLOBAL TEMPORARY, GLOBAL TEMP")


def select(ctx: Context, cursor: Cursor) -> Result | None:
    parser = ctx.session.parser
    if len(cursor) == 1:
        raise cursor.failure("Expected a query")
    before = cursor.until(*INTO)
    if not cursor.take(*INTO):
        return (
            None if _sets_variables(ctx, before) else (ctx, ctx.query(parser.query(before), None))
        )
    if names_variables(ctx, cursor):
        keys = into_variables(cursor)
        assign_row(ctx, keys, ctx.query(parser.query(before, cursor), None))
        return None
    if cursor.take("OUTFILE", "DUMPFILE"):
        into = cursor.until(*_AFTER_ITEMS)
        into.take("S3")
        files.export(ctx, ctx.query(parser.query(before, cursor), None), into.string(), ctx.start)
        return None
    temporary = cursor.peek() not in ("FROM", ".") and bool(cursor.take(*_TEMPORARY))
    cursor.take("UNLOGGED")
    cursor.take("TABLE")
    at, parts = cursor.at, table_name(ctx, cursor)
    if cursor.take("ON"):
        cursor.skip()
    relation = ctx.query(parser.query(before, cursor), None)
    if has_unknown(parts):
        report_unknown(ctx, parts, at)
        note_reads(ctx)
    elif temporary or is_temporary_name(parts):
        make_temporary(ctx, ctx.session.naming.temporary_key(parts), relation)
    else:
        fill(ctx, define(ctx, parts, "table", at), relation, at)
    return None


def names_variables(ctx: Context, into: Cursor) -> bool:
    """Whether what follows INTO is variables, and not a new table or a file."""
    session, meaning = ctx.session, ctx.session.language.select_into
    if into.word in ("@", ":", "STRICT") or into.peek() == ",":
        return True
    if meaning == "table" or into.word in ("#", "TABLE", "OUTFILE", "DUMPFILE"):
        return False
    if into.token.text.lower() in session.state.variables or meaning == "variables":
        return True
    in_block = meaning == "variables-in-blocks" and session.frame.in_block
    return in_block and not into.sees(*_TEMPORARY)


def into_variables(cursor: Cursor) -> list[VariableKey]:
    """Takes only the variables, since PL/pgSQL allows the select list to follow them."""
    cursor.take("STRICT")
    keys = [variable_key(cursor)]
    while cursor.take(","):
        keys.append(variable_key(cursor))
    return keys


def _sets_variables(ctx: Context, query: Cursor) -> bool:
    """Runs `SELECT @a = x, @b += y`, which returns nothing, and says whether it was that."""
    if "@" not in query.words[query.index : query.end]:
        return False
    rest = query.copy()
    head = _up_to_items(rest)
    items = rest.until(*_AFTER_ITEMS).items()
    sets = [_assignment(item, ctx.session.language.select_assigns_with) for item in items]
    assigned = [each for each in sets if each is not None]
    if not items or len(assigned) < len(items):
        return False
    with_commas = [Cursor(item.passage, item.index, item.end + 1) for item in items[:-1]]
    tree = ctx.session.parser.query(head, *with_commas, items[-1], rest)
    texts = [possible_texts(ctx, node) for node in tree.expressions]
    _assign_all(ctx, assigned, ctx.query(tree, None), texts)
    return True


def _up_to_items(cursor: Cursor) -> Cursor:
    start = cursor.index
    cursor.until("SELECT")
    cursor.take("SELECT")
    cursor.take("DISTINCT")
    if cursor.take("TOP"):
        cursor.skip()
    return Cursor(cursor.passage, start, cursor.index)


def _assignment(item: Cursor, operator: str) -> tuple[VariableKey, bool] | None:
    """The variable, and whether its old value is added to. The item is left at the value."""
    if item.word != "@" or len(item) < 4:
        return None
    key = variable_key(item.cut(item.index + 2))
    adds = bool(item.take(*COMPOUND_OPERATORS))
    return (key, adds) if item.take(operator) else None


def _assign_all(
    ctx: Context,
    assigned: list[tuple[VariableKey, bool]],
    relation: Relation,
    texts: list[tuple[str, ...]],
) -> None:
    variables = ctx.session.state.variables
    before = [variables.get(key[0], Variable()) for key, _ in assigned]
    assign_row(ctx, [key for key, _ in assigned], relation)
    for (key, adds), old, known in zip(assigned, before, texts, strict=False):
        new = replace(variables[key[0]], texts=known)
        assign(ctx, key, combined(old, new) if adds else new)
