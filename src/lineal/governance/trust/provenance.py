"""What the graph alone says: where the data is from, how its datasets are marked, and its gaps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lineal.governance.gaps import Gap, cut_short, gaps_around
from lineal.governance.trust.inquiry import Inquiry
from lineal.governance.trust.records import (
    Endorsement,
    OriginKind,
    PathOrigin,
    TrustAnswer,
    TrustFinding,
    TrustState,
)
from lineal.graph.walk import DEFAULT_LIMIT
from lineal.model.edges import Effect
from lineal.model.marks import TIERS, marks_of
from lineal.model.names import DatasetKey
from lineal.model.phrases import counted

_ORIGINS = {
    OriginKind.UPLOAD: (TrustState.FAIL, "of unknown origin"),
    OriginKind.SEED: (TrustState.WARN, "kept by hand as dbt seeds"),
    OriginKind.CYCLE: (TrustState.WARN, "in a cycle"),
    OriginKind.UNRESOLVED: (TrustState.UNKNOWN, "unresolved"),
    OriginKind.UNDEFINED: (TrustState.UNKNOWN, "never defined"),
    OriginKind.SYSTEM: (TrustState.UNKNOWN, "not marked authoritative"),
    OriginKind.CONSTANT: (TrustState.PASS, "constant"),
    OriginKind.AUTHORITATIVE: (TrustState.PASS, "authoritative"),
}
_UNDEFINED = "undefined-source"


def origins(inquiry: Inquiry, ends: list[PathOrigin]) -> TrustAnswer:
    findings = [
        TrustFinding(_ORIGINS[each.kind][0], each.name, None, each.reason, each.id)
        for each in ends
        if _ORIGINS[each.kind][0] is not TrustState.PASS
    ]
    if not ends or (inquiry.custody.walked.truncated and not findings):
        return TrustAnswer("origins", TrustState.UNKNOWN, "Not every path was followed to its end.")
    counts = Counter(each.kind for each in ends)
    kinds = ", ".join(f"{count:,} {_ORIGINS[kind][1]}" for kind, count in counts.items())
    names = list(dict.fromkeys(each.name for each in ends if each.kind is ends[0].kind))
    examples = ", ".join(names[:3]) + (", …" if names[3:] else "")
    first, comma, others = kinds.partition(", ")
    reason = f"{counted(len(ends), 'origin')}: {first} ({examples}){comma}{others}."
    return TrustAnswer("origins", _ORIGINS[ends[0].kind][0], reason, findings)


def marks(inquiry: Inquiry, own: list[Endorsement]) -> TrustAnswer:
    findings = [*_retired(inquiry), *_inversions(inquiry)]
    for each in (each for each in own if each.changes):
        message = f"It has changed since it was certified, at revision {each.revision}."
        findings.append(inquiry.finding(TrustState.WARN, None, "", f"{message} {each.changes[0]}"))
    reason = "Nothing on the way is deprecated, and no data flows down to a lower tier."
    return inquiry.answer("marks", findings, TrustState.PASS, reason)


def _retired(inquiry: Inquiry) -> Iterator[TrustFinding]:
    """A script may well drop a table that it has read."""
    own = inquiry.found.dataset
    if own.attributes.get("dropped"):
        yield inquiry.finding(TrustState.FAIL, None, "", "It has been dropped.")
    for key, dataset in inquiry.custody.datasets.items():
        if (said := marks_of(dataset)).deprecated:
            reason = said.reasons.get("deprecated", "").rstrip(".")
            message = f"It is deprecated: {reason}." if reason else "It is deprecated."
            message += f" Use {said.replacement}." if said.replacement else ""
            state = TrustState.FAIL if key == own.key else TrustState.WARN
            yield inquiry.finding(state, key, "", message)


def _inversions(inquiry: Inquiry) -> Iterator[TrustFinding]:
    """Data is refined from bronze to gold. Datasets without a tier are looked through."""
    custody = inquiry.custody
    tiers = {key: tier for key, d in custody.datasets.items() if (tier := marks_of(d).tier)}
    for key, tier in tiers.items() if len(set(tiers.values())) > 1 else ():
        seen: set[DatasetKey] = {key}
        frontier = {key}
        while frontier:
            inputs = {move.end.dataset for each in frontier for move in custody.moves[each]} - seen
            seen |= inputs
            frontier = inputs - tiers.keys()
        for above in sorted(seen & tiers.keys()):
            if TIERS.index(tiers[above]) > TIERS.index(tier):
                name = custody.namer.dataset(above)
                message = f"It is {tier}, but is fed by {name}, which is {tiers[above]}."
                yield inquiry.finding(TrustState.WARN, key, "", message)


def gaps_of(inquiry: Inquiry, ends: list[PathOrigin]) -> list[Gap]:
    """What lies above an authoritative dataset is off the path."""
    custody = inquiry.custody
    vouched = {each.name for each in ends if each.kind is OriginKind.AUTHORITATIVE}
    untraced = {
        custody.namer.dataset(key)
        for key, moves in custody.moves.items()
        if inquiry.found.column and any(move.end.effect is Effect.UNKNOWN for move in moves)
    }
    found = [
        replace(gap, on_path=gap.on_path and gap.dataset not in vouched)
        for gap in gaps_around(inquiry.snapshot, custody.datasets, "upstream")
        if gap.kind != "no-column-lineage" or gap.dataset in untraced
    ]
    explained = {gap.dataset for gap in found if gap.on_path}
    for each in ends:
        if each.kind is OriginKind.UNDEFINED:
            hint = "Scan its DDL or its database, or mark it authoritative."
            found.append(Gap(_UNDEFINED, f"Nothing defines {each.name}.", hint, each.name))
        elif each.kind is OriginKind.UNRESOLVED and each.name not in explained:
            message = f"What feeds {each.name} is not fully known."
            found.append(Gap("unresolved", message, "Scan the code that writes it.", each.name))
    found += [cut_short(DEFAULT_LIMIT)] if inquiry.way.walked.truncated else []
    return sorted(found, key=lambda gap: not gap.on_path)


def lineage(gaps: list[Gap]) -> TrustAnswer:
    near = [gap for gap in gaps if gap.on_path]
    if not near:
        far = f" {counted(len(gaps), 'gap')} elsewhere could hide a writer." if gaps else ""
        return TrustAnswer("lineage", TrustState.PASS, f"No gap is known on the way.{far}")
    undefined = {gap.dataset for gap in near if gap.kind == _UNDEFINED}
    faults = [gap for gap in near if gap.kind != _UNDEFINED and gap.dataset not in undefined]
    reason = f"{counted(len(near), 'gap')} on the way. {(faults or near)[0].message}"
    return TrustAnswer("lineage", TrustState.WARN if faults else TrustState.UNKNOWN, reason)
