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


def file_deed(what: str, subject: str, format: str, digest: str) -> Deed:
    given = {"what": what, "format": format, "digest": digest}
    return Deed("export", subject, {k: word[:_LONGEST_WORD] for k, word in given.items() if word})


def record_export(books: Books, what: str, subject: str, format: str, digest: str) -> Noted:
    """Puts an export in the audit log, as the client's word. `digest` is the file's SHA-256."""
    books.record_export(file_deed(what, subject, format, digest)._replace(reported=True))
    return Noted()


def record_task(
    books: Books, action: Literal["rerun", "rollback"], subject: str, details: dict[str, Any]
) -> Noted:
    """Puts work on the client's files, databases or programs in the audit log, as its word."""
    if len(details) > _MOST_DETAILS or not all(n.isidentifier() and len(n) < 30 for n in details):
        raise LinealError("These are not a task's details.", "Use `rerun` or `rollback`.")
    books.record(Deed(action, subject, details, reported=True))
    return Noted()
