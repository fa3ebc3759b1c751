"""Reads the filters that DuckDB's plan puts on one column. What is not understood is left out."""

import math
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from lineal.model.needs import Constant, Filter, Operator

Json = dict[str, Any]
MOST_VALUES = 500
_OPERATORS: dict[str, Operator] = {
    "COMPARE_EQUAL": "IN",
    "COMPARE_NOTEQUAL": "<>",
    "COMPARE_LESSTHAN": "<",
    "COMPARE_LESSTHANOREQUALTO": "<=",
    "COMPARE_GREATERTHAN": ">",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
}
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
_CONSTANTS: dict[str, Callable[[Any], Constant]] = {
    **{sign + name: int for name in _INTEGERS for sign in ("", "U")},
    "BOOLEAN": bool,
    "DOUBLE": float,
    "VARCHAR": str,
    "DATE": lambda days: date(1970, 1, 1) + timedelta(days),
    "TIMESTAMP": lambda micros: datetime(1970, 1, 1) + timedelta(microseconds=micros),
    "TIMESTAMP WITH TIME ZONE": lambda micros: (
        datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=micros)
    ),
    "UUID": lambda value: UUID(int=_whole(value) + 2**127),
}


def filters_in(test: Json, column: str, declared: Json) -> list[Filter]:
    """All of them hold for a row that passes."""
    inner = [filters_in(each, column, declared) for each in test.get("child_filters", ())]
    match test["filter_type"].removeprefix("LEGACY_"):
        case "CONSTANT_COMPARISON" if operator := _OPERATORS.get(test["comparison_type"]):
            return _compared(column, operator, [test["constant"]], declared)
        case "IN_FILTER":
            return _compared(column, "IN", test["values"], declared)
        case "IS_NULL":
            return [Filter(column, "IS NULL")]
        case "IS_NOT_NULL":
            return [Filter(column, "IS NOT NULL")]
        case "OPTIONAL_FILTER" if test.get("child_filter"):
            return filters_in(test["child_filter"], column, declared)
        case "CONJUNCTION_AND":
            return [each for own in inner for each in own]
        case "CONJUNCTION_OR" if all(own and own[0].operator == "IN" for own in inner):
            values = tuple(value for own in inner for value in own[0].values)
            return [Filter(column, "IN", values)] if 0 < len(values) <= MOST_VALUES else []
        case "EXPRESSION_FILTER":
            return _truth(test["expr"], column) if declared["id"] == "BOOLEAN" else []
    return []


def _truth(expression: Json, column: str) -> list[Filter]:
    """`WHERE active` and `WHERE NOT active`."""
    is_negated = expression["type"] == "OPERATOR_NOT"
    operand = expression["children"][0] if is_negated else expression
    return [Filter(column, "IN", (not is_negated,))] if operand["type"] == "BOUND_REF" else []


def _compared(column: str, operator: Operator, given: list[Json], declared: Json) -> list[Filter]:
    if len(given) > MOST_VALUES or any(e["is_null"] or e["type"] != declared for e in given):
        return []
    try:
        values = tuple(_constant(each["value"], declared) for each in given)
    except (KeyError, OverflowError):
        return []
    is_finite = all(math.isfinite(each) for each in values if isinstance(each, float))
    return [Filter(column, operator, values)] if is_finite else []


def _constant(value: Any, declared: Json) -> Constant:
    if declared["id"] == "DECIMAL":
        return Decimal(f"{_whole(value)}E-{declared['type_info']['scale']}")
    # JSON is a VARCHAR with another name.
    return _CONSTANTS["" if declared.get("type_info") else declared["id"]](value)


def _whole(value: int | dict[str, int]) -> int:
    return value if isinstance(value, int) else (value["upper"] << 64) + value["lower"]
