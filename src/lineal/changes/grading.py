"""Grades the differences between two states of a graph."""

from collections.abc import Collection, Iterable

from lineal.changes.contracts import note_broken_contracts
from lineal.changes.findings import Finding, Findings
from lineal.changes.grader import Grader
from lineal.changes.records import Change, ChangeKind, Diff
from lineal.changes.spreading import Radius, namer_of, radius_of, spread
from lineal.graph.consequences import AffectedTest
from lineal.graph.walk import Move, Spot, Walk
from lineal.model.contracts import enforced_by_dbt
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.model.problems import Code
from lineal.model.severities import Severity
from lineal.sql.limits import with_deep_stack
from lineal.store.contract_checks import stored_contracts
from lineal.store.snapshot import Snapshot

_OF_THE_GRADER = (Effect.BREAKS, Effect.DROPPED)
_BREAKS = (Code.UNKNOWN_COLUMN, Code.COLUMN_COUNT, Code.AMBIGUOUS_COLUMN)


def changes_between(
    before: Snapshot, after: Snapshot, about: Collection[DatasetKey] | None = None
) -> list[Change]:
    """Worst first. With `about`, only the changes to those datasets."""
    grader = Grader(before, after, checks_new=False)
    findings = with_deep_stack(lambda: grader.run(about))
    if about is not None:
        keys = set(map(grader.before.key_of, about))
        keys |= {old for (new, _), (old, _) in grader.after.renames.items() if new in keys}
        findings.every = [each for each in findings.every if each.place[0] in keys]
    return findings.changes


def diff_between(before: Snapshot, after: Snapshot, base: str) -> Diff:
    """The changes with all that they reach. It passes unless one is breaking."""
    return Graded(before, after).diff(base)


class Graded:
    def __init__(self, before: Snapshot, after: Snapshot) -> None:
        self.before = before
        self.after = after
        self.findings: Findings = with_deep_stack(Grader(before, after, checks_new=True).run)
        contracts = [*stored_contracts(before), *stored_contracts(after)]
        changed = before.datasets({each.place[0] for each in self.findings.every})
        contracts += filter(None, map(enforced_by_dbt, changed.values()))
        note_broken_contracts(self.findings, before, after, contracts)

    def walk(self, findings: Iterable[Finding]) -> Walk:
        starts = [
            Spot(*place, effect) for each in findings for place, effect in each.effects.items()
        ]
        return spread(self.after, list(dict.fromkeys(starts)), _is_undecided)

    def radius(self, findings: Collection[Finding]) -> Radius:
        walked, own = self.walk(findings), {each.place for each in self.findings.every}
        namer = namer_of(self.after, walked, self.before)
        radius = radius_of(
            self.after, namer, walked, lambda spot: spot[:2] not in own or spot.effect == "breaks"
        )
        for finding in findings:
            _add_casualties(radius, finding.change)
        broken = {node.name for node in radius.nodes if node.effect == Effect.BREAKS}
        radius.problems = [
            p for p in radius.problems if not (p.dataset in broken and p.code in _BREAKS)
        ]
        return radius

    def diff(self, base: str) -> Diff:
        changes, radius = self.findings.changes, self.radius(self.findings.every)
        for change in changes:
            change.fails = change.severity is Severity.BREAKING
        diff = Diff(True, None, base, changes, notes=list(dict.fromkeys(self.findings.notes)))
        extend(diff, radius)
        conclude(diff)
        return diff


def extend(diff: Diff, radius: Radius) -> None:
    for node in radius.nodes:
        node.parent = None if node.parent is None else node.parent + len(diff.impact)
    diff.impact += radius.nodes
    diff.flows = sorted({*diff.flows, *radius.flows})
    diff.truncated |= radius.truncated
    diff.problems += [each for each in radius.problems if each not in diff.problems]
    for field in ("jobs", "tests", "dashboards", "readers", "tools"):
        known = {each.name for each in getattr(diff, field)}
        getattr(diff, field).extend(e for e in getattr(radius, field) if e.name not in known)
    people = {person.name: person for person in diff.people}
    for person in radius.people:
        own = people.setdefault(person.name, person)
        own.owns = sorted({*own.owns, *person.owns})
    diff.people = sorted(people.values(), key=lambda person: person.name)


def conclude(diff: Diff) -> None:
    diff.changes.sort(key=lambda change: -change.severity.rank)
    diff.severity = diff.changes[0].severity if diff.changes else None
    failing = [each.fails for each in diff.changes] + [each.fails for each in diff.tag_violations]
    diff.passed = not (diff.assertions or any(failing))


def _is_undecided(move: Move) -> bool:
    """What breaks, and what a star loses, was settled with the statements at hand."""
    return move.end.effect not in _OF_THE_GRADER


def _add_casualties(radius: Radius, change: Change) -> None:
    for casualty in change.breaks:
        if casualty.kind == "test":
            radius.tests = [each for each in radius.tests if each.name != casualty.name]
            column = None if change.kind is ChangeKind.STATEMENT_FAILS else change.column
            test = AffectedTest(casualty.name, change.dataset, column, "breaks", casualty.file)
            radius.tests.insert(0, test)
        elif casualty.kind not in ("job", "contract") and casualty.name != change.dataset:
            radius.flows.append((change.dataset, casualty.name))
