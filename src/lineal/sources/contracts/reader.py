"""Keeps contract files as origins, so that they have a history like any other source."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts
from lineal.model.problems import Code, Problem
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.protocol import Location
from lineal.sources.text_files import read_head, read_text, unmarked

READER = "contracts"
_HEAD_BYTES = 2**16
_STANDARD = re.compile(rb"""^["']?kind["']?: *["']?DataContract\b""", re.MULTILINE)
_DATASET = re.compile(rb"^(dataset|table): *[^\s#]", re.MULTILINE)
_COLUMNS = re.compile(rb"^(columns|fields):", re.MULTILINE)


class ContractReader(BaseReader):
    def accepts(self, file: Path, alone: bool) -> bool:
        """Where its path says that it is a contract, a mistyped key does not hide it."""
        name = file.name.lower()
        if not name.endswith((".yml", ".yaml")) or name.endswith(("lineal.yml", "lineal.yaml")):
            return False
        try:
            head = unmarked(read_head(file, _HEAD_BYTES))
        except LinealError:
            return False
        signs = [_DATASET.search(head), _COLUMNS.search(head)]
        is_meant = alone or "contract" in f"{file.parent.name}/{name}".lower()
        return bool(_STANDARD.search(head)) or (any(signs) if is_meant else all(signs))

    def read(self, location: Location) -> Iterator[Definition]:
        from lineal.sources.contracts.parsing import contracts_in

        for file in location.files:
            name = location.relative(file)
            key = f"{name}#contract"
            try:
                found = contracts_in(read_text(file, location.settings.encoding), name)
                content = {"contracts": msgspec.json.decode(msgspec.json.encode(found))}
            except LinealError as error:
                # What it last promised still holds.
                previous = location.previous(key)
                content = {"contracts": previous.content.get("contracts", []) if previous else []}
                content["error"] = [error.message, error.hint, name, getattr(error, "line", 1)]
            yield Definition(key, READER, content)

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        error = definition.content.get("error")
        return Facts(problems=[Problem(Code.PARSE_ERROR, *error)] if error else [])
