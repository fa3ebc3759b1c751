"""Routes that take or give files' contents: scans from afar, SQL, and exports as text."""

import asyncio
from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool

from lineal.api.client import Lineal
from lineal.api.scans import ScanReport
from lineal.graph.document import Graph
from lineal.graph.export import export
from lineal.graph.export_events import export_events
from lineal.model.errors import EmptySpaceError
from lineal.render import formats, pictures
from lineal.render.json_lines import to_json_lines
from lineal.scan.collecting import Holdings
from lineal.scan.scanning import holdings
from lineal.scan.schedules import now
from lineal.scan.workers import usable_cores
from lineal.server.bodies import read_body
from lineal.server.exports import record_export
from lineal.server.refusals import json_reply
from lineal.server.routing import Visit, needs, new_router, visit_of
from lineal.server.workers import resolve_text, take_delivery, take_failure, take_queries
from lineal.store.snapshot import Snapshot

MAX_SCAN_BYTES = 2**30

router = new_router("Files", "/api")

_MEDIA_TYPES = {
    "csv": "text/csv",
    "mermaid": "text/vnd.mermaid",
    "dot": "text/vnd.graphviz",
    "openlineage": "application/x-ndjson",
    **pictures.MEDIA_TYPES,
}
# A layout can keep a core busy for minutes.
_DRAWING = asyncio.Semaphore(2)
_DELIVERY = {
    "description": "What `lineal scan` read. Its layout is private to each version of Lineal.",
    "required": True,
    "content": {"application/json": {"schema": {"type": "object", "required": ["summary"]}}},
}
_QUERIES = _DELIVERY | {"content": {"application/json": {"schema": {"type": "object"}}}}

_ReadTime = Annotated[int, Query(ge=0, le=2**31, description="How long the client has read for.")]


class FailureRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    sources: list[str]
    error: str = Field(min_length=1)


class SqlRequest(BaseModel):
    """`sql` and `schema` are text, or several texts by file name."""

    model_config = ConfigDict(extra="forbid", strict=True)

    sql: str | dict[str, str]
    dialect: str | None = None
    tables: str | dict[str, str] = Field("", alias="schema")
    database: str = ""
    default_schema: str = ""
    variables: dict[str, Any] | None = None
    steps: bool = False


@router.post("/sql", response_model=Graph, openapi_extra=needs("viewer"))
async def sql(request: Request, body: SqlRequest) -> Response:
    """The lineage of SQL text. The store is neither read nor changed."""
    workers = visit_of(request).service.resolvers
    return json_reply(await workers.run(resolve_text, body.model_dump(by_alias=True)))


@router.get(
    "/export/{format}",
    response_class=Response,
    responses={200: {"content": {each: {} for each in _MEDIA_TYPES.values()}}},
    openapi_extra=needs("viewer"),
)
async def export_as(
    request: Request,
    format: Literal["csv", "mermaid", "dot", "svg", "png", "pdf", "openlineage"],
    select: Annotated[list[str], Query(default_factory=list)],
    exclude: Annotated[list[str], Query(default_factory=list)],
    columns: bool = False,
) -> Response:
    """The graph, or the part that selectors choose, as one file."""
    content = await _file(visit_of(request), format, select, exclude, columns)
    chosen = {"select": select, "exclude": exclude, "format": format}
    await record_export(request, Lineal.export, chosen)
    return Response(content, media_type=_MEDIA_TYPES[format])


async def _file(
    visit: Visit, format: str, select: list[str], exclude: list[str], columns: bool
) -> str | bytes:
    if format in pictures.MEDIA_TYPES:
        graph = await visit.read(lambda snapshot: export(snapshot, select, exclude=exclude))
        async with _DRAWING:
            return await run_in_threadpool(pictures.to_picture, graph, format, columns=columns)

    def text(snapshot: Snapshot) -> str:
        if format == "openlineage":
            return to_json_lines(export_events(snapshot, select, exclude=exclude).events)
        graph = export(snapshot, select, exclude=exclude)
        if format == "csv":
            return formats.to_csv(graph)
        return (formats.to_dot if format == "dot" else formats.to_mermaid)(graph, columns=columns)

    return await visit.read(text)


@router.get("/scan/holdings", openapi_extra=needs("editor"))
async def scan_holdings(request: Request) -> Response:
    """What `lineal scan` must know of the space before it reads files."""
    try:
        return json_reply(await visit_of(request).read(holdings))
    except EmptySpaceError:
        return json_reply(Holdings())


@router.get("/scan/definitions", openapi_extra=needs("editor"))
async def scan_definitions(request: Request, source: str) -> Response:
    """What the last scan of a source sent, with its SQL as it was written."""
    try:
        return json_reply(await visit_of(request).read(lambda graph: graph.definitions(source)))
    except EmptySpaceError:
        return json_reply([])


@router.post(
    "/scan", response_model=ScanReport, openapi_extra=needs("editor", requestBody=_DELIVERY)
)
async def scan(
    request: Request, jobs: Annotated[int | None, Query(ge=1)] = None, read_ms: _ReadTime = 0
) -> Response:
    """Resolves what `lineal scan` read elsewhere. The server itself opens no file for it."""
    visit = visit_of(request)
    body, service = await read_body(request, MAX_SCAN_BYTES), visit.service
    processes, started = jobs and min(jobs, usable_cores()), now() - read_ms * 1000
    report = await service.workers.run(take_delivery, *visit.where, body, processes, started)
    return json_reply(report)


@router.post("/scan/failure", openapi_extra=needs("editor"))
async def scan_failure(request: Request, body: FailureRequest, read_ms: _ReadTime = 0) -> Response:
    """Records that `lineal scan` could not read these sources."""
    visit = visit_of(request)
    failure = body.sources, body.error, now() - read_ms * 1000
    await visit.service.workers.run(take_failure, *visit.where, *failure)
    return json_reply({})


@router.post(
    "/scan/queries", response_model=int, openapi_extra=needs("editor", requestBody=_QUERIES)
)
async def scan_queries(request: Request, source: str) -> Response:
    """Stores a part of a query log ahead of its scan, and says how many statements were new."""
    visit = visit_of(request)
    body, service = await read_body(request, MAX_SCAN_BYTES), visit.service
    return json_reply(await service.workers.run(take_queries, *visit.where, source, body))
