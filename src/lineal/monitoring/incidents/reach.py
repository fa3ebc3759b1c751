"""What lies below some places, and whose it is."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from lineal.changes.spreading import labels_of, namer_of, spread
from lineal.graph.affected_readers import affected_readers
from lineal.graph.walk import Spot
from lineal.model.datasets import VISUAL_KINDS, Dataset
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.monitoring.incidents.records import ImpactedDataset, IncidentImpact
from lineal.store.snapshot import Snapshot

MOST_LISTED = 2_000


class Reach(NamedTuple):
    """`ids` are those of every dataset reached, listed or not. `readers` query one of them."""

    impact: IncidentImpact
    ids: set[str]
    readers: list[str]


def reach_of(
    snapshot: Snapshot,
    places: Collection[tuple[DatasetKey, str]],
    jobs: Collection[str] = (),
    with_readers: bool = False,
) -> Reach:
    """The first place is the origin. The owners of `jobs`, and of those on the way, count too."""
    starts = [Spot(key, column, Effect.VALUES if column else Effect.ROWS) for key, column in places]
    walked = spread(snapshot, starts[:1], lambda _: True)
    if others := [each for each in starts if each not in walked.depths]:
        walked = spread(snapshot, [*starts[:1], *others], lambda _: True)
    namer, spots = namer_of(snapshot, walked), [s for s in walked.depths if s != walked.start]
    found: dict[DatasetKey, ImpactedDataset] = {}
    for spot in sorted(spots, key=lambda s: (walked.depths[s], s.dataset.name)):
        dataset, depth = namer.datasets[spot.dataset], max(walked.depths[spot] - 1, 1)
        each = ImpactedDataset(dataset.name, dataset.key.uuid, dataset.kind, depth, [])
        each = found.setdefault(spot.dataset, each)
        each.owners = sorted({*each.owners, *_owners(dataset, spot.column)})
    on_the_way = {move.edge.job for moves in walked.arrivals.values() for move in moves}
    owners = {owner for job in snapshot.jobs({*jobs, *on_the_way} - {""}) for owner in job.owners}
    owners.update(owner for each in found.values() for owner in each.owners)
    below = [each for key, each in found.items() if key != starts[0].dataset]
    datasets = [each for each in below if each.kind not in VISUAL_KINDS]
    reports = [each for each in below if each.kind in VISUAL_KINDS]
    is_cut = walked.truncated or max(len(datasets), len(reports)) > MOST_LISTED
    impact = IncidentImpact(
        datasets[:MOST_LISTED], reports[:MOST_LISTED], sorted(owners), truncated=is_cut
    )
    readers = affected_readers(snapshot, namer, spots)[0] if with_readers else []
    return Reach(impact, {key.uuid for key in found}, [each.name for each in readers])


def _owners(dataset: Dataset, column: str) -> Iterable[str]:
    labels = labels_of(dataset, column)
    return (each.removeprefix("owner:") for each in labels if each.startswith("owner:"))
