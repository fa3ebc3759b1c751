"""Curation by command. Each edit is an origin of its own, which no scan touches."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from lineal.graph.editor import Edited, Editor, checked, pinned
from lineal.graph.lookup import Found, find
from lineal.model.datasets import BUILT_IN_KINDS
from lineal.model.edges import Learnt
from lineal.model.errors import LinealError
from lineal.scan.scanning import forget_source
from lineal.sources.curated import CuratedDataset, CuratedLink, CuratedType, Curation, added_key
from lineal.store.snapshot import Snapshot


def add(editor: Editor, name: str, *, kind: str = "table", columns: Sequence[str] = ()) -> Edited:
    """Adds a dataset that no source knows. A column is `name` or `name:type`."""
    name, snapshot = name.strip(), editor.writer.snapshot()
    kinds = [*BUILT_IN_KINDS, *snapshot.node_types()]
    if kind not in kinds:
        hint = f"Use one of {', '.join(kinds)}, or define it with `lineal define-type {kind}`."
        raise LinealError(f"There is no kind of dataset called {kind!r}.", hint)
    if any(
        not claim.curated and claim.authority for *_, claim in snapshot.claims([added_key(name)])
    ):
        raise LinealError(f"A source defines {name} already.", "Use `lineal describe` on it.")
    listed = [dict(zip(("name", "type"), column.split(":", 1), strict=False)) for column in columns]
    dataset = checked({"name": name, "kind": kind, "columns": listed}, CuratedDataset)
    return editor.save(
        {f"dataset {added_key(name).uuid}": Curation(datasets=(dataset,))},
        f"Added {kind} {name}.",
    )


def remove(editor: Editor, name: str) -> Edited:
    """Withdraws a dataset that was added by command, and every edit that refers to it."""
    found = find(editor.writer.snapshot(), name)
    marker = _key(found) if found.column else found.dataset.key.uuid
    keys = [key for key in editor.edits() if marker in key]
    if not keys:
        hint = "Scanned datasets go when their source does: see `lineal forget`."
        raise LinealError(f"No edit made by command refers to {found.name}.", hint)
    return editor.save(dict.fromkeys(keys), f"Removed the edits on {found.name}.")


def describe(
    editor: Editor,
    name: str,
    *,
    owner: str | Sequence[str] | None = None,
    description: str | None = None,
    purpose: str | None = None,
    classification: str | None = None,
    update_frequency: str | None = None,
    reason: str | None = None,
    handling: str | None = None,
) -> Edited:
    """Sets what people know of a dataset or column. An empty value withdraws an earlier one."""
    given: dict[str, Any] = {
        "owner": owner
        if owner is None
        else tuple(filter(None, [owner] if isinstance(owner, str) else owner)),
        "description": description,
        "purpose": purpose,
        "classification": classification,
        "update_frequency": update_frequency,
        "reason": reason,
        "handling": handling,
    }
    given = {field: value for field, value in given.items() if value is not None}
    if not given:
        raise LinealError("There is nothing to set.", "Give an owner, a purpose or another value.")
    found = find(editor.writer.snapshot(), name)
    key, blank = f"notes {_key(found)}", CuratedDataset(name=pinned(found))
    previous = editor.previous(key)
    notes = structs.replace(previous.datasets[0] if previous else blank, name=blank.name, **given)
    fields = ", ".join(field.replace("_", " ") for field in given)
    return editor.save(
        {key: Curation(datasets=(notes,)) if notes != blank else None},
        f"Set the {fields} of {found.name}.",
    )


def link(editor: Editor, source: str, target: str, *, reason: str = "") -> Edited:
    """Says that one dataset or column feeds another, or takes back an `unlink`."""
    snapshot = editor.writer.snapshot()
    start, end = find(snapshot, source), find(snapshot, target)
    if end.column and not start.column:
        hint = "Name a column of it, or link the two datasets."
        raise LinealError(
            f"A whole dataset, {start.name}, cannot feed the one column {end.name}.", hint
        )
    if _key(start) == _key(end):
        raise LinealError(
            f"{start.name} cannot feed itself.", "Name two different datasets or columns."
        )
    ends, message = f"{_key(start)}> {_key(end)}", f"Linked {start.name} to {end.name}."
    if editor.previous(f"wrong {ends}"):
        restored = editor.save({f"wrong {ends}": None}, message)
        if not reason and _edges(editor.writer.snapshot(), start, end):
            return restored
    edge = CuratedLink(source=pinned(start), target=pinned(end), reason=reason)
    return editor.save({f"link {ends}": Curation(links=(edge,))}, message)


def unlink(editor: Editor, source: str, target: str, *, reason: str = "") -> Edited:
    """Removes a link made by command, or marks a scanned edge as wrong, which hides it."""
    snapshot = editor.writer.snapshot()
    start, end = find(snapshot, source), find(snapshot, target)
    ends, learnt = f"{_key(start)}> {_key(end)}", _edges(snapshot, start, end)
    if not learnt and not editor.previous(f"wrong {ends}"):
        hint = f"`lineal show {start.name}` lists what it feeds; the source comes first."
        raise LinealError(f"There is no edge from {start.name} to {end.name}.", hint)
    changes: dict[str, Curation | None] = {f"link {ends}": None}
    if not start.column:
        pair = f"link {start.dataset.key.uuid}", f"> {end.dataset.key.uuid}"
        changes |= dict.fromkeys(
            key for key in editor.edits() if key.startswith(pair[0]) and pair[1] in key
        )
    if learnt != {Learnt.MANUAL}:
        wrong = CuratedLink(source=pinned(start), target=pinned(end), reason=reason, wrong=True)
        changes[f"wrong {ends}"] = Curation(links=(wrong,))
    return editor.save(changes, f"Unlinked {start.name} from {end.name}.")


def define_type(editor: Editor, name: str, *, icon: str = "", description: str = "") -> Edited:
    """Defines a kind of dataset, with an icon such as an emoji."""
    kind = checked({"name": name, "icon": icon, "description": description}, CuratedType)
    return editor.save({f"type {name}": Curation(types=(kind,))}, f"Defined the type {name}.")


def forget(editor: Editor, source: str) -> Edited:
    """Removes a source, and all that it asserted, from the current graph."""
    return Edited(
        f"Forgot the source {source}.", forget_source(editor.writer, source, editor.actor).revision
    )


def _edges(snapshot: Snapshot, start: Found, end: Found) -> set[Learnt]:
    """How each of the edges between the two was learnt."""
    if start.column is None:
        links = snapshot.dataset_edges("source", [start.dataset.key])
        return {
            edge.learnt for edge in links if edge.target == end.dataset.key and end.column is None
        }
    edges = snapshot.edges_of_columns("source", [(start.dataset.key, start.column.key)])
    return {
        edge.learnt
        for edge in edges
        if edge[2:4] == (end.dataset.key, end.column.key if end.column else "")
    }


def _key(found: Found) -> str:
    return f"{found.dataset.key.uuid}{f'.{found.column.key}' if found.column else ''} "
