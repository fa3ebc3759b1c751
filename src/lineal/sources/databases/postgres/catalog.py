"""The objects of one PostgreSQL database."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import structs

from lineal.connections.databases import Database, Row
from lineal.connections.options import authority
from lineal.model.namespaces import system_of
from lineal.sources.databases.objects import (
    Dependency,
    ForeignKey,
    Grant,
    Instance,
    Name,
    Program,
    Relation,
    Remote,
    TableColumn,
)
from lineal.sources.databases.postgres import queries
from lineal.sources.databases.shared.quoting import quoted
from lineal.sources.databases.shared.rows import grants_of, grouped
from lineal.sources.protocol import Found, Site

_VIEWS: dict[str, Literal["table", "view", "materialized view"]] = {
    "v": "view",
    "m": "materialized view",
}
_VIEWS_AT_A_TIME = 200
_ROUTINE_HEAD = re.compile(r"\ACREATE OR REPLACE (?:FUNCTION|PROCEDURE) ")
_PATH_ITEM = re.compile(r'"((?:[^"]|"")*)"|([^,\s]+)')


class DatabaseCatalog:
    def __init__(self, database: Database, instance: Instance, site: Site) -> None:
        self._database = database
        self._instance = instance
        self._site = site
        (defaults,) = database.all(queries.DEFAULTS)
        self.name: str = defaults["name"]
        self.tables: list[Name] = []
        self._search_path = _schemas_in(defaults["search_path"])
        database.all(queries.SETTINGS)

    def read(self) -> Iterator[Found]:
        rows = {r["oid"]: r for r in self._database.rows(queries.RELATIONS) if self._is_wanted(r)}
        relations = dict(self._relations(rows))
        self.tables = [relation.name for relation in relations.values()]
        yield from map(self._instance.define, self._programs(rows))
        texts = self._view_texts([oid for oid, row in rows.items() if row["kind"] in _VIEWS])
        for oid, relation in relations.items():
            # A view has no text if it was dropped a moment ago.
            if (sql := texts.get(oid, "")) is not None:
                yield self._instance.define(structs.replace(relation, sql=sql.strip()))
            if rows[oid]["bytes"] is not None:
                yield self._instance.size(relation.name, rows[oid]["rows"], rows[oid]["bytes"])

    def container_grants(self) -> dict[str, tuple[Grant, ...]]:
        by_schema = self._by("schema", queries.CONTAINER_GRANTS)
        return {
            f"{self.name}.{schema}" if schema else self.name: grants_of(rows)
            for schema, rows in by_schema.items()
        }

    def _name(self, row: Row) -> Name:
        return self.name, row["schema"], row["name"]

    def _is_wanted(self, row: Row) -> bool:
        return not self._site.excludes(*self._name(row))

    def _by(self, key: str, query: str) -> dict[Any, list[Row]]:
        return grouped(self._database.rows(query), key)

    def _relations(self, rows: dict[int, Row]) -> Iterator[tuple[int, Relation]]:
        columns, keys = self._by("oid", queries.COLUMNS), self._by("oid", queries.KEYS)
        parents, grants = self._by("oid", queries.PARENTS), self._by("oid", queries.GRANTS)
        reads = self._by("oid", queries.DEPENDENCIES)
        foreign = self._by("oid", queries.FOREIGN_TABLES)
        for oid, row in rows.items():
            relation = Relation(
                self._name(row),
                _VIEWS.get(row["kind"], "table"),
                tuple(map(_column, columns[oid])),
                row["comment"] or "",
                row["owner"],
                depends_on=tuple(
                    Dependency(self._name(r), tuple(r["columns"])) for r in reads[oid]
                ),
                primary_key=next((tuple(k["columns"]) for k in keys[oid] if k["kind"] == "p"), ()),
                foreign_keys=tuple(self._foreign_key(k) for k in keys[oid] if k["kind"] == "f"),
                grants=grants_of(grants[oid]),
                parents=tuple(map(self._name, parents[oid])),
            )
            for wrapped in foreign[oid]:
                relation = _foreign(relation, wrapped, columns[oid])
            yield oid, relation

    def _foreign_key(self, row: Row) -> ForeignKey:
        return ForeignKey(tuple(row["columns"]), self._name(row), tuple(row["referenced"]))

    def _programs(self, relations: dict[int, Row]) -> Iterator[Program]:
        for row in self._database.all(queries.PROGRAMS):
            if row["sql"] and self._is_wanted(row):
                yield self._program(row)
        for row in self._database.all(queries.TRIGGERS):
            if row["sql"] and (table := relations.get(row["oid"])):
                signature = f" on {table['name']}"
                yield self._program(table | row | {"kind": "trigger", "signature": signature})

    def _program(self, row: Row) -> Program:
        """Its short names are its caller's, who is taken to have the default search path."""
        return Program(
            self._name(row),
            row["kind"],
            row["sql"] if self.name == self.name.lower() else _in_database(row["sql"], self.name),
            signature=row["signature"],
            search_path=tuple(dict.fromkeys((*self._search_path, row["schema"]))),
            needs_trigger=row.get("needs_trigger", False),
        )

    def _view_texts(self, views: list[int]) -> dict[int, str | None]:
        """Printing a view locks its tables until the transaction ends, and locks can run out."""
        from psycopg.errors import OutOfMemory

        connection = self._database.connection
        with self._database.explained():
            try:
                return dict(connection.execute(queries.VIEW_TEXTS, [views]))
            except OutOfMemory:
                texts: dict[int, str | None] = {}
            for start in range(0, len(views), _VIEWS_AT_A_TIME):
                connection.rollback()
                connection.execute(queries.SETTINGS)
                some = views[start : start + _VIEWS_AT_A_TIME]
                texts.update(connection.execute(queries.VIEW_TEXTS, [some]))
            return texts


def _schemas_in(search_path: str) -> list[str]:
    names = (a.replace('""', '"') or b.lower() for a, b in _PATH_ITEM.findall(search_path))
    return [name for name in names if name and name != "$user" and not name.startswith("pg_")]


def _in_database(routine: str, database: str) -> str:
    """Only in the routine's own text can its callers learn that this name needs quotes."""
    return _ROUTINE_HEAD.sub(lambda head: f"{head[0]}{quoted(database)}.", routine)


def _column(row: Row) -> TableColumn:
    return TableColumn(row["name"], row["type"], row["comment"] or "", row["expression"] or "")


def _foreign(table: Relation, row: Row, columns: list[Row]) -> Relation:
    """The two wrappers that come with PostgreSQL say where the rows are."""
    options = row["options"] or {}
    table = structs.replace(table, attributes={"foreign_server": row["server"]})
    if row["wrapper"] == "file_fdw":
        return structs.replace(table, location=options.get("filename", ""))
    host, port = (options.get(name, "").partition(",")[0] for name in ("host", "port"))
    if row["wrapper"] != "postgres_fdw" or "dbname" not in options:
        return table
    host = "localhost" if not host or host.startswith("/") else host
    _, schema, name = table.name
    remote = Remote(
        system_of(f"postgres://{authority(host, port or 5432)}").namespace,
        "postgres",
        (options["dbname"], options.get("schema_name", schema), options.get("table_name", name)),
        tuple(column["remote_name"] or column["name"] for column in columns),
    )
    return structs.replace(table, remote=remote)
