"""When a token or a session ends."""

import re
import time
from datetime import UTC, datetime

from lineal.model.errors import LinealError
from lineal.model.runs import microseconds

SECOND = 1_000_000
_LENGTH = re.compile(r"([0-9]{1,5}) ?([smhdw])")
_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def now() -> int:
    return time.time_ns() // 1_000


def expiry_of(given: str, start: int) -> int:
    """A length from `start`, or an ISO 8601 time, which is UTC if it has no zone."""
    hint = "Write it like 90m, 12h, 30d or 2w, or as a day to come, like 2040-01-31."
    try:
        if length := _LENGTH.fullmatch(given.strip().lower()):
            end = start + int(length[1]) * _SECONDS[length[2]] * SECOND
        else:
            moment = datetime.fromisoformat(given.strip())
            end = microseconds(moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC))
    except (ValueError, OverflowError):
        raise LinealError(f"{given[:50]!r} is no length of time and no date.", hint) from None
    if end <= start:
        raise LinealError(f"{given[:50]!r} is not in the future.", hint)
    return end
