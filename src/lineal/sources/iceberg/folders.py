"""Finds tables among files, by their `metadata` folders."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from lineal.connections.file_systems import ConnectionLostError, Entry
from lineal.model.errors import LinealError
from lineal.sources.files.contents import opened, whole
from lineal.sources.files.facts import kept, key_of
from lineal.sources.files.layout import folders_above
from lineal.sources.files.names import Format, format_of
from lineal.sources.files.trees import Tree
from lineal.sources.iceberg.metadata import Metadata, parse
from lineal.sources.iceberg.tables import TableName, read_table
from lineal.sources.openlineage.naming import linked_table
from lineal.sources.protocol import Found

_VERSION = re.compile(r"v?(\d+)[-.]")


def split_off_tables(tree: Tree) -> tuple[dict[str, list[Entry]], list[Entry]]:
    """The metadata files by their table's folder, and the files that are in no table."""
    tables: dict[str, list[Entry]] = defaultdict(list)
    others = []
    for entry in tree.entries:
        folder, name = posixpath.split(entry.path)
        if format_of(name) is not Format.ICEBERG:
            others.append(entry)
        elif tree.is_file or tree.places(folder)[-1].endswith("/metadata"):
            tables[posixpath.dirname(folder) if folder else ".."].append(entry)
    return tables, [
        entry for entry in others if tables.keys().isdisjoint(folders_above(entry.path))
    ]


def read_tables(tree: Tree, tables: Mapping[str, list[Entry]]) -> Iterator[Found]:
    for folder, files in tables.items():
        origin = origin_of(tree, folder, files)
        try:
            metadata = newest(tree, files)[1]
            if metadata.view_uuid is None:
                yield from read_table(origin, _name(tree, folder, metadata), metadata)
        except ConnectionLostError:
            raise
        except LinealError as error:
            yield kept(origin, tree.previous(origin), error)


def origin_of(tree: Tree, folder: str, files: list[Entry]) -> str:
    return files[0].path if tree.is_file else f"{folder.replace('..', '') or '.'}/"


def newest(tree: Tree, files: list[Entry]) -> tuple[Entry, Metadata]:
    """A table that was dropped and made again counts from zero, beside the old one's files."""
    highest = max(files, key=lambda entry: (_version(entry), entry.modified))
    latest = max(files, key=lambda entry: (entry.modified, _version(entry)))
    found = []
    for entry in dict.fromkeys((highest, latest)):
        with opened(tree, entry) as stream:
            name = posixpath.basename(entry.path)
            found.append((entry, parse(whole(stream, entry.path), name)))
    return max(found, key=lambda each: each[1].last_updated_ms)


def _version(entry: Entry) -> int:
    found = _VERSION.match(posixpath.basename(entry.path))
    return int(found[1]) if found else -1


def _name(tree: Tree, folder: str, metadata: Metadata) -> TableName:
    """As Spark names `warehouse/database/table` in a catalog that is only folders."""
    is_in_table = tree.places(posixpath.join(folder, "metadata"))[-1] == tree.places("")[-1]
    places = tree.places(folder) if folder != ".." or is_in_table else [metadata.location]
    namespace, path = key_of(places[-1] if "://" not in places[0] else places[0])
    *above, table = path.rstrip("/").split("/")
    name = ".".join([*(each.removesuffix(".db") for each in above[-1:] if each), table])
    warehouse = "/".join(above[:-1])
    stated = f"file:{warehouse or '/'}" if namespace == "file" else f"{namespace}/{warehouse}"
    stated = tree.settings.namespace or linked_table((stated, name), lambda _: None).key.namespace
    return TableName(stated, name, places=places)
