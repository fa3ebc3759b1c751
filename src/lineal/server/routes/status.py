"""How the server is, and who the caller is to it."""

from dataclasses import dataclass
from importlib import metadata

from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from lineal.server.refusals import json_reply, unexplained_outage
from lineal.server.routing import needs, new_router, visit_of

router = new_router("Server")


@dataclass(slots=True)
class Liveness:
    """`waiting` counts the events that are durable and not visible yet."""

    status: str
    waiting: int


@dataclass(slots=True)
class SpaceRole:
    name: str
    role: str


@dataclass(slots=True)
class Session:
    """`space` is the one that a request gets if it names none.

    `longest_token` is how long a personal token can last, and null for a caller without a session.
    """

    user: str
    teams: list[str]
    signs_in: bool
    space: str
    spaces: list[SpaceRole]
    version: str
    longest_token: str | None


@router.get("/healthz", response_model=Liveness, openapi_extra=needs("public"))
def healthz(request: Request) -> Response:
    """200 while the store answers."""
    if (waiting := visit_of(request).service.receiver.count_backlog()) is None:
        raise unexplained_outage()
    return json_reply(Liveness("ok", waiting))


@router.get(
    "/metrics",
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}},
    openapi_extra=needs("viewer"),
)
def prometheus_metrics(request: Request) -> Response:
    """Prometheus metrics."""
    service = visit_of(request).service
    service.receiver.count_backlog()
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/openapi.json", openapi_extra=needs("public"))
def openapi(request: Request) -> Response:
    """This description."""
    return json_reply(request.app.openapi())


@router.get("/api/session", response_model=Session, openapi_extra=needs("user"))
def session(request: Request) -> Response:
    """The caller, and their role in each space that they may use."""
    visit = visit_of(request)
    caller, settings = visit.caller, visit.service.settings
    granted = caller.user.roles if caller.user else ()
    names = sorted({*visit.service.store(settings.space).spaces(), *granted})
    spaces = [SpaceRole(name, role) for name in names if (role := caller.role_in(name))]
    teams = list(caller.user.teams) if caller.user else []
    version = metadata.version("lineal")
    longest = settings.oidc.longest_token if settings.oidc and caller.has_session else None
    return json_reply(
        Session(caller.name, teams, settings.signs_in, visit.space, spaces, version, longest)
    )
