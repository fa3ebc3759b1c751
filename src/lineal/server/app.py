"""The server's routes, put together."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib import metadata
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from lineal.api.client import operations
from lineal.api.questions import Operation
from lineal.model.errors import LinealError
from lineal.render import built_app
from lineal.server import mcp
from lineal.server.description import described
from lineal.server.gate import Gate
from lineal.server.logs import log
from lineal.server.marquez import routes as marquez
from lineal.server.pruning import keep_pruning
from lineal.server.refusals import HttpError, refusal
from lineal.server.routes import events, personal, reports, scans, sign_in, status, views, web
from lineal.server.routes.on_demand import OperationsOnDemand
from lineal.server.routes.operations import operations_router
from lineal.server.service import Service

_WATCH_SECONDS = 0.5


def build_app(service: Service | None = None) -> FastAPI:
    """Without a service it can only describe itself."""
    app = FastAPI(
        title="Lineal",
        version=metadata.version("lineal"),
        lifespan=_lifespan,
        # FastAPI's own pages load scripts from another site.
        openapi_url=None,
        # A redirect would turn an emitter's POST into a GET, and lose its event.
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unrouted},
    )
    app.state.service = service
    app.state.marquez_catalogs = marquez.Catalogs()
    app.add_middleware(Gate)
    declared = operations_router(() if service else _installed_operations())
    routers = events.router, status.router, declared, scans.router, marquez.router
    people = personal.router, sign_in.router
    for router in (*routers, *people, reports.router, views.router, mcp.router, web.router):
        app.router.routes.extend(router.routes)
    for route in app.routes:
        if isinstance(route, APIRoute):
            route.operation_id = route.name
    if service:
        app.router.routes.append(OperationsOnDemand())
    vars(app)["openapi"] = cache(lambda: described(build_app() if service else app))
    return app


def _installed_operations() -> Iterator[Operation[..., Any]]:
    """One whose extra is missing has no signature to describe."""
    for operation in operations().values():
        with suppress(LinealError):
            if operation.signature:
                yield operation


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    if built_app.read_page() is None:
        log(f"{built_app.MISSING} {built_app.HOW_TO_GET}", logging.WARNING)
    service: Service = app.state.service
    watching = asyncio.create_task(_watch(service))
    scheduling = asyncio.create_task(service.scheduler.run())
    monitoring = asyncio.create_task(service.monitor.run())
    pruning = asyncio.create_task(keep_pruning(service.settings, service.listing))
    yield
    watching.cancel()
    pruning.cancel()
    await asyncio.wait([pruning])
    await service.scheduler.stop(scheduling)
    await service.monitor.stop(monitoring)
    service.close()


async def _watch(service: Service) -> None:
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        try:
            await run_in_threadpool(service.receiver.watch)
        except (LinealError, OSError) as error:
            log(str(error), logging.ERROR)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    faults = (
        f"{'.'.join(map(str, e['loc'][1:] or e['loc']))}: {e['msg']}" for e in error.errors()[:5]
    )
    hint = "/openapi.json describes the request. Send a body as application/json."
    return refusal(HttpError(422, "invalid-request", f"{'; '.join(faults)}.", hint))


async def _unrouted(request: Request, error: HTTPException) -> Response:
    message = f"{request.method} {request.url.path[:200]}: {error.detail}."
    hint = marquez.NO_WRITES if marquez.is_write(request) else "/openapi.json lists the routes."
    if request.url.path.endswith("/v1/lineage") and error.status_code == 404:
        hint = "An emitter's base URL with a path must end in a slash, as in /spaces/NAME/."
    refused = HttpError(error.status_code, "no-route", message, hint)
    return refusal(refused, dict(error.headers or {}))
