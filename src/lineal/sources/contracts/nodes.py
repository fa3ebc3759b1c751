"""YAML as it was typed, with its lines: `no`, `01` and `1.10` stay those very texts."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

import yaml

from lineal.model.truths import TRUTHS
from lineal.sources.yaml_files import Document, YamlError

_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


def closest(typed: str, known: Collection[str]) -> str:
    by_lower = {each.lower(): each for each in known}
    close = difflib.get_close_matches(typed.lower(), by_lower, n=1)
    return f"Did you mean `{by_lower[close[0]]}`?" if close else f"Use one of {', '.join(known)}."


@dataclass(frozen=True, slots=True)
class Node:
    """`key` and `line` are those of the key that it stands under."""

    node: Any
    file: str
    key: str = "the contract"
    line: int = 1

    @classmethod
    def of(cls, text: str, file: str) -> "Node":
        # For its errors and its limit on aliases.
        Document(text, file)
        return cls(yaml.compose(text, yaml.SafeLoader) or yaml.ScalarNode(_NULL, ""), file)

    @property
    def is_null(self) -> bool:
        return bool(self.node.tag == _NULL)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_map(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def error(self, reason: str, hint: str = "Correct it.") -> YamlError:
        return YamlError(self.file, self.line, reason, hint)

    def text(self) -> str:
        if self.is_list or self.is_map or self.is_null:
            raise self.error(f"`{self.key}` needs one value")
        if "\0" in self.node.value:
            raise self.error(f"`{self.key}` holds a null character")
        return str(self.node.value)

    def truth(self) -> bool:
        return TRUTHS[self.choice(TRUTHS, "Write true or false.")]

    def choice(self, known: Collection[str], hint: str = "") -> str:
        text = self.text()
        if found := [each for each in known if each.lower() == text.lower()]:
            return found[0]
        raise self.error(f"`{self.key}` cannot be `{text}`", hint or closest(text, known))

    def number(self) -> Decimal:
        try:
            if (number := Decimal(self.text())).is_finite() and abs(number.adjusted()) < 300:
                return number
        except InvalidOperation:
            pass
        raise self.error(f"`{self.key}` needs a number, not `{self.text()}`")

    def count(self) -> int:
        if (number := self.number()) < 0 or number != int(number):
            raise self.error(f"`{self.key}` needs a whole number, not `{self.text()}`")
        return int(number)

    def items(self) -> list["Node"]:
        if not self.is_list:
            raise self.error(f"`{self.key}` needs a list", "Write it as [one, other].")
        return [Node(n, self.file, self.key, n.start_mark.line + 1) for n in self.node.value]

    def each(self) -> list["Node"]:
        """A list's items, or this alone."""
        return self.items() if self.is_list else [self]

    def entries(self) -> dict[str, "Node"]:
        if not self.is_map:
            raise self.error(f"`{self.key}` needs keys with values")
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in self.node.value:
            child = Node(value, self.file, str(key.value), key.start_mark.line + 1)
            if key.tag == _MERGE:
                merged = {k: v for each in child.each()[::-1] for k, v in each.entries().items()}
            elif own.setdefault(child.key, child) is not child:
                raise child.error(f"`{child.key}` is given twice", "Keep one of them.")
        return merged | own

    def keyed(
        self, known: Collection[str], spellings: Mapping[str, str] | None = None
    ) -> dict[str, "Node"]:
        """By their usual spellings. Any other key is an error."""
        found: dict[str, Node] = {}
        for key, child in self.entries().items():
            usual = (spellings or {}).get(key, key)
            if usual not in known:
                raise child.error(f"unknown key `{key}`", closest(key, known))
            if (first := found.setdefault(usual, child)) is not child:
                raise child.error(f"`{key}` repeats `{first.key}`", "Keep one of them.")
        return found

    def needs(self, key: str, among: Mapping[str, "Node"]) -> "Node":
        if key not in among:
            raise self.error(f"`{key}` is missing", "Add it.")
        return among[key]


def items_of(keys: Mapping[str, Node], key: str) -> list[Node]:
    return keys[key].items() if key in keys and not keys[key].is_null else []


def is_on(keys: Mapping[str, Node], key: str) -> bool:
    return key in keys and keys[key].truth()
