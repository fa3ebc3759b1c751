"""The fields of a struct, from the fields that built it or from a column's declared type."""

import re

from lineal.sql.flow import OPAQUE, Field, Leaf, Path, step_key

_WRAPPER = re.compile(r"\s*(?:array|nullable)\s*[<(](.*)[>)]\s*|(.*)\[\d*\]\s*", re.I | re.S)
_STRUCT = re.compile(r"\s*(?:struct|row|tuple|record|nested)\s*[<(](.*)[>)]\s*", re.I | re.S)
_MEMBER = re.compile(r'\s*(?:"([^"]+)"|`([^`]+)`|(\w+))\s*:?(.*)', re.S)
_MAX_HOPS = 10_000


def member_names(field: Field, path: Path = ()) -> list[str] | None:
    """In order; an array stands for its element. None where they are not known."""
    for _ in range(_MAX_HOPS):
        if isinstance(field, Leaf):
            return _declared_members(field.type, path)
        if field.members is not None:
            if not path:
                return [member.name for member in field.members.values()]
            if step_key(path[0]) not in field.members:
                return None
            field, path = field.members[step_key(path[0])], path[1:]
            continue
        link = next((link for link in field.inputs if not link[1] & OPAQUE), None)
        if link is None:
            return None
        field, path = link[0], (*link[3], *path)
    return None


def _declared_members(type_text: str, path: Path) -> list[str] | None:
    members = _members(type_text)
    for step in path:
        members = _members(next((t for n, t in members if n.lower() == step_key(step)), ""))
    return [name for name, _ in members] or None


def _members(type_text: str) -> list[tuple[str, str]]:
    while wrapper := _WRAPPER.fullmatch(type_text):
        type_text = wrapper[1] or wrapper[2] or ""
    struct = _STRUCT.fullmatch(type_text)
    if not struct:
        return []
    pieces, depth = [""], 0
    for char in struct[1]:
        depth += (char in "<(") - (char in ">)")
        if char == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += char
    matches = filter(None, map(_MEMBER.fullmatch, pieces))
    return [(match[1] or match[2] or match[3], match[4]) for match in matches]
