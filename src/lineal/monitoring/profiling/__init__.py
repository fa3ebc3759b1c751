"""Measures what scanned tables and files hold, and keeps the figures."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.monitoring.profiling import judging as judging
    from lineal.monitoring.profiling import recording as recording
    from lineal.monitoring.profiling import running as running
else:
    __getattr__ = modules_of(__name__)
