"""Erasure plans."""

from lineal.api.questions import Operation, Task
from lineal.governance import erasure as erasing


class ErasureCalls:
    erasure = Operation(lambda: erasing.planning.erasure, runs_sql=True)
    find_subject = Task(lambda: erasing.counting.find_subject, "editor")

    _erasure_draft = Operation(lambda: erasing.planning.erasure_draft, runs_sql=True)
