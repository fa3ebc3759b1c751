"""Errors as HTTP replies, all in one form."""

from dataclasses import dataclass, field

import msgspec
from fastapi import Response

from lineal.model import errors
from lineal.model.errors import LinealError

_RETRY_SECONDS = 2
_KINDS: dict[type[LinealError], tuple[int, str]] = {
    errors.NameLookupError: (404, "unknown-name"),
    errors.BreakingChangeError: (400, "breaking"),
    errors.EmptySpaceError: (404, "empty-space"),
    errors.ForbiddenError: (403, "forbidden"),
    errors.StoreUnavailableError: (503, "unavailable"),
}
_HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": str(_RETRY_SECONDS)}}


@dataclass(slots=True)
class Refusal:
    """`error` is for programs, and `hint` gives the next step."""

    error: str
    message: str
    hint: str
    candidates: list[str] = field(default_factory=list)


class HttpError(LinealError):
    def __init__(self, status: int, kind: str, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.status = status
        self.kind = kind


class TooManyError(HttpError):
    def __init__(self, message: str, hint: str, seconds: int) -> None:
        super().__init__(429, "too-many-attempts", message, hint)
        self.seconds = seconds


def unexplained_outage() -> LinealError:
    """For callers who are not known: the cause would tell them where the store is."""
    return errors.StoreUnavailableError("The store does not answer.", "See the server's log.")


def json_reply(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def refusal(error: LinealError, headers: dict[str, str] | None = None) -> Response:
    status, kind = (
        (error.status, error.kind)
        if isinstance(error, HttpError)
        else next((_KINDS[k] for k in type(error).__mro__ if k in _KINDS), (400, "bad-request"))
    )
    message = error.message.encode(errors="replace").decode()
    body = Refusal(kind, message, error.hint, getattr(error, "candidates", []))
    if isinstance(error, TooManyError):
        headers = {"retry-after": str(error.seconds)}
    return json_reply(body, status, _HEADERS.get(status, headers))
