"""Stands in for the record of a source that was forgotten. Those records have no history."""

from pathlib import PurePosixPath

from lineal.connections.address import is_url
from lineal.model.facts import Definition
from lineal.model.sources import Source, SourceSettings


def source_of(name: str, one: Definition) -> Source:
    """From its name, which is its path unless lineal.yml gave another, and one definition."""
    if is_url(name):
        return Source(name, location=name)
    project, _, path = name.rpartition(":")
    is_file = PurePosixPath(path).name == one.key.partition("#")[0]
    settings = one.content.get("settings", {}) if one.reader == "sql" else {}
    flags = {field: settings.get(field, "") for field in ("dialect", "database", "schema")}
    folder = PurePosixPath(path).parent.as_posix() if is_file else path
    return Source(name, folder, SourceSettings(**flags), project, path)
