"""Routes that declare the role which they need, and check it before anything else is read."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from lineal.access.callers import Caller
from lineal.api.remote import ACTOR_HEADER
from lineal.model.errors import ForbiddenError, LinealError
from lineal.model.people import Role
from lineal.server.bodies import read_body
from lineal.server.service import Service
from lineal.sources.openlineage.intake import MAX_NESTING, check_nesting, parsed
from lineal.store.snapshot import Snapshot
from lineal.store.store import check_space_name

_Result = TypeVar("_Result")
# `user` is anyone with a valid token, in whichever space.
Need = Role | Literal["public", "user"]
ROLE_KEY = "x-lineal-role"
MAX_BODY_BYTES = 64 * 2**20
_ANONYMOUS = Caller("anonymous")


@dataclass(frozen=True, slots=True)
class Visit:
    service: Service
    caller: Caller
    space: str

    @property
    def where(self) -> tuple[str, str, Caller]:
        """The first arguments of a worker's function."""
        return self.service.settings.location, self.space, self.caller

    async def read(self, answer: Callable[[Snapshot], _Result]) -> _Result:
        return await self.service.read(self.space, answer)


def visit_of(request: Request) -> Visit:
    visit: Visit = request.scope["lineal.visit"]
    return visit


def needs(role: Need, **described: object) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    return {ROLE_KEY: role, **described}


def new_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=GuardedRoute, redirect_slashes=False)


class GuardedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        role = (self.openapi_extra or {}).get(ROLE_KEY)
        if role is None:
            raise TypeError(f"The route {self.path} declares no role: give it needs(...).")
        handle, takes_json = super().get_route_handler(), self.body_field is not None

        async def guarded(request: Request) -> Response:
            request.scope["lineal.route"] = self.path
            request.scope["lineal.visit"] = await _admit(request, role)
            if takes_json:
                body = await read_body(request, MAX_BODY_BYTES)
                request = _JsonRequest(request, body, holds_events=role == "ingest")
            return await handle(request)

        return guarded


class _JsonRequest(Request):
    def __init__(self, request: Request, body: bytes, holds_events: bool) -> None:
        super().__init__(request.scope, request.receive)
        self._body, self._json = body, parsed(body)
        check_nesting(body, MAX_NESTING + 50)
        if not holds_events and _holds_nul(body):
            raise LinealError("The body holds a NUL character.", "Leave it out.")


def _holds_nul(body: bytes) -> bool:
    """An escaped backslash before `u0000` is none."""
    return rb"\u0000" in body and rb"\u0000" in body.replace(b"\\\\", b"/")


async def _admit(request: Request, role: Need) -> Visit:
    service: Service = request.app.state.service
    scope = request.scope
    caller = _ANONYMOUS if role == "public" else await _caller(request, service)
    asked = request.query_params.get("space") if scope["query_string"] else None
    space = scope.get("lineal.space") or asked or caller.fixed_space or service.settings.space
    check_space_name(space)
    if role != "public" and role != "user" and not caller.may(role, space):
        held = caller.role_in(space)
        has = f"is {held}" if held else "has no role"
        who = caller.name if caller.has_session else "this token"
        message = f"This needs the role {role} in the space {space}, where {who} {has}."
        raise ForbiddenError(message, "Ask one of the space's admins for that role.")
    if role != "ingest" and not service.settings.lends_project_to(space):
        caller = replace(caller, is_guest=True)
    return Visit(service, caller, space)


async def _caller(request: Request, service: Service) -> Caller:
    if not service.settings.signs_in:
        name = unquote(request.headers.get(ACTOR_HEADER, ""))[:200]
        return Caller(name) if name and name.isprintable() else _ANONYMOUS
    return await service.porter.caller(request)
