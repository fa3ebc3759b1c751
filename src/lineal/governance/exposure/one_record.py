"""Which queries drew on one record of a tracked dataset, which may have, and which did not."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from lineal.governance.exposure.spreading import Places
from lineal.governance.gaps import Gap
from lineal.graph.lookup import datasets_named
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of
from lineal.model.queries import Tally
from lineal.model.row_keys import key_digest
from lineal.model.served import SERVED_SOURCES, RuleKind
from lineal.model.virtual import NAMESPACE
from lineal.store.drawings import Drawn, tallies_by_key
from lineal.store.rules import rules, rules_ever
from lineal.store.snapshot import Snapshot

IN_LOG = "A database's log does not say which rows were read."
IN_RUN = "A run does not say which rows were read."
_UNTRACKED = "Rows were not tracked then, or the query has no recorded end."
_OTHER_KEY = "Rows were tracked by another key then."
_COPY = "It read a copy or a database's view, whose rows are not traced."
Key = str | int | Sequence[str | int]


class OneRecord:
    """Its key is of the `columns` that the dataset was last tracked by."""

    def __init__(self, snapshot: Snapshot, places: Places, dataset: DatasetKey, key: Key) -> None:
        self._snapshot, self._name = snapshot, places[dataset].dataset.name
        ever = [each.rule for each in rules_ever(snapshot).get(dataset, ())]
        trackings = [rule for rule in ever if rule.kind is RuleKind.TRACKED]
        self.columns = list(trackings[-1].columns) if trackings else []
        self.key = _values(key, self.columns)
        self._salts = {rule.name for rule in trackings if list(rule.columns) == self.columns}
        digests = [key_digest(salt, self.key) for salt in self._salts]
        self._between = tallies_by_key(snapshot, dataset, digests)
        self._untraced = _past_copies(places, dataset)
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
        if drawn.salt not in self._salts:
            return _OTHER_KEY if drawn.salt else _UNTRACKED
        return drawn.doubt or ""

    def gaps(self) -> Iterator[Gap]:
        if self.columns:
            return
        every = rules(self._snapshot).items()
        tracked = [key for key, own in every if any(r.kind is RuleKind.TRACKED for r in own)]
        names = sorted(each.name for each in self._snapshot.datasets(tracked).values())
        hint = "Start with `lineal view track`."
        hint = f"Ask about one that is: {some_of(names)}." if names else hint
        message = f"{self._name} was never tracked, so any reader may have seen the record."
        yield Gap("not-tracked", message, hint)


def as_tracked(snapshot: Snapshot, name: str) -> str:
    """A file is tracked by its stem too, which is its name in a virtual dataset's SQL."""
    files = (d for d in snapshot.datasets(rules_ever(snapshot)).values() if d.kind == "file")
    fitting = [d for d in files if PurePosixPath(d.name).stem.lower() == name.strip().lower()]
    return fitting[0].key.uuid if len(fitting) == 1 and not datasets_named(snapshot, name) else name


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
    found = {key for key in others if key.namespace != NAMESPACE}
    while more := {key for key in others - found if not found.isdisjoint(places[key].feeds)}:
        found |= more
    return found
