"""The second half of a scan, where the store is: from a delivery to one revision."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from lineal.model.errors import LinealError
from lineal.model.facts import VIRTUAL_SOURCE, Definition
from lineal.model.names import OriginId
from lineal.model.phrases import counted
from lineal.model.queries import QUERIES_SOURCE
from lineal.model.runs import Event, time_of
from lineal.scan.collecting import Delivery, Holdings
from lineal.scan.updating import Applied, Update
from lineal.store.pruned import Pruned
from lineal.store.snapshot import Snapshot
from lineal.store.writer import Writer


@dataclass(frozen=True, slots=True)
class Scanned:
    applied: Applied
    origins: int
    new_events: int


def holdings(snapshot: Snapshot) -> Holdings:
    return Holdings(snapshot.sources(), snapshot.origin_keys(), snapshot.queries.bookmarks())


def deliver(writer: Writer, update: Update, delivery: Delivery, actor: str) -> Scanned:
    changes: dict[OriginId, Definition | None] = dict.fromkeys(delivery.retired)
    for source, definitions in delivery.definitions.items():
        changes |= {OriginId(source, definition.key): definition for definition in definitions}
    if any(
        origin.source == VIRTUAL_SOURCE or (each and each.reader == "virtual")
        for origin, each in changes.items()
    ):
        hint = "Use `lineal view create`, and give this source another name."
        raise LinealError("A scan cannot define or replace virtual datasets.", hint)
    origins, new_events = len(changes) - len(delivery.retired), 0
    if delivery.events:
        from lineal.scan.projecting import Projection

        projection = Projection(writer.log)
        for source, events in delivery.events.items():
            projection.add(events, source)
        changes |= projection.finish()
        new_events = projection.added
    if delivery.has_history:
        from lineal.scan.shapes import shape_changes

        writer.queries.finish()
        changes |= shape_changes(writer.queries, writer.resolutions.origins(QUERIES_SOURCE))
    for source, sizes in delivery.sizes.items():
        writer.queries.save_sizes(source, sizes)
    for project, memberships in delivery.memberships.items():
        writer.queries.save_memberships(project, memberships)
    applied = update.apply(changes, actor, delivery.summary)
    writer.save_sources(delivery.sources, delivery.absorbed)
    if moved := writer.note_sources(actor, delivery.summary):
        applied = replace(applied, revision=moved)
    return Scanned(applied, origins, new_events)


def absorb(writer: Writer, events: Iterable[Event], actor: str) -> tuple[int, int | None]:
    """For events that were sent and not scanned. How many were new, and the revision if any."""
    from lineal.scan.projecting import Projection

    projection = Projection(writer.log)
    projection.add(events, "")
    if not (changes := projection.finish()):
        return projection.added, None
    summary = counted(projection.added, "event")
    applied = Update(writer).apply(changes, actor, summary, time_of(projection.newest or 0))
    return projection.added, applied.revision


def forget_source(writer: Writer, name: str, actor: str) -> Applied:
    known = writer.snapshot().sources()
    if name == VIRTUAL_SOURCE:
        message = "Virtual datasets are not forgotten, since no scan brings them back."
        raise LinealError(message, "Drop each with `lineal view drop NAME`.")
    if name not in known:
        hint = f"The sources are: {', '.join(sorted(known)) or 'none'}."
        raise LinealError(f"No source is named {name!r}.", hint)
    changes: dict[OriginId, Definition | None] = dict.fromkeys(writer.resolutions.origins(name))
    if writer.log.remove_events(name):
        from lineal.scan.projecting import Projection

        changes |= Projection(writer.log).replayed()
    if writer.queries.remove(name):
        from lineal.scan.shapes import shape_changes

        changes |= shape_changes(writer.queries, writer.resolutions.origins(QUERIES_SOURCE))
    Pruned(writer.log.tables).forget(name)
    writer.save_sources([], [name])
    return Update(writer).apply(changes, actor, f"removal of {name}")
