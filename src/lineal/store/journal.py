"""Reports on queries that are durable, and wait for their space's writer."""

from collections.abc import Collection

import msgspec
import sqlalchemy as sa

from lineal.model.served import ServedQuery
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
_DELETE = _reports.delete().where(_reports.c.id.in_(sa.bindparam("ids", expanding=True)))
_decode = msgspec.msgpack.Decoder(ServedQuery).decode


class Journal(SharedPart):
    """A report leaves after it is applied, and applying it twice changes nothing."""

    def __init__(self, location: str, space: str) -> None:
        super().__init__(location, JOURNAL, _metadata, "0001")
        self._space = space

    def put(self, report: ServedQuery) -> None:
        row = {"space": self._space, "body": msgspec.msgpack.encode(report)}
        with self._writing() as connection:
            connection.execute(_INSERT, row)

    def oldest(self) -> dict[int, ServedQuery]:
        """Asking makes no table, so it takes no right to write."""
        if not self._exists():
            return {}
        with self._explained(), self._backend.reading() as connection:
            if not (self._is_ready or stored_version(connection)):
                return {}
            rows = connection.execute(_OLDEST, {"space": self._space}).all()
        return {number: _decode(body) for number, body in rows}

    def remove(self, ids: Collection[int]) -> None:
        if ids:
            with self._writing() as connection:
                connection.execute(_DELETE, {"ids": list(ids)})
