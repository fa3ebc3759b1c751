"""Runs plans in child processes, within limits of time and memory."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from lineal.model.errors import LinealError, missing_extra
from lineal.sources.config import Project
from lineal.sources.virtual.settings import Limits
from lineal.virtual.plans import Plan

try:
    from lineal.virtual.engine.file_views import FileViews
    from lineal.virtual.engine.relations import Shared
    from lineal.virtual.engine.session import Session
    from lineal.virtual.engine.workers import TICK_S, Pool
except ModuleNotFoundError as error:
    if error.name not in ("pyarrow", "psutil"):
        raise
    raise missing_extra("Querying virtual datasets", "virtual") from None

__all__ = ["Engine", "Session"]
_IDLE_TICK_S = 60


class Engine:
    """Any number of threads may use it. `only_listed` keeps it to what lineal.yml lists."""

    def __init__(
        self, project: Project, *, only_listed: bool = False, limits: Limits | None = None
    ) -> None:
        self.limits = limits = limits or project.config.virtual
        self._scratch = TemporaryDirectory(prefix="lineal-engine-", ignore_cleanup_errors=True)
        scratch = Path(self._scratch.name)
        self._pool, views = Pool(scratch, limits), FileViews(scratch, limits)
        self._shared = Shared(project, only_listed, limits, scratch, self._pool, views)
        self._sessions: set[Session] = set()
        self._changed = threading.Condition()
        self._is_closed = False
        threading.Thread(target=self._watch, name="lineal-limits", daemon=True).start()

    def __enter__(self) -> Self:
        self._pool.warm()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
            sessions = list(self._sessions)
        for session in sessions:
            session.cancel()
        self._pool.close()
        self._scratch.cleanup()

    @contextmanager
    def session(
        self, plan: Plan, given: Mapping[str, Any] | None = None, *, stable: bool = False
    ) -> Iterator[Session]:
        """`given` are Arrow tables, by id. With `stable`, all queries see the same rows."""
        session = Session(self._shared, plan, given or {}, stable)
        with self._changed:
            if self._is_closed:
                raise LinealError("Lineal is shutting down.", "Try again when it is back.")
            self._sessions.add(session)
            self._changed.notify()
        try:
            yield session
        finally:
            try:
                session.lease.close()
            finally:
                with self._changed:
                    self._sessions.discard(session)

    def _watch(self) -> None:
        while True:
            with self._changed:
                if self._is_closed:
                    return
                self._changed.wait(TICK_S if self._sessions else _IDLE_TICK_S)
                sessions = list(self._sessions)
            for session in sessions:
                session.lease.watch()
            self._pool.shrink()
