"""Scans two states into a store that is thrown away."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory

from lineal.changes.states import States
from lineal.model.facts import Definition
from lineal.model.names import OriginId
from lineal.scan.updating import Update
from lineal.store.snapshot import Snapshot
from lineal.store.store import Store


@contextmanager
def scanned(states: States) -> Iterator[tuple[Snapshot, Snapshot]]:
    """The second is scanned over the first, so only what it changes is resolved twice."""
    changes: dict[OriginId, Definition | None] = dict.fromkeys(states.before.keys() - states.after)
    changes |= {o: each for o, each in states.after.items() if each != states.before.get(o)}
    with (
        TemporaryDirectory(prefix="lineal-diff-") as folder,
        closing(Store(folder)) as store,
        store.write() as writer,
    ):
        writer.save_sources(states.sources, [])
        first = Update(writer).apply(states.before, "", states.base).revision or 0
        Update(writer).apply(changes, "", "the change")
        after = writer.snapshot()
        yield after.at(first), after
