"""Works out a node's fields, as they are asked for, since a source's may not all be known."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Protocol, TypeVar, cast

from msgspec import structs

from lineal.model.edges import ROW_SUBTYPES, Coverage, Subtype, Via
from lineal.model.names import DatasetKey
from lineal.model.problems import Code
from lineal.sources.bi.flows import Flow, Relation, Rows, Value, joined
from lineal.sources.bi.model import Field, Flaw, Input, Node, Pass, Source

_Answer = TypeVar("_Answer")
_PICKING = ROW_SUBTYPES | {Subtype.MENTION}
_SCHEMA_HINT = "Scan the database, or its DDL, so that each table's columns are known."
_FIELD_HINT = "Correct the field in the tool, or scan its source again."


class Context(Protocol):
    def relation(self, source: Source) -> Relation | None: ...

    def sql_of(self, node: Node) -> Relation | None: ...

    def report(self, flaw: Flaw, node: Node) -> None: ...


class Contents:
    """What is inside a node. An inline node is no more than this."""

    def __init__(self, node: Node, file: str, context: Context) -> None:
        self.node, self.file, self._context = node, node.file or file, context
        self.label = ".".join(node.name)
        self._fields = {field.name.lower(): field for field in reversed(node.fields)}
        self._fields |= {field.id.lower(): field for field in node.fields if field.id}
        self._memory: dict[object, object] = {}

    @cached_property
    def _passes(self) -> list[tuple[Pass, Relation]]:
        own = self._context.sql_of(self.node)
        found = ((each, self._context.relation(each.source)) for each in self.node.passes)
        return [*([(Pass(""), own)] if own else []), *((p, r) for p, r in found if r)]

    def _once(self, key: object, work: Callable[[], _Answer], meanwhile: _Answer) -> _Answer:
        """Steps can form a circle, which then gives `meanwhile`."""
        if key not in self._memory:
            self._memory[key] = meanwhile
            self._memory[key] = work()
        return cast("_Answer", self._memory[key])

    def field(self, name: str) -> Field | None:
        return self._fields.get(name.lower())

    def names(self) -> list[str]:
        def work() -> list[str]:
            passed = (
                each.prefix + name
                for each, relation in self._passes
                for hidden in [set(map(str.lower, each.without))]
                for name in relation.names()
                if name.lower() not in hidden
            )
            own = [field.name for field in self.node.fields]
            others = {name.lower(): name for name in passed if self.field(name) is None}
            return [*others.values(), *own]

        return self._once("names", work, [])

    def is_open(self) -> bool:
        def work() -> bool:
            is_vague = self.node.is_open or bool(self.node.reads)
            return is_vague or any(each.is_open() for _, each in self._passes)

        return self._once("open", work, False) or (bool(self.node.flaws) and not self.node.fields)

    def _owners(self, name: str) -> Iterator[tuple[bool | None, Relation, str]]:
        lower = name.lower()
        for each, relation in self._passes:
            inner = name[len(each.prefix) :]
            is_hidden = any(inner.lower() == hidden.lower() for hidden in each.without)
            if lower.startswith(each.prefix.lower()) and not is_hidden:
                yield relation.has(inner), relation, inner

    def has(self, name: str) -> bool | None:
        def work() -> bool | None:
            answers = [has for has, _, _ in self._owners(name)]
            is_vague = self.node.is_open or self.node.reads or (self.node.flaws and self.is_open())
            return True if True in answers else None if None in answers or is_vague else False

        if self.field(name):
            return True
        return self._once(("has", name.lower()), work, cast("bool | None", False))

    def value(self, name: str) -> Value:
        field = self.field(name)
        if field is not None:
            return self.value_of(field)
        if self.node.is_open:
            return Value()
        return self._once(("passed", name.lower()), lambda: self._passed(name), Value((), True))

    def value_of(self, field: Field) -> Value:
        def work() -> Value:
            parts = [self._used(each, field.formula, field.line) for each in field.inputs]
            return joined([*parts, *([self._unknown()] if field.unresolved else [])])

        return self._once(("field", id(field)), work, Value((), True))

    def _passed(self, name: str) -> Value:
        owners = [each for each in self._owners(name) if each[0] is not False]
        certain = [each for each in owners if each[0]]
        chosen = owners if self.node.appends else certain[:1] or owners
        if len(chosen) == 1 or (chosen and self.node.appends):
            found = joined(relation.value(inner) for _, relation, inner in chosen)
            return joined([found, self._unknown()]) if self.node.reads and not certain else found
        if chosen:
            labels = " or ".join(relation.label for _, relation, _ in chosen[:3])
            message = f"The field {name} of {self.label} could come from {labels}."
            self._context.report(Flaw(Code.AMBIGUOUS_COLUMN, message, _SCHEMA_HINT), self.node)
        gaps = frozenset(key for _, relation, _ in chosen for key in relation.rows().datasets)
        return joined([Value((), True, gaps), self._unknown()])

    def _unknown(self) -> Value:
        sources = filter(None, map(self._context.relation, self.node.reads))
        return Value((), True, frozenset(key for each in sources for key in each.rows().datasets))

    def _used(self, given: Input, formula: str, line: int) -> Value:
        relation = self._context.relation(given.source)
        if relation is None:
            return Value((), True)
        if not given.field:
            return Value()
        if relation.has(given.field) is False:
            message = f"{self.label} uses the field {given.field}, which {relation.label} lacks."
            flaw = Flaw(Code.UNKNOWN_COLUMN, message, _FIELD_HINT, given.line or line)
            self._context.report(flaw, self.node)
            if isinstance(relation, Contents | Defined):
                return Value((), True)
        inner = relation.value(given.field)
        place = given.expression or formula, self.file, given.line or line or self.node.line
        outer = Flow(DatasetKey("", ""), "", given.subtype, given.reveals, Via.NAME, *place)
        step = self.node.name[-1] if self.node.name else ""
        return inner._replace(flows=tuple(flow.through(outer, step) for flow in inner.flows))

    def rows(self) -> Rows:
        return self._once("rows", self._rows, Rows((), {}))

    def _rows(self) -> Rows:
        node = self.node
        inputs = [*node.rows, *(each for field in node.fields for each in field.inputs)]
        named = map(self._context.relation, dict.fromkeys(each.source for each in inputs))
        behind = [each.rows() for each in (*(r for _, r in self._passes), *named) if each]
        picks = (each if each.subtype in _PICKING else _as_filter(each) for each in node.rows)
        own = joined(self._used(each, "", 0) for each in (*picks, *self._shared_keys()))
        datasets = {key: Coverage.NO_COLUMNS for each in behind for key in each.datasets}
        vague = [k for each in behind for k, c in each.datasets.items() if c is Coverage.UNKNOWN]
        datasets |= dict.fromkeys([*vague, *own.gaps, *self._unknown().gaps], Coverage.UNKNOWN)
        return Rows(joined([own, *(Value(each.flows) for each in behind)]).flows, datasets)

    def _shared_keys(self) -> list[Input]:
        sides = self._passes if self.node.joins_alike else []
        names = dict.fromkeys(name for _, relation in sides for name in relation.names())
        keys = [name for name in names if all(relation.has(name) for _, relation in sides)]
        if not keys and any(relation.is_open() for _, relation in sides):
            message = f"The fields that join {self.label} to another table are not known."
            self._context.report(Flaw(Code.AMBIGUOUS_COLUMN, message, _SCHEMA_HINT), self.node)
        return [Input(each.source, key, Subtype.JOIN) for key in keys for each, _ in sides]


def _as_filter(given: Input) -> Input:
    return structs.replace(given, subtype=Subtype.FILTER)


class Defined:
    """A node that is a dataset, as others see it. `columns` grow with what they ask for."""

    def __init__(self, key: DatasetKey, contents: Contents) -> None:
        self.key, self.contents = key, contents
        self.label = contents.label
        self.asked: dict[str, str] = {}

    def names(self) -> list[str]:
        return self.contents.names()

    def has(self, name: str) -> bool | None:
        return self.contents.has(name)

    def is_open(self) -> bool:
        return self.contents.is_open()

    def value(self, name: str) -> Value:
        field = self.contents.field(name)
        if field is None:
            self.asked.setdefault(name.lower(), name)
        return Value((Flow(self.key, column_key(field) if field else name.lower()),))

    def rows(self) -> Rows:
        return Rows((), {self.key: Coverage.NO_COLUMNS})


def column_key(field: Field) -> str:
    return (field.id or field.name).lower()
