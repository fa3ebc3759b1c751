"""Records every query that Lineal runs."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.virtual.recording import keeping as keeping
else:
    __getattr__ = modules_of(__name__)
