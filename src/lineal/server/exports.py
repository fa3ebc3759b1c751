"""Records the exports that the server's own threads answer."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from lineal.api.questions import Operation
from lineal.api.remote import FORMAT_HEADER
from lineal.server.routing import visit_of
from lineal.server.workers import door_for

_LONGEST_FORMAT = 20


async def record_export(
    request: Request, operation: Operation[..., Any], arguments: Mapping[str, Any]
) -> None:
    """Before the reply, so that nothing leaves unrecorded."""
    visit = visit_of(request)
    format = request.headers.get(FORMAT_HEADER, "json")[:_LONGEST_FORMAT]

    def record() -> None:
        with closing(door_for(visit.caller, visit.service.settings.location, visit.space)) as door:
            door.record_export(operation, {"format": format, **arguments})

    await run_in_threadpool(record)
