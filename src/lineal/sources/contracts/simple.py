"""The simple form: a dataset's name and its columns."""

import re

from lineal.model.contracts import BOUNDS, MOMENTS, Contract, Kind, Limit, folded
from lineal.sources.contracts.building import Builder, kind_named
from lineal.sources.contracts.nodes import Node, is_on
from lineal.sql.word_sets import word_set

_NOTES = ("description", "owner", "owners", "tags", "meta")
_TOP = (
    *("dataset", "columns", "name", "version", "unique", "primary_key", "row_count"),
    *("min_rows", "max_rows", "freshness", "extra_columns", *_NOTES),
)
_MEASURES = ("min_length", "max_length", "multiple_of")
_COLUMN = (
    *("name", "type", "required", "nullable", "unique", "primary_key", "enum", "pattern"),
    *(*BOUNDS, "range", *_MEASURES, "format", "freshness", "max_nulls", *_NOTES),
)
_SPELT = {
    "dataset": "table",
    "columns": "fields",
    "row_count": "rows rowCount",
    "primary_key": "primaryKey key",
    "extra_columns": "additional_columns allow_extra_columns",
    "type": "data_type",
    "required": "not_null notNull",
    "enum": "values allowed allowed_values accepted_values",
    "pattern": "regex regexp matches",
    "min": "minimum min_value ge gte",
    "max": "maximum max_value le lte",
    "exclusive_min": "exclusive_minimum exclusiveMinimum gt",
    "exclusive_max": "exclusive_maximum exclusiveMaximum lt",
    "range": "between",
    "freshness": "max_age",
    "min_length": "minLength",
    "max_length": "maxLength",
    "multiple_of": "multipleOf",
}
_SPELLINGS = {other: usual for usual, others in _SPELT.items() for other in word_set(others)}
_AGES = dict.fromkeys(("max_delay", "within", "max", "threshold"), "max_age") | {"field": "column"}
_LOOKAROUND = re.compile(r"(?<!\\)(\(\?<?[=!]|\\[1-9])")
_PERCENT = re.compile(r"(\d{1,2}(?:\.\d+)?|100) ?%")
_SIZED_TEXT = re.compile(r"(?:n?varchar2?|n?char|character varying) ?\((\d+)\)", re.IGNORECASE)


def simple_contract(root: Node, name: str) -> Contract:
    keys = root.keyed(_TOP, _SPELLINGS)
    dataset = root.needs("dataset", keys).text()
    built = Builder(keys["name"].text() if "name" in keys else name, dataset, root)
    if "columns" in keys:
        _columns(built, keys["columns"])
    if "primary_key" in keys:
        built.key(keys["primary_key"], *_names(built, keys["primary_key"]))
    if unique := keys.get("unique"):
        has_several = any(each.is_list for each in unique.each())
        for key in unique.each() if has_several else [unique]:
            built.add("unique", key, *_names(built, key))
    _row_counts(built, keys)
    if "freshness" in keys:
        _freshness(built, keys["freshness"])
    if not (built.columns or built.rules):
        raise root.error("the contract promises nothing", "List its `columns`.")
    return built.contract(closed="extra_columns" in keys and not keys["extra_columns"].truth())


def _names(built: Builder, node: Node) -> list[str]:
    if not node.each():
        raise node.error(f"`{node.key}` names no column")
    return [*map(built.named, node.each())]


def _columns(built: Builder, node: Node) -> None:
    """A list, or a mapping from names to types or to rules."""
    key = []
    for each in node.entries().values() if node.is_map else node.items():
        short = {} if each.is_null else {"type" if node.is_map else "name": each}
        keys = each.keyed(_COLUMN, _SPELLINGS) if each.is_map else short
        name = each.key if node.is_map else each.needs("name", keys).text()
        _column(built, each, name, keys)
        key += [name] if is_on(keys, "primary_key") else []
    if key:
        built.key(node, *key)


def _column(built: Builder, node: Node, name: str, keys: dict[str, Node]) -> None:
    kind = kind_named(keys["type"]) if "type" in keys else Kind.UNKNOWN
    if "format" in keys and kind not in MOMENTS:
        raise keys["format"].error("`format` is for dates and timestamps", "Use `pattern`.")
    built.column(node, name, kind, keys["format"].text() if "format" in keys else "")
    if kind and (size := _SIZED_TEXT.fullmatch(keys["type"].text())):
        built.add("max_length", keys["type"], name, values=(size[1],))
    if is_on(keys, "required") and is_on(keys, "nullable"):
        raise keys["nullable"].error(f"`{name}` is both required and nullable")
    for key, value in keys.items():
        _rule(built, name, key, value)


def _rule(built: Builder, column: str, key: str, node: Node) -> None:
    if key in ("required", "unique") and node.truth():
        built.add(key, node, column)
    elif key == "nullable" and not node.truth():
        built.add("required", node, column)
    elif key == "max_nulls":
        built.add("required", node, column, limit=_at_most(node))
    elif key == "enum":
        built.enum(node, column)
    elif key == "pattern" and _LOOKAROUND.search(node.text()):
        raise node.error("a pattern cannot look around or refer back", "Write it in RE2's syntax.")
    elif key == "pattern":
        built.pattern(node, column, whole=True)
    elif key in BOUNDS:
        built.bound(key, node, column)
    elif key == "range":
        for name, end in _ends(node).items():
            built.bound(name, end, column)
    elif key in _MEASURES:
        built.measure(key, node, column)
    elif key == "freshness":
        built.freshness(node, column, node.text())


def _at_most(node: Node) -> Limit:
    if share := _PERCENT.fullmatch(node.text()):
        return Limit((("<=", float(share[1])),), percent=True)
    return Limit((("<=", node.count()),))


def _ends(node: Node) -> dict[str, Node]:
    if node.is_map and (ends := node.keyed(("min", "max"), _SPELLINGS)):
        return ends
    if node.is_list and len(node.items()) == 2:
        return dict(zip(("min", "max"), node.items(), strict=True))
    raise node.error(f"`{node.key}` needs its ends", "Write it as {min: 1, max: 100}.")


def _row_counts(built: Builder, keys: dict[str, Node]) -> None:
    ends = [(BOUNDS[key[:3]], keys[key]) for key in ("min_rows", "max_rows") if key in keys]
    if (node := keys.get("row_count")) and (node.is_map or node.is_list):
        ends += [(BOUNDS[name], end) for name, end in _ends(node).items()]
    elif node:
        ends.append(("=", node))
    if ends:
        limit = Limit(tuple((sign, end.count()) for sign, end in ends))
        built.add("row_count", ends[0][1], limit=limit)


def _freshness(built: Builder, node: Node) -> None:
    keys = node.keyed(("column", "max_age"), _AGES) if node.is_map else {"max_age": node}
    times = [each.name for each in built.columns.values() if each.kind in MOMENTS]
    if "column" not in keys and len(times) != 1:
        hint = "Write it as {column: updated_at, max_age: 24h}."
        raise node.error("freshness needs the column that holds the time", hint)
    age, named = node.needs("max_age", keys), keys.get("column")
    if named and folded(named.text()) not in built.columns:
        built.column(named, named.text(), Kind.UNKNOWN)
    built.freshness(age, built.named(named) if named else times[0], age.text())
