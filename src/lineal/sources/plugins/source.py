"""The base of a plugin, which turns its items into origins."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts
from lineal.model.sources import SourceSettings
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.plugins.items import Item
from lineal.sources.plugins.reader import StatedReader, definition_of, label_of
from lineal.sources.protocol import Found, Location, Site, Unread
from lineal.sources.text_files import read_text


class Source(BaseReader):
    """Set `patterns` and write `parse`, or set `schemes` and write `ask`, or both."""

    # Of the names of its files, in any letter case.
    patterns: tuple[str, ...] = ()
    schemes: tuple[str, ...] = ()

    def parse(self, text: str) -> Iterable[Item]:
        """What one file says."""
        raise NotImplementedError("it has patterns, but no parse method")

    def ask(self, url: str, options: Mapping[str, Any]) -> Iterable[Item]:
        """All that a live system has. The URL and the options hold its secrets."""
        raise NotImplementedError("it has schemes, but no ask method")

    def accepts(self, file: Path, alone: bool) -> bool:
        return any(fnmatchcase(file.name.lower(), each.lower()) for each in self.patterns)

    def read(self, location: Location) -> Iterator[Found]:
        for file in location.files:
            name = location.relative(file)
            try:
                text = read_text(file, location.settings.encoding)
                yield from self._origins(partial(self.parse, text), name, location.settings)
            except LinealError as error:
                yield Unread(name, error)

    def fetch(self, site: Site) -> Iterable[Found]:
        address = site.address
        try:
            return self._origins(partial(self.ask, address.url, address.options), "", site.settings)
        except LinealError as error:
            raise LinealError(address.hide(error.message), address.hide(error.hint)) from None

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        return StatedReader().resolve(definition, schemas)

    def _origins(
        self, find: Callable[[], Iterable[Item]], file: str, settings: SourceSettings
    ) -> list[Definition]:
        found, seen = [], Counter[str]()
        for item in self._checked(find):
            seen[label := label_of(item)] += 1
            key = f"{file}#{label}" + (f" ({seen[label]})" if seen[label] > 1 else "")
            found.append(definition_of(key.removeprefix("#"), file, item, settings))
        return found

    def _checked(self, find: Callable[[], Iterable[Item]]) -> list[Item]:
        """A plugin's fault costs its file or system, and not the scan."""
        try:
            return msgspec.json.decode(msgspec.json.encode(list(find())), type=list[Item])
        except LinealError:
            raise
        except (Exception, SystemExit) as error:
            if os.environ.get("LINEAL_DEBUG"):
                raise
            message = f"The plugin {type(self).__name__} failed: {type(error).__name__}: {error}"
            raise LinealError(
                f"{message.rstrip('.')}.", "Set LINEAL_DEBUG=1 for the traceback."
            ) from None
