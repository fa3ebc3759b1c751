"""The gaps of an audit report. An empty list says nothing of what was not watched."""

from collections import defaultdict
from collections.abc import Iterator

from lineal.governance.audit.running import Period
from lineal.governance.gaps import Gap, cut_short, gaps_around, pruned_history
from lineal.governance.trust.origins import Ancestry
from lineal.governance.trust.records import OriginKind, PathOrigin
from lineal.graph.readership import shape_of
from lineal.graph.walk import DEFAULT_LIMIT
from lineal.model.phrases import in_utc
from lineal.model.queries import Basis
from lineal.model.runs import microseconds
from lineal.monitoring.forecasts import DAY
from lineal.monitoring.wording import moment

_OPEN_ENDS = (OriginKind.UNDEFINED, OriginKind.UNRESOLVED)


def gaps_of(ancestry: Ancestry, origins: list[PathOrigin], period: Period) -> list[Gap]:
    gaps = gaps_around(ancestry.snapshot, ancestry.spots, "upstream")
    told = {gap.dataset for gap in gaps}
    for origin in origins:
        if origin.kind in _OPEN_ENDS and origin.name not in told:
            hint = "Scan the database or the code that makes it."
            gaps.append(Gap(f"{origin.kind}-source", origin.reason, hint, origin.name))
    if ancestry.walked.truncated:
        gaps.append(cut_short(DEFAULT_LIMIT))
    first = ancestry.snapshot.revision_record(1).learnt_at
    if microseconds(first) > period.since:
        message = f"The first scan was on {in_utc(first)}. Changes before it are not known."
        gaps.append(Gap("before-first-scan", message, "See the history of the code."))
    return [*gaps, *pruned_history(ancestry.snapshot, period.since), *_unlogged(ancestry, period)]


def _unlogged(ancestry: Ancestry, period: Period) -> Iterator[Gap]:
    hint = "Scan the database's query log for the period."
    spans = {n: span for n, span in _log_spans(ancestry).items() if span[1] >= period.since}
    if not spans:
        message = "No query log of the period shows its datasets: manual writes are unseen."
        yield Gap("no-query-log", message, hint)
        return
    tables = {key.namespace for key, each in ancestry.datasets.items() if each.kind == "table"}
    for namespace in sorted(tables - spans.keys()):
        message = f"No query log of the period shows its tables in {namespace}."
        yield Gap("short-query-log", f"{message} Manual writes there are unseen.", hint)
    for namespace, (first, last) in sorted(spans.items()):
        if first > period.since + DAY or last < period.until - DAY:
            message = f"Logs of {namespace} reach only from {moment(first)} to {moment(last)}."
            yield Gap("short-query-log", f"{message} Other manual writes are unseen.", hint)


def _log_spans(ancestry: Ancestry) -> dict[str, tuple[int, int]]:
    """By namespace, the ends of the logs that name the path there. Totals show no single write."""
    snapshot, namespaces = ancestry.snapshot, defaultdict(set)
    for touch in snapshot.touches(ancestry.spots):
        namespaces[shape_of(touch)].add(touch.dataset.namespace)
    callers, logs = snapshot.queries.callers(), defaultdict(set)
    times: dict[str, list[int]] = defaultdict(list)
    for tally in snapshot.queries.tallies() if namespaces else ():
        if (caller := callers.get(tally.caller_id)) and caller.basis is not Basis.COUNTED:
            times[caller.source] += [tally.first, tally.last]
            for namespace in namespaces.get(tally.shape_id, ()):
                logs[namespace].add(caller.source)
    return {
        namespace: (min(min(times[log]) for log in own), max(max(times[log]) for log in own))
        for namespace, own in logs.items()
    }
