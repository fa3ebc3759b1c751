"""The tables, views and grants of some databases of a MySQL or MariaDB server."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter
from typing import Any

from msgspec import structs

from lineal.connections.databases import Database, DatabaseError, Row
from lineal.connections.failures import Failure
from lineal.sources.databases.mysql import queries
from lineal.sources.databases.mysql.connection import texts
from lineal.sources.databases.mysql.privileges import Privileges, matches
from lineal.sources.databases.objects import (
    Dependency,
    Grant,
    Instance,
    Name,
    Relation,
    Roles,
    TableColumn,
)
from lineal.sources.databases.shared.rows import first, foreign_keys, grants_of, grouped, members
from lineal.sources.databases.shared.sight import partly_seen
from lineal.sources.protocol import Found, Site

_NO_DATA = ("SEQUENCE", "TEMPORARY")
_ACCOUNT = re.compile(r"'(.*)'@'(.*)'", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_PLACE = itemgetter("ordinal_position")
# What the server gives as the comment of a view that no longer runs.
_INVALID = "references invalid table"
_INVALID_HINT = "What it reads was dropped, renamed or revoked. Create the view again, or drop it."


class ServerCatalog:
    def __init__(
        self, database: Database, names: list[str], is_mariadb: bool, privileges: Privileges
    ) -> None:
        self._database = database
        self._names = names
        self._is_mariadb = is_mariadb
        self._privileges = privileges
        self.tables: list[Name] = []

    def read(self, instance: Instance, site: Site) -> Iterator[Found]:
        tables = self._rows(queries.TABLES)
        columns, keys, views = map(self._by_table, (queries.COLUMNS, queries.KEYS, queries.VIEWS))
        granted = [*self._rows(queries.TABLE_GRANTS), *self._rows(queries.COLUMN_GRANTS)]
        grants = grouped(self._direct(granted, 2), "db name")
        usage = grouped(self._if_there(queries.VIEW_USAGE, [self._names]), "db name")
        for row in tables:
            name = row["db"], row["name"]
            if row["table_type"] in _NO_DATA or site.excludes(*name):
                continue
            relation = Relation(
                name,
                columns=tuple(map(self._column, sorted(columns[name], key=_PLACE))),
                grants=self._grants(grants[name]),
                has_more_columns=not self._privileges.allow(("columns", *name)),
            )
            if "VIEW" in row["table_type"]:
                yield instance.define(_as_view(relation, views[name], usage[name]))
            else:
                self.tables.append(name)
                yield instance.define(_as_table(relation, row, keys[name]))
                yield instance.size(name, row["table_rows"], row["bytes"])
        broken = ((r["db"], r["name"]) for r in tables if _INVALID in (r["table_comment"] or ""))
        if names := [".".join(name) for name in broken if not site.excludes(*name)]:
            yield partly_seen(
                site, "views", "cannot run the view", names, _INVALID_HINT, hides=False
            )

    def roles(self) -> Roles:
        """Other users' grants and roles show only to one who may read the `mysql` database."""
        wide = self._direct(self._rows(queries.DATABASE_GRANTS, by_database=False), 1)
        grants = {name: self._grants(_on_database(wide, name)) for name in self._names}
        grants[""] = self._grants(self._direct(self._rows(queries.SERVER_GRANTS, False), 0))
        rows = self._if_there(
            queries.MARIADB_MEMBERS if self._is_mariadb else queries.MYSQL_MEMBERS
        )
        held = (
            {
                "role_name": self._account(row["role"], row.get("role_host", "")),
                "member_name": self._account(row["user"], row["host"]),
            }
            for row in rows
        )
        groups = tuple(sorted(self._account(name, "") for name in self._own_roles))
        return Roles(
            members(held),
            {name: each for name, each in grants.items() if each},
            groups=groups or None,
            are_hidden=not self._privileges.has(("SELECT",), "mysql"),
        )

    @cached_property
    def _own_roles(self) -> set[str]:
        """MariaDB's, which are no accounts."""
        rows = self._if_there(queries.MARIADB_ROLES) if self._is_mariadb else []
        return {row["user"] for row in rows}

    @cached_property
    def _role_reads(self) -> list[Row]:
        rows = self._if_there(queries.MARIADB_ROLE_READS) if self._own_roles else []
        return [row | {"grantee": f"'{row['user']}'@''", "privilege": "SELECT"} for row in rows]

    def _direct(self, rows: list[Row], parts: int) -> list[Row]:
        """With each role's SELECT as it was granted, on what has a name of so many parts."""
        if not self._role_reads:
            return rows
        kept = [
            r for r in rows if not (r["privilege"] == "SELECT" and r["grantee"].endswith("@''"))
        ]
        return kept + [r for r in self._role_reads if bool(r["db"]) + bool(r["name"]) == parts]

    def _grants(self, rows: Iterable[Row]) -> tuple[Grant, ...]:
        def plain(grantee: str) -> str:
            found = _ACCOUNT.fullmatch(grantee)
            return self._account(*found.groups()) if found else grantee

        return grants_of(row | {"grantee": plain(row["grantee"])} for row in rows)

    def _account(self, user: str, host: str) -> str:
        """The host is left out only where the name alone says the same."""
        is_twin = host == "%" and (user in self._own_roles or user == "PUBLIC")
        is_plain = host in ("", "%") and user and "@" not in user and not is_twin
        return user if is_plain else f"{user}@{host}"

    def _rows(self, query: str, by_database: bool = True) -> list[Row]:
        return texts(self._database.rows(query, [self._names] if by_database else None))

    def _by_table(self, query: str) -> dict[Any, list[Row]]:
        return grouped(self._rows(query), "db name")

    def _if_there(self, query: str, parameters: list[Any] | None = None) -> list[Row]:
        try:
            return texts(self._database.rows(query, parameters))
        except DatabaseError as error:
            if error.failure not in (Failure.PRIVILEGE, Failure.MISSING):
                raise
            return []

    def _column(self, row: Row) -> TableColumn:
        formula = row["generation_expression"] or ""
        if formula in ("ROW START", "ROW END"):
            formula = ""
        elif not self._is_mariadb:
            # MySQL shows it with its quotes escaped.
            formula = _ESCAPED.sub(r"\1", formula)
        return TableColumn(row["column_name"], row["column_type"], row["column_comment"], formula)


def _as_view(view: Relation, rows: list[Row], reads: list[Row]) -> Relation:
    sql = first(rows, "view_definition")
    return structs.replace(
        view,
        kind="view",
        sql=sql,
        flaw="" if sql else "hidden",
        depends_on=tuple(
            map(Dependency, sorted((r["table_schema"], r["table_name"]) for r in reads))
        ),
    )


def _as_table(table: Relation, row: Row, keys: list[Row]) -> Relation:
    keys = sorted(keys, key=_PLACE)
    return structs.replace(
        table,
        comment=row["table_comment"] or "",
        primary_key=tuple(k["column_name"] for k in keys if k["constraint_name"] == "PRIMARY"),
        foreign_keys=foreign_keys(keys),
    )


def _on_database(rows: list[Row], name: str) -> Iterator[Row]:
    for row in (each for each in rows if matches(each["db"], name)):
        yield row | {"pattern": "" if row["db"] == name else row["db"]}
