"""Trust in a dataset."""

from lineal.api.questions import Operation
from lineal.governance import trust as trusting


class TrustCalls:
    marks = Operation(lambda: trusting.marks.marks)
