"""What runs say about data: failures, rhythm, durations, writes by hand, and SLAs."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.monitoring.runs import durations as durations
    from lineal.monitoring.runs import slas as slas
else:
    __getattr__ = modules_of(__name__)
