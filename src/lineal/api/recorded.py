"""What a program has said that its run reads, writes and checks, and the facets that tell it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from lineal.model.errors import LinealError
from lineal.model.names import has_suffix
from lineal.sources.openlineage.learning import is_model_file
from lineal.sources.openlineage.writing import Json, dataset_type, facet, present

if TYPE_CHECKING:
    from lineal.graph.event_names import EventName

Name = str | os.PathLike[str]
# `dataset.column`, or the two apart.
ColumnName = str | tuple[Name, str]


class Frame(Protocol):
    """A data frame of pandas, polars or the like."""

    @property
    def columns(self) -> Iterable[Any]: ...
    @property
    def dtypes(self) -> Iterable[Any]: ...


@dataclass(slots=True)
class Touch:
    """`sources` has, for a column, the datasets and columns that it comes from."""

    kind: str = ""
    rows: int | None = None
    version: str = ""
    fields: list[Json] = field(default_factory=list)
    sources: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def measure(self, frame: Frame | None, rows: int | None, version: str | int | None) -> None:
        self.version = self.version if version is None else str(version)
        if frame is not None:
            self.fields = _fields(frame)
            # A lazy frame has no length.
            rows = len(frame) if rows is None and isinstance(frame, Sized) else rows
        self.rows = self.rows if rows is None else int(rows)


def _fields(frame: Frame) -> list[Json]:
    if not (hasattr(frame, "columns") and hasattr(frame, "dtypes")):
        message = f"A {type(frame).__name__} is no data frame: it lacks `columns` or `dtypes`."
        raise LinealError(message, "Leave it out, and give `rows=` instead.")
    # Spark's `dtypes` are pairs of a name and a type.
    types = (each[-1] if isinstance(each, tuple) else each for each in frame.dtypes)
    return [{"name": str(n), "type": str(t)} for n, t in zip(frame.columns, types, strict=True)]


def text_of(name: Name) -> str:
    """A path object is a file, whatever it looks like."""
    if isinstance(name, str):
        return name.strip()
    path = os.fspath(name)
    return path if "://" in path else f"file://{path}"


@dataclass(slots=True)
class Recorded:
    """Datasets are under the names that the program gave, which may not be looked up yet."""

    inputs: dict[str, Touch] = field(default_factory=dict)
    outputs: dict[str, Touch] = field(default_factory=dict)
    assertions: list[tuple[str, Json]] = field(default_factory=list)
    tests: list[Json] = field(default_factory=list)

    def source(self, column: ColumnName) -> tuple[str, str]:
        """Among the run's own inputs, an ending is enough."""
        dataset, name = column.rpartition(".")[::2] if isinstance(column, str) else column
        if not dataset or not name:
            raise LinealError(f"{column} names no column.", "Write it as dataset.column.")
        text = text_of(dataset)
        own = [each for each in self.inputs if has_suffix(each.partition(" in ")[0], text)]
        return own[0] if len(own) == 1 else text, name

    def datasets(self, locate: Callable[[str], EventName]) -> Json:
        """An event's `inputs` and `outputs`. Two names for one dataset give one entry."""
        inputs: dict[tuple[str, str], Json] = {}
        outputs: dict[tuple[str, str], Json] = {}

        def entry(side: dict[tuple[str, str], Json], found: EventName) -> Json:
            blank = {"namespace": found.namespace, "name": found.name, "facets": {}}
            return side.setdefault((found.namespace, found.name), blank)

        for side, touches, own, statistics in (
            (inputs, self.inputs, "inputFacets", "InputStatisticsInputDatasetFacet"),
            (outputs, self.outputs, "outputFacets", "OutputStatisticsOutputDatasetFacet"),
        ):
            for name, touch in touches.items():
                body = entry(side, found := locate(name))
                body["facets"] |= (
                    dataset_type(touch.kind or _implied_kind(found))
                    | facet("DatasetVersionDatasetFacet", datasetVersion=touch.version)
                    | facet("SchemaDatasetFacet", fields=touch.fields)
                    | _column_lineage(touch.sources, locate)
                )
                body |= present(**{own: facet(statistics, rowCount=touch.rows)})
        for name, assertion in self.assertions:
            found = locate(name)
            body = outputs.get((found.namespace, found.name)) or entry(inputs, found)
            earlier = body["facets"].get("dataQualityAssertions", {}).get("assertions", [])
            listed = [*earlier, assertion]
            body["facets"] |= facet("DataQualityAssertionsDatasetFacet", assertions=listed)
        return {"inputs": list(inputs.values()), "outputs": list(outputs.values())}


def _implied_kind(found: EventName) -> str:
    return "model" if found.kind and is_model_file(found.name) else found.kind or ""


def _column_lineage(
    sources: Mapping[str, list[tuple[str, str]]], locate: Callable[[str], EventName]
) -> Json:
    def input_field(dataset: str, column: str) -> Json:
        found = locate(dataset)
        how = [{"type": "DIRECT"}]
        return {
            "namespace": found.namespace,
            "name": found.name,
            "field": column,
            "transformations": how,
        }

    fields = {c: {"inputFields": [input_field(*s) for s in each]} for c, each in sources.items()}
    return facet("ColumnLineageDatasetFacet", fields=fields)
