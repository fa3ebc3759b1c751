"""Keeps a space's public tables in a file of their own, since the store holds much more."""

import os
import re
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from hashlib import blake2b
from pathlib import Path

from filelock import FileLock

from lineal.graph.public import graph_parts, history_parts
from lineal.graph.public.file import CopyFile, remove
from lineal.model.errors import LinealError
from lineal.store.backends.base import Backend
from lineal.store.public_graph import PublicGraph
from lineal.store.snapshot import Snapshot

_Part = Callable[[CopyFile, PublicGraph], None]
_PARTS: dict[str, tuple[_Part, ...]] = {
    "datasets": (graph_parts.datasets, graph_parts.sizes),
    "columns": (graph_parts.columns,),
    "dataset_edges": (graph_parts.dataset_edges,),
    "column_edges": (graph_parts.column_edges,),
    "jobs": (graph_parts.jobs,),
    "job_datasets": (graph_parts.jobs,),
    "runs": (history_parts.runs,),
    "queries": (history_parts.queries, history_parts.shapes),
    "query_shapes": (history_parts.shapes,),
    "query_totals": (history_parts.totals,),
    "query_datasets": (graph_parts.touches, graph_parts.served_touches),
}
# What follows AS or BY on its line is no table. Any other word may be one.
_WORD = re.compile(r"(?:as|by) +\w+|(\w+)")
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Copy:
    def __init__(self, snapshot: Snapshot) -> None:
        self._backend = snapshot.tables.backend
        self._path = _place(self._backend)

    def fresh_for(self, sql: str, anew: bool = False) -> Path:
        """The file, with the tables that this SQL can name as the store has them now."""
        words = set(_WORD.findall(sql.lower()))
        parts = dict.fromkeys(part for name in _PARTS if name in words for part in _PARTS[name])
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock")):
                if anew:
                    remove(self._path)
                self._refresh(list(parts))
        except (OSError, sqlite3.DatabaseError) as error:
            if getattr(error, "sqlite_errorcode", 0) in _DAMAGED and not anew:
                return self.fresh_for(sql, anew=True)
            message = f"The copy of the public tables in {self._path.parent} cannot be written"
            hint = "Check that folder's permissions and its disk. It is safe to delete."
            raise LinealError(f"{message}: {error}.", hint) from None
        return self._path

    def _refresh(self, parts: list[_Part]) -> None:
        """The store is read under the lock, or a slow process could put back an older state."""
        with (
            closing(CopyFile(self._path)) as file,
            self._backend.reading() as connection,
            file.transaction(),
        ):
            graph = PublicGraph(self._backend, connection)
            if file.state("restored") != (restored := graph.changes.restored_at()):
                file.execute("DELETE FROM copied")
                file.remember("restored", restored)
            for part in parts:
                part(file, graph)


def _place(backend: Backend) -> Path:
    """Each user has their own, since a copy that another could write could not be trusted."""
    url = backend.engine.url
    if url.drivername == "sqlite":
        store = Path(url.database or "").absolute()
        user = "" if sys.platform == "win32" else f"-{os.getuid()}"
        return store.parent / f".public{user}" / f"{store.stem}.sqlite"
    server = f"{url.set(password='')} {backend.location}".encode(errors="replace")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    return cache / "lineal" / f"{blake2b(server, digest_size=12).hexdigest()}.sqlite"
