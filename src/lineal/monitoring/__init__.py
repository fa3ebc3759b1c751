"""Profiles, anomalies, contracts, SLAs, incidents, and the search for a fault's cause."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
