"""Marks by command. Each is an edit of its own, so that its revision says who gave it and when."""

from typing import Any

from lineal.governance.trust.endorsements import endorsements
from lineal.graph.editor import Edited, Editor, pinned
from lineal.graph.lookup import Found, find
from lineal.model.errors import LinealError
from lineal.model.facts import MANUAL_SOURCE
from lineal.model.marks import FLAGS, TIERS, marks_of
from lineal.model.merging import merge_claims
from lineal.sources.curated import CuratedDataset, Curation
from lineal.store.snapshot import Snapshot

_NO_TIER = "none"


def mark(
    editor: Editor,
    name: str,
    *,
    certified: bool | None = None,
    authoritative: bool | None = None,
    deprecated: bool | None = None,
    tier: str | None = None,
    reason: str = "",
    replacement: str | None = None,
) -> Edited:
    """Certifies a dataset, marks it authoritative or deprecated, or gives it a tier.

    False, or the tier `none`, takes a mark away, whoever gave it. A `replacement` deprecates it.
    """
    snapshot = editor.writer.snapshot()
    found = _dataset(snapshot, name)
    if replacement and deprecated is False:
        raise LinealError("Only a deprecated dataset has a replacement.", "Leave one of them out.")
    flags = zip(FLAGS, (certified, authoritative, True if replacement else deprecated), strict=True)
    given: dict[str, dict[str, Any]] = {
        flag: {flag: yes and (reason.strip() or True)} for flag, yes in flags if yes is not None
    }
    if tier is not None:
        given["tier"] = {"tier": _tier(tier)}
    if not given:
        hint = "Certify it, mark it authoritative or deprecated, or give it a tier."
        raise LinealError("There is nothing to set.", hint)
    if replacement:
        given["deprecated"]["replacement"] = _replacement(snapshot, found, replacement)
    edits: dict[str, Curation | None] = {}
    for each, fields in given.items():
        edits |= _edits(editor, found, each, fields)
    said = ", ".join(_said(each, fields[each]) for each, fields in given.items())
    return editor.save(edits, f"Marked {found.name} as {said}.")


def _dataset(snapshot: Snapshot, name: str) -> Found:
    if (found := find(snapshot, name)).column:
        message = f"{found.name} is a column, and marks are for datasets."
        raise LinealError(message, f"Name {found.dataset.name}.")
    return found


def _tier(given: str) -> str:
    if (tier := given.strip().lower() or _NO_TIER) not in (*TIERS, _NO_TIER):
        raise LinealError(f"{given[:50]!r} is not a tier.", f"Give {', '.join(TIERS)} or none.")
    return tier


def _replacement(snapshot: Snapshot, found: Found, name: str) -> str:
    if (other := _dataset(snapshot, name)).dataset.key == found.dataset.key:
        raise LinealError(f"{found.name} cannot replace itself.", "Name another dataset.")
    return other.name


def _edits(
    editor: Editor, found: Found, name: str, fields: dict[str, Any]
) -> dict[str, Curation | None]:
    """The key ends in a revision, so that certifying a changed dataset again is a new edit."""
    snapshot, prefix = editor.writer.snapshot(), f"mark {name} {found.dataset.key.uuid} "
    earlier = [key for key in editor.edits() if key.startswith(prefix)]
    wanted = Curation(datasets=(CuratedDataset(name=pinned(found), **fields),))
    withdrawn: dict[str, Curation | None] = dict.fromkeys(earlier)
    if fields[name] in (False, _NO_TIER) and not _is_scanned(snapshot, found, name):
        return withdrawn
    is_same = [editor.previous(key) for key in earlier] == [wanted]
    if is_same and not (name == "certified" and _has_changed(snapshot, found)):
        return {}
    return withdrawn | {f"{prefix}{snapshot.revision}": wanted}


def _is_scanned(snapshot: Snapshot, found: Found, name: str) -> bool:
    """Whether the mark would stand without any command."""
    claims = [c for _, o, c in snapshot.claims([found.dataset.key]) if o.source != MANUAL_SOURCE]
    return bool(claims and getattr(marks_of(merge_claims(claims)), name))


def _has_changed(snapshot: Snapshot, found: Found) -> bool:
    return any(each.changes for each in endorsements(snapshot, found.dataset))


def _said(name: str, value: object) -> str:
    if name == "tier":
        return "having no tier" if value == _NO_TIER else str(value)
    return name if value else f"not {name}"
