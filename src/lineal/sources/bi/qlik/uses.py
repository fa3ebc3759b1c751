"""Which fields an expression uses, and how."""

from collections.abc import Iterator
from typing import NamedTuple

from lineal.model.edges import DIRECT_SUBTYPES, Subtype
from lineal.sources.bi.qlik.expressions import SET, Call, Expression, Literal, Name

_AGGREGATES = {
    *("sum", "count", "min", "max", "avg", "only", "mode", "median", "fractile"),
    *("fractileexc", "stdev", "sterr", "skew", "kurtosis", "concat", "minstring"),
    *("maxstring", "firstvalue", "lastvalue", "firstsortedvalue", "nullcount"),
    *("missingcount", "textcount", "numericcount", "correl", "irr", "xirr", "npv", "xnpv"),
    *("linest_m", "linest_b", "linest_r2", "steyx"),
}
_HASHES = ("hash128", "hash160", "hash256", "autonumberhash128", "autonumberhash256")
_STEERING = {
    ("if", 0): Subtype.CONDITIONAL,
    ("pick", 0): Subtype.CONDITIONAL,
    ("firstsortedvalue", 1): Subtype.WINDOW,
    ("concat", 2): Subtype.WINDOW,
    ("lookup", 2): Subtype.CONDITIONAL,
}
# What a `Use` reads, other than a field of the source.
MAP_KEY, MAP_VALUE, LOADED = "map key", "map value", "loaded"


class Use(NamedTuple):
    """`table` is the mapping table, or the table of a field that is already loaded, if named."""

    name: str
    subtype: Subtype = Subtype.IDENTITY
    hashed: bool = False
    counted: bool = False
    role: str = ""
    table: str = ""

    @property
    def how(self) -> tuple[Subtype, bool, bool]:
        return self.subtype, self.hashed, self.counted

    def within(self, subtype: Subtype) -> "Use":
        """The outermost steering counts, and else the strongest change."""
        is_kept = self.subtype is Subtype.AGGREGATION and subtype in DIRECT_SUBTYPES
        is_kept = is_kept or self.subtype not in DIRECT_SUBTYPES or subtype is Subtype.IDENTITY
        return self if is_kept else self._replace(subtype=subtype)


PLAIN = Use("")


def uses_of(expression: Expression, outer: Use = PLAIN) -> Iterator[Use]:
    if isinstance(expression, Name):
        yield outer._replace(name=expression.text)
    elif isinstance(expression, Call):
        for each in expression.steering:
            how = Subtype.CONDITIONAL if each.name == SET else Subtype.WINDOW
            yield from uses_of(each, outer.within(how))
        yield from _of_call(expression, outer)


def _of_call(call: Call, outer: Use) -> Iterator[Use]:
    how = Subtype.AGGREGATION if call.name in _AGGREGATES else Subtype.TRANSFORMATION
    inner = outer.within(how)._replace(hashed=outer.hashed or call.name in _HASHES)
    if call.name.endswith("count") and how is Subtype.AGGREGATION:
        inner = inner._replace(counted=True)
    steering = inner.within(Subtype.CONDITIONAL)
    texts = [each.text if isinstance(each, Name | Literal) else "" for each in call.arguments]
    texts += [""] * 4
    arguments = dict(enumerate(call.arguments))
    if call.name in ("applymap", "mapsubstring"):
        table = texts[0] if isinstance(arguments.pop(0, None), Literal | Name) else ""
        yield inner._replace(role=MAP_VALUE, table=table)
        yield steering._replace(role=MAP_KEY, table=table)
        # With no default, a key that is not in the map is the result.
        if call.name == "applymap" and len(arguments) > 1:
            yield from uses_of(arguments.pop(1), steering)
    elif call.name in ("peek", "lookup", "fieldvalue", "fieldindex", "exists") and texts[0]:
        table = {"peek": texts[2], "lookup": texts[3]}.get(call.name, "")
        yield inner._replace(name=texts[0], role=LOADED, table=table)
        if call.name == "lookup":
            yield steering._replace(name=texts[1], role=LOADED, table=table)
        if call.name != "exists" or len(arguments) > 1:
            del arguments[0]
    for index, argument in arguments.items():
        special = Subtype.WINDOW if call.name == "aggr" and index else None
        special = _STEERING.get((call.name, index), special)
        yield from uses_of(argument, inner.within(special) if special else inner)
