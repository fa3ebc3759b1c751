"""Opens the sources of one plan's relations, and writes the view that stands for each."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from lineal.model.errors import LinealError
from lineal.sources.config import Project
from lineal.sources.data.access import DataAccess
from lineal.sources.data.live import DataPlace
from lineal.sources.databases.shared.quoting import quoted, string
from lineal.sources.virtual.settings import Limits
from lineal.sql.virtual.guard import Checked, checked
from lineal.virtual.engine.feeds import Feeds, Source
from lineal.virtual.engine.file_views import FileViews, LaidOut
from lineal.virtual.engine.workers import Pool
from lineal.virtual.plans import Plan, Relation

if TYPE_CHECKING:
    from lineal.sources.data.arrow import Streams


class Shared(NamedTuple):
    """What the sessions of an engine have in common."""

    project: Project
    only_listed: bool
    limits: Limits
    scratch: Path
    pool: Pool
    file_views: FileViews


class Relations:
    """Once opened, each stored one is among `files`, which DuckDB reads itself, or `feeds`."""

    def __init__(self, shared: Shared, plan: Plan, given: Collection[str], is_stable: bool) -> None:
        self._shared, self._all, self._given = shared, plan.relations, given
        self.files: dict[str, LaidOut] = {}
        self.feeds = Feeds(shared.scratch, shared.limits, is_stable)
        self.streams: Streams | None = None

    def open(self) -> None:
        shared = self._shared
        with DataAccess(shared.project, only_listed=shared.only_listed) as access:
            for relation in self._all:
                if (place := relation.place) and place.dialect:
                    self.feeds.sources[_rows_of(relation)] = self._table(place)
                elif place:
                    self._open_files(relation, place, access)

    def _table(self, place: DataPlace) -> Source:
        from lineal.sources.data.arrow import Streams

        project, only_listed, limits, *_ = self._shared
        self.streams = streams = self.streams or Streams(project, only_listed, limits.timeout)
        return Source(partial(streams.schema, place), partial(streams.read, place))

    def _open_files(self, relation: Relation, place: DataPlace, access: DataAccess) -> None:
        view = self._shared.file_views.of(place, files := access.files(place))
        if isinstance(view, LaidOut):
            self.files[relation.id] = view
        else:
            source = Source(lambda _: view.schema, partial(view.read, files))
            self.feeds.sources[_rows_of(relation)] = source

    def close(self) -> None:
        self.feeds.close()
        if self.streams:
            self.streams.__exit__()

    def names(self) -> dict[str, str]:
        """The datasets', by their ids and the paths of their files."""
        names = {each: r.name for r in self._all for each in (r.id, _rows_of(r))}
        return names | {path: names[id] for id, view in self.files.items() for path in view.paths}

    def views(self, schemas: Mapping[str, pa.Schema]) -> dict[str, str]:
        """`schemas` are those of the feeds."""
        views = {}
        for at, relation in enumerate(self._all):
            if view := self.files.get(relation.id):
                views[relation.id] = _as_scanned(relation, view.columns, f"({view.sql})")
            elif relation.place:
                rows = _rows_of(relation)
                views[relation.id] = _as_scanned(relation, schemas[rows].names, rows)
            elif relation.sql:
                views[relation.id] = self.checked(relation.sql, before=at).sql
        return views

    def checked(self, sql: str, before: int | None = None) -> Checked:
        """The last check, of the very text that DuckDB gets."""
        known = {(id,) for id in (*self._given, *(each.id for each in self._all[:before]))}
        if unknown := [parts for parts in checked(sql).tables if parts not in known]:
            hint = "A query reads only scanned and virtual datasets, by their names."
            raise LinealError(f"No dataset is called {'.'.join(unknown[0])}.", hint)
        return checked(sql)


def _rows_of(relation: Relation) -> str:
    return f"{relation.id}_rows"


def _as_scanned(relation: Relation, present: Sequence[str], source: str) -> str:
    """With the graph's columns. One that has gone fails only the queries that use it."""
    known = {name.casefold(): name for name in present} | {name: name for name in present}
    listed = []
    for name in relation.columns or present:
        found = known.get(name) or known.get(name.casefold())
        gone = string(f"{relation.name} no longer has the column {name}. Scan it again")
        listed.append(f"{quoted(found) if found else f'error({gone})'} AS {quoted(name)}")
    return f"SELECT {', '.join(listed)} FROM {source}"
