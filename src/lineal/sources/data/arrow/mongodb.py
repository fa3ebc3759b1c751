"""A collection is a table of the fields that the graph knows. Its values decide their types."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

import pyarrow

from lineal.model.needs import Filter
from lineal.sources.data.arrow.mongodb_shapes import Shape, shape_of
from lineal.sources.data.arrow.table import ROW, Column, Pages, Table, Tests, gone
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace
from lineal.sources.data.locating import Locator
from lineal.sources.mongodb.server import LENIENT, client_of, explained

# isort: split
# The import above has said which extra is missing, if one is.
import bson
import pymongo
from bson import json_util

_PEEKED_DOCUMENTS, _BATCH_DOCUMENTS = 100, 10_000
_OPERATORS = {"<": "$lt", "<=": "$lte", ">": "$gt", ">=": "$gte", "<>": "$ne"}
_OPTIONS = LENIENT.with_options(unicode_decode_error_handler="backslashreplace")
# The sorts of values that the server compares as DuckDB will.
_ORDERED = ({"int"}, {"long"}, {"int", "long"}, {"double"}, {"int", "double"}, {"bool"}, {"date"})


def table_at(place: DataPlace, locator: Locator) -> Table:
    return _Collection(place, locator)


class _Collection(Table):
    def __init__(self, place: DataPlace, locator: Locator) -> None:
        self._address, self._place = locator.server(place).address, place

    def columns(self, watch: Watch) -> list[Column]:
        return self._columns(self._place.fields or ["_id"], watch, is_guess=True)

    def measured(self, guesses: list[Column], watch: Watch) -> list[Column]:
        return self._columns([column.name for column in guesses], watch, is_guess=False)

    def _columns(self, names: list[str], watch: Watch, *, is_guess: bool) -> list[Column]:
        """The server tells which shapes their values have, without sending the values."""
        shapes = [Shape() for _ in names]
        first = [{"$limit": _PEEKED_DOCUMENTS}] if is_guess else []
        grouped = {"$group": {"_id": {f"c{n}": shape_of(_path(e)) for n, e in enumerate(names)}}}
        for documents in self._batches([*first, grouped], watch):
            for document in documents:
                for n, shape in enumerate(shapes):
                    shape.add(document["_id"][f"c{n}"])
        return [_column(name, shape, is_guess) for name, shape in zip(names, shapes, strict=True)]

    def pages(self, columns: list[Column], tests: Tests, watch: Watch) -> Pages:
        fields = {f"c{n}": _path(c.name) for n, c in enumerate(columns) if c is not ROW}
        match = [{"$match": {"$and": [_condition(*test) for test in tests]}}] if tests else []
        pipeline = [*match, {"$project": {"_id": int(not fields), **fields}}]
        watch.sent(f"{'.'.join(self._place.parts)}.aggregate({json_util.dumps(pipeline)})")
        for documents in self._batches(pipeline, watch):
            yield [[each.get(name) for each in documents] for name in fields or ["_id"]]

    def _batches(self, pipeline: list[Any], watch: Watch) -> Iterator[list[dict[str, Any]]]:
        (database, name), mark = self._place.parts, f"lineal {uuid4().hex}"
        options = {"batchSize": _BATCH_DOCUMENTS, "allowDiskUse": True, "comment": mark}
        options["maxTimeMS"] = min(int(watch.seconds * 1000) + 1000, 2**31 - 1)
        with (
            self._client(watch) as client,
            watch.interruptible(partial(_kill, client, mark)),
            client[database][name].aggregate_raw_batches(pipeline, **options) as batches,
        ):
            yield from (bson.decode_all(batch, _OPTIONS) for batch in batches)

    @contextmanager
    def _client(self, watch: Watch) -> Iterator[Any]:
        has_answered = False
        try:
            with client_of(self._address, watch.seconds * 1000 + 5000) as client:
                database, name = self._place.parts
                # An aggregation would take a collection that has gone for an empty one.
                own: dict[str, Any] = {"filter": {"name": name}, "authorizedCollections": True}
                has_answered = name in client[database].list_collection_names(**own)
                if not has_answered:
                    raise gone(self._place)
                yield client
        except pymongo.errors.PyMongoError as error:
            raise explained(self._address, error, has_answered) from None


def _kill(client: Any, mark: str) -> None:
    own = [{"$currentOp": {}}, {"$match": {"command.comment": mark}}]
    with suppress(pymongo.errors.PyMongoError), pymongo.timeout(5):
        for operation in client.admin.aggregate(own):
            client.admin.command("killOp", op=operation["opid"])


def _is_plain(name: str) -> bool:
    return bool(name) and "." not in name and not name.startswith("$")


def _path(name: str) -> object:
    return f"${name}" if _is_plain(name) else {"$getField": {"$literal": name}}


def _column(name: str, shape: Shape, is_guess: bool) -> Column:
    kind, convert = shape.settled()

    def decode(values: list[Any]) -> pyarrow.Array:
        return pyarrow.array(list(map(convert, values)), kind)

    def operand(test: Filter) -> str:
        """A test would look into an array, pass over other types, and follow a collation."""
        if shape.sorts in ({"string"}, {"objectId"}):
            is_sure = not test.values or (test.operator == "IN" and "\\x" not in str(test.values))
        else:
            is_sure = shape.sorts in _ORDERED
        is_whole_ms = not any(getattr(each, "microsecond", 0) % 1000 for each in test.values)
        return min(shape.sorts) if is_sure and is_whole_ms and _is_plain(name) else ""

    return Column(name, kind, name, decode, operand, is_guess)


def _condition(sort: str, test: Filter) -> dict[str, Any]:
    """`sort` is the first of the field's, in the alphabet."""
    values: list[Any] = list(test.values)
    if not values:
        return {test.column: {"$eq" if test.operator == "IS NULL" else "$ne": None}}
    if sort == "objectId":
        values = [bson.ObjectId(each) for each in values if bson.ObjectId.is_valid(each)]
    if test.operator == "IN":
        return {test.column: {"$in": values}}
    condition = {test.column: {_OPERATORS[test.operator]: values[0]}}
    # To DuckDB, NaN is the greatest number.
    has_nan = sort == "double" and test.operator in (">", ">=")
    return {"$or": [condition, {test.column: float("nan")}]} if has_nan else condition
