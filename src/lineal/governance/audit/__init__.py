"""How a reported figure is made."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.governance.audit import report as report
else:
    __getattr__ = modules_of(__name__)
