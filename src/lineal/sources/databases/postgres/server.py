"""Reads one database of a PostgreSQL server, or all of them where the URL names none."""

import os
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote

from msgspec import structs

from lineal.connections.address import Address
from lineal.connections.databases import Database, DatabaseError
from lineal.connections.failures import Failure
from lineal.sources.databases.metastore.backends import without_own_options
from lineal.sources.databases.metastore.server import held_metastore
from lineal.sources.databases.objects import Grant, Instance, Name, Roles
from lineal.sources.databases.postgres import queries
from lineal.sources.databases.postgres.catalog import DatabaseCatalog
from lineal.sources.databases.postgres.connection import connected, namespace_of
from lineal.sources.databases.postgres.statements import read_statements
from lineal.sources.databases.shared.rows import grants_of, members, values
from lineal.sources.protocol import Found, Site, Unread

_OLDEST_VERSION = 12
_FIRST_DATABASES = ("postgres", "template1")


def fetch(site: Site) -> Iterator[Found]:
    address = without_own_options(site.address)
    is_named = bool(
        address.path
        or address.options.keys() & {"dbname", "service"}
        or os.environ.keys() & {"PGDATABASE", "PGSERVICE"}
    )
    server = _Server(site, address)
    if is_named:
        with connected(address) as database:
            server.begin(database)
            yield from server.read(database)
    else:
        for name in server.list_databases():
            yield from server.read_named(name)
    yield server.instance.define(server.roles())
    yield from held_metastore(site, "postgres", server.tables)


class _Server:
    instance: Instance

    def __init__(self, site: Site, address: Address) -> None:
        self._site = site
        self._address = address
        self.tables: list[Name] = []
        self._roles = Roles()
        self._grants: dict[str, tuple[Grant, ...]] = {}
        self._seen: list[tuple[str, ...]] = []

    def begin(self, database: Database) -> None:
        if (version := database.connection.info.server_version // 10_000) < _OLDEST_VERSION:
            cause = f"it is PostgreSQL {version}, and Lineal reads {_OLDEST_VERSION} and later"
            hint = "For Redshift, write redshift://. Else scan the output of `pg_dump -s`."
            raise DatabaseError.of(database.address, Failure.OTHER, cause, hint)
        self.instance = Instance.at(namespace_of(database), "postgres", self._site.settings)
        held = database.all(queries.MEMBERS)
        self._roles = Roles(
            members(held),
            not_inherited=members(row for row in held if not row["inherits"]),
            groups=values(database.rows(queries.GROUPS), "name"),
        )
        self._grants[""] = grants_of(database.rows(queries.SUPERUSERS))

    def list_databases(self) -> list[str]:
        """Asks the databases that `psql -l` asks."""
        try:
            return self._listed_by(_FIRST_DATABASES[0])
        except DatabaseError as error:
            if error.failure not in (Failure.MISSING, Failure.PRIVILEGE):
                raise
            return self._listed_by(_FIRST_DATABASES[1])

    def _listed_by(self, first: str) -> list[str]:
        with connected(self._address, first) as database:
            self.begin(database)
            names = [row["name"] for row in database.rows(queries.DATABASES)]
        return [name for name in names if not self._site.excludes(name)]

    def read_named(self, name: str) -> Iterator[Found]:
        """One that this user may not enter costs no other, and keeps what it had."""
        address = self._address
        own = replace(address, place=f"{address.authority}/{quote(name, safe='')}")
        try:
            with connected(own) as database:
                yield from self.read(database)
        except DatabaseError as error:
            if error.failure not in (Failure.PRIVILEGE, Failure.SIGN_IN):
                raise
            last = self.instance.last_roles(self._site.previous)
            was_read = (name,) in last.sight
            self._seen += [(name,)] if was_read else []
            yield Unread(f"database {name}", error, hides=was_read)

    def read(self, database: Database) -> Iterator[Found]:
        catalog = DatabaseCatalog(database, self.instance, self._site)
        yield from catalog.read()
        self.tables += catalog.tables
        self._grants |= catalog.container_grants()
        self._seen.append((catalog.name,))
        if self._site.settings.history is not False:
            yield from read_statements(database, catalog.name, self.instance, self._site)

    def roles(self) -> Roles:
        grants = {name: each for name, each in self._grants.items() if each}
        return structs.replace(self._roles, grants=grants, sight=tuple(self._seen))
