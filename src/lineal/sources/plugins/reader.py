"""Resolves what plugins have stated."""

import msgspec
from msgspec import Struct

from lineal.model.facts import Definition, Facts
from lineal.model.names import leaf_of
from lineal.model.sources import SourceSettings
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.plugins.items import Flow, Item, Sql
from lineal.sources.sql_files import sql_settings
from lineal.sql.dialects import rules_for
from lineal.sql.inputs import Settings, Text
from lineal.sql.ordering import guess_order

READER = "stated"


class _Stated(Struct, frozen=True):
    file: str
    item: Item
    settings: Settings


class StatedReader(BaseReader):
    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        from lineal.sources.plugins.facts import stated_facts
        from lineal.sql.resolve import resolve_script

        stated = msgspec.convert(definition.content, _Stated)
        item, file = stated.item, stated.file or definition.key
        if isinstance(item, Sql):
            text = Text(file, item.text, first_line=item.line)
            return resolve_script([text], stated.settings, schemas, item.name)
        return stated_facts(item, file, stated.settings, schemas)


def label_of(item: Item) -> str:
    if isinstance(item, Flow):
        return f"{item.source.name} -> {item.target.name}"
    return item.name if isinstance(item, Sql) else f"table {item.name}"


def definition_of(key: str, file: str, item: Item, given: SourceSettings) -> Definition:
    settings = sql_settings(given)
    if isinstance(item, Sql):
        settings = msgspec.structs.replace(
            settings, dialect=rules_for(item.dialect or settings.dialect).name
        )
        defines, reads = guess_order(item.text, item.name)
    elif isinstance(item, Flow):
        defines, reads = (), (leaf_of(item.source.name), leaf_of(item.target.name))
    else:
        defines, reads = (leaf_of(item.name),), ()
    content = msgspec.to_builtins(_Stated(file, item, settings))
    return Definition(key, READER, content, tuple(defines), tuple(reads))
