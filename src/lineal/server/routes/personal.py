"""The tokens that people who signed in through the provider make for themselves."""

from collections.abc import Callable

from fastapi import Request, Response
from pydantic import BaseModel

from lineal.access import personal
from lineal.access.admin import Admin
from lineal.access.deeds import Deed
from lineal.access.tokens import NewToken, TokenRecord, Tokens
from lineal.model.people import Role
from lineal.server.refusals import json_reply
from lineal.server.routing import Visit, needs, new_router, visit_of
from lineal.sources.server_settings import Oidc

router = new_router("Access", "/api")


class PersonalTokenRequest(BaseModel, extra="forbid"):
    """By default it has the caller's role, and lasts as long as the server allows."""

    role: Role | None = None
    expires: str | None = None


class RevokePersonalTokenRequest(BaseModel, extra="forbid"):
    token_id: str


@router.get("/personal-tokens", response_model=Tokens, openapi_extra=needs("viewer"))
def personal_tokens(request: Request) -> Response:
    """The caller's personal tokens in this space. Only a session has any."""
    visit = visit_of(request)
    with visit.service.porter.people.read() as directory:
        return json_reply(personal.personal_tokens(Admin(directory, visit.space, visit.caller)))


@router.post("/create-personal-token", response_model=NewToken, openapi_extra=needs("viewer"))
def create_personal_token(request: Request, body: PersonalTokenRequest) -> Response:
    """A token for this space that does no more than the caller may. It needs a session."""
    visit = visit_of(request)
    longest = (visit.service.settings.oidc or Oidc()).longest_token
    return _changed(
        *(visit, "create_token"),
        lambda own: personal.create_personal_token(own, body.role, body.expires, longest),
    )


@router.post("/revoke-personal-token", response_model=TokenRecord, openapi_extra=needs("viewer"))
def revoke_personal_token(request: Request, body: RevokePersonalTokenRequest) -> Response:
    """Ends one of the caller's personal tokens."""
    return _changed(
        *(visit_of(request), "revoke_token"),
        lambda own: personal.revoke_personal_token(own, body.token_id),
    )


def _changed(visit: Visit, action: str, change: Callable[[Admin], TokenRecord]) -> Response:
    porter = visit.service.porter
    with porter.people.write() as directory:
        token = change(Admin(directory, visit.space, visit.caller))
        details = {"token_id": token.id, "role": token.role, "expires": token.expires}
        deed = Deed(action, token.user, details | {"personal": True})
        porter.record(visit.space, visit.caller.actor, deed)
    return json_reply(token)
