"""Manages the users and tokens of one space."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from lineal.access.callers import Caller, digest_of
from lineal.model.errors import ForbiddenError, LinealError, NameLookupError
from lineal.model.people import ROLES, Role, Token, User
from lineal.model.runs import microseconds, time_of
from lineal.store.people import Directory

_LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Admin:
    directory: Directory
    space: str
    caller: Caller

    def governs(self, user: User) -> bool:
        """Whether they may change what holds for the user beyond this space."""
        return all(self.caller.may("admin", space) for space in user.roles)


@dataclass(slots=True)
class TokenRecord:
    """`space` is null where it works in every space in which its user has a role."""

    id: str
    user: str
    role: str
    space: str | None
    created: datetime


@dataclass(slots=True)
class NewToken(TokenRecord):
    """Only the hash of `token` is stored, so it cannot be shown again."""

    token: str


@dataclass(slots=True)
class Tokens:
    tokens: list[TokenRecord]


@dataclass(slots=True)
class UserRecord:
    """`role` is theirs in this space."""

    name: str
    role: str | None
    teams: list[str]


@dataclass(slots=True)
class Users:
    users: list[UserRecord]


def create_token(admin: Admin, user: str, *, role: Role, teams: Sequence[str] = ()) -> NewToken:
    """Makes a bearer token. Its user gets that role in this space, unless they have a higher."""
    known = _user(admin, user)
    held = max(known.roles.get(admin.space, _checked(role)), _checked(role), key=ROLES.index)
    set_user(admin, known.name, role=held, teams=[*known.teams, *teams] if teams else None)
    # Or the admin of one space could make a token that reaches its user's other spaces.
    is_fixed = role == "ingest" or admin.caller.token is not None
    secret = f"lineal_{secrets.token_urlsafe(32)}"
    token = Token(
        *(secrets.token_hex(6), digest_of(secret), known.name, role),
        *(admin.space if is_fixed else "", microseconds(datetime.now(UTC))),
    )
    admin.directory.add_token(token)
    return NewToken(token.id, known.name, role, token.space or None, time_of(token.created), secret)


def tokens(admin: Admin) -> Tokens:
    """The tokens that work in this space, without their secrets."""
    users = admin.directory.users()
    return Tokens(
        [
            TokenRecord(t.id, t.user_name, t.role, t.space or None, time_of(t.created))
            for t in admin.directory.tokens()
            if t.space in ("", admin.space) and admin.space in users[t.user_name].roles
        ]
    )


def revoke_token(admin: Admin, token_id: str) -> TokenRecord:
    """Ends a token, by the id that `tokens` lists."""
    token = next((each for each in tokens(admin).tokens if each.id == token_id), None)
    if token is None:
        raise NameLookupError("No token of this space has that id.", "See `lineal token list`.")
    if token.space is None and not admin.governs(_user(admin, token.user)):
        hint = f"Take away their role here with `lineal user remove {token.user}`."
        raise ForbiddenError("That token also works in spaces where you are no admin.", hint)
    admin.directory.remove_token(token.id)
    return token


def users(admin: Admin) -> Users:
    """Those who have a role in this space."""
    every = admin.directory.users().values()
    return Users([_record(user, admin.space) for user in every if admin.space in user.roles])


def set_user(
    admin: Admin, name: str, *, role: Role | None = None, teams: Sequence[str] | None = None
) -> UserRecord:
    """Sets a user's role in this space, or their teams. A new user needs a role."""
    user = _user(admin, name)
    if role is None and admin.space not in user.roles:
        raise LinealError(f"{user.name} has no role in this space.", "Give one with --role.")
    if teams is not None:
        if not admin.governs(user):
            message = f"{user.name} is also in spaces where you are no admin."
            raise ForbiddenError(message, "Ask an admin of all of them to set the teams.")
        user = user._replace(teams=tuple(sorted({checked_name(team) for team in teams if team})))
    if role is not None:
        user.roles[admin.space] = _checked(role)
    admin.directory.save_user(user)
    return _record(user, admin.space)


def remove_user(admin: Admin, name: str) -> UserRecord:
    """Takes away a user's role in this space, which ends their tokens' access to it."""
    user = _user(admin, name)
    if user.roles.pop(admin.space, None) is None:
        raise NameLookupError(f"{user.name} has no role in this space.", "See `lineal user list`.")
    admin.directory.save_user(user)
    return _record(user, admin.space)


def access_by_space(directory: Directory) -> dict[str, set[object]]:
    """Teams and tokens can reach beyond the space in which they are set."""
    users = directory.users()
    access: dict[str, set[object]] = {}
    for user in users.values():
        for space, role in user.roles.items():
            access.setdefault(space, set()).add((user.name, role, user.teams))
    for token in directory.tokens():
        for space in users[token.user_name].roles:
            if token.space in ("", space):
                access[space].add(token.id)
    return access


def _user(admin: Admin, name: str) -> User:
    name = checked_name(name)
    return admin.directory.users(name).get(name) or User(name, (), {})


def checked_name(given: str) -> str:
    name = given.strip()
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        hint = f"Use 1 to {_LONGEST_NAME} printable characters."
        raise LinealError(f"{given[:50]!r} cannot name a user or a team.", hint)
    return name


def _checked(role: Role) -> Role:
    if role not in ROLES:
        raise LinealError(f"There is no role called {role!r}.", f"Use one of {', '.join(ROLES)}.")
    return role


def _record(user: User, space: str) -> UserRecord:
    return UserRecord(user.name, user.roles.get(space), list(user.teams))
