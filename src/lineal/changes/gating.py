"""Decides which changes fail the check."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from lineal.changes.findings import Finding
from lineal.changes.records import Change, ChangeKind
from lineal.model.datasets import Dataset
from lineal.model.names import has_suffix
from lineal.model.severities import Severity
from lineal.sources.gates import FailOn, Gate, Rule, Waiver

# For each dataset that a change touches or reaches, its `tag:` and `owner:` labels.
Labels = Mapping[str, Sequence[str]]


def apply_gate(
    findings: Iterable[Finding],
    gate: Gate,
    dataset_of: Callable[[Finding], Dataset | None],
    labels_of: Callable[[Finding], Labels],
) -> list[str]:
    """Sets `fails` and `waived`, and gives notes on the waivers that nothing needs."""
    unused = list(gate.waivers)
    for finding in findings:
        change = finding.change
        if change.kind is ChangeKind.UNREADABLE:
            change.fails = True
            continue
        verdicts = {_fails(change, gate.fail_on), *(_fails(change, r.fail_on) for r in gate.rules)}
        if len(verdicts) > 1:
            levels = _levels(change, labels_of(finding), gate)
            verdicts = {any(_fails(change, level) for level in levels)}
        change.fails = verdicts.pop()
        for waiver in gate.waivers if change.fails else ():
            if _covers(waiver, change, dataset_of(finding)):
                change.fails, change.waived = False, waiver.reason
                unused = [each for each in unused if each is not waiver]
    return [f"The waiver for {each.name} is not needed by this change." for each in unused]


def _fails(change: Change, level: FailOn) -> bool:
    return level != "never" and change.severity.rank >= Severity(level).rank


def _levels(change: Change, labels: Labels, gate: Gate) -> list[FailOn]:
    """Each dataset has its own, so a lenient rule excuses no harm to anything else."""
    victims = {each.name: () for each in change.breaks if each.kind == "job"} | dict(labels)
    own = victims.get(change.dataset, ())
    levels = [rule.fail_on for rule in gate.rules if _applies(rule, own)]
    if change.breaks and all(each.kind != "test" for each in change.breaks):
        victims.pop(change.dataset, None)
    for each in victims.values() or [own]:
        levels += [rule.fail_on for rule in gate.rules if _applies(rule, each)] or [gate.fail_on]
    return levels


def _applies(rule: Rule, labels: Sequence[str]) -> bool:
    wanted = {f"{kind}:{n}".lower() for kind, n in (("tag", rule.tag), ("owner", rule.owner)) if n}
    return wanted <= {label.lower() for label in labels}


def _covers(waiver: Waiver, change: Change, dataset: Dataset | None) -> bool:
    names = [change.dataset, *(dataset.aliases if dataset else ())]
    names += [f"{name}.{change.column}" for name in names if change.column]
    return any(has_suffix(name, waiver.name.strip()) for name in names)
