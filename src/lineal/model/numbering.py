"""The order that numbers give to files such as 001_tables.sql and 002_views.sql."""

import re

_NUMBER = re.compile(r"[vV]?(\d+(?:[._-]\d+)*)")
_UNDOES = re.compile(r"(?:^|[._-])(?:down|undo|rollback|teardown|revert)(?:[._-]|$)", re.IGNORECASE)


def is_numbered(file: str) -> bool:
    """A file that undoes others has no place in their order."""
    parts = file.split("/")
    return any(map(_NUMBER.match, parts)) and not any(map(_UNDOES.search, parts))


def runs_before(one: str, other: str) -> bool:
    """Only where both paths have a number at the place where they part."""
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    first, second = map(_number, next((pair for pair in pairs if pair[0] != pair[1]), ("", "")))
    return bool(first) and first < second and is_numbered(one) and is_numbered(other)


def in_running_order(file: str) -> list[list[int]]:
    return [_number(part) for part in file.split("/")]


def _number(name: str) -> list[int]:
    found = _NUMBER.match(name)
    return [int(each[:30]) for each in re.findall(r"\d+", found[1])] if found else []
