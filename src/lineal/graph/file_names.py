"""The short names that a file goes by."""

import re
from collections import defaultdict

from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.sources.files.names import Format
from lineal.store.search_index import Flag
from lineal.store.snapshot import Snapshot

_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]*)?(\.(gz|zst|bz2|xz))?$")
_GLOB = re.compile(r"[-_.]?\*.*")


def files_named(snapshot: Snapshot, name: str) -> list[DatasetKey]:
    return files_by_name(snapshot).get(_plain(name), [])


def files_by_name(snapshot: Snapshot) -> dict[str, list[DatasetKey]]:
    def index() -> dict[str, list[DatasetKey]]:
        found = defaultdict(list)
        for dataset in snapshot.flagged(Flag.FILE):
            for name in _file_names(dataset) if dataset.kind == "file" else ():
                found[name].append(dataset.key)
        return dict(found)

    return snapshot.remembered("names of files", index)


def stem_of(dataset: Dataset) -> str:
    if dataset.kind != "file":
        return dataset.name.rpartition(".")[2]
    last = re.split("[/#]", _GLOB.sub("", dataset.name).rstrip("/"))[-1]
    return last.partition(".")[0]


def _file_names(file: Dataset) -> set[str]:
    """Each ending of its path, with and without its extension. A sheet also goes by its own."""
    path, sheet = _plain(file.name), ""
    if file.attributes.get("format") == Format.EXCEL and "#" in path:
        path, _, sheet = path.rpartition("#")
    steps = _plain(_GLOB.sub("", path)).split("/")
    endings = ["/".join(steps[start:]) for start in range(len(steps))]
    books = {*endings, *(_EXTENSIONS.sub("", each) for each in endings)}
    sheets = {f"{book}{mark}{sheet}" for book in books for mark in "#."} | {sheet}
    return {_plain(file.name), *books, *(sheets if sheet else ())} - {""}


def _plain(name: str) -> str:
    return name.lower().removeprefix("file://").removeprefix("./").rstrip("/")
