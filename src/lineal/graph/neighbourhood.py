"""The part of a space that lies around some datasets, for a space too large to draw from whole."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from lineal.graph.jobs import JobSummary, writers_of
from lineal.graph.lookup import find
from lineal.graph.overview import Dependency, Outline, dependencies_of, icons_of, outlines_of
from lineal.model.errors import NameLookupError
from lineal.model.names import DatasetKey
from lineal.store.degrees import degrees
from lineal.store.snapshot import End, Snapshot

_ID_LENGTH = 36


@dataclass(slots=True)
class CountedOutline(Outline):
    """With the numbers of its direct neighbours, whether or not the answer has them."""

    upstream: int = 0
    downstream: int = 0


@dataclass(slots=True)
class Neighbourhood:
    """`dependencies` are all that lead into the datasets, and `jobs` those that write them.

    It is `truncated` if the limit ended a side before its depth.
    """

    datasets: list[CountedOutline]
    dependencies: list[Dependency]
    jobs: list[JobSummary]
    icons: dict[str, str]
    revision: int
    truncated: bool = False


def neighbourhood(
    snapshot: Snapshot,
    names: str | Sequence[str] = (),
    *,
    up: int = 1,
    down: int = 1,
    limit: int = 500,
    widest: int = 0,
) -> Neighbourhood:
    """These datasets and those up to some steps away, without columns or evidence.

    Each side has at most `limit`, and `widest` next to any one dataset; 0 is any number. A name
    that means no single dataset is left out.
    """
    starts = _meant(snapshot, [names] if isinstance(names, str) else names)
    above, is_cut_above = _reached(snapshot, "target", starts, up, limit, widest)
    below, is_cut_below = _reached(snapshot, "source", starts, down, limit, widest)
    found = part_of(snapshot, {*starts, *above, *below})
    found.truncated = is_cut_above or is_cut_below
    return found


def part_of(snapshot: Snapshot, keys: Collection[DatasetKey]) -> Neighbourhood:
    ups, downs = degrees(snapshot, "target", keys), degrees(snapshot, "source", keys)
    outlines = [
        CountedOutline(**asdict(outline), upstream=ups[key], downstream=downs[key])
        for key, outline in outlines_of(snapshot, keys).items()
    ]
    dependencies = dependencies_of(snapshot.dataset_edges("target", keys))
    return Neighbourhood(
        outlines, dependencies, writers_of(snapshot, keys), icons_of(snapshot), snapshot.revision
    )


def _meant(snapshot: Snapshot, names: Sequence[str]) -> list[DatasetKey]:
    by_id = snapshot.with_uuids([name for name in names if len(name) == _ID_LENGTH])
    keys = list(by_id.values())
    for name in (name for name in names if name not in by_id):
        try:
            keys.append(find(snapshot, name, suggests=False).dataset.key)
        except NameLookupError:
            continue
    return keys


def _reached(
    snapshot: Snapshot, end: End, starts: list[DatasetKey], depth: int, limit: int, widest: int
) -> tuple[list[DatasetKey], bool]:
    seen, frontier = set(starts), starts
    found: list[DatasetKey] = []
    while frontier and (depth := depth - 1) >= 0:
        beside: dict[DatasetKey, set[DatasetKey]] = defaultdict(set)
        for edge in snapshot.dataset_edges(end, frontier):
            near, far = edge[:2] if end == "source" else edge[1::-1]
            beside[near].add(far)
        kept = (far for near in frontier for far in sorted(beside[near] - seen)[: widest or None])
        frontier = list(dict.fromkeys(kept))
        seen.update(frontier)
        found += frontier
        if limit and len(found) > limit:
            return found[:limit], True
    return found, False
