"""A dataset's figures over time, each with the band that was expected of it."""

from lineal.graph.lookup import find
from lineal.model.runs import time_of
from lineal.monitoring.anomalies import judged_series, signals_of
from lineal.monitoring.records import AnomalyRecord, MetricHistory, MetricPoint, MetricSeries
from lineal.monitoring.series import PROFILES_JUDGED, Series, series_of
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot


def metrics(snapshot: Snapshot, name: str) -> MetricHistory:
    """The figures of a dataset or column from its last 60 profiles, and their anomalies."""
    found = find(snapshot, name)
    dataset, wanted = found.dataset, [found.column.key] if found.column else None
    by_basis = Profiles(snapshot).of(dataset.key, PROFILES_JUDGED)
    readable = {basis: [p for p in every if not p.error] for basis, every in by_basis.items()}
    plotted = [
        MetricSeries(each.name or None, each.metric, each.unit, basis, _points(each))
        for basis, profiles in readable.items()
        for each in (series_of(profiles, wanted) if profiles else ())
        if each.samples and (wanted is None or each.column in wanted)
    ]
    names = {column.key: column.name for column in dataset.columns}
    lasting = [
        AnomalyRecord(
            *(dataset.name, names.get(each.column, each.column) or None, each.sign, each.reason),
            *(time_of(each.since), dataset.key.uuid),
        )
        for each in signals_of(dataset.key, by_basis, wanted)
        if each.ongoing and each.alarming and (wanted is None or each.column in (*wanted, ""))
    ]
    return MetricHistory(found.name, plotted, lasting)


def _points(series: Series) -> list[MetricPoint]:
    floor = -float("inf") if any(each.value < 0 for each in series.samples) else 0
    ceiling = 1 if series.unit == "share" else float("inf")
    points = []
    for sample, judged in zip(series.samples, judged_series(series), strict=True):
        band = [min(max(each, floor), ceiling) for each in judged[:3]] if judged else []
        expected, low, high = band or (None, None, None)
        is_anomaly = bool(judged and judged.is_anomaly and series.sign)
        points.append(
            MetricPoint(time_of(sample.time), sample.value, expected, low, high, is_anomaly)
        )
    return points
