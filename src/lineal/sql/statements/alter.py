"""ALTER, RENAME, SWAP, DROP, TRUNCATE and COMMENT ON."""

from collections.abc import Sequence

from lineal.model.datasets import Alteration, Column, Standing
from lineal.sql.cursor import Cursor, Part
from lineal.sql.flow import Field, Leaf
from lineal.sql.naming import FullName
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation
from lineal.sql.state import Temporary
from lineal.sql.statements import files
from lineal.sql.statements.assignments import condition, set_list
from lineal.sql.statements.column_definitions import (
    ColumnDefinition,
    column_definition,
    is_constraint,
)
from lineal.sql.statements.create import define
from lineal.sql.statements.targets import (
    Name,
    Target,
    Value,
    column_name,
    fill,
    matching_names,
    table_name,
)
from lineal.sql.tables import Table

_NOT_COLUMNS = (
    *("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "INDEX", "KEY", "PARTITION", "CHECK", "UNIQUE"),
    *("DEFAULT", "PERIOD FOR", "ROW ACCESS", "SEARCH OPTIMIZATION", "CLUSTERING KEY", "ALL"),
    *(
        "PROJECTION",
        "SUPPLEMENTAL LOG",
        "FEATURE",
        "SUBPARTITION",
        "UNUSED COLUMNS",
        "COLUMNS CONTINUE",
    ),
    *("BRANCH", "TAG", "DATA METRIC", "FULLTEXT", "SPATIAL", "SYSTEM VERSIONING", "STATISTICS"),
)
_ACTIONS = frozenset(("ADD", "DROP", "RENAME", "ALTER", "MODIFY", "CHANGE", "SET", "OWNER", "SWAP"))


def alter_table(ctx: Context, cursor: Cursor) -> None:
    """The cursor is past the kind of object."""
    cursor.take("IF EXISTS")
    cursor.take("ONLY")
    at = cursor.at
    parts = table_name(ctx, cursor)
    cursor.take("*", "WITH CHECK", "WITH NOCHECK")
    if cursor.take("ON CLUSTER"):
        cursor.skip()
    if cursor.word in ("UPDATE", "DELETE"):
        _mutate(ctx, Target.named(ctx, parts, at), parts, cursor)
        return
    verb = ""
    for action in cursor.items():
        # In `ADD a int, b int` the verb carries over.
        if action.word in _ACTIONS or verb not in ("ADD", "DROP") or action.peek() == "=":
            verb = action.skip()
        _apply(ctx, parts, verb, action, at)


def _apply(ctx: Context, parts: Sequence[Part], verb: str, action: Cursor, at: int) -> None:
    if verb == "ADD" and _adds_no_column(action):
        _add_partition(ctx, parts, action)
    elif verb == "ADD":
        _add(ctx, Target.named(ctx, parts, at), action)
    elif verb == "DROP" and not action.sees(*_NOT_COLUMNS, "IF EXISTS PARTITION"):
        action.take("COLUMNS", "COLUMN")
        action.take("IF EXISTS")
        for item in action.group().items() if action.word == "(" else [action]:
            drop_column(Target.named(ctx, parts, at), column_name(ctx, item).key)
    elif verb == "RENAME" and not action.sees(*_NOT_COLUMNS):
        _rename(ctx, parts, action, at)
    elif verb == "CHANGE":
        action.take("COLUMN")
        old = column_name(ctx, action)
        if len(action) > 1 and action.word not in ("COMMENT", "TYPE", "SET", "DROP", "AFTER"):
            rename_column(Target.named(ctx, parts, at), old.key, column_name(ctx, action))
    elif verb in ("ALTER", "MODIFY"):
        _retype(ctx, parts, verb, action)
    elif verb == "SET" and action.take("SCHEMA"):
        rename(ctx, [(parts, [*action.name(), parts[-1]])], at)
    elif verb == "SWAP" and action.take("WITH"):
        other = table_name(ctx, action)
        rename(ctx, [(parts, other), (other, parts)], at)
    elif source := _moved_from(verb, action):
        _move(ctx, table_name(ctx, source), parts, at)
    elif verb == "SWITCH" and (destination := action.after("TO")):
        _move(ctx, parts, table_name(ctx, destination), at)


def _moved_from(verb: str, action: Cursor) -> Cursor | None:
    if verb in ("APPEND", "ATTACH", "REPLACE"):
        source = action.after("FROM")
        return source if source.at_name and not action.has("FOR") else None
    return action.after("WITH TABLE") if verb == "EXCHANGE" else None


def _move(ctx: Context, source: Sequence[Part], destination: Sequence[Part], at: int) -> None:
    relation, target = ctx.relation(source, at), Target.named(ctx, destination, at)
    target.write(matching_names(ctx, target.relation, relation, at), relation.rows)


def _mutate(ctx: Context, target: Target, parts: Sequence[Part], cursor: Cursor) -> None:
    """ClickHouse's ALTER TABLE ... UPDATE and DELETE."""
    scope = Scope()
    scope.add(ctx.fold(*parts[-1]), target.read(ctx, cursor.at))
    cursor.skip()
    values = [value for _, value in set_list(ctx, scope, cursor.until("WHERE"), target.relation)]
    condition(ctx, scope, cursor.after("WHERE").until("SETTINGS"))
    target.write(values, scope.rows)


def _adds_no_column(action: Cursor) -> bool:
    probe = action.copy()
    probe.take("IF NOT EXISTS")
    return is_constraint(probe) or bool(
        probe.sees(*_NOT_COLUMNS) and probe.word not in ("KEY", "TAG")
    )


def _add_partition(ctx: Context, parts: Sequence[Part], action: Cursor) -> None:
    if action.has("PARTITION") and (path := action.after("LOCATION").string()):
        files.load(ctx, Target.named(ctx, parts, action.at), [path], None)


def _add(ctx: Context, target: Target, action: Cursor) -> None:
    action.take("COLUMNS", "COLUMN")
    action.take("IF NOT EXISTS")
    for item in action.group().items() if action.word == "(" else [action]:
        if not is_constraint(item):
            place = item.copy()
            _add_column(ctx, target, column_definition(ctx, item), place)


def _add_column(ctx: Context, target: Target, column: ColumnDefinition, place: Cursor) -> None:
    table, (key, name, _) = target.table, column.name
    if table is None:
        target.write([Value(column.name, Field())], Field())
        return
    if not table.authority:
        table.alterations.append(Alteration("add", key, Column(key, name, column.type)))
    if key not in table.relation.by_key:
        leaf = table.learned.pop(key, None) or Leaf(table, key, name)
        leaf.type, leaf.description, leaf.standing = (
            column.type,
            column.description,
            Standing.DECLARED,
        )
        keys = [each.key for each in table.columns]
        after = column_name(ctx, rest).key if (rest := place.after("AFTER")) else None
        first = place.peek(len(place) - 1) == "FIRST"
        index = 0 if first else keys.index(after) + 1 if after in keys else len(keys)
        table.set_columns([*table.columns[:index], leaf, *table.columns[index:]])
    if column.formula is not None:
        scope = Scope()
        scope.add(table.key.leaf, table.relation)
        node = ctx.session.parser.expression(column.formula)
        target.write([Value(column.name, feed(ctx, Field(key, name), node, 0, scope))], Field())


def _retype(ctx: Context, parts: Sequence[Part], verb: str, action: Cursor) -> None:
    table = ctx.session.tables.existing(parts)
    action.take("COLUMN")
    if table is None or not action.at_name or len(action) < 2:
        return
    column = table.relation.by_key.get(column_name(ctx, action.copy()).key)
    action.name()
    if isinstance(column, Leaf) and (
        action.take("SET DATA TYPE", "TYPE")
        or (verb == "MODIFY" and action.word not in ("NOT", "NULL", "DEFAULT", "SET", "COMMENT"))
    ):
        column.type = action.until("USING", "NOT", "NULL", "DEFAULT", "COLLATE", "COMMENT").text


def _rename(ctx: Context, parts: Sequence[Part], action: Cursor, at: int) -> None:
    if action.take("TO", "AS") or not action.has("TO"):
        new = table_name(ctx, action)
        keeps_schema = len(new) == 1 and not ctx.rules.variables_hide_columns
        rename(ctx, [(parts, [*parts[:-1], *new] if keeps_schema else new)], at)
        return
    action.take("COLUMN")
    action.take("IF EXISTS")
    old = column_name(ctx, action)
    action.expect("TO")
    rename_column(Target.named(ctx, parts, at), old.key, column_name(ctx, action))


def drop_column(target: Target, key: str) -> None:
    kept = [column for column in target.relation.columns if column.key != key]
    if (table := target.table) is None:
        _reshape_temporary(target, kept)
        return
    if not table.authority:
        table.alterations.append(Alteration("drop", key))
    for column in (*table.columns, *table.learned.values()):
        column.dropped |= column.key == key
    table.set_columns([column for column in table.columns if column.key != key])


def rename_column(target: Target, key: str, new: Name) -> None:
    """The column keeps its edges, as the views that read it keep working."""
    if (table := target.table) is None:
        columns = target.relation.columns
        _reshape_temporary(
            target, [c.renamed(new.key, new.text, 0) if c.key == key else c for c in columns]
        )
        return
    if not table.authority:
        table.alterations.append(Alteration("rename", key, Column(new.key, new.text)))
    for column in table.columns:
        if column.key == key:
            column.key, column.name = new.key, new.text
    table.set_columns(table.columns)


def _reshape_temporary(target: Target, columns: list[Field]) -> None:
    temporaries = target.ctx.session.state.temporaries
    if old := temporaries.get(target.temporary):
        relation = Relation(columns, old.relation.rows, old.relation.openings)
        temporaries[target.temporary] = Temporary(relation, old.residue)


def rename(ctx: Context, moves: Sequence[tuple[Sequence[Part], Sequence[Part]]], at: int) -> None:
    """All at once, so that two names can be swapped."""
    session = ctx.session
    key, temporary = ctx.temporary(moves[0][0])
    if temporary is not None:
        del session.state.temporaries[key]
        session.state.temporaries[session.naming.temporary_key(moves[0][1])] = temporary
        return
    untouched = len(moves) == 1 and session.tables.existing(moves[0][0]) is None
    renames: list[tuple[Table, FullName]] = []
    for old, new in moves:
        renames.append((session.tables.find(old, at, ctx.owner), session.naming.default(new)))
    if untouched and renames[0][0].derived:
        # Another file fills it under the old name, so the two names must stay connected.
        relation = ctx.read(renames[0][0], at)
        fill(ctx, define(ctx, moves[0][1], "table", at), relation, at)
    else:
        session.tables.rename(renames)


def rename_tables(ctx: Context, cursor: Cursor) -> None:
    """RENAME TABLE a TO b, c TO d, one after the other."""
    for item in cursor.items():
        at = item.at
        old = table_name(ctx, item)
        item.expect("TO")
        rename(ctx, [(old, table_name(ctx, item))], at)


def exchange_tables(ctx: Context, cursor: Cursor) -> None:
    one = table_name(ctx, cursor)
    cursor.expect("AND")
    other = table_name(ctx, cursor)
    rename(ctx, [(one, other), (other, one)], ctx.start)


def drop(ctx: Context, cursor: Cursor) -> None:
    """The cursor is past the kind of object. What another file defines is not this one's to drop."""
    session = ctx.session
    cursor.take("IF EXISTS")
    for item in cursor.items():
        parts = table_name(ctx, item)
        key, temporary = ctx.temporary(parts)
        table = session.tables.existing(parts)
        if temporary is not None:
            del session.state.temporaries[key]
        elif table is not None and (
            table.renamed or (table.authority and table.job == session.job_name)
        ):
            session.tables.drop(table)
            if table.kind == "view":
                session.ledger.forget(table)
            if item.has("CASCADE"):
                _drop_views_on(ctx, table)


def _drop_views_on(ctx: Context, table: Table) -> None:
    for write in ctx.session.ledger.writes:
        view = write.target
        if (
            view.kind == "view"
            and not view.dropped
            and any(s.key == table.key for s in write.sources)
        ):
            ctx.session.tables.drop(view)
            ctx.session.ledger.forget(view)
            _drop_views_on(ctx, view)


def truncate(ctx: Context, cursor: Cursor) -> None:
    cursor.take("TABLE")
    cursor.take("IF EXISTS", "ONLY")
    for item in cursor.items():
        Target.named(ctx, table_name(ctx, item), ctx.start).clear()


def comment(ctx: Context, cursor: Cursor) -> None:
    cursor.take("IF EXISTS")
    kind = cursor.take("ON TABLE", "ON VIEW", "ON MATERIALIZED VIEW", "ON COLUMN")
    parts = table_name(ctx, cursor) if kind else []
    text = cursor.after("IS").string()
    if text and kind == "ON COLUMN" and len(parts) > 1:
        table = Target.named(ctx, parts[:-1], ctx.start).table
        if table is not None:
            table.column(ctx.fold(*parts[-1]), parts[-1].text).description = text
    elif text and kind and (table := Target.named(ctx, parts, ctx.start).table):
        table.description = text
