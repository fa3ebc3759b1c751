"""Opens one space of a store, for reading or for writing."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from lineal.model.errors import LinealError
from lineal.store.backends import Backend, Postgres, Sqlite
from lineal.store.schema import HEAD
from lineal.store.snapshot import Snapshot
from lineal.store.versions import bring_up_to_date, stored_version
from lineal.store.writer import Writer

DEFAULT_SPACE = "default"
_SPACE = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")


class Store:
    def __init__(self, location: str, space: str = DEFAULT_SPACE) -> None:
        if not _SPACE.fullmatch(space):
            hint = "Use up to 50 lower-case letters, digits, - and _."
            raise LinealError(f"{space!r} cannot name a space.", hint)
        self._backend = _backend(location, space)

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def read(self, revision: int | None = None) -> Iterator[Snapshot]:
        """The graph as it is now, or as it was at a revision."""
        with self._explained():
            if not self._backend.exists():
                raise self._empty()
            with self._backend.reading() as connection:
                version = stored_version(connection)
                if version is None:
                    raise self._empty()
                if version == HEAD:
                    yield Snapshot(self._backend, connection, revision)
                    return
        with self.write():
            pass
        with self.read(revision) as snapshot:
            yield snapshot

    @contextmanager
    def write(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[Writer]:
        """One transaction, committed only if the block ends well."""
        with self._explained(), self._backend.writing(on_wait) as connection:
            bring_up_to_date(connection)
            yield Writer(self._backend, connection)
            connection.commit()

    def _empty(self) -> LinealError:
        message = f"Nothing has been scanned into {self._backend.location}."
        return LinealError(message, "Run `lineal scan PATH`, or check --store and --space.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, PermissionError) as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())[:300]
            message = f"The store {self._backend.location} cannot be used: {cause}."
            raise LinealError(message, "Nothing was changed. Check --store.") from error


def _backend(location: str, space: str) -> Backend:
    scheme, is_url, _ = location.partition("://")
    if not is_url:
        return Sqlite(Path(location).expanduser(), space)
    if scheme.partition("+")[0] in ("postgresql", "postgres"):
        return Postgres(location, space)
    raise LinealError(
        f"A store cannot be a {scheme}:// URL.", "Give a folder or a postgresql:// URL."
    )
