"""Which part of compiled SQL each piece of a template's Jinja gave, where that is certain."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

# The strings of a config can hold tags, as a hook does.
_CONFIG = r"""\{\{-?\s*config\s*\((?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^"'])*?\}\}"""
_TAG = re.compile(r"\{#.*?#\}|" + _CONFIG + r"|\{\{.*?\}\}|\{%[-+]?\s*(\w+).*?%\}", re.DOTALL)
_BLOCKS = ("if", "for", "macro", "call", "filter", "raw", "with")
_SILENT = re.compile(r"\{#|\{\{-?\s*config\s*\(|\{%[-+]?\s*(?:set|do|macro)\b")
_ASSIGNED = re.compile(r"\{%[-+]?\s*(?:set|do|macro)\s+(\w+)")
_INLINED = re.compile(
    r"\bwith\s+(?:__dbt__cte__\w+ as \(select 1\),\s*)*__dbt__cte__\w+ as \(select 1\)(,)?",
    re.IGNORECASE,
)


class Piece(NamedTuple):
    """An outermost tag or block."""

    start: int
    end: int
    text: str


def jinja_of(text: str) -> str:
    return " ".join(tag[0] for tag in _TAG.finditer(text) if not tag[0].startswith("{#"))


def jinja_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", jinja_of(text)))


def pieces(template: str) -> Iterator[Piece]:
    depth = start = 0
    for tag in _TAG.finditer(template):
        start, word = start if depth else tag.start(), tag[1] or ""
        depth += word in _BLOCKS or (word == "set" and "=" not in tag[0])
        depth -= word.startswith("end")
        if not depth:
            yield Piece(start, tag.end(), template[start : tag.end()])


def assignments(template: str) -> dict[str, list[str]]:
    """For each name that the template sets, the pieces that do."""
    found: dict[str, list[str]] = {}
    for piece in pieces(template):
        for name in _ASSIGNED.findall(piece.text):
            found.setdefault(name, []).append(piece.text)
    return found


def outputs(template: str, compiled: str) -> list[tuple[str, str]] | None:
    """Stretches of Jinja with their SQL. None if the template cannot have given this SQL.

    The plain text between them is placed as early and as late as it can be. Where that makes a
    difference, it is no border.
    """
    compiled = _INLINED.sub(lambda match: match[0][:4] if match[1] else "", compiled)
    places = [match.start() for match in re.finditer(r"\S", compiled)]
    plain, speaking = _split(template)
    text = "".join(compiled.split())
    early, late = _place(plain, text), _place([each[::-1] for each in plain[::-1]], text[::-1])
    if early is None or late is None:
        return None
    found, first = [], 0
    for index, piece in enumerate(speaking, 1):
        is_fixed = early[index] + len(plain[index]) == len(text) - late[-1 - index]
        if is_fixed and (plain[index] or index == len(speaking)):
            start, end = early[first] + len(plain[first]), early[index]
            sql = compiled[places[start] : places[end - 1] + 1] if end > start else ""
            has_comment = "--" in sql.rpartition("\n")[2]
            found.append((template[speaking[first].start : piece.end], sql + "\n" * has_comment))
            first = index
    return found


def _split(template: str) -> tuple[list[str], list[Piece]]:
    """Plain text without its white space, around the pieces that can give any SQL."""
    plain, speaking, position = [""], [], 0
    for piece in pieces(template):
        plain[-1] += "".join(template[position : piece.start].split())
        position = piece.end
        if not _SILENT.match(piece.text):
            plain.append("")
            speaking.append(piece)
    plain[-1] += "".join(template[position:].split())
    return plain, speaking


def _place(plain: list[str], text: str) -> list[int] | None:
    starts, position = [], 0
    for index, each in enumerate(plain):
        is_last = index == len(plain) - 1
        start = text.rfind(each, position) if is_last else text.find(each, position)
        position = start + len(each)
        if start < 0 or (index == 0 and start) or (is_last and position != len(text)):
            return None
        starts.append(start)
    return starts


def filled(template: str, known: Mapping[str, str]) -> str:
    """With SQL in the place of the stretches that are known."""
    parts, position = [], 0
    for piece in pieces(template) if known else ():
        fitting = (each for each in known if template.startswith(each, piece.start))
        if piece.start >= position and (stretch := max(fitting, key=len, default="")):
            sql = known[stretch] if piece.text.startswith("{{") else f" {known[stretch]} "
            parts += [template[position : piece.start], f"{{% raw %}}{sql}{{% endraw %}}"]
            position = piece.start + len(stretch)
    return "".join(parts) + template[position:]
