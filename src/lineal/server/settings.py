"""How a server was started."""

from dataclasses import dataclass, field

from lineal.connections.listening import is_loopback
from lineal.sources.server_settings import Oidc, Serving


@dataclass(frozen=True, slots=True)
class Settings:
    """`space` is for requests that name none. Past `max_backlog` waiting events, more get a 503."""

    location: str
    space: str
    host: str
    port: int
    auth: bool
    max_backlog: int
    serving: Serving = field(default_factory=Serving)
    oidc: Oidc | None = field(default=None, repr=False)

    @property
    def signs_in(self) -> bool:
        return self.auth or bool(self.oidc or self.serving.url) or not is_loopback(self.host)

    @property
    def has_tls(self) -> bool:
        return self.serving.url.startswith("https://")

    def cookie(self, name: str) -> str:
        """With that prefix, a browser lets no neighbouring host set it."""
        return f"{'__Host-' * self.has_tls}lineal_{name}"

    def lends_project_to(self, space: str) -> bool:
        return not self.signs_in or space == self.space or space in self.serving.spaces
