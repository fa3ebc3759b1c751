"""Resolves virtual datasets. They come from commands, so it reads no file."""

from lineal.model.facts import Definition, Facts
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader

READER = "virtual"


class VirtualReader(BaseReader):
    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        return Facts()
