"""Plans a dataset down to stored rows, through virtual datasets and the SQL of scanned views."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from lineal.model.datasets import Dataset
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.sql.virtual.guard import checked
from lineal.store.snapshot import Snapshot
from lineal.virtual.plans import Relation
from lineal.virtual.rows.texts import meant_by, query_of
from lineal.virtual.views.naming import table_named
from lineal.virtual.views.planning import MOST_NESTED, plan_dataset
from lineal.virtual.views.stored import virtual_datasets

_FILTER = "SELECT 1 WHERE "


@dataclass(slots=True)
class Derivation:
    """`relations` are in order. `stored` has, by id, the real rows of those with translated SQL."""

    top: Relation
    condition: str
    relations: list[Relation]
    stored: dict[str, Relation]
    notes: list[str] = field(default_factory=list)


def derivation(
    snapshot: Snapshot,
    top: DatasetKey,
    condition: str,
    *,
    through: Collection[DatasetKey] = (),
    start: DatasetKey | None = None,
) -> Derivation:
    """It opens views, and the tables that are the top or `through`, but not `start`."""
    deriver = _Deriver(snapshot, {top, *through}, start)
    relation = deriver.relation(top)
    renamed = deriver.condition(condition)
    relations = list(deriver.planned.values())
    return Derivation(relation, renamed, relations, deriver.stored, deriver.notes)


class _Deriver:
    def __init__(
        self, snapshot: Snapshot, opened: Collection[DatasetKey], start: DatasetKey | None
    ) -> None:
        self._snapshot, self._opened, self._start = snapshot, opened, start
        self._within: list[DatasetKey] = []
        self.planned: dict[DatasetKey, Relation] = {}
        self.stored: dict[str, Relation] = {}
        self.notes: list[str] = []

    def condition(self, text: str) -> str:
        if not text.strip():
            raise LinealError("The condition is empty.", 'Use --where "id = 7", or "true" for all.')
        query = checked(f"{_FILTER}({text}\n)")
        # Text that closes one of these two brackets cannot close the other too.
        checked(f"{_FILTER}[{text}\n]")
        keys = {parts: table_named(self._snapshot, parts) for parts in query.tables}
        ids = {parts: self.relation(key).id for parts, key in keys.items()}
        return query.renamed(ids).removeprefix(_FILTER)

    def relation(self, key: DatasetKey) -> Relation:
        views = virtual_datasets(self._snapshot)
        key = key if key in views else self._snapshot.goes_by([key]).get(key, key)
        if key in self._within or len(self._within) > MOST_NESTED:
            name = self._within[-1].name
            raise LinealError(f"{name} reads itself, or nests more than {MOST_NESTED} views.")
        if key not in self.planned:
            self._within.append(key)
            try:
                self._plan(key)
            finally:
                self._within.pop()
        return self.planned[key]

    def _plan(self, key: DatasetKey) -> None:
        dataset = self._snapshot.datasets([key], columns=True).get(key)
        if view := virtual_datasets(self._snapshot).get(key):
            if len(self._within) == 1:
                plan_dataset(self._snapshot, key)
            ids = {pin.parts: self.relation(pin.key).id for pin in view.tables}
            self._add(Relation("", view.name, *key, [], sql=checked(view.sql).renamed(ids)))
            return
        real = self._real(key)
        is_made = key in self._opened or (dataset is not None and dataset.kind == "view")
        is_open = isinstance(real, LinealError) or (is_made and key != self._start)
        if dataset and is_open and (sql := self._sql(dataset, real)):
            made = self._add(Relation("", dataset.name, *key, [], sql=sql))
            if isinstance(real, Relation):
                self.stored[made.id] = replace(real, id=f"{made.id}_stored")
        elif isinstance(real, LinealError):
            raise real
        else:
            self._add(real)

    def _real(self, key: DatasetKey) -> Relation | LinealError:
        try:
            return plan_dataset(self._snapshot, key).relations[-1]
        except LinealError as error:
            return error

    def _sql(self, dataset: Dataset, real: Relation | LinealError) -> str | None:
        try:
            if (sql := query_of(self._snapshot, dataset)) is None:
                return None
            query = checked(sql)
            keys = {parts: meant_by(self._snapshot, dataset.key, parts) for parts in query.tables}
            return query.renamed({parts: self.relation(key).id for parts, key in keys.items()})
        except LinealError as error:
            if len(self._within) == 1 or isinstance(real, LinealError):
                raise untraceable(dataset.name, error) from None
            self.notes.append(stopped_at(dataset.name, error.message))
            return None

    def _add(self, relation: Relation) -> Relation:
        self.planned[relation.key] = replace(relation, id=f"lineal_r{len(self.planned)}")
        return self.planned[relation.key]


def untraceable(name: str, error: LinealError) -> LinealError:
    hint = error.hint or "Write its query for DuckDB with `lineal view create`, and trace that."
    return LinealError(f"The rows of {name} cannot be traced. {error.message}", hint)


def stopped_at(name: str, cause: str) -> str:
    return f"Tracing stops at {name}. {cause}"
