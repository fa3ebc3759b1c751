"""ALTER TABLE and COMMENT ON."""

from collections.abc import Sequence

from lineal.model.datasets import Alteration, Column, Standing
from lineal.sql.cursor import Cursor, Part, phrases
from lineal.sql.ddl_notes import DdlNote
from lineal.sql.failures import unsupported
from lineal.sql.flow import SAME, Field, Leaf
from lineal.sql.passages import STRING
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation
from lineal.sql.statements import files, mentions
from lineal.sql.statements.assignments import condition, set_list
from lineal.sql.statements.column_changes import add_default, change_column, change_columns, note
from lineal.sql.statements.column_definitions import (
    ColumnDefinition,
    column_definition,
    is_constraint,
)
from lineal.sql.statements.lifecycle import new_name, note_views, rename
from lineal.sql.statements.names import Name, column_name, column_names, table_name
from lineal.sql.statements.targets import Target, Value, matching_names
from lineal.sql.tables import Table
from lineal.sql.word_sets import word_set

_NOT_COLUMNS = phrases(
    "CONSTRAINT, PRIMARY KEY, FOREIGN KEY, INDEX, KEY, PARTITION, CHECK, UNIQUE, DEFAULT, "
    "PERIOD FOR, ROW ACCESS, SEARCH OPTIMIZATION, CLUSTERING KEY, ALL, PROJECTION, "
    "SUPPLEMENTAL LOG, FEATURE, SUBPARTITION, UNUSED COLUMNS, COLUMNS CONTINUE, BRANCH, TAG, "
    "DATA METRIC, FULLTEXT, SPATIAL, SYSTEM VERSIONING, STATISTICS, COLUMNAR CACHE, "
    "IF EXISTS PARTITION, RAW REFLECTION, AGGREGATE REFLECTION, REFLECTION"
)
_ACTIONS = word_set("ADD DROP RENAME ALTER MODIFY CHANGE SET OWNER SWAP ENABLE DISABLE VALIDATE")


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
    if cursor.sees("MODIFY QUERY"):
        raise unsupported("A new query for a materialised view", at)
    if not cursor or cursor.word == "AS":
        raise cursor.failure("Expected what to alter")
    verb = ""
    for action in cursor.items():
        # In `ADD a int, b int` the verb carries over.
        carries = verb in ("ADD", "DROP") or (
            verb in ("ALTER", "MODIFY") and action.word == "COLUMN"
        )
        if action.word in _ACTIONS or not carries or action.peek() == "=":
            verb = action.skip()
        _apply(ctx, parts, verb, action, at)


def _apply(ctx: Context, parts: Sequence[Part], verb: str, action: Cursor, at: int) -> None:
    if verb == "ADD" and _adds_no_column(action):
        _add_partition(ctx, parts, action)
        _note_constraint(ctx, parts, action)
    elif verb == "ADD":
        _add(ctx, Target.named(ctx, parts, at), action)
    elif verb in ("DROP", "TRUNCATE") and action.sees("PARTITION", "IF EXISTS PARTITION"):
        note(ctx, parts, "drop-rows", Name("", "", at), action.text)
    elif verb == "DROP" and not action.sees(*_NOT_COLUMNS):
        _drop(ctx, Target.named(ctx, parts, at), action)
    elif verb == "RENAME" and not action.sees(*_NOT_COLUMNS):
        _rename(ctx, parts, action, at)
    elif verb == "REPLACE" and action.word == "COLUMNS":
        target = Target.named(ctx, parts, at)
        _keep_only(ctx, target, action.from_(action.index + 1).group())
        _add(ctx, target, action)
    elif verb == "CHANGE":
        _change(ctx, parts, action, at)
    elif verb in ("ALTER", "MODIFY"):
        change_columns(ctx, parts, action)
    elif verb == "SET" and action.take("SCHEMA"):
        rename(ctx, [(parts, [*action.name(), parts[-1]])], at)
    elif verb == "SWAP" and action.take("WITH"):
        other = table_name(ctx, action)
        rename(ctx, [(parts, other), (other, parts)], at)
    elif source := _moved_from(verb, action):
        _move(ctx, table_name(ctx, source), parts, at)
    elif verb in ("SWITCH", "MOVE") and (
        destination := action.after("TO TABLE" if verb == "MOVE" else "TO")
    ):
        _move(ctx, parts, table_name(ctx, destination), at)


def _drop(ctx: Context, target: Target, action: Cursor) -> None:
    action.take("COLUMNS", "COLUMN")
    action.take("IF EXISTS")
    for item in action.group().items() if action.word == "(" else [action]:
        # A name with dots is a struct's field, and its column stays.
        *outer, last = item.name()
        if not outer:
            drop_column(target, ctx.fold(*last))


def _keep_only(ctx: Context, target: Target, definitions: Cursor) -> None:
    kept = {name.key for name in column_names(ctx, definitions)}
    for column in target.relation.columns:
        if column.key not in kept:
            drop_column(target, column.key)


def _change(ctx: Context, parts: Sequence[Part], action: Cursor, at: int) -> None:
    action.take("COLUMN")
    old = column_name(ctx, action)
    if len(action) > 1 and action.word not in ("COMMENT", "TYPE", "SET", "DROP", "AFTER"):
        new = column_name(ctx, action)
        if new.key != old.key or new.text != old.text:
            rename_column(Target.named(ctx, parts, at), old.key, new)
        old = new
    change_column(ctx, parts, old, action)


def _note_constraint(ctx: Context, parts: Sequence[Part], action: Cursor) -> None:
    if ctx.notes:
        add_default(ctx, parts, action)
        if is_constraint(action) and (table := ctx.session.tables.declared(parts, ctx.owner)):
            mentions.note_definition(ctx, table, action)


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
    if ctx.notes:
        ctx.notes.options[table, key] = column.options
    if not table.authority:
        table.alterations.append(Alteration("add", key, Column(key, name, column.type)))
        table.at = ctx.start
    if key not in table.relation.by_key:
        leaf = table.learned.pop(key, None) or Leaf(table, key, name)
        leaf.type, leaf.description = column.type, column.description
        leaf.standing, leaf.generated = Standing.DECLARED, column.generated
        index = _position(ctx, table, place)
        table.set_columns([*table.columns[:index], leaf, *table.columns[index:]])
    if ctx.notes:
        mentions.note_definition(ctx, table, place)
        options = column.options
        if options.after("NOT").word == "NULL" and not options.has(
            "DEFAULT", "GENERATED", "IDENTITY"
        ):
            ctx.session.ddl.append(DdlNote("required", ctx.start, table.key, key))
    if column.formula is not None:
        scope = Scope()
        scope.add(table.key.leaf, table.relation)
        node = ctx.session.parser.expression(column.formula)
        target.write([Value(column.name, feed(ctx, Field(key, name), node, SAME, scope))], Field())


def _position(ctx: Context, table: Table, definition: Cursor) -> int:
    """Where MySQL's FIRST or AFTER puts a new column."""
    keys = [column.key for column in table.columns]
    if definition.peek(len(definition) - 1) == "FIRST":
        return 0
    named = definition.after("AFTER")
    after = column_name(ctx, named).key if named.at_name else ""
    return keys.index(after) + 1 if after in keys else len(keys)


def _rename(ctx: Context, parts: Sequence[Part], action: Cursor, at: int) -> None:
    if action.take("TO", "AS") or not action.has("TO"):
        rename(ctx, [(parts, new_name(ctx, parts, action))], at)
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
        table.at = target.ctx.start
    for column in (*table.columns, *table.learned.values()):
        column.dropped |= column.key == key
    table.set_columns([column for column in table.columns if column.key != key])


def rename_column(target: Target, key: str, new: Name) -> None:
    """The column keeps its edges, as the views that read it keep working."""
    if (table := target.table) is None:
        columns = target.relation.columns
        _reshape_temporary(
            target, [c.renamed(new.key, new.text, SAME) if c.key == key else c for c in columns]
        )
        return
    if not table.authority:
        table.alterations.append(Alteration("rename", key, Column(new.key, new.text)))
        table.at = target.ctx.start
    if new.key != key:
        note_views(target.ctx, table, "outlives", key)
    for column in table.columns:
        if column.key == key:
            column.key, column.name = new.key, new.text
    table.set_columns(table.columns)


def _reshape_temporary(target: Target, columns: list[Field]) -> None:
    temporaries = target.ctx.session.state.temporaries
    if old := temporaries.get(target.temporary):
        relation = Relation(columns, old.relation.rows, old.relation.openings)
        temporaries[target.temporary] = old._replace(relation=relation)


def comment(ctx: Context, cursor: Cursor) -> None:
    cursor.take("IF EXISTS")
    if cursor.word != "ON" or not cursor.has("IS", "AS", STRING):
        raise cursor.failure("Expected ON, a name and IS")
    kind = cursor.take("ON TABLE", "ON VIEW", "ON MATERIALIZED VIEW", "ON COLUMN")
    parts = table_name(ctx, cursor) if kind else []
    text = cursor.after("IS").string()
    if text and kind == "ON COLUMN" and len(parts) > 1:
        table = Target.named(ctx, parts[:-1], ctx.start).table
        if table is not None and ctx.notes:
            mentions.note_comment(ctx, table, parts[-1], ctx.start)
        if table is not None:
            table.column(ctx.fold(*parts[-1]), parts[-1].text).description = text
    elif text and kind and (table := Target.named(ctx, parts, ctx.start).table):
        table.description = text
