"""Records the training of a model's version."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, SupportsFloat

from lineal.api.recorded import ColumnName
from lineal.api.recording import Recording
from lineal.graph.event_names import EventName, is_url, new_name
from lineal.model.datasets import MODELS_NAMESPACE
from lineal.model.errors import EmptySpaceError, ForbiddenError, LinealError
from lineal.model.names import DEFAULT_NAMESPACE
from lineal.sources.openlineage.learning import TRAINING_FACET, as_text
from lineal.sources.openlineage.writing import Json, facet, own_facet, present

if TYPE_CHECKING:
    from lineal.api.client import Lineal


class Training(Recording):
    """A run that writes one model. If its block raises, there is no new version."""

    _JOB_TYPE = "TRAINING"

    def __init__(self, lineal: Lineal, model: str, job: str, namespace: str, strict: bool) -> None:
        super().__init__(lineal, job, namespace, strict)
        # A key that no other name has: the model may be called as one of its tables is.
        self._model, self._model_name = f"{model} in {MODELS_NAMESPACE}", model
        self._label = ""
        self._parameters: dict[str, str] = {}
        self._metrics: dict[str, float] = {}
        new_name(model)
        self.writes(self._model, kind="model")

    def trained(
        self,
        *,
        version: str | int | None = None,
        features: Iterable[ColumnName] = (),
        label: ColumnName | None = None,
        parameters: Mapping[str, object] | None = None,
        metrics: Mapping[str, SupportsFloat] | None = None,
    ) -> None:
        """Adds what is known of the version. A metric that is not finite is left out."""
        self.writes(self._model, version=version)
        for each in [features] if isinstance(features, str) else features:
            self._add_column(each)
        if label is not None:
            self._label = self._add_column(label)
        self._parameters |= {str(key): as_text(value) for key, value in (parameters or {}).items()}
        numbers = {str(name): _number(name, value) for name, value in (metrics or {}).items()}
        self._metrics |= {name: value for name, value in numbers.items() if math.isfinite(value)}

    def _add_column(self, given: ColumnName) -> str:
        """The model's column is called as its source, unless another source has taken the name."""
        source = self._source(given if isinstance(given, tuple) else str(given))
        taken = self._recorded.outputs[self._model].sources.get(source[1], [source])
        name = source[1] if taken == [source] else f"{source[1]} of {source[0]}"
        self.writes(self._model, columns={name: [source]})
        return name

    def _source(self, column: ColumnName) -> tuple[str, str]:
        """A bare name is a column of the only input, or of the only frame that has it."""
        if not isinstance(column, str):
            return self._recorded.source(column)
        inputs = self._recorded.inputs
        holders = [n for n, each in inputs.items() if any(f["name"] == column for f in each.fields)]
        if not holders and "." in column:
            return self._recorded.source(column)
        if len(holders := holders or list(inputs)) != 1:
            hint = "Write it as dataset.column, or name its one dataset in `data` first."
            raise LinealError(f"It is not clear which dataset has the column {column}.", hint)
        return holders[0], column

    def _locate(self, name: str) -> EventName:
        if name == self._model and name not in self._names:
            found = new_name(self._model_name)
            if found.namespace == DEFAULT_NAMESPACE:
                found = EventName(MODELS_NAMESPACE, self._model_name)
            if not is_url(self._model_name):
                with suppress(ForbiddenError, EmptySpaceError):
                    found = self._lineal._model_event_name(self._model_name).known or found
            self._names[name] = found
        return super()._locate(name)

    def _own_facets(self) -> Json:
        listed = [{"key": key, "value": value} for key, value in self._parameters.items()]
        told = present(label=self._label, metrics=self._metrics)
        return facet("ExecutionParametersRunFacet", parameters=listed) | own_facet(
            TRAINING_FACET, **told
        )


def _number(name: str, value: SupportsFloat) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise LinealError(f"The metric {name} is no number.", "Give it as a parameter.") from None
