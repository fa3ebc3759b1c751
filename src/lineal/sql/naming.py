"""Completes a table's name from the session's database and search path."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lineal.model.names import DatasetKey, has_suffix
from lineal.model.namespaces import system_of
from lineal.sql.cursor import Part
from lineal.sql.inputs import Settings
from lineal.sql.languages import language_of
from lineal.sql.redaction import without_credentials
from lineal.sql.rules import Rules

# Stands in the text for a value that a template or a dynamic string left unknown.
UNKNOWN_MARK = "__unknown__"

_TEMPORARY_SCHEMAS = frozenset(("pg_temp", "temp", "_session", "session", "global_temp", "tempdb"))
_FILE_FORMATS = frozenset(("parquet", "csv", "json", "delta", "orc", "avro", "text", "binaryfile"))
_SCHEMES_WITH_CONTAINERS = ("abfs", "abfss", "wasb", "wasbs")
_EVERY_FILE = re.compile(r"(?<=[^/])(/([^/=]+=)?\*+)*/\*+(\.\w+(\.gz)?)?$")
_FILE_SUFFIXES = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".gz", ".xlsx")


class FullName(NamedTuple):
    key: DatasetKey
    text: str


class Naming:
    def __init__(self, rules: Rules, settings: Settings) -> None:
        self._rules = rules
        self._language = language_of(rules)
        self.in_pipeline = False
        self.namespace = settings.namespace
        database, schema = settings.database, settings.schema
        if rules.levels == 2:
            database, schema = "", schema or database
        self.database = _configured(database) if database else None
        self.search_path = [_configured(name.strip()) for name in schema.split(",") if name.strip()]
        self.configured = self.database, self.search_path

    def split(self, parts: Sequence[Part]) -> list[Part]:
        if len(parts) == 2 and self._is_pipeline_schema(parts[0].text):
            return [parts[1]]
        if not self._language.quotes_whole_paths:
            return list(parts)
        return [Part(text, part.quoted) for part in parts for text in part.text.split(".")]

    def _is_pipeline_schema(self, text: str) -> bool:
        """Outside a pipeline, `live` can be a real schema."""
        return (
            bool(text)
            and (text.upper() if self.in_pipeline else text) == self._language.pipeline_schema
        )

    def exact(self, parts: Sequence[Part]) -> FullName:
        """The name as given."""
        default = self._rules.default_schema
        named = [part if part.text else Part(default) for part in parts if part.text or default]
        return FullName(DatasetKey(self.namespace, self._rules.table_key(named)), dotted(named))

    def default(self, parts: Sequence[Part]) -> FullName:
        """Where a new table of this name would be made."""
        is_from_root = self._language.has_folders and len(parts) > 1
        return self.candidates(parts)[-1 if is_from_root else 0]

    def candidates(self, parts: Sequence[Part]) -> list[FullName]:
        database = [self.database] if self.database else []
        if self._language.has_folders:
            return [self.exact([*database, *self.search_path[:1], *parts]), self.exact(parts)]
        if len(parts) >= self._rules.levels:
            return [self.exact(parts)]
        if len(parts) == 2:
            return [self.exact([*database, *parts])]
        schemas = self.search_path
        if not schemas and database and self._rules.default_schema:
            schemas = [Part(self._rules.default_schema)]
        return [self.exact([*database, s, *parts]) for s in schemas] or [self.exact(parts)]

    def beside(self, parts: Sequence[Part], owner: Sequence[Part]) -> list[FullName]:
        """The name in the schema or database of the view or routine that uses it."""
        if len(owner) <= len(parts) or (len(parts) == 1 and not self._rules.searches_own_schema):
            return []
        return [self.default([*owner[: -len(parts)], *parts])]

    def file_path(self, parts: Sequence[Part]) -> str:
        """The path in `parquet.`/a/b`` or `'a.csv'`, where a file can stand for a table."""
        if not self._rules.tables_can_be_files or not parts[-1].quoted:
            return ""
        path = parts[-1].text
        looks_like_file = len(parts) == 1 and ("/" in path or path.endswith(_FILE_SUFFIXES))
        return path if looks_like_file or parts[0].text.lower() in _FILE_FORMATS else ""

    def temporary_key(self, parts: Sequence[Part]) -> str:
        local = len(parts) == 1 or parts[0].text.lower() in _TEMPORARY_SCHEMAS
        if local or parts[-1].text.startswith("#"):
            return self._rules.tables.key(*parts[-1])
        return self.default(parts).key.name


def _configured(name: str) -> Part:
    is_quoted = len(name) > 2 and name[0] == name[-1] == '"'
    return Part(name[1:-1], True) if is_quoted else Part(name)


def is_temporary_name(parts: Sequence[Part]) -> bool:
    return parts[-1].text.startswith(("#", "@")) or parts[0].text.lower() in ("pg_temp", "_session")


def dotted(parts: Sequence[Part]) -> str:
    return ".".join(part.text for part in parts)


def could_be_same(one: str, other: str) -> bool:
    """Whether one dotted name is the other, with or without some of its qualifiers."""
    return has_suffix(one, other) or has_suffix(other, one)


def has_unknown(parts: Sequence[Part]) -> bool:
    return any(UNKNOWN_MARK in part.text.lower() for part in parts)


def location_name(location: str, namespace: str) -> FullName:
    """A file or stage, shown as written and keyed as OpenLineage names it."""
    location = without_credentials(location)
    scheme, has_scheme, rest = location.partition("://")
    if location.startswith("@"):
        return FullName(DatasetKey(namespace, location.lower().rstrip("/")), location)
    if not has_scheme or scheme.lower() == "file":
        return FullName(DatasetKey("file", _whole_folder(rest or location) or "/"), location)
    host, _, path = rest.partition("/")
    if scheme.lower() not in _SCHEMES_WITH_CONTAINERS:
        host = host.rpartition("@")[2]
    shown = f"{scheme}://{host}{'/' if '/' in rest else ''}{path}"
    system = system_of(f"{scheme}://{host}")
    return FullName(DatasetKey(system.namespace, _whole_folder(path).strip("/") or "/"), shown)


def _whole_folder(path: str) -> str:
    """A glob for all of a folder's files means that folder."""
    return _EVERY_FILE.sub("", path.removeprefix("./")).rstrip("/")
