"""Finds the one type that holds all the values of a field. Text holds any."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

import bson
import pyarrow
from bson import json_util

from lineal.sources.data.arrow.texts import DOUBLE, MOMENT, TEXT

# Beyond these, a document is JSON text.
DEEPEST, MOST_MEMBERS = 5, 200
_GREATEST_SCALE = 18
_EXACT_IN_DOUBLE = 2**53
Convert = Callable[[Any], Any]


def shape_of(value: object, depth: int = DEEPEST) -> dict[str, Any]:
    """An expression for the value with each part replaced by the name of its sort."""
    size = {"$abs": {"$toDecimal": "$$v"}}
    # A zero keeps the scale, and is NaN for what is not finite.
    zero = {"$concat": ["decimal ", {"$toString": {"$subtract": ["$$v", "$$v"]}}]}
    cases: dict[str, Any] = {
        "long": {"$cond": [{"$gt": [size, _EXACT_IN_DOUBLE]}, "long", "int"]},
        "decimal": {"$cond": [{"$lt": [size, 1e20]}, zero, "other"]},
    }
    if depth:
        member = {"k": "$$this.k", "v": shape_of("$$this.v", depth - 1)}
        members = {"$map": {"input": {"$objectToArray": "$$v"}, "in": member}}
        elements = {"$map": {"input": "$$v", "in": shape_of("$$this", depth - 1)}}
        cases |= {"object": {"$arrayToObject": members}, "array": {"$setUnion": elements}}
    sort = {"$type": "$$v"}
    branches = [{"case": {"$eq": [sort, name]}, "then": then} for name, then in cases.items()]
    choice = {"$switch": {"branches": branches, "default": sort}}
    return {"$let": {"vars": {"v": value}, "in": choice}}


class Shape:
    """The sum of what `shape_of` gave."""

    def __init__(self) -> None:
        self.sorts: set[str] = set()
        self._scale = 0
        self._inner: defaultdict[str | None, Shape] = defaultdict(Shape)

    def add(self, shape: Any) -> None:
        if isinstance(shape, dict):
            self.sorts.add(
                "members" if len(self._inner.keys() | shape) <= MOST_MEMBERS else "other"
            )
            for name, member in shape.items() if "other" not in self.sorts else ():
                self._inner[name].add(member)
        elif isinstance(shape, list):
            self.sorts.add("elements")
            for element in shape:
                self._inner[None].add(element)
        elif shape.startswith("decimal "):
            exponent = Decimal(shape.split()[1]).as_tuple().exponent
            fits = isinstance(exponent, int) and -exponent <= _GREATEST_SCALE
            self.sorts.add("decimal" if fits else "other")
            self._scale = max(self._scale, -int(exponent) if fits else 0)
        elif shape not in ("null", "missing", "undefined"):
            self.sorts.add(shape)

    def settled(self) -> tuple[pyarrow.DataType, Convert]:
        kind, convert = self._settled()
        return kind, lambda value: None if value is None else convert(value)

    def _settled(self) -> tuple[pyarrow.DataType, Convert]:
        sorts = self.sorts
        if sorts == {"elements"}:
            kind, convert = self._inner[None].settled()
            return pyarrow.list_(kind), lambda values: [convert(v) for v in _only(list, values)]
        # DuckDB's structs need members, whose names differ by more than case.
        names = {name.lower() for name in self._inner if name}
        if sorts == {"members"} and 0 < len(names) == len(self._inner):
            return self._struct()
        if "decimal" in sorts and sorts <= {"decimal", "int", "long"}:
            return pyarrow.decimal128(38, self._scale), lambda value: Decimal(str(value))
        found = (own for held, own in _PLAIN if sorts and sorts <= held)
        return next(found, (TEXT, _text))

    def _struct(self) -> tuple[pyarrow.DataType, Convert]:
        members = {name: self._inner[name].settled() for name in sorted(filter(None, self._inner))}

        def convert(document: Any) -> dict[str, Any]:
            return {name: members[name][1](own) for name, own in _only(dict, document).items()}

        return pyarrow.struct([(name, kind) for name, (kind, _) in members.items()]), convert


def _only(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(kind)
    return value


def _moment(value: Any) -> Any:
    return int(value) * 1000 if isinstance(value, bson.DatetimeMS) else _only(datetime, value)


def _text(value: Any) -> str:
    if type(value) is str or isinstance(value, bson.ObjectId | bson.Decimal128 | datetime):
        return str(value)
    return json_util.dumps(value, ensure_ascii=False)


_PLAIN: list[tuple[set[str], tuple[pyarrow.DataType, Convert]]] = [
    ({"int", "long"}, (pyarrow.int64(), lambda value: value)),
    ({"int", "double"}, (DOUBLE, lambda value: value)),
    ({"bool"}, (pyarrow.bool_(), lambda value: value)),
    ({"date"}, (MOMENT, _moment)),
    ({"binData"}, (pyarrow.binary(), lambda value: bytes(_only(bytes, value)))),
]
