"""The columns that indexes, constraints, partitioning and comments name."""

from collections.abc import Iterator, Sequence

from lineal.sql.cursor import Cursor, Part, phrases
from lineal.sql.ddl_notes import Action, DdlNote
from lineal.sql.logic.notes import DeclaredKey
from lineal.sql.naming import has_unknown
from lineal.sql.passages import QUOTED
from lineal.sql.query.context import Context
from lineal.sql.statements.column_definitions import is_constraint
from lineal.sql.statements.names import table_name
from lineal.sql.tables import Table

_LAYOUTS = phrases(
    "PARTITION BY, PARTITIONED BY, CLUSTER BY, CLUSTERED BY, ORDER BY, PRIMARY KEY, DISTKEY, "
    "SORTKEY, DISTRIBUTED BY, SAMPLE BY"
)
_AFTER_LAYOUT = (
    *_LAYOUTS,
    "OPTIONS",
    "SETTINGS",
    "COMMENT",
    "TBLPROPERTIES",
    "STORED",
    "PARTITIONS",
)


def note_table(ctx: Context, table: Table, options: Cursor) -> None:
    """For a CREATE TABLE whose columns are in place. The cursor is past its name."""
    options = options.copy()
    for item in options.group().items() if options.word == "(" else ():
        note_definition(ctx, table, item)
    while options := options.after(*_LAYOUTS):
        _note(ctx, table, options.copy().before(*_AFTER_LAYOUT), "its partitioning or order", table)


def note_definition(ctx: Context, table: Table, item: Cursor) -> None:
    """One column or constraint."""
    own = item.copy().before("REFERENCES") if is_constraint(item) else item.after("CHECK")
    own.until("(")
    if own:
        _note(ctx, table, own.group(), "a constraint", table, is_list=not item.has("CHECK"))
    keys = ctx.notes.keys if ctx.notes else []
    if (is_primary := item.has("PRIMARY KEY", "PRIMARY")) or item.has("UNIQUE"):
        keys.append(DeclaredKey(table.key, _keyed(ctx, item), is_primary=is_primary))
    if (target := item.after("REFERENCES")).at_name:
        at, parts = target.at, table_name(ctx, target)
        other = _table(ctx, parts)
        key = other.key if other else ctx.session.naming.default(parts).key
        ctx.session.ddl.append(DdlNote("references", at, key, "", "a foreign key", table))
        keys.append(DeclaredKey(table.key, _keyed(ctx, item), key, _listed(ctx, target.copy())))
        if other is not None and target.word == "(":
            _note(ctx, other, target.group(), "a foreign key", table, True, "references")


def _keyed(ctx: Context, item: Cursor) -> tuple[str, ...]:
    """The columns of a constraint, or the one that is being defined."""
    if not is_constraint(item):
        return (ctx.fold(item.token.text, item.word == QUOTED),)
    listed = item.copy()
    listed.until("(")
    return _listed(ctx, listed)


def _listed(ctx: Context, cursor: Cursor) -> tuple[str, ...]:
    items = cursor.group().items() if cursor.word == "(" else ()
    return tuple(ctx.fold(each.token.text, each.word == QUOTED) for each in items if each)


def note_index(ctx: Context, cursor: Cursor) -> None:
    on = cursor.after("ON")
    on.take("ONLY", "TABLE")
    if on.at_name and (table := _table(ctx, table_name(ctx, on))):
        on.until("(", "WHERE")
        _note(ctx, table, on.group() if on.word == "(" else on, "an index", table, is_list=True)
        _note(ctx, table, on.copy().before("WITH", "ON", "TABLESPACE"), "an index", table)


def note_comment(ctx: Context, table: Table, column: Part, at: int) -> None:
    ctx.session.ddl.append(_naming(table, ctx.fold(*column), at, "names", "a comment", table))


def _table(ctx: Context, parts: Sequence[Part]) -> Table | None:
    if has_unknown(parts) or ctx.temporary(parts)[1] is not None:
        return None
    return ctx.session.tables.declared(parts, ctx.owner)


def _note(
    ctx: Context,
    table: Table,
    text: Cursor,
    what: str,
    holder: Table,
    is_list: bool = False,
    action: Action = "names",
) -> None:
    for item in text.items():
        is_sure = is_list and item.peek() in ("", "ASC", "DESC")
        for place, name in enumerate(_names(item)):
            key = ctx.fold(name.token.text, name.word == QUOTED)
            own: Action = action if is_sure and not place else "may-name"
            ctx.session.ddl.append(_naming(table, key, name.at, own, what, holder))


def _names(text: Cursor) -> Iterator[Cursor]:
    every = map(text.from_, range(text.index, text.end))
    return (each for each in every if each.at_name and each.peek() != "(")


def _naming(table: Table, key: str, at: int, action: Action, what: str, holder: Table) -> DdlNote:
    is_unknown = not table.open and key not in table.relation.by_key
    return DdlNote(action, at, table.key, key, what, holder, is_unknown)
