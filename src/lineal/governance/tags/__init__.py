"""Classification that follows the data."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.governance.tags import checking as checking
    from lineal.governance.tags import editing as editing
    from lineal.governance.tags import finding as finding
    from lineal.governance.tags import listing as listing
    from lineal.governance.tags import suggesting as suggesting
else:
    __getattr__ = modules_of(__name__)
