"""AI systems."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

from lineal.api.questions import Operation
from lineal.governance import models as learning

if TYPE_CHECKING:
    from lineal.api.client import Lineal
    from lineal.api.recorded import ColumnName, Name
    from lineal.api.training import Training


class ModelCalls:
    models = Operation(lambda: learning.listing.models)
    model = Operation(lambda: learning.report.model, runs_sql=True)
    _model_event_name = Operation(lambda: learning.finding.model_event_name)

    def record_training(
        self,
        model: str,
        *,
        version: str | int | None = None,
        data: Name | Iterable[Name] | Mapping[str, str | int | None] = (),
        features: Iterable[ColumnName] = (),
        label: ColumnName | None = None,
        parameters: Mapping[str, object] | None = None,
        job: str = "",
        namespace: str = "python",
        strict: bool = False,
    ) -> Training:
        """Records the code in a `with` block as the training of a model's version.

        `data` may map each dataset to its version. The job is `train_<model>` unless given.
        """
        from lineal.api.training import Training

        job = job or f"train_{model.rpartition('/')[2]}"
        run = Training(cast("Lineal", self), model, job, namespace, strict)
        for name in [data] if isinstance(data, str | os.PathLike) else data:
            run.reads(name, version=data.get(str(name)) if isinstance(data, Mapping) else None)
        run.trained(version=version, features=features, label=label, parameters=parameters)
        return run
