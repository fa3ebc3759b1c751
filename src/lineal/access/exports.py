"""What only the client knows of: a file that it drew, or a task that it ran."""

from dataclasses import dataclass
from typing import Any, Literal

from lineal.access.books import Books
from lineal.access.deeds import Deed
from lineal.model.errors import LinealError

_LONGEST_WORD = 100
_MOST_DETAILS = 10


@dataclass(slots=True)
class Noted:
    noted: bool = True


def record_export(books: Books, what: str, subject: str, format: str, digest: str) -> Noted:
    """Puts an export in the audit log, as the client's word. `digest` is the file's SHA-256."""
    given = {"what": what, "format": format, "digest": digest}
    details = {name: word[:_LONGEST_WORD] for name, word in given.items() if word}
    books.record_export(Deed("export", subject, details, reported=True))
    return Noted()


def record_task(
    books: Books, action: Literal["rerun", "rollback"], subject: str, details: dict[str, Any]
) -> Noted:
    """Puts work on the client's files, databases or programs in the audit log, as its word."""
    if len(details) > _MOST_DETAILS or not all(n.isidentifier() and len(n) < 30 for n in details):
        raise LinealError("These are not a task's details.", "Use `rerun` or `rollback`.")
    books.record(Deed(action, subject, details, reported=True))
    return Noted()
