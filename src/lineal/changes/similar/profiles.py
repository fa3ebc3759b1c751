"""What a pipeline is compared by."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from lineal.model.datasets import Column
from lineal.model.edges import ColumnEdge, DatasetEdge, Subtype
from lineal.model.names import DatasetKey
from lineal.store.snapshot import End, Snapshot

_KINDS = {Subtype.JOIN: "join", Subtype.FILTER: "filter", Subtype.GROUP_BY: "grouping"}
_NO_LOGIC = (Subtype.IDENTITY, Subtype.MENTION, Subtype.SORT)
_NAME = r"""(?:[^\W\d]\w*|"[^"]*"|`[^`]*`)"""
_ALIAS = re.compile(rf"\s+as\s+{_NAME}\s*$", re.IGNORECASE)
_TOKEN = re.compile(
    rf"""--[^\n]*|/\*.*?\*/|(?P<kept>'[^']*'|\d[\d.]*|[<>!=]+|[-+*/%|]|\w+(?=\s*\())"""
    rf"|(?:{_NAME}\.)*(?P<word>{_NAME})",
    re.DOTALL,
)
_KEYWORDS = frozenset(("case", "or", "not", "null", "in", "like", "ilike", "between", "distinct"))
# They can stand before a parenthesis without being a function.
_GLUE = frozenset(("and", "on", "where", "when", "then", "else", "as", "by", "having", "cast"))

# Its kind, its words without names, and the name of a column that it reads.
Logic = tuple[str, str, str]


@dataclass(slots=True)
class Profile:
    """`columns` and `logic` map what is compared to the author's words."""

    sources: set[DatasetKey] = field(default_factory=set)
    roots: set[DatasetKey] = field(default_factory=set)
    upstream: set[DatasetKey] = field(default_factory=set)
    source_columns: set[tuple[DatasetKey, str]] = field(default_factory=set)
    columns: dict[str, str] = field(default_factory=dict)
    logic: dict[Logic, str] = field(default_factory=dict)


def plain(name: str) -> str:
    """`Order ID`, `orderId` and `order_id` are one."""
    return re.sub(r"[\W_]+", "", name.lower()) or name


def profile_of(
    columns: Iterable[Column], links: Iterable[DatasetEdge], edges: Iterable[ColumnEdge]
) -> Profile:
    profile = Profile({link.source for link in links})
    profile.columns = {plain(column.name): column.name for column in columns}
    for edge in sorted(edges, key=lambda edge: (edge.line, edge.column)):
        if edge.subtype is not Subtype.MENTION and edge.source in profile.sources:
            profile.source_columns.add((edge.source, edge.source_column))
        if edge.expression and edge.subtype not in _NO_LOGIC:
            kind = _KINDS.get(edge.subtype, "expression")
            words = "" if kind == "grouping" else _words(edge.expression)
            text = edge.source_column if kind == "grouping" else " ".join(edge.expression.split())
            profile.logic.setdefault((kind, words, plain(edge.source_column)), text)
    return profile


@lru_cache(maxsize=4096)
def _words(expression: str) -> str:
    """Its functions, operators and constants, whatever their order, case and aliases."""
    found = []
    for match in _TOKEN.finditer(_ALIAS.sub("", expression)):
        token = match["kept"] or match["word"] or ""
        token = token if token.startswith("'") else token.lower().replace("!=", "<>")
        if token in _KEYWORDS or (match["kept"] and token not in _GLUE):
            found.append(token)
    return " ".join(sorted(found))


def stored_profiles(snapshot: Snapshot, keys: Collection[DatasetKey]) -> dict[DatasetKey, Profile]:
    links, edges = defaultdict(list), defaultdict(list)
    for link in snapshot.dataset_edges("target", keys):
        links[link.target].append(link)
    for edge in snapshot.column_edges("target", keys):
        edges[edge.target].append(edge)
    datasets = snapshot.datasets(keys, columns=True)
    return {key: profile_of(d.columns, links[key], edges[key]) for key, d in datasets.items()}


def add_roots(snapshot: Snapshot, profiles: Collection[Profile]) -> None:
    graph = linked(snapshot, "target", {key for each in profiles for key in each.sources})
    for profile in profiles:
        profile.upstream = closure(graph, profile.sources)
        profile.roots = {key for key in profile.upstream if not graph.get(key)}


def linked(
    snapshot: Snapshot, end: End, keys: Collection[DatasetKey]
) -> dict[DatasetKey, set[DatasetKey]]:
    """Each dataset's neighbours, from these to the end of the graph. `target` goes upstream."""
    graph: dict[DatasetKey, set[DatasetKey]] = {}
    frontier = set(keys)
    while frontier:
        graph |= {key: set() for key in frontier}
        for edge in snapshot.dataset_edges(end, frontier):
            near, far = edge[:2] if end == "source" else edge[1::-1]
            graph[near].add(far)
        frontier = {far for key in frontier for far in graph[key] if far not in graph}
    return graph


def closure(graph: dict[DatasetKey, set[DatasetKey]], keys: set[DatasetKey]) -> set[DatasetKey]:
    found, frontier = set(keys), keys
    while frontier := set().union(*(graph.get(key, ()) for key in frontier)) - found:
        found |= frontier
    return found
