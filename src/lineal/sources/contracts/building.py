"""Collects one contract's columns and rules, and refuses those that make no sense."""

import re
from datetime import UTC, date, datetime, time
from typing import Any

from msgspec import structs

from lineal.model.contracts import (
    BOUNDS,
    MOMENTS,
    NUMBERS,
    Contract,
    Kind,
    Promised,
    Rule,
    folded,
    kind_of_type,
)
from lineal.sources.contracts.nodes import Node, closest
from lineal.sources.spans import span_seconds

KINDS = [kind.value for kind in Kind if kind]
# What RE2 knows and Python does not: Unicode classes, `\z` and a group's name.
_NOT_PYTHON = re.compile(r"\\(?=[pPz])|(?<=\()\?<\w+>")


def kind_named(node: Node) -> Kind:
    if kind := kind_of_type(node.text()):
        return kind
    raise node.error(f"unknown type `{node.text()}`", closest(node.text(), KINDS))


def seconds_in(node: Node, text: str) -> float:
    if (seconds := span_seconds(text)) is None:
        raise node.error(f"`{text}` is no length of time", "Write it as 30m, 24h or 7d.")
    return seconds


def _value(node: Node, kind: Kind) -> str:
    """In one spelling for its kind."""
    text = node.text()
    if kind in NUMBERS:
        return f"{node.number():f}"
    if kind is Kind.BOOLEAN:
        return str(node.truth()).lower()
    try:
        if kind is Kind.TIME:
            return time.fromisoformat(text).replace(tzinfo=None).isoformat()
        if kind in MOMENTS and len(text) <= len("2026-01-31"):
            return date.fromisoformat(text).isoformat()
        if kind in MOMENTS:
            moment = datetime.fromisoformat(text)
            return str(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
    except (ValueError, OverflowError):
        hint = "Write it as 2026-01-31, 2026-01-31T09:30:00 or 09:30:00."
        raise node.error(f"`{text}` is no {kind}", hint) from None
    return text


class Builder:
    def __init__(self, name: str, dataset: str, node: Node) -> None:
        self._empty = Contract(name, dataset, file=node.file, line=node.line)
        self.columns: dict[str, Promised] = {}
        self.rules: list[Rule] = []

    def contract(self, closed: bool = False, alias: str = "") -> Contract:
        rules = {structs.replace(rule, line=0): rule for rule in self.rules}
        columns = tuple(self.columns.values())
        return structs.replace(
            self._empty, columns=columns, rules=tuple(rules.values()), closed=closed, alias=alias
        )

    def column(self, node: Node, name: str, kind: Kind, date_format: str = "") -> None:
        if folded(name) in self.columns:
            raise node.error(f"the column `{name}` is listed twice", "Keep one of them.")
        order = {"d": "dmy", "m": "mdy"}.get(date_format.lstrip("%-").lower()[:1], "")
        self.columns[folded(name)] = Promised(name, kind, order, node.line)

    def named(self, node: Node, name: str = "") -> str:
        name = name or node.text()
        if folded(name) not in self.columns:
            listed = [each.name for each in self.columns.values()]
            hint = closest(name, listed) if listed else "List it among the columns."
            raise node.error(f"the contract has no column `{name}`", hint)
        return self.columns[folded(name)].name

    def add(
        self, name: str, node: Node, *columns: str, values: tuple[Any, ...] = (), **more: Any
    ) -> None:
        self.rules.append(Rule(name, columns, values, line=node.line, **more))

    def skip(self, name: str, node: Node, reason: str, *columns: str) -> None:
        self.add(name, node, *columns, skip=reason)

    def key(self, node: Node, *columns: str) -> None:
        for column in columns:
            self.add("required", node, column)
        self.add("unique", node, *columns)

    def enum(self, node: Node, column: str, **more: Any) -> None:
        kind = self.columns[folded(column)].kind
        values = tuple(_value(each, kind) for each in node.items() if not each.is_null)
        if not values:
            raise node.error(f"`{node.key}` lists no values", "List those that are allowed.")
        self.add("enum", node, column, values=values, **more)

    def pattern(self, node: Node, column: str, whole: bool = False, **more: Any) -> None:
        """With `whole`, one that has no anchor of its own must match all of a value."""
        text = node.text()
        try:
            re.compile(_NOT_PYTHON.sub("", text))
        except (re.error, RecursionError, OverflowError) as error:
            raise node.error(f"`{text}` is no regular expression: {error}") from None
        is_anchored = re.search(r"^(\(\?\w+\))?\^|(?<!\\)\$$", text)
        run = f"^(?:{text})$" if whole and not is_anchored else text
        self.add("pattern", node, column, values=(text, run), **more)

    def bound(self, name: str, node: Node, column: str, **more: Any) -> None:
        is_date = re.match(r"\d{4}-\d\d-", node.text())
        kind = self._kind(column, Kind.TIMESTAMP if is_date else Kind.NUMBER)
        if kind not in (*NUMBERS, *MOMENTS, Kind.TIME):
            hint = "Give it another type, or use min_length and max_length."
            raise node.error(f"`{node.key}` does not apply to the {kind} `{column}`", hint)
        self.add(name, node, column, values=(_value(node, kind),), **more)
        own = {r.name[-3:]: r.value for r in self.rules if r.name in BOUNDS and column in r.columns}
        order: Any = float if kind in NUMBERS else str
        if len(own) == 2 and order(own["min"]) > order(own["max"]):
            raise node.error(f"the minimum of `{column}` is above its maximum")

    def measure(self, name: str, node: Node, column: str, **more: Any) -> None:
        """A length, or what a number is a multiple of."""
        if name != "multiple_of":
            self.add(name, node, column, values=(str(node.count()),), **more)
        elif node.number() <= 0 or self._kind(column, Kind.NUMBER) not in NUMBERS:
            raise node.error(f"`{node.key}` needs a number above 0, and a column of numbers")
        else:
            self.add(name, node, column, values=(f"{node.number():f}",), **more)

    def freshness(self, node: Node, column: str, span: str, **more: Any) -> None:
        if (kind := self._kind(column, Kind.TIMESTAMP)) not in MOMENTS:
            raise node.error(f"freshness needs a date or timestamp, and `{column}` is {kind}")
        self.add("freshness", node, column, values=(str(seconds_in(node, span)), span), **more)

    def _kind(self, column: str, implied: Kind) -> Kind:
        """A column without a type takes the one that its rule implies."""
        own = self.columns[folded(column)]
        self.columns[folded(column)] = structs.replace(own, kind=own.kind or implied)
        return own.kind or implied
