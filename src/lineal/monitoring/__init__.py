"""Profiles, anomalies, contracts, SLAs, incidents, and the search for a fault's cause."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.monitoring import metrics as metrics
    from lineal.monitoring import why as why
else:
    __getattr__ = modules_of(__name__)
