"""A query's text without its values, and the columns that it reads."""

from collections.abc import Iterator
from functools import lru_cache

from lineal.model.facts import Facts, Question
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole, digest_number
from lineal.model.served import ServedTouch, storable
from lineal.model.virtual import NAMESPACE
from lineal.schemas import view
from lineal.schemas.view import SchemaView, Shape, ShapeColumn
from lineal.sources.history.parsed_shapes import RESULT
from lineal.sources.history.shape_facts import reads_in
from lineal.sql.inputs import Settings, Text
from lineal.sql.logged.literals import without_literals
from lineal.sql.ordering import words_in
from lineal.sql.resolve import resolve_logged
from lineal.virtual.plans import Plan

LONGEST_TEXT = 20_000
_REMEMBERED = 2_000
_SETTINGS = Settings("duckdb", NAMESPACE)
# By their ids: a relation's key, and its columns.
_Tables = tuple[tuple[str, DatasetKey, tuple[str, ...]], ...]


def text_of(sql: str, dialect: str = "duckdb") -> str:
    return storable("; ".join(without_literals(sql, dialect).statements)[:LONGEST_TEXT])


def touches_of(plan: Plan) -> tuple[ServedTouch, ...]:
    """Of the datasets that it names itself, as for any other query of a view."""
    words = words_in(plan.sql)
    tables = tuple((r.id, r.key, tuple(r.columns)) for r in plan.relations if r.id in words)
    # The pattern in COLUMNS('...') is a literal that chooses what is read.
    shape = plan.sql if "columns" in words else without_literals(plan.sql, "duckdb").statements
    slot = _slot(digest_number((shape, tables)))
    if not slot:
        slot.append(_touches(plan.sql, tables) if tables else ())
    return slot[0]


@lru_cache(maxsize=_REMEMBERED)
def _slot(shape: int) -> list[tuple[ServedTouch, ...]]:
    """Remembers by a digest, so that no query's values stay in memory."""
    return []


def _touches(sql: str, tables: _Tables) -> tuple[ServedTouch, ...]:
    """Where the resolver cannot tell, every column counts as read."""
    facts, keys = _resolved(sql, tables), {name: key for name, key, _ in tables}
    found = {
        ServedTouch(keys[each.dataset.leaf], each.column, each.role, text_of(each.detail))
        for each in reads_in(facts)
        if each.dataset.leaf in keys
    }
    is_unsure = any(each.partial for each in facts.datasets) or bool(facts.failures)
    unsure = set(keys.values()) - (set() if is_unsure else {each.dataset for each in found})
    return tuple(sorted({*found, *_whole(unsure)}))


def _whole(keys: set[DatasetKey]) -> Iterator[ServedTouch]:
    return (ServedTouch(key, column, TouchRole.READ) for key in keys for column in ("", ANY_COLUMN))


def _resolved(sql: str, tables: _Tables) -> Facts:
    shapes = {
        name: Shape(name, tuple(ShapeColumn(c.lower(), c) for c in columns), not columns, False)
        for name, _, columns in tables
    }

    def answer(question: Question) -> Shape | None:
        is_shape = question.topic in (view.SHAPE, view.SHAPE_ELSEWHERE)
        return shapes.get(question.name.rpartition(".")[2]) if is_shape else None

    return resolve_logged([Text("query", sql)], _SETTINGS, SchemaView(answer), RESULT)
