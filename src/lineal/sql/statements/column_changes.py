"""ALTER COLUMN and MODIFY: a new type, default or NOT NULL."""

from collections.abc import Sequence

from lineal.model.datasets import Alteration, Column
from lineal.sql.cursor import Cursor, Part, phrases
from lineal.sql.ddl_notes import Action, DdlNote
from lineal.sql.flow import Leaf
from lineal.sql.naming import has_unknown
from lineal.sql.query.context import Context
from lineal.sql.statements.names import Name, column_name
from lineal.sql.word_sets import word_set

_NOT_COLUMNS = phrases(
    "CONSTRAINT, PRIMARY KEY, INDEX, CHECK, UNIQUE (, PARTITION, SUBPARTITION, DEFAULT, ORDER BY, "
    "TTL, SETTING, SAMPLE BY, LOB (, DISTSTYLE, DISTKEY, SORTKEY, COMPOUND SORTKEY, ENCODE AUTO, "
    "SQL SECURITY, CLUSTERING, DATA METRIC, FOREIGN KEY, STATISTICS, NESTED TABLE"
)
_NOT_TYPES = word_set(
    "NOT NULL DEFAULT SET UNSET RESET COMMENT DROP ADD FIRST AFTER ENCODE OPTIONS RESTART REMOVE "
    "VISIBLE INVISIBLE CONSTRAINT GENERATED SYNC CODEC TTL MATERIALIZED ALIAS ENCRYPT DECRYPT "
    "CHECK UNIQUE COLLATE MODIFY RENAME"
)
_AFTER_TYPE = (*_NOT_TYPES, "USING", "AUTO_INCREMENT", "PRIMARY KEY", "CHARACTER SET", "WITH (")


def change_columns(ctx: Context, parts: Sequence[Part], action: Cursor) -> None:
    """The cursor is past the verb."""
    if action.take("COLUMN") or not action.sees(*_NOT_COLUMNS):
        action.take("IF EXISTS")
        for item in action.group().items() if action.word == "(" else [action]:
            item.take("COLUMN")
            # A name with dots is a struct's field.
            if item.at_name and len(item) > 1 and item.peek() != ".":
                change_column(ctx, parts, column_name(ctx, item), item)


def change_column(ctx: Context, parts: Sequence[Part], column: Name, rest: Cursor) -> None:
    if has_unknown(parts) or ctx.temporary(parts)[1] is not None:
        return
    if rest.take("SET DATA TYPE", "SET TYPE", "TYPE") or (
        rest.at_name and not rest.sees(*_NOT_TYPES)
    ):
        _retype(ctx, parts, column, rest.before(*_AFTER_TYPE).text)
    if rest.has("DEFAULT") and not rest.has("GENERATED"):
        note(ctx, parts, "default", column, rest.after("DEFAULT").before("NOT", "COMMENT").text)
    if rest.copy().before("NOT NULL").end < rest.end and not rest.sees("DROP"):
        note(ctx, parts, "not-null", column)


def add_default(ctx: Context, parts: Sequence[Part], action: Cursor) -> None:
    """T-SQL's ADD CONSTRAINT c DEFAULT 0 FOR column."""
    value = action.after("DEFAULT")
    if (named := value.after("FOR")).at_name and not has_unknown(parts):
        note(ctx, parts, "default", column_name(ctx, named), value.until("FOR").text)


def _retype(ctx: Context, parts: Sequence[Part], column: Name, kind: str) -> None:
    table = ctx.session.tables.declared(parts, ctx.owner)
    leaf = table.relation.by_key.get(column.key) if table else None
    note(ctx, parts, "type", column, kind)
    if isinstance(leaf, Leaf):
        leaf.type = kind
    if table is not None and not table.authority:
        retyped = Column(column.key, column.text, kind)
        table.alterations.append(Alteration("retype", column.key, retyped))
        table.at = column.at


def note(ctx: Context, parts: Sequence[Part], action: Action, column: Name, text: str = "") -> None:
    session = ctx.session
    if ctx.notes and session.frame.job is None:
        table = session.tables.declared(parts, ctx.owner)
        key = table.key if table else session.naming.default(parts).key
        session.ddl.append(DdlNote(action, column.at, key, column.key, text, table))
