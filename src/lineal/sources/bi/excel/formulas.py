"""What the formula of a table's column or a pivot table's field refers to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lineal.model.edges import Subtype

_TOKEN = re.compile(
    r"""(?P<constant>"(?:[^"]|"")*+"|\d[\d.]*+(?:[eE][+-]?\d+)?(?![:\w])|\#[\w/]++[!?]?|\s++)
    |(?P<call>[\w.]*+\()
    |(?P<structured>[\w.\\]*+\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\])
    |(?P<name>(?:'(?:[^']|'')*+'|[\w.\\$])(?:'(?:[^']|'')*+'|[\w.\\$:!])*+)
    |(?P<sign>.)""",
    re.VERBOSE | re.DOTALL,
)
_SPECIFIER = re.compile(r"\[((?:'.|[^\[\]'])*+)\]")
_AGGREGATES = ("SUM", "COUNT", "AVERAGE", "MIN", "MAX", "MEDIAN", "SUBTOTAL", "STDEV")


class Reference(NamedTuple):
    """`table` is None for a bare name, which may be a cell. An empty `name` is a whole table."""

    table: str | None
    name: str
    subtype: Subtype
    counted: bool = False


def references(formula: str) -> Iterator[Reference]:
    # For each open call, how its present argument is used, and how the next ones are.
    calls = [(Subtype.TRANSFORMATION, Subtype.TRANSFORMATION)]
    counting = [False]
    for token in _TOKEN.finditer(formula):
        text, use = token[0], calls[-1][0]
        if token.lastgroup == "call":
            calls.append(_uses(text.upper(), use))
            counting.append(counting[-1] or text.upper().startswith("COUNT"))
        elif text == ")" and len(calls) > 1:
            calls.pop()
            counting.pop()
        elif text == ",":
            calls[-1] = (calls[-1][1],) * 2
        elif token.lastgroup == "structured":
            yield from (each._replace(counted=counting[-1]) for each in _structured(text, use))
        elif token.lastgroup == "name" and text.upper() not in ("TRUE", "FALSE"):
            is_quoted = text[0] == text[-1] == "'"
            name = text[1:-1].replace("''", "'") if is_quoted else text
            yield Reference(None, name, use, counting[-1])


def _uses(call: str, outer: Subtype) -> tuple[Subtype, Subtype]:
    if outer is Subtype.TRANSFORMATION and call.startswith(_AGGREGATES):
        return Subtype.AGGREGATION, Subtype.AGGREGATION
    return Subtype.CONDITIONAL if call == "IF(" else outer, outer


def _structured(text: str, use: Subtype) -> Iterator[Reference]:
    table = text.partition("[")[0]
    names = [each.removeprefix("@") for each in _SPECIFIER.findall(text) if each[:1] != "#"]
    # Of `[First]:[Last]`, the columns between are not named.
    for name in [*names, ""] if "]:[" in text or not names else names:
        yield Reference(table, re.sub("'(.)", r"\1", name), use)
