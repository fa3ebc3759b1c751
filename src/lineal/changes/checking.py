"""From two states of a project to the verdict on the change."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lineal.changes.assertions import Assertions
from lineal.changes.contracts import note_broken_contracts
from lineal.changes.findings import Finding
from lineal.changes.gating import Labels, apply_gate
from lineal.changes.grading import Graded, conclude, extend
from lineal.changes.outside import Ask, Outside
from lineal.changes.records import ChangeKind, Diff
from lineal.changes.scratch_store import scanned
from lineal.changes.selector import smallest_selector
from lineal.changes.spreading import labels_of
from lineal.changes.states import States
from lineal.changes.tag_rules import BroughtIn, brought_in
from lineal.graph.tags.stated import stored_rules
from lineal.model.contracts import Contract
from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.model.tags import TagRule
from lineal.sources.gates import Gate


class Elsewhere(NamedTuple):
    """A store, which knows what the compared files do not."""

    blast_radius: Ask
    knows: Callable[[str], bool]
    contracts: Sequence[Contract] = ()
    tag_rules: Sequence[TagRule] = ()
    judge_tags: Callable[[str], BroughtIn] | None = None


def check(states: States, gate: Gate, store: Elsewhere | None) -> Diff:
    with scanned(states) as (before, after):
        graded = Graded(before, after)
        note_broken_contracts(graded.findings, before, after, store.contracts if store else ())
        outside = Outside(graded, store.blast_radius) if store else None
        beyond = outside.radius(graded.findings.every) if outside else None
        diff = graded.diff(states.base)
        if beyond is not None:
            diff.in_store = True
            extend(diff, beyond)
        diff.notes[:0] = states.notes
        diff.notes += _gated(graded, gate, outside)
        knows = store.knows if store else lambda _: False
        paths = Assertions(after, knows, outside.beyond if outside else None)
        diff.assertions = list(filter(None, map(paths.check, gate.paths)))
        diff.notes += paths.notes
        _note_tags(diff, graded, states, store)
        diff.selector = smallest_selector(after, _to_rebuild(graded))
        conclude(diff)
        return diff


def _note_tags(diff: Diff, graded: Graded, states: States, store: Elsewhere | None) -> None:
    """The store's rules count where the project has none, and has not just withdrawn them."""
    rules: Sequence[TagRule] = states.project.config.tag_rules
    if store and not (rules or stored_rules(graded.before)):
        rules = store.tag_rules
    found = brought_in(graded.before, graded.after, rules, store.judge_tags if store else None)
    diff.tag_violations = found.violations
    if found.standing:
        diff.notes.append(f"Violations of tag rules from before this change: {found.standing:,}.")


def _gated(graded: Graded, gate: Gate, outside: Outside | None) -> list[str]:
    def dataset_of(finding: Finding) -> Dataset | None:
        """As it was, so that a change cannot excuse itself by taking a tag away."""
        found = (
            s.datasets([finding.place[0]], columns=True) for s in (graded.before, graded.after)
        )
        return next((dataset for each in found for dataset in each.values()), None)

    def labels(finding: Finding) -> Labels:
        found = graded.radius([finding]).labels
        for name, more in (outside.radius([finding]).labels if outside else {}).items():
            found[name] = [*found.get(name, ()), *more]
        if dataset := dataset_of(finding):
            own = labels_of(dataset, finding.place[1])
            found[finding.change.dataset] = [*found.get(finding.change.dataset, ()), *own]
        return found

    return apply_gate(graded.findings.every, gate, dataset_of, labels)


def _to_rebuild(graded: Graded) -> set[DatasetKey]:
    findings = graded.findings
    changed = {f.place[0] for f in findings.every if f.change.kind is not ChangeKind.REFORMATTED}
    reached = {spot.dataset for spot in graded.walk(findings.every).arrivals}
    return changed | reached | findings.rebuilt
