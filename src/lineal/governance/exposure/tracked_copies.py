"""The tracked dataset that can answer for another, because its key is a plain copy there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lineal.changes.versions import versions
from lineal.model.datasets import Dataset
from lineal.model.edges import ROW_SUBTYPES, Subtype
from lineal.model.errors import NameLookupError
from lineal.model.names import DatasetKey
from lineal.model.runs import microseconds
from lineal.model.served import Rule, RuleKind
from lineal.model.virtual import NAMESPACE, pin_id
from lineal.sources.virtual.definitions import origin_of, view_of
from lineal.store.rules import rules_ever
from lineal.store.snapshot import Snapshot

_Spot = tuple[DatasetKey, str]
_NO_VALUES = ROW_SUBTYPES | {Subtype.MENTION}
# With these, a row can draw on rows of another key.
_MIXING = {"over", "with", "rollup", "cube", "grouping", "pivot", "unpivot"}


class Tracked(NamedTuple):
    """`columns` are its key as the dataset that was asked about names it.

    `way` are the virtual datasets that copy the key. It `is_downstream` of the one asked about.
    """

    dataset: Dataset
    trackings: list[Rule]
    columns: list[str]
    way: frozenset[DatasetKey] = frozenset()
    is_downstream: bool = False


def tracked_for(snapshot: Snapshot, asked: Dataset) -> Tracked:
    """Itself if it ever was tracked or no other can answer. Else one that it reads comes first."""
    ever = {
        key: trackings
        for key, own in rules_ever(snapshot).items()
        if (trackings := [each.rule for each in own if each.rule.kind is RuleKind.TRACKED])
    }
    if asked.key in ever:
        return Tracked(asked, ever[asked.key], list(ever[asked.key][-1].columns))
    others = snapshot.datasets(ever, columns=True).values()
    found = [copy for each in others for copy in _copies(snapshot, asked, each, ever[each.key])]
    found.sort(key=lambda each: (each.is_downstream, len(each.way), each.dataset.name))
    if len({tuple(each.columns) for each in found}) > 1:
        names = [f"{each.dataset.name}, by {', '.join(each.columns)}" for each in found]
        raise NameLookupError(f"{asked.name} has several tracked keys.", "Ask about:", names)
    return found[0] if found else Tracked(asked, [], [])


def _copies(
    snapshot: Snapshot, asked: Dataset, other: Dataset, trackings: list[Rule]
) -> Iterator[Tracked]:
    keys = {column.name: (other.key, column.key) for column in other.columns}
    spots = [keys.get(name, (other.key, "")) for name in trackings[-1].columns]
    names = {(asked.key, column.key): column.name for column in asked.columns}
    downward = {spot: _copied_from(snapshot, spot) for spot in spots}
    upward = {spot: _copied_from(snapshot, spot) for spot in names}
    for is_downstream, chains in ((False, upward), (True, downward)):
        ways: dict[_Spot, tuple[str, list[_Spot]]] = {}
        for first, chain in chains.items():
            for at, last in enumerate(chain):
                own, theirs = (last, first) if is_downstream else (first, last)
                if own in names and theirs in spots:
                    ways.setdefault(theirs, (names[own], chain[:at]))
        if len(ways) == len(spots):
            way = frozenset(key for _, chain in ways.values() for key, _ in chain)
            yield Tracked(other, trackings, [ways[each][0] for each in spots], way, is_downstream)


def _copied_from(snapshot: Snapshot, spot: _Spot) -> list[_Spot]:
    """Itself, and each column in turn that alone gives a virtual dataset's its values."""
    chain = [spot]
    while chain[-1][0].namespace == NAMESPACE:
        edges = snapshot.edges_of_columns("target", chain[-1:])
        giving = [each for each in edges if each.subtype not in _NO_VALUES]
        sources = {(each.source, each.source_column) for each in giving}
        is_plain = all(
            e.subtype is Subtype.IDENTITY and not (e.source_path or e.target_path) for e in giving
        )
        if len(sources) != 1 or not is_plain or not sources.isdisjoint(chain):
            break
        chain += sources
    return chain


def last_changed(snapshot: Snapshot, tracked: Tracked) -> int | None:
    """Before then, the key may have been no copy."""
    latest = (versions(snapshot, key.uuid, limit=1).versions[0] for key in tracked.way)
    return max((microseconds(each.learnt) for each in latest), default=None)


def keeps_rows_apart(snapshot: Snapshot, key: DatasetKey) -> bool:
    """Whether the virtual dataset is plainly one SELECT that reads each of its tables once."""
    view = view_of(snapshot.definitions(*origin_of(key))[0])
    words = re.findall(r"\w+", view.pinned_sql.lower())
    is_flat = _MIXING.isdisjoint(words) and max(map(words.count, ("select", "from"))) <= 1
    reads = sum(words.count(pin_id(at)) for at in range(len(view.tables)))
    return is_flat and reads == len({pin.key for pin in view.tables})
