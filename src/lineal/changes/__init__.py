"""What a change does, what has changed, and how to get back."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.changes import comparing as comparing
    from lineal.changes import drift as drift
    from lineal.changes import history as history
else:
    __getattr__ = modules_of(__name__)
