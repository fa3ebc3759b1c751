"""Where the paths above a dataset or column end, and what kind of origin each end is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from lineal.governance.trust.records import OriginKind, PathOrigin
from lineal.graph.effects import Tracing, without_echoes
from lineal.graph.lookup import Found
from lineal.graph.records import Namer
from lineal.graph.walk import Move, Spot, walk
from lineal.model.datasets import Authority, Dataset, Derivation
from lineal.model.edges import ColumnEdge, Effect
from lineal.model.marks import marks_of
from lineal.model.merging import is_missing
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_STRENGTH, _KINDS = list(Effect), list(OriginKind)
_BY_HAND = re.compile(r"sheet|workbook|excel|upload|csv|manual|typed_data")
_Kind = tuple[OriginKind, str]


class Ancestry:
    """What feeds a dataset or column. A path stops at an authoritative dataset, unless `whole`.

    `spots` has each dataset on the way, nearest first, with its spots of strongest effect first.
    """

    def __init__(self, snapshot: Snapshot, found: Found, whole: bool = False) -> None:
        self.snapshot, self.found, self._is_whole = snapshot, found, whole
        column = found.column.key if found.column else ""
        self._tracing = Tracing(snapshot, bool(column))
        self.walked = walk(Spot(found.dataset.key, column, Effect.VALUES, found.path), self._steps)
        self.spots: dict[DatasetKey, list[Spot]] = {}
        for spot in self.walked.depths:
            self.spots.setdefault(spot.dataset, []).append(spot)
        for spots in self.spots.values():
            spots.sort(key=lambda spot: _STRENGTH.index(spot.effect))
        known = snapshot.datasets(self.spots, columns=True)
        self.datasets = {key: known.get(key) or Dataset(key, key.name) for key in self.spots}
        self.namer = Namer(self.datasets, snapshot.sources())

    def _steps(self, frontier: list[Spot]) -> Iterator[Move]:
        known = {} if self._is_whole else self.snapshot.datasets({s.dataset for s in frontier})
        ends = {key for key, dataset in known.items() if marks_of(dataset).authoritative}
        moves = self._tracing([spot for spot in frontier if spot.dataset not in ends])
        return (move for move in moves if move.end.effect is not Effect.MENTION)

    @cached_property
    def moves(self) -> dict[DatasetKey, list[Move]]:
        """The steps up from each dataset."""
        found: dict[DatasetKey, list[Move]] = {key: [] for key in self.spots}
        for move in (move for moves in self.walked.arrivals.values() for move in moves):
            found[move.start.dataset].append(move)
        return found

    def depth(self, key: DatasetKey) -> int:
        return min(self.walked.depths[spot] for spot in self.spots[key])

    def counts(self, key: DatasetKey | None, column: str = "") -> bool:
        """Whether a fault in this column, or with none in these rows, can reach the start."""
        spots = self.spots.get(key, []) if key else []
        if not column or self.found.column is None:
            return bool(spots)
        return any(s.column == column or s[1:3] == ("", Effect.UNKNOWN) for s in spots)

    def columns(self, spots: Iterable[Spot]) -> list[str]:
        names = (self.namer.column(spot.dataset, spot.column, spot.path) for spot in spots)
        return list(dict.fromkeys(filter(None, names)))


def origins_of(ancestry: Ancestry) -> list[PathOrigin]:
    """Those that need attention first, and then the nearest."""
    snapshot, ends = ancestry.snapshot, defaultdict[tuple[DatasetKey, _Kind], list[Spot]](list)
    links = without_echoes(snapshot.dataset_edges("target", ancestry.spots))
    fed = {link.target for link in links if link.effect is not Effect.MENTION}
    uses = snapshot.uses(ancestry.spots.keys() - fed)
    writers = {use.dataset: use.name for use in uses if use.user == "job" and use.writes}
    tops = set()
    for key, dataset in ancestry.datasets.items():
        if key not in fed or marks_of(dataset).authoritative:
            tops.add(key)
            ends[key, _kind_of(dataset, writers.get(key))] = ancestry.spots[key]
        else:
            for spot, kind in _ends_inside(ancestry, dataset):
                ends[key, kind].append(spot)
    for key in _closed_loops(ancestry, tops):
        reason = "It is fed only from within a cycle, so its data came from somewhere unknown."
        ends[key, (OriginKind.CYCLE, reason)] = ancestry.spots[key]
    found = [_origin(ancestry, spots, *kind) for (_, kind), spots in ends.items()]
    return sorted(found, key=lambda each: (_KINDS.index(each.kind), each.depth, each.name))


def is_kept_by_hand(dataset: Dataset) -> bool:
    return bool(_BY_HAND.search(dataset.kind))


def _kind_of(dataset: Dataset, writer: str | None) -> _Kind:
    marks = marks_of(dataset)
    if marks.authoritative:
        return OriginKind.AUTHORITATIVE, marks.reasons.get("authoritative", "Marked authoritative.")
    if dataset.partial and (dataset.derived or writer):
        return OriginKind.UNRESOLVED, "It is derived, but from what is not known."
    if marks.certified:
        return OriginKind.SYSTEM, "It is certified, but not marked authoritative."
    if dataset.attributes.get("materialized") == "seed":
        return OriginKind.SEED, "A dbt seed: a file in the project that people keep by hand."
    if is_kept_by_hand(dataset):
        what = "Typed-in data" if dataset.kind == "typed_data" else f"A {dataset.kind}"
        return OriginKind.UPLOAD, f"{what} of unknown origin."
    if dataset.kind == "file" and not writer:
        return OriginKind.UPLOAD, "A file of unknown origin: no known job writes it."
    if _is_generated(dataset):
        return OriginKind.CONSTANT, "Its values are written or generated in its own definition."
    if writer:
        return OriginKind.SYSTEM, f"{writer} writes it from no known input. Nobody vouches for it."
    if dataset.authority is Authority.REFERENCE and not dataset.reported_as:
        return OriginKind.UNDEFINED, "It is read, but nothing that was scanned defines it."
    return OriginKind.SYSTEM, "It is in a known system, but nobody vouches for it."


def _is_generated(dataset: Dataset) -> bool:
    """The values that an application inserts into a table look like constants too."""
    if dataset.kind == "table" and "dbt_id" not in dataset.attributes:
        return False
    is_made = all(column.derivation is Derivation.CONSTANT for column in dataset.columns)
    return dataset.kind == "parameter" or (is_made and dataset.derived and bool(dataset.columns))


def _ends_inside(ancestry: Ancestry, dataset: Dataset) -> Iterator[tuple[Spot, _Kind]]:
    """The columns that begin in a dataset which has inputs."""
    explained = {move.start for move in ancestry.moves[dataset.key] if _gives_values(move)}
    for spot in ancestry.spots[dataset.key]:
        column = ancestry.namer.column_fact(spot.dataset, spot.column)
        if column is None or spot in explained or column.derivation is Derivation.DERIVED:
            continue
        if column.derivation is Derivation.UNRESOLVED or is_missing(column, dataset):
            yield spot, (OriginKind.UNRESOLVED, "Where its values come from is not resolved.")
        elif column.derivation is Derivation.SOURCE:
            yield spot, _unwritten(dataset)
        elif spot.effect is Effect.VALUES:
            yield spot, (OriginKind.CONSTANT, "Its values come from no other column.")


def _gives_values(move: Move) -> bool:
    is_of_column = isinstance(move.edge, ColumnEdge) and bool(move.edge.target_column)
    return move.end != move.start and (is_of_column or move.end.effect is Effect.UNKNOWN)


def _unwritten(dataset: Dataset) -> _Kind:
    if is_kept_by_hand(dataset):
        return OriginKind.UPLOAD, f"It is filled in by hand in a {dataset.kind}."
    return OriginKind.SYSTEM, "No known job writes it. Nobody vouches for it."


def _closed_loops(ancestry: Ancestry, tops: set[DatasetKey]) -> list[DatasetKey]:
    """The datasets in cycles that nothing outside feeds."""
    links = ancestry.snapshot.dataset_edges("target", ancestry.spots.keys() - tops)
    pairs = {link[:2] for link in links if link.effect is not Effect.MENTION}
    below = defaultdict(set)
    for source, target in pairs:
        below[source].add(target)
    reached = set(tops) | (below.keys() - ancestry.spots.keys())
    frontier = set(reached)
    while frontier:
        frontier = {target for key in frontier for target in below[key]} - reached
        reached |= frontier
    left = ancestry.spots.keys() - reached
    while outflow := {key for key in left if not below[key] & left}:
        left -= outflow
    return [key for key in ancestry.spots if key in left]


def _origin(ancestry: Ancestry, spots: list[Spot], kind: OriginKind, reason: str) -> PathOrigin:
    first, walked = spots[0], ancestry.walked
    dataset = ancestry.datasets[first.dataset]
    way = [*(move.end for move in reversed(walked.path_to(first))), walked.start]
    return PathOrigin(
        *(dataset.name, ancestry.columns(spots), kind, reason, first.effect),
        depth=walked.depths[first],
        owners=list(dataset.owners),
        path=[".".join((ancestry.namer.dataset(s.dataset), *ancestry.columns([s]))) for s in way],
        id=dataset.key.uuid,
    )
