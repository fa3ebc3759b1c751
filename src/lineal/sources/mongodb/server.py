"""Lists a server's collections and views, and samples the fields of each collection."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from lineal.connections.address import Address
from lineal.connections.failures import Failure, failed
from lineal.model.errors import LinealError, missing_extra
from lineal.model.facts import Definition
from lineal.model.names import leaf_of
from lineal.model.problems import Code
from lineal.model.queries import Size
from lineal.sources.files.fields import Field
from lineal.sources.files.sampling import sampled_fields
from lineal.sources.mongodb.collection import READER, Collection, with_validator
from lineal.sources.protocol import Found, Site, Unread
from lineal.sources.unreadable import unreadable

try:
    import bson
    from bson import json_util
    from pymongo import MongoClient, errors
except ImportError:
    raise missing_extra("Reading MongoDB", "mongodb") from None

_DOCUMENTS_AT_EACH_END = 500
_BYTES_AT_EACH_END = 2**24
_LONGEST_QUERY_MS = 30_000
_SYSTEM_DATABASES = ("admin", "config", "local")
_UNAUTHORIZED, _AUTHENTICATION_FAILED = 13, 18
_DEFAULTS: dict[str, Any] = {
    "appname": "lineal",
    "serverSelectionTimeoutMS": 10_000,
    "readPreference": "primaryPreferred",
}
_NAMED_COLLECTION = re.compile(r'"(?:from|coll|\$unionWith)": "([^"]+)"')
LENIENT: bson.CodecOptions[dict[str, Any]] = bson.CodecOptions(
    unicode_decode_error_handler="replace",
    datetime_conversion=bson.DatetimeConversion.DATETIME_AUTO,
)


def fetch(site: Site) -> Iterator[Found]:
    address, has_answered = site.address, False
    try:
        with client_of(address) as client:
            names = [address.path] if address.path else _databases(client)
            client.admin.command("ping")
            has_answered = True
            for name in (name for name in names if not site.excludes(name)):
                yield from _database(site, client[name])
    except errors.PyMongoError as error:
        raise explained(address, error, has_answered) from None


def client_of(address: Address, waiting_ms: float = 2 * _LONGEST_QUERY_MS) -> MongoClient[Any]:
    given = {name.lower() for name in address.options}
    every: dict[str, Any] = _DEFAULTS | {"socketTimeoutMS": waiting_ms}
    defaults = {name: value for name, value in every.items() if name.lower() not in given}
    more = {k: v for k, v in address.options.items() if address.parameters.get(k) != v}
    place = address.place if "/" in address.place else f"{address.place}/"
    try:
        return MongoClient(replace(address, place=place).url, **defaults, **more)
    except (ValueError, TypeError, OSError) as error:
        raise failed(address, Failure.OTHER, error, "Check the URL and its options.") from None


def _databases(client: MongoClient[Any]) -> list[str]:
    return sorted(set(client.list_database_names()).difference(_SYSTEM_DATABASES))


def _database(site: Site, database: Any) -> Iterator[Found]:
    try:
        listed = sorted(database.list_collections(), key=lambda each: each["name"])
    except errors.OperationFailure as error:
        if site.address.path:
            raise
        yield Unread(database.name, explained(site.address, error))
        return
    if site.address.path and not listed:
        raise failed(site.address, Failure.MISSING, "the database has no collections")
    for info in listed:
        name, origin = info["name"], f"{database.name}.{info['name']}"
        if name.startswith("system.") or site.excludes(database.name, name):
            continue
        own = Collection(_namespace(site), database.name, name)
        try:
            is_view = info["type"] == "view"
            yield from [_view(own, info)] if is_view else _collection(own, info, database[name])
        except errors.OperationFailure as error:
            yield unreadable(origin, origin, explained(site.address, error), Code.UNREADABLE_SOURCE)


def _namespace(site: Site) -> str:
    """A replica set goes by the first of its hosts in the alphabet, in whatever order they are."""
    if site.settings.namespace.startswith("mongodb"):
        return site.settings.namespace.rstrip("/")
    host = min(site.address.authority.lower().split(","))
    has_port = site.address.scheme != "mongodb" or re.search(r":\d+$", host)
    return f"{site.address.scheme}://{host}{'' if has_port else ':27017'}"


def _view(own: Collection, info: Mapping[str, Any]) -> Definition:
    source, pipeline = info["options"]["viewOn"], json_util.dumps(info["options"]["pipeline"])
    reads = sorted(set(map(leaf_of, (source, *_NAMED_COLLECTION.findall(pipeline)))))
    return _define(msgspec.structs.replace(own, view_on=source, pipeline=pipeline), reads)


def _collection(own: Collection, info: Mapping[str, Any], collection: Any) -> list[Found]:
    options = info.get("options", {})
    schema = options.get("validator", {}).get("$jsonSchema", {})
    # Both orders are indexed, so that the same documents are read each time, and cheaply.
    order = options.get("timeseries", {}).get("timeField", "_id")
    documents = (each for way in (1, -1) for each in _end(collection, order, way))
    fields = sampled_fields(_once(documents)) or (Field("_id"),)
    described = msgspec.structs.replace(
        own,
        fields=with_validator(fields, schema),
        description=schema.get("description") or schema.get("title", ""),
        attributes={"time_field": order} if "timeseries" in options else {},
    )
    return [_define(described, []), Size(own.beside(own.name), *_size(collection))]


def _end(collection: Any, order: str, way: int) -> Iterator[dict[str, Any]]:
    limits = {"limit": _DOCUMENTS_AT_EACH_END, "max_time_ms": _LONGEST_QUERY_MS}
    size = 0
    with collection.find_raw_batches(sort=[(order, way)], **limits) as batches:
        for batch in batches:
            yield from bson.decode_all(batch, LENIENT)
            if (size := size + len(batch)) > _BYTES_AT_EACH_END:
                break


def _once(documents: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The two ends of a small collection overlap."""
    seen = set()
    for document in documents:
        if (identity := repr(document.get("_id", document))) not in seen:
            seen.add(identity)
            yield document


def _size(collection: Any) -> tuple[int | None, int | None]:
    try:
        shards = [
            s["storageStats"] for s in collection.aggregate([{"$collStats": {"storageStats": {}}}])
        ]
    except errors.OperationFailure:
        return None, None
    totals = (
        sum(int(s[n]) for s in shards) if all(n in s for s in shards) else None
        for n in ("count", "size")
    )
    return next(totals), next(totals)


def _define(own: Collection, reads: list[str]) -> Definition:
    content = msgspec.to_builtins(own)
    return Definition(
        own.beside(own.name).name, READER, content, (leaf_of(own.name),), tuple(reads)
    )


def explained(address: Address, error: Exception, has_answered: bool = True) -> LinealError:
    cause = re.split(r", full error|, Timeout: | to execute command| \(configured", str(error))[0]
    code = getattr(error, "code", None)
    if code == _AUTHENTICATION_FAILED or re.search("requires authentication|bad auth", cause):
        hint = (
            "Check the user and password, and add ?authSource=admin if the user is defined there."
        )
        return failed(address, Failure.SIGN_IN, cause, hint)
    if code == _UNAUTHORIZED:
        return failed(address, Failure.PRIVILEGE, cause, "Grant this user the role `read` on it.")
    if isinstance(error, errors.ConnectionFailure):
        return failed(address, Failure.LOST if has_answered else Failure.UNREACHABLE, cause)
    return failed(address, Failure.OTHER, cause)
