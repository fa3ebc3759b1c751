"""Tells the audit log of work that happens where it is called, out of the store's sight."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

from lineal.model.errors import LinealError


@contextmanager
def reported(
    lineal: Any, action: Literal["rerun", "rollback"], subject: str, **details: object
) -> Iterator[None]:
    """The work begins only once it is on record."""
    lineal._record_task(action, subject, details)
    try:
        yield
    except LinealError:
        with suppress(LinealError):
            lineal._record_task(action, subject, {"failed": True})
        raise
