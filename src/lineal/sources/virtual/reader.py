"""Resolves virtual datasets. They come from commands, so it reads no file."""

from lineal.model.facts import Definition, Facts
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.virtual.definitions import view_of


class VirtualReader(BaseReader):
    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        from lineal.sources.virtual.lineage import view_facts

        return view_facts(view_of(definition), schemas)
