"""Shares, suspends and tracks. Each change is a revision."""

from collections.abc import Callable, Iterable, Sequence
from secrets import token_hex

from lineal.access.admin import checked_name
from lineal.graph.editor import Edited, Editor
from lineal.graph.lookup import find
from lineal.graph.places import places_of
from lineal.model.datasets import Dataset
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import DatasetKey
from lineal.model.served import Rule, RuleKind
from lineal.store.rules import rule_rows, rules
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.naming import table_named
from lineal.virtual.views.stored import find_view, view_named

_LONGEST_REASON = 300


def share_view(
    editor: Editor, name: str, *, user: str | None = None, team: str | None = None
) -> Edited:
    """Lets a user or a team query a virtual dataset through the gateway."""
    view, shares = find_view(editor.writer.snapshot(), name), _shares(user, team)
    said = f"Shared {view.name} with {_whom(shares)}."
    revision = _save(editor, view.key, shares.__contains__, shares, said)
    return Edited(said if revision else f"{view.name} is already shared so.", revision)


def unshare_view(
    editor: Editor, name: str, *, user: str | None = None, team: str | None = None
) -> Edited:
    """Ends a share. A user who is in a team that has one can still query."""
    snapshot = editor.writer.snapshot()
    view, shares = find_view(snapshot, name), _shares(user, team)
    if absent := [each for each in shares if each not in rules(snapshot).get(view.key, ())]:
        hint = f"`lineal view access {view.name}` lists its shares."
        raise LinealError(f"{view.name} is not shared with {_whom(absent)}.", hint)
    said = f"Stopped sharing {view.name} with {_whom(shares)}."
    return Edited(said, _save(editor, view.key, shares.__contains__, (), said))


def suspend_view(editor: Editor, name: str, *, reason: str = "") -> Edited:
    """Stops every query of a virtual dataset and of those on top of it. Its shares stay."""
    view, reason = find_view(editor.writer.snapshot(), name), " ".join(reason.split())
    if len(reason) > _LONGEST_REASON or not reason.isprintable():
        hint = f"Use up to {_LONGEST_REASON} printable characters."
        raise LinealError("That reason cannot be kept.", hint)
    said, rule = f"Suspended {view.name}.", Rule(RuleKind.SUSPENDED, reason)
    revision = _save(editor, view.key, _is(RuleKind.SUSPENDED), [rule], said)
    return Edited(said if revision else f"{view.name} is already suspended.", revision)


def resume_view(editor: Editor, name: str) -> Edited:
    """Ends a virtual dataset's suspension."""
    view = find_view(editor.writer.snapshot(), name)
    said = f"Resumed {view.name}."
    revision = _save(editor, view.key, _is(RuleKind.SUSPENDED), (), said)
    return Edited(said if revision else f"{view.name} is not suspended.", revision)


def track_rows(
    editor: Editor, name: str, key: str | Sequence[str] = (), *, on: bool = True
) -> Edited:
    """Records from now on which rows of a dataset each query draws on, by the columns of `key`.

    It is a virtual dataset, or a table or file that one can read.
    """
    snapshot = editor.writer.snapshot()
    dataset, is_tracking = trackable(snapshot, name), _is(RuleKind.TRACKED)
    if not on:
        said = f"Stopped tracking the rows of {dataset.name}."
        revision = _save(editor, dataset.key, is_tracking, (), said)
        return Edited(said if revision else f"{dataset.name} is not tracked.", revision)
    if not (view_named(snapshot, name) or places_of(snapshot, [dataset.key])):
        message = f"Lineal cannot read the rows of {dataset.name}, so it cannot track them."
        raise LinealError(message, "Name a virtual dataset, or a table or file beneath one.")
    columns = _key_columns(dataset, [key] if isinstance(key, str) else key)
    said = f"Tracking the rows of {dataset.name} by {', '.join(columns)}."
    if any(each.columns == columns for each in rules(snapshot).get(dataset.key, ())):
        return Edited(said, None)
    rule = Rule(RuleKind.TRACKED, token_hex(16), columns)
    return Edited(said, _save(editor, dataset.key, is_tracking, [rule], said))


def trackable(snapshot: Snapshot, name: str) -> Dataset:
    """By any name that it has in a virtual dataset's SQL, or anywhere else."""
    view = view_named(snapshot, name)
    try:
        key = view.key if view else table_named(snapshot, [name])
    except LinealError:
        if (found := find(snapshot, name)).column:
            hint = f"Name {found.dataset.name}, and give the column as its key."
            raise LinealError(f"{found.name} is a column.", hint) from None
        return found.dataset
    return next(iter(snapshot.datasets([key], columns=True).values()))


def _key_columns(dataset: Dataset, given: Sequence[str]) -> tuple[str, ...]:
    names = [column.name for column in dataset.columns]
    known = {name.lower(): name for name in names} | {name: name for name in names}
    parts = [p.strip() for each in given for p in ([each] if each in known else each.split(","))]
    if not parts:
        raise NameLookupError("Tracking needs a key.", "Name one or more of:", names)
    if unknown := [each for each in parts if each not in known and each.lower() not in known]:
        raise NameLookupError(f"{dataset.name} has no column {unknown[0]!r}.", "It has:", names)
    return tuple(dict.fromkeys(known.get(each) or known[each.lower()] for each in parts))


def _shares(user: str | None, team: str | None) -> list[Rule]:
    given = (RuleKind.USER, user), (RuleKind.TEAM, team)
    if shares := [Rule(kind, checked_name(name)) for kind, name in given if name is not None]:
        return shares
    raise LinealError("With whom?", "Give a user or a team.")


def _whom(shares: Iterable[Rule]) -> str:
    return " and ".join(f"the {each.kind} {each.name}" for each in shares)


def _is(kind: RuleKind) -> Callable[[Rule], bool]:
    return lambda rule: rule.kind is kind


def _save(
    editor: Editor, key: DatasetKey, goes: Callable[[Rule], bool], new: Iterable[Rule], said: str
) -> int | None:
    snapshot = editor.writer.snapshot()
    kept = [each for each in rules(snapshot).get(key, ()) if not goes(each)]
    return editor.writer.save_rules(rule_rows(snapshot, key, [*kept, *new]), editor.actor, said)
