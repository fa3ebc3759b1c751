"""What lies between two revisions: the origins and datasets that differ."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from lineal.model.datasets import Dataset
from lineal.model.facts import Definition
from lineal.model.names import DatasetKey, OriginId
from lineal.store import schema
from lineal.store.schema import Versioned
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import Timeline


class Rewrite(NamedTuple):
    """An origin's definition before and after, as they are stored."""

    origin: OriginId
    old: str | None
    new: str | None

    @property
    def definitions(self) -> list[Definition | None]:
        return [None if b is None else msgspec.json.decode(b, type=Definition) for b in self[1:]]


class Step:
    """With `names` and `origins`, which are ids, it looks at those alone."""

    def __init__(
        self,
        before: Snapshot,
        after: Snapshot,
        names: Collection[int] | None = None,
        origins: Collection[int] | None = None,
    ) -> None:
        self.before, self.after = before, after
        self.timeline = Timeline(after)
        self._names, self._origins = names, origins

    @cached_property
    def origins(self) -> dict[int, OriginId]:
        return self.timeline.origins(self._moved(schema.definitions, "origin_id", self._origins))

    def changes_at_most(self, origins: int) -> bool:
        """Of all origins, for a step of one revision."""
        return self.timeline.moved_at_most(origins, self.before.revision, self.after.revision)

    def rewrites(self, origins: Collection[int]) -> dict[int, Rewrite]:
        old, new = (dict[int, str](map(tuple, r)) for r in self.rows(schema.definitions, origins))
        return {
            number: Rewrite(self.origins[number], old.get(number), new.get(number))
            for number in sorted(origins, key=self.origins.__getitem__)
            if old.get(number) != new.get(number)
        }

    def rows(self, table: Versioned, origins: Collection[int]) -> list[list[Any]]:
        """Before, and after."""
        sides = self.before, self.after
        return [side.tables.where_in(table, "origin_id", origins) for side in sides]

    @cached_property
    def keys(self) -> set[DatasetKey]:
        """Those of the datasets that may have changed, on either side."""
        ends = (schema.claims, "name_id"), (schema.datasets, "name_id")
        ids = self._moved(schema.dataset_edges, "target_id", self._names)
        ids.update(*(self._moved(table, field, self._names) for table, field in ends))
        ids |= {row[1] for side in self.rows(schema.claims, self.origins) for row in side}
        ids |= {row[3] for side in self.rows(schema.rejections, self.origins) for row in side}
        seen = self.timeline.keys(ids if self._names is None else ids & {*self._names}).values()
        return {key for s in (self.before, self.after) for key in s.goes_by([*seen]).values()}

    @cached_property
    def old(self) -> dict[DatasetKey, Dataset]:
        return _existing(self.before, self.keys)

    @cached_property
    def new(self) -> dict[DatasetKey, Dataset]:
        return _existing(self.after, self.keys)

    @cached_property
    def added(self) -> list[Dataset]:
        return _only_in(self.new, self.old, self.before, self.after)

    @cached_property
    def removed(self) -> list[Dataset]:
        return _only_in(self.old, self.new, self.after, self.before)

    def outputs(self, origins: Collection[int]) -> dict[int, list[Dataset]]:
        """What each origin defines or writes, on either side."""
        ids: dict[int, set[int]] = defaultdict(set)
        for side in (self.before, self.after):
            for origin, name in Timeline(side).made(origins):
                ids[origin].add(name)
        seen = self.timeline.keys({name for each in ids.values() for name in each})
        names = [*seen.values()]
        goes_by, known = self.before.goes_by(names) | self.after.goes_by(names), self.old | self.new
        found = {origin: {goes_by.get(seen[name]) for name in ids[origin]} for origin in origins}
        return {o: [known[k] for k in sorted(known.keys() & keys)] for o, keys in found.items()}

    def _moved(self, table: Versioned, field: str, among: Collection[int] | None) -> set[int]:
        first, last = sorted((self.before.revision, self.after.revision))
        return self.timeline.moved(table, field, first, last, among)


def _existing(snapshot: Snapshot, keys: Collection[DatasetKey]) -> dict[DatasetKey, Dataset]:
    found = snapshot.datasets(keys)
    return {key: each for key, each in found.items() if not each.attributes.get("dropped")}


def _only_in(
    own: dict[DatasetKey, Dataset], others: Collection[DatasetKey], there: Snapshot, here: Snapshot
) -> list[Dataset]:
    """One that was only linked or unlinked is on both sides."""
    names = {k: [k, *(link.name for link in here.links(k))] for k in own if k not in others}
    goes_by = there.goes_by([name for each in names.values() for name in each])
    alone = (k for k in names if not any(goes_by.get(name) in others for name in names[k]))
    return sorted((own[key] for key in alone), key=lambda each: each.name)
