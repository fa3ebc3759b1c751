"""The tables of a statement that could not be resolved, read off its tokens."""

from collections.abc import Iterator

from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import StatementError
from lineal.sql.flow import Field, Gap
from lineal.sql.naming import has_unknown
from lineal.sql.query.context import Context, unknown_relation
from lineal.sql.state import Temporary
from lineal.sql.statements.targets import Target, begin_write, note_reads
from lineal.sql.tables import Table

_BEFORE_TARGET = ("INTO", "TABLE", "VIEW", "UPDATE", "MERGE", "INSERT", "DELETE")
_FILLERS = ("IF NOT EXISTS", "INTO", "OVERWRITE", "TABLE", "FROM", "ONLY", "IGNORE")
_NOT_TABLES = frozenset(
    ("SELECT", "LATERAL", "UNNEST", "TABLE", "VALUES", "SET", "WHERE", "AS", "ON", "WITH")
)
_FUNCTIONS_WITH_FROM = frozenset(("EXTRACT", "SUBSTRING", "TRIM", "OVERLAY", "POSITION"))


def recover(ctx: Context, cursor: Cursor, otherwise: Table | None = None) -> None:
    """Links them at table level, marked inferred. A bare query's target is `otherwise`."""
    sources = _sources(ctx, cursor)
    named = cursor.after(*_BEFORE_TARGET)
    while named.take(*_FILLERS):
        pass
    parts = None if otherwise else _name(ctx, named)
    if otherwise is not None:
        _link(ctx, otherwise, sources, "view")
        return
    if not parts or cursor.word in ("ALTER", "DROP"):
        note_reads(ctx)
        return
    header = cursor.copy().until("TABLE", "VIEW")
    target = Target.named(ctx, parts, ctx.start)
    if target.table is None or (cursor.word == "CREATE" and header.has("TEMP", "TEMPORARY")):
        key, unknown = ctx.session.naming.temporary_key(parts), unknown_relation(Gap(sources))
        old = ctx.session.state.temporaries.get(key)
        if old is None:
            ctx.session.state.temporaries[key] = Temporary(unknown, ctx.finish())
        else:
            target.write([], Field().link(Gap(sources)))
        return
    _link(ctx, target.table, sources, "view" if cursor.has("VIEW") else "")


def _link(ctx: Context, table: Table, sources: list[Table], kind: str) -> None:
    table.partial = True
    table.kind = table.kind or kind
    write = begin_write(ctx, table)
    write.guessed = True
    ctx.session.ledger.record_tables(write, sources, ctx.start)


def _sources(ctx: Context, cursor: Cursor) -> list[Table]:
    words, closers = cursor.words, cursor.passage.closers
    span = range(cursor.index + 1, cursor.end - 1)
    openers = {closers[i]: i for i in span if i in closers}
    ctes = {
        cursor.passage.tokens[openers.get(i - 1, i) - 1].text.lower()
        for i in span
        if words[i] == "AS"
        and words[i + 1] in ("(", "MATERIALIZED", "NOT")
        and words[openers.get(i - 1, i) - 2] in ("WITH", ",", "RECURSIVE")
    }
    for item in _from_items(cursor):
        at = item.at
        parts = _name(ctx, item)
        if parts and item.word != "(" and not (len(parts) == 1 and parts[0].text.lower() in ctes):
            if not parts[0].text.startswith(("#", "@")) or ctx.temporary(parts)[1]:
                ctx.relation(parts, at)
    return list(ctx.residue.tables)


def _from_items(cursor: Cursor) -> Iterator[Cursor]:
    words = cursor.words
    enclosing: list[str] = []
    for index in range(cursor.index + 1, cursor.end):
        word = words[index]
        if word == "(":
            enclosing.append(words[index - 1])
        elif word == ")" and enclosing:
            enclosing.pop()
        elif word in ("FROM", "JOIN", "USING") and words[index - 1] not in ("DISTINCT", "DELETE"):
            if not enclosing or enclosing[-1] not in _FUNCTIONS_WITH_FROM:
                rest = Cursor(cursor.passage, index + 1, min(cursor.end, index + 400))
                clause = rest.until(
                    "WHERE",
                    "GROUP BY",
                    "ORDER BY",
                    "SELECT",
                    "ON",
                    "JOIN",
                    "WHEN",
                    "LATERAL",
                    "SET",
                    ")",
                )
                yield from clause.items()[: None if word == "FROM" else 1]


def _name(ctx: Context, cursor: Cursor) -> list[Part] | None:
    if not cursor.at_name or cursor.word in _NOT_TABLES:
        return None
    try:
        parts = ctx.session.naming.split(cursor.name())
    except StatementError:
        return None
    return None if has_unknown(parts) else parts
