"""Writes a drafted contract, which has only a few kinds of rule."""

from typing import Any

import yaml

from lineal.model.contracts import Contract, Kind, Promised


def simple_text(contract: Contract) -> str:
    columns = [_terms(contract, each) for each in contract.columns]
    lines = (f"  - {_dumped(each, default_flow_style=True)}" for each in columns)
    size = "row_count: {min: 1}\n" if _has_rows(contract) else ""
    return _dumped({"dataset": contract.dataset}) + f"{size}columns:\n" + "".join(lines)


def odcs_text(contract: Contract) -> str:
    table: dict[str, Any] = {"name": contract.dataset}
    table["properties"] = [_property(_terms(contract, each)) for each in contract.columns]
    if _has_rows(contract):
        table["quality"] = [{"metric": "rowCount", "mustBeGreaterThan": 0}]
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": contract.dataset}
    return _dumped(head | {"version": "0.1.0", "status": "draft", "schema": [table]})


def _dumped(value: object, **options: Any) -> str:
    return str(yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=2**30, **options))


def _has_rows(contract: Contract) -> bool:
    return any(rule.name == "row_count" for rule in contract.rules)


def _terms(contract: Contract, column: Promised) -> dict[str, Any]:
    terms: dict[str, Any] = {"name": column.name} | (
        {"type": column.kind.value} if column.kind else {}
    )
    for rule in (each for each in contract.rules if each.columns == (column.name,)):
        is_flag = not rule.values
        terms[rule.name] = is_flag or ([*rule.values] if rule.name == "enum" else int(rule.value))
    return terms


def _property(terms: dict[str, Any]) -> dict[str, Any]:
    if kind := terms.pop("type", None):
        terms["physicalType" if kind == Kind.BINARY else "logicalType"] = kind
    if "min" in terms:
        terms["logicalTypeOptions"] = {"minimum": terms.pop("min")}
    if "enum" in terms:
        arguments = {"validValues": terms.pop("enum")}
        terms["quality"] = [{"metric": "invalidValues", "arguments": arguments, "mustBe": 0}]
    return terms
