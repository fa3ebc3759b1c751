"""The tokens that people make for themselves."""

from lineal.access.admin import Admin
from lineal.access.expiry import expiry_of, now
from lineal.access.tokens import NewToken, TokenRecord, Tokens, issue, token_record
from lineal.model.errors import ForbiddenError, LinealError, NameLookupError
from lineal.model.people import Role

_MOST_TOKENS = 50


def create_personal_token(
    own: Admin, role: Role | None, expires: str | None, longest: str
) -> NewToken:
    """It must expire, since Lineal learns of a change of groups only at a sign-in."""
    caller, start = own.caller, now()
    if not caller.has_session:
        hint = "Sign in to the web app, or ask an admin for `lineal token create`."
        raise ForbiddenError("A personal token needs a sign-in through the provider.", hint)
    role = role or caller.role_in(own.space) or "viewer"
    if not caller.may(role, own.space):
        message = f"You do not have the role {role} in the space {own.space}."
        raise ForbiddenError(message, "Choose a lower one.")
    end = expiry_of(expires or longest, start)
    if end > expiry_of(longest, start):
        raise LinealError(f"A personal token lasts at most {longest}.", "Choose a shorter time.")
    own.directory.remove_expired(start)
    if len(personal_tokens(own).tokens) >= _MOST_TOKENS:
        raise LinealError(f"You have {_MOST_TOKENS} tokens in this space.", "Revoke one first.")
    return issue(own.directory, "personal", caller.name, role, own.space, end)


def personal_tokens(own: Admin) -> Tokens:
    wanted = "personal", own.caller.name, own.space
    every = own.directory.tokens() if own.caller.has_session else ()
    return Tokens([token_record(t) for t in every if (t.kind, t.user_name, t.space) == wanted])


def revoke_personal_token(own: Admin, token_id: str) -> TokenRecord:
    token = next((each for each in personal_tokens(own).tokens if each.id == token_id), None)
    if token is None:
        raise NameLookupError("None of your tokens in this space has that id.", "List them again.")
    own.directory.remove_token(token.id)
    return token
