"""Reads the names of tables and columns in a statement."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lineal.sql.cursor import Cursor, Part
from lineal.sql.naming import dotted
from lineal.sql.query.context import Context
from lineal.sql.query.spelling import spelt_name


class Name(NamedTuple):
    """A column as a statement names it."""

    key: str
    text: str
    at: int = -1


def table_name(ctx: Context, cursor: Cursor) -> list[Part]:
    if cursor.word in ("IDENTIFIER", "TABLE") and cursor.peek() == "(":
        cursor.skip()
        return spelt_name(ctx, ctx.session.parser.expression(cursor.group()))
    return ctx.session.naming.split(cursor.name())


def report_unknown(ctx: Context, parts: Sequence[Part], at: int) -> None:
    ctx.unknown_name(dotted(parts), at)


def column_name(ctx: Context, cursor: Cursor) -> Name:
    """The last part of a name that may be qualified."""
    at = cursor.at
    part = cursor.name()[-1]
    return Name(ctx.fold(*part), part.text, at)


def column_names(ctx: Context, cursor: Cursor) -> list[Name]:
    return [column_name(ctx, item) for item in cursor.items()]
