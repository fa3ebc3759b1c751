"""Gives, overrides and withdraws tags. What is inherited is never written."""

from lineal.graph.editor import Edited, Editor, pinned
from lineal.graph.lookup import Found, find
from lineal.graph.tags.carrying import above, tags_on
from lineal.graph.tags.spelling import checked_tag, covers, parts
from lineal.graph.tags.spreading import spreads_of
from lineal.graph.tags.stated import Statements
from lineal.model.errors import LinealError
from lineal.model.tags import FIELD_MARK, State, TagOverride
from lineal.sources.curated import CuratedDataset, Curation
from lineal.store.snapshot import Snapshot


def tag(
    editor: Editor, name: str, tag: str, *, state: State | None = None, reason: str = ""
) -> Edited:
    """Tags a dataset or column, and so all that its values reach.

    A `state` overrides what arrives there, and needs a `reason`.
    """
    snapshot = editor.writer.snapshot()
    found, tag, reason = find(snapshot, name), checked_tag(tag), reason.strip()
    if state not in (None, "stopped", "masked", "clear"):
        raise LinealError(f"A tag cannot be {state!r}.", "Use stopped, masked or clear.")
    if state and not reason:
        raise LinealError("An override needs a reason.", "Say why with --reason, for the record.")
    written = f"{tag}{FIELD_MARK}{found.path}" if found.path else tag
    previous = editor.previous(_key(found, tag))
    is_stated = state is None or bool(previous and previous.datasets[0].tags)
    # Where nothing arrives to be overridden, the tag starts here.
    is_stated = is_stated or (state != "stopped" and not _arrives(snapshot, found, tag))
    notes = CuratedDataset(
        name=pinned(found),
        tags=(written,) if is_stated else (),
        tag_overrides=(TagOverride(written, state, reason),) if state else (),
    )
    words = {
        None: f"Tagged {found.name} {tag}",
        "stopped": f"Stopped {tag} at {found.name}",
        "masked": f"Marked {tag} as masked at {found.name}",
        "clear": f"Marked {tag} as clear at {found.name}",
    }[state]
    message = f"{words}: {reason.rstrip('.')}." if reason else f"{words}."
    edited = editor.save({_key(found, tag): Curation(datasets=(notes,))}, message, found)
    if state is None:
        edited.message += _overruled(editor.writer.snapshot(), found, tag)
    return edited


def untag(editor: Editor, name: str, tag: str) -> Edited:
    """Withdraws a tag or an override that was given by command."""
    snapshot = editor.writer.snapshot()
    found, tag = find(snapshot, name), checked_tag(tag)
    if (previous := editor.previous(key := _key(found, tag))) is None:
        raise _not_by_command(snapshot, found, tag)
    notes = previous.datasets[0]
    both = " and its override" if notes.tag_overrides else ""
    what = f"{tag}{both} from" if notes.tags else f"the override of {tag} at"
    return editor.save({key: None}, f"Removed {what} {found.name}.", found)


def _key(found: Found, tag: str) -> str:
    """It names the place as other edits do, so that `remove` finds it."""
    column = f".{found.column.key}" if found.column else ""
    field = f"{FIELD_MARK}{found.path.lower()}" if found.path else ""
    return f"tag {found.dataset.key.uuid}{column} {'.'.join(parts(tag))}{field}"


def _arrives(snapshot: Snapshot, found: Found, tag: str) -> bool:
    key = found.dataset.key
    return any(
        spot.dataset == key and (found.column is None or spot.column == found.column.key)
        for each in spreads_of(snapshot, tag, above(snapshot, [key]))
        for spot in (*each.depths, *each.stopped)
    )


def _overruled(snapshot: Snapshot, found: Found, tag: str) -> str:
    column = found.column.key if found.column else ""
    said = snapshot.datasets([found.dataset.key], columns=True)[found.dataset.key]
    own = Statements()
    own.note(said.key, said, [])
    for each in said.columns:
        own.note(said.key, each, [])
    override = own.override(tag, said.key, column, found.path)
    if override is None or override.state == "clear":
        return ""
    return f" But an override has {override.tag} {override.state} there: {override.reason}"


def _not_by_command(snapshot: Snapshot, found: Found, tag: str) -> LinealError:
    place = found.dataset.key, found.column.key if found.column else ""
    own = tags_on(snapshot, [found.dataset.key]).get(place, [])
    carried = next((each for each in own if covers(tag, each.tag)), None)
    if carried is None:
        return LinealError(f"{found.name} has no tag {tag}.", f"See `lineal tags {found.name}`.")
    stop = f"`lineal tag {found.name} {tag} --stop --reason ...`"
    if carried.inherited:
        message = f"{found.name} inherits {carried.tag} from {carried.origin}."
        return LinealError(message, f"Remove it there, or stop it here with {stop}.")
    if parts(carried.tag) != parts(tag):
        return LinealError(f"The tag of {found.name} is {carried.tag}.", "Give it in full.")
    message = f"No command gave {found.name} the tag {carried.tag}."
    hint = f"Remove it from the YAML, event or classification that does, or use {stop}."
    return LinealError(message, hint)
