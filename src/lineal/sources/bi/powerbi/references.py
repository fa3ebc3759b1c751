"""Finds the model's fields in the expression trees that reports are saved with."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lineal.model.edges import Subtype
from lineal.sources.bi.loose_json import at
from lineal.sources.bi.powerbi.tabular import Json

_COMPUTING = ("Arithmetic", "DateSpan", "DateAdd", "Floor", "Discretize", "FillRule", "Conditional")
_AGGREGATING = ("Aggregation", "Min", "Max", "Percentile")
# The numbers of the functions Count and CountNonNull.
_COUNTS = (2, 5)
# A selector says which data point a format is for, and outlives the field that it names.
_STALE = ("selector", "cachedValueItems", "filterExpressionMetadata")


class Reference(NamedTuple):
    """With a `hierarchy`, `field` is one of its levels. `part` is that of a date: `Year`."""

    table: str
    field: str
    subtype: Subtype
    hierarchy: str = ""
    part: str = ""
    counted: bool = False


def references(tree: object, tables: list[Json]) -> list[Reference]:
    return list(dict.fromkeys(_found({"From": tables, "": tree}, {}, Subtype.IDENTITY)))


def _found(tree: object, aliases: Mapping[str, str], subtype: Subtype) -> Iterator[Reference]:
    if isinstance(tree, list):
        for each in tree:
            yield from _found(each, aliases, subtype)
    if not isinstance(tree, dict):
        return
    if isinstance(tables := tree.get("From"), list):
        aliases = {**aliases, **{at(each, "Name"): at(each, "Entity") for each in tables}}
    for key, inner in tree.items():
        if key in _STALE or not isinstance(inner, dict | list):
            continue
        if reference := _reference(key, inner, aliases, subtype):
            yield reference
        elif key in _AGGREGATING:
            is_count = key == "Aggregation" and at(inner, "Function") in _COUNTS
            for each in _found(inner, aliases, Subtype.AGGREGATION):
                yield each._replace(counted=True) if is_count else each
        else:
            computes = key in _COMPUTING and subtype is Subtype.IDENTITY
            yield from _found(inner, aliases, Subtype.TRANSFORMATION if computes else subtype)


def _reference(
    key: str, inner: object, aliases: Mapping[str, str], subtype: Subtype
) -> Reference | None:
    """A subquery's column is none: the subquery names the model's fields itself."""

    def table_of(holder: object) -> str:
        source = at(holder, "Expression", "SourceRef")
        return at(source, "Entity") or aliases.get(at(source, "Source")) or ""

    if key in ("Column", "Measure", "PropertyVariationSource") and table_of(inner):
        return Reference(table_of(inner), at(inner, "Property") or "", subtype)
    if key != "HierarchyLevel":
        return None
    hierarchy, level = at(inner, "Expression", "Hierarchy"), at(inner, "Level") or ""
    if table_of(date := at(hierarchy, "Expression", "PropertyVariationSource")):
        return Reference(table_of(date), date["Property"], Subtype.TRANSFORMATION, part=level)
    table = table_of(hierarchy)
    return Reference(table, level, subtype, at(hierarchy, "Hierarchy") or "") if table else None
