"""Who gave a dataset its marks and when, and what has changed since it was certified."""

from collections.abc import Iterator

from lineal import changes
from lineal.changes.history_records import HistoryChange, HistoryKind
from lineal.governance.trust.records import Endorsement
from lineal.model.datasets import Dataset
from lineal.model.facts import MANUAL_SOURCE
from lineal.model.marks import FLAGS, marks_of, stated
from lineal.model.names import OriginId
from lineal.model.severities import Severity
from lineal.store.past_claims import past_claims
from lineal.store.snapshot import Snapshot

_REVISIONS_TOLD = 10


def endorsements(snapshot: Snapshot, dataset: Dataset) -> list[Endorsement]:
    marks, found = marks_of(dataset), []
    for name in (each for each in (*FLAGS, "tier") if getattr(marks, each)):
        origin, since = _stated_since(snapshot, dataset, name)
        revision = snapshot.revision_record(since)
        label = name if name in FLAGS else str(marks.tier)
        source = None if origin.source == MANUAL_SOURCE else origin.source
        changed = list(_changes(snapshot, dataset, since)) if name == "certified" else []
        who = revision.actor, revision.learnt_at, since
        found.append(Endorsement(label, marks.reasons.get(name), *who, source, changed))
    return found


def _stated_since(snapshot: Snapshot, dataset: Dataset, name: str) -> tuple[OriginId, int]:
    """The origin whose word counts, and the revision since which it has said just this."""
    value = stated(dataset)[name]
    claims = sorted(snapshot.claims([dataset.key]), key=lambda each: not each[2].curated)
    origin = next((o for _, o, claim in claims if stated(claim).get(name) == value), claims[0][1])
    past = past_claims(snapshot, origin, dataset.key)
    since = snapshot.revision
    for claim, first, until in sorted(past, key=lambda each: -each[1]):
        if until >= since and stated(claim).get(name) == value:
            since = min(since, first)
    return origin, since


def _changes(snapshot: Snapshot, dataset: Dataset, since: int) -> Iterator[str]:
    if since == snapshot.revision:
        return
    told, until, own = 0, snapshot.revision, dataset.key.uuid
    while until and told < _REVISIONS_TOLD:
        page = changes.history.history(snapshot, own, since=since + 1, until=until)
        for entry in page.entries:
            said = [each for each in entry.changes if each.id == own and _matters(each)]
            told += bool(said)
            yield from (f"Revision {entry.revision}: {_sentence(each)}" for each in said)
        until = page.next or 0


def _matters(change: HistoryChange) -> bool:
    return change.severity is not Severity.SAFE or change.kind is HistoryKind.COLUMN_ADDED


def _sentence(change: HistoryChange) -> str:
    is_named = not change.column or change.column in change.message
    return change.message if is_named else f"{change.column}: {change.message}"
