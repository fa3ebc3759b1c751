"""RENAME, SWAP, DROP and TRUNCATE."""

from collections.abc import Sequence

from lineal.model.names import DatasetKey
from lineal.sql.cursor import Cursor, Part
from lineal.sql.ddl_notes import Action, DdlNote
from lineal.sql.naming import has_unknown, is_temporary_name
from lineal.sql.query.context import Context
from lineal.sql.session import Session
from lineal.sql.statements.names import report_unknown, table_name
from lineal.sql.statements.new_tables import define, fill
from lineal.sql.statements.targets import Target
from lineal.sql.tables import Table

Move = tuple[Sequence[Part], Sequence[Part]]


def rename(ctx: Context, moves: Sequence[Move], at: int) -> None:
    """All at once, so that two names can be swapped."""
    session, (first, new_name) = ctx.session, moves[0]
    if unknown := next(filter(has_unknown, moves[0]), None):
        report_unknown(ctx, unknown, at)
        return
    key, temporary = ctx.temporary(first)
    if temporary is not None:
        del session.state.temporaries[key]
        session.state.temporaries[session.naming.temporary_key(new_name)] = temporary
        return
    untouched = len(moves) == 1 and session.tables.existing(first) is None
    renames = [
        (session.tables.find(old, at, ctx.owner), session.naming.default(new)) for old, new in moves
    ]
    for (old, _), (table, _) in zip(moves, renames, strict=True):
        note_views(ctx, table, "outlives")
        if not table.authority and not table.renamed and session.frame.job is None:
            session.tables.end(old, "renamed", at)
            table.at = at
    shape = session.schemas.shape(renames[0][0].key, elsewhere=True) if untouched else None
    if shape is not None and shape.derived:
        # Another file fills it under the old name, so the two names must stay connected.
        relation = ctx.read(renames[0][0], at)
        fill(ctx, define(ctx, new_name, "table", at), relation, at)
    else:
        session.tables.rename(renames)


def new_name(ctx: Context, old: Sequence[Part], cursor: Cursor) -> list[Part]:
    new = table_name(ctx, cursor)
    return [*old[:-1], *new] if len(new) == 1 and ctx.session.language.rename_keeps_schema else new


def rename_tables(ctx: Context, cursor: Cursor) -> None:
    """RENAME TABLE a TO b, c TO d, one after the other."""
    if cursor.sees("USER", "DATABASE", "DICTIONARY") and cursor.peek() != "TO":
        return
    cursor.take("TABLES", "TABLE", "VIEW", "OBJECT ::", "OBJECT")
    cursor.take("IF EXISTS")
    for item in cursor.items():
        at, old = item.at, table_name(ctx, item)
        item.expect("TO", "AS")
        rename(ctx, [(old, new_name(ctx, old, item))], at)


def exchange_tables(ctx: Context, cursor: Cursor) -> None:
    one = table_name(ctx, cursor)
    cursor.expect("AND")
    other = table_name(ctx, cursor)
    rename(ctx, [(one, other), (other, one)], ctx.start)


def drop(ctx: Context, cursor: Cursor) -> None:
    """The cursor is past the kind of object. What another file defines is not for this to drop."""
    session = ctx.session
    cursor.take("IF EXISTS")
    cascades = cursor.has("CASCADE") and not cursor.has("CONSTRAINTS")
    if not cursor:
        raise cursor.failure("Expected a name")
    for item in cursor.items():
        parts = table_name(ctx, item)
        key, temporary = ctx.temporary(parts)
        table = session.tables.existing(parts)
        if temporary is not None:
            del session.state.temporaries[key]
        elif table is not None and (table.renamed or _is_own(session, table)):
            if cascades:
                note_views(ctx, table, "cascades")
            _drop(session, [table], cascades)
        elif session.frame.job is None and not (has_unknown(parts) or is_temporary_name(parts)):
            session.tables.end(parts, "dropped", ctx.start)
            if cascades and ctx.notes:
                session.ddl.append(
                    DdlNote("cascades", ctx.start, session.naming.default(parts).key)
                )


def note_views(
    ctx: Context, table: Table, action: Action, column: str = "", spared: Sequence[Table] = ()
) -> None:
    """The views on a table that is being dropped or renamed, or whose column is."""
    session = ctx.session
    if not ctx.notes or (action == "outlives" and session.language.views_follow_renames):
        return
    for write in session.ledger.writes:
        is_named = not column or any(
            flow.source.table is table and flow.source.key == column for flow in write.flows
        )
        view = write.target
        is_live = view.kind == "view" and not view.dropped and view not in spared
        if table in write.sources and is_live and is_named:
            session.ddl.append(DdlNote(action, ctx.start, table.key, column, holder=view))


def drop_schema(ctx: Context, schema: Part) -> None:
    session = ctx.session
    key = ctx.rules.tables.key(*schema)
    inside = [t for t in session.tables.every if key in schemas_of(t.key, session)]
    if ctx.notes:
        session.ddl.append(
            DdlNote("drop-schema", ctx.start, DatasetKey(session.naming.namespace, key))
        )
    for table in inside if ctx.notes else ():
        note_views(ctx, table, "cascades", spared=inside)
    _drop(session, [table for table in inside if _is_own(session, table)], cascades=False)


def schemas_of(table: DatasetKey, session: Session) -> list[str]:
    return table.name.split(".")[:-1] or [session.rules.default_schema]


def _is_own(session: Session, table: Table) -> bool:
    return bool(table.authority) and table.job == session.job_name


def _drop(session: Session, tables: list[Table], cascades: bool) -> None:
    for table in tables:
        if not table.dropped:
            tables += session.views_on(table) if cascades else ()
            session.drop(table)


def truncate(ctx: Context, cursor: Cursor) -> None:
    cursor.take("TEMPORARY")
    cursor.take("TABLE", "MATERIALIZED VIEW")
    for item in cursor.items():
        item.take("IF EXISTS", "ONLY")
        Target.named(ctx, table_name(ctx, item), ctx.start).clear()
