"""What can affect a column's values, or a dataset's rows."""

from collections import defaultdict

from lineal.graph.effects import Tracing
from lineal.graph.walk import Spot, Walk, walk
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_STRENGTH = list(Effect)


class Upstream:
    """With no column it follows the dataset's rows, or with `every_column` all of it."""

    def __init__(
        self, snapshot: Snapshot, key: DatasetKey, column: str, every_column: bool = False
    ) -> None:
        effect = Effect.VALUES if column or every_column else Effect.ROWS
        steps = Tracing(snapshot, from_column=bool(column) or not every_column)
        self.walked: Walk = walk(Spot(key, column, effect), steps)
        self._is_whole = every_column and not column
        self._spots: dict[DatasetKey, dict[str, Spot]] = defaultdict(dict)
        spots = (spot for spot in self.walked.depths if spot.effect is not Effect.MENTION)
        for spot in sorted(spots, key=lambda each: _STRENGTH.index(each.effect)):
            self._spots[spot.dataset].setdefault(spot.column, spot)

    @property
    def datasets(self) -> list[DatasetKey]:
        return list(self._spots)

    def columns(self, key: DatasetKey) -> set[str] | None:
        """None where any of them can."""
        own = self._spots.get(key, {})
        is_any = "" in own and (self._is_whole or own[""].effect is Effect.UNKNOWN)
        return None if is_any else own.keys() - {""}

    def spot(self, key: DatasetKey | None, column: str) -> Spot | None:
        """Where a fault in this column, or with none in these rows, would enter."""
        own = self._spots.get(key, {}) if key else {}
        if key is None or not own or column in own:
            return own.get(column) if column else next(iter(own.values()), None)
        return next(iter(own.values())) if not column or self.columns(key) is None else None

    def path(self, spot: Spot) -> list[Spot]:
        """From the spot down to the start."""
        return [*(move.end for move in reversed(self.walked.path_to(spot))), self.walked.start]
