"""A virtual dataset as the store keeps it."""

import msgspec

from lineal.model.facts import VIRTUAL_SOURCE, Definition
from lineal.model.names import DatasetKey, OriginId
from lineal.model.virtual import VirtualDataset

READER = "virtual"


def origin_of(key: DatasetKey) -> OriginId:
    return OriginId(VIRTUAL_SOURCE, key.name)


def definition_of(view: VirtualDataset) -> Definition:
    """Its SQL is kept as a file's is, where `code` and history look for it."""
    content = msgspec.json.decode(msgspec.json.encode(view))
    content["texts"] = [["", content.pop("sql")]]
    reads = tuple(sorted({pin.key.leaf for pin in view.tables}))
    return Definition(view.key.name, READER, content, (view.key.leaf,), reads)


def view_of(definition: Definition) -> VirtualDataset:
    content = definition.content
    return msgspec.convert(content | {"sql": content["texts"][0][1]}, VirtualDataset)
