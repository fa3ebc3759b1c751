"""The classifications that given datasets and their columns carry."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from lineal.graph.records import Namer
from lineal.graph.tags.spelling import covers, is_denial, is_public, is_sensitive
from lineal.graph.tags.spreading import Spread, spread, weakness
from lineal.graph.tags.stated import Place, Stated, Statements, statements, stored_rules
from lineal.graph.walk import Spot
from lineal.model.datasets import Column, Dataset
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

# An export asks about every dataset, and one walk over all then costs less than a walk for each.
_SEPARATE_WALKS = 50


@dataclass(frozen=True, slots=True)
class Carried:
    """`origin` names where the tag was stated. `reason` is that of a person's override.

    It is not `certain` where column lineage is missing on the way. With `fields`, only those
    parts of the column have it.
    """

    tag: str
    inherited: bool
    masked: bool
    certain: bool
    origin: str
    fields: list[str] = field(default_factory=list)
    reason: str | None = None


@dataclass(slots=True)
class ColumnTags:
    """A null `column` is the dataset as a whole."""

    column: str | None
    tags: list[Carried]


def tags_on(snapshot: Snapshot, keys: Collection[DatasetKey]) -> dict[Place, list[Carried]]:
    """By dataset and column key, which is empty for the dataset itself. Each tag once a place."""
    if next(snapshot.remembered("tag questions", itertools.count)) < _SEPARATE_WALKS:
        return carried(snapshot, spreads_to(snapshot, keys), set(keys))
    every = snapshot.remembered("tags by dataset", lambda: _by_dataset(snapshot))
    return {place: list(tags) for key in keys for place, tags in every.get(key, ())}


def _by_dataset(snapshot: Snapshot) -> dict[DatasetKey, list[tuple[Place, list[Carried]]]]:
    found = defaultdict(list)
    for place, tags in carried(snapshot, spreads_to(snapshot, None), None).items():
        found[place[0]].append((place, tags))
    return found


def by_column(
    found: dict[Place, list[Carried]], dataset: Dataset, column: Column | None
) -> list[ColumnTags]:
    names = {"": None} | {each.key: each.name for each in dataset.columns}
    keys = [key for key in ([column.key] if column else names) if (dataset.key, key) in found]
    return [ColumnTags(names[key], found[dataset.key, key]) for key in keys]


def spreads_to(snapshot: Snapshot, keys: Collection[DatasetKey] | None) -> list[Spread]:
    """Every tag, followed as far as it bears on these datasets, or on all."""
    said = statements(snapshot)
    if not said.tags:
        return []
    within = None if keys is None else above(snapshot, keys)
    near = [each for each in said.tags if within is None or each.dataset in within]
    labels = _labels(snapshot, said, near)
    found = []
    for tag, stated in said.by_tag().items():
        own = [each for each in stated if within is None or each.dataset in within]
        for travels in (True, False):
            if group := [each for each in own if (each not in labels) is travels]:
                found.append(spread(snapshot, said, tag, group, within, travels))
    return found


def carried(
    snapshot: Snapshot, spreads: list[Spread], keys: Collection[DatasetKey] | None
) -> dict[Place, list[Carried]]:
    chosen = [(each, each.origins(), [*strongest_spots(each, keys)]) for each in spreads]
    named = {origins[spots[0]].dataset for _, origins, groups in chosen for spots in groups}
    namer = Namer(snapshot.datasets(named, columns=True))
    found: dict[Place, dict[str, Carried]] = defaultdict(dict)
    for each, origins, groups in chosen:
        for spots in groups:
            spot, paths = spots[0], sorted(other.path for other in spots)
            override, origin = each.overridden.get(spot), origins[spot]
            record = Carried(
                *(each.tag, spot != origin, spot.masked, spot.effect is Effect.VALUES),
                spot_name(namer, origin),
                fields=paths if all(paths) else [],
                reason=override.reason if override else None,
            )
            if each.tag not in found[spot[:2]] or not record.inherited:
                found[spot[:2]][each.tag] = record
    return {place: list(tags.values()) for place, tags in found.items()}


def strongest_spots(
    each: Spread, keys: Collection[DatasetKey] | None, masked_too: bool = True
) -> Iterable[list[Spot]]:
    """For each column, the spots of the tag's strongest state there, nearest first."""
    best: dict[Place, list[Spot]] = {}
    spots = (spot for spot in each.depths if keys is None or spot.dataset in keys)
    for spot in sorted((spot for spot in spots if masked_too or not spot.masked), key=weakness):
        same = best.setdefault(spot[:2], [])
        if not same or weakness(same[0]) == weakness(spot):
            same.append(spot)
    return best.values()


def spot_name(namer: Namer, spot: Spot) -> str:
    column = namer.column(spot.dataset, spot.column, spot.path)
    return ".".join(filter(None, (namer.dataset(spot.dataset), column)))


def above(snapshot: Snapshot, keys: Collection[DatasetKey]) -> set[DatasetKey]:
    """These datasets and all that feed them."""
    # A link between columns outlives a rejection of the edge between their datasets.
    rejected = snapshot.rejections()
    reached, frontier = set(keys), set(keys)
    while frontier:
        sources = {edge.source for edge in snapshot.dataset_edges("target", frontier)}
        frontier = (sources | {r.source for r in rejected if r.target in frontier}) - reached
        reached |= frontier
    return reached


def _labels(snapshot: Snapshot, said: Statements, stated: list[Stated]) -> set[Stated]:
    """Those that are no classification, such as dbt's `nightly`, and so stay where they are."""
    still = {each for each in stated if is_public(each.tag) or is_denial(each.tag)}
    plain = [each for each in stated if not each.column and not is_sensitive(each.tag)]
    if not plain:
        return still
    named = {rule.tag for rule in stored_rules(snapshot)}
    named |= {each.tag for own in said.overrides.values() for each in own}
    by_people = {
        (key, tag.strip())
        for key, _, claim in snapshot.claims({each.dataset for each in plain})
        if claim.curated
        for tag in (*claim.tags, str(claim.attributes.get("classification", "")))
    }
    return still | {
        each
        for each in plain
        if (each.dataset, each.tag) not in by_people and not any(covers(n, each.tag) for n in named)
    }
