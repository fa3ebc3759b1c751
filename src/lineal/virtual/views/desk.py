"""What a task on virtual datasets works with."""

from typing import Any, NamedTuple

from lineal.access.callers import Caller
from lineal.sources.config import working_project
from lineal.store.store import Store
from lineal.virtual.engine.running import Engine


class Desk(NamedTuple):
    """`caller` is who signed in, where a server acts for them."""

    store: Store
    space: str
    caller: Caller | None

    @classmethod
    def of(cls, lineal: Any) -> "Desk":
        return cls(*lineal._door.standing)

    @property
    def is_editor(self) -> bool:
        return self.caller is None or self.caller.may("editor", self.space)


def engine_for(lineal: Any) -> Engine:
    """On a server, it reaches only what the server's lineal.yml lists."""
    return Engine(working_project(), only_listed=lineal._is_served)
