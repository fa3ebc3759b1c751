"""Counts, names, lists and times in words."""

from collections.abc import Sequence
from datetime import datetime


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def dotted(name: str | None, column: str | None) -> str:
    return ".".join(filter(None, (name, column)))


def some_of(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def in_utc(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
