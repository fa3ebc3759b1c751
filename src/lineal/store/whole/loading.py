"""Puts the contents of one store into another: all of them, or none."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import filterfalse

import sqlalchemy as sa

from lineal.model.errors import LinealError
from lineal.store.backends.base import Backend
from lineal.store.versions import VERSION_TABLE, created_or_checked
from lineal.store.whole import layouts
from lineal.store.whole.contents import Contents, Part, Progress, Rows, Table, count
from lineal.store.whole.reading import contents_of
from lineal.store.whole.sessions import Session, session


@contextmanager
def up_to_date(contents: Contents) -> Iterator[Contents]:
    """Those of an older format are migrated in a scratch store, so that their source stays."""
    if layouts.are_current(contents.parts):
        yield contents
        return
    with tempfile.TemporaryDirectory(prefix="lineal-") as scratch:
        with session(scratch, writes=True) as target, target.backend.explained():
            for part in contents.parts:
                tables = sa.MetaData()
                for table in part.tables:
                    table.defined(tables)
                created_or_checked(target.enter(part.name), tables, part.format)
                load(target, contents, part, tables, lambda _: None)
            target.commit()
        for part in contents.parts:
            layouts.migrate(scratch, part.name)
        with contents_of(scratch) as migrated:
            yield migrated


def fill(target: Session, contents: Contents, part: Part, progress: Progress) -> None:
    """Replaces a part's rows. Its readers see the old ones until the commit."""
    is_new = target.format_of(part.name) is None
    tables = empty(target, part.name)
    connection = target.enter(part.name)
    # Building an index at the end is several times faster, but dropping one locks readers out.
    later = [index for table in tables.tables.values() for index in table.indexes if is_new]
    for index in later:
        index.drop(connection)
    load(target, contents, part, tables, progress)
    for index in later:
        index.create(connection)
    if connection.dialect.name == "postgresql":
        for table in tables.tables.values():
            _settle(connection, table)


def empty(target: Session, part: str) -> sa.MetaData:
    """Leaves it with this version's tables. What waits in a queue was acknowledged, and stays."""
    layout, connection = layouts.layout_of(part), target.enter(part)
    found = target.format_of(part)
    if found == layout.head:
        for table in filterfalse(_is_queue, layout.tables.tables.values()):
            connection.execute(table.delete())
    elif found:
        for name in (*target.tables_of(part), VERSION_TABLE):
            sa.Table(name, sa.MetaData()).drop(connection)
    make_tables(target, part)
    return layout.tables


def make_tables(target: Session, part: str) -> None:
    _, tables, head = layouts.layout_of(part)
    created_or_checked(target.enter(part), tables, head)


def load(
    target: Session, contents: Contents, part: Part, tables: sa.MetaData, progress: Progress
) -> None:
    connection = target.enter(part.name)
    for table in part.tables:
        into, waiting = _home(tables, part, table), count(connection, table.name)
        for rows in contents.batches(part, table):
            _insert(target.backend, connection, into, [f.name for f in table.fields], rows)
            progress(len(rows))
        if (arrived := count(connection, table.name) - waiting) != table.rows:
            message = f"{arrived:,} rows of {part.name}.{table.name} arrived, of {table.rows:,}."
            raise LinealError(message, "Nothing was changed. Try again.")


def _home(tables: sa.MetaData, part: Part, table: Table) -> sa.Table:
    into = tables.tables.get(table.name)
    if into is None or any(field.name not in into.c for field in table.fields):
        message = f"The table {table.name} of {part.name} is not as this Lineal makes it."
        raise LinealError(message, "Upgrade Lineal, or take out what was added to the store.")
    return into


def _is_queue(table: sa.Table) -> bool:
    """Its ids are never used again, so its rows get new ones. Applying a row twice does no harm."""
    return bool(table.dialect_options["sqlite"]["autoincrement"])


def _insert(
    backend: Backend, connection: sa.Connection, table: sa.Table, fields: list[str], rows: Rows
) -> None:
    if _is_queue(table):
        ids = table.primary_key.columns
        _insert_named(connection, table, (_without(ids.keys(), fields, row) for row in rows))
    elif any(isinstance(column.type, sa.DateTime) for column in table.c):
        _insert_named(connection, table, (_without((), fields, row) for row in rows))
    else:
        backend.insert(connection, table.name, fields, rows)


def _without(left: Iterable[str], fields: list[str], row: Iterable[object]) -> dict[str, object]:
    return {name: value for name, value in zip(fields, row, strict=True) if name not in left}


def _insert_named(
    connection: sa.Connection, table: sa.Table, rows: Iterable[dict[str, object]]
) -> None:
    connection.execute(table.insert(), [*rows])


def _settle(connection: sa.Connection, table: sa.Table) -> None:
    """Moves the table's sequence past its ids, and gathers the planner's statistics."""
    if (serial := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
        highest = sa.func.greatest(sa.func.max(serial), sa.func.nextval(sequence))
        connection.execute(sa.select(sa.func.setval(sequence, highest)))
    connection.exec_driver_sql(f"ANALYZE {table.name}")
