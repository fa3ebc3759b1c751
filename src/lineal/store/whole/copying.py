"""Makes a store hold exactly the given contents."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lineal.model.errors import LinealError
from lineal.model.phrases import some_of
from lineal.store.whole import layouts
from lineal.store.whole.contents import Contents
from lineal.store.whole.loading import Progress, fill, parts_with_data
from lineal.store.whole.sessions import Session, session


def copy_into_empty(
    contents: Contents, location: str, hint: str, progress: Progress, on_wait: Callable[[], None]
) -> None:
    with locked(location, [part.name for part in contents.parts], on_wait, hint) as target:
        for part in contents.parts:
            fill(target, contents, part, progress)
        target.commit()


@contextmanager
def locked(
    location: str, parts: list[str], on_wait: Callable[[], None], if_used: str
) -> Iterator[Session]:
    with session(location, on_wait) as target, target.backend.explained():
        for name in layouts.in_order_of_locks({*parts, *target.names()}):
            target.enter(name)
        if not target.is_unfinished and (used := parts_with_data(target)):
            message = f"The store {target.backend.place} already holds data, in {some_of(used)}."
            raise LinealError(message, if_used)
        yield target
