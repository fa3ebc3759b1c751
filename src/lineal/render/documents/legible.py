"""Characters that would steer a terminal, or hide or reorder text, are written out instead."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from lineal.render.documents.parts import Document

_STEERING = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff"
)


def legible(document: Document, others: str = "") -> Document:
    """Of the control characters, only line feeds remain. `others` are written out too."""
    result: Document = _written_out(document, re.compile(f"[{_STEERING}{re.escape(others)}]"))
    return result


def legible_text(text: str) -> str:
    return str(_written_out(text, re.compile(f"[{_STEERING}]")))


def _written_out(part: Any, unfit: re.Pattern[str]) -> Any:
    if isinstance(part, str):
        lines = part.replace("\r\n", "\n").expandtabs(4)
        return unfit.sub(lambda found: f"<U+{ord(found[0]):04X}>", lines)
    if isinstance(part, list | tuple):
        return [_written_out(each, unfit) for each in part]
    if is_dataclass(part) and not isinstance(part, type):
        members = {f.name: _written_out(getattr(part, f.name), unfit) for f in fields(part)}
        return replace(part, **members)
    return part
