"""Who changed the graph, and when."""

from dataclasses import dataclass
from datetime import datetime

from lineal.graph.paging import page
from lineal.graph.times import When, when_given
from lineal.model.errors import LinealError
from lineal.model.runs import Event, Run, Transfer, microseconds
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class RevisionRecord:
    """`happened` is when the newest of its events happened, where events made it."""

    revision: int
    learnt: datetime
    happened: datetime | None
    actor: str
    summary: str


@dataclass(slots=True)
class Revisions:
    revisions: list[RevisionRecord]
    total: int


def revisions(snapshot: Snapshot, *, limit: int = 50, offset: int = 0) -> Revisions:
    """Each scan, edit or group of events that changed the graph, newest first, with its actor."""
    listed = snapshot.revisions(*page(limit, offset))
    return Revisions([RevisionRecord(*revision) for revision in listed], snapshot.revision)


def as_of(snapshot: Snapshot, given: When) -> Snapshot:
    """The space as it was at a time, or when a revision was made."""
    when = when_given(given)
    number = when if isinstance(when, int) else snapshot.revision_at(when)
    if number == 0 or number > snapshot.revision:
        raise _never(snapshot, when)
    time = snapshot.revision_record(number).learnt_at if isinstance(when, int) else when
    return snapshot.at_moment(number, microseconds(time), _fold)


def _fold(run_id: str, events: list[Event]) -> tuple[Run, list[Transfer]]:
    from lineal.sources.openlineage.folding import FoldedRun, decoded
    from lineal.sources.openlineage.measures import run_rows

    return run_rows(FoldedRun(run_id, [decoded(event) for event in events]))


def revision_given(snapshot: Snapshot, given: When) -> int:
    """Revision 0 is the empty graph before the first."""
    when = when_given(given)
    if isinstance(when, int) and when > snapshot.revision:
        raise _never(snapshot, when)
    return when if isinstance(when, int) else snapshot.revision_at(when)


def _never(snapshot: Snapshot, when: int | datetime) -> LinealError:
    if not snapshot.revision:
        return LinealError("This space has no revision yet.", "Run `lineal scan PATH`.")
    if isinstance(when, int):
        hint = f"The first is 1 and the latest is {snapshot.revision}: see `lineal history`."
        return LinealError(f"There is no revision {when}.", hint)
    first = snapshot.revision_record(1).learnt_at
    asked, made = (t.astimezone().isoformat(" ", "seconds") for t in (when, first))
    return LinealError(f"Nothing was known at {asked}.", f"The first revision is from {made}.")
