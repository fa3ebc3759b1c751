"""What a revision did to shares, suspensions and row tracking."""

from collections.abc import Collection, Iterator

from lineal.changes.history_records import HistoryChange
from lineal.changes.history_records import HistoryKind as Kind
from lineal.changes.history_step import Step
from lineal.changes.history_words import about
from lineal.model.served import Rule, RuleKind
from lineal.store.rules import rules


def access_changes(step: Step, ids: Collection[str] | None = None) -> Iterator[HistoryChange]:
    """Of all datasets, or of those with these ids."""
    old, new = rules(step.before), rules(step.after)
    keys = {key for key in (*old, *new) if ids is None or key.uuid in ids}
    keys = {key for key in keys if old.get(key) != new.get(key)}
    datasets = step.before.datasets(keys) | step.after.datasets(keys)
    for key in sorted(keys & datasets.keys()):
        before, after = old.get(key, []), new.get(key, [])
        replaced = {rule.kind for rule in after if not rule.is_share}
        for rule in (each for each in before if each not in after and each.kind not in replaced):
            yield about(datasets[key], Kind.CURATED, _ended(rule))
        for rule in (each for each in after if each not in before):
            yield about(datasets[key], Kind.CURATED, _begun(rule))


def _begun(rule: Rule) -> str:
    if rule.is_share:
        return f"Shared with the {rule.kind} {rule.name}."
    if rule.kind is RuleKind.TRACKED:
        return f"Rows are tracked by {', '.join(rule.columns)}."
    return f"Suspended: {rule.name.rstrip('.')}." if rule.name else "Suspended."


def _ended(rule: Rule) -> str:
    if rule.is_share:
        return f"No longer shared with the {rule.kind} {rule.name}."
    is_tracking = rule.kind is RuleKind.TRACKED
    return "Rows are no longer tracked." if is_tracking else "No longer suspended."
