"""Saves and drops virtual datasets, unless that would break what reads them."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from lineal.changes.grading import conclude
from lineal.changes.records import Casualty, Change, ChangeKind, Diff
from lineal.changes.trials import Definitions, impact_of
from lineal.graph.editor import Editor
from lineal.graph.lookup import datasets_named
from lineal.model.errors import BreakingChangeError, LinealError
from lineal.model.phrases import counted, some_of
from lineal.model.severities import Severity
from lineal.model.virtual import VirtualDataset, virtual_key
from lineal.scan.updating import Update
from lineal.sources.virtual.definitions import definition_of, origin_of
from lineal.sql.redaction import redacted
from lineal.sql.virtual.guard import checked
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.drafts import check_name
from lineal.virtual.views.listing import column_records
from lineal.virtual.views.records import ViewChange
from lineal.virtual.views.stored import find_view, saved_views, virtual_datasets

_MOST_CASUALTIES = 30


class Tried(Struct):
    """`readers` are the datasets on top of `view`, with their new columns, unless `failing`.

    `restores` is the revision that a rollback goes back to.
    """

    view: VirtualDataset
    readers: list[VirtualDataset] = []
    failing: list[Casualty] = []
    restores: int | None = None


def save_view(
    editor: Editor, name: str, tried: str, *, replace: bool = False, force: bool = False
) -> ViewChange:
    """What `create_view` asks of the store, once the engine has tried the SQL."""
    snapshot, told = editor.writer.snapshot(), _decoded(tried, name)
    check_free(snapshot, name, replace)
    view, saved = told.view, saved_views(snapshot)
    change = ViewChange(view.key.uuid, name, "", None, column_records(view.columns))
    # One that was changed or dropped meanwhile stays so.
    readers = [r for r in told.readers if r.key in saved and saved[r.key].sql == r.sql]
    changes = {origin_of(each.key): definition_of(each) for each in (view, *readers)}
    if view.key in saved or snapshot.datasets([view.key]):
        change.impact = _allowed(editor, f"Replacing {name}", changes, told.failing, force)
    verb = "Replaced" if view.key in saved else "Created"
    summary = f"{verb.lower()} the virtual dataset {name}"
    if told.restores is not None:
        summary = f"rollback of {name} to revision {told.restores}"
    change.message = f"{verb} {name}, with {counted(len(view.columns), 'column')}."
    change.warnings = [*_namesakes(snapshot, view), *_readers(change.impact)]
    change.revision = Update(editor.writer).apply(changes, editor.actor, summary).revision
    change.warnings += (each.message for each in editor.writer.snapshot().problems([view.key]))
    return change


def drop_view(editor: Editor, name: str, *, force: bool = False) -> ViewChange:
    """Removes a virtual dataset. `force` allows it although something reads it."""
    view = find_view(editor.writer.snapshot(), name)
    changes = {origin_of(view.key): None}
    impact = _allowed(editor, f"Dropping {view.name}", changes, [], force)
    summary = f"dropped the virtual dataset {view.name}"
    revision = Update(editor.writer).apply(changes, editor.actor, summary).revision
    own = view.key.uuid, view.name, f"Dropped {view.name}.", revision
    return ViewChange(*own, impact=impact, warnings=[*_readers(impact)])


def check_free(snapshot: Snapshot, name: str, replace: bool) -> None:
    if not replace and (old := virtual_datasets(snapshot).get(virtual_key(name))):
        hint = "Choose another name, or give --replace."
        raise LinealError(f"The virtual dataset {old.name} exists.", hint)


def _decoded(tried: str, name: str) -> Tried:
    try:
        told = msgspec.json.decode(tried, type=Tried)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LinealError(f"That is no definition: {error}.", "Use `create_view`.") from None
    check_name(name)
    pinned = {pin.parts for pin in told.view.tables}
    if told.view.name != name or pinned != set(checked(told.view.sql).tables):
        raise LinealError(f"That is no definition of {name}.", "Use `create_view`.")
    return told


def _allowed(
    editor: Editor, doing: str, changes: Definitions, failing: Sequence[Casualty], force: bool
) -> Diff:
    impact = impact_of(editor.writer, changes)
    known = {name for name, _ in _casualties(impact)}
    for each in (each for each in failing if each.name not in known):
        message = f"It would fail: {redacted(each.reason)}."
        fault = Change(each.name, None, Severity.BREAKING, ChangeKind.STATEMENT_FAILS, message)
        fault.fails = True
        impact.changes.append(fault)
    conclude(impact)
    if impact.severity is Severity.BREAKING and not force:
        broken = [*dict.fromkeys(f"{name}: {why}" for name, why in _casualties(impact))]
        rest = len(broken) - _MOST_CASUALTIES
        broken = broken[:_MOST_CASUALTIES] + [f"and {rest:,} more"] * (rest > 0)
        hint = "Nothing was changed. Mend these first, or give --force:"
        raise BreakingChangeError(f"{doing} is a breaking change.", hint, broken)
    return impact


def _casualties(impact: Diff) -> Iterator[tuple[str, str]]:
    for change in (each for each in impact.changes if each.severity is Severity.BREAKING):
        yield from ((each.name, each.reason) for each in change.breaks)
        if not change.breaks:
            yield ".".join(filter(None, (change.dataset, change.column))), change.message


def _namesakes(snapshot: Snapshot, view: VirtualDataset) -> Iterator[str]:
    keys = [key for key in datasets_named(snapshot, view.name) if key != view.key]
    if keys and view.key not in virtual_datasets(snapshot):
        names = sorted(
            each.name + f" in {each.key.namespace}" * (each.name.lower() == view.key.name)
            for each in snapshot.datasets(keys).values()
        )
        yield (
            f"From now on {view.name} means this virtual dataset, in commands and new queries. "
            f"Write {some_of(names)} in full."
        )


def _readers(impact: Diff | None) -> Iterator[str]:
    if impact and (names := [each.name for each in (*impact.readers, *impact.tools)]):
        yield f"Recent queries read what this changes. They came from {some_of(names)}."
