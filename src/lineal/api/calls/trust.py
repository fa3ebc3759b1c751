"""Trust in a dataset, and what agents ask beyond the other answers."""

from lineal import graph
from lineal.api.questions import Operation
from lineal.governance import trust as trusting


class TrustCalls:
    trust = Operation(lambda: trusting.judging.trust, runs_sql=True)
    marks = Operation(lambda: trusting.marks.marks)
    mark = Operation(lambda: trusting.marking.mark, "editor")

    _sql_lineage = Operation(lambda: graph.sql_lineage.sql_lineage, runs_sql=True)
