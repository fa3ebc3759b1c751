"""The answers about tags."""

from dataclasses import dataclass

from lineal.governance.gaps import Gap
from lineal.graph.records import EdgeRecord
from lineal.graph.tags.carrying import ColumnTags


@dataclass(slots=True)
class TaggedNode:
    """`name` is the dataset's. `origin` names where the tag was stated.

    `parent` is the node before it on a shortest path, by index, and `via` the edge from there.
    A column that has the tag because its dataset does has a parent and no edge.
    `reason` is that of a person's override.
    """

    name: str
    column: str | None
    inherited: bool
    masked: bool
    tag: str
    kind: str
    depth: int
    origin: str
    parent: int | None
    via: int | None
    reason: str | None
    id: str


@dataclass(slots=True)
class Stop:
    """A place where a person has stopped a tag that would be there."""

    name: str
    column: str | None
    tag: str
    reason: str
    id: str


@dataclass(slots=True)
class Tagged:
    """`possible` lie below missing column lineage. Indexes count `nodes`, and then those.

    `similar` are other tags of the space, given when nothing has this one.
    """

    tag: str
    nodes: list[TaggedNode]
    possible: list[TaggedNode]
    stopped: list[Stop]
    edges: list[EdgeRecord]
    gaps: list[Gap]
    similar: list[str]
    revision: int


@dataclass(slots=True)
class TagCount:
    """`stated` counts the places that were given it. `masked` are among the `columns`.

    A tag that does not `travel` is a mere label. `possible` counts further datasets.
    """

    tag: str
    travels: bool
    stated: int
    datasets: int
    columns: int
    masked: int
    possible: int


@dataclass(slots=True)
class DatasetTags:
    """Each tag that the dataset or any of its columns has, in the first list that fits."""

    id: str
    name: str
    clear: list[str]
    masked: list[str]
    possible: list[str]


@dataclass(slots=True)
class AllTags:
    tags: list[TagCount]
    datasets: list[DatasetTags]


@dataclass(slots=True)
class TagsOf:
    name: str
    id: str
    columns: list[ColumnTags]
    stopped: list[Stop]


@dataclass(slots=True)
class TagSuggestion:
    """`command` accepts it."""

    name: str
    column: str
    type: str | None
    tag: str
    reason: str
    command: str
    id: str


@dataclass(slots=True)
class TagSuggestions:
    suggestions: list[TagSuggestion]
