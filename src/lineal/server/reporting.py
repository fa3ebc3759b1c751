"""Makes a report or an export in a worker process, which then need not load the routes."""

from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec

from lineal.access.callers import Caller
from lineal.api.client import operations
from lineal.api.questions import Task
from lineal.api.reports import exported
from lineal.api.view_exports import written
from lineal.render.documents.files import FileFormat, Kind, document_of
from lineal.render.documents.legible import legible
from lineal.server.workers import acting_as, door_for
from lineal.virtual.views.records import FileFormat as RowsFormat


def make_report(
    location: str,
    space: str,
    caller: Caller,
    kind: Kind,
    name: str,
    arguments: Mapping[str, Any],
    when: str | None,
    format: FileFormat | Literal["document"],
) -> bytes:
    with acting_as(caller, location, space) as lineal:
        view, called = lineal if when is None else lineal.as_of(when), operations()[name]
        # A view of the past refuses a task as a method, even one that only asks it questions.
        ask = partial(called.function, view) if isinstance(called, Task) else getattr(view, name)
        result = ask(**arguments)
    if format == "document":
        return msgspec.json.encode(legible(document_of(kind, result)))
    with closing(door_for(caller, location, space)) as door:
        return exported(door.record_report, kind, result, format)


def write_view_file(
    location: str, space: str, caller: Caller, name: str, file: Path, format: RowsFormat
) -> int:
    with acting_as(caller, location, space) as lineal:
        return written(lineal, name, file, format)
