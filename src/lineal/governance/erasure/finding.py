"""From a dataset's keys to a query that its system can run."""

import re
from typing import NamedTuple

from lineal.governance.erasure.keys import Key
from lineal.governance.erasure.queries import Operand, RowQuery, RowTest, quoted
from lineal.governance.erasure.search import Search
from lineal.graph.places import places_of
from lineal.model.datasets import Dataset
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, Folding
from lineal.sources.data.live import DataPlace
from lineal.sources.databases.shared.quoting import string
from lineal.sql.dialects import rules_for
from lineal.sql.logic.recipes import applied

_DATA_FILE = re.compile(r"\.(csv|tsv|parquet|json|jsonl|ndjson|xlsx)(\.(gz|zst))?$", re.IGNORECASE)
_ONE_DATABASE = ("postgres", "tsql", "redshift")
# Tables that all refer to each other have very many ways between them. Then only short ones count.
_DEPTHS = (12, 4, 2, 1)
_MOST_LOOKUPS = 60


class Finder(NamedTuple):
    """`through` are the datasets that it looks into. It is `shared` if it goes by an address."""

    query: RowQuery
    is_complete: bool
    through: frozenset[DatasetKey]
    is_shared: bool


class Finders:
    def __init__(self, search: Search) -> None:
        self._search, self._lineage = search, search.lineage
        self._places = places_of(self._lineage.snapshot, search.marks.keys())
        self.borrowed = self._of_twins()
        self._places |= self.borrowed
        self._lookups = 0

    def _of_twins(self) -> dict[DatasetKey, DataPlace]:
        """A script's `raw.orders` is looked for in the one scanned table that it may be."""
        twins = self._lineage.twins(self._search.marks.keys())
        live = places_of(self._lineage.snapshot, {key for own in twins.values() for key in own})
        return {
            key: live[own[0]]
            for key, own in twins.items()
            if len(own) == 1 and own[0] in live and key not in self._places
            if key.namespace == DEFAULT_NAMESPACE
        }

    def of(self, key: DatasetKey) -> Finder | None:
        for depth in _DEPTHS:
            self._lookups = 0
            found = self._of(key, frozenset(), depth)
            if self._lookups <= _MOST_LOOKUPS:
                break
        return found

    def _of(self, key: DatasetKey, outer: frozenset[DatasetKey], depth: int) -> Finder | None:
        self._lookups += 1
        if len(outer) > depth or self._lookups > _MOST_LOOKUPS:
            return None
        marks, query = self._search.marks.get(key), self._table(key)
        if marks is None or query is None:
            return None
        keys, is_complete = marks.tests(outer | {key})
        through, is_shared = set[DatasetKey](), False
        for each in keys:
            inner = each.lookup and self._of(each.lookup.dataset, outer | {key}, depth)
            if test := self._test(key, query, each, inner):
                query.tests.append(test)
            if test and inner and each.lookup:
                through |= {each.lookup.dataset, *inner.through}
                is_shared |= each.lookup.is_shared or inner.is_shared
            is_complete &= test is not None and (inner is None or inner.is_complete)
        is_complete &= key not in self._search.seeding.doubted
        return Finder(query, is_complete, frozenset(through), is_shared) if query.tests else None

    def key_names(self, key: DatasetKey) -> list[str]:
        """What to search by where no SQL can, as in a stream."""
        marks, lineage = self._search.marks.get(key), self._lineage
        tests = marks.tests(frozenset([key]))[0] if marks else []
        root = self._search.root, self._search.column
        return [
            f"{lineage.column(key, each.column).name} "
            f"{'is made from' if each.right else 'matches'} the subject's "
            + lineage.name(*(each.lookup[:2] if each.lookup else root))
            for each in tests
        ]

    def _test(
        self, key: DatasetKey, query: RowQuery, own: Key, inner: Finder | None
    ) -> RowTest | None:
        left = applied(own.left, query.dialect)
        right = applied(own.right, inner.query.dialect if inner else query.dialect)
        if left is None or right is None or (own.lookup and not inner):
            return None
        tested = Operand(*self._column(key, own.column, query.dialect), *left)
        if not (inner and own.lookup):
            kind = self._lineage.column(self._search.root, self._search.column).type
            return RowTest(tested, Operand("", kind, *right))
        far = own.lookup.dataset
        looked_up = Operand(*self._column(far, own.lookup.column, inner.query.dialect), *right)
        is_apart = (
            query.is_file or inner.query.is_file or _system(key, query) != _system(far, query)
        )
        return RowTest(tested, looked_up, inner.query, is_apart)

    def _column(self, key: DatasetKey, column: str, dialect: str) -> tuple[str, str]:
        own = self._lineage.column(key, column)
        return _as_stored(rules_for(dialect).columns, own.key, own.name), own.type

    def _table(self, key: DatasetKey) -> RowQuery | None:
        dataset, place = self._lineage.dataset(key), self._places.get(key)
        if dataset.kind == "file":
            path = _path(dataset, is_scanned=place is not None)
            return RowQuery(dataset.name, "duckdb", string(path), True, place) if path else None
        attributes = dataset.attributes
        is_sql = dataset.kind in ("table", "view", "") and dataset.platform != "mongodb"
        if not is_sql or attributes.get("materialized") == "ephemeral" or "dropped" in attributes:
            return None
        dialect = place.dialect if place else self._lineage.dialect(key)
        parts = place.parts if place else _parts(dataset, dialect)
        parts = parts[-2:] if dialect == "postgres" else parts
        return RowQuery(dataset.name, dialect, quoted(dialect, *parts), False, place)


def _system(key: DatasetKey, query: RowQuery) -> tuple[str, ...]:
    database = key.name.split(".")[:-2] if query.dialect in _ONE_DATABASE else ()
    return key.namespace, *database


def _path(dataset: Dataset, is_scanned: bool) -> str:
    """As DuckDB takes it."""
    name, namespace = dataset.name, dataset.key.namespace
    path = f"{namespace}/{name}" if "://" in namespace and "://" not in name else name
    if _DATA_FILE.search(path):
        return path
    return f"{path.rstrip('/')}/**/*.{dataset.attributes.get('format', '*')}" if is_scanned else ""


def _parts(dataset: Dataset, dialect: str) -> list[str]:
    keys, shown = dataset.key.name.split("."), dataset.name.split(".")
    names = zip(keys, shown if len(shown) == len(keys) else keys, strict=True)
    return [_as_stored(rules_for(dialect).tables, *each) for each in names]


def _as_stored(folding: Folding, key: str, name: str) -> str:
    """What a name must be in quotes, where its author may have written none."""
    return name if folding is Folding.INSENSITIVE else folding.key(key, quoted=True)
