"""The public Python API."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.api import accounting as accounting
    from lineal.api import alerting as alerting
    from lineal.api import checking as checking
    from lineal.api import drafting as drafting
    from lineal.api import exposing as exposing
    from lineal.api import pruning as pruning
    from lineal.api import rerunning as rerunning
    from lineal.api import rolling_back as rolling_back
else:
    __getattr__ = modules_of(__name__)
