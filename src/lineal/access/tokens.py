"""Makes tokens, and tells of them without their secrets."""

import secrets
from dataclasses import asdict, dataclass
from datetime import datetime

from lineal.access.callers import digest_of
from lineal.access.expiry import now
from lineal.model.people import Role, Token, TokenKind
from lineal.model.runs import time_of
from lineal.store.people import Directory


@dataclass(slots=True)
class TokenRecord:
    """`space` is null where it works in every space in which its user has a role.

    `last_used` can be a minute behind.
    """

    id: str
    user: str
    role: str
    space: str | None
    created: datetime
    kind: TokenKind
    expires: datetime | None
    expired: bool
    last_used: datetime | None


@dataclass(slots=True)
class NewToken(TokenRecord):
    """Only the hash of `token` is stored, so it cannot be shown again."""

    token: str


@dataclass(slots=True)
class Tokens:
    tokens: list[TokenRecord]


def issue(
    directory: Directory, kind: TokenKind, user: str, role: Role, space: str, expires: int | None
) -> NewToken:
    secret = f"lineal_{secrets.token_urlsafe(32)}"
    token = Token(secrets.token_hex(6), digest_of(secret), user, role, space, now(), kind, expires)
    directory.add_token(token)
    return NewToken(**asdict(token_record(token)), token=secret)


def token_record(token: Token) -> TokenRecord:
    return TokenRecord(
        *(token.id, token.user_name, token.role, token.space or None, time_of(token.created)),
        kind=token.kind,
        expires=None if token.expires is None else time_of(token.expires),
        expired=token.has_expired(now()),
        last_used=None if token.last_used is None else time_of(token.last_used),
    )
