"""Which columns name a row, and which columns are known to hold the same values."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lineal.governance.erasure.edges import equated_by, joins_in
from lineal.governance.erasure.lineage import Lineage
from lineal.governance.erasure.statements import Statements
from lineal.model.datasets import Dataset
from lineal.model.edges import ColumnEdge, Subtype
from lineal.model.names import DatasetKey, OriginId, has_suffix, leaf_of
from lineal.model.queries import TouchRole
from lineal.sql.logic.copies import Copy, Equated
from lineal.sql.logic.notes import DeclaredKey
from lineal.store.differences import mentioning

LOGGED = "a join in a logged query"
_UNIQUE_TEST = re.compile(r"(source_)?unique(?!_combination)(_|$)")
_LAYER = re.compile(r"^(stg|raw|src|base|dim|fct|fact|tbl|[td])_|.*__|\.\w+$")

# By namespace and last part of the name.
_Near = dict[tuple[str, str], list[Dataset]]


class Tie(NamedTuple):
    """`how` ends the sentence "it is known from"."""

    equated: Equated
    how: str


class Ties:
    def __init__(self, lineage: Lineage, statements: Statements) -> None:
        self._lineage, self._statements, self._snapshot = lineage, statements, lineage.snapshot
        self.found: list[Tie] = []
        self.declared: list[DeclaredKey] = []
        self._unique: dict[DatasetKey, set[str]] = defaultdict(set)
        self._primary: dict[DatasetKey, tuple[str, ...]] = {}
        self._seen: set[object] = set()
        self._read_constraints()
        self.parents = {each.parent for each in self.declared if each.parent}

    def look_around(self, keys: Collection[DatasetKey]) -> None:
        """Adds the joins of all that reads these datasets."""
        new = sorted(set(keys) - self._seen)
        self._seen.update(new)
        lineage, now = self._lineage, self._snapshot.revision
        readers = {(origin, now) for _, origin, _ in self._snapshot.claims(new)}
        targets = {feed.target for key in new for feed in lineage.out[key]}
        lineage.load(targets)
        edges: dict[tuple[OriginId, int], list[ColumnEdge]] = defaultdict(list)
        for held in (each for key in sorted(targets) for each in lineage.edges_into[key]):
            if held.fact.origin:
                edges[held.fact.origin, held.last].append(held.fact)
        for reader in sorted(readers | edges.keys()):
            own = edges.get(reader, [])
            study = self._statements.study(*reader)
            if not study or reader not in self._seen:
                self._seen.add(reader)
                how = f"a join in {own[0].file if own and own[0].file else reader[0].key}"
                equated = study.equated if study else equated_by(joins_in(own))
                self.found += (Tie(each, how) for each in equated)
        self._read_logged(new)

    def is_unique(self, key: DatasetKey, column: str) -> bool:
        """As a constraint or a test says, also one on a plain copy such as a staging model."""
        if column in self._unique[key]:
            return True
        for target in {feed.target for feed in self._lineage.out[key]}:
            edges = [held.fact for held in self._lineage.edges_into[target]]
            is_plain = all(e.source == key and e.subtype is not Subtype.GROUP_BY for e in edges)
            copies = (e for e in edges if e.source_column == column and e.subtype == "IDENTITY")
            if is_plain and any(e.target_column in self._unique[target] for e in copies):
                return True
        return False

    def is_id(self, key: DatasetKey, column: str) -> bool:
        """Without a primary key, `id` and `order_id` name the rows of `orders`."""
        if self.is_unique(key, column):
            return True
        named = {f"{stem}{end}" for stem in stems(key) for end in ("_id", "id", "_key", "_sk")}
        return key not in self._primary and column.lower() in {"id", *named}

    def _read_constraints(self) -> None:
        snapshot, datasets = self._snapshot, self._snapshot.datasets()
        keyed = [
            k for k, d in datasets.items() if {"primary_key", "foreign_keys"} & {*d.attributes}
        ]
        datasets |= snapshot.datasets(keyed, columns=True)
        near: _Near = defaultdict(list)
        for key, dataset in sorted(datasets.items()):
            near[key.namespace, key.leaf].append(dataset)
        self.declared += (
            each for key in sorted(keyed) for each in _catalogued(datasets[key], near)
        )
        for origin in sorted(
            mentioning(snapshot, "references") | mentioning(snapshot, "primary key")
        ):
            definition = snapshot.definitions(*origin)[0]
            if definition.reader == "sql" and (
                study := self._statements.study(origin, snapshot.revision)
            ):
                self.declared += study.keys
        self._primary = {each.table: each.columns for each in self.declared if each.is_primary}
        for each in self.declared:
            self._note_constraint(each)
        self._read_tests()

    def _note_constraint(self, each: DeclaredKey) -> None:
        named = each.targets or self._primary.get(each.parent, ()) if each.parent else each.columns
        if len(named) == 1:
            self._unique[each.parent or each.table].add(named[0])
        for pair in zip(each.columns, named, strict=False) if each.parent else ():
            self._tie((each.table, pair[0]), (each.parent or each.table, pair[1]), "a foreign key")

    def _read_tests(self) -> None:
        tested: dict[tuple[OriginId | None, str], list[tuple[DatasetKey, str]]] = defaultdict(list)
        for use in self._snapshot.uses():
            if use.user == "test" and use.column:
                tested[use.origin, use.name].append((use.dataset, use.column))
        for (origin, name), columns in sorted(tested.items()):
            if _UNIQUE_TEST.match(name) and len(columns) == 1:
                self._unique[columns[0][0]].add(columns[0][1])
            elif len(columns) > 1 and origin and (ends := self._related(origin, columns)):
                self._unique[ends[1][0]].add(ends[1][1])
                self._tie(ends[0], ends[1], "a dbt relationships test")

    def _related(
        self, origin: OriginId, columns: list[tuple[DatasetKey, str]]
    ) -> list[tuple[DatasetKey, str]]:
        """The child and the parent of a test that has `to` and `field`, whatever its name."""
        content = self._snapshot.definitions(*origin)[0].content
        named = [
            (r["name"].replace('"', "").replace("`", ""), c) for r, c in content.get("tested", ())
        ]
        ends = [
            (key, column)
            for table, name in named
            for key, column in columns
            if key.leaf == table.rpartition(".")[2].lower() and column.lower() == name.lower()
        ]
        is_pair = len(named) == len(ends) == 2
        return (
            ends
            if is_pair and (named[0][0] != named[1][0] or "relationships" in origin.key)
            else []
        )

    def _read_logged(self, keys: Collection[DatasetKey]) -> None:
        joining = (t for t in self._snapshot.touches(keys) if t.role is TouchRole.JOIN and t.origin)
        shapes = {int(touch.origin.key, 16) for touch in joining if touch.origin}
        ran = {t.shape_id for t in self._snapshot.queries.tallies(shapes) if t.succeeded}
        joins: dict[OriginId | None, list[tuple[str, DatasetKey, str]]] = defaultdict(list)
        for touch in self._snapshot.touches_by(ran):
            if touch.role is TouchRole.JOIN:
                joins[touch.origin].append((touch.detail, touch.dataset, touch.column))
        equated = sorted({each[:2] for own in joins.values() for each in equated_by(own)})
        self.found += (Tie(Equated(*each), LOGGED) for each in equated)

    def _tie(self, one: tuple[DatasetKey, str], other: tuple[DatasetKey, str], how: str) -> None:
        self.found.append(Tie(Equated(Copy(0, *one), Copy(1, *other)), how))


def stems(key: DatasetKey) -> set[str]:
    """What one row of the table may be called."""
    is_path = "/" in key.name or key.name.lower().endswith((".csv", ".parquet", ".json"))
    name = _LAYER.sub("", key.name.rpartition("/")[2].lower() if is_path else key.leaf)
    return {name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)}


def _catalogued(dataset: Dataset, near: _Near) -> Iterator[DeclaredKey]:
    def keys(table: Dataset, names: Collection[str]) -> tuple[str, ...]:
        known = {column.name.lower(): column.key for column in table.columns}
        return tuple(known.get(name.lower(), name.lower()) for name in names)

    if primary := dataset.attributes.get("primary_key"):
        yield DeclaredKey(dataset.key, keys(dataset, primary), is_primary=True)
    for each in dataset.attributes.get("foreign_keys") or ():
        named = near[dataset.key.namespace, leaf_of(each["table"])]
        for parent in [other for other in named if has_suffix(other.name, each["table"])][:1]:
            columns, targets = keys(dataset, each["columns"]), keys(parent, each["references"])
            yield DeclaredKey(dataset.key, columns, parent.key, targets)
