"""The lineage of a piece of SQL among a space's datasets. Nothing is stored."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from lineal.graph.document import Graph, standalone_document
from lineal.graph.lookup import suggestions
from lineal.model.datasets import Dataset, Standing
from lineal.model.errors import LinealError
from lineal.model.facts import Question
from lineal.model.names import DatasetKey, best_matches, has_suffix
from lineal.schemas import view
from lineal.sql.dialects import rules_for
from lineal.sql.inputs import Settings, Text
from lineal.sql.resolve import resolve_script
from lineal.store.snapshot import Snapshot

_LONGEST, _MOST_SUGGESTED = 200_000, 10
_IN_SQL = ("table", "view", "stream", "file", "function")


@dataclass(slots=True)
class SqlTable:
    """A table that the SQL reads. Without an `id` it is none of the space's, or one of several."""

    name: str
    id: str | None
    candidates: list[str]


@dataclass(slots=True)
class SqlLineage:
    dialect: str
    reads: list[SqlTable]
    graph: Graph


def sql_lineage(snapshot: Snapshot, sql: str, *, dialect: str | None = None) -> SqlLineage:
    """A table may be named by any unique ending. The default dialect is the space's commonest."""
    if not sql.strip() or len(sql) > _LONGEST:
        raise LinealError(f"The SQL must have 1 to {_LONGEST:,} characters.", "Send one query.")
    rules = rules_for(dialect or _usual_dialect(snapshot))
    meant = cache(lambda key: _meant(snapshot, key))

    def answer(question: Question) -> view.Shape | None:
        is_shape = question.topic in (view.SHAPE, view.SHAPE_ELSEWHERE)
        found = meant(DatasetKey(question.namespace, question.name)) if is_shape else []
        return _shape(found[0]) if len(found) == 1 else None

    text = Text("query.sql", sql.removeprefix("\ufeff").replace("\r\n", "\n"))
    facts = resolve_script([text], Settings(rules.name), view.SchemaView(answer), "query")
    made = {each.key for each in facts.datasets if each.authority}
    names, reads = {each.key: each.name for each in facts.datasets}, dict[str, SqlTable]()
    for key in sorted({edge.source for edge in facts.dataset_edges} - made):
        found = meant(key)
        others = [f"{d.name} in {d.key.namespace}" for d in found] if found[1:] else []
        if not found and len(reads) < _MOST_SUGGESTED:
            others = suggestions(snapshot, key.name)
        reads[names[key]] = SqlTable(
            names[key], found[0].key.uuid if len(found) == 1 else None, others
        )
    graph = standalone_document([], [facts], steps=False)
    return SqlLineage(rules.name or "generic", list(reads.values()), graph)


def _usual_dialect(snapshot: Snapshot) -> str:
    platforms = Counter(each.platform for each in snapshot.datasets().values() if each.platform)
    for platform in sorted(platforms, key=lambda each: (-platforms[each], each)):
        with suppress(LinealError):
            return rules_for(platform).name
    return ""


def _meant(snapshot: Snapshot, key: DatasetKey) -> list[Dataset]:
    """A database knows no dbt names, so those come last, after names that the space has in part."""
    spellings = snapshot.spellings(key.leaf)
    known = snapshot.datasets(spellings, columns=True)
    tables = {
        own: dataset
        for own, dataset in known.items()
        if dataset.kind in _IN_SQL and not dataset.attributes.get("dropped")
    }
    keys = (
        best_matches(key.name, {own: [dataset.name] for own, dataset in tables.items()})
        or [own for own, d in tables.items() if "." in d.name and has_suffix(key.name, d.name)]
        or best_matches(key.name, {own: spellings[own] for own in tables})
    )
    return [tables[own] for own in sorted(keys)]


def _shape(dataset: Dataset) -> view.Shape:
    columns = [c for c in dataset.columns if dataset.open or c.standing is Standing.DECLARED]
    shown = tuple(view.ShapeColumn(each.key, each.name, each.type) for each in columns)
    return view.Shape(dataset.name, shown, dataset.open, dataset.derived)
