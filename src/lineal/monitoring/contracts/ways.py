"""Tells how a text file writes decimals and dates, by the values that allow only one way."""

from collections.abc import Mapping
from typing import NamedTuple

from lineal.model.contracts import MOMENTS, NUMBERS, Kind
from lineal.monitoring.contracts.spellings import MARKS, ORDERS, thoroughly
from lineal.monitoring.contracts.tables import Table, Typing


class Ways(NamedTuple):
    """One, or both if the file does not tell. Then `example` is a value that shows it."""

    possible: tuple[str, ...]
    example: str = ""


def ways_of(table: Table, kinds: Mapping[str, Kind]) -> dict[str, Ways]:
    """A column that does not tell goes with the others of its sort, if those agree."""
    choices = {name: MARKS if k in NUMBERS else ORDERS for name, k in kinds.items()}
    names = [name for name, kind in kinds.items() if kind in (*NUMBERS, *MOMENTS)]
    survey = _survey(table, {name: kinds[name] for name in names}) if names else {}
    told = {name: choices[name][lead < 0] for name, (lead, _) in survey.items() if lead}
    found = {name: Ways(("",)) for name in kinds}
    for name, (_, example) in survey.items():
        usual = tuple(way for way in choices[name] if way in told.values())
        is_plain = kinds[name] in NUMBERS and table.delimiter == ","
        if name in told or example is None:
            found[name] = Ways((told.get(name, choices[name][0]),))
        elif is_plain and len(usual) != 1 and (kinds[name] is Kind.INTEGER or "," not in example):
            found[name] = Ways(MARKS[:1])
        else:
            found[name] = Ways(usual or choices[name], example)
    return found


def _survey(table: Table, kinds: Mapping[str, Kind]) -> dict[str, tuple[int, str | None]]:
    """How many more values the first way reads than the second, and one that they read apart."""
    read, asked = [], []
    for n, (name, kind) in enumerate(kinds.items()):
        text = table.columns[name][0]
        text = f"({text} ->> '$')" if table.typing is Typing.JSON else text
        wide, ways = (Kind.NUMBER, MARKS) if kind in NUMBERS else (Kind.TIMESTAMP, ORDERS)
        is_open = rf"regexp_matches({text}, '{'[.,]' if kind in NUMBERS else '^ *[0-9]{1,2}[-/]'}')"
        one, other = (f"CASE WHEN {is_open} THEN {thoroughly(text, wide, w)} END" for w in ways)
        read.append(f"{text} AS t{n}, {one} AS a{n}, {other} AS b{n}")
        asked.append(f"count(a{n}) - count(b{n}) AS l{n}, min(t{n}) FILTER (a{n} <> b{n}) AS e{n}")
    inner = f"SELECT {', '.join(read)} FROM {table.relation}"
    [row] = table.rows(f"SELECT {', '.join(asked)} FROM ({inner})")
    return {name: (row[f"l{n}"], row[f"e{n}"]) for n, name in enumerate(kinds)}
