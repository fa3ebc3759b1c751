"""Finds the installed readers."""

from functools import cache
from hashlib import blake2b
from importlib import metadata
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.sources.protocol import Reader

_PACKAGES_THAT_RESOLVE = ("model", "schemas", "sql", "sources", "scan")


@cache
def readers() -> dict[str, Reader]:
    """Plugins come first, so that they have the first pick of files and schemes."""
    points = sorted(metadata.entry_points(group="lineal.sources"), key=lambda point: point.name)
    points.sort(key=lambda point: point.module.startswith("lineal."))
    if len(names := [point.name for point in points]) > len(set(names)):
        message = f"Two installed sources are named `{max(names, key=names.count)}`."
        raise LinealError(message, "Rename the plugin's entry point, or uninstall it.")
    return {point.name: _loaded(point) for point in points}


def _loaded(point: metadata.EntryPoint) -> Reader:
    try:
        reader: Reader = point.load()()
        if not hasattr(reader, "appetite"):
            raise TypeError("it is no subclass of lineal.plugins.Source")
        return reader
    except Exception as error:
        message = f"The source `{point.name}` ({point.value}) cannot be loaded: {error}."
        raise LinealError(message, "Mend or uninstall its package.") from error


def reader_of(scheme: str) -> Reader:
    every = readers().values()
    named = [reader for reader in every if scheme in reader.schemes]
    return (named or [reader for reader in every if "*" in reader.schemes])[0]


@cache
def code_version() -> str:
    """A digest of the resolving code. An install from git can change it without a new number."""
    digest = blake2b(metadata.version("sqlglot").encode(), digest_size=8)
    root = Path(__file__).parent.parent
    for package in _PACKAGES_THAT_RESOLVE:
        for file in sorted((root / package).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()
