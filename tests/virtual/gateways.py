"""A gateway that runs in the test's own process."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple

import pymysql
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from lineal.virtual.gateway.server import Gateway
from lineal.virtual.gateway.settings import Settings


class RunningGateway(NamedTuple):
    port: int

    def connect(self, **options: Any) -> pymysql.Connection:
        defaults = {"host": "127.0.0.1", "port": self.port, "user": "ana", "read_timeout": 60}
        return pymysql.connect(**(defaults | options))

    def rows(self, sql: str, **options: Any) -> list[tuple[Any, ...]]:
        with self.connect(**options) as connection:
            return rows_of(connection, sql)


def rows_of(connection: pymysql.Connection, sql: str) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return list(cursor.fetchall())


@contextmanager
def running_gateway(store: str | Path, **options: Any) -> Iterator[RunningGateway]:
    """`options` are those of `Settings`. Its project is that of the working folder."""
    with Gateway(Settings(str(store), port=0, **options)) as gateway:
        yield RunningGateway(gateway.port)


def self_signed(folder: Path) -> Path:
    """A certificate for 127.0.0.1, with its key in the same file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=127.0.0.1"), timedelta(days=1)
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (file := folder / "gateway.pem").write_bytes(certificate.public_bytes(Encoding.PEM) + secret)
    return file
