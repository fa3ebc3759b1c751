"""Row-level lineage."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.virtual.rows import asking

__all__ = ["asking"]
__getattr__ = modules_of(__name__)
