"""A snapshot's edges, and the jobs, queries and problems that bear on its datasets."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from operator import attrgetter, itemgetter
from typing import Any, Literal

import sqlalchemy as sa

from lineal.model.edges import ColumnEdge, DatasetEdge, Learnt, Rejection
from lineal.model.jobs import Job, Use
from lineal.model.merging import conflict
from lineal.model.names import DatasetKey, OriginId
from lineal.model.problems import Problem
from lineal.model.queries import QUERIES_SOURCE, Touch, TouchRole, shape_key
from lineal.store import schema
from lineal.store.known_datasets import KnownDatasets

End = Literal["source", "target"]
_SERVED = sa.select(schema.served_touches)
_ANY_SERVED = _SERVED.limit(1)


class KnownEdges(KnownDatasets):
    def dataset_edges(
        self, end: End = "source", keys: Collection[DatasetKey] | None = None
    ) -> list[DatasetEdge]:
        """Those with one of these datasets at that end, or all."""
        return self._recalled(("links", end), keys, partial(self._dataset_edges, end), end)

    def _dataset_edges(self, end: End, keys: Collection[DatasetKey] | None) -> list[DatasetEdge]:
        rows = self._about(schema.dataset_edges, f"{end}_id", keys)
        edges = self._facts(schema.dataset_edges, rows, self._decode.dataset_edge)
        rejected = self._rejected
        return [
            e
            for e in edges
            if e.source != e.target and (e.source, "", e.target, "") not in rejected
        ]

    def column_edges(
        self, end: End = "source", keys: Collection[DatasetKey] | None = None
    ) -> list[ColumnEdge]:
        return self._column_edges(self._about(schema.column_edges, f"{end}_id", keys))

    def edges_of_columns(
        self, end: End, columns: Collection[tuple[DatasetKey, str]]
    ) -> list[ColumnEdge]:
        """The datasets are under the keys that they go by."""
        key_of = itemgetter(0, 1) if end == "source" else itemgetter(2, 3)
        fetch = partial(self._edges_of_columns, end)
        return self._memory.about(("edges", end), dict.fromkeys(columns), fetch, key_of)

    def _edges_of_columns(
        self, end: End, columns: list[tuple[DatasetKey, str]]
    ) -> list[ColumnEdge]:
        self._learn_ids({key for key, _ in columns})
        pairs = [(number, column) for key, column in columns for number in self._members(key)]
        fields = (f"{end}_id", f"{end}_column")
        return self._column_edges(self.tables.where_pair_in(schema.column_edges, fields, pairs))

    def _column_edges(self, rows: Sequence[Sequence[Any]]) -> list[ColumnEdge]:
        edges = self._facts(schema.column_edges, rows, self._decode.column_edge)
        if not (rejected := self._rejected):
            return edges
        return [
            edge
            for edge in edges
            if edge.learnt is Learnt.MANUAL
            or (edge[:4] not in rejected and (edge.source, "", edge.target, "") not in rejected)
        ]

    def rejections(self) -> list[Rejection]:
        def fetch() -> list[Rejection]:
            rows = self.tables.all(schema.rejections)
            return self._facts(schema.rejections, rows, self._decode.rejection)

        return list(self._memory.once("rejections", fetch))

    @cached_property
    def _rejected(self) -> set[tuple[DatasetKey, str, DatasetKey, str]]:
        return {rejection[:4] for rejection in self.rejections()}

    def problems(self, keys: Collection[DatasetKey] | None = None) -> list[Problem]:
        return self._recalled("problems", keys, self._problems, "dataset")

    def _problems(self, keys: Collection[DatasetKey] | None) -> list[Problem]:
        rows = self._about(schema.problems, "name_id", keys)
        datasets = self.partial_datasets() if keys is None else self.datasets(keys).values()
        conflicts = [conflict(each) for each in datasets if each.partial and each.rivals]
        return self._facts(schema.problems, rows, self._decode.problem) + conflicts

    def uses(self, keys: Collection[DatasetKey] | None = None) -> list[Use]:
        return self._recalled("uses", keys, self._uses, "dataset")

    def _uses(self, keys: Collection[DatasetKey] | None) -> list[Use]:
        return self._facts(schema.uses, self._about(schema.uses, "name_id", keys), self._decode.use)

    def touches(self, keys: Collection[DatasetKey] | None = None) -> list[Touch]:
        """What logged queries do with these datasets."""
        logged = self._recalled("touches", keys, self._touches, "dataset")
        return [*logged, *self.served_touches(keys)]

    def served_touches(self, keys: Collection[DatasetKey] | None = None) -> list[Touch]:
        """Of the queries that Lineal itself ran. They come without a revision."""
        if not self._has_served:
            return []
        return self._served(self._selected(_SERVED, schema.served_touches.c.name_id, keys))

    @cached_property
    def _has_served(self) -> bool:
        return self._connection.execute(_ANY_SERVED).first() is not None

    def _served(self, rows: Sequence[Sequence[Any]]) -> list[Touch]:
        keys = self.keys_of({row[2] for row in rows})
        return [
            Touch(keys[n], column, TouchRole(role), detail, OriginId(QUERIES_SOURCE, shape_key(s)))
            for s, _, n, column, role, detail in rows
        ]

    def _touches(self, keys: Collection[DatasetKey] | None) -> list[Touch]:
        rows = self._about(schema.touches, "name_id", keys)
        return self._facts(schema.touches, rows, self._decode.touch)

    def touches_by(self, shapes: Collection[int]) -> list[Touch]:
        origins = schema.origins
        query = sa.select(origins.c.id).where(origins.c.source == QUERIES_SOURCE)
        found = self.tables.select_in(query, origins.c.key, [shape_key(n) for n in shapes])
        rows = self.tables.where_in(schema.touches, "origin_id", [row[0] for row in found])
        served = self.tables.select_in(_SERVED, schema.served_touches.c.shape_id, shapes)
        return self._facts(schema.touches, rows, self._decode.touch) + self._served(served)

    def jobs(self, names: Collection[str] | None = None) -> list[Job]:
        if names is None:
            return self._jobs(None)
        return self._memory.about("jobs", names, self._jobs, attrgetter("name"))

    def jobs_of(self, origins: Collection[int]) -> list[Job]:
        rows = self.tables.where_in(schema.jobs, "origin_id", origins)
        return self._facts(schema.jobs, rows, self._decode.job)

    def writing(self, keys: Collection[DatasetKey]) -> tuple[list[Job], list[Use]]:
        """All the jobs and uses of the origins that have a job which writes one of these."""
        origins = {row[0] for row in self._about(schema.uses, "name_id", keys) if row[5]}
        rows = self.tables.where_in(schema.uses, "origin_id", origins)
        return self.jobs_of(origins), self._facts(schema.uses, rows, self._decode.use)

    def _jobs(self, names: Collection[str] | None) -> list[Job]:
        table, tables = schema.jobs, self.tables
        rows = tables.all(table) if names is None else tables.where_in(table, "name", names)
        return self._facts(table, rows, self._decode.job)
