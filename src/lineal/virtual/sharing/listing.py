"""Who may query a virtual dataset, and whether its rows are tracked."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from lineal.model.served import RuleKind
from lineal.store.rules import rules_ever
from lineal.store.snapshot import Snapshot
from lineal.virtual.sharing.editing import trackable
from lineal.virtual.sharing.rights import stopped
from lineal.virtual.views.stored import virtual_datasets


@dataclass(slots=True)
class ViewShare:
    """`by` is who shared it."""

    kind: Literal["user", "team"]
    name: str
    since: datetime
    by: str


@dataclass(slots=True)
class ViewSuspension:
    """`dataset` is the one that is suspended: the dataset itself, or one beneath it."""

    dataset: str
    reason: str
    since: datetime
    by: str


@dataclass(slots=True)
class RowTracking:
    key: list[str]
    since: datetime
    by: str


@dataclass(slots=True)
class ViewAccess:
    name: str
    id: str
    shares: list[ViewShare]
    suspension: ViewSuspension | None
    tracking: RowTracking | None


def view_access(snapshot: Snapshot, name: str) -> ViewAccess:
    """A virtual dataset's shares, suspension and row tracking, or a table's row tracking."""
    dataset, ever = trackable(snapshot, name), rules_ever(snapshot)
    found = ViewAccess(dataset.name, dataset.key.uuid, [], None, None)

    def given(revision: int) -> tuple[datetime, str]:
        record = snapshot.revision_record(revision)
        return record.learnt_at, record.actor

    for rule, since, until in ever.get(dataset.key, ()):
        if rule.is_share and not until:
            kind: Literal["user", "team"] = "user" if rule.kind is RuleKind.USER else "team"
            found.shares.append(ViewShare(kind, rule.name, *given(since)))
        elif rule.kind is RuleKind.TRACKED and not until:
            found.tracking = RowTracking(list(rule.columns), *given(since))
    if cause := stopped(snapshot).get(dataset.key):
        rule, since, _ = [each for each in ever[cause] if each.rule.kind is RuleKind.SUSPENDED][-1]
        shown = virtual_datasets(snapshot)[cause].name
        found.suspension = ViewSuspension(shown, rule.name, *given(since))
    return found
