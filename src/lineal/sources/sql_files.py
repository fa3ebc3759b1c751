"""Reads SQL files. Each is an origin, except that a folder of migrations is one."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts
from lineal.model.names import DEFAULT_NAMESPACE
from lineal.model.namespaces import system_of
from lineal.model.sources import SourceSettings
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.migration_folders import split_migrations
from lineal.sources.protocol import Location
from lineal.sources.text_files import read_text
from lineal.sources.unreadable import unreadable, unreadable_problem
from lineal.sql.dialects import rules_for
from lineal.sql.inputs import Settings, Text
from lineal.sql.ordering import guess_order, query_names

READER = "sql"
SQL_SUFFIXES = (
    *(".sql", ".ddl", ".dml", ".hql", ".bq", ".bqsql", ".psql", ".pgsql", ".tsql", ".plsql"),
    *(".pks", ".pkb", ".pls", ".prc", ".fnc", ".trg", ".vw", ".sql.j2", ".sql.jinja"),
)
_LOOKS_LIKE_SQL = re.compile(r"^\s*(?:select|with|create|insert|merge|update)\s", re.I | re.M)


def sql_settings(settings: SourceSettings, dialect: str = "") -> Settings:
    system = system_of(settings.namespace or DEFAULT_NAMESPACE)
    return Settings(
        dialect=rules_for(settings.dialect or dialect).name,
        namespace=system.namespace,
        database=settings.database or system.prefix,
        schema=settings.schema,
        variables=settings.variables,
    )


class SqlReader(BaseReader):
    def accepts(self, file: Path, alone: bool) -> bool:
        if file.name.lower().endswith(SQL_SUFFIXES):
            return True
        return (
            alone
            and file.suffix.lower() in ("", ".txt")
            and bool(_LOOKS_LIKE_SQL.search(read_text(file)))
        )

    def read(self, location: Location) -> Iterator[Definition]:
        forced = (
            False
            if location.path.is_file() and len(location.files) == 1
            else location.settings.migrations
        )
        migrations, others = split_migrations(location.folder, location.files, forced)
        keys = [location.relative(file) for file in others]
        names, read = query_names(keys), partial(_definition, location, _settings_of(location))
        for key, file in zip(keys, others, strict=True):
            yield read(key, [file], names[key])
        for folder, files in migrations.items():
            yield read(f"{location.relative(folder)}/", files, "")

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        from lineal.sql.resolve import resolve_script

        content = definition.content
        texts = [Text(file, sql) for file, sql in content["texts"]]
        settings = msgspec.convert(content["settings"], Settings)
        facts = resolve_script(texts, settings, schemas, content["query_name"] or "query")
        facts.problems += map(unreadable_problem, content["unreadable"])
        return facts


def _settings_of(location: Location) -> object:
    return msgspec.to_builtins(sql_settings(location.settings))


def _definition(
    location: Location, settings: object, key: str, files: list[Path], query_name: str
) -> Definition:
    texts, failures = [], []
    for file in files:
        try:
            texts.append([location.relative(file), read_text(file, location.settings.encoding)])
        except LinealError as error:
            failures.append(unreadable(key, location.relative(file), error))
    if failures and not texts:
        return failures[0]
    defines, reads = guess_order("\n".join(sql for _, sql in texts), query_name)
    content = {"texts": texts, "settings": settings, "query_name": query_name}
    content["unreadable"] = [failure.content for failure in failures]
    return Definition(key, READER, content, tuple(defines), tuple(reads))
