"""Makes a report in a worker process, which then need not load the routes."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from lineal.access.callers import Caller
from lineal.api.reports import exported
from lineal.render.documents.files import FileFormat, Kind, document_of
from lineal.render.documents.legible import legible
from lineal.server.workers import acting_as


def make_report(
    location: str,
    space: str,
    caller: Caller,
    kind: Kind,
    operation: str,
    arguments: Mapping[str, Any],
    when: str | None,
    format: FileFormat | Literal["document"],
) -> bytes:
    with acting_as(caller, location, space) as lineal:
        result = getattr(lineal if when is None else lineal.as_of(when), operation)(**arguments)
        if format == "document":
            return msgspec.json.encode(legible(document_of(kind, result)))
        return exported(lineal, kind, result, format)
