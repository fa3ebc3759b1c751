"""The `quality` rules of the Open Data Contract Standard."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from lineal.model.contracts import Limit
from lineal.sources.contracts.building import Builder
from lineal.sources.contracts.nodes import Node
from lineal.sql.word_sets import word_set

SIGNS = {
    **{"mustBe": "=", "mustNotBe": "<>", "mustBeGreaterThan": ">", "mustBeLessThan": "<"},
    **{"mustBeGreaterOrEqualTo": ">=", "mustBeLessOrEqualTo": "<="},
}
_RANGES = ("mustBeBetween", "mustNotBeBetween")
_KEYS = sorted(
    word_set(
        "id authoritativeDefinitions businessImpact customProperties description dimension method "
        "name schedule scheduler severity tags type unit metric rule arguments query engine "
        "implementation validValues"
    ).union(SIGNS, _RANGES)
)
_ARGUMENTS = {
    "nullValues": (),
    "missingValues": ("missingValues",),
    "invalidValues": ("validValues", "pattern"),
    "duplicateValues": ("properties",),
    "rowCount": (),
}
# Before 3.1 there was a `rule`, which could have any name.
_OLD_RULES = {"duplicateCount": "duplicateValues", "validValues": "invalidValues"}
_OLD_RULES |= {"nullCheck": "nullValues", "nullCount": "nullValues"}
_SKIPPED = {
    "text": "it is written for people",
    "sql": "Lineal runs no SQL from a contract",
    "custom": "it is for another engine",
}


def add_quality(
    built: Builder, node: Node, column: tuple[str, ...], named: Callable[[Node], str]
) -> None:
    keys = node.keyed(_KEYS)
    kind = keys["type"].choice(("library", *_SKIPPED)) if "type" in keys else "library"
    old = keys["rule"].text() if "rule" in keys else ""
    metric = keys["metric"].choice(_ARGUMENTS) if "metric" in keys else _OLD_RULES.get(old, old)
    meant = get_close_matches(old, [*_ARGUMENTS, *_OLD_RULES], 1, 0.85)
    if meant and kind == "library" and metric not in _ARGUMENTS:
        raise keys["rule"].error(f"`{old}` is no rule", f"Did you mean `{meant[0]}`?")
    if kind in _SKIPPED or metric not in _ARGUMENTS:
        built.skip(old or kind, node, _SKIPPED.get(kind, "it names no standard metric"), *column)
        return
    if old and metric == "rowCount" and not keys.keys() & {*SIGNS, *_RANGES}:
        built.skip(old, node, "it gives no limit", *column)
        return
    severity = keys["severity"].text().lower() if "severity" in keys else ""
    more: Any = {"limit": _limit(node, keys), "warns": severity in ("info", "warn", "warning")}
    given = keys["arguments"].keyed(_ARGUMENTS[metric]) if "arguments" in keys else {}
    given |= {key: keys[key] for key in keys.keys() & {"validValues"}}
    if metric == "rowCount":
        built.add("row_count", node, **more)
    elif metric == "duplicateValues":
        columns = column or [*map(named, node.needs("properties", given).items())]
        built.add("unique", node, *columns, **more)
    elif not column:
        raise node.error(f"`{metric}` is about one column", "Move it to that property.")
    else:
        _of_column(built, node, column[0], metric, given, more)


def _of_column(
    built: Builder, node: Node, column: str, metric: str, given: dict[str, Node], more: Any
) -> None:
    if "missingValues" in given:
        values = tuple(None if n.is_null else n.text() for n in given["missingValues"].items())
        built.add("missing_values", node, column, values=values, **more)
    elif metric != "invalidValues":
        built.add("required", node, column, **more)
    elif not given:
        raise node.error("`invalidValues` needs `validValues` or `pattern` in its `arguments`")
    if "validValues" in given:
        built.enum(given["validValues"], column, **more)
    if "pattern" in given:
        built.pattern(given["pattern"], column, **more)


def _limit(node: Node, keys: dict[str, Node]) -> Limit:
    percent = "unit" in keys and keys["unit"].choice(("rows", "percent")) == "percent"
    comparisons = [(sign, float(keys[key].number())) for key, sign in SIGNS.items() if key in keys]
    for key in keys.keys() & set(_RANGES):
        ends = sorted(float(each.number()) for each in keys[key].items())
        if len(ends) != 2 or comparisons:
            raise keys[key].error(f"`{key}` needs two numbers, and no other limit beside it")
        comparisons = [(">=", ends[0]), ("<=", ends[1])]
    if not comparisons and "metric" in keys:
        raise node.error("the rule has no limit", "Add one, such as `mustBe: 0`.")
    return Limit(tuple(comparisons or [("=", 0)]), "mustNotBeBetween" in keys, percent)
