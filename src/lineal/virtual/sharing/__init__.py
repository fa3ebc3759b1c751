"""Who may query a virtual dataset, and whose rows are tracked."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.virtual.sharing import editing as editing
    from lineal.virtual.sharing import listing as listing
else:
    __getattr__ = modules_of(__name__)
