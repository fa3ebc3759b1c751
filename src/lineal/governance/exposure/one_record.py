"""Which queries drew on one record of a tracked dataset, which may have, and which did not."""

from collections.abc import Collection, Iterator, Sequence

from lineal.governance.exposure.spreading import Places
from lineal.governance.exposure.tracked_copies import (
    Tracked,
    keeps_rows_apart,
    last_changed,
    tracked_for,
)
from lineal.governance.gaps import Gap
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of
from lineal.model.queries import Tally
from lineal.model.row_keys import key_digest
from lineal.model.served import SERVED_SOURCES, RuleKind
from lineal.model.virtual import NAMESPACE
from lineal.store.drawings import Drawn, tallies_by_key
from lineal.store.rules import rules
from lineal.store.snapshot import Snapshot

IN_LOG = "A database's log does not say which rows were read."
IN_RUN = "A run does not say which rows were read."
_UNTRACKED = "Rows were not tracked then, or the query has no recorded end."
_OTHER_KEY = "Rows were tracked by another key then."
_COPY = "It read a copy or a database's view, whose rows are not traced."
_CHANGED = "A virtual dataset that copies the key has changed since."
Key = str | int | Sequence[str | int]


class OneRecord:
    """Its key is of the `columns` by which the dataset called `tracked` was last tracked."""

    def __init__(self, snapshot: Snapshot, places: Places, dataset: DatasetKey, key: Key) -> None:
        self._snapshot, self._name = snapshot, places[dataset].dataset.name
        tracked = tracked_for(snapshot, places[dataset].dataset)
        self.tracked, self.columns = tracked.dataset.name, tracked.columns
        self.key, trackings = _values(key, self.columns), tracked.trackings
        self._salts = {rule.name for rule in trackings if rule.columns == trackings[-1].columns}
        digests = [key_digest(salt, self.key) for salt in self._salts]
        self._between = tallies_by_key(snapshot, tracked.dataset.key, digests)
        self._changed = last_changed(snapshot, tracked)
        self._untraced = _past_copies(places, dataset)
        self._bypassing = _bypassing(snapshot, places, tracked) if tracked.is_downstream else set()
        callers = snapshot.queries.callers().items()
        self._served = {number for number, each in callers if each.source in SERVED_SOURCES}
        self.ruled_out = 0

    def tallies(
        self, read: dict[int, list[DatasetKey]], since: int | None, until: int | None
    ) -> Iterator[tuple[Tally, str]]:
        """Of these shapes, given the places that each reads. One that is certain has no doubt."""
        for drawn in self._between(read, since, until):
            if drawn.has_key:
                yield drawn.tally, ""
            elif doubt := self._doubt(drawn, read[drawn.tally.shape_id]):
                yield drawn.tally, doubt
            else:
                self.ruled_out += drawn.tally.queries

    def _doubt(self, drawn: Drawn, read: Collection[DatasetKey]) -> str:
        if drawn.tally.caller_id not in self._served:
            return IN_LOG
        if not self._untraced.isdisjoint(read):
            return _COPY
        if not self._bypassing.isdisjoint(read):
            return f"It could reach the row under no key of {self.tracked}, which is tracked."
        if drawn.salt not in self._salts:
            return _OTHER_KEY if drawn.salt else _UNTRACKED
        if self._changed and drawn.tally.first < self._changed:
            return _CHANGED
        return drawn.doubt or ""

    def gaps(self) -> Iterator[Gap]:
        if self.columns:
            return
        every = rules(self._snapshot).items()
        tracked = [key for key, own in every if any(r.kind is RuleKind.TRACKED for r in own)]
        names = sorted(each.name for each in self._snapshot.datasets(tracked).values())
        hint = "Start with `lineal view track`."
        if names:
            hint = f"It shares no plain copy of a key with those that are: {some_of(names)}. {hint}"
        message = f"{self._name} was never tracked, so any reader may have seen the record."
        yield Gap("not-tracked", message, hint)


def _values(key: Key, columns: list[str]) -> list[str]:
    values = [str(key)] if isinstance(key, str | int | float) else [*map(str, key)]
    if len(values) == 1 and len(columns) > 1:
        values = values[0].split(",")
    if columns and len(values) != len(columns):
        hint = f"Give one value for each of {', '.join(columns)}, in that order."
        raise LinealError("That is not the key of one record.", hint)
    if not any(each.strip() for each in values):
        raise LinealError("The record's key is empty.", "Give its value.")
    return values


def _past_copies(places: Places, dataset: DatasetKey) -> set[DatasetKey]:
    """The places that get the data by any way that the engine does not see."""
    others = places.keys() - {dataset}
    return _fed_by(places, {key for key in others if key.namespace != NAMESPACE}, others)


def _bypassing(snapshot: Snapshot, places: Places, tracked: Tracked) -> set[DatasetKey]:
    """The places that can show a row without drawing on the tracked row of its key."""
    way = tracked.way & places.keys()
    if any(len(places[key].feeds) > 1 or not keeps_rows_apart(snapshot, key) for key in way):
        return set(places)
    starts = {key for key, place in places.items() if not place.depth}
    return _fed_by(places, starts, places.keys() - {tracked.dataset.key})


def _fed_by(places: Places, found: set[DatasetKey], among: set[DatasetKey]) -> set[DatasetKey]:
    while more := {key for key in among - found if not found.isdisjoint(places[key].feeds)}:
        found |= more
    return found
