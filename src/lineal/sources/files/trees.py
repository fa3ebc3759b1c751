"""The data files of a source, on disk or at a URL, and the names of their places."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from lineal.connections.address import Address
from lineal.connections.file_systems import S3_SCHEMES, Entry, FileSystem, is_hidden
from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.namespaces import system_of
from lineal.model.sources import SourceSettings
from lineal.sources.config import absolute, config_folder, working_project
from lineal.sources.files.names import format_of
from lineal.sources.protocol import Location, Site

_WEBHDFS_PORTS = (9870, 9871, 50070, 50470, 14000)


@dataclass(frozen=True, slots=True)
class Tree:
    """Paths start at its top folder. `places` gives the paths or URLs that others know one by."""

    entries: list[Entry]
    open: Callable[[Entry], IO[bytes]]
    places: Callable[[str], list[str]]
    settings: SourceSettings
    previous: Callable[[str], Definition | None]
    # The user named this very file.
    is_file: bool = False
    is_remote: bool = False
    denied: dict[str, LinealError] = field(default_factory=dict)


def local_tree(location: Location) -> Tree:
    folder, is_file = location.folder, location.path.is_file()
    entries = [_entry(file, location.relative(file)) for file in location.files]
    root = _project_root(folder)
    return Tree(
        [entry for entry in entries if is_file or not _is_in_hidden_folder(entry.path)],
        lambda entry: (folder / entry.path).open("rb"),
        lambda path: _local_places(folder / path, root),
        *(location.settings, location.previous, is_file),
    )


def remote_tree(site: Site) -> Tree:
    system = FileSystem(site.address)
    alone = system.file(system.path)
    top = posixpath.dirname(system.path) if alone else system.path
    prefix, is_local = f"{top.rstrip('/')}/", site.address.scheme == "file"
    denied: dict[str, LinealError] = {}
    listed = [alone] if alone else system.files(top, denied)
    entries = [entry._replace(path=entry.path.removeprefix(prefix)) for entry in listed]
    root = _project_root(Path(top)) if is_local else None
    folder = posixpath.dirname(site.address.path) if alone else site.address.path

    def places(path: str) -> list[str]:
        if is_local:
            return _local_places(Path(top, path), root)
        inner = posixpath.normpath(f"/{folder.strip('/')}/{path}".replace("//", "/")).rstrip("/")
        return [f"{each}{inner}" for each in _namespaces(site.address, site.settings)]

    def is_wanted(path: str) -> bool:
        is_left_out = _is_in_hidden_folder(path) or is_excluded(path, site.settings)
        return bool(alone) or not is_left_out

    inner = {path.removeprefix(prefix): error for path, error in denied.items()}
    return Tree(
        sorted(e for e in entries if format_of(posixpath.basename(e.path)) and is_wanted(e.path)),
        lambda entry: system.open(entry._replace(path=prefix + entry.path)),
        *(places, site.settings, site.previous, bool(alone), not is_local),
        {path: error for path, error in inner.items() if is_wanted(path)},
    )


def _entry(file: Path, path: str) -> Entry:
    try:
        status = file.stat()
    except OSError:
        # Opening it will say why.
        return Entry(path, 1)
    return Entry(path, status.st_size, status.st_mtime)


def _is_in_hidden_folder(path: str) -> bool:
    *folders, name = path.split("/")
    return name.startswith((".", "_committed", "_started")) or any(map(_is_bookkeeping, folders))


def _is_bookkeeping(folder: str) -> bool:
    return is_hidden(folder) or folder == "node_modules"


def is_excluded(path: str, settings: SourceSettings) -> bool:
    parts = path.split("/") if settings.exclude else []
    names = [*parts, *("/".join(parts[:end]) for end in range(2, len(parts) + 1))]
    return any(fnmatch(name, each.strip("/")) for name in names for each in settings.exclude)


def _project_root(folder: Path) -> Path | None:
    """Where the relative paths in SQL are taken to start."""
    root = config_folder(folder) or working_project().root
    if folder.is_relative_to(root):
        return root
    return folder if any(folder.rglob("*.sql")) else None


def _local_places(given: Path, root: Path | None) -> list[str]:
    path = absolute(given)
    if root is None or path == root or not path.is_relative_to(root):
        return [path.as_posix()]
    relative = path.relative_to(root).as_posix()
    return [relative, path.as_posix()]


def _namespaces(address: Address, settings: SourceSettings) -> list[str]:
    """Jobs know a cluster by hdfs://, whichever way it is scanned."""
    has_container = address.scheme.startswith("abfs") and address.user
    host = f"{address.user}@{address.authority}" if has_container else address.authority
    own = [f"{'s3' if address.scheme in S3_SCHEMES else address.scheme}://{host}"]
    if address.scheme.endswith("webhdfs"):
        url = urlsplit(own[0])
        own.insert(0, f"hdfs://{url.hostname if url.port in _WEBHDFS_PORTS else host}")
    is_stated = system_of(settings.namespace).kind == "file"
    return [settings.namespace.rstrip("/"), *own] if is_stated else own
