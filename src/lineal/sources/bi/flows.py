"""How a value gets from a dataset's column through inline steps, and what a source offers."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from lineal.model.edges import (
    DIRECT_SUBTYPES,
    ROW_SUBTYPES,
    Coverage,
    Reveals,
    Step,
    Subtype,
    Via,
)
from lineal.model.names import DatasetKey

_STRENGTH = [Subtype.IDENTITY, Subtype.UNKNOWN, Subtype.TRANSFORMATION, Subtype.AGGREGATION]
_DISCRETION = [Reveals.CLEAR, Reveals.HASHED, Reveals.NOTHING]
_MOST_STEPS = 30


class Flow(NamedTuple):
    dataset: DatasetKey
    column: str
    subtype: Subtype = Subtype.IDENTITY
    reveals: Reveals = Reveals.CLEAR
    via: Via = Via.STAR
    expression: str = ""
    file: str = ""
    line: int = 0
    steps: tuple[Step, ...] = ()

    def through(self, outer: "Flow", step: str) -> "Flow":
        """`outer` says how a later step uses it. The evidence is the last step that changes it."""
        subtype = _combined(self.subtype, outer.subtype)
        hides = Reveals.CLEAR if subtype in DIRECT_SUBTYPES else Reveals.NOTHING
        reveals = max(self.reveals, outer.reveals, hides, key=_DISCRETION.index)
        says_more = outer.subtype is not Subtype.IDENTITY or self.subtype is Subtype.IDENTITY
        shown = outer if outer.expression and says_more else self
        steps = self.steps
        if outer.expression and len(steps) < _MOST_STEPS:
            steps = (*steps, Step(step, outer.expression, outer.line))
        via = Via.NAME if Via.NAME in (self.via, outer.via) else self.via
        return Flow(self.dataset, self.column, subtype, reveals, via, *shown[5:8], steps)


def _combined(inner: Subtype, outer: Subtype) -> Subtype:
    if outer in ROW_SUBTYPES or outer is Subtype.MENTION:
        return outer
    if inner in DIRECT_SUBTYPES and outer in DIRECT_SUBTYPES:
        return max(inner, outer, key=_STRENGTH.index)
    return inner if outer in DIRECT_SUBTYPES else outer


class Value(NamedTuple):
    """`gaps` are the datasets that feed it in ways not known."""

    flows: tuple[Flow, ...] = ()
    unresolved: bool = False
    gaps: frozenset[DatasetKey] = frozenset()


def joined(values: Iterable[Value]) -> Value:
    every = list(values)
    flows: dict[tuple[object, ...], Flow] = {}
    for flow in (flow for value in reversed(every) for flow in value.flows):
        # Of two ways of one kind, the one that gives more away counts.
        other = flows.get(flow[:3], flow)
        flows[flow[:3]] = min(flow, other, key=lambda each: _DISCRETION.index(each.reveals))
    gaps = frozenset().union(*(value.gaps for value in every))
    return Value(tuple(flows.values()), any(value.unresolved for value in every), gaps)


class Rows(NamedTuple):
    """What decides a source's rows, and every dataset behind it."""

    flows: tuple[Flow, ...]
    datasets: dict[DatasetKey, Coverage]


class Relation(Protocol):
    @property
    def label(self) -> str:
        """For messages."""

    def names(self) -> list[str]:
        """The fields that it is known to have."""

    def has(self, name: str) -> bool | None:
        """None where it may."""

    def is_open(self) -> bool:
        """Whether it may have more."""

    def value(self, name: str) -> Value: ...

    def rows(self) -> Rows: ...
