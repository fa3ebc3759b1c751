"""Puts the contents of one store into another: all of them, or none."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from lineal.model.errors import LinealError
from lineal.store.backends import Backend
from lineal.store.versions import created_or_checked
from lineal.store.whole import layouts
from lineal.store.whole.contents import Contents, Part, Rows, Table, count
from lineal.store.whole.reading import contents_of
from lineal.store.whole.sessions import Session, session

# Told how many more rows have been copied.
Progress = Callable[[int], None]


class HoldsDataError(LinealError):
    pass


@contextmanager
def up_to_date(contents: Contents) -> Iterator[Contents]:
    """Those of an older format are migrated in a scratch store, so that their source stays."""
    if layouts.are_current(contents.parts):
        yield contents
        return
    with tempfile.TemporaryDirectory(prefix="lineal-") as scratch:
        with session(scratch, lambda: None) as target, target.backend.explained():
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


def parts_with_data(target: Session) -> list[str]:
    def has_rows(part: str, table: str) -> bool:
        return bool(target.enter(part).scalar(sa.select(sa.exists().select_from(sa.table(table)))))

    made = [name for name in target.names() if target.format_of(name)]
    return [name for name in made if any(has_rows(name, t) for t in target.tables_of(name))]


def fill(target: Session, contents: Contents, part: Part, progress: Progress) -> None:
    """Replaces a part's rows. Its readers see the old ones until the commit."""
    layout = layouts.layout_of(part.name)
    is_new = target.format_of(part.name) is None
    connection = target.enter(part.name)
    created_or_checked(connection, layout.tables, layout.head)
    tables = layout.tables.tables.values()
    # Building an index at the end is several times faster than keeping it up.
    later = [index for table in tables for index in table.indexes] if is_new else []
    for index in later:
        index.drop(connection)
    if not is_new:
        empty(target, part.name)
    load(target, contents, part, layout.tables, progress)
    for index in later:
        index.create(connection)
    if connection.dialect.name == "postgresql":
        for table in tables:
            _settle(connection, table)


def empty(target: Session, part: str) -> None:
    connection = target.enter(part)
    for table in target.tables_of(part):
        if count(connection, table):
            connection.execute(sa.table(table).delete())


def load(
    target: Session, contents: Contents, part: Part, tables: sa.MetaData, progress: Progress
) -> None:
    connection = target.enter(part.name)
    for table in part.tables:
        into = _home(tables, part, table)
        for rows in contents.batches(part, table):
            _insert(target.backend, connection, into, [f.name for f in table.fields], rows)
            progress(len(rows))
        if (arrived := count(connection, table.name)) != table.rows:
            message = f"{arrived:,} rows of {part.name}.{table.name} arrived, of {table.rows:,}."
            raise LinealError(message, "Nothing was changed. Try again.")


def _home(tables: sa.MetaData, part: Part, table: Table) -> sa.Table:
    into = tables.tables.get(table.name)
    if into is None or any(field.name not in into.c for field in table.fields):
        message = f"The table {table.name} of {part.name} is not as this Lineal makes it."
        raise LinealError(message, "Upgrade Lineal, or take out what was added to the store.")
    return into


def _insert(
    backend: Backend, connection: sa.Connection, table: sa.Table, fields: list[str], rows: Rows
) -> None:
    if table.dialect_options["sqlite"]["autoincrement"]:
        # A running server removes a queue's rows by ids that it read earlier, so none is reused.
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
