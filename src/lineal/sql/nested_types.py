"""The fields of a struct, from the fields that built it or from a column's declared type."""

import re
from collections.abc import Container

from lineal.sql.flow import OPAQUE, SAME, Field, Gap, Leaf, Link, Path, same_subtype, step_key

_WRAPPER = re.compile(r"\s*(?:array|nullable)\s*[<(](.*)[>)]\s*|(.*)\[\d*\]\s*", re.I | re.S)
_STRUCT = re.compile(r"\s*(?:struct|row|tuple|record|nested)\s*[<(](.*)[>)]\s*", re.I | re.S)
_MEMBER = re.compile(r'\s*(?:"([^"]+)"|`([^`]+)`|(\w+))\s*:?(.*)', re.S)
_MAP = re.compile(r"\s*map\b", re.I)
_WIDE = re.compile(r"bigint|int8|numeric|decimal|double|float", re.I)
_MAX_HOPS = 10_000


def member_names(field: Field) -> list[str] | None:
    """In order; an array stands for its element. None where they are not known."""
    origin, _ = _origin(field)
    if origin.members is None:
        return [name for name, _ in _members(declared_type(field))] or None
    if any(isinstance(source, Gap) for source, *_ in origin.inputs):
        return None
    return [member.name for member in origin.members.values()]


def declared_type(field: Field) -> str:
    """Of the column or struct field that this one is shaped like."""
    origin, path = _origin(field)
    type_text = origin.type if isinstance(origin, Leaf) else ""
    for step in path:
        type_text = next((t for n, t in _members(type_text) if n.lower() == step_key(step)), "")
    return type_text


def may_be_wider(field: Field, other: Field, widened: Container[Field]) -> bool:
    """Whether a column may have a wider type than another: it is cast to one, or declared so."""
    if _WIDE.match(declared_type(other)):
        return False
    queue, seen = [field], {field}
    for each in queue:
        if each in widened or (isinstance(each, Leaf) and _WIDE.match(each.type)):
            return True
        fresh = {source for source, role, _, _ in each.inputs if same_subtype(role, SAME)} - seen
        seen |= fresh
        queue += fresh
    return False


def as_fields(field: Field, path: Path) -> Path:
    """`s['a']` is a key of a map or a document, but a field of what is declared a struct."""
    type_text = declared_type(field)
    for index, step in enumerate(path):
        members = {name.lower(): kind for name, kind in _members(type_text)}
        if step_key(step) not in members:
            return (*map(step_key, path[:index]), *path[index:])
        type_text = members[step_key(step)]
    return tuple(map(step_key, path))


def is_map(field: Field) -> bool:
    return bool(_MAP.match(declared_type(field)))


def is_array(field: Field) -> bool:
    return bool(_WRAPPER.fullmatch(declared_type(field)))


def schema_names(schema: str) -> list[str]:
    """The names in `a INT, b STRING`, or in a struct type."""
    return [name for name, _ in _members(schema) or _members(f"struct<{schema}>")]


def _origin(field: Field) -> tuple[Field, Path]:
    """The column or constructor that gives a field its shape, and the path into it."""
    path: Path = ()
    for _ in range(_MAX_HOPS):
        if field.members is None:
            link = next((link for link in field.inputs if _lends_shape(link)), None)
            if link is None:
                return field, path
            field, path = link[0], (*link[3], *path)
        elif not path:
            return field, path
        elif step_key(path[0]) in field.members:
            field, path = field.members[step_key(path[0])], path[1:]
        else:
            break
    return Field(), ()


def _lends_shape(link: Link) -> bool:
    """A NULL in the first branch of a UNION says nothing of the shape."""
    source, role, _, _ = link
    return not role & OPAQUE and (isinstance(source, Leaf) or bool(source.inputs))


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
