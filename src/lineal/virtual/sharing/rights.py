"""Who may query which virtual dataset through the gateway."""

from collections import defaultdict
from collections.abc import Mapping

from lineal.access.callers import Caller
from lineal.model.errors import ForbiddenError
from lineal.model.names import DatasetKey
from lineal.model.served import Rule, RuleKind
from lineal.store.rules import rules
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.stored import virtual_datasets


class WithheldError(ForbiddenError):
    """The refusal is recorded as a failed attempt on the dataset `key`."""

    def __init__(self, message: str, hint: str, key: DatasetKey) -> None:
        super().__init__(message, hint)
        self.key = key


def may_query(snapshot: Snapshot, caller: Caller | None, key: DatasetKey) -> None:
    """Raises if it is not shared or is suspended. None is whoever connects on loopback."""
    if not _is_shared(snapshot, caller, key):
        hint = "Ask an editor to run `lineal view share`."
        raise WithheldError(f"{key.name} is not shared with you.", hint, key)
    if cause := stopped(snapshot).get(key):
        rule = next(each for each in rules(snapshot)[cause] if each.kind is RuleKind.SUSPENDED)
        raise suspension(key, cause, rule)


def visible(snapshot: Snapshot, caller: Caller | None) -> set[DatasetKey]:
    running = virtual_datasets(snapshot).keys() - stopped(snapshot).keys()
    return {key for key in running if _is_shared(snapshot, caller, key)}


def suspension(key: DatasetKey, cause: DatasetKey, rule: Rule) -> WithheldError:
    subject = key.name if key == cause else f"{key.name} reads {cause.name}, which"
    reason = f": {rule.name.rstrip('.')}" if rule.name else ""
    hint = f"An editor ends that with `lineal view resume {cause.name}`."
    return WithheldError(f"{subject} is suspended{reason}.", hint, key)


def stopped(snapshot: Snapshot) -> Mapping[DatasetKey, DatasetKey]:
    """The suspended datasets and all on top of them, each with the one that is suspended."""

    def spread() -> dict[DatasetKey, DatasetKey]:
        readers = defaultdict(list)
        for key, view in virtual_datasets(snapshot).items():
            for pin in view.tables:
                readers[pin.key].append(key)
        every = rules(snapshot).items()
        queue = [key for key, own in every if any(r.kind is RuleKind.SUSPENDED for r in own)]
        causes = {key: key for key in queue}
        for key in queue:
            fresh = [each for each in readers[key] if each not in causes]
            causes |= dict.fromkeys(fresh, causes[key])
            queue += fresh
        return causes

    return snapshot.remembered("stopped datasets", spread)


def _is_shared(snapshot: Snapshot, caller: Caller | None, key: DatasetKey) -> bool:
    if caller is None or caller.user is None:
        return True
    teams = (Rule(RuleKind.TEAM, team) for team in caller.user.teams)
    return not {Rule(RuleKind.USER, caller.name), *teams}.isdisjoint(rules(snapshot).get(key, ()))
