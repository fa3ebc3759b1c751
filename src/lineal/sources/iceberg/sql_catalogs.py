"""A catalog in a database, which JDBC's and PyIceberg's share: one table of metadata files."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import sqlalchemy
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from lineal.connections.address import Address
from lineal.connections.failures import Failure, failed
from lineal.connections.file_systems import INSTANCE_ROLE, FileSystem
from lineal.model.errors import LinealError, missing_extra
from lineal.sources.config import absolute
from lineal.sources.files.contents import whole
from lineal.sources.iceberg.metadata import Metadata, parse
from lineal.sources.iceberg.tables import TableName, plain_location
from lineal.sources.protocol import Site

Listed = tuple[TableName, Callable[[], Metadata]]

_DRIVERS = {
    **dict.fromkeys(("postgresql", "postgres"), ("postgresql+psycopg", "postgres")),
    **dict.fromkeys(("mysql", "mariadb"), ("mysql+pymysql", "mysql")),
}
# Iceberg's names for the options of a file system.
_PROPERTIES = {
    "s3.endpoint": "endpoint_url",
    "s3.access-key-id": "key",
    "s3.secret-access-key": "secret",
    "s3.session-token": "token",
    "s3.region": "region",
}
_STORAGE_OPTIONS = (*_PROPERTIES.values(), "user", "profile", "anon", INSTANCE_ROLE)
_FAILURES = {
    Failure.SIGN_IN: "authentication|password|access denied for user|role .* not exist",
    Failure.PRIVILEGE: "denied",
    Failure.MISSING: "not exist|doesn't exist|no such|unknown database|unable to open",
    Failure.UNREACHABLE: "connect|resolve|timeout",
}
_HINTS = {
    Failure.PRIVILEGE: "Grant this user SELECT on iceberg_tables.",
    Failure.MISSING: "Check that the URL names the database that has the table iceberg_tables.",
}


def tables(site: Site, kind: str) -> Iterator[Listed]:
    storage = Storage(site.address.options)
    return ((named, partial(storage.metadata, file)) for named, file in metadata_files(site, kind))


def metadata_files(site: Site, kind: str) -> Iterator[tuple[TableName, str]]:
    address = site.address
    place = absolute(site.root / address.path).as_posix() if kind == "sqlite" else address.place
    wanted = address.options.get("catalog")
    for row in _rows(address, kind, place):
        catalog = row["catalog_name"]
        if row.get("iceberg_type") != "VIEW" and wanted in (None, catalog):
            name = f"{row['table_namespace']}.{row['table_name']}".lstrip(".")
            named = TableName(f"iceberg://{place}/{catalog}", name, catalog)
            yield named, row["metadata_location"] or ""


def _rows(address: Address, kind: str, place: str) -> list[dict[str, Any]]:
    driver, extra = _DRIVERS.get(kind, (kind, ""))
    own = (*_PROPERTIES, *_STORAGE_OPTIONS, "catalog", "warehouse")
    parameters = {name: value for name, value in address.parameters.items() if name not in own}
    url: str | sqlalchemy.URL = replace(address, scheme=driver, parameters=parameters).url
    if kind == "sqlite":
        read_only = {"mode": "ro", "uri": "true"}
        url = sqlalchemy.URL.create("sqlite", database=Path(place).as_uri(), query=read_only)
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        with engine.connect() as connection:
            found = connection.exec_driver_sql("SELECT * FROM iceberg_tables")
            return [dict(row) for row in found.mappings()]
    except ImportError as error:
        if extra:
            raise missing_extra(f"A catalog in {kind}", extra) from None
        raise failed(address, Failure.OTHER, error, "Install its driver.") from None
    except (SQLAlchemyError, ValueError) as error:
        cause = str(error.orig if isinstance(error, DBAPIError) else error)
        found_as = (f for f, sign in _FAILURES.items() if re.search(sign, cause, re.IGNORECASE))
        failure = next(found_as, Failure.OTHER)
        raise failed(address, failure, cause, _HINTS.get(failure, "")) from None


class Storage:
    """`options` are a file system's, by Lineal's names or Iceberg's."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        given = {_PROPERTIES.get(name, name): value for name, value in options.items()}
        self._options = {name: given[name] for name in _STORAGE_OPTIONS if name in given}
        self._systems: dict[str, FileSystem] = {}

    def metadata(self, location: str) -> Metadata:
        return parse(self.text(location), location.rpartition("/")[2])

    def text(self, location: str) -> bytes:
        try:
            with self.open(location) as stream:
                data = whole(stream, location.rpartition("/")[2])
            return gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
        except (OSError, EOFError, zlib.error) as error:
            message = f"Cannot read {location}: {getattr(error, 'strerror', None) or error}."
            raise LinealError(message, "Scan where the table's files can be reached.") from None

    def open(self, location: str) -> IO[bytes]:
        location = plain_location(location)
        scheme, is_url, rest = location.partition("://")
        if not is_url or scheme == "file":
            return Path(rest or location).open("rb")
        host, _, path = rest.partition("/")
        top = f"{scheme}://{host}"
        if top not in self._systems:
            self._systems[top] = FileSystem(Address.of(top, self._options))
        system = self._systems[top]
        entry = system.file(f"{system.path.rstrip('/')}/{path}")
        return system.open(entry) if entry else io.BytesIO()
