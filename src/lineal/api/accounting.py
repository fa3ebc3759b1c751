"""Reads the audit log."""

from lineal.access.books import Books
from lineal.access.entries import AuditLog, entry_of
from lineal.graph.paging import page
from lineal.graph.times import time_given


def audit_log(
    books: Books,
    *,
    actor: str | None = None,
    action: str | None = None,
    since: str | None = None,
    limit: int = 50,
    offset: int = 0,
) -> AuditLog:
    """Who changed or exported what in this space, newest first. A limit of 0 is all."""
    action = action and action.lower().replace("-", "_")
    wanted = actor, action, time_given(since), *page(limit, offset)
    with books.tables.read(books.space) as chain:
        links, total = chain.newest(*wanted) if chain else ([], 0)
        is_empty = chain is None or not chain.head()[0]
    if is_empty:
        # A mistyped store or space is an error, and not an empty log.
        with books.store.read():
            pass
    return AuditLog([*map(entry_of, links)], total)
