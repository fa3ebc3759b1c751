"""Turns calls into inline nodes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Node, Pass
from lineal.sources.bi.power_query.evidence import evidence_of
from lineal.sources.bi.power_query.syntax import Expression
from lineal.sources.bi.power_query.values import (
    NULL,
    Catalog,
    Content,
    Function,
    Row,
    Rows,
    Scalar,
    Value,
    blend,
    used_as,
)

_FILE_DETAILS = ("Name", "Extension", "Date accessed", "Date modified", "Date created")
_LISTINGS = {
    "folder": ("Content", *_FILE_DETAILS, "Attributes", "Folder Path"),
    "parts": ("Data", "Name", "Item", "Kind", "Hidden", "Id", "Caption", "Source", "ClassName"),
}


@dataclass
class Steps:
    """The nodes so far, and where the evaluation is. `tables` and `ranges` are the workbook's."""

    file: str
    tables: Mapping[str, Rows]
    ranges: Callable[[str], str | None]
    nodes: dict[str, Node] = field(default_factory=dict)
    query: str = ""
    step: str = ""


class Call:
    def __init__(
        self, steps: Steps, syntax: Expression | None, name: str, arguments: Sequence[Value] = ()
    ) -> None:
        self.steps, self.name, self.arguments = steps, name, arguments
        self._syntax = syntax

    def __getitem__(self, index: int) -> Value:
        return self.arguments[index] if index < len(self.arguments) else NULL

    @cached_property
    def evidence(self) -> str:
        return evidence_of(self._syntax) if self._syntax else self.name

    def flaw(self, what: str, *given: Value, code: Code = Code.UNSUPPORTED) -> Flaw:
        """The cause that `given` carries says more than `what` does."""
        query, step = self.steps.query, self.steps.step
        place = f"The step {step} of {query}" if step else f"The query {query}"
        if cause := blend(given).cause:
            return Flaw(cause.code, f"{place} {what}: {cause.message}.", cause.hint)
        return Flaw(code, f"{place} {what}.", LINK_HINT)

    def node(self, **parts: Any) -> str:
        steps = self.steps
        key = f"step:{steps.query}:{len(steps.nodes)}"
        name = (steps.query, steps.step) if steps.step else (steps.query,)
        steps.nodes[key] = Node(key, name, inline=True, file=steps.file, **parts)
        return key

    def opaque(self, what: str, *given: Value) -> Rows:
        """Keeps which tables are read."""
        reads = tuple(dict.fromkeys(each.source for each in blend(given).inputs))
        source = self.node(reads=reads, flaws=(self.flaw(what, *given),))
        return Rows(source, cause=blend(given).cause)

    def table(self, value: Value | None = None) -> Rows:
        value = value or self[0]
        match value:
            case Rows():
                return value
            case Row(table):
                return table
            case Content(file, True, _) | Catalog("feed", file=file):
                return Rows(file)
            case Catalog("folder" | "parts" as kind, file=file):
                names = _LISTINGS[kind]
                held = Content(file) if kind == "folder" else Rows(file, raw=file)
                details = dict.fromkeys(names, Scalar(inputs=(Input(file),)))
                return self.made(details | {names[0]: held})
        return self.opaque("reads a table that is not known", value)

    def applied(self, function: Value, *arguments: Value) -> Value:
        if isinstance(function, Function):
            return function.run(arguments)
        return blend([function, *arguments])

    def picks(self, table: Rows, names: Iterable[str], subtype: Subtype) -> tuple[Input, ...]:
        return self.deciding((Input(table.source, name) for name in names), subtype)

    def deciding(self, inputs: Iterable[Input], subtype: Subtype) -> tuple[Input, ...]:
        used = used_as(inputs, subtype)
        return tuple(Input(i.source, i.field, subtype, expression=self.evidence) for i in used)

    def made(
        self,
        columns: Mapping[str, Value],
        base: Rows | None = None,
        without: Collection[str] = (),
        **parts: Any,
    ) -> Rows:
        """A table of these columns, and of those that it keeps of `base`."""
        nested = {n: v for n, v in columns.items() if not isinstance(v, Scalar | Function)}
        plain = {name: blend([value], Subtype.IDENTITY) for name, value in columns.items()}
        fields = tuple(
            Field(name, value.inputs, self.evidence, unresolved=value.is_lost)
            for name, value in plain.items()
        )
        unclear = [name for name, value in plain.items() if value.is_lost and name not in nested]
        if unclear and not parts.get("flaws"):
            what = f"makes {unclear[0]} in a way that is not followed"
            parts["flaws"] = (self.flaw(what, plain[unclear[0]]),)
        if base is None:
            return Rows(self.node(fields=fields, **parts), list(columns), True, nested)
        passes = (Pass(base.source, tuple(without)), *parts.pop("passes", ()))
        names = dict.fromkeys([*(n for n in base.columns if n not in without), *columns])
        kept = {n: v for n, v in base.nested.items() if n not in without and n not in columns}
        source = self.node(fields=fields, passes=passes, **parts)
        return replace(base, source=source, columns=list(names), nested=kept | nested)


def cell(table: Rows, name: str) -> Value:
    return table.nested.get(name) or Scalar(inputs=(Input(table.source, name),), cause=table.cause)
