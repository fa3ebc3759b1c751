"""From a document's Power Query queries to nodes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import Connection, Field, Input, Node, Pass
from lineal.sources.bi.power_query import evaluator
from lineal.sources.bi.power_query.steps import Call, Steps
from lineal.sources.bi.power_query.syntax import Expression, parsed
from lineal.sources.bi.power_query.tokens import BadSyntaxError
from lineal.sources.bi.power_query.values import (
    NULL,
    Catalog,
    Content,
    Failure,
    Function,
    Items,
    Record,
    Rows,
    Scalar,
    Value,
    blend,
    lost,
)
from lineal.sql.limits import with_deep_stack


def query_nodes(
    queries: Mapping[str, str],
    prefix: tuple[str, ...],
    *,
    inline: Collection[str] = (),
    data_sources: Mapping[str, Connection] = MappingProxyType({}),
    file: str = "",
    own_tables: Iterable[Node] = (),
    ranges: Callable[[str], str | None] = lambda _: None,
) -> list[Node]:
    """The query NAME has the id `m:NAME`.

    `own_tables` are those of `Excel.CurrentWorkbook`, and `ranges` gives a named range's id.
    """
    tables = {
        node.name[-1].lower(): Rows(node.id, [each.name for each in node.fields], True)
        for node in own_tables
    }
    section = _Section(queries, inline, data_sources, Steps(file, tables, ranges))
    with_deep_stack(lambda: [section.value(name) for name in queries])
    steps = section.steps.nodes
    found: dict[str, Node] = {}
    for name in filter(section.nodes.__contains__, queries):
        node = section.nodes[name]
        behind = _steps_behind(node, steps)
        kind = "typed_data" if _is_typed_in(node, behind) else node.kind
        own = structs.replace(node, name=(*prefix, name), kind=kind, inline=name in inline)
        found |= behind | {own.id: own}
    return list(found.values())


def _steps_behind(node: Node, steps: Mapping[str, Node]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    waiting = [node]
    while waiting:
        for source in waiting.pop().sources():
            if isinstance(source, str) and source in steps and source not in found:
                found[source] = steps[source]
                waiting.append(steps[source])
    return found


def _is_typed_in(node: Node, behind: Mapping[str, Node]) -> bool:
    steps = behind.values()
    is_alone = all(source in behind for each in (node, *steps) for source in each.sources())
    starts = [each for each in steps if not any(each.sources())]
    return is_alone and bool(starts) and all(each.kind == "typed_data" for each in starts)


def _is_parameter(syntax: Expression) -> bool:
    if syntax.kind == "let" and len(syntax.names) == 1:
        return _is_parameter(syntax.parts[0])
    return syntax.kind == "meta" and "IsParameterQuery" in syntax.parts[-1].names


class _Section:
    def __init__(
        self,
        queries: Mapping[str, str],
        loaded: Collection[str],
        data_sources: Mapping[str, Connection],
        steps: Steps,
    ) -> None:
        self._queries, self._loaded, self.steps = queries, loaded, steps
        self._evaluator = evaluator.Evaluator(steps, self.value)
        self._values: dict[str, Value] = {
            name: Catalog("database", connection)
            for name, connection in data_sources.items()
            if name not in queries
        }
        self.nodes: dict[str, Node] = {}

    def value(self, name: str) -> Value | None:
        if name in self._queries and name not in self._values:
            self._values[name] = lost(f"{name} depends on itself")
            steps = self.steps
            outer = steps.query, steps.step
            steps.query, steps.step = name, ""
            value, is_parameter = self._evaluated(name)
            steps.step = ""
            self._values[name] = self._defined(name, value, is_parameter)
            steps.query, steps.step = outer
        return self._values.get(name)

    def _evaluated(self, name: str) -> tuple[Value, bool]:
        try:
            syntax = parsed(self._queries[name])
            value = self._evaluator.query(name, syntax)
        except BadSyntaxError as error:
            hint = "Correct it in the Power Query editor."
            return lost(f"{name} is not valid M, as {error}", Code.PARSE_ERROR, hint), False
        except evaluator.TooComplexError:
            limits = f"{evaluator.MAX_OPERATIONS:,} operations or {evaluator.MAX_DEPTH} levels"
            return lost(f"{name} takes more than {limits}"), False
        return value, _is_parameter(syntax) or syntax.kind == "constant"

    def _defined(self, name: str, value: Value, is_parameter: bool) -> Value:
        """Makes its node, and gives the value that other queries see."""
        node = Node(f"m:{name}", (name,), file=self.steps.file)
        call = Call(self.steps, None, name)
        if isinstance(value, Function):
            return value
        if is_parameter and isinstance(value, Failure):
            # A template saves `...` for the sample file of a folder's function.
            value = NULL
        if is_parameter and isinstance(value, Scalar):
            self.nodes[name] = structs.replace(node, kind="parameter", fields=(Field(name),))
            return replace(_given(name, value), inputs=(Input(node.id, name),))
        is_place = isinstance(value, Catalog | Content)
        if is_place and name not in self._loaded and getattr(value, "kind", "") != "feed":
            self.nodes[name] = structs.replace(node, kind="parameter" if is_parameter else "query")
            return value
        whole = blend([value], Subtype.IDENTITY)
        if isinstance(value, Scalar | Items | Record) and not whole.is_lost:
            kind = "query" if whole.inputs else "parameter"
            fields = (Field(name, whole.inputs),)
            self.nodes[name] = structs.replace(node, kind=kind, fields=fields)
            own = (Input(node.id, name),)
            return replace(value, inputs=own) if isinstance(value, Scalar) else value
        if isinstance(value, Items | Record) and not (whole.cause or name in self._loaded):
            reads = tuple(dict.fromkeys(each.source for each in whole.inputs))
            self.nodes[name] = structs.replace(node, reads=reads)
            return value
        table = call.table(value)
        self.nodes[name] = structs.replace(node, passes=(Pass(table.source),))
        if isinstance(value, Scalar):
            return replace(value, inputs=(Input(node.id),))
        return replace(table, source=node.id) if isinstance(value, Rows) else value


def _given(name: str, value: Scalar) -> Scalar:
    if value != NULL:
        return value
    hint = "Give the parameter a value, save the file, and scan it again."
    return replace(
        lost(f"the parameter {name} has no value", Code.UNKNOWN_NAME, hint), is_lost=False
    )
