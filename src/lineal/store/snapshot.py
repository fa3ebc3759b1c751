"""One consistent state of a space's graph. Linked names appear as the one dataset that they are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import cached_property, partial
from operator import attrgetter, itemgetter
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
import sqlalchemy as sa
from msgspec import structs

from lineal.model.datasets import Column, Dataset, Derivation, NodeType
from lineal.model.edges import ColumnEdge, DatasetEdge, Learnt, Rejection
from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.jobs import Job, Use
from lineal.model.merging import conflict
from lineal.model.names import DatasetKey, OriginId
from lineal.model.namespaces import NamespaceRule
from lineal.model.problems import Problem
from lineal.model.queries import QUERIES_SOURCE, Size, Touch, TouchRole, shape_key
from lineal.model.sources import Source
from lineal.store import schema
from lineal.store.backends import Backend
from lineal.store.lookups import Lookups
from lineal.store.memory import Memory
from lineal.store.past_logs import Fold, PastQueryLog, PastRunLog
from lineal.store.query_log import QueryLog
from lineal.store.rows import column_of, dataset_of
from lineal.store.run_log import RunLog
from lineal.store.tables import Tables

End = Literal["source", "target"]
_Columns = list[tuple[DatasetKey, Column]]
_Derived = TypeVar("_Derived")
_LATEST = sa.select(*schema.revisions.c["id", "learnt_at"]).order_by(sa.desc("id")).limit(1)
_SERVED = sa.select(schema.served_touches)
_ANY_SERVED = _SERVED.limit(1)


class Link(NamedTuple):
    name: DatasetKey
    reason: str


class Revision(NamedTuple):
    number: int
    learnt_at: datetime
    happened_at: datetime | None
    actor: str
    summary: str


class Snapshot(Lookups):
    def __init__(
        self,
        backend: Backend,
        connection: sa.Connection,
        revision: int | None = None,
        recall: Callable[[object], Memory] = Memory,
    ) -> None:
        """`recall` gives what earlier readers of a state have read."""
        self._connection = connection
        latest, learnt = connection.execute(_LATEST).first() or (0, None)
        if revision is not None and not 0 <= revision <= latest:
            raise LinealError(f"There is no revision {revision}.", f"The latest is {latest}.")
        self.revision: int = latest if revision is None else revision
        self.is_past = is_past = self.revision != latest
        # The time tells apart two stores that were made in one place.
        memory = Memory() if is_past else recall((latest, learnt))
        super().__init__(Tables(backend, connection, revision if is_past else None), memory)
        self.log = RunLog(self.tables)
        self.queries = QueryLog(self.tables)
        self.moment: int | None = None

    def at(self, revision: int) -> "Snapshot":
        """The same space at another revision, for as long as this snapshot is open."""
        return Snapshot(self.tables.backend, self._connection, revision)

    def at_moment(self, revision: int, moment: int, fold: Fold) -> "Snapshot":
        """Likewise, with only the runs and queries up to a moment, in microseconds."""
        other = self.at(revision)
        other.moment, other.log = moment, PastRunLog(other.tables, moment, fold)
        other.queries = PastQueryLog(other.tables, moment)
        return other

    def revision_at(self, time: datetime) -> int:
        """The one that was current then, or 0 before the first."""
        own = schema.revisions.c
        query = sa.select(own.id).where(own.learnt_at <= time.astimezone(UTC))
        found = self._connection.scalar(query.order_by(own.learnt_at.desc()).limit(1))
        return min(found or 0, self.revision)

    def revision_record(self, number: int) -> Revision:
        query = sa.select(schema.revisions).where(schema.revisions.c.id == number)
        return _revision(*self._connection.execute(query).one())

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

    def spellings(self, leaf: str) -> dict[DatasetKey, list[str]]:
        """The datasets that have a name or dbt name with this last part, and those names."""
        found: dict[DatasetKey, list[str]] = defaultdict(list)
        for number, _, spelling in self._named(
            schema.labels, self.tables.where_in(schema.labels, "leaf", [leaf])
        ):
            found[self._key(number)].append(spelling)
        return found

    def every_spelling(self) -> list[str]:
        return [row[2] for row in self.tables.all(schema.labels)]

    def with_uuid(self, uuid: str) -> list[DatasetKey]:
        """An id from before a merge still finds its dataset."""
        rows = self.tables.where_in(schema.datasets, "uuid", [uuid])
        return [dataset_of(row[4]).key for row in rows] or [
            key for key, link in self.every_link() if link.name.uuid == uuid
        ]

    def with_column(self, name: str) -> list[DatasetKey]:
        rows = self._named(
            schema.columns, self.tables.where_in(schema.columns, "lower", [name.lower()])
        )
        return list(dict.fromkeys(self._key(row[0]) for row in rows))

    def search(
        self, words: Sequence[str]
    ) -> tuple[list[DatasetKey], list[tuple[DatasetKey, Column]]]:
        """Datasets that have every word; columns that have them with their dataset's name."""
        datasets, columns = map(self.tables.at_revision, (schema.datasets, schema.columns))
        in_dataset = [datasets.c.search.contains(word, autoescape=True) for word in words]
        own = columns.c.lower + " " + columns.c.search
        full = sa.func.lower(datasets.c.name) + "." + own
        query = (
            sa.select(*columns.c[*schema.columns.fields])
            .join(datasets, datasets.c.name_id == columns.c.name_id)
            .where(sa.not_(columns.c.missing))
            .where(
                sa.or_(*(own.contains(word.rpartition(".")[2], autoescape=True) for word in words))
            )
            .where(*(full.contains(word, autoescape=True) for word in words))
        )
        hits = self._named(schema.columns, self._connection.execute(query).all())
        bodies = self._connection.scalars(sa.select(datasets.c.body).where(*in_dataset))
        return [dataset_of(body).key for body in bodies], [
            (self._key(r[0]), column_of(r)) for r in hits
        ]

    def derivation_counts(self) -> dict[Derivation, int]:
        columns = self.tables.at_revision(schema.columns)
        query = sa.select(columns.c.derivation, sa.func.count()).where(sa.not_(columns.c.missing))
        counts = dict(self._connection.execute(query.group_by(columns.c.derivation)).all())
        return {derivation: counts.get(derivation, 0) for derivation in Derivation}

    def column_counts(self) -> dict[DatasetKey, int]:
        columns = self.tables.at_revision(schema.columns)
        query = sa.select(columns.c.name_id, sa.func.count()).where(sa.not_(columns.c.missing))
        counts = dict(self._connection.execute(query.group_by(columns.c.name_id)).all())
        self._learn_keys(counts)
        return {self._key(number): count for number, count in counts.items()}

    def column_tags(self) -> dict[DatasetKey, set[str]]:
        columns = self.tables.at_revision(schema.columns)
        query = sa.select(*columns.c[*schema.columns.fields]).where(columns.c.details != "")
        found: dict[DatasetKey, set[str]] = defaultdict(set)
        for row in self._named(schema.columns, self._connection.execute(query).all()):
            found[self._key(row[0])].update(column_of(row).tags)
        return found

    def annotated(self) -> tuple[list[Dataset], _Columns]:
        """The datasets and columns that may have tags, or attributes that speak of tags."""
        return self._memory.once("annotated", self._annotated)[:2]

    def annotated_but_missing(self) -> _Columns:
        """Such columns that their table's definition lacks, whether or not anything reads them."""
        return self._memory.once("annotated", self._annotated)[2]

    def _annotated(self) -> tuple[list[Dataset], _Columns, _Columns]:
        datasets, columns = map(self.tables.at_revision, (schema.datasets, schema.columns))
        hints = ('"tag', '"classification"', '"meta"')
        bodies = sa.select(datasets.c.body).where(sa.or_(*map(datasets.c.body.contains, hints)))
        details = columns.c.details
        noted = sa.select(*columns.c[*schema.columns.fields]).where(
            details != "", sa.not_(details.endswith(",[],{}]"))
        )
        rows = self._named(schema.columns, self._connection.execute(noted).all())
        found = [(self._key(row[0]), column_of(row), row[7]) for row in rows]
        # A column that its table has lost, and that nothing reads, lives on in an edit alone.
        missing = [(key, column) for key, column, is_missing in found if is_missing]
        lost = {(key, column.key) for key, column in missing}
        lost -= {edge[:2] for edge in self.edges_of_columns("source", lost)}
        kept = [(key, column) for key, column, _ in found if (key, column.key) not in lost]
        return [*map(dataset_of, self._connection.scalars(bodies))], kept, missing

    def remembered(self, topic: str, work: Callable[[], _Derived]) -> _Derived:
        """Something derived from this revision alone, worked out once for all its readers."""
        return self._memory.once(topic, work)

    def sources_by_dataset(self) -> dict[DatasetKey, set[str]]:
        claims, origins = self.tables.at_revision(schema.claims), schema.origins
        query = sa.select(claims.c.name_id, origins.c.source).distinct()
        rows = self._connection.execute(
            query.join(origins, origins.c.id == claims.c.origin_id)
        ).all()
        self._learn_keys({self._canonical(number) for number, _ in rows})
        found: dict[DatasetKey, set[str]] = defaultdict(set)
        for number, source in rows:
            found[self._key(number)].add(source)
        return found

    def partial_count(self) -> int:
        datasets = self.tables.at_revision(schema.datasets)
        return self._connection.scalar(sa.select(sa.func.count()).where(datasets.c.partial)) or 0

    def count(self, what: Literal["datasets", "dataset_edges", "column_edges"]) -> int:
        table = self.tables.at_revision(getattr(schema, what))
        return self._connection.scalar(sa.select(sa.func.count()).select_from(table)) or 0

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
        return self._facts(
            schema.rejections, self.tables.all(schema.rejections), self._decode.rejection
        )

    def problems(self, keys: Collection[DatasetKey] | None = None) -> list[Problem]:
        return self._recalled("problems", keys, self._problems, "dataset")

    def _problems(self, keys: Collection[DatasetKey] | None) -> list[Problem]:
        rows = self._about(schema.problems, "name_id", keys)
        table = self.tables.at_revision(schema.datasets)
        query = sa.select(table.c.body).where(table.c.partial, table.c.body.contains('"rivals":'))
        disputed = [dataset_of(body) for body in self._connection.scalars(query)]
        conflicts = [conflict(d) for d in disputed if d.rivals and (keys is None or d.key in keys)]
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
        if keys is None:
            return self._served(self._connection.execute(_SERVED).all())
        ids = {number for key in self.ids_of(keys) for number in self._members(key)}
        return self._served(self.tables.select_in(_SERVED, schema.served_touches.c.name_id, ids))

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

    def sizes(self, keys: Collection[DatasetKey] | None = None) -> dict[DatasetKey, Size]:
        names = keys and {*keys, *(link.name for key in keys for link in self.links(key))}
        found = self.queries.sizes(names)
        known = self.goes_by([size.dataset for size in found])
        return {known[size.dataset]: size for size in found if size.dataset in known}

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

    def _jobs(self, names: Collection[str] | None) -> list[Job]:
        table, tables = schema.jobs, self.tables
        rows = tables.all(table) if names is None else tables.where_in(table, "name", names)
        return self._facts(table, rows, self._decode.job)

    def node_types(self) -> dict[str, NodeType]:
        rows = self._named(schema.node_types, self.tables.all(schema.node_types))
        rows = sorted(rows, key=lambda row: self._origins[row[0]], reverse=True)
        return {row[1]: self._decode.node_type(row) for row in rows}

    def claims(
        self, keys: Collection[DatasetKey] | None = None
    ) -> list[tuple[DatasetKey, OriginId, Dataset]]:
        """What each origin says of these datasets."""
        rows = self._named(schema.claims, self._about(schema.claims, "name_id", keys))
        found = [
            (self._key(name), self._origins[origin], dataset_of(body))
            for origin, name, body in rows
        ]
        return sorted(found, key=lambda claim: claim[:2])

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

    def namespace_rules(self) -> dict[str, NamespaceRule]:
        rows = self._named(schema.namespace_rules, self.tables.all(schema.namespace_rules))
        rows = sorted(rows, key=lambda row: self._origins[row[0]], reverse=True)
        return {row[1]: NamespaceRule(*row[1:]) for row in rows}

    def revisions(self, limit: int, offset: int) -> list[Revision]:
        """Newest first. A limit of 0 is all."""
        table = schema.revisions
        query = sa.select(table).where(table.c.id <= self.revision).order_by(table.c.id.desc())
        rows = self._connection.execute(query.limit(limit or None).offset(offset))
        return [_revision(*row) for row in rows]

    def sources(self) -> dict[str, Source]:
        table = self.tables.at_revision(schema.source_states) if self.is_past else schema.sources
        rows = self._connection.execute(sa.select(table.c.name, table.c.body))
        return {name: msgspec.json.decode(body, type=Source) for name, body in rows}

    def named_by(self, sources: Collection[str]) -> int:
        """How many datasets these sources know of."""
        claims, origins = self.tables.at_revision(schema.claims), schema.origins
        query = sa.select(sa.func.count(claims.c.name_id.distinct()))
        own = sa.select(origins.c.id).where(origins.c.source.in_(sources))
        return self._connection.scalar(query.where(claims.c.origin_id.in_(own))) or 0

    def origin_keys(self) -> dict[str, set[str]]:
        """The origins that each source has."""
        origins = schema.origins
        live = self.tables.at_revision(schema.definitions) if self.is_past else schema.resolutions
        query = sa.select(*origins.c["source", "key"]).join(live, live.c.origin_id == origins.c.id)
        keys: dict[str, set[str]] = {}
        for source, key in self._connection.execute(query).all():
            keys.setdefault(source, set()).add(key)
        return keys

    def definitions(self, source: str, key: str | None = None) -> list[Definition]:
        origins = sa.select(schema.origins.c.id).where(schema.origins.c.source == source)
        origins = origins if key is None else origins.where(schema.origins.c.key == key)
        table = self.tables.at_revision(schema.definitions)
        query = sa.select(table.c.body).where(table.c.origin_id.in_(origins))
        return [msgspec.json.decode(b, type=Definition) for b in self._connection.scalars(query)]

    def definitions_ending(self, ending: str) -> list[Definition]:
        """Of all sources, by the end of their keys."""
        own = sa.select(schema.origins.c.id).where(schema.origins.c.key.endswith(ending))
        table = self.tables.at_revision(schema.definitions)
        bodies = self._connection.scalars(sa.select(table.c.body).where(table.c.origin_id.in_(own)))
        found = (msgspec.json.decode(body, type=Definition) for body in bodies)
        return sorted(found, key=attrgetter("key"))

    @cached_property
    def _rejected(self) -> set[tuple[DatasetKey, str, DatasetKey, str]]:
        return {rejection[:4] for rejection in self.rejections()}


def _revision(number: int, learnt: datetime, happened: datetime | None, *rest: str) -> Revision:
    return Revision(number, _in_utc(learnt), happened and _in_utc(happened), *rest)


def _in_utc(time: datetime) -> datetime:
    """SQLite keeps no zone."""
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
