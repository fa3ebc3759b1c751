"""Parses a LOAD or SELECT statement with its prefixes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.sources.bi.qlik.tokens import NAMES, Cursor, ScriptError, tokens_of, unquoted
from lineal.sources.bi.qlik.unknowns import MARK

SIDES = ("left", "right", "inner", "outer")
_PLAIN = (*SIDES, "mapping", "noconcatenate", "generic", "semantic", "add", "replace", "only")
_PLAIN_TOO = ("info", "bundle", "image_size", "buffer", "first", "sample", "merge")
_WITH_NAMES = ("join", "keep", "concatenate", "crosstable", "intervalmatch")
_HIERARCHIES = ("hierarchy", "hierarchybelongsto")
_PREFIXES = (*_PLAIN, *_PLAIN_TOO, *_WITH_NAMES, *_HIERARCHIES)
_VERBS = ("load", "sql", "select")
_SOURCES = ("from", "resident", "inline", "autogenerate", "from_field", "extension")
_CLAUSES = ("where", "while", "group", "order")


class Item(NamedTuple):
    """`offset` counts the lines before it in its statement."""

    name: str
    formula: str
    offset: int


@dataclass
class Load:
    """`origin` is the keyword of its source, `sql`, or empty if it reads the statement below."""

    label: str = ""
    prefixes: dict[str, list[str]] = field(default_factory=dict)
    has_star: bool = False
    items: list[Item] = field(default_factory=list)
    origin: str = ""
    source: str = ""
    options: dict[str, str] = field(default_factory=dict)
    clauses: list[tuple[str, str]] = field(default_factory=list)
    file: str = ""
    line: int = 0


def is_load(cursor: Cursor) -> bool:
    first = cursor.peek()
    if MARK.fullmatch(first.text):
        return any(token.key in _VERBS for token in cursor.tokens)
    return first.key in (*_VERBS, *_PREFIXES) or cursor.peek(1).key == ":"


def parsed_load(cursor: Cursor) -> Load:
    load = Load()
    while cursor.peek().key not in _VERBS:
        _prefix(cursor, load)
    if not cursor.take("load"):
        cursor.take("sql")
        load.origin, load.source = "sql", cursor.text[cursor.peek().start :]
        return load
    cursor.take("distinct")
    while not cursor.is_done and not _ends_items(cursor):
        _item(cursor, load)
    _source(cursor, load)
    while keyword := cursor.take(*_CLAUSES):
        cursor.take("by")
        load.clauses += [(keyword, part) for part in cursor.parts(*_CLAUSES)]
    return load


def _prefix(cursor: Cursor, load: Load) -> None:
    token = cursor.next()
    if token.kind in NAMES and cursor.take(":"):
        load.label = token.text
    elif token.key in _PREFIXES:
        load.prefixes[token.key] = [unquoted(each) for each in cursor.arguments()]
        if token.key in ("first", "sample") and not load.prefixes[token.key]:
            cursor.next()
        if token.key == "merge" and cursor.take("on"):
            cursor.names()
    elif not MARK.fullmatch(token.text):
        raise ScriptError("LOAD or SELECT is missing")


def _ends_items(cursor: Cursor) -> bool:
    """A field may be called `From` or `Order`."""
    key, after = cursor.peek().key, cursor.peek(1)
    if key in ("group", "order"):
        return after.key == "by"
    is_field = after.key in (",", "as", "from", "resident") or after.kind == "end"
    return key in (*_SOURCES, *_CLAUSES) and not is_field


def _item(cursor: Cursor, load: Load) -> None:
    first, depth = cursor.at, 0
    while not cursor.is_done:
        if depth <= 0 and (cursor.peek().key in (",", "as") or _ends_items(cursor)):
            break
        key = cursor.next().key
        depth += (key == "(") - (key == ")")
    formula = cursor.since(first)
    name = cursor.name() if cursor.take("as") else unquoted(formula)
    if formula == "*":
        load.has_star = True
    elif formula:
        load.items.append(
            Item(name, formula, cursor.text.count("\n", 0, cursor.tokens[first].start))
        )
    if not (cursor.is_done or _ends_items(cursor) or MARK.fullmatch(cursor.peek().text)):
        cursor.expect(",")


def _source(cursor: Cursor, load: Load) -> None:
    load.origin = cursor.take(*_SOURCES)
    if load.origin == "from":
        load.source = path_at(cursor)
    elif load.origin == "inline":
        load.source = cursor.next().text
    elif load.origin == "resident":
        load.source = cursor.name()
    elif load.origin == "from_field":
        load.source = unquoted("".join(cursor.arguments()[:1]))
    else:
        cursor.until(*_CLAUSES)
    for option in cursor.arguments():
        words = list(tokens_of(option))
        if len(words) > 2 and words[1].key == "is":
            load.options[words[0].key] = unquoted(option[words[2].start :])
        else:
            load.options[" ".join(word.key for word in words)] = ""
    cursor.until(*_CLAUSES)


def path_at(cursor: Cursor) -> str:
    first = cursor.at
    if cursor.peek().kind in ("quoted", "string"):
        return cursor.next().text.strip().removeprefix("[").removesuffix("]")
    cursor.until("(", *_CLAUSES)
    path = cursor.since(first)
    # Unquoted, a URL runs into the format after it.
    return path.partition("(")[0] if path.endswith(")") else path
