"""Defines virtual datasets, and plans the queries that read them."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.virtual.views import joins as joins
    from lineal.virtual.views import listing as listing
    from lineal.virtual.views import reading as reading
    from lineal.virtual.views import saving as saving
    from lineal.virtual.views import trying as trying
else:
    __getattr__ = modules_of(__name__)
