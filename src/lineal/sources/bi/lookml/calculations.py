"""Looker expressions, in which table calculations, custom fields and custom filters are written."""

import re

from lineal.model.edges import Subtype

_TOKEN = re.compile(
    r'#[^\n]*|"(?:[^"\\]|\\.)*"|`[^`]*`|\$\{(?P<field>[^{}]+)\}|(?P<call>\w*)\s*\(|\w+|\S'
)
_AGGREGATES = (
    *("sum", "mean", "max", "min", "median", "count", "count_distinct", "percentile"),
    *("running_total", "product", "stddev_pop", "stddev_samp", "var_pop", "var_samp"),
)
_Call = tuple[str, int, Subtype]


def references_in(expression: str) -> list[tuple[str, Subtype, bool]]:
    """Each with whether it is only counted.

    Open calls are kept in a list, each with its argument's number, so any depth is fine.
    """
    calls: list[_Call] = [("", 0, Subtype.TRANSFORMATION)]
    tokens = list(_TOKEN.finditer(expression))
    found = []
    counts: list[int] = []
    for token in tokens:
        if token["field"]:
            # `${orders.count:total}` is a column's total.
            name = token["field"].strip().partition(":")[0]
            role = _role(calls[-1]) if len(tokens) > 1 else Subtype.IDENTITY
            found.append((name, role, bool(counts)))
        elif token["call"] is not None:
            calls.append((token["call"].lower(), 0, _role(calls[-1])))
            counts += [len(calls)] * (calls[-1][0] in ("count", "count_distinct"))
        elif token[0] == ",":
            function, argument, outer = calls.pop()
            calls.append((function, argument + 1, outer))
        elif token[0] == ")" and len(calls) > 1:
            if counts[-1:] == [len(calls)]:
                counts.pop()
            calls.pop()
    return list(dict.fromkeys(found))


def _role(call: _Call) -> Subtype:
    function, argument, outer = call
    if argument == 0 and function in ("if", "when", "pivot_where"):
        return Subtype.CONDITIONAL
    is_aggregate = function in _AGGREGATES and outer is not Subtype.CONDITIONAL
    return Subtype.AGGREGATION if is_aggregate else outer
