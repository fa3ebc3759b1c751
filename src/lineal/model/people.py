"""People, their roles and their tokens."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

Role = Literal["ingest", "viewer", "editor", "admin"]
# Least to most.
ROLES: tuple[Role, ...] = ("ingest", "viewer", "editor", "admin")
# An admin issues a token. A person who has signed in has a session, and can make personal ones.
TokenKind = Literal["issued", "personal", "session"]


class Identity(NamedTuple):
    """Who someone is to a provider, with what their groups gave them when they last signed in."""

    issuer: str
    subject: str
    teams: tuple[str, ...]
    roles: dict[str, Role]
    signed_in: int


class User(NamedTuple):
    """What an admin has given is kept apart from what groups give, so neither undoes the other."""

    name: str
    given_teams: tuple[str, ...]
    given_roles: dict[str, Role]
    identity: Identity | None = None

    @property
    def teams(self) -> tuple[str, ...]:
        return tuple(sorted({*self.given_teams, *(self.identity.teams if self.identity else ())}))

    @property
    def roles(self) -> Mapping[str, Role]:
        if self.identity is None:
            return self.given_roles
        return highest_roles((self.given_roles, self.identity.roles))


class Token(NamedTuple):
    """Its `role` is the most that it allows. With a `space`, it works in no other."""

    id: str
    digest: str
    user_name: str
    role: Role
    space: str
    created: int
    kind: TokenKind = "issued"
    expires: int | None = None
    last_used: int | None = None

    def has_expired(self, now: int) -> bool:
        return self.expires is not None and self.expires <= now


class Failures(NamedTuple):
    """What an address has had refused `since` a time. `last` marks the latest wrong secret."""

    slot: int
    since: int
    weight: int
    last: str


def highest_roles(grants: Iterable[Mapping[str, Role]]) -> dict[str, Role]:
    pairs = (pair for roles in grants for pair in roles.items())
    return dict(sorted(pairs, key=lambda pair: ROLES.index(pair[1])))
