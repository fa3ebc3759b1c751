"""dbt's models as contracts: their types, constraints and tests, from a schema.yml."""

import difflib
from typing import Any

from lineal.model.contracts import Contract, Kind, folded, kind_of_type
from lineal.sources.contracts.building import Builder, kind_named
from lineal.sources.contracts.nodes import Node, closest, is_on, items_of
from lineal.sql.word_sets import word_set

_SHARED = "name description meta tags config constraints tests data_tests"
_TOP = word_set(
    "version models seeds snapshots sources exposures macros analyses metrics semantic_models "
    "saved_queries groups unit_tests data_tests functions anchors"
)
_MODEL = word_set(
    f"{_SHARED} columns docs access group latest_version versions deprecation_date time_spine "
    "identifier loaded_at_field loaded_at_query freshness external quoting semantic_model "
    "agg_time_dimension metrics derived_semantics primary_entity relation"
)
_COLUMN = word_set(f"{_SHARED} data_type quote granularity policy_tags dimension entity")
_CONSTRAINT = word_set(
    "type name expression columns to to_columns warn_unenforced warn_unsupported"
)
_CONSTRAINTS = ("not_null", "unique", "primary_key", "foreign_key", "check", "custom")
_BUILT_IN = ("not_null", "unique", "accepted_values", "relationships")
_SETTINGS = word_set(
    "name test_name description config arguments column_name severity where tags enabled meta "
    "warn_if error_if limit store_failures store_failures_as fail_calc"
)
_ARGUMENTS = {
    "not_null": (),
    "unique": (),
    "accepted_values": ("values", "quote"),
    "accepted_range": ("min_value", "max_value", "inclusive"),
    "unique_combination_of_columns": ("combination_of_columns", "quote_columns"),
}
_TYPO_LIKENESS = 0.85


def dbt_contracts(root: Node, name: str) -> list[Contract]:
    keys = root.keyed(sorted(_TOP))
    nodes = [each for key in ("models", "seeds", "snapshots") for each in items_of(keys, key)]
    nodes += [t for each in items_of(keys, "sources") for t in items_of(each.entries(), "tables")]
    found = [model_contract(each, name) for each in nodes]
    return [each for each in found if each.columns or each.rules]


def model_contract(node: Node, name: str) -> Contract:
    keys = node.keyed(sorted(_MODEL))
    model, config = node.needs("name", keys).text(), _config(keys)
    table = config.get("alias") or keys.get("identifier")
    built = Builder(name, table.text() if table else model, node)
    for each in items_of(keys, "columns"):
        own = each.keyed(sorted(_COLUMN))
        column = each.needs("name", own).text()
        built.column(each, column, _kind(built, own.get("data_type"), column))
        _rules(built, own, column)
    _rules(built, keys)
    for key in ("versions", "freshness"):
        if key in keys:
            built.skip(key, keys[key], "Lineal does not read that part of a dbt model")
    contract = config["contract"].keyed(("enforced", "alias_types")) if "contract" in config else {}
    return built.contract(closed=is_on(contract, "enforced"), alias=model)


def _config(keys: dict[str, Node]) -> dict[str, Node]:
    return keys["config"].entries() if "config" in keys and keys["config"].is_map else {}


def _kind(built: Builder, node: Node | None, column: str) -> Kind:
    """A warehouse has types of its own, so only a near miss of a usual one is an error."""
    if node is None or node.is_null:
        return Kind.UNKNOWN
    usual = [*Kind, "varchar", "bigint", "numeric", "decimal", "double", "float", "text"]
    if kind_of_type(node.text()) or difflib.get_close_matches(node.text().lower(), usual, 1, 0.8):
        return kind_named(node)
    built.skip("type", node, f"Lineal does not know the type {node.text()}", column)
    return Kind.UNKNOWN


def _rules(built: Builder, keys: dict[str, Node], *column: str) -> None:
    for each in items_of(keys, "constraints"):
        _constraint(built, each, column)
    for each in (*items_of(keys, "tests"), *items_of(keys, "data_tests")):
        _test(built, each, column)


def _constraint(built: Builder, node: Node, column: tuple[str, ...]) -> None:
    keys = node.keyed(sorted(_CONSTRAINT))
    kind = node.needs("type", keys).choice(_CONSTRAINTS)
    columns = column or [*map(built.named, items_of(keys, "columns"))]
    if kind not in ("not_null", "unique", "primary_key"):
        reason = (
            "it needs another dataset" if kind == "foreign_key" else "it is SQL for a warehouse"
        )
        built.skip(kind, node, reason, *columns)
    elif not columns:
        raise node.error(f"the {kind} constraint names no `columns`")
    if kind in ("not_null", "primary_key"):
        for each in columns:
            built.add("required", node, each)
    if kind in ("unique", "primary_key"):
        built.add("unique", node, *columns)


def _test(built: Builder, node: Node, column: tuple[str, ...]) -> None:
    full, given = _call(node)
    name = full.removeprefix("dbt_utils.")
    if name not in _ARGUMENTS:
        if full not in _BUILT_IN and difflib.get_close_matches(full, _BUILT_IN, 1, _TYPO_LIKENESS):
            raise node.error(f"unknown test `{full}`", closest(full, _BUILT_IN))
        built.skip(full, node, "only dbt can run it", *column)
        return
    for key in given.keys() - _SETTINGS - {*_ARGUMENTS[name]}:
        raise given[key].error(f"unknown key `{key}`", closest(key, [*_ARGUMENTS[name], "config"]))
    if "enabled" in given and not given["enabled"].truth():
        return
    column = column or tuple(given[key].text() for key in given.keys() & {"column_name"})
    if given.keys() & {"where", "error_if", "fail_calc"} or _is_sql(built, given, column):
        built.skip(full, node, "it has SQL or a template of its own, which only dbt runs", *column)
        return
    warns = "severity" in given and given["severity"].choice(("warn", "error")) == "warn"
    _add_test(built, node, name, column, given, {"warns": warns})


def _call(node: Node) -> tuple[str, dict[str, Node]]:
    """A test's name, and its arguments and settings together."""
    if not node.is_map:
        return node.text(), {}
    keys = node.entries()
    if "test_name" in keys:
        name = keys["test_name"].text()
    elif len(keys) == 1:
        [(name, inner)] = keys.items()
        keys = {} if inner.is_null else inner.entries()
    else:
        raise node.error("a test needs one name", "Indent its arguments under it.")
    return name, keys | (keys["arguments"].entries() if "arguments" in keys else {}) | _config(keys)


def _is_sql(built: Builder, given: dict[str, Node], column: tuple[str, ...]) -> bool:
    ends = [given[key] for key in ("min_value", "max_value") if key in given]
    values = given["values"].each() if "values" in given else []
    return (
        any(folded(each) not in built.columns for each in column)
        or any(end.text().lstrip("-")[:1] not in "0123456789." for end in ends)
        or any("{{" in each.text() for each in values if not each.is_null)
    )


def _add_test(
    built: Builder,
    node: Node,
    name: str,
    column: tuple[str, ...],
    given: dict[str, Node],
    more: Any,
) -> None:
    if name == "unique_combination_of_columns":
        listed = node.needs("combination_of_columns", given).items()
        for each in listed:
            if folded(each.text()) not in built.columns:
                built.column(each, each.text(), Kind.UNKNOWN)
        built.add("unique", node, *map(built.named, listed), **more)
        return
    if not column:
        raise node.error(f"the test {name} names no column", "Add `column_name`.")
    own = built.named(node, column[0])
    if name == "accepted_values":
        built.enum(node.needs("values", given), own, **more)
    elif name == "accepted_range":
        prefix = "" if "inclusive" not in given or given["inclusive"].truth() else "exclusive_"
        for key in sorted(given.keys() & {"min_value", "max_value"}):
            built.bound(prefix + key[:3], given[key], own, **more)
    else:
        built.add("required" if name == "not_null" else name, node, own, **more)
