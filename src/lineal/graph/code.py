"""The SQL behind an edge, as its author wrote it."""

from dataclasses import dataclass
from typing import Any

from lineal.model.errors import NameLookupError
from lineal.sql.redaction import redacted
from lineal.store.snapshot import Snapshot

LINES_AROUND = 150
_LONGEST_LINE = 4_000


@dataclass(slots=True)
class Code:
    """Secrets are masked. `text` begins at `first_line`, and is null where there is no SQL."""

    text: str | None
    first_line: int


def code(snapshot: Snapshot, origin: str, *, file: str = "", line: int = 1) -> Code:
    """The SQL around a line, given an edge's `origin`, `file` and `line`."""
    cuts = (index for index in range(len(origin)) if origin.startswith(": ", index))
    found = (d for cut in cuts for d in snapshot.definitions(origin[:cut], origin[cut + 2 :]))
    if (definition := next(found, None)) is None:
        raise NameLookupError(f"No origin is named {origin}.", "Give the `origin` of an edge.")
    text, first = _text_of(definition.content, file)
    if not text:
        return Code(None, 1)
    lines = redacted(text).split("\n")
    start = min(max(line - first - LINES_AROUND, 0), len(lines) - 1)
    shown = (each[:_LONGEST_LINE] for each in lines[start : start + 2 * LINES_AROUND + 1])
    return Code("\n".join(shown), first + start)


def _text_of(content: dict[str, Any], file: str) -> tuple[str | None, int]:
    if "texts" in content:
        own = (sql for name, sql in content["texts"] if f"/{file}".endswith(f"/{name}"))
        return next(own, None), 1
    if "object" in content:
        return content["object"].get("sql"), 1
    if shape := content.get("shape"):
        return None if file.endswith(", earlier") else shape["text"], 1
    if isinstance(model := content.get("code"), dict):
        return model.get("template") or model.get("compiled"), model.get("first_line", 1)
    return "\n".join(content.get("job", {}).get("sql", ())), 1
