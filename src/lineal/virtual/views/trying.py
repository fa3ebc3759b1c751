"""Tries a definition, and those on top of it, on the engine before the store gets it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import structs

from lineal.changes.records import Casualty
from lineal.model.errors import LinealError
from lineal.model.virtual import Pin, VirtualDataset, virtual_key
from lineal.sources.virtual.definitions import origin_of, view_of
from lineal.store.snapshot import Snapshot
from lineal.virtual.engine.failures import QueryError
from lineal.virtual.engine.running import Engine
from lineal.virtual.plans import Plan
from lineal.virtual.views.desk import Desk, engine_for
from lineal.virtual.views.drafts import drafted, pinned, with_columns
from lineal.virtual.views.planning import plan_draft
from lineal.virtual.views.records import ViewChange
from lineal.virtual.views.saving import Tried, check_free
from lineal.virtual.views.stored import readers_of, virtual_datasets


def create_view(
    lineal: Any,
    name: str,
    sql: str,
    *,
    replace: bool = False,
    force: bool = False,
    description: str = "",
) -> ViewChange:
    """Saves a query, in DuckDB's SQL, as a virtual dataset.

    `replace` allows a name that is taken, and `force` a change that breaks what reads it.
    """
    with Desk.of(lineal).store.read() as snapshot:
        check_free(snapshot, name, replace)
        tried = _tried(lineal, snapshot, drafted(snapshot, name, sql, description))
    return _saved(lineal, tried, replace, force)


def restore_view(lineal: Any, key: str, to: int, *, force: bool = False) -> ViewChange:
    """What `rollback` does for a virtual dataset. Its names mean what they did at `to`."""
    with Desk.of(lineal).store.read() as snapshot:
        if not (found := snapshot.at(to).definitions(*origin_of(virtual_key(key)))):
            message = f"{key} was no virtual dataset at revision {to}."
            raise LinealError(message, "See `lineal versions`.")
        old = view_of(found[0])
        pins = tuple(pinned(snapshot, pin.parts, pin.key) for pin in old.tables)
        tried = _tried(lineal, snapshot, structs.replace(old, tables=pins))
    return _saved(lineal, structs.replace(tried, restores=to), True, force)


def _saved(lineal: Any, tried: Tried, replace: bool, force: bool) -> ViewChange:
    text = msgspec.json.encode(tried).decode()
    change: ViewChange = lineal._save_view(tried.view.name, text, replace=replace, force=force)
    return change


def _tried(lineal: Any, snapshot: Snapshot, draft: VirtualDataset) -> Tried:
    plan = plan_draft(snapshot, draft, [draft])
    with engine_for(lineal) as engine:
        tried = Tried(with_columns(draft, _described(engine, plan)))
        for reader in readers_of(virtual_datasets(snapshot), [draft.key]):
            _try_reader(engine, snapshot, reader, tried)
    return tried


def _try_reader(engine: Engine, snapshot: Snapshot, reader: VirtualDataset, tried: Tried) -> None:
    """Only the engine knows that a new type fails, and which types a star now hands on.

    One that cannot be tried here, or fails already, is judged by the graph alone.
    """
    drafts = [tried.view, *tried.readers]
    with suppress(LinealError):
        plan = plan_draft(snapshot, reader, drafts)
        try:
            described = _described(engine, plan)
        except QueryError as error:
            _described(engine, plan_draft(snapshot, reader, []))
            tried.failing.append(Casualty(reader.name, "view", error.message.rstrip(".")))
        else:
            pins = tuple(_pins_over(snapshot, reader, drafts))
            tried.readers.append(with_columns(structs.replace(reader, tables=pins), described))


def _pins_over(
    snapshot: Snapshot, reader: VirtualDataset, drafts: list[VirtualDataset]
) -> Iterator[Pin]:
    columns = {each.key: tuple(column.name for column in each.columns) for each in drafts}
    for old in reader.tables:
        pin = pinned(snapshot, old.parts, old.key)
        yield structs.replace(pin, columns=columns.get(pin.key, pin.columns))


def _described(engine: Engine, plan: Plan) -> list[tuple[str, str]]:
    with engine.session(plan) as session:
        return session.describe(plan.sql)
