"""How a server was started."""

from dataclasses import dataclass

from lineal.connections.listening import is_loopback


@dataclass(frozen=True, slots=True)
class Settings:
    """`space` is for requests that name none. Past `max_backlog` waiting events, more get a 503."""

    location: str
    space: str
    host: str
    port: int
    auth: bool
    max_backlog: int

    @property
    def signs_in(self) -> bool:
        return self.auth or not is_loopback(self.host)
