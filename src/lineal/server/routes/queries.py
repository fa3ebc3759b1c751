"""Answers that run SQL. Their results are not cut into pages."""

import inspect
from collections.abc import Mapping
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from lineal.api.client import has_past
from lineal.api.questions import Operation
from lineal.server.routing import needs, visit_of
from lineal.server.service import own_empty_space
from lineal.server.signatures import request_model, signed
from lineal.server.workers import perform_as_json

_WHEN = "As it was at a revision, an ISO 8601 time, or how long ago: 30m, 12h, 7d, 2w."
AsOf = Annotated[str | None, Query(description=_WHEN)]
AS_OF: dict[str, tuple[Any, Any]] = {"as_of": (AsOf, None)}


def add_query_routes(router: APIRouter, operation: Operation[..., Any]) -> None:
    """POST takes SQL of any length, and GET is for a link or a quick look."""

    async def answer(request: Request, arguments: Mapping[str, Any]) -> Response:
        visit = visit_of(request)
        service = visit.service
        await run_in_threadpool(service.receiver.settle, visit.space)
        task = *visit.where, operation.name, arguments
        workers = service.resolvers if operation.name == "_sql_lineage" else service.askers
        with own_empty_space(visit.space):
            body = await workers.run(perform_as_json, *task)
        return Response(body, media_type="application/json")

    async def by_post(request: Request, body: BaseModel, **when: Any) -> Response:
        return await answer(request, dict(body) | when)

    async def by_get(request: Request, **arguments: Any) -> Response:
        return await answer(request, arguments)

    body = {"body": (request_model(operation.name, operation.signature), inspect.Parameter.empty)}
    in_url = {
        name: (Annotated[each.annotation, Query()], each.default)
        for name, each in operation.signature.parameters.items()
    }
    when = AS_OF if has_past(operation) else {}
    for method, name, endpoint in (
        ("POST", operation.name, signed(by_post, body | when)),
        ("GET", f"{operation.name}_by_url", signed(by_get, in_url | when)),
    ):
        router.add_api_route(
            operation.path,
            endpoint,
            methods=[method],
            name=name,
            description=inspect.getdoc(operation.function),
            tags=["Answers"],
            response_model=get_type_hints(operation.function)["return"],
            openapi_extra=needs(operation.role),
            include_in_schema=not operation.is_internal,
        )
