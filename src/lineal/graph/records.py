"""The parts that answers share, under the names that people see."""

from collections.abc import Mapping
from dataclasses import dataclass

from lineal.model.datasets import Column, Dataset
from lineal.model.edges import DIRECT_SUBTYPES, ColumnEdge, DatasetEdge, Via
from lineal.model.names import DatasetKey, OriginId, json_path, nested_name
from lineal.model.problems import Problem
from lineal.model.sources import Source


@dataclass(slots=True)
class StepRecord:
    name: str
    expression: str
    line: int


@dataclass(slots=True)
class EdgeRecord:
    """A null `target_column` is the whole dataset; with no columns at all, it is table lineage.

    `file` is a path from the project's root. `source_path` and `target_path` are JSON keys.
    """

    source: str
    source_column: str | None
    target: str
    target_column: str | None
    type: str | None
    subtype: str | None
    expression: str | None
    file: str | None
    line: int | None
    column: int | None
    learnt: str
    reveals: str | None = None
    named: bool | None = None
    source_path: str | None = None
    target_path: str | None = None
    origin: str | None = None
    job: str | None = None
    reason: str | None = None
    steps: list[StepRecord] | None = None


@dataclass(slots=True)
class TableRecord:
    """`columns` is traced, no-columns (as under a count) or unknown."""

    source: str
    target: str
    effect: str
    columns: str
    learnt: str
    file: str | None
    line: int | None
    origin: str | None
    job: str | None
    reason: str | None


@dataclass(slots=True)
class ProblemRecord:
    code: str
    message: str
    hint: str
    file: str | None
    line: int | None
    column: int | None
    dataset: str | None
    source: str | None


@dataclass(slots=True)
class ColumnRecord:
    """`lineage` is source, derived, constant or unresolved."""

    name: str
    type: str | None
    lineage: str
    description: str | None
    tags: list[str]
    attributes: dict[str, object]


def column_record(column: Column) -> ColumnRecord:
    return ColumnRecord(
        column.name,
        column.type or None,
        column.derivation.value,
        column.description or None,
        list(column.tags),
        column.attributes,
    )


class Namer:
    """Turns facts, which hold keys, into records, which hold names."""

    def __init__(
        self, datasets: Mapping[DatasetKey, Dataset], sources: Mapping[str, Source] | None = None
    ) -> None:
        self.datasets = datasets
        self._sources = sources or {}
        self._columns: dict[DatasetKey, dict[str, Column]] = {}

    def dataset(self, key: DatasetKey) -> str:
        return self.datasets[key].name if key in self.datasets else key.name

    def column_fact(self, key: DatasetKey, column: str) -> Column | None:
        if key not in self._columns:
            known = self.datasets[key].columns if key in self.datasets else ()
            self._columns[key] = {each.key: each for each in known}
        return self._columns[key].get(column)

    def column(self, key: DatasetKey, column: str, path: str = "") -> str | None:
        if not column:
            return None
        fact = self.column_fact(key, column)
        name = fact.name if fact else column
        return nested_name(name, path) if path else name

    def file(self, file: str, origin: OriginId | None) -> str | None:
        source = self._sources.get(origin.source) if origin else None
        if not file or source is None or source.folder in ("", "."):
            return file or None
        return f"{source.folder}/{file}"

    def edge(self, edge: ColumnEdge | DatasetEdge, steps: bool = False) -> EdgeRecord:
        source, target = self.dataset(edge.source), self.dataset(edge.target)
        file, origin = self.file(edge.file, edge.origin), _origin(edge.origin)
        if isinstance(edge, DatasetEdge):
            return EdgeRecord(
                *(
                    source,
                    None,
                    target,
                    None,
                    None,
                    None,
                    None,
                    file,
                    edge.line or None,
                    None,
                    edge.learnt,
                ),
                origin=origin,
                job=edge.job or None,
                reason=edge.reason or None,
            )
        return EdgeRecord(
            source,
            self.column(edge.source, edge.source_column, edge.source_path),
            target,
            self.column(edge.target, edge.target_column, edge.target_path),
            "DIRECT" if edge.subtype in DIRECT_SUBTYPES else "INDIRECT",
            edge.subtype,
            edge.expression or None,
            file,
            edge.line or None,
            edge.column or None,
            edge.learnt,
            edge.reveals,
            edge.via is Via.NAME,
            json_path(edge.source_path) if edge.source_path else None,
            json_path(edge.target_path) if edge.target_path else None,
            origin,
            edge.job or None,
            edge.reason or None,
            [StepRecord(*step) for step in edge.steps] if steps else None,
        )

    def table(self, edge: DatasetEdge) -> TableRecord:
        return TableRecord(
            *(
                self.dataset(edge.source),
                self.dataset(edge.target),
                edge.effect,
                edge.coverage,
                edge.learnt,
            ),
            *(self.file(edge.file, edge.origin), edge.line or None, _origin(edge.origin)),
            *(edge.job or None, edge.reason or None),
        )

    def problems(self, problems: list[Problem]) -> list[ProblemRecord]:
        records = [
            ProblemRecord(
                *(
                    p.code,
                    p.message,
                    p.hint,
                    self.file(p.file, p.origin),
                    p.line or None,
                    p.column or None,
                ),
                self.dataset(p.dataset) if p.dataset else None,
                p.origin.source if p.origin else None,
            )
            for p in problems
        ]
        return sorted(records, key=lambda p: (p.file or "", p.line or 0, p.column or 0, p.message))


def _origin(origin: OriginId | None) -> str | None:
    return f"{origin.source}: {origin.key}" if origin else None
