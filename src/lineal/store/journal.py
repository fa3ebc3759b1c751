"""Reports on queries that are durable, and wait to be applied to their space."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import msgspec
import sqlalchemy as sa

from lineal.model.served import ServedQuery
from lineal.store.backends.choosing import backend_for
from lineal.store.schema import JOURNAL
from lineal.store.shared import SharedPart
from lineal.store.versions import stored_version

AT_ONCE = 100

_metadata = sa.MetaData()
_reports = sa.Table(
    "reports",
    _metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
    sa.Column("space", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)
_INSERT = _reports.insert()
_OLDEST = (
    sa.select(*_reports.c["id", "body"])
    .where(_reports.c.space == sa.bindparam("space"))
    .order_by(_reports.c.id)
    .limit(AT_ONCE)
)
_ANY = sa.select(sa.exists().where(_reports.c.space == sa.bindparam("space")))
_DELETE = _reports.delete().where(_reports.c.id.in_(sa.bindparam("ids", expanding=True)))
_decode = msgspec.msgpack.Decoder(ServedQuery).decode


class Journal(SharedPart):
    """A report leaves after it is applied, and applying it twice changes nothing."""

    def __init__(self, location: str, space: str) -> None:
        super().__init__(location, JOURNAL, _metadata, "0001")
        self._space = space
        self._turns = backend_for(location, f"{JOURNAL}_turns")

    def put(self, report: ServedQuery) -> None:
        row = {"space": self._space, "body": msgspec.msgpack.encode(report)}
        with self._writing() as connection:
            connection.execute(_INSERT, row)

    def has_any(self) -> bool:
        """Asking makes no table, so it takes no right to write."""
        if not self._exists():
            return False
        with self._explained(), self._backend.reading() as connection:
            is_made = self._is_ready or stored_version(connection)
            return bool(is_made and connection.scalar(_ANY, {"space": self._space}))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Those who apply reports wait for each other here, and so need never wait for a scan."""
        with self._turns.explained(), self._turns.writing(lambda: None):
            yield

    def oldest(self) -> dict[int, ServedQuery]:
        with self._reading() as connection:
            rows = connection.execute(_OLDEST, {"space": self._space}).all()
        return {number: _decode(body) for number, body in rows}

    def remove(self, ids: Collection[int]) -> None:
        with self._writing() as connection:
            connection.execute(_DELETE, {"ids": list(ids)})

    def close(self) -> None:
        super().close()
        self._turns.close()
