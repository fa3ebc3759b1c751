"""One incident for each cause, and the messages that tell the people concerned."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.monitoring.incidents import gathering as gathering
    from lineal.monitoring.incidents import handling as handling
    from lineal.monitoring.incidents import listing as listing
    from lineal.monitoring.incidents import notices as notices
    from lineal.monitoring.incidents import outbox as outbox
    from lineal.monitoring.incidents import recording as recording
    from lineal.monitoring.incidents import watches as watches
else:
    __getattr__ = modules_of(__name__)
