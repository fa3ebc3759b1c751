"""Which systems and times the query history covers."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise

from lineal.governance.exposure.activity import Activity
from lineal.governance.exposure.periods import EARLIEST, Period, hull, minute
from lineal.governance.gaps import Gap
from lineal.model.runs import microseconds, time_of
from lineal.model.served import SERVED_SOURCES
from lineal.model.virtual import NAMESPACE
from lineal.store.pruned import Pruned
from lineal.store.snapshot import Snapshot


def history_by_system(snapshot: Snapshot, activity: Activity) -> dict[str, list[Period]]:
    """The stretches of the logs that tell of each system, oldest first, none overlapping.

    Lineal's own record is whole, and tells of no system but its virtual datasets.
    """
    log = snapshot.queries
    callers = {n: each for n, each in log.callers().items() if each.source not in SERVED_SOURCES}
    periods: dict[str, list[Period]] = defaultdict(list)
    systems: dict[str, set[str]] = defaultdict(set)
    samples: dict[int, int] = {}
    start = Pruned(snapshot.tables).before("queries") or EARLIEST
    for tally in (t for t in log.tallies() if t.caller_id in callers and t.last >= start):
        source = callers[tally.caller_id].source
        periods[source].append(Period(max(tally.first, start), tally.last))
        systems[source].update(k.namespace for k in activity.columns_read.get(tally.shape_id, ()))
        samples[tally.caller_id] = tally.shape_id
    shapes = log.shapes(set(samples.values()))
    for caller, number in samples.items():
        if number in shapes:
            systems[callers[caller].source].add(shapes[number].namespace)
    found: dict[str, list[Period]] = defaultdict(list)
    for period, source in sorted((hull(own), source) for source, own in periods.items()):
        for own in (found[system] for system in systems[source]):
            own.append(hull([own.pop(), period]) if own and own[-1].meets(period) else period)
    if first := snapshot.revision and snapshot.revision_record(1):
        now = snapshot.moment or microseconds(datetime.now(UTC))
        found[NAMESPACE] = [Period(min(max(microseconds(first.learnt_at), start), now), now)]
    return found


def history_gaps(system: str, exposed: Period, covered: list[Period]) -> Iterator[Gap]:
    if not covered:
        message = f"No query history covers {system}, so it is not known who read the data there."
        yield Gap("no-query-history", message, "Scan its query log, or ask its owners.")
        return
    holes = []
    if exposed.start < covered[0].start:
        holes.append(f"before {_at(covered[0].start)}")
    for one, following in pairwise(covered):
        if exposed.meets(Period(one.end, following.start)):
            holes.append(f"between {_at(one.end)} and {_at(following.start)}")
    if exposed.end > covered[-1].end:
        holes.append(f"after {_at(covered[-1].end)}")
    if holes:
        message = f"The query history of {system} has nothing {' or '.join(holes)} UTC."
        yield Gap("partial-query-history", message, "Scan the logs of that time, if they exist.")


def _at(time: int) -> str:
    return minute(time_of(time))
