"""Looks for tampering in a space's audit log."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from lineal.access.books import FIRST_REVISION, Books
from lineal.access.chain import KEY_VARIABLE, Anchor, anchor_in, hash_of, seal_of, sealing_key
from lineal.model.errors import EmptySpaceError, LinealError
from lineal.store.audit_log import Link, witness

_MOST_FINDINGS = 20
FindingKind = Literal[
    "changed", "removed", "inserted", "moved", "cut", "rewritten", "unsealed", "unrecorded"
]


@dataclass(slots=True)
class AuditFinding:
    """`entry` is the first that it concerns, or null where that cannot be told."""

    kind: FindingKind
    entry: int | None
    message: str


@dataclass(slots=True)
class AuditVerdict:
    """`anchor` stands for all `entries` of an intact log. `notes` say what was not checked."""

    intact: bool
    entries: int
    anchor: str | None
    findings: list[AuditFinding]
    checked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def verify_audit_log(books: Books, *, anchor: str | None = None) -> AuditVerdict:
    """Checks the log against itself, its space, the key and an `anchor` of an earlier check."""
    given = anchor_in(anchor)
    if anchor is not None and given is None:
        hint = "Give it as `lineal audit-log --verify` printed it: NUMBER:HASH."
        raise LinealError("That is no anchor.", hint)
    # The space is read first: a change is in the log before it is there.
    latest, seen = _state(books)
    walk = _Walk(sealing_key(), given, seen)
    with books.tables.read(books.space) as chain:
        for link in chain.links() if chain else ():
            walk.step(link)
    if latest is None and not walk.count and given is None:
        hint = "Check --store and --space, or give an --anchor that you kept."
        raise EmptySpaceError(f"The space {books.space} has no revisions and no audit log.", hint)
    findings = [*walk.findings, *walk.against_marks(), *walk.unsealed(), *walk.unrecorded(latest)]
    head = str(Anchor(walk.number, walk.hash)) if walk.count and not findings else None
    return AuditVerdict(
        *(not findings, walk.count, head, findings[:_MOST_FINDINGS]),
        checked=walk.checked(latest),
        notes=[*walk.notes(latest or 0)],
    )


def _state(books: Books) -> tuple[int | None, Anchor | None]:
    try:
        with books.store.read() as snapshot:
            return snapshot.revision, anchor_in(witness(snapshot))
    except EmptySpaceError:
        return None, None


class _Walk:
    def __init__(self, key: bytes, given: Anchor | None, seen: Anchor | None) -> None:
        self._key, self._given, self._seen = key, given, seen
        self._marked: dict[int, str | None] = {m.number: None for m in (given, seen) if m}
        self._revisions: set[int] = set()
        self._unsealed: list[int] = []
        self._has_seals = self._is_lost = False
        self._previous: str | None = None
        self.findings: list[AuditFinding] = []
        self.count, self.number, self.hash = 0, 0, ""

    def step(self, link: Link) -> None:
        self.count += 1
        if not isinstance(link.number, int) or link.number <= self.number:
            message = f"An entry numbered {str(link.number)[:20]} was inserted."
            self.findings.append(AuditFinding("inserted", None, message))
            return
        is_whole = hash_of(link) == link.hash
        fault = self._fault(link, is_whole)
        # One renumbering spoils every entry after it.
        if fault and not self._is_lost:
            self.findings.append(fault)
        self._is_lost = fault is not None
        if is_whole and self._key and link.seal != seal_of(link.hash, self._key):
            self._unsealed.append(link.number)
        if link.number in self._marked:
            self._marked[link.number] = link.hash
        self._revisions.update(_revisions_of(link, is_whole))
        self._has_seals |= bool(link.seal)
        self.number, self.hash, self._previous = link.number, link.hash, link.previous

    def _fault(self, link: Link, is_whole: bool) -> AuditFinding | None:
        number, last, follows = link.number, self.number, link.previous == self.hash
        if number > last + 1 and not follows:
            message = f"Removed from the log: {_span('entry', last + 1, number - 1)}."
            return AuditFinding("removed", last + 1, message)
        if follows and is_whole and number == last + 1:
            return None
        if follows or hash_of(link._replace(previous=self.hash)) == link.hash:
            return AuditFinding("changed", number, f"Entry {number} was changed.")
        if link.previous == self._previous:
            return AuditFinding("inserted", last, f"Entry {last} was inserted.")
        if is_whole:
            message = f"Entry {number} does not follow from the one before: one was replaced."
            return AuditFinding("changed", last or number, message)
        message = f"Entry {number} is out of place: entries were reordered, or renumbered."
        return AuditFinding("moved", number, message)

    def against_marks(self) -> Iterator[AuditFinding]:
        for mark, holder in ((self._given, "the anchor"), (self._seen, "the space")):
            if mark and mark.number > self.number:
                end = f"ends at entry {self.number}" if self.count else "is gone or empty"
                message = f"The log {end}, but {holder} knows of entry {mark.number}."
                yield AuditFinding("cut", self.number + 1, message)
            elif mark and self._marked[mark.number] != mark.hash and not self.findings:
                message = (
                    f"Entry {mark.number} is not the one that {holder} knows: "
                    "the log was rewritten there or earlier."
                )
                yield AuditFinding("rewritten", mark.number, message)

    def unsealed(self) -> Iterator[AuditFinding]:
        """Entries from before the key look just like forged ones. Only an anchor clears them."""
        given = self._given
        vouched = given.number if given and self._marked[given.number] == given.hash else 0
        if late := [number for number in self._unsealed if number > vouched]:
            message = (
                f"Not sealed with this {KEY_VARIABLE}: {_some('entry', late)}. That is forgery, or "
                "a writer that lacked the key. An anchor vouches for the entries up to it."
            )
            yield AuditFinding("unsealed", late[0], message)

    def unrecorded(self, latest: int | None) -> Iterator[AuditFinding]:
        every = range(min(self._revisions), (latest or 0) + 1) if self._revisions else ()
        if missing := [number for number in every if number not in self._revisions]:
            message = f"The log has no entry for the space's {_some('revision', missing)}."
            yield AuditFinding("unrecorded", None, message)

    def checked(self, latest: int | None) -> list[str]:
        means = {"chain": True, "revisions": latest, "seals": self._key, "anchor": self._given}
        return [name for name, is_used in means.items() if is_used]

    def notes(self, latest: int) -> Iterator[str]:
        if earlier := min(min(self._revisions, default=latest + 1) - 1, latest):
            yield f"The log says nothing of {_span('revision', 1, earlier)}, before its start."
        if (last := max(self._revisions, default=0)) > latest:
            yield (
                f"The space lacks {_span('revision', latest + 1, last)} of the log: it was "
                "deleted or restored, or a change has not been committed."
            )
        if self._has_seals and not self._key:
            yield f"The seals were not checked, because {KEY_VARIABLE} is not set."
        if not self._given and self.count:
            rewrite = "" if self._key else ", a rewrite of both log and space,"
            yield (
                f"Only an anchor shows an older copy put back{rewrite} "
                "or entries cut after the last change to the space."
            )


def _revisions_of(link: Link, is_whole: bool) -> range:
    if not isinstance(link.revision, int):
        return range(0)
    try:
        first = int(json.loads(link.details)[FIRST_REVISION]) if is_whole else link.revision
    except (ValueError, TypeError, KeyError):
        first = link.revision
    return range(max(first, link.revision - 10_000, 1), link.revision + 1)


def _span(noun: str, first: int, last: int) -> str:
    plural = "entries" if noun == "entry" else f"{noun}s"
    return f"{noun} {first}" if first == last else f"{plural} {first} to {last}"


def _some(noun: str, numbers: list[int]) -> str:
    if numbers[-1] - numbers[0] < len(numbers):
        return _span(noun, numbers[0], numbers[-1])
    return f"{noun} {numbers[0]} and {len(numbers) - 1:,} more"
