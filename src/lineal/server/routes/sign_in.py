"""The browser's way to the provider and back, and signing out."""

import re
import secrets
from typing import Any
from urllib.parse import quote, unquote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Template
from starlette.concurrency import run_in_threadpool

from lineal.access import sessions
from lineal.access.callers import Caller
from lineal.access.deeds import Actor, Deed
from lineal.access.expiry import SECOND, expiry_of
from lineal.model.people import Identity
from lineal.server.porter import SESSION, unexplained
from lineal.server.refusals import HttpError, refusal
from lineal.server.routing import needs, new_router, visit_of
from lineal.server.service import Service
from lineal.server.settings import Settings

router = new_router("Sign-in", "/auth")
router.include_in_schema = False

_SECONDS_TO_SIGN_IN = 600
# The web app's pages differ only in the fragment, so no `next` can lead to another site.
_OWN_PAGE = re.compile(r"#/[!-~]{0,1000}")
_PRIVATE = {"cache-control": "no-store", "referrer-policy": "no-referrer"}
_POLICY = {"content-security-policy": "default-src 'none'; style-src 'unsafe-inline'"}
_FAILURE = """<!doctype html><html lang="en"><meta charset="utf-8">
<title>Not signed in · Lineal</title><meta name="color-scheme" content="light dark">
<main style="font: 16px/1.5 system-ui; max-width: 32rem; margin: 20vh auto; padding: 1rem">
<h1>Not signed in</h1><p role="alert">{{ error.message }}<p>{{ error.hint }}
<p><a href="{{ home }}/">Back to Lineal</a></main>"""


@router.get("/sign-in", openapi_extra=needs("public"))
async def sign_in(request: Request, next: str = "") -> Response:
    service = visit_of(request).service
    secret, settings = secrets.token_urlsafe(32), service.settings
    callback = f"{settings.serving.url or str(request.base_url).rstrip('/')}/auth/callback"
    try:
        url, state = await service.porter.provider.url_and_state(secret, callback)
    except HttpError as error:
        return _failure(request, error)
    reply = RedirectResponse(url, 303, _PRIVATE)
    begun = quote(f"{secret} {callback} {_own_page(next)}", safe="")
    reply.set_cookie(_begun(settings, state), begun, _SECONDS_TO_SIGN_IN, **_rules(settings))
    return reply


@router.get("/callback", openapi_extra=needs("public"))
async def callback(request: Request, state: str = "", code: str = "") -> Response:
    service = visit_of(request).service
    try:
        reply = await _finish(request, state, code)
    except HttpError as error:
        is_wrong = error.status in (400, 401)
        told = await service.porter.counted(request, error, code) if is_wrong else error
        reply = _failure(request, told)
    if (begun := _begun(service.settings, state)) in request.cookies:
        reply.delete_cookie(begun, **_rules(service.settings))
    return reply


@router.post("/sign-out", openapi_extra=needs("public"))
async def sign_out(request: Request) -> Response:
    service = visit_of(request).service
    if caller := await service.porter.session(request):
        await run_in_threadpool(_end_session, service, caller)
    reply = Response(status_code=204)
    reply.delete_cookie(service.settings.cookie(SESSION), **_rules(service.settings))
    return reply


async def _finish(request: Request, state: str, code: str) -> Response:
    service = visit_of(request).service
    settings, provider = service.settings, service.porter.provider
    begun = unquote(request.cookies.get(_begun(settings, state), "")).split(" ")
    if len(begun) != 3 or not provider.is_state_of(begun[0], state):
        message = "This sign-in did not begin in this browser, or began over ten minutes ago."
        raise HttpError(400, "bad-request", message, "Sign in again.")
    if not code:
        reason = request.query_params.get("error", "it sent no code")[:100]
        raise HttpError(401, "unauthorized", f"The provider refused: {reason}.", "Sign in again.")
    secret, callback, page = begun
    identity, name, is_proven = await provider.vouched(secret, callback, code)
    end = expiry_of(provider.oidc.session, identity.signed_in)
    session = await run_in_threadpool(_begin_session, service, identity, name, is_proven, end)
    reply = RedirectResponse(f"{settings.serving.url}/{_own_page(page)}", 303, _PRIVATE)
    seconds = (end - identity.signed_in) // SECOND
    reply.set_cookie(settings.cookie(SESSION), session, seconds, **_rules(settings))
    return reply


def _begin_session(
    service: Service, identity: Identity, name: str, is_proven: bool, end: int
) -> str:
    record = service.porter.record
    with unexplained(), service.porter.people.write() as directory:
        user = sessions.user_for(directory, identity, name, is_proven)
        if session := sessions.sign_in(directory, user, identity, end, record):
            return session.token
        actor = Actor(user.name, "authenticated")
        record(service.settings.space, actor, Deed("refuse_sign_in", user.name))
    message = f"Lineal knows you as {user.name}, and none of your groups has a role in it."
    raise HttpError(403, "forbidden", message, "Ask an admin to give that name a role.")


def _end_session(service: Service, caller: Caller) -> None:
    with service.porter.people.write() as directory:
        sessions.sign_out(directory, caller, service.porter.record)


def _own_page(given: str) -> str:
    return given if _OWN_PAGE.fullmatch(given) else ""


def _begun(settings: Settings, state: str) -> str:
    """Each sign-in has its own cookie, so that two tabs can sign in at once."""
    return settings.cookie(f"sign_in_{state[:12]}")


def _rules(settings: Settings) -> dict[str, Any]:
    """Strict would keep the cookie from the provider's redirect."""
    return {"httponly": True, "samesite": "lax", "secure": settings.has_tls}


def _failure(request: Request, error: HttpError) -> Response:
    request.scope["lineal.error"] = error.message
    plain = refusal(error)
    if "text/html" not in request.headers.get("accept", ""):
        return plain
    home = visit_of(request).service.settings.serving.url
    page = Template(_FAILURE, autoescape=True).render(error=error, home=home)
    own = {name: value for name, value in plain.headers.items() if "content-" not in name}
    return HTMLResponse(page, error.status, own | _PRIVATE | _POLICY)
