"""Anomalies, and what causes them."""

from lineal import monitoring
from lineal.api.questions import Operation


class CauseCalls:
    metrics = Operation(lambda: monitoring.metrics.metrics, runs_sql=True)
    why = Operation(lambda: monitoring.why.why, runs_sql=True)
