"""Checks data, schemas and reported figures against contracts."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.monitoring.contracts import stored as stored
else:
    __getattr__ = modules_of(__name__)
