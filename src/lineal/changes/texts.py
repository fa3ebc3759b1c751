"""What only the text of a definition shows: Jinja that was not run, Python, a seed's data."""

import re
from typing import Any

from lineal.model.datasets import Dataset
from lineal.model.facts import Definition
from lineal.sql.logic.wording import plain_words

_WRITES = r"\b(?:into|update|truncate|overwrite|insert|delete\s+from)\s+(?:table\s+)?"
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_FOLLOWED_TAG = re.compile(r"\{\{-?\s*(?:ref|source|config)\s*\(")
_INCREMENTAL = re.compile(r"\{%-?\s*if\b[^%]*is_incremental.*?endif\s*-?%\}", re.DOTALL)
_ATTRIBUTES = {"checksum": "Its data changed.", "build": "The way that dbt updates it changed."}


def dbt_code(definition: Definition | None) -> dict[str, Any]:
    """Another reader's `code` is something else, such as that of a problem."""
    return definition.content.get("code", {}) if definition and definition.reader == "dbt" else {}


def texts_of(definition: Definition | None) -> dict[str, str]:
    """By file. A dbt model's is its template."""
    content = definition.content if definition else {}
    if code := dbt_code(definition):
        return {content.get("file", ""): code.get("template") or code.get("compiled") or ""}
    sql = content.get("object", {}).get("sql")
    return {"": sql} if sql else dict(content.get("texts", ()))


def may_write(definition: Definition, table: str) -> bool:
    statement = re.compile(rf"{_WRITES}\S*{re.escape(table)}\b", re.IGNORECASE)
    return definition.reader != "dbt" and any(map(statement.search, texts_of(definition).values()))


def unseen_change(old: Definition, new: Definition, is_rendered: bool) -> str:
    """Why two versions may give other rows although their SQL means the same."""
    before, after = ("\n".join(texts_of(each).values()) for each in (old, new))
    codes = dbt_code(old), dbt_code(new)
    if any(code.get("python") for code in codes):
        return "Its Python code changed." if before.split() != after.split() else ""
    if _found(_INCREMENTAL, before) != _found(_INCREMENTAL, after):
        return "Its incremental filter changed."
    if not is_rendered and _found(_TAG, before) != _found(_TAG, after):
        return "Jinja changed that only dbt can render."
    if not is_rendered and codes[0].get("macros") != codes[1].get("macros"):
        return "A macro changed that only dbt can render."
    return ""


def changed_attribute(old: Dataset, new: Dataset) -> str:
    if old.attributes.get("hooks") != new.attributes.get("hooks"):
        return "A hook that may write changed."
    differing = (n for n in _ATTRIBUTES if old.attributes.get(n) != new.attributes.get(n))
    known = (name for name in differing if name in old.attributes and name in new.attributes)
    return _ATTRIBUTES.get(next(known, ""), "")


def _found(pattern: re.Pattern[str], text: str) -> list[tuple[str, ...]]:
    pieces = (each for each in pattern.findall(text) if not _FOLLOWED_TAG.match(each))
    return [plain_words(piece.replace('"', "'")) for piece in pieces]
