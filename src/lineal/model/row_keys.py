"""A row's key as a salted digest, the same whatever type a system gives its values."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import blake2b

DIGEST_SIZE = 8
# A leading zero makes it a code, and not a number.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[+-][0-9]{2,3})?")
_UUID = re.compile(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*")


def key_digest(salt: str, values: Iterable[object]) -> bytes:
    text = "\0".join(map(canonical, values)).encode(errors="replace")
    return blake2b(text, digest_size=DIGEST_SIZE, key=salt.encode()).digest()


def canonical(value: object) -> str:
    if isinstance(value, str):
        return _of_text(value.strip())
    if isinstance(value, float | Decimal):
        return _without_zeros(f"{Decimal(str(value)):f}")
    if isinstance(value, datetime):
        plain = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        return plain.isoformat().removesuffix("T00:00:00")
    return value.hex() if isinstance(value, bytes) else str(value).lower()


def _of_text(text: str) -> str:
    if text.isdigit():
        return text
    if _NUMBER.fullmatch(text):
        return canonical(Decimal(text))
    if _TIME.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return canonical(datetime.fromisoformat(text))
    return text.lower() if _UUID.fullmatch(text) else text


def _without_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number
