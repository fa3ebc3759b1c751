"""Users, tokens and sessions for a terminal."""

from collections.abc import Iterator
from datetime import datetime

from rich.console import RenderableType

from lineal.access.admin import Sessions, UserRecord, Users
from lineal.access.tokens import TokenRecord, Tokens
from lineal.render.pieces import moment, table, text

_NONE_YET = "`lineal token create NAME --role ROLE` makes one."


def tokens_lines(found: Tokens) -> Iterator[RenderableType]:
    rows = [
        (t.id, t.user, t.role, t.space, moment(t.created), _expiry(t), _or_never(t.last_used))
        for t in found.tokens
    ]
    headers = ["id", "user", "role", "only in", "created", "expires", "last used"]
    yield table(headers, rows) if rows else text(f"This space has no token. {_NONE_YET}")


def sessions_lines(found: Sessions) -> Iterator[RenderableType]:
    rows = [
        (s.id, s.user, moment(s.created), _or_never(s.expires), _or_never(s.last_used))
        for s in found.sessions
    ]
    headers = ["id", "user", "signed in", "expires", "last used"]
    yield table(headers, rows) if rows else text("Nobody is signed in through the provider.")


def users_lines(found: Users) -> Iterator[RenderableType]:
    rows = [(user.name, _role(user), ", ".join(user.teams)) for user in found.users]
    yield table(["user", "role", "teams"], rows) if rows else text(f"No user. {_NONE_YET}")


def user_lines(user: UserRecord) -> Iterator[RenderableType]:
    teams = f", in {', '.join(user.teams)}" if user.teams and user.role else ""
    yield text(
        (user.name, "bold"), f" is {_role(user)}{teams}." if user.role else " has no role here."
    )


def _role(user: UserRecord) -> str:
    return f"{user.role}{'' if user.role == user.given_role else ' (by group)'}"


def _expiry(token: TokenRecord) -> str:
    return "expired" if token.expired else _or_never(token.expires)


def _or_never(time: datetime | None) -> str:
    return moment(time) if time else "never"
