"""The SLAs of lineal.yml."""

import re
from datetime import time

from msgspec import Struct

from lineal.model.errors import LinealError
from lineal.model.zones import zone_named
from lineal.sources.spans import span_seconds

# Ends the key of the definition that holds a file's SLAs.
SLAS_KEY = "#slas"
KINDS = ("max_duration", "finish_by", "freshness")
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_GROUPS = {"weekdays": "mon-fri", "weekends": "sat-sun", "daily": "mon-sun"}
_CLOCK = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")


class Sla(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    job: str = ""
    dataset: str = ""
    max_duration: str | float = ""
    finish_by: str | float = ""
    timezone: str = ""
    days: tuple[str, ...] | str = ()
    freshness: str | float = ""

    def __post_init__(self) -> None:
        if bool(self.job) == bool(self.dataset):
            raise ValueError("An SLA needs either `job` or `dataset`")
        if not self.kinds:
            raise ValueError("An SLA needs `max_duration`, `finish_by` or `freshness`")
        if "freshness" in self.kinds and self.job:
            raise ValueError("`freshness` is for a `dataset`")
        if "max_duration" in self.kinds and self.dataset:
            raise ValueError("`max_duration` is for a `job`")
        if (self.timezone or self.days) and "finish_by" not in self.kinds:
            raise ValueError("`timezone` and `days` go with `finish_by`")
        for kind in self.kinds:
            (clock_of if kind == "finish_by" else length_of)(getattr(self, kind))
        days_of(self.days)
        try:
            zone_named(self.timezone)
        except LinealError:
            message = f"Expected a time zone such as Europe/Berlin, got {self.timezone!r}"
            raise ValueError(message) from None

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in KINDS if getattr(self, kind) != ""]


def length_of(given: str | float) -> float:
    """In seconds."""
    if (seconds := span_seconds(str(given))) is None:
        raise ValueError(f"Expected a length of time such as 90s, 45m, 1h 30m or 2d, got {given!r}")
    return seconds


def clock_of(given: str | float) -> time:
    if not (match := _CLOCK.fullmatch(str(given).strip())):
        raise ValueError(f"Expected a time of day such as 06:30 or 18:00, got {given!r}")
    return time(int(match[1]), int(match[2]), int(match[3] or 0))


def days_of(given: tuple[str, ...] | str) -> list[int]:
    """Monday is 0. With none given it is all of them."""
    found: set[int] = set()
    for part in ((given if isinstance(given, str) else ",".join(given)) or "daily").split(","):
        first, dash, last = _GROUPS.get(word := part.strip().lower(), word).partition("-")
        start, end = _day(first), _day(last if dash else first)
        found.update((start + step) % 7 for step in range((end - start) % 7 + 1))
    return sorted(found)


def _day(word: str) -> int:
    for number, name in enumerate(DAYS):
        if len(word.strip()) >= 3 and name.startswith(word.strip()):
            return number
    raise ValueError(f"Expected days such as mon-fri or [mon, thu], got {word!r}")
