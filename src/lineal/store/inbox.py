"""Events that are durable, and wait to be applied to their space."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from lineal.model.runs import Event
from lineal.store.shared import SharedPart
from lineal.store.tables import CHUNK

_metadata = sa.MetaData()
_parcels = sa.Table(
    "parcels",
    _metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
    sa.Column("space", sa.Text, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("events", sa.Integer, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.Index("ix_parcels_space", "space", "id", "events", "size"),
    sqlite_autoincrement=True,
)
_INSERT = _parcels.insert().returning(_parcels.c.id)
_NEWEST = sa.select(sa.func.max(_parcels.c.id)).where(_parcels.c.space == sa.bindparam("space"))


class Parcel(NamedTuple):
    """Events that one sender gave for one space."""

    space: str
    actor: str
    events: Sequence[Event]


class Inbox(SharedPart):
    """A parcel leaves once it is applied. A cursor would lose those that commit out of order."""

    def __init__(self, location: str) -> None:
        super().__init__(location, "_inbox", _metadata, "0001")

    def put(self, parcels: Collection[Parcel]) -> list[int]:
        with self._writing() as connection:
            return [connection.execute(_INSERT, _row(each)).scalar_one() for each in parcels]

    def backlog(self) -> dict[str, int]:
        """How many events wait, by space. Asking does not bring back a deleted folder."""
        if not self._exists():
            return {}
        own = _parcels.c
        query = sa.select(own.space, sa.func.sum(own.events)).group_by(own.space)
        with self._reading() as connection:
            return dict(connection.execute(query).all())

    def newest(self, space: str) -> int | None:
        """The last parcel that waits, whichever server took it."""
        if not self._exists():
            return None
        with self._reading() as connection:
            number: int | None = connection.scalar(_NEWEST, {"space": space})
        return number

    def holds(self, space: str, up_to: int) -> bool:
        """Whether that parcel, or one before it, is still waiting."""
        if not self._exists():
            return False
        waiting = sa.exists().where(_parcels.c.space == space, _parcels.c.id <= up_to)
        with self._reading() as connection:
            return bool(connection.scalar(sa.select(waiting)))

    def oldest(self, space: str, most_bytes: int) -> dict[int, Parcel]:
        own = _parcels.c
        query = sa.select(own.id, own.size).where(own.space == space).order_by(own.id).limit(CHUNK)
        with self._reading() as connection:
            ids = []
            for number, size in connection.execute(query).all():
                if most_bytes > 0:
                    ids.append(number)
                most_bytes -= size
            rows = connection.execute(sa.select(own.id, own.actor, own.body).where(own.id.in_(ids)))
            return {n: Parcel(space, actor, [*_events(body)]) for n, actor, body in rows}

    def remove(self, ids: Collection[int]) -> None:
        with self._writing() as connection:
            connection.execute(_parcels.delete().where(_parcels.c.id.in_(ids)))


def _row(parcel: Parcel) -> dict[str, object]:
    body = "\n".join(f"{event.id} {event.at} {event.body}" for event in parcel.events).encode()
    counts = {"events": len(parcel.events), "size": len(body)}
    return {"space": parcel.space, "actor": parcel.actor, "body": body, **counts}


def _events(body: bytes) -> Iterator[Event]:
    for line in body.decode().split("\n"):
        event_id, at, text = line.split(" ", 2)
        yield Event(event_id, int(at), text)
