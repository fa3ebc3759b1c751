"""From a BI tool's connection to the names that the warehouse's own sources give its tables."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from lineal.model.datasets import Dataset
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, has_suffix
from lineal.model.namespaces import system_of
from lineal.model.problems import Code, Problem
from lineal.model.sources import SourceSettings
from lineal.model.virtual import NAMESPACE, virtual_key
from lineal.schemas.view import SchemaView
from lineal.sources.bi.model import Connection, File, Table
from lineal.sql.cursor import Part
from lineal.sql.dialects import is_dialect, rules_for
from lineal.sql.inputs import Settings
from lineal.sql.naming import FullName, Naming, location_name

_LOOPBACK = ("localhost", "127.0.0.1", "::1", "(local)", ".")
_SCHEMES = {"tsql": "mssql", "sqlserver": "mssql", "athena": "awsathena"}
_BY_PATH = ("duckdb", "sqlite")


class Places:
    def __init__(self, defaults: SourceSettings, schemas: SchemaView) -> None:
        self._defaults = defaults
        self._schemas = schemas

    def settings(self, connection: Connection) -> Settings:
        """A rule in lineal.yml outranks the file, and the source's defaults fill in the rest."""
        own = _namespace(connection)
        rules = (self._schemas.rule_for(name) for name in (connection.alias, own) if name)
        rule = next(filter(None, rules), None)
        given = (rule and rule.target) or own or self._defaults.namespace or DEFAULT_NAMESPACE
        system = system_of(given)
        stated = connection.platform if is_dialect(connection.platform) else ""
        dialect = stated or system.platform or self._defaults.dialect
        database = (rule and rule.database) or system.prefix or connection.database
        schema = (rule and rule.schema) or connection.schema or self._defaults.schema
        return Settings(
            rules_for(dialect).name,
            system.namespace,
            _spelt(database or self._defaults.database, dialect),
            _spelt(schema, dialect),
        )

    def table(self, table: Table) -> tuple[FullName, str]:
        """With its dialect."""
        settings = self.settings(table.connection)
        rules = rules_for(settings.dialect)
        # Tools write a name in lower case where it is unquoted in a platform of capitals.
        parts = [Part(text, not text.islower()) for text in table.name if text]
        names = Naming(rules, settings).candidates(parts[-rules.levels :])
        found = next((name for name in names if self._schemas.shape(name.key)), names[0])
        return found._replace(key=self.known_as(found.key)), settings.dialect

    def known_as(self, key: DatasetKey) -> DatasetKey:
        """One server is often written in two ways: `localhost`, or with and without its domain."""
        if "://" not in key.namespace or self._schemas.shape(key) is not None:
            return key
        served = virtual_key(key.name.removeprefix(f"{NAMESPACE}."))
        is_gateway = key.namespace.startswith("mysql://") and key.name.startswith(f"{NAMESPACE}.")
        if is_gateway and self._schemas.shape(served):
            return served
        alike = [
            home
            for home in self._schemas.homes(key.leaf)
            if home.name == key.name and _is_same_server(home.namespace, key.namespace)
        ]
        return alike[0] if len(alike) == 1 else key


def kept_apart(table: Dataset, document: str, schemas: SchemaView) -> Iterator[Problem]:
    """Code that names no database may mean this table. Its impact must not look complete."""
    key = table.key
    if schemas.shape(key) is not None:
        return
    for home in schemas.homes(key.leaf):
        is_shorter = home.name != key.name and has_suffix(key.name, home.name)
        if home.namespace == DEFAULT_NAMESPACE and is_shorter:
            message = f"{document} reads {table.name}, which is kept apart from {home.name}."
            hint = "If they are one, scan the SQL with --database, or see `lineal merges`."
            yield Problem(Code.SIMILAR_TABLE, message, hint, dataset=home)


def file_name(file: File) -> FullName:
    name = location_name(file.location.replace("\\", "/").lstrip("@"), DEFAULT_NAMESPACE)
    if not file.part:
        return name
    key = name.key._replace(name=f"{name.key.name}#{file.part}")
    return FullName(key, f"{name.text}#{file.part}")


def _spelt(name: str, dialect: str) -> str:
    is_folded = rules_for(dialect).tables.key(name, True) == name.lower()
    return name if name.islower() or is_folded or not name else f'"{name}"'


def _namespace(connection: Connection) -> str:
    platform = connection.platform.lower()
    scheme = _SCHEMES.get(platform, platform)
    if scheme == "bigquery":
        return scheme
    if not scheme or not connection.host:
        return ""
    if scheme in _BY_PATH:
        return f"{scheme}://{connection.host}"
    host = re.sub(r"^(?:tcp:|\w+://)|^.*@", "", connection.host.strip()).replace(",", ":")
    return system_of(f"{scheme}://{host}").namespace


def _is_same_server(one: str, other: str) -> bool:
    try:
        ends = [urlsplit(namespace) for namespace in (one, other)]
        if len({(end.scheme, end.port) for end in ends}) > 1:
            return False
    except ValueError:
        return False
    short, long = sorted((end.hostname or "" for end in ends), key=len)
    return (short in _LOOPBACK and long in _LOOPBACK) or long.startswith(f"{short}.")
