"""Opens datasets for reading, with one connection for each database."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from lineal.connections.address import Address, is_url
from lineal.model.errors import LinealError
from lineal.sources.config import Project, absolute
from lineal.sources.data.file_sessions import file_session
from lineal.sources.data.files import Files, live_files
from lineal.sources.data.live import DataPlace, DataSource, LiveData, NoAccessError
from lineal.sources.data.locating import Locator, parts_of, tree_under
from lineal.sources.data.server_sessions import server_session
from lineal.sources.data.sessions import DIALECTS, Query
from lineal.sources.data.tables import live_table, table_named
from lineal.sources.databases.embedded.files import engine_in
from lineal.sources.files.trees import Tree, remote_tree
from lineal.sources.protocol import Site

_EMBEDDED = ("duckdb", "sqlite")
SHEET = re.compile(r"(.*?\.(?:xls[xmb]?|ods))#(.*)", re.IGNORECASE | re.DOTALL)


class DataAccess:
    """`only_listed` keeps it to what lineal.yml lists. `seconds` limits each query."""

    def __init__(
        self, project: Project, *, only_listed: bool = False, seconds: float | None = None
    ) -> None:
        self._project, self._only_listed = project, only_listed
        self._seconds = seconds or project.config.profiles.timeout
        self._locator = Locator(project, only_listed)
        self._open = ExitStack()
        self._sessions: dict[object, Query | LinealError] = {}
        self._trees: dict[object, Tree] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @contextmanager
    def open(self, place: DataPlace) -> Iterator[LiveData]:
        if place.dialect:
            with _reaching():
                query = self._session(place)
            yield live_table(place.dialect, place.parts, query)
        else:
            with live_files(self.files(place), self._seconds) as data:
                yield data

    def table_at(self, target: str, table: str) -> LiveData:
        """In a database, given as a path, a URL, or a connection of lineal.yml."""
        if target in self._project.config.connections or is_url(target):
            site = self._given_site(target)
            dialect = DIALECTS.get(site.address.system, "")
            query = self._site_session(dialect, site, ())
        else:
            file = absolute(Path(target).expanduser())
            # It refuses a file that a server's settings do not list.
            self._locator.folder(DataSource("", location=str(file)), file.name)
            dialect = engine_in(file) or ""
            query = self._file_session(dialect, file)
        return live_table(dialect, table_named(dialect, table, query), query)

    def _given_site(self, target: str) -> Site:
        """A URL that brings a password keeps it."""
        if not is_url(target):
            return self._locator.site(DataSource(self._project.source_name(target)))
        given = Address.of(target)
        site = self._locator.site(DataSource(given.shown, location=given.shown))
        is_own = given.url != given.shown and not self._only_listed
        return replace(site, address=given) if is_own else site

    def _session(self, place: DataPlace) -> Query:
        if is_url(place.source.location):
            return self._site_session(place.dialect, self._locator.site(place.source), place.parts)
        return self._file_session(place.dialect, self._locator.database_file(place))

    def _site_session(self, dialect: str, site: Site, parts: Sequence[str]) -> Query:
        address = self._locator.checked(site, dialect, parts).address
        if dialect in _EMBEDDED:
            return self._file_session(dialect, self._locator.file_at(address))
        catalog = parts[0] if parts and dialect in ("postgres", "tsql") else ""
        connect = partial(server_session, dialect, site, catalog, self._seconds)
        return self._kept((address.shown, catalog), connect)

    def _file_session(self, dialect: str, file: Path) -> Query:
        connect = partial(file_session, dialect, file, self._locator.around(file), self._seconds)
        return self._kept(file, connect)

    def _kept(self, key: object, connect: Callable[[], AbstractContextManager[Query]]) -> Query:
        """A database that cannot be reached is tried once."""
        if key not in self._sessions:
            try:
                self._sessions[key] = self._open.enter_context(connect())
            except LinealError as error:
                self._sessions[key] = error
        if isinstance(session := self._sessions[key], LinealError):
            raise session
        return session

    def files(self, place: DataPlace) -> Files:
        source, folder = place.source, None
        origin, sheet = (
            match.groups() if (match := SHEET.fullmatch(place.origin)) else (place.origin, "")
        )
        if is_url(source.location):
            with _reaching():
                tree = self._tree(source.name, partial(remote_tree, self._locator.site(source)))
        else:
            is_series = origin.endswith("/") or "*" in origin
            inner = posixpath.dirname(origin.partition("*")[0]) if is_series else origin
            folder, settings = self._locator.folder(source, inner)
            tree = self._tree((folder, inner), partial(tree_under, folder, inner, settings))
        if not (entries := parts_of(tree, origin)):
            raise LinealError(f"{place.name} has no files any more.", "Scan its source again.")
        name = place.name + "/" * origin.endswith("/")
        return Files(tree, entries, name, folder, sheet)

    def _tree(self, key: object, listing: Callable[[], Tree]) -> Tree:
        if key not in self._trees:
            self._trees[key] = listing()
        return self._trees[key]


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except LinealError as error:
        raise NoAccessError(error.message, error.hint) from None
