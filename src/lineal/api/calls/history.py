"""What has changed, and where code and database differ."""

from lineal import changes
from lineal.api.questions import Operation


class HistoryCalls:
    history = Operation(lambda: changes.history.history, runs_sql=True)
    compare = Operation(lambda: changes.comparing.compare, runs_sql=True)
    drift = Operation(lambda: changes.drift.drift, runs_sql=True)
