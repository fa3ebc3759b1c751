"""Named texts that a space keeps outside its revisions."""

import sqlalchemy as sa

from lineal.store.schema import monitor_notes

_N = monitor_notes.c
_FIRST, _END = (sa.bindparam(name, type_=sa.Text) for name in ("first", "end"))
_BETWEEN = sa.select(monitor_notes).where(_N.name >= _FIRST, _N.name < _END).order_by(_N.name)


class Notes:
    def __init__(self, connection: sa.Connection) -> None:
        self._execute = connection.execute

    def get(self, name: str) -> str | None:
        return self._execute(sa.select(_N.body).where(_N.name == name)).scalar()

    def starting_with(self, prefix: str) -> dict[str, str]:
        return dict(self._execute(_BETWEEN, {"first": prefix, "end": f"{prefix}\U0010ffff"}).all())

    def save(self, name: str, body: str | None) -> None:
        """None removes it."""
        self._execute(monitor_notes.delete().where(_N.name == name))
        if body is not None:
            self._execute(monitor_notes.insert(), {"name": name, "body": body})
