"""Says who sent a request: by a bearer token, or by a session's cookie."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from lineal.access.attempts import Attempts
from lineal.access.books import Books
from lineal.access.callers import Caller
from lineal.access.deeds import Actor, Deed
from lineal.access.keyring import ExpiredError, Keyring, check_expiry
from lineal.model.errors import LinealError
from lineal.server.logs import log_lasting
from lineal.server.refusals import HttpError, TooManyError, unexplained_outage
from lineal.server.settings import Settings
from lineal.store.audit_log import AuditTables
from lineal.store.people import TRUSTED_SECONDS, People
from lineal.store.store import Store

if TYPE_CHECKING:
    from lineal.server.provider import Provider

SESSION = "session"
_MOST_KEPT = 10_000
_SERVER = Actor("server", "server")


class _Look(NamedTuple):
    found: asyncio.Future[Caller | None]
    until: float


class Porter:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.people = People(settings.location)
        self._audit = AuditTables(settings.location)
        self._keyring = Keyring(self.people)
        self._attempts = Attempts(self.people, on_limit=self._record_limit)
        self._looks: dict[tuple[str, bool], _Look] = {}

    def close(self) -> None:
        self.people.close()
        self._audit.close()

    @cached_property
    def provider(self) -> Provider:
        if self._settings.oidc is None:
            hint = "Use a token, or set up `oidc` as docs/sign-in.md says."
            raise HttpError(404, "no-route", "This server has no sign-in provider.", hint)
        from lineal.server.provider import Provider

        return Provider(self._settings.oidc)

    async def caller(self, request: Request) -> Caller:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (secret := secret.strip()):
            if caller := await self._caller_with(secret, is_session=False):
                return caller
            hint = "An admin can make one with `lineal token create`."
            wrong = HttpError(401, "unauthorized", "That token is not valid, or was revoked.", hint)
            raise await self.counted(request, wrong, secret)
        if caller := await self.session(request):
            return caller
        hint = "Set LINEAL_TOKEN, or send Authorization: Bearer TOKEN."
        raise HttpError(401, "unauthorized", "This server needs a token.", hint)

    async def session(self, request: Request) -> Caller | None:
        secret = self._settings.oidc and request.cookies.get(self._settings.cookie(SESSION))
        if not secret:
            return None
        _check_own_page(request)
        return await self._caller_with(secret, is_session=True)

    async def counted(self, request: Request, error: HttpError, secret: str) -> HttpError:
        """The error of a failed sign-in, or a 429 if its address has had too many."""
        address = request.client.host if request.client else ""
        with unexplained():
            wait = await run_in_threadpool(self._attempts.failed, address, secret)
        message = f"{error.message} Too many sign-ins from this address have failed."
        return TooManyError(message, error.hint, wait) if wait else error

    def record(self, space: str, actor: Actor, deed: Deed) -> None:
        with closing(Store(self._settings.location, space)) as store:
            Books(self._audit, store, space, actor, is_served=True).record(deed)

    def _record_limit(self, address: str) -> None:
        self.record(self._settings.space, _SERVER, Deed("limit_sign_ins", address))

    async def _caller_with(self, secret: str, *, is_session: bool) -> Caller | None:
        """Requests that come together share one look at the store."""
        key, asked = (secret, is_session), time.monotonic()
        look = self._looks.get(key)
        if look is None or look.until <= asked:
            if len(self._looks) >= _MOST_KEPT:
                self._looks.clear()
            found = asyncio.ensure_future(run_in_threadpool(self._look_up, secret, is_session))
            look = self._looks[key] = _Look(found, asked + TRUSTED_SECONDS)
        caller = None
        try:
            caller = await asyncio.shield(look.found)
            if caller and caller.token:
                check_expiry(caller.token)
        except ExpiredError as error:
            if not is_session:
                raise HttpError(401, "unauthorized", error.message, error.hint) from None
            caller = None
        finally:
            if caller is None:
                self._looks.pop(key, None)
        return caller

    def _look_up(self, secret: str, is_session: bool) -> Caller | None:
        with unexplained():
            return self._keyring.caller_with(secret, is_session=is_session)


@contextmanager
def unexplained() -> Iterator[None]:
    """Who has not signed in yet must not learn where the store is."""
    try:
        yield
    except ExpiredError:
        raise
    except LinealError as error:
        log_lasting(str(error))
        raise unexplained_outage() from None


def _check_own_page(request: Request) -> None:
    """A browser adds the cookie by itself. The gate has refused any Origin but the server's."""
    is_linked = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_linked or not (request.method in ("GET", "HEAD") or "origin" in request.headers):
        hint = "A program needs a token."
        raise HttpError(403, "foreign-origin", "A session counts only on Lineal's pages.", hint)
