"""How a gateway was started."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from lineal.connections.listening import is_loopback
from lineal.model.errors import LinealError
from lineal.model.names import DEFAULT_SPACE
from lineal.sources.virtual.settings import Limits


@dataclass(frozen=True, slots=True)
class Settings:
    """An address that gives `most_failures` wrong tokens in `failure_seconds` is told to wait."""

    location: str
    space: str = DEFAULT_SPACE
    host: str = "127.0.0.1"
    port: int = 3306
    auth: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    limits: Limits | None = None
    most_connections: int = 200
    sign_in_seconds: float = 10
    most_failures: int = 20
    failure_seconds: float = 60

    @property
    def signs_in(self) -> bool:
        return self.auth or not is_loopback(self.host)

    def tls(self) -> ssl.SSLContext | None:
        if self.tls_cert is None:
            if self.signs_in or self.tls_key:
                where = "With --auth" if self.auth else f"On {self.host}"
                message = f"{where} the gateway takes tokens as passwords, and so needs TLS."
                hint = "Give --tls-cert and --tls-key."
                raise LinealError(message if self.signs_in else "TLS needs a certificate.", hint)
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.tls_cert, self.tls_key, password="")
        except OSError as error:
            hint = "Give a PEM certificate and its key, with no passphrase."
            message = f"Cannot use {self.tls_cert} and its key: {error.strerror}."
            raise LinealError(message, hint) from None
        return context
