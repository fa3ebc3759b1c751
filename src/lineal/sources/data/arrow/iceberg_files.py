"""Finds an Iceberg table's newest metadata, and opens its files through Lineal's file systems."""

import posixpath
from collections.abc import Callable
from typing import IO, Any, NoReturn

from pyiceberg.io import FileIO, InputFile
from pyiceberg.table.metadata import TableMetadata, TableMetadataUtil

from lineal.connections.address import is_url
from lineal.connections.file_systems import FileSystem
from lineal.model.errors import LinealError
from lineal.sources.data.arrow.table import gone
from lineal.sources.data.live import ICEBERG, DataPlace
from lineal.sources.data.locating import Locator, tree_under
from lineal.sources.files import contents
from lineal.sources.files.trees import Tree, remote_tree
from lineal.sources.iceberg import service_catalogs
from lineal.sources.iceberg.folders import newest, origin_of, split_off_tables
from lineal.sources.iceberg.sql_catalogs import Storage, metadata_files
from lineal.sources.iceberg.tables import plain_location
from lineal.sources.protocol import Site

Open = Callable[[str], IO[bytes]]


def opened_table(place: DataPlace, locator: Locator) -> tuple[TableMetadata, FileIO]:
    if place.source.location.startswith(ICEBERG) and is_url(place.source.location):
        metadata, open_file = _in_catalog(place, locator.server(place))
    else:
        metadata, open_file = _in_folder(place, locator)
    return metadata, _Files(open_file)


def _in_catalog(place: DataPlace, site: Site) -> tuple[TableMetadata, Open]:
    address, kind = site.address, site.address.scheme.partition("+")[2]
    if kind in service_catalogs.KINDS:
        with service_catalogs.explained(address):
            name = service_catalogs.catalog_name(address, kind)
            catalog = service_catalogs.load(address, kind, name)
            table = catalog.load_table(tuple(place.parts))
        # A catalog may lend keys for the table's files.
        return table.metadata, Storage({**catalog.properties, **table.config}).open
    storage = Storage(address.options)
    for named, file in metadata_files(site, kind):
        if ".".join(filter(None, (named.catalog, named.name))) == place.origin:
            return TableMetadataUtil.parse_raw(storage.text(file).decode()), storage.open
    raise gone(place)


def _in_folder(place: DataPlace, locator: Locator) -> tuple[TableMetadata, Open]:
    """Its files are looked for where it is now, which for a copy is not where it was written."""
    is_remote = is_url(place.source.location)
    tree, open_here = (_remote if is_remote else _local)(place, locator)
    tables = split_off_tables(tree)[0].items()
    found = (own for folder, own in tables if origin_of(tree, folder, own) == place.origin)
    if not (files := next(found, None)):
        raise gone(place)
    entry, _ = newest(tree, files)
    with contents.opened(tree, entry) as stream:
        metadata = TableMetadataUtil.parse_raw(contents.whole(stream, entry.path).decode())
    written = f"{plain_location(metadata.location)}/"
    home = posixpath.join(posixpath.dirname(entry.path), "..")

    def open_file(location: str) -> IO[bytes]:
        inner = plain_location(location).removeprefix(written)
        if inner != plain_location(location) and ".." not in inner.split("/"):
            return open_here(posixpath.normpath(f"{home}/{inner}"))
        if locator.only_listed:
            message = f"{place.name} has a file outside its folder, which a server does not read."
            raise LinealError(message, "List the table's catalog as the source.")
        return Storage(locator.site(place.source).address.options if is_remote else {}).open(
            location
        )

    return metadata, open_file


def _local(place: DataPlace, locator: Locator) -> tuple[Tree, Open]:
    folder, settings = locator.folder(place.source, place.origin)
    metadata = posixpath.normpath(f"{place.origin}/metadata")
    tree = tree_under(folder, metadata if (folder / metadata).is_dir() else place.origin, settings)
    return tree, lambda path: (folder / path).open("rb")


def _remote(place: DataPlace, locator: Locator) -> tuple[Tree, Open]:
    site = locator.site(place.source)
    tree, system = remote_tree(site), FileSystem(site.address)
    base = posixpath.dirname(system.path) if tree.is_file else system.path

    def open_here(path: str) -> IO[bytes]:
        if not (entry := system.file(posixpath.normpath(f"{base}/{path}"))):
            raise IsADirectoryError(path)
        return system.open(entry)

    return tree, open_here


class _Files(FileIO):
    def __init__(self, open_file: Open) -> None:
        super().__init__()
        self._open = open_file

    def new_input(self, location: str) -> InputFile:
        return _File(location, self._open)

    def new_output(self, location: Any) -> NoReturn:
        raise PermissionError(location)

    delete = new_output


class _File(InputFile):
    def __init__(self, location: str, open_file: Open) -> None:
        super().__init__(location)
        self._open = open_file

    def __len__(self) -> int:
        with self._open(self.location) as stream:
            return stream.seek(0, 2)

    def exists(self) -> bool:
        return len(self) > 0

    def open(self, seekable: bool = True) -> Any:
        return self._open(self.location)
