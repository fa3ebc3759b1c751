"""Asks a store every question as of one revision or time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from lineal.graph.times import When, pinned_when
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from lineal.api.local import LocalDoor
    from lineal.api.questions import Operation
    from lineal.api.remote import RemoteDoor


def refuse(*_: object, **__: object) -> NoReturn:
    hint = "Call it on the Lineal that `as_of` was called on."
    raise LinealError("A view of the past is read-only, and cannot run SQL or tasks.", hint)


class PastDoor:
    scan = refuse

    def __init__(self, door: LocalDoor | RemoteDoor | PastDoor, when: When) -> None:
        self._door = door
        self._when = pinned_when(when)

    def close(self) -> None:
        """The store belongs to the client that this is a view of."""

    def call(self, operation: Operation[..., Any], arguments: Mapping[str, Any]) -> Any:
        return self._door.call(operation, {"as_of": self._when, **arguments})
