"""Takes back one revision, as a new one."""

from collections.abc import Iterator, Sequence

from lineal.changes.lost_sources import source_of
from lineal.changes.rollback_records import Undo, UndoneOrigin
from lineal.changes.trials import Definitions, check_allowed, check_unmoved, impact_of
from lineal.graph.editor import Editor
from lineal.model.errors import LinealError
from lineal.model.facts import EVENTS_SOURCE, MANUAL_SOURCE, VIRTUAL_SOURCE
from lineal.model.names import OriginId
from lineal.model.phrases import some_of
from lineal.model.queries import QUERIES_SOURCE
from lineal.model.severities import Severity
from lineal.scan.updating import Update
from lineal.store.pasts import Pasts, Period, at
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import FOREVER

# These origins are made again from the stored events and queries whenever more arrive.
_DERIVED = {EVENTS_SOURCE, QUERIES_SOURCE}
# These live in the store alone.
_UNSCANNED = {MANUAL_SOURCE, VIRTUAL_SOURCE}
_DERIVED_HINT = (
    "To remove their lineage use `lineal forget SOURCE` or `lineal retire-job`; "
    "to get forgotten ones back, scan them again."
)


def undo(
    editor: Editor,
    revision: int,
    *,
    apply: bool = False,
    force: bool = False,
    overwrite: bool = False,
    if_revision: int | None = None,
) -> Undo:
    """Previews or, with `apply`, takes back an edit or a scan in the store.

    `force` allows a breaking change, and `overwrite` the loss of later changes to the same
    origins. With `if_revision` it is refused unless that is still the latest.
    """
    snapshot = editor.writer.snapshot()
    check_unmoved(snapshot.revision, if_revision)
    if not 1 <= revision <= snapshot.revision:
        hint = f"The latest is {snapshot.revision}: see `lineal revisions`."
        raise LinealError(f"There is no revision {revision} to undo.", hint)
    changed = Pasts(snapshot).changed_in(revision)
    own = {
        origin: periods
        for origin, periods in changed.items()
        if origin.source not in _DERIVED
        and _body(periods, revision - 1) != _body(periods, snapshot.revision)
    }
    if not own:
        raise _nothing_to_undo(revision, {origin.source for origin in changed})
    earlier = {origin: at(periods, revision - 1) for origin, periods in own.items()}
    changes = {origin: period.definition if period else None for origin, period in earlier.items()}
    origins = [_undone(*each, revision, snapshot.revision) for each in own.items()]
    made, impact = snapshot.revision_record(revision), impact_of(editor.writer, changes)
    result = Undo(
        *(revision, made.summary, made.actor, snapshot.revision, origins),
        conflicts=sum(origin.changed_in is not None for origin in origins),
        impact=impact,
        breaking=impact.severity is Severity.BREAKING,
        notes=[*_notes(snapshot, changes, {origin.source for origin in changed})],
    )
    if apply:
        _check_conflicts(origins if not overwrite else [])
        check_allowed(result.breaking, force)
        result.applied, result.new_revision = True, _apply(editor, changes, result)
    return result


def _apply(editor: Editor, changes: Definitions, plan: Undo) -> int | None:
    writer = editor.writer
    lost = _lost_sources(writer.snapshot(), changes)
    back = {o.source: each for o, each in changes.items() if each and o.source in lost}
    writer.save_sources([source_of(name, each) for name, each in back.items()], [])
    summary = f"undo of revision {plan.undone} ({plan.summary[:200].rstrip('.')})"
    return Update(writer).apply(changes, editor.actor, summary).revision


def _body(periods: Sequence[Period], revision: int) -> str | None:
    return period.body if (period := at(periods, revision)) else None


def _undone(
    origin: OriginId, periods: Sequence[Period], revision: int, latest: int
) -> UndoneOrigin:
    before, after, now = (_body(periods, n) for n in (revision - 1, revision, latest))
    later = max(n for period in periods for n in period[:2] if n != FOREVER)
    return UndoneOrigin(
        *origin,
        action="removed" if before is None else "restored" if now is None else "reverted",
        changed_in=None if now == after else later,
    )


def _lost_sources(snapshot: Snapshot, changes: Definitions) -> set[str]:
    named = {origin.source for origin, definition in changes.items() if definition}
    return named - snapshot.sources().keys() - _UNSCANNED


def _notes(snapshot: Snapshot, changes: Definitions, sources: set[str]) -> Iterator[str]:
    lost = _lost_sources(snapshot, changes)
    if {origin.source for origin in changes} - lost - _UNSCANNED:
        yield (
            "Only the store changes. The next scan brings the change back unless the files or "
            "databases are mended too: see `lineal rollback`."
        )
    if lost:
        yield f"Scan {', '.join(sorted(lost))} again: the store no longer has its place or sizes."
    if sources & _DERIVED:
        yield f"What events and query logs gave is left as it is. {_DERIVED_HINT}"


def _nothing_to_undo(revision: int, sources: set[str]) -> LinealError:
    if sources - _DERIVED:
        return LinealError(f"Revision {revision} has been undone already.", "See `lineal history`.")
    if sources:
        message = f"Revision {revision} came from events or query logs, which cannot be undone."
        return LinealError(message, _DERIVED_HINT)
    message = f"Revision {revision} changed no definition: Lineal only resolved them anew."
    return LinealError(message, "Choose another from `lineal revisions`.")


def _check_conflicts(origins: Sequence[UndoneOrigin]) -> None:
    if later := [origin for origin in origins if origin.changed_in]:
        listed = some_of([f"{o.key.strip()} in revision {o.changed_in}" for o in later])
        hint = "Nothing was changed. Undo those first, or give --overwrite to lose them."
        raise LinealError(f"Later revisions changed the same: {listed}.", hint)
