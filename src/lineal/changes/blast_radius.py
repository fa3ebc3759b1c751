"""How far changes that were made elsewhere would reach in a store."""

from collections.abc import Iterator, Sequence

from lineal.changes.records import Casualty
from lineal.changes.spreading import Lost, Radius, namer_of, radius_of, spread
from lineal.graph.lookup import matches
from lineal.graph.records import Namer
from lineal.graph.walk import Spot, Walk
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot


def blast_radius(
    snapshot: Snapshot,
    *,
    values: Sequence[str] = (),
    rows: Sequence[str] = (),
    dropped: Sequence[str] = (),
    broken: Sequence[str] = (),
    besides: Sequence[str] = (),
) -> Radius:
    """The impact of several changes at once, beyond the datasets in `besides`.

    A name that the graph lacks is passed over.
    """
    given = {
        Effect.DROPPED: dropped,
        Effect.STALE: broken,
        Effect.VALUES: values,
        Effect.ROWS: rows,
    }
    starts = {
        Spot(found.dataset.key, found.column.key if found.column else "", effect): name
        for effect, names in given.items()
        for name in reversed(names)
        for found in matches(snapshot, name)
    }
    inside = {found.dataset.key for name in besides for found in matches(snapshot, name)}
    walked = spread(snapshot, starts, lambda move: move.end.dataset not in inside)
    namer = namer_of(snapshot, walked)
    radius = radius_of(snapshot, namer, walked, lambda _: False)
    names = {namer.dataset(key) for key in inside}
    radius.problems = [each for each in radius.problems if each.dataset not in names]
    radius.lost = [
        Lost(starts[walked.path_to(spot)[0].end], casualty)
        for spot, casualty in _casualties(snapshot, namer, walked, inside)
    ]
    return radius


def _casualties(
    snapshot: Snapshot, namer: Namer, walked: Walk, inside: set[DatasetKey]
) -> Iterator[tuple[Spot, Casualty]]:
    def reason(spot: Spot) -> str:
        name, column = namer.dataset(spot.dataset), namer.column(spot.dataset, spot.column)
        return f"names {name}.{column}" if column else f"reads {name}"

    for start, edge, end in (move for moves in walked.arrivals.values() for move in moves):
        if start.effect is Effect.DROPPED and end.effect is Effect.BREAKS:
            dataset, file = namer.datasets[end.dataset], namer.file(edge.file, edge.origin)
            yield (
                start,
                Casualty(dataset.name, dataset.kind, reason(start), file, edge.line or None),
            )
    gone = {spot[:2]: spot for spot in walked.depths if spot.effect is Effect.DROPPED}
    uses = snapshot.uses({key for key, _ in gone} | inside) if gone else []
    building = {(use.origin, use.name) for use in uses if use.writes and use.dataset in inside}
    for use in uses:
        if (spot := gone.get((use.dataset, use.column))) and (use.origin, use.name) not in building:
            file = namer.file(use.file, use.origin)
            yield spot, Casualty(use.name, use.user, reason(spot), file, use.line or None)
