"""Times as people give them."""

import re
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, timedelta

from lineal.model.errors import LinealError
from lineal.model.runs import microseconds, time_of

When = int | str | date

_TICK = timedelta(microseconds=1)
_REVISION = re.compile(r"[0-9]{1,18}")
_AGO = re.compile(r"(\d{1,5})\s*([mhdw])")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def time_given(given: str | None) -> int | None:
    if given is None:
        return None
    if ago := _AGO.fullmatch(given):
        return microseconds(datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])}))
    try:
        return microseconds(datetime.fromisoformat(given))
    except ValueError:
        hint = "Write it like 2026-01-31 or 2026-01-31T09:30Z, or as 30m, 12h, 7d or 2w ago."
        raise LinealError(f"{given!r} is not a time.", hint) from None


def when_given(given: When, start: bool = False) -> int | datetime:
    """A revision, or a time. One without a zone is local, as those that Lineal prints.

    A day, or a time to the second, stands for its last instant, or with `start` for its first.
    """
    if isinstance(given, datetime):
        return given.astimezone(UTC)
    text = str(given).strip()
    if _REVISION.fullmatch(text):
        return int(text)
    if _AGO.fullmatch(text):
        return time_of(time_given(text) or 0)
    try:
        time = datetime.fromisoformat(text)
        # In the first and last years there is no room for a zone's offset.
        time = time.replace(year=min(max(time.year, MINYEAR + 1), MAXYEAR - 1))
        return (time if start else time + _length(text) - _TICK).astimezone(UTC)
    except (ValueError, OverflowError):
        hint = "Write it like 12, 2026-01-31 or 2026-01-31T09:30Z, or as 30m, 12h, 7d or 2w ago."
        raise LinealError(f"{text[:80]!r} is not a revision or a time.", hint) from None


def pinned_when(given: When, start: bool = False) -> str:
    """It means the same later, and in another zone."""
    when = when_given(given, start)
    return str(when) if isinstance(when, int) else when.isoformat(timespec="microseconds")


def _length(time: str) -> timedelta:
    if len(time) <= len("2026-01-31"):
        return timedelta(days=1)
    fraction = re.search(r"[.,](\d{1,6})", time)
    return timedelta(seconds=10 ** -len(fraction[1] if fraction else ""))
