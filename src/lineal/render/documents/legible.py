"""Characters that would steer a terminal, or hide or reorder text, are written out instead."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from lineal.render.documents.parts import Document

_STEERING = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)


def legible(document: Document) -> Document:
    """Of the control characters, only line feeds remain."""
    result: Document = _legible(document)
    return result


def _legible(part: Any) -> Any:
    if isinstance(part, str):
        lines = part.replace("\r\n", "\n").expandtabs(4)
        return _STEERING.sub(lambda found: f"<U+{ord(found[0]):04X}>", lines)
    if isinstance(part, list | tuple):
        return [_legible(each) for each in part]
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{f.name: _legible(getattr(part, f.name)) for f in fields(part)})
    return part
