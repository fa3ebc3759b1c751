"""Puts the rows of a catalog's bulk queries back with the objects that they describe."""

from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import Any, TypeVar

from lineal.sources.databases.objects import ForeignKey, Grant
from lineal.sources.history.records import Row

_Row = TypeVar("_Row", bound=Row)


def grouped(rows: Iterable[_Row], by: str) -> defaultdict[Any, list[_Row]]:
    """`by` lists the key's columns. A key with no rows has an empty list."""
    key = itemgetter(*by.split())
    groups: defaultdict[Any, list[_Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def values(rows: Iterable[Row], column: str) -> tuple[Any, ...]:
    return tuple(row[column] for row in rows)


def first(rows: Iterable[Row], column: str) -> str:
    return next((row[column] for row in rows if row.get(column)), "")


def foreign_keys(rows: Iterable[Row], database: str = "") -> tuple[ForeignKey, ...]:
    """From one table's rows, each key's in the order of its columns. Other keys are passed over."""
    keys = grouped(
        (row for row in rows if row.get("referenced_name")),
        "constraint_name referenced_schema referenced_name",
    )
    return tuple(
        ForeignKey(
            values(own, "column_name"),
            tuple(filter(None, (first(own, "referenced_catalog") or database, *table))),
            tuple(filter(None, values(own, "referenced_column"))),
        )
        for (_, *table), own in sorted(keys.items())
    )


def grants_of(rows: Iterable[Row]) -> tuple[Grant, ...]:
    """From rows of `grantee`, `privilege` and perhaps `column_name` and a Grant's other fields."""

    def columns(own: Iterable[Row]) -> tuple[str, ...]:
        names = {row.get("column_name") or "" for row in own}
        return () if "" in names else tuple(sorted(names))

    full = ({"grantor": "", "grantable": False, "pattern": "", **row} for row in rows)
    grants = sorted(grouped(full, "grantee privilege grantor grantable pattern").items())
    return tuple(Grant(who, what, columns(own), *rest) for (who, what, *rest), own in grants)


def members(rows: Iterable[Row]) -> dict[str, tuple[str, ...]]:
    roles = sorted(grouped(rows, "role_name").items())
    return {role: tuple(sorted(set(values(own, "member_name")))) for role, own in roles}
