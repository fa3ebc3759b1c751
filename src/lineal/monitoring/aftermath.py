"""What else a fault has hit, and where rows went missing."""

from collections.abc import Iterator
from statistics import median

from lineal.changes.spreading import spread
from lineal.graph.records import Namer
from lineal.graph.walk import Spot
from lineal.model.edges import Effect, Subtype
from lineal.model.names import DatasetKey
from lineal.monitoring.anomalies import signals_of
from lineal.monitoring.evidence import Evidence
from lineal.monitoring.ranking import Ranked
from lineal.monitoring.records import AlsoHit, RowLoss
from lineal.monitoring.signals import OF_ROWS, Sign, Signal
from lineal.store.snapshot import Snapshot

MOST_HIT = 50
_MOST_JUDGED = 200
_SEEN_BY_PEOPLE = ("dashboard", "report", "metric", "model", "application")
_SAME_RATIO, _CLEAR_LOSS = 0.02, 0.1


def also_hit(snapshot: Snapshot, evidence: Evidence, root: Ranked, column: str) -> list[AlsoHit]:
    """Those whose own figures show it come first, and then what people look at."""
    signal, on_path = root.signal, {spot[:2] for spot in root.path}
    assert signal.dataset is not None
    start = Spot(signal.dataset, column, Effect.VALUES if column else Effect.ROWS)
    below: dict[DatasetKey, set[str]] = {}
    for spot in spread(snapshot, [start], lambda _: True).arrivals:
        if spot[:2] not in on_path and spot.dataset != signal.dataset:
            below.setdefault(spot.dataset, set()).add(spot.column)
    namer, passed = Namer(snapshot.datasets(below, columns=True)), {key for key, _ in on_path}
    found = []
    for number, (key, columns) in enumerate(below.items()):
        wanted = None if "" in columns else columns
        own = signals_of(key, evidence.profiles(key), wanted) if number < _MOST_JUDGED else []
        own = [s for s in own if s.alarming and s.since > (signal.after or signal.since - 1)]
        own = [s for s in own if (wanted is None or s.column in wanted) and s.place not in on_path]
        own = [s for s in own if (s.column or key not in passed) and (column or _is_by_rows(s))]
        shown = max(own, key=lambda each: each.strength, default=None)
        dataset, only = namer.datasets[key], next(iter(columns)) if len(columns) == 1 else ""
        if shown or key not in passed:
            name = namer.column(key, shown.column if shown else only)
            reason = shown.reason if shown else None
            found.append(
                AlsoHit(dataset.name, name, dataset.kind, reason, [*dataset.owners], key.uuid)
            )
    return sorted(found, key=lambda e: (not e.reason, e.kind not in _SEEN_BY_PEOPLE))[:MOST_HIT]


def _is_by_rows(signal: Signal) -> bool:
    """Lost or repeated rows move a sum, but give neither nulls nor other units."""
    return signal.sign in OF_ROWS or (signal.sign is Sign.MEAN and -0.9 < (signal.size or 0) < 2)


def lost_rows(snapshot: Snapshot, evidence: Evidence, namer: Namer) -> Iterator[RowLoss]:
    """Steps that now pass on fewer of their source's rows than they used to."""
    falls = [s for s in evidence.signals if s.sign is Sign.ROWS and (s.size or 0) < 0 and s.dataset]
    for signal in {each.dataset: each for each in reversed(falls)}.values():
        assert signal.dataset is not None
        links = snapshot.dataset_edges("target", [signal.dataset])
        sources = dict.fromkeys(link.source for link in links)
        fits = [(fit, key) for key in sources if (fit := _fit(evidence, key, signal))]
        if not fits:
            continue
        (_, rows, expected), source = min(fits)
        if rows < expected * (1 - (_SAME_RATIO if signal.alarming else _CLEAR_LOSS)):
            edges = snapshot.edges_of_columns("target", [(signal.dataset, "")])
            tests = (e.expression for e in edges if e.subtype in (Subtype.JOIN, Subtype.FILTER))
            names = namer.dataset(source), namer.dataset(signal.dataset)
            yield RowLoss(*names, rows, expected, list(dict.fromkeys(filter(None, tests))))


def _fit(evidence: Evidence, source: DatasetKey, fall: Signal) -> tuple[float, int, int] | None:
    """How unsteady the ratio of rows was, and the target's rows now and by that ratio."""
    assert fall.dataset is not None
    counts = [(p.at, p.rows) for p in evidence.measured(source) if p.rows]
    pairs = [
        (p.at, p.rows, min(counts, key=lambda each: abs(each[0] - p.at))[1])
        for p in evidence.measured(fall.dataset)
        if p.rows is not None and counts
    ]
    ratios = [rows / above for at, rows, above in pairs if at < fall.since][-7:]
    after = [(rows, above) for at, rows, above in pairs if fall.since <= at <= fall.at]
    if not (ratios and after and (usual := median(ratios))):
        return None
    unsteady = median(abs(each / usual - 1) for each in ratios) + abs(usual - 1) / 1_000
    return unsteady, after[-1][0], round(after[-1][1] * usual)
