"""Lets through one SELECT that reads nothing but the tables it names, and renames those."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from lineal.model.errors import LinealError
from lineal.sql.virtual.guard.literals import literal_of
from lineal.sql.virtual.guard.parsing import (
    MAX_BYTES,
    keywords_in,
    statement_of,
    with_plain_spaces,
    without_semicolons,
)
from lineal.sql.virtual.guard.walking import ColumnUse, Parts, TableUse, Uses, fold

_GAP = rb"(?:\s|--[^\n]*|/\*.*?\*/)*+"
_WORD = rb"""(?:"(?:[^"]|"")*+"|'(?:[^']|'')*+'|[\w$\x80-\xff]++)"""
_BEFORE_NAME = re.compile(rb"(?:%b%b:%b)?" % (_WORD, _GAP, _GAP), re.DOTALL)
_PARAMETER = re.compile(rb"\?\d*|\$\d+")
_OWN_SCHEMAS = ("main", "lineal", "lineal_graph")

_Edit = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class Checked:
    """`tables` are as written, each once. `parameters` is how many values it takes."""

    sql: str
    tables: tuple[Parts, ...]
    parameters: int
    _uses: Uses

    def renamed(self, ids: Mapping[Parts, str]) -> str:
        """The author's text, with each table as `id AS its_name`, and no semicolon."""
        if taken := self._uses.ctes & {fold(each) for each in ids.values()}:
            raise LinealError(f"A CTE cannot be called {min(taken)}.", "Give it another name.")
        text = without_semicolons(self.sql).encode()
        result = checked(_edited(text, self._edits(text, ids)))
        if set(result.tables) != {(ids[parts],) for parts in self.tables}:
            raise _unplaced()
        return result.sql

    def filled(self, values: Sequence[object]) -> str | None:
        """With literals for its parameters, if all the values have one. Check it anew."""
        text, edits = self.sql.encode(), []
        literals = {str(number): literal_of(value) for number, value in enumerate(values, 1)}
        for start, name in self._uses.parameters:
            mark = None if start is None else _PARAMETER.match(text, start)
            if not (mark and literals.get(name)):
                return None
            edits.append((mark.start(), mark.end(), f"({literals[name]})"))
        sql = _edited(text, edits)
        return sql if len(values) == self.parameters and len(sql.encode()) <= MAX_BYTES else None

    def _edits(self, text: bytes, ids: Mapping[Parts, str]) -> Iterator[_Edit]:
        for use in self._uses.tables:
            alias = "" if use.alias else f" AS {_quoted(_alias(use, text))}"
            before = _BEFORE_NAME.match(text, use.start or 0)
            start, end = _span(text, before.end() if before else 0, len(use.parts))
            left, right = (" " * text[at : at + 1].isalpha() for at in (start - 1, end))
            yield start, end, f"{left}{ids[use.parts]}{alias}{right}"
        for column in self._uses.columns:
            for length, use in _owners(column):
                yield *_span(text, column.start, length), _quoted(_alias(use, text))
                break


@lru_cache(maxsize=128)
def checked(sql: str) -> Checked:
    statement = statement_of(sql := with_plain_spaces(sql))
    uses = Uses(statement["node"])
    if any(use.start is None for use in uses.tables) and (longer := _with_from(sql)) != sql:
        return checked(longer)
    tables = tuple(dict.fromkeys(use.parts for use in uses.tables))
    return Checked(sql, tables, len(statement.get("named_param_map", ())), uses)


def _edited(text: bytes, edits: Iterable[_Edit]) -> str:
    pieces, at = [], 0
    for start, end, new in sorted(set(edits)):
        pieces += [text[at:start].decode(errors="replace"), new]
        at = end
    return "".join([*pieces, text[at:].decode(errors="replace")])


def _with_from(sql: str) -> str:
    """DuckDB gives no position for the name in `TABLE name`."""
    text = bytearray(sql.encode())
    for at, word in keywords_in(sql):
        if word == b"table":
            text[at : at + 5] = b"FROM "
    return text.decode()


def _span(text: bytes, start: int, parts: int) -> tuple[int, int]:
    name = re.compile(rb"%b(?:%b\.%b%b){%d}" % (_WORD, _GAP, _GAP, _WORD, parts - 1), re.DOTALL)
    if not (match := name.match(text, start)):
        raise _unplaced()
    return match.span()


def _alias(use: TableUse, text: bytes) -> str:
    """Its last part, unless a table of another schema beside it has the same."""
    last = use.parts[-1]
    if text[use.start or 0 :].startswith(b"'"):
        return PurePosixPath(last).name.partition(".")[0] or last
    others = (each for each in use.beside if each.parts != use.parts)
    is_shared = any(fold(each.alias or each.parts[-1]) == fold(last) for each in others)
    return ".".join(use.parts) if is_shared else last


def _owners(column: ColumnUse) -> Iterator[tuple[int, TableUse]]:
    """The tables that its first parts name together with a schema, and how many parts that is."""
    named = tuple(map(fold, column.parts))
    for use in (use for scope in column.scopes for use in scope if not use.alias):
        table = tuple(map(fold, use.parts))
        for length in range(len(named) - 1, 1, -1):
            if named[:length] in (table[-length:], *((each, *table) for each in _OWN_SCHEMAS)):
                yield length, use


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _unplaced() -> LinealError:
    hint = "Write it plainly, or in double quotes."
    return LinealError("A table's name is written in a form that Lineal cannot look up.", hint)
