"""Breadth-first traversal. What differs between questions is only which steps they take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.model.edges import ColumnEdge, DatasetEdge, Effect, Subtype
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey

DEFAULT_LIMIT = 100_000
_RANKS = {subtype: rank for rank, subtype in enumerate(Subtype)}

Edge = ColumnEdge | DatasetEdge


class Spot(NamedTuple):
    """A column or, with none, a dataset, as reached by one kind of effect.

    Only a tag's walk tells apart what is `masked`.
    """

    dataset: DatasetKey
    column: str
    effect: Effect
    path: str = ""
    masked: bool = False


class Move(NamedTuple):
    start: Spot
    edge: Edge
    end: Spot


Steps = Callable[[list[Spot]], Iterable[Move]]


@dataclass(slots=True)
class Walk:
    """`arrivals` holds every move into a spot, that of a shortest path first."""

    start: Spot
    depths: dict[Spot, int] = field(default_factory=dict)
    arrivals: dict[Spot, list[Move]] = field(default_factory=dict)
    truncated: bool = False

    def path_to(self, spot: Spot) -> list[Move]:
        moves = []
        while self.depths[spot]:
            moves.append(self.arrivals[spot][0])
            spot = moves[-1].start
        return moves[::-1]


def walk(
    start: Spot,
    steps: Steps,
    depth: int | None = None,
    limit: int = DEFAULT_LIMIT,
    others: Iterable[Spot] = (),
) -> Walk:
    """Reaching the limit on spots sets `truncated`; reaching the depth does not.

    A limit of 0 is all. `others` are further starts.
    """
    if min(depth or 0, limit) < 0:
        raise LinealError("A depth or limit cannot be negative.", "Leave it out to go all the way.")
    result = Walk(start, dict.fromkeys((start, *others), 0))
    frontier, level = list(result.depths), 0
    while frontier and not result.truncated and (depth is None or level < depth):
        level += 1
        moves, frontier = sorted(steps(frontier), key=_order), []
        for move in moves:
            if move.end not in result.depths:
                if 0 < limit < len(result.depths):
                    result.truncated = True
                    continue
                result.depths[move.end] = level
                frontier.append(move.end)
            result.arrivals.setdefault(move.end, []).append(move)
    return result


def _order(move: Move) -> tuple[object, ...]:
    """The same whatever the order of the scans. Value edges come before conditions."""
    edge = move.edge
    rank = _RANKS[edge.subtype] if isinstance(edge, ColumnEdge) else len(_RANKS)
    return move.end, rank, move.start, edge.file, edge.line, edge.origin or ()
