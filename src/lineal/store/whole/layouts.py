"""The tables that this version gives each part. A new shared part is found by its class."""

import inspect
import pkgutil
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from importlib import import_module

import lineal.store
from lineal.model.errors import LinealError
from lineal.store import schema
from lineal.store.shared import Layout, SharedPart
from lineal.store.store import Store, is_space_name
from lineal.store.whole.contents import Part

AUDIT = "_audit"


def is_known(part: str) -> bool:
    return is_space_name(part) or part in _shared()


def layout_of(part: str) -> Layout:
    if is_space_name(part):
        return Layout(part, schema.metadata, schema.HEAD)
    if part not in _shared():
        message = f"This Lineal does not know the part {part}."
        raise LinealError(message, "Upgrade Lineal. Nothing was changed.")
    return _opened(_shared()[part], "").layout


def are_current(parts: Iterable[Part]) -> bool:
    """False if any is of an older format. A newer one is refused."""
    formats = [(part.name, part.format, layout_of(part.name).head) for part in parts]
    for name, found, head in formats:
        if found > head:
            message = f"{name} has format {found}, and this Lineal reads formats up to {head}."
            raise LinealError(message, "Upgrade Lineal. Nothing was changed.")
    return all(found == head for _, found, head in formats)


def migrate(location: str, part: str) -> None:
    opened = Store(location, part) if is_space_name(part) else _opened(_shared()[part], location)
    with closing(opened):
        opened.create()


def in_order_of_locks(parts: Iterable[str]) -> list[str]:
    """Every writer that holds two parts takes them in this order."""
    return sorted(parts, key=lambda name: (name == AUDIT, not is_space_name(name), name))


@cache
def _shared() -> dict[str, type[SharedPart]]:
    for module in pkgutil.iter_modules(lineal.store.__path__, "lineal.store."):
        import_module(module.name)
    return {_opened(kind, "").layout.name: kind for kind in SharedPart.__subclasses__()}


def _opened(kind: type[SharedPart], location: str) -> SharedPart:
    """What follows the location only picks a space's rows, and has no say in the tables."""
    _, *others = inspect.signature(kind).parameters.values()
    blanks = {each.name: "" for each in others if each.default is each.empty}
    return kind(location, **blanks)  # type: ignore[arg-type]
