"""Functions whose text changed, and the datasets that call them."""

import re
from collections.abc import Hashable, Set

from lineal.changes.findings import Findings
from lineal.changes.records import Casualty, Change, ChangeKind
from lineal.changes.sides import Side
from lineal.changes.texts import texts_of
from lineal.model.jobs import Routine
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, OriginId, leaf_of
from lineal.model.numbering import runs_before
from lineal.model.severities import Severity
from lineal.sql.logic.control import delegation
from lineal.sql.logic.wording import plain_words
from lineal.store.differences import mentioning

_DEFINES_ONE = re.compile(r"\b(?:function|macro|procedure|proc)\b", re.IGNORECASE)
_DROPS_ONE = re.compile(
    r"\bdrop (?:function|macro|procedure|proc) (?:if exists )?(?:\S+ \. )*(\w+)"
)
_ACTS = re.compile(r"\b(?:exec|execute|call|perform|raise\w*|throw|signal|assert)\b", re.IGNORECASE)


def changed_routines(
    before: Side, after: Side, changed: Set[OriginId], findings: Findings
) -> set[OriginId]:
    """Gives the origins that may call one. A procedure's change shows in what it writes."""
    old = _routines(before, changed)
    new = _routines(after, changed) if before.snapshot.revision else {}
    dropped = _drops(after, changed) - _drops(before, changed)
    for leaf in (
        {*map(leaf_of, new.keys() - old.keys()), *dropped} if before.snapshot.revision else ()
    ):
        old |= _superseded(before, leaf, changed, new.keys(), dropped)
    callers: set[OriginId] = set()
    for name, (origin, routine) in old.items():
        if name not in new:
            _note_dropped(after, routine, before.file(routine.file, origin), findings)
        elif plain_words(routine.text) != plain_words(new[name][1].text):
            after.changed_routines.add(leaf_of(name))
            callers |= mentioning(after.snapshot, leaf_of(name))
    for origin in sorted(changed):
        _note_delegation(before, after, origin, findings)
    return callers


def _drops(side: Side, changed: Set[OriginId]) -> set[str]:
    texts = (text for origin in changed for text in texts_of(side.definition(origin)).values())
    statements = (" ".join(plain_words(text)) for text in texts if _DEFINES_ONE.search(text))
    return {name for each in statements for name in _DROPS_ONE.findall(each)}


def _superseded(
    before: Side, leaf: str, changed: Set[OriginId], new: Set[str], dropped: Set[str]
) -> dict[str, tuple[OriginId, Routine]]:
    """Those of earlier, unchanged files that a changed one drops or defines anew."""
    others = mentioning(before.snapshot, leaf) - changed
    earlier = {o for o in others if not all(runs_before(each.key, o.key) for each in changed)}
    found = _routines(before, earlier).items()
    return {n: each for n, each in found if leaf_of(n) == leaf and (n in new or leaf in dropped)}


def _note_delegation(before: Side, after: Side, origin: OriginId, findings: Findings) -> None:
    """A routine or script that only calls others, or raises errors, has no table to show it."""
    definitions = [side.definition(origin) for side in (before, after)]
    texts = (text for each in definitions for text in texts_of(each).values())
    if not (
        all(each and each.reader == "sql" for each in definitions) and any(map(_ACTS.search, texts))
    ):
        return
    old, new = (_delegations(side, origin) for side in (before, after))
    for name in (name for name in old if name in new and old[name] != new[name]):
        message = "What it calls, or when it calls or stops, changed."
        change = Change(name, None, Severity.CHANGES_ROWS, ChangeKind.ROUTINE_CHANGED, message)
        change.file = after.file(origin.key, origin)
        findings.add(change, (DatasetKey(DEFAULT_NAMESPACE, name), ""))


def _delegations(side: Side, origin: OriginId) -> dict[str, Hashable]:
    found: dict[str, Hashable] = {}
    for session in side.studied(origin).sessions[-1:]:
        assert session.notes is not None
        jobs = {job.name: job for job in session.ledger.jobs.values() if job.kind != "script"}
        writers = {
            write.frame.job.name if write.frame.job else origin.key
            for write in session.notes.writes
        }
        for name, job in {origin.key: None, **jobs}.items():
            if name not in writers and (job or not writers):
                found[name] = delegation(session.notes, job)
    return found


def _routines(side: Side, changed: Set[OriginId]) -> dict[str, tuple[OriginId, Routine]]:
    return {
        routine.name.lower(): (origin, routine)
        for origin in sorted(changed)
        if any(map(_DEFINES_ONE.search, texts_of(side.definition(origin)).values()))
        for routine in side.studied(origin).facts.routines
    }


def _note_dropped(after: Side, routine: Routine, file: str | None, findings: Findings) -> None:
    leaf = leaf_of(routine.name)
    change = Change(
        routine.name, None, Severity.SAFE, ChangeKind.ROUTINE_CHANGED, "Routine dropped."
    )
    change.file, change.line = file, routine.line
    finding = findings.add(change, (DatasetKey(DEFAULT_NAMESPACE, routine.name), ""))
    for origin in sorted(mentioning(after.snapshot, leaf)):
        studied = after.studied(origin)
        called = {leaf_of(name) for job in studied.facts.jobs for name in job.calls}
        callers = [key for key, logic in studied.logic.items() if leaf in logic.calls]
        for key in callers:
            if dataset := after.dataset(key):
                reason = f"calls {routine.name}"
                finding.breaks(Casualty(dataset.name, dataset.kind, reason, *after.place(key)), key)
        if leaf in called and not callers:
            where = after.file(origin.key, origin)
            finding.breaks(Casualty(origin.key, "job", f"calls {routine.name}", where), None)
