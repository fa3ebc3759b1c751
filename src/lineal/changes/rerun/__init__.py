"""Which jobs to run again, in what order, and how."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.changes.rerun import affected as affected
else:
    __getattr__ = modules_of(__name__)
