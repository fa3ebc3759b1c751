"""Origins, and the facts that each asserts."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import Struct

from lineal.model.datasets import Dataset, NodeType
from lineal.model.edges import ColumnEdge, DatasetEdge, Rejection
from lineal.model.jobs import Job, Routine, Use
from lineal.model.names import OriginId as OriginId
from lineal.model.namespaces import NamespaceRule
from lineal.model.problems import READ_FAILURES, Problem
from lineal.model.queries import Touch

MANUAL_SOURCE = "(manual)"
EVENTS_SOURCE = "(events)"
VIRTUAL_SOURCE = "(virtual)"


class Definition(Struct, frozen=True):
    """All that is needed to resolve an origin again without going back to its source.

    `defines` and `reads` are guesses at the names of tables. They only order the work.
    """

    key: str
    reader: str
    content: dict[str, Any]
    defines: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()


class Offer(Struct, frozen=True, omit_defaults=True):
    """What an origin tells other origins."""

    datasets: tuple[Dataset, ...] = ()
    routines: tuple[Routine, ...] = ()
    kinds: tuple[str, ...] = ()
    namespace_rules: tuple[NamespaceRule, ...] = ()


class Question(NamedTuple):
    """Something that an origin needed to know about the others."""

    topic: str
    namespace: str
    name: str


# A digest of the answer that each question had when the origin was resolved.
Needs = dict[Question, str]


@dataclass(slots=True)
class Facts:
    datasets: list[Dataset] = field(default_factory=list)
    dataset_edges: list[DatasetEdge] = field(default_factory=list)
    column_edges: list[ColumnEdge] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    routines: list[Routine] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    node_types: list[NodeType] = field(default_factory=list)
    namespace_rules: list[NamespaceRule] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)

    @property
    def offer(self) -> Offer:
        kinds = tuple(each.name for each in self.node_types)
        return Offer(tuple(self.datasets), tuple(self.routines), kinds, tuple(self.namespace_rules))

    @property
    def failures(self) -> int:
        return sum(problem.code in READ_FAILURES for problem in self.problems)
