"""Finds a scanned source again: its address with the secrets, or its files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lineal.connections.address import Address, is_url
from lineal.connections.file_systems import Entry
from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.config import CONFIG_NAME, Project, SourceEntry, absolute
from lineal.sources.data.live import ICEBERG, MONGODB, DataPlace, DataSource, NoAccessError
from lineal.sources.data.sessions import DIALECTS
from lineal.sources.files.layout import arrange
from lineal.sources.files.names import format_of
from lineal.sources.files.trees import Tree, is_excluded, local_tree
from lineal.sources.protocol import Location, Site

_SYSTEMS = DIALECTS | {MONGODB: MONGODB, ICEBERG: ICEBERG}
_DATABASE_FIRST = ("postgres", "mysql", "tsql", "snowflake", "databricks", "trino", MONGODB)


class Locator:
    """With `only_listed` it reaches nothing but what lineal.yml lists.

    A server needs that, because whoever may scan can put any path or URL in the store.
    """

    def __init__(self, project: Project, only_listed: bool) -> None:
        self._project, self.only_listed, self.root = project, only_listed, project.root

    def site(self, source: DataSource) -> Site:
        project = self._project
        entry = next(self._live_entries(source), None)
        if entry is None and self.only_listed:
            raise _not_listed(source.name)
        if entry:
            address = project.address_of(entry)
        else:
            address = replace(Address.of(source.location), is_from_store=True)
        settings = project.settings(entry)
        return Site(address, project.root, settings, lambda _: None)

    def server(self, place: DataPlace) -> Site:
        return self.checked(self.site(place.source), place.dialect, place.parts)

    def checked(self, site: Site, dialect: str, parts: Sequence[str]) -> Site:
        """It refuses a system of another dialect, and on a server a table outside the source."""
        address = site.address
        if _SYSTEMS.get(address.system) != dialect:
            hint = "docs/profiles.md lists the systems whose rows it reads."
            raise LinealError(f"Lineal cannot query the data in {address.shown}.", hint)
        if self.only_listed and (site.excludes(*parts) or _is_elsewhere(dialect, address, parts)):
            hint = "Scan that database as a source of the server's own."
            raise LinealError(f"{'.'.join(parts)} is not part of {address.shown}.", hint)
        return site

    def database_file(self, place: DataPlace) -> Path:
        if is_url(place.source.location):
            return self.file_at(self.server(place).address)
        # The file's name and the table's can both hold the mark between them.
        dotted = ".".join(f'"{part}"' if "." in part else part for part in place.parts)
        inner = place.origin.removesuffix(f"#{dotted}")
        return self.folder(place.source, inner)[0] / inner

    def around(self, file: Path) -> list[Path]:
        """Where a DuckDB file's views look for files. On a server they may read none."""
        return [] if self.only_listed else [file.parent, self.root]

    def file_at(self, address: Address) -> Path:
        # It imports the SQL parser, which checking a file does without.
        from lineal.sources.databases.embedded.database_file import file_at

        try:
            return file_at(address, self.root)
        except LinealError:
            return file_at(address, Path.cwd())

    def _live_entries(self, source: DataSource) -> Iterator[SourceEntry]:
        """Those of its name, then those at its address."""
        project = self._project
        live = [entry for entry in project.every_entry if entry.is_live]
        live += [SourceEntry(connection=name) for name in project.config.connections]
        yield from (e for e in live if project.source_name(e.name or e.connection) == source.name)
        for entry in live:
            try:
                if project.address_of(entry).shown == source.location:
                    yield entry
            except LinealError:
                continue

    def folder(self, source: DataSource, inner: str) -> tuple[Path, SourceSettings]:
        """Where the paths of its origins start. A listed source is the one in this checkout."""
        project, scanned = self._project, Path(source.location)
        entry = next((e for e in project.entries if self._is_named(e, source)), None)
        places = [project.path_of(entry)] if entry else []
        places += [scanned, *([project.root / source.path] if source.path else [])]
        folders = [place if place.is_dir() else place.parent for place in places]
        folder = next((each for each in folders if (each / inner).exists()), folders[0])
        entry = entry or self._entry_around(folder / inner)
        if self.only_listed and not self._is_listed(folder / inner):
            raise _not_listed(source.name or source.location)
        if not (folder / inner).exists():
            kind = LinealError if folder.exists() else NoAccessError
            raise kind(f"{folder / inner} does not exist.", "Check the path, or scan it again.")
        return folder, project.settings(entry)

    def _is_named(self, entry: SourceEntry, source: DataSource) -> bool:
        project = self._project
        name = entry.name or project.relative(project.path_of(entry))
        return project.source_name(name) == source.name

    def _entry_around(self, path: Path) -> SourceEntry | None:
        entries = self._project.entries
        return next(
            (e for e in entries if absolute(path).is_relative_to(self._project.path_of(e))), None
        )

    def _is_listed(self, given: Path) -> bool:
        """As a scan of the project would find it: not hidden, and not excluded."""
        project, path = self._project, absolute(given)
        is_whole = project.config_file.is_file() and not project.every_entry
        for entry in [SourceEntry(path=".")] if is_whole else project.entries:
            if ".." not in given.parts and path.is_relative_to(top := project.path_of(entry)):
                inner = path.relative_to(top)
                is_hidden = any(part.startswith(".") for part in inner.parts)
                if not is_hidden and not is_excluded(inner.as_posix(), project.settings(entry)):
                    return True
        return False


def _not_listed(name: str) -> LinealError:
    hint = "List it there under `sources:`, or run this command where it was scanned."
    return NoAccessError(f"The server's {CONFIG_NAME} does not list {name}.", hint)


def _is_elsewhere(dialect: str, address: Address, parts: Sequence[str]) -> bool:
    """Whether the address names a database, and the table is in another."""
    named = address.path.partition("/")[0].lower()
    return bool(dialect in _DATABASE_FIRST and named and parts) and parts[0].lower() != named


def tree_under(folder: Path, inner: str, settings: SourceSettings) -> Tree:
    """One file, or all the data files of a folder, by their paths from `folder`."""
    path = folder / inner
    files = [path] if path.is_file() else sorted(path.rglob("*"))
    if not path.is_file():
        files = [f for f in files if format_of(f.name) and f.is_file()]
        files = [f for f in files if not is_excluded(f.relative_to(folder).as_posix(), settings)]
    return local_tree(Location(folder, path, files, settings, lambda _: None))


def parts_of(tree: Tree, origin: str) -> list[Entry]:
    """The files that a scan would now take for the dataset of this origin."""
    _, folders = arrange(tree.entries)
    every = [series for own in folders.values() for series in own]
    whole = folders.get("" if origin == "./" else origin.removesuffix("/"))
    found = whole or [series for series in every if series.pattern == origin]
    return [e for series in found for e in series.entries] or [
        e for e in tree.entries if e.path == origin
    ]
