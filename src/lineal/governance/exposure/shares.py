"""Who was able to query the exposed virtual datasets, and the commands that end it."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Literal

from lineal.governance.exposure.periods import LATEST, Period
from lineal.governance.exposure.records import ExposureAccess, Revocation
from lineal.governance.exposure.spreading import Places
from lineal.governance.exposure.timeline import Stay
from lineal.governance.gaps import Gap
from lineal.model.names import DatasetKey
from lineal.model.runs import microseconds
from lineal.model.served import Rule, RuleKind
from lineal.model.virtual import NAMESPACE
from lineal.store.rules import HeldRule, rules_ever
from lineal.store.snapshot import Snapshot

UNSHARED_READERS = Gap(
    "unlisted-access",
    "Editors, and anyone on the machine of a gateway that listens on loopback, need no share.",
    "`lineal user list` names the editors. A suspension stops them too.",
)


def shared_access(
    snapshot: Snapshot, places: Places, stays: dict[DatasetKey, Stay]
) -> Iterator[ExposureAccess]:
    """Each stretch of a share between suspensions, if it lasts or met the exposure."""

    def period(held: HeldRule) -> Period:
        start, end = (
            microseconds(snapshot.revision_record(n).learnt_at) if n else LATEST for n in held[1:]
        )
        return Period(start, end)

    for key, own in sorted(_rules_of(snapshot, places).items()):
        pauses = [period(each) for each in own if each.rule.kind is RuleKind.SUSPENDED]
        exposed = stays[key].maybe
        for share in (each for each in own if each.rule.is_share):
            for stretch in _between(period(share), pauses):
                if stretch.end == LATEST or (exposed and exposed.meets(stretch)):
                    yield _access(share.rule, places[key].dataset.name, stretch)


def _access(share: Rule, dataset: str, held: Period) -> ExposureAccess:
    kind: Literal["account", "team"] = "account" if share.kind is RuleKind.USER else "team"
    return ExposureAccess(
        share.name,
        NAMESPACE,
        "share",
        kind,
        "shared",
        None,
        [],
        False,
        None,
        [dataset],
        *held.times,
    )


def unsharing(snapshot: Snapshot, places: Places) -> Iterator[Revocation]:
    ever = rules_ever(snapshot)
    for key, place in places.items():
        name, own = place.dataset.name, [r for r, _, until in ever.get(key, ()) if not until]
        shares = [rule for rule in own if rule.is_share]
        for rule in shares:
            arguments = name, f"--{rule.kind}", rule.name
            yield _command("unshare", "share", arguments, rule.name, [rule.name], [])
        if not any(rule.kind is RuleKind.SUSPENDED for rule in own):
            warning = "It stops everyone, also on the virtual datasets that read this one."
            affects = [rule.name for rule in shares]
            yield _command("suspend", "resume", [name], "everyone", affects, [warning])


def _command(
    verb: str,
    undoing: str,
    arguments: Sequence[str],
    grantee: str,
    affects: list[str],
    warnings: list[str],
) -> Revocation:
    do, undo = (shlex.join(["lineal", "view", each, *arguments]) for each in (verb, undoing))
    return Revocation(NAMESPACE, None, "shell", grantee, do, undo, affects, warnings)


def _rules_of(snapshot: Snapshot, places: Places) -> dict[DatasetKey, list[HeldRule]]:
    ever = rules_ever(snapshot).items()
    return {key: own for key, own in ever if key in places and places[key].effect != "rows"}


def _between(whole: Period, pauses: list[Period]) -> Iterator[Period]:
    start = whole.start
    for pause in (each for each in pauses if each.meets(whole)):
        if start < pause.start:
            yield Period(start, pause.start)
        start = pause.end
    if start < whole.end:
        yield Period(start, whole.end)
