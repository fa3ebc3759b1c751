"""Reads BI tools' files and servers. Each tool is a package beside this one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from lineal.model.facts import Definition, Facts
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.protocol import Found, Location, Site

# Each has `accepts(file, by_content)` and `read(location)`, and imports the rest when it reads.
_WITH_FILES = ("tableau", "powerbi", "excel", "superset", "lookml", "qlik")
# In a folder, these suffixes are believed: code, prose, data, pictures and backups.
_TELLING = frozenset(
    (
        *(".sql", ".py", ".pyc", ".js", ".ts", ".java", ".scala", ".sh", ".ipynb", ".toml"),
        *(".md", ".rst", ".html", ".css", ".pdf", ".log", ".yml", ".yaml", ".json"),
        *(".csv", ".tsv", ".jsonl", ".parquet", ".orc", ".avro", ".crc", ".gz", ".hyper"),
        *(".png", ".jpg", ".jpeg", ".gif", ".svg"),
        *(".bak", ".old", ".orig", ".tmp", ".twbr"),
    )
)


@cache
def _tool(name: str) -> ModuleType:
    return import_module(f"lineal.sources.bi.{name}")


def _tool_of(file: Path, alone: bool) -> str:
    if not alone and file.name.endswith(".sql") and not _tool("powerbi").item_folder(file):
        return ""
    by_content = alone or not (file.suffix.lower() in _TELLING or file.name.endswith("~"))
    return next((name for name in _WITH_FILES if _tool(name).accepts(file, by_content)), "")


class BiReader(BaseReader):
    # Each has a module `server` with `fetch(site)`.
    schemes = ("tableau", "powerbi", "superset", "metabase")

    def accepts(self, file: Path, alone: bool) -> bool:
        return bool(_tool_of(file, alone))

    def read(self, location: Location) -> Iterator[Found]:
        tools = {file: _tool_of(file, file == location.path) for file in location.files}
        for name in _WITH_FILES:
            if files := [file for file, tool in tools.items() if tool == name]:
                yield from _tool(name).read(replace(location, files=files))

    def fetch(self, site: Site) -> Iterable[Found]:
        found: Iterable[Found] = _tool(f"{site.address.system}.server").fetch(site)
        return found

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        import msgspec

        from lineal.model.sources import SourceSettings
        from lineal.sources.bi.facts import document_facts
        from lineal.sources.bi.model import Document

        document = msgspec.convert(definition.content["document"], Document)
        return document_facts(document, SourceSettings(**definition.content["defaults"]), schemas)
