"""The audit log as it is read."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from lineal.model.runs import time_of
from lineal.store.audit_log import Link


@dataclass(slots=True)
class AuditEntry:
    """`actor_is` is `authenticated` by the token `token_id`, only `claimed`, or the `server`.

    A `reported` entry is a client's word. `time` is null only in a damaged entry.
    """

    number: int
    time: datetime | None
    actor: str
    actor_is: str
    token_id: str | None
    action: str
    subject: str
    details: dict[str, Any]
    reported: bool
    revision: int | None
    hash: str


@dataclass(slots=True)
class AuditLog:
    entries: list[AuditEntry]
    total: int


def entry_of(link: Link) -> AuditEntry:
    """A damaged entry is shown too, since it is what one looks at after a failed check."""
    try:
        time, details = time_of(link.at), dict(json.loads(link.details))
    except (ValueError, TypeError, OverflowError):
        time, details = None, {"damaged": f"{link.at} {link.details}"}
    number, revision = (n if isinstance(n, int) else None for n in (link.number, link.revision))
    return AuditEntry(
        *(number or 0, time, str(link.actor), str(link.actor_is), str(link.token_id) or None),
        *(str(link.action), str(link.subject), details, bool(link.reported), revision),
        hash=str(link.hash),
    )
