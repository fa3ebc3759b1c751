"""SLAs, and how long runs take."""

from lineal.api.questions import Operation
from lineal.monitoring import runs as monitors


class SlaCalls:
    slas = Operation(lambda: monitors.slas.slas)
    compare_runs = Operation(lambda: monitors.durations.compare_runs)
    durations = Operation(lambda: monitors.durations.durations)
