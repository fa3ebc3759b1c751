"""A snapshot's datasets and columns, by their names, and how many there are."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from msgspec import structs

from lineal.model.datasets import Column, Dataset, Derivation
from lineal.model.names import DatasetKey
from lineal.store import schema
from lineal.store.lookups import Lookups
from lineal.store.rows import column_of, dataset_of
from lineal.store.search_index import Field, Flag, bits_of, grams_of, is_annotated, members


class Link(NamedTuple):
    name: DatasetKey
    reason: str


class KnownDatasets(Lookups):
    def datasets(
        self, keys: Collection[DatasetKey] | None = None, columns: bool = False
    ) -> dict[DatasetKey, Dataset]:
        """All of them, or those of these keys that exist."""
        fetch = partial(self._datasets, columns=columns)
        return {d.key: d for d in self._recalled(("datasets", columns), keys, fetch, "key")}

    def _datasets(self, keys: Collection[DatasetKey] | None, columns: bool) -> list[Dataset]:
        rows = self._about(schema.datasets, "name_id", keys)
        found = {row[0]: dataset_of(row[4]) for row in rows}
        self._remember((number, dataset.key) for number, dataset in found.items())
        if not columns:
            return list(found.values())
        listed: dict[int, list[Column]] = defaultdict(list)
        rows = sorted(self._about(schema.columns, "name_id", keys), key=itemgetter(1))
        for row in rows:
            listed[row[0]].append(column_of(row))
        self._memory.count(len(rows))
        return [structs.replace(d, columns=tuple(listed[n])) for n, d in found.items()]

    def spellings(self, leaf: str, ending: str = "") -> dict[DatasetKey, list[str]]:
        """The datasets that have a name or dbt name with this last part, and those names.

        An `ending`, in any letter case, may leave out those that do not have it.
        """

        def fetch() -> Sequence[Sequence[Any]]:
            own = self.tables.at_revision(schema.labels).c
            query = sa.select(own.name_id, own.leaf, own.spelling).where(own.leaf == leaf)
            # Databases fold only ASCII alike.
            if "." in ending and ending.isascii():
                query = query.where(own.spelling.iendswith(ending, autoescape=True))
            return self._named(schema.labels, self._connection.execute(query).all())

        found: dict[DatasetKey, list[str]] = defaultdict(list)
        for number, _, spelling in self._memory.once(("spellings", leaf, ending), fetch, len):
            found[self._key(number)].append(spelling)
        return found

    def flagged(self, flag: Flag) -> list[Dataset]:
        """All that have the flag, and maybe some that had it at another revision."""
        rows = self.tables.where_in(schema.datasets, "name_id", self._flagged(flag))
        return [dataset_of(row[4]) for row in rows]

    def _flagged(self, flag: Flag) -> list[int]:
        (bits,) = bits_of(self._connection, grams_of(Field.FLAG, flag)).values()
        return list(members(bits))

    def dataset_count(self) -> int:
        return self._memory.once("dataset count", partial(self.count, "datasets"))

    def partial_datasets(self) -> list[Dataset]:
        table = self.tables.at_revision(schema.datasets)
        bodies = self._connection.scalars(sa.select(table.c.body).where(table.c.partial))
        return list(map(dataset_of, bodies))

    def with_uuid(self, uuid: str) -> list[DatasetKey]:
        """An id from before a merge still finds its dataset."""
        return list(self.with_uuids([uuid]).values()) or [
            key for key, link in self.every_link() if link.name.uuid == uuid
        ]

    def with_uuids(self, uuids: Collection[str]) -> dict[str, DatasetKey]:
        """Only by the ids that datasets have now."""
        rows = self.tables.where_in(schema.datasets, "uuid", uuids)
        return {row[1]: dataset_of(row[4]).key for row in rows}

    def with_column(self, name: str, most: int | None = None) -> list[DatasetKey]:
        own = self.tables.at_revision(schema.columns).c
        query = sa.select(own.name_id).where(own.lower == name.lower()).limit(most)
        return list(dict.fromkeys(self.keys_of(self._connection.scalars(query).all()).values()))

    def links(self, key: DatasetKey) -> list[Link]:
        """The other names that were taken to mean this dataset."""
        members = self._members(key)[1:]
        self._learn_keys(members)
        return [Link(self._keys[member], self._links[member][1]) for member in members]

    def every_link(self) -> list[tuple[DatasetKey, Link]]:
        self._learn_keys({*self._links, *self._linked_to})
        return sorted(
            (self._keys[dataset], Link(self._keys[name], reason))
            for name, (dataset, reason) in self._links.items()
        )

    def goes_by(self, keys: Collection[DatasetKey]) -> dict[DatasetKey, DatasetKey]:
        """For those of these names that mean a dataset, its own key."""
        self._learn_ids(keys)
        numbers = {key: self._canonical(self._ids[key]) for key in keys if key in self._ids}
        self._learn_keys(numbers.values())
        table = self.tables.at_revision(schema.datasets)
        rows = self.tables.select_in(sa.select(table.c.name_id), table.c.name_id, numbers.values())
        live = {row[0] for row in rows}
        return {key: self._keys[number] for key, number in numbers.items() if number in live}

    def derivation_counts(self) -> dict[Derivation, int]:
        return self._memory.once("derivations", self._derivation_counts)

    def _derivation_counts(self) -> dict[Derivation, int]:
        columns = self.tables.at_revision(schema.columns)
        # To group them, SQLite would sort all columns.
        counts = (sa.func.count().filter(columns.c.derivation == str(each)) for each in Derivation)
        row = self._connection.execute(sa.select(*counts).where(sa.not_(columns.c.missing))).one()
        return dict(zip(Derivation, row, strict=True))

    def column_counts(self, keys: Collection[DatasetKey] | None = None) -> dict[DatasetKey, int]:
        own = self.tables.at_revision(schema.columns).c
        query = sa.select(own.name_id, sa.func.count()).where(sa.not_(own.missing))
        rows = self._selected(query.group_by(own.name_id), own.name_id, keys)
        self._learn_keys([number for number, _ in rows])
        return {self._key(number): count for number, count in rows}

    def column_tags(self) -> Mapping[DatasetKey, set[str]]:
        def gather() -> dict[DatasetKey, set[str]]:
            found: dict[DatasetKey, set[str]] = defaultdict(set)
            for row in self._annotated_columns():
                found[self._key(row[0])].update(column_of(row).tags)
            return dict(found)

        return self._memory.once("column tags", gather)

    def _annotated_columns(self) -> Sequence[Sequence[Any]]:
        own = self.tables.at_revision(schema.columns).c
        query = sa.select(*own[*schema.columns.fields]).where(own.details != "")
        rows = self.tables.select_in(query, own.name_id, self._flagged(Flag.ANNOTATED_COLUMN))
        return self._named(schema.columns, [row for row in rows if is_annotated(row[8])])

    def partial_count(self) -> int:
        datasets = self.tables.at_revision(schema.datasets)
        return self._connection.scalar(sa.select(sa.func.count()).where(datasets.c.partial)) or 0

    def count(self, what: Literal["datasets", "dataset_edges", "column_edges"]) -> int:
        table = self.tables.at_revision(getattr(schema, what))
        return self._connection.scalar(sa.select(sa.func.count()).select_from(table)) or 0
