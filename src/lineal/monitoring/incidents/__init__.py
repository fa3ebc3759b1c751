"""One incident for each cause, and the messages that tell the people concerned."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.monitoring.incidents import handling as handling
    from lineal.monitoring.incidents import listing as listing
else:
    __getattr__ = modules_of(__name__)
