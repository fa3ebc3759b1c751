"""Finds the pipelines that are most like a given one."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.changes.similar import ranking as ranking
else:
    __getattr__ = modules_of(__name__)
