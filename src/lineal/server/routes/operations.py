"""A route for each operation of the Python API, made from its signature."""

import inspect
from collections.abc import Iterable, Sequence
from functools import cache
from inspect import Parameter
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from lineal.api.questions import EXPORTS, Operation, Task
from lineal.graph import revisions
from lineal.graph.times import pinned_when
from lineal.server.exports import record_export
from lineal.server.paging import DEFAULT_PAGE_SIZE, page_type, paged
from lineal.server.refusals import json_reply
from lineal.server.routes.queries import AS_OF, add_query_routes
from lineal.server.routing import needs, new_router, visit_of
from lineal.server.signatures import Endpoint, request_model, signed
from lineal.server.workers import perform
from lineal.store.snapshot import Snapshot

_TAGS = {"viewer": "Answers", "ingest": "OpenLineage", "editor": "Edits", "admin": "Access"}
_IN_A_QUERY: dict[object, Any] = {
    str | Sequence[str]: Annotated[list[str], Query()],
    int: Annotated[int, Query(ge=0)],
    int | None: Annotated[int | None, Query(ge=0)],
}
_PAGING = {
    "page": (Annotated[int, Query(ge=1)], 1),
    "page_size": (Annotated[int, Query(ge=0, description="0 is everything.")], DEFAULT_PAGE_SIZE),
    "revision": (Annotated[int | None, Query(ge=0, description="As the graph was then.")], None),
}


def operations_router(chosen: Iterable[Operation[..., Any]]) -> APIRouter:
    router = new_router("Answers")
    router.tags = []
    paged_type = cache(page_type)
    for operation in chosen:
        if operation.runs_sql:
            add_query_routes(router, operation)
            continue
        result = get_type_hints(operation.function)["return"]
        is_task = isinstance(operation, Task)
        is_answer = operation.role == "viewer" and not is_task
        router.add_api_route(
            operation.path,
            _answering(operation) if is_answer else _performing(operation),
            methods=["GET" if operation.is_read else "POST"],
            name=operation.name,
            description=inspect.getdoc(operation.function),
            tags=["Tasks" if is_task else _TAGS[operation.role]],
            response_model=paged_type(result) if is_answer else result,
            openapi_extra=needs(operation.role),
            include_in_schema=not operation.is_internal,
        )
    return router


def _answering(operation: Operation[..., Any]) -> Endpoint:
    async def endpoint(
        request: Request,
        page: int,
        page_size: int,
        revision: int | None,
        as_of: str | None,
        **arguments: Any,
    ) -> Response:
        def answer(snapshot: Snapshot) -> Response:
            # Runs have no revisions. A later page keeps those that its first had.
            if revision and page == 1 and not when and snapshot.is_past:
                when["as_of"] = str(revision)
            snapshot = revisions.as_of(snapshot, when["as_of"]) if when else snapshot
            snapshot.shares_answers = True
            whole = operation.function(snapshot, **arguments)
            body, place = paged(whole, page, page_size, snapshot.revision)
            if page >= place.pages:
                return json_reply(body)
            following = {"page": page + 1, "revision": snapshot.revision, "space": visit.space}
            following |= when
            place.next = f"{operation.path}?{request.url.include_query_params(**following).query}"
            return json_reply(body, headers={"link": f'<{place.next}>; rel="next"'})

        visit = visit_of(request)
        when = {} if as_of is None else {"as_of": pinned_when(as_of)}
        reply = await visit.service.read(visit.space, answer, revision)
        if operation.name in EXPORTS:
            # A later page can be asked for alone, so each is an export.
            part = {"page": page if page > 1 else None, "revision": revision}
            await record_export(request, operation, arguments | when | part)
        return reply

    own = {
        name: (_IN_A_QUERY.get(each.annotation, each.annotation), each.default)
        for name, each in operation.signature.parameters.items()
    }
    return signed(endpoint, own | _PAGING | AS_OF)


def _performing(operation: Operation[..., Any]) -> Endpoint:
    async def endpoint(request: Request, body: BaseModel | None = None) -> Response:
        visit = visit_of(request)
        service = visit.service
        task = *visit.where, operation.name, dict(body or {})
        if isinstance(operation, Task):
            await run_in_threadpool(service.receiver.settle, visit.space)
            result = await service.doers.run(perform, *task)
        elif operation.role == "admin":
            result = await run_in_threadpool(perform, *task)
        else:
            await run_in_threadpool(service.receiver.settle, visit.space)
            result = await service.workers.run(perform, *task)
        return json_reply(result)

    if operation.is_read:
        return signed(endpoint, {})
    return signed(
        endpoint, {"body": (request_model(operation.name, operation.signature), Parameter.empty)}
    )
