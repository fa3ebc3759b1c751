"""A large space a screenful at a time: the datasets that pass some filters, or groups of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from lineal.graph.neighbourhood import Neighbourhood, part_of
from lineal.graph.overview import group_of
from lineal.graph.paging import page
from lineal.model.names import DatasetKey
from lineal.store.degrees import every_pair
from lineal.store.snapshot import Snapshot

_MOST_PARTS = 12
_PART_SIZE = 100
_MOST_VALUES = 500
_FACETS = ("source", "type", "owner", "tag")
# It sorts before every character of a name.
_SEPARATOR = "\t"

_Values = str | Sequence[str]


@dataclass(slots=True)
class DatasetGroup:
    """Given back as `first` and `last`, these two choose its datasets."""

    title: str
    datasets: int
    first: str
    last: str


@dataclass(slots=True)
class GroupLink:
    """The number of dependencies between two groups, which are given by index."""

    source: int
    target: int
    dependencies: int


@dataclass(slots=True)
class Browsed:
    """`total` of the space's `datasets` pass the filters, and `shown` has a page of those.

    `facets` count the datasets of the whole space by each filter's commonest values.
    """

    datasets: int
    total: int
    shown: Neighbourhood
    groups: list[DatasetGroup]
    links: list[GroupLink]
    facets: dict[str, dict[str, int]]


class _Entry(NamedTuple):
    place: str
    group: str
    name: str
    key: DatasetKey
    facets: tuple[Collection[str], ...]


def browse(
    snapshot: Snapshot,
    find: str = "",
    *,
    source: _Values = (),
    type: _Values = (),
    owner: _Values = (),
    tag: _Values = (),
    first: str = "",
    last: str = "",
    grouped: bool = False,
    limit: int = 100,
    offset: int = 0,
) -> Browsed:
    """The datasets with `find` in their names and any value of each filter, by schema and name.

    With `grouped`, more than `limit` of them come as at most 12 groups instead.
    """
    limit, offset = page(limit, offset)
    every = snapshot.remembered("entries to browse", lambda: _entries(snapshot))
    chosen = _passing(every, find.lower(), (source, type, owner, tag), first, last)
    facets = snapshot.remembered("facets to browse", lambda: _facets(every))
    parts = _parts(chosen) if grouped and 0 < limit < len(chosen) else []
    shown = [] if parts else chosen[offset:][: limit or None]
    found = part_of(snapshot, [each.key for each in shown])
    order = {each.key.uuid: number for number, each in enumerate(shown)}
    found.datasets.sort(key=lambda each: order[each.id])
    groups, links = [group for group, _ in parts], _links(snapshot, [own for _, own in parts])
    counts = {name: dict(values) for name, values in facets.items()}
    return Browsed(len(every), len(chosen), found, groups, links, counts)


def _entries(snapshot: Snapshot) -> list[_Entry]:
    datasets = snapshot.datasets()
    sources, tags = snapshot.sources_by_dataset(), snapshot.column_tags()
    found = []
    for key, own in datasets.items():
        group = group_of(own)
        facets = tuple(sources[key]), (own.kind,), own.owners, (*{*own.tags, *tags.get(key, ())},)
        place = _SEPARATOR.join((group, own.name, key.namespace))
        found.append(_Entry(place, group, own.name, key, facets))
    return sorted(found, key=attrgetter("place", "key"))


def _passing(
    entries: list[_Entry], text: str, filters: Sequence[_Values], first: str, last: str
) -> list[_Entry]:
    if first or last:
        end = f"{last}{_SEPARATOR}\U0010ffff" if last else "\U0010ffff"
        entries = [each for each in entries if first <= each.place <= end]
    if text:
        entries = [each for each in entries if text in each.name.lower()]
    for index, values in enumerate(filters):
        if values:
            wanted = {values} if isinstance(values, str) else set(values)
            entries = [each for each in entries if not wanted.isdisjoint(each.facets[index])]
    return entries


def _facets(entries: list[_Entry]) -> dict[str, list[tuple[str, int]]]:
    """Equal counts go by name, whatever the order of the scans."""
    found = {}
    for index, name in enumerate(_FACETS):
        values = sorted(value for each in entries for value in each.facets[index])
        found[name] = Counter(values).most_common(_MOST_VALUES)
    return found


def _parts(entries: list[_Entry]) -> list[tuple[DatasetGroup, list[_Entry]]]:
    """By schema, else by database, else by runs of schemas; a single schema is cut by name."""
    schemas = _runs(entries, whole=True)
    if len(schemas) == 1:
        size = max(-(-len(entries) // _MOST_PARTS), min(_PART_SIZE, -(-len(entries) // 2)))
        cut = [entries[at : at + size] for at in range(0, len(entries), size)]
        return [(DatasetGroup(f"from {p[0].name}", len(p), *_ends(p, "place")), p) for p in cut]
    databases = _runs(entries, whole=False) if len(schemas) > _MOST_PARTS else []
    if 1 < len(databases) <= _MOST_PARTS:
        return [(DatasetGroup(_database(p[0]), len(p), *_ends(p, "group")), p) for p in databases]
    size = -(-len(schemas) // _MOST_PARTS)
    runs = (schemas[at : at + size] for at in range(0, len(schemas), size))
    cut = [[each for schema in run for each in schema] for run in runs]
    titles = (" to ".join(dict.fromkeys(_ends(part, "group"))) for part in cut)
    return [
        (DatasetGroup(t, len(p), *_ends(p, "group")), p) for t, p in zip(titles, cut, strict=True)
    ]


def _runs(entries: list[_Entry], whole: bool) -> list[list[_Entry]]:
    return [list(run) for _, run in groupby(entries, attrgetter("group") if whole else _database)]


def _database(entry: _Entry) -> str:
    return entry.group.partition(".")[0]


def _ends(part: list[_Entry], field: str) -> tuple[str, str]:
    return getattr(part[0], field), getattr(part[-1], field)


def _links(snapshot: Snapshot, parts: list[list[_Entry]]) -> list[GroupLink]:
    homes = {each.key: number for number, part in enumerate(parts) for each in part}
    pairs = snapshot.remembered("every pair", lambda: every_pair(snapshot)) if parts else ()
    counts = Counter((homes.get(source, -1), homes.get(target, -1)) for source, target in pairs)
    between = (pair for pair in sorted(counts) if pair[0] != pair[1] and -1 not in pair)
    return [GroupLink(*pair, counts[pair]) for pair in between]
