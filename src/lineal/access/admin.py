"""Manages the users, tokens and sessions of one space."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from lineal.access.callers import Caller
from lineal.access.expiry import expiry_of, now
from lineal.access.tokens import NewToken, TokenRecord, Tokens, issue, token_record
from lineal.model.errors import ForbiddenError, LinealError, NameLookupError
from lineal.model.people import ROLES, Role, User
from lineal.model.runs import time_of
from lineal.store.people import Directory

LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Admin:
    directory: Directory
    space: str
    caller: Caller

    def governs(self, user: User) -> bool:
        """Whether they may change what holds for the user beyond this space."""
        return all(self.caller.may("admin", space) for space in user.roles)


@dataclass(slots=True)
class UserRecord:
    """`role` is theirs in this space: the higher of `given_role` and their groups' `group_role`.

    `teams` are `given_teams` and those of their groups. `signed_in` is when they last did so
    through the provider.
    """

    name: str
    role: str | None
    teams: list[str]
    given_role: str | None
    given_teams: list[str]
    group_role: str | None
    signed_in: datetime | None


@dataclass(slots=True)
class Users:
    users: list[UserRecord]


@dataclass(slots=True)
class SessionRecord:
    id: str
    user: str
    created: datetime
    expires: datetime | None
    last_used: datetime | None


@dataclass(slots=True)
class Sessions:
    sessions: list[SessionRecord]


def create_token(
    admin: Admin, user: str, *, role: Role, teams: Sequence[str] = (), expires: str | None = None
) -> NewToken:
    """Makes a bearer token. Its user gets that role in this space, unless they have a higher.

    `expires` is a length such as 12h or 30d, or an ISO 8601 time. Without it, it lasts.
    """
    end = None if expires is None else expiry_of(expires, now())
    known = _user(admin, user)
    held = known.roles.get(admin.space)
    is_enough = held is not None and ROLES.index(held) >= ROLES.index(_checked(role))
    more = [*known.given_teams, *teams] if teams else None
    set_user(admin, known.name, role=None if is_enough else role, teams=more)
    # Or the admin of one space could make a token that reaches its user's other spaces.
    is_fixed = role == "ingest" or admin.caller.token is not None
    return issue(admin.directory, "issued", known.name, role, admin.space if is_fixed else "", end)


def tokens(admin: Admin) -> Tokens:
    """The tokens of this space, without their secrets."""
    return Tokens([each for each in _of_space(admin) if each.kind != "session"])


def revoke_token(admin: Admin, token_id: str) -> TokenRecord:
    """Ends a token, by the id that `tokens` lists. Once it returns, no server takes it."""
    token = next((each for each in tokens(admin).tokens if each.id == token_id), None)
    if token is None:
        raise NameLookupError("No token of this space has that id.", "See `lineal token list`.")
    if token.space is None and not admin.governs(_user(admin, token.user)):
        hint = f"Take away their role here with `lineal user remove {token.user}`."
        raise ForbiddenError("That token also works in spaces where you are no admin.", hint)
    admin.directory.remove_token(token.id)
    return token


def sessions(admin: Admin) -> Sessions:
    """The browsers in which people of this space are signed in through the provider."""
    live = (each for each in _of_space(admin) if each.kind == "session" and not each.expired)
    return Sessions([SessionRecord(s.id, s.user, s.created, s.expires, s.last_used) for s in live])


def end_session(admin: Admin, session_id: str) -> SessionRecord:
    """Signs a browser out, by the id that `sessions` lists. Its user can sign in again."""
    session = next((each for each in sessions(admin).sessions if each.id == session_id), None)
    if session is None:
        hint = "See `lineal user sessions`."
        raise NameLookupError("No session of this space has that id.", hint)
    admin.directory.remove_token(session.id)
    return session


def users(admin: Admin) -> Users:
    """Those who have a role in this space."""
    every = admin.directory.users().values()
    return Users([_record(user, admin.space) for user in every if admin.space in user.roles])


def set_user(
    admin: Admin,
    name: str,
    *,
    role: Role | Literal["none"] | None = None,
    teams: Sequence[str] | None = None,
) -> UserRecord:
    """Sets a user's role in this space, or their teams. A new user needs a role.

    What their groups give them comes on top. The role `none` leaves them only that.
    """
    user = _user(admin, name)
    if role in (None, "none") and admin.space not in user.roles:
        raise LinealError(f"{user.name} has no role in this space.", "Give one with --role.")
    if teams is not None:
        if not admin.governs(user):
            message = f"{user.name} is also in spaces where you are no admin."
            raise ForbiddenError(message, "Ask an admin of all of them to set the teams.")
        user = user._replace(given_teams=tuple(sorted({checked_name(t) for t in teams if t})))
    if role == "none":
        user.given_roles.pop(admin.space, None)
    elif role is not None:
        user.given_roles[admin.space] = _checked(role)
    admin.directory.save_user(user)
    return _record(user, admin.space)


def remove_user(admin: Admin, name: str) -> UserRecord:
    """Takes away a user's role in this space, which ends their tokens' access to it.

    A role that their groups give comes back if they sign in again.
    """
    user = _user(admin, name)
    if admin.space not in user.roles:
        raise NameLookupError(f"{user.name} has no role in this space.", "See `lineal user list`.")
    user.given_roles.pop(admin.space, None)
    if user.identity:
        user.identity.roles.pop(admin.space, None)
    admin.directory.save_user(user)
    return _record(user, admin.space)


def access_by_space(directory: Directory) -> dict[str, set[object]]:
    """Teams and tokens can reach beyond the space in which they are set."""
    users = directory.users()
    access: dict[str, set[object]] = {}
    for user in users.values():
        for space, role in user.roles.items():
            given = user.given_roles.get(space), user.given_teams
            access.setdefault(space, set()).add((user.name, role, user.teams, given))
    for token in directory.tokens():
        for space in users[token.user_name].roles:
            if token.space in ("", space):
                access[space].add(token.id)
    return access


def _of_space(admin: Admin) -> list[TokenRecord]:
    users = admin.directory.users()
    return [
        token_record(token)
        for token in admin.directory.tokens()
        if token.space in ("", admin.space) and admin.space in users[token.user_name].roles
    ]


def _user(admin: Admin, name: str) -> User:
    name = checked_name(name)
    return admin.directory.users(name).get(name) or User(name, (), {})


def checked_name(given: str) -> str:
    name = given.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        hint = f"Use 1 to {LONGEST_NAME} printable characters."
        raise LinealError(f"{given[:50]!r} cannot name a user or a team.", hint)
    return name


def _checked(role: Role) -> Role:
    if role not in ROLES:
        raise LinealError(f"There is no role called {role!r}.", f"Use one of {', '.join(ROLES)}.")
    return role


def _record(user: User, space: str) -> UserRecord:
    identity = user.identity
    return UserRecord(
        *(user.name, user.roles.get(space), list(user.teams)),
        given_role=user.given_roles.get(space),
        given_teams=list(user.given_teams),
        group_role=identity.roles.get(space) if identity else None,
        signed_in=time_of(identity.signed_in) if identity else None,
    )
