"""MCP over HTTP. The SDK is imported by the first request, and tools run in the workers."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from lineal.access.callers import Caller
from lineal.model.errors import missing_extra
from lineal.server.refusals import HttpError
from lineal.server.routing import needs, new_router, visit_of
from lineal.server.service import own_empty_space
from lineal.server.workers import acting_as

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

router = new_router("Agents")


@router.api_route(
    "/mcp",
    methods=["GET", "POST", "DELETE"],
    openapi_extra=needs("viewer"),
    include_in_schema=False,
)
async def mcp(request: Request) -> Response:
    if find_spec("mcp") is None:
        missing = missing_extra("MCP on this server", "mcp")
        raise HttpError(501, "missing-extra", missing.message, missing.hint)
    return _Exchange(await run_in_threadpool(_server))


class _Exchange(Response):
    """No request leaves any state, so each gets a session manager of its own."""

    def __init__(self, server: MCPServer) -> None:
        super().__init__()
        self._server = server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.transport_security import TransportSecuritySettings

        # The gate has checked Host and Origin, by rules that also fit a server with a name.
        checked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        self._server.streamable_http_app(
            json_response=True, stateless_http=True, transport_security=checked
        )
        manager = self._server.session_manager
        async with manager.run():
            await manager.handle_request(scope, receive, send)


@cache
def _server() -> MCPServer:
    from lineal.mcp.serving import build_server

    return build_server(_run)


async def _run(request: Request, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    visit = visit_of(request)
    service = visit.service
    await run_in_threadpool(service.receiver.settle, visit.space)
    place = visit.caller, service.settings.location, visit.space
    with own_empty_space(visit.space):
        return await service.askers.run(_answer, *place, tool, arguments)


def _answer(
    caller: Caller, location: str, space: str, tool: str, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    from lineal.mcp.tools import answer

    with acting_as(caller, location, space) as lineal:
        return answer(lineal, tool, arguments)
