"""What helps to write a virtual dataset."""

from lineal.api.questions import Operation
from lineal.virtual import views


class CurationCalls:
    suggest_joins = Operation(lambda: views.joins.suggest_joins, runs_sql=True)
