"""What a scan reports."""

from dataclasses import dataclass

from lineal.graph.problems import ColumnCoverage, coverage
from lineal.graph.records import Namer, ProblemRecord
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.queries import QUERIES_SOURCE
from lineal.scan.collecting import Delivery
from lineal.scan.scanning import Scanned
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class ScanReport:
    """`revision` is null where the graph did not change.

    `found` counts the datasets that the scanned sources name; the counts after it are the graph's.
    """

    sources: list[str]
    revision: int | None
    origins: int
    resolved: int
    removed: int
    processes: int
    found: int
    datasets: int
    column_edges: int
    columns: ColumnCoverage
    problems: list[ProblemRecord]
    events: int = 0
    new_events: int = 0
    new_queries: int = 0


def scan_report(snapshot: Snapshot, delivery: Delivery, scanned: Scanned) -> ScanReport:
    sources = [*delivery.definitions, *([EVENTS_SOURCE] if delivery.events else [])]
    sources += [QUERIES_SOURCE] if delivery.has_history else []
    problems = [p for p in snapshot.problems() if not p.origin or p.origin.source in sources]
    namer = Namer(snapshot.datasets({p.dataset for p in problems if p.dataset}), snapshot.sources())
    return ScanReport(
        sources=list(delivery.definitions),
        revision=scanned.applied.revision,
        origins=scanned.origins,
        resolved=scanned.applied.resolved,
        removed=len(delivery.retired),
        processes=scanned.applied.processes,
        found=snapshot.named_by(sources),
        datasets=snapshot.count("datasets"),
        column_edges=snapshot.count("column_edges"),
        columns=coverage(snapshot),
        problems=namer.problems(problems),
        events=sum(map(len, delivery.events.values())),
        new_events=scanned.new_events,
        new_queries=delivery.new_queries,
    )
