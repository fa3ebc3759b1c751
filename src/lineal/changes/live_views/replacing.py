"""Finds a view's writable connection, checks that it is as scanned, and replaces it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec

from lineal.changes.rollback_records import ViewRestore
from lineal.connections.address import Address, is_url
from lineal.connections.databases import Database, DatabaseError
from lineal.model.errors import LinealError
from lineal.sources.config import Connection, Project, SourceEntry
from lineal.sources.databases.embedded.database_file import file_at
from lineal.sources.databases.objects import Instance, Relation
from lineal.sql.script.spans import spans_of

_ENGINES = {
    **dict.fromkeys(("postgresql", "postgres"), "postgres"),
    **dict.fromkeys(("mysql", "mariadb"), "mysql"),
    **{name: name for name in ("duckdb", "sqlite")},
}


class Live(NamedTuple):
    """A view's text, or None if it is gone, and the statements that replace it and lose nothing."""

    sql: str | None
    statements: list[str]
    obstacle: str = ""


class Engine(Protocol):
    def opened(
        self, address: Address, root: Path, view: Relation, writing: bool
    ) -> AbstractContextManager[Database]: ...

    def inspect(self, database: Database, now: Relation | None, wanted: Relation) -> Live: ...


def replace_view(project: Project, restore: ViewRestore, apply: bool) -> list[str]:
    """The statements, which only `apply` runs."""
    address = _writable_address(project, restore)
    engine: Engine = import_module(f"{__package__}.{restore.dialect}")
    now = msgspec.convert(restore.now, Relation) if restore.now else None
    wanted = msgspec.convert(restore.wanted, Relation)
    with engine.opened(address, project.root, wanted, apply) as database:
        live = engine.inspect(database, now, wanted)
        _check(live, now, wanted, restore.dialect)
        if apply:
            _run(database, live.statements)
    return live.statements


def _check(live: Live, now: Relation | None, wanted: Relation, dialect: str) -> None:
    name = ".".join(wanted.name)
    stored = Instance("", dialect).define(Relation(wanted.name, sql=live.sql or ""))
    text = None if live.sql is None else stored.content["object"].get("sql", "").strip()
    if text != (now and now.sql.strip()):
        hint = "Nothing was changed. Scan it, and roll back with --to."
        raise LinealError(f"{name} has changed in the database since it was scanned.", hint)
    if live.obstacle:
        raise LinealError(live.obstacle, "Nothing was changed.")
    # Whoever may scan can put any text in the store.
    if len(spans_of(wanted.sql.replace("{%", "{ %"), dialect) or ()) != 1:
        message = f"The stored text of {name} is not one statement."
        raise LinealError(message, "Nothing was changed. Check it, and run the DDL yourself.")


def _run(database: Database, statements: list[str]) -> None:
    """Without the commit, closing the connection takes it all back."""
    try:
        for statement in statements:
            database.all(statement)
        database.all("COMMIT")
    except DatabaseError as error:
        cause = error.message.partition(": ")[2]
        if error.is_fatal:
            raise LinealError(error.message, "Scan it to see whether the view changed.") from None
        hint = (
            "Nothing was changed. Check this user's rights, and that what the view read is there."
        )
        raise LinealError(f"{database.address.shown} refused the DDL: {cause}", hint) from None


def _writable_address(project: Project, restore: ViewRestore) -> Address:
    """It may sign in as another user than the scan did."""
    for address in _writable(project):
        if _ENGINES.get(address.system) == restore.dialect and _is_at(project, address, restore):
            return address
    place = restore.file or restore.location or "its database"
    hint = "Run the DDL yourself, or add one under `connections:` with `writable: true`."
    raise LinealError(f"lineal.yml has no writable connection to {place}.", hint)


def _writable(project: Project) -> Iterator[Address]:
    for name, connection in project.config.connections.items():
        if isinstance(connection, Connection) and connection.writable:
            yield project.address_of(SourceEntry(connection=name))


def _is_at(project: Project, address: Address, restore: ViewRestore) -> bool:
    scanned = Address.of(restore.location) if is_url(restore.location) else None
    if restore.dialect in ("duckdb", "sqlite"):
        try:
            file = file_at(scanned, project.root) if scanned else project.root / restore.file
            return file_at(address, project.root).resolve() == file.resolve()
        except DatabaseError:
            return False
    return scanned is not None and _place(address) == _place(scanned)


def _place(address: Address) -> list[object]:
    naming = ("host", "hostaddr", "port", "dbname", "service", "unix_socket")
    return [address.place.rstrip("/"), *map(address.parameters.get, naming)]
