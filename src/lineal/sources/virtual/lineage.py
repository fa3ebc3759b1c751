"""The facts of a virtual dataset: the resolver's edges, under the engine's names and types."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import structs

from lineal.model.datasets import Authority, Column, Dataset, Derivation, Standing
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge
from lineal.model.facts import Facts, Question
from lineal.model.names import DatasetKey
from lineal.model.problems import READ_FAILURES, Code, Problem
from lineal.model.virtual import NAMESPACE, Pin, VirtualDataset, pin_id
from lineal.schemas.view import SHAPE, SchemaView, Shape, ShapeColumn
from lineal.sql.inputs import Settings, Text
from lineal.sql.naming import FullName
from lineal.sql.resolve import resolve_query

_Shapes = Mapping[DatasetKey, Shape]
_MEND = "Change it with `lineal view replace`, or mend its source and scan again."


def view_facts(view: VirtualDataset, schemas: SchemaView) -> Facts:
    then = {pin.key: _saved_shape(pin) for pin in view.tables}
    found = {key: shape for key in then if (shape := _readable_shape(key, schemas))}
    now = then | found
    facts = _resolved(view, now, schemas.sessions)
    is_same = all(_names(then[key]) == _names(now[key]) for key in then)
    columns = _Columns(view, _result(view, facts if is_same else _resolved(view, then, None)))
    own = _own_claim(view, columns.of(_result(view, facts)))
    tables = _Tables(view, now)
    has_gap = any(column.derivation is Derivation.UNRESOLVED for column in own.columns)
    return Facts(
        datasets=[own, *tables.claims(facts)],
        dataset_edges=[*tables.links(facts, has_gap)],
        column_edges=[*tables.edges(facts, columns.keys)],
        problems=[
            *(_own_problem(view, each) for each in facts.problems),
            *(_lost(view, then[key].name) for key in then if key not in found),
        ],
    )


def _saved_shape(pin: Pin) -> Shape:
    columns = tuple(ShapeColumn(name.lower(), name) for name in pin.columns)
    return Shape(pin.name, columns, not columns, False)


def _readable_shape(key: DatasetKey, schemas: SchemaView) -> Shape | None:
    """Code may still describe a table that its database has lost."""
    return schemas.shape(key) if key.namespace == NAMESPACE or schemas.live(key) else None


def _names(shape: Shape) -> list[str]:
    return [column.name for column in shape.columns]


def _resolved(view: VirtualDataset, shapes: _Shapes, sessions: list[Any] | None) -> Facts:
    def answer(question: Question) -> Shape | None:
        shape = shapes.get(DatasetKey(*question[1:])) if question.topic == SHAPE else None
        return shape and shape._replace(columns=tuple(_folded(shape).values()))

    pins = {pin_id(number): FullName(pin.key, pin.name) for number, pin in enumerate(view.tables)}
    text, target = Text("", view.pinned_sql), FullName(view.key, view.name)
    return resolve_query(text, Settings("duckdb"), SchemaView(answer, sessions), target, pins)


def _folded(shape: Shape) -> dict[str, ShapeColumn]:
    """By their own keys, as DuckDB sees them: in any case, and numbered where only case differs."""
    seen: dict[str, ShapeColumn] = {}
    taken: set[str] = set()
    for column in shape.columns:
        name, number = column.name, 0
        while name.lower() in taken:
            name = f"{column.name}_{(number := number + 1)}"
        taken.add(name.lower())
        seen[column.key] = ShapeColumn(name.lower(), name, column.type)
    return seen


def _result(view: VirtualDataset, facts: Facts) -> list[Column]:
    columns = (column for each in facts.datasets if each.key == view.key for column in each.columns)
    return [column for column in columns if column.standing is Standing.DECLARED]


class _Columns:
    """Pairs what the resolver and the engine made of the same tables, when it was saved.

    They name an expression without an alias differently, and only the engine can tell the columns
    of a PIVOT.
    """

    def __init__(self, view: VirtualDataset, resolved: list[Column]) -> None:
        self._saved = {each.name.lower(): each for each in view.columns}
        spare = [column.key for column in resolved if column.key not in self._saved]
        unclaimed = [key for key in self._saved if all(key != each.key for each in resolved)]
        is_paired = len(spare) == len(unclaimed)
        # The engine's key for each that differs, or None where the engine has no such column.
        self.keys = dict(zip(spare, unclaimed, strict=True)) if is_paired else dict.fromkeys(spare)
        self._unresolved = [] if is_paired else unclaimed

    def of(self, resolved: list[Column]) -> tuple[Column, ...]:
        found = {key: c for c in resolved if (key := self.keys.get(c.key, c.key))}
        for key in self._unresolved:
            found.setdefault(key, Column(key, key, derivation=Derivation.UNRESOLVED))
        order = self._saved if self._saved.keys() == found.keys() else found
        return tuple(self._as_saved(key, found[key]) for key in order)

    def _as_saved(self, key: str, column: Column) -> Column:
        saved = self._saved.get(key, column)
        return structs.replace(column, key=key, name=saved.name, type=saved.type)


def _own_claim(view: VirtualDataset, columns: tuple[Column, ...]) -> Dataset:
    return Dataset(
        *(view.key, view.name, "view", Authority.CODE, NAMESPACE, columns),
        open=False,
        derived=True,
        aliases=(f"{NAMESPACE}.{view.name}",),
        description=view.description,
    )


class _Tables:
    """Gives what is said of the pinned tables their own column keys and their written names."""

    def __init__(self, view: VirtualDataset, shapes: _Shapes) -> None:
        self._view = view
        self._names = {pin.key: pin.name for pin in view.tables}
        self._keys = {
            (key, folded.key): own
            for key, shape in shapes.items()
            for own, folded in _folded(shape).items()
        }

    def claims(self, facts: Facts) -> Iterator[Dataset]:
        said = {each.key: each.columns for each in facts.datasets}
        for key, name in self._names.items():
            used = (c for c in said.get(key, ()) if c.standing is Standing.USED)
            own = (structs.replace(c, key=self._keys.get((key, c.key), c.key)) for c in used)
            yield Dataset(key, name, columns=tuple(own))

    def links(self, facts: Facts, has_gap: bool) -> Iterator[DatasetEdge]:
        said = {edge.source: edge for edge in facts.dataset_edges}
        for key in self._names:
            edge = said.get(key) or DatasetEdge(key, self._view.key, line=1)
            yield edge._replace(coverage=Coverage.UNKNOWN) if has_gap else edge

    def edges(self, facts: Facts, keys: Mapping[str, str | None]) -> Iterator[ColumnEdge]:
        for edge in facts.column_edges:
            target = keys.get(edge.target_column, edge.target_column)
            if edge.source in self._names and target is not None:
                yield edge._replace(
                    source_column=self._keys.get(edge[:2], edge.source_column),
                    target_column=target,
                    expression=_as_written(self._view, edge.expression),
                    steps=tuple(
                        step._replace(expression=_as_written(self._view, step.expression))
                        for step in edge.steps
                    ),
                )


def _as_written(view: VirtualDataset, text: str) -> str:
    for number, pin in enumerate(view.tables if "_pin" in text else ()):
        name = ".".join(pin.parts).replace("\\", r"\\")
        text = re.sub(rf'\b{pin_id(number)}\b( AS "{re.escape(pin.parts[-1])}")?', name, text)
    return text


def _own_problem(view: VirtualDataset, problem: Problem) -> Problem:
    """The engine took the text, so a failure to parse it must not keep an earlier one's edges."""
    problem = problem._replace(dataset=view.key, message=_as_written(view, problem.message))
    if problem.code in READ_FAILURES:
        hint = "It runs, but its columns are not traced. Add their edges with `lineal link`."
        return problem._replace(code=Code.UNSUPPORTED, hint=hint)
    return problem._replace(hint=_MEND) if problem.code is Code.UNKNOWN_COLUMN else problem


def _lost(view: VirtualDataset, name: str) -> Problem:
    message = f"{view.name} reads {name}, which is no longer there."
    return Problem(Code.UNKNOWN_TABLE, message, _MEND, dataset=view.key)
