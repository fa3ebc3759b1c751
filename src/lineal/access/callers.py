"""Who calls, and what they may do."""

from dataclasses import dataclass
from hashlib import sha256

from lineal.access.deeds import Actor
from lineal.model.people import ROLES, Role, Token, User

_ALLOWS: dict[Role, tuple[Role, ...]] = {
    "ingest": ("ingest",),
    "viewer": ("viewer",),
    "editor": ("ingest", "viewer", "editor"),
    "admin": ROLES,
}


@dataclass(frozen=True, slots=True)
class Caller:
    """Without a token it is whoever can open the store itself, who may do anything."""

    name: str
    user: User | None = None
    token: Token | None = None
    # The server itself, acting on its schedule.
    is_server: bool = False
    # In a space that the server's lineal.yml is not for.
    is_guest: bool = False

    @property
    def actor(self) -> Actor:
        if self.token:
            return Actor(self.name, "authenticated", self.token.id)
        return Actor(self.name, "server" if self.is_server else "claimed")

    @property
    def has_session(self) -> bool:
        return self.token is not None and self.token.kind == "session"

    @property
    def fixed_space(self) -> str:
        return self.token.space if self.token else ""

    def role_in(self, space: str) -> Role | None:
        """A token never does more than it was made for, nor more than its user may now."""
        if self.token is None or self.user is None:
            return "admin"
        granted = self.user.roles.get(space)
        if granted is None or self.fixed_space not in ("", space):
            return None
        role = min(granted, self.token.role, key=ROLES.index)
        # An admin may issue a viewer a token that sends events. A personal one has no such leave.
        if self.token.kind == "personal" and role not in _ALLOWS[granted]:
            return None
        return role if role in _ALLOWS[self.token.role] else None

    def may(self, needed: Role, space: str) -> bool:
        role = self.role_in(space)
        return role is not None and needed in _ALLOWS[role]


def digest_of(secret: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()
