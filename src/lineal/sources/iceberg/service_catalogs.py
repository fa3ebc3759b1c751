"""REST catalogs, and the others that PyIceberg can load: Glue, Hive, DynamoDB and BigQuery."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from lineal.connections.address import Address
from lineal.connections.failures import Failure, failed
from lineal.connections.file_systems import INSTANCE_ROLE, ConnectionLostError
from lineal.model.errors import LinealError, missing_extra
from lineal.model.truths import is_yes
from lineal.sources.iceberg.metadata import Metadata, parse
from lineal.sources.iceberg.sql_catalogs import Listed
from lineal.sources.iceberg.tables import TableName
from lineal.sources.protocol import Site, Unread

# With none, the host is the name of a catalog in .pyiceberg.yaml or in the options.
KINDS = ("", "http", "https", "thrift", "glue", "dynamodb", "bigquery")
_NO_METADATA_ADDRESS = {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
_LIBRARIES = (
    "pyiceberg",
    "botocore",
    "thrift",
    "hive_metastore",
    "google",
    "tenacity",
    "sqlalchemy",
)
_FAILURES = {
    Failure.SIGN_IN: ("Unauthorized", "OAuth", "AuthorizationExpired", "Credentials"),
    Failure.PRIVILEGE: ("Forbidden", "AccessDenied", "Permission"),
    Failure.MISSING: ("NoSuchTable", "NoSuchIceberg", "NoSuchNamespace", "FileNotFound"),
    Failure.UNREACHABLE: ("Connect", "Timeout", "TTransport", "Chunked", "ServiceUnavailable"),
}
_HINTS = {
    Failure.SIGN_IN: "Check the option `token` or `credential`.",
    Failure.PRIVILEGE: "Let this user list namespaces and tables, and read their metadata.",
}
_TIMEOUT_S = 60


def tables(site: Site, kind: str) -> Iterator[Listed | Unread]:
    address = site.address
    name = catalog_name(address, kind)
    with explained(address):
        catalog = load(address, kind, name)
        spaces = list(catalog.list_namespaces())
    warehouse = str(address.options.get("warehouse", "")).rpartition("://")[2].strip("/")
    namespace = f"iceberg://{address.place.rstrip('/') or kind}/{warehouse}".rstrip("/")
    for space in spaces:
        if site.excludes(*space):
            continue
        try:
            with explained(address):
                found = catalog.list_tables(space)
                inner = catalog.list_namespaces(space)
        except ConnectionLostError:
            raise
        except LinealError as error:
            yield Unread(".".join(space), error)
            continue
        spaces += [each for each in inner if len(each) > len(space) and each not in spaces]
        for each in found:
            yield (
                TableName(namespace, ".".join(each), name),
                partial(_table, address, catalog, each),
            )


def catalog_name(address: Address, kind: str) -> str:
    return str(address.options.get("catalog") or ("" if kind else address.authority))


def load(address: Address, kind: str, name: str) -> Any:
    try:
        from pyiceberg.catalog import load_catalog
    except ImportError:
        raise missing_extra("This kind of Iceberg catalog", "iceberg") from None
    given = {k: v for k, v in address.options.items() if k not in ("catalog", INSTANCE_ROLE)}
    properties: dict[str, Any] = {k: v if isinstance(v, dict) else str(v) for k, v in given.items()}
    if kind in ("http", "https", "thrift"):
        properties["uri"] = f"{kind}://{address.place}"
        if address.password:
            properties["credential"] = f"{address.user}:{address.password}"
    elif kind:
        properties["type"] = kind
    catalog: Any = load_catalog(name or "lineal", **properties, init_catalog_tables="false")
    if session := getattr(catalog, "_session", None):
        # PyIceberg has no setting for it, and would wait for ever.
        session.request = partial(session.request, timeout=_TIMEOUT_S)
    return catalog


def _table(address: Address, catalog: Any, identifier: tuple[str, ...]) -> Metadata:
    with explained(address):
        text = catalog.load_table(identifier).metadata.model_dump_json()
    return parse(text, ".".join(identifier))


@contextmanager
def explained(address: Address) -> Iterator[None]:
    """The errors of these libraries share no base class, so they are told by their modules."""
    try:
        with _environment(
            {} if is_yes(address.options.get(INSTANCE_ROLE)) else _NO_METADATA_ADDRESS
        ):
            yield
    except Exception as error:
        is_theirs = type(error).__module__.startswith(_LIBRARIES)
        if not is_theirs and not isinstance(error, OSError | ValueError | NotImplementedError):
            raise
        kind = type(error).__name__
        failure = next(
            (f for f, s in _FAILURES.items() if any(n in kind for n in s)), Failure.OTHER
        )
        told = failed(address, failure, error, _HINTS.get(failure, ""))
        is_lost = failure in (Failure.UNREACHABLE, Failure.SIGN_IN)
        raise (ConnectionLostError(told.message, told.hint) if is_lost else told) from None


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
