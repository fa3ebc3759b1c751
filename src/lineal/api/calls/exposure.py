"""Exposure of a source."""

from lineal import api
from lineal.api.questions import Operation, Task
from lineal.governance import exposure as exposing


class ExposureCalls:
    exposure = Operation(lambda: exposing.report.exposure, runs_sql=True)
    notify_exposure = Task(lambda: api.exposing.notify_exposure, "editor")

    _queue_exposure_notices = Operation(lambda: exposing.notices.queue_exposure_notices, "editor")
