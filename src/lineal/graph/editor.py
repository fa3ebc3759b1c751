"""Saves edits. Each is an origin of its own, which no scan touches."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from lineal.graph.lookup import UUID, Found
from lineal.model.datasets import Standing
from lineal.model.errors import LinealError
from lineal.model.facts import MANUAL_SOURCE, Definition
from lineal.model.names import OriginId
from lineal.scan.updating import Update
from lineal.sources.curated import Curation, Pinned
from lineal.sources.curation import curation_definition, curation_of
from lineal.store.writer import Writer

_Record = TypeVar("_Record")
# These edits decide which names are one dataset, so their keys must keep the names apart.
_OF_NAMES = ("merge ", "apart ")


@dataclass(slots=True)
class Edited:
    """`revision` is null where the edit changed nothing."""

    message: str
    revision: int | None


@dataclass(frozen=True, slots=True)
class Editor:
    writer: Writer
    actor: str

    def edits(self) -> dict[str, list[OriginId]]:
        """By key, with each dataset's id as it is now, since a merge can change that."""
        snapshot = self.writer.snapshot()
        ids = {link.name.uuid: key.uuid for key, link in snapshot.every_link()}
        found = defaultdict(list)
        for key in sorted(snapshot.origin_keys().get(MANUAL_SOURCE, ())):
            now = key if key.startswith(_OF_NAMES) else UUID.sub(lambda m: ids.get(m[0], m[0]), key)
            found[now].append(OriginId(MANUAL_SOURCE, key))
        return found

    def previous(self, key: str) -> Curation | None:
        definitions = map(self.writer.definition, self.edits().get(key, ()))
        return next(map(curation_of, filter(None, definitions)), None)

    def save(
        self, edits: Mapping[str, Curation | None], message: str, notes_on: Found | None = None
    ) -> Edited:
        """None withdraws an edit. `notes_on` is the one place that the edits describe."""
        stored = self.edits()
        changes: dict[OriginId, Definition | None] = {
            origin: None for key in edits for origin in stored.get(key, ())
        }
        for key, curation in edits.items():
            if curation is not None:
                changes[OriginId(MANUAL_SOURCE, key)] = curation_definition(key, curation)
        alone = notes_on.dataset.key if notes_on and _is_settled(notes_on) else None
        applied = Update(self.writer).apply(changes, self.actor, message, notes_on=alone)
        return Edited(message, applied.revision)


def _is_settled(found: Found) -> bool:
    """Naming a column of a table that is not fully declared is evidence, which others use."""
    is_declared = found.column is None or found.column.standing is Standing.DECLARED
    return is_declared and not found.dataset.open


def pinned(found: Found) -> Pinned:
    column = found.column
    return Pinned(
        key=found.dataset.key,
        name=found.dataset.name,
        column_key=column.key if column else "",
        column=column.name if column else "",
    )


def checked(fields: dict[str, Any], record: type[_Record]) -> _Record:
    try:
        return msgspec.convert(fields, record)
    except msgspec.ValidationError as error:
        message = f"That cannot be used: {str(error).replace('`', '')}."
        raise LinealError(message, "Correct it.") from None
