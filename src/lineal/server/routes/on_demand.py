"""Makes an operation's routes at its first request. Making all would double a server's start."""

import threading

from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool
from starlette.routing import BaseRoute, Match
from starlette.types import Receive, Scope, Send

from lineal.api.client import operations
from lineal.server.routes.operations import operations_router


class OperationsOnDemand(BaseRoute):
    """It takes every method on their paths, so it goes after the routes that share one."""

    def __init__(self) -> None:
        self._operations = {operation.path: operation for operation in operations().values()}
        self._routers: dict[str, APIRouter] = {}
        # Two threads that import each other's modules would see them half made.
        self._making = threading.Lock()

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return Match.FULL if scope["path"] in self._operations else Match.NONE, {}

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        if path not in self._routers:
            await run_in_threadpool(self._make, path)
        await self._routers[path](scope, receive, send)

    def _make(self, path: str) -> None:
        with self._making:
            if path not in self._routers:
                self._routers[path] = operations_router([self._operations[path]])
