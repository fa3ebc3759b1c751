"""Tries definitions out in the store, and guards their being applied for real."""

from collections.abc import Collection, Mapping

from lineal.changes.grading import diff_between
from lineal.changes.records import Diff
from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.names import OriginId
from lineal.scan.updating import Update
from lineal.store.trials import trial
from lineal.store.writer import Writer

# None retires an origin.
Definitions = Mapping[OriginId, Definition | None]


def impact_of(writer: Writer, changes: Definitions, hiding: Collection[OriginId] = ()) -> Diff:
    """Nothing is stored. `hiding` are live catalogs' origins, which would outrank the code."""
    with trial(writer) as tried:
        base = f"revision {tried.snapshot().revision}"
        if hiding:
            Update(tried).apply(dict.fromkeys(hiding), "", "")
        before = tried.snapshot().revision
        Update(tried).apply(changes, "", "")
        after = tried.snapshot()
        return diff_between(after.at(before), after, base)


def check_allowed(is_breaking: bool, force: bool) -> None:
    if is_breaking and not force:
        hint = "Nothing was changed. Mend what would fail first, or give --force."
        raise LinealError("Going back is a breaking change.", hint)


def check_unmoved(latest: int, previewed: int | None) -> None:
    if previewed is not None and previewed != latest:
        message = f"The graph has moved from revision {previewed} to {latest} since the preview."
        raise LinealError(message, "Nothing was changed. Preview it again.")
