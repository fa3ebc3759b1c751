"""Moves, backs up and restores a whole store. No server does these: they span all spaces."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lineal.api.client import is_server, store_location
from lineal.model.errors import LinealError
from lineal.store.backends import backend_for
from lineal.store.whole.contents import Part
from lineal.store.whole.copying import copy_into_empty
from lineal.store.whole.loading import up_to_date
from lineal.store.whole.reading import contents_of


@dataclass(slots=True)
class CopiedPart:
    name: str
    format: str
    rows: int


@dataclass(slots=True)
class StoreCopy:
    source: str
    target: str
    rows: int
    parts: list[CopiedPart]


def move_store(
    to: str | Path, *, store: str | Path | None = None, on_wait: Callable[[], None] = lambda: None
) -> StoreCopy:
    source, target = _at_hand(store), _at_hand(to)
    with contents_of(source) as stored, up_to_date(stored) as contents:
        hint = "Give a new folder or an empty database."
        copy_into_empty(contents, target, hint, lambda _: None, on_wait)
    return _copy(_place(source), _place(target), contents.parts)


def _at_hand(store: str | Path | None) -> str:
    if is_server(location := store_location(store)):
        hint = "Give the folder or the postgresql:// URL that it serves. It can go on serving."
        raise LinealError("A server does not hand over its whole store.", hint)
    return location


def _place(location: str) -> str:
    return backend_for(location, "default").place


def _copy(source: str, target: str, parts: list[Part]) -> StoreCopy:
    copied = [CopiedPart(part.name, part.format, part.rows) for part in parts]
    return StoreCopy(source, target, sum(part.rows for part in copied), copied)
