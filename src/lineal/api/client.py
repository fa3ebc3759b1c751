"""The Python door to a store."""

from __future__ import annotations

import getpass
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from lineal.api.questions import Operation, Role
from lineal.graph import edits, export, health, reach, search, show
from lineal.graph.health import ColumnCoverage, coverage
from lineal.graph.records import Namer, ProblemRecord
from lineal.model.sources import SourceSettings
from lineal.scan.scanning import scan_paths
from lineal.sources.config import config_folder
from lineal.sql.dialects import rules_for
from lineal.store.store import DEFAULT_SPACE, Store


@dataclass(slots=True)
class ScanReport:
    """`revision` is null where nothing changed.

    `found` counts the datasets that the scanned sources name; the counts after it are the graph's.
    """

    sources: list[str]
    revision: int | None
    origins: int
    resolved: int
    removed: int
    processes: int
    found: int
    datasets: int
    column_edges: int
    columns: ColumnCoverage
    problems: list[ProblemRecord]


class Lineal:
    """One space of a store: a folder or a postgresql:// URL.

    The default is LINEAL_STORE, else `.lineal/` beside the nearest lineal.yml or in the working
    folder. `on_wait` is called when a write has to wait for another.
    """

    impact = Operation(reach.impact)
    trace = Operation(reach.trace)
    path = Operation(reach.path)
    show = Operation(show.show)
    search = Operation(search.search)
    problems = Operation(health.problems)
    sources = Operation(health.sources)
    health = Operation(health.health)
    export = Operation(export.export)

    add = Operation(edits.add, "editor")
    remove = Operation(edits.remove, "editor")
    describe = Operation(edits.describe, "editor")
    link = Operation(edits.link, "editor")
    unlink = Operation(edits.unlink, "editor")
    define_type = Operation(edits.define_type, "editor")
    forget = Operation(edits.forget, "editor")

    def __init__(
        self,
        store: str | Path | None = None,
        *,
        space: str | None = None,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        location = (
            store
            or os.environ.get("LINEAL_STORE")
            or (config_folder(Path.cwd()) or Path.cwd()) / ".lineal"
        )
        self._store = Store(str(location), space or DEFAULT_SPACE)
        self._on_wait = on_wait

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def scan(
        self,
        *paths: str | Path,
        dialect: str | None = None,
        database: str = "",
        default_schema: str = "",
        variables: Mapping[str, Any] | None = None,
        allow_removal: bool = False,
        jobs: int | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> ScanReport:
        """Reads SQL files, dbt projects and curation files; with no path, those of lineal.yml.

        `progress` is told how many origins have been resolved, and out of how many.
        """
        name = (rules_for(dialect).name or "generic") if dialect else ""
        flags = SourceSettings(
            dialect=name, database=database, schema=default_schema, variables=dict(variables or {})
        )
        with self._store.write(self._on_wait) as writer:
            scanned = scan_paths(writer, paths, flags, _actor(), allow_removal, jobs, progress)
            snapshot, applied = writer.snapshot(), scanned.applied
            problems = [
                p for p in snapshot.problems() if not p.origin or p.origin.source in scanned.sources
            ]
            namer = Namer(
                snapshot.datasets({p.dataset for p in problems if p.dataset}), snapshot.sources()
            )
            return ScanReport(
                *(
                    scanned.sources,
                    applied.revision,
                    scanned.origins,
                    applied.resolved,
                    scanned.retired,
                ),
                *(
                    applied.processes,
                    snapshot.named_by(scanned.sources),
                    snapshot.count("datasets"),
                    snapshot.count("column_edges"),
                ),
                *(coverage(snapshot), namer.problems(problems)),
            )

    @contextmanager
    def _enter(self, role: Role) -> Iterator[object]:
        if role == "viewer":
            with self._store.read() as snapshot:
                yield snapshot
        else:
            with self._store.write(self._on_wait) as writer:
                yield edits.Editor(writer, _actor())


def _actor() -> str:
    try:
        return os.environ.get("LINEAL_ACTOR") or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
