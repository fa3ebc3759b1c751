"""Takes values out of JSON whose shape differs between a tool's versions and plug-ins."""

import json
from typing import Any

Record = dict[str, Any]


def text(value: object) -> str:
    return str(value) if isinstance(value, str | int) and not isinstance(value, bool) else ""


def decoded(value: object) -> object:
    """Tools keep some JSON as text inside other JSON."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return None


def record(value: object) -> Record:
    found = decoded(value)
    return found if isinstance(found, dict) else {}


def items(value: object) -> list[Any]:
    """A single value is a list of one."""
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def records(value: object) -> list[Record]:
    return [each for each in items(value) if isinstance(each, dict)]


def at(value: Any, *path: str | int) -> Any:
    """None where a step is missing."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and step < len(value) else None
    return value
