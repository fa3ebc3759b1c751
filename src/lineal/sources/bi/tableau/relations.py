"""The tables, SQL, joins, unions and pivots under one data source."""

from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Node, Pass, Source, Sql
from lineal.sources.bi.tableau.connections import (
    EXTRACTS,
    Attributes,
    connection_of,
    file_of,
    plain_sql,
    table_of,
)
from lineal.sources.bi.tableau.formulas import Scope, calculation_of
from lineal.sources.bi.tableau.tokens import Name, bracketed, key_of, names_in, parts_of

_UNION_FIELDS = tuple(Field(name, formula="the table's name") for name in ("Table Name", "Sheet"))
_GROUPING = ("join", "collection")


class Relations:
    """`sources` has each relation by its alias. An extract is None, as it is no source."""

    def __init__(
        self, datasource: Element, name: Name, parameters: Scope, published: Callable[..., Source]
    ) -> None:
        self._name, self._parameters, self._published = name, parameters, published
        self.sources: dict[str, Source | None] = {}
        self.nodes: list[Node] = []
        self.rows: list[Input] = []
        self.flaws: list[Flaw] = []
        own = next(datasource.iterfind("connection"), Element("connection"))
        self._named = {
            each.get("name", ""): inner.attrib
            for each in own.iter("named-connection")
            for inner in each.findall("connection")
        }
        only = next(iter(self._named.values())) if len(self._named) == 1 else own.attrib
        self._default: Attributes = only
        tops = own.findall("relation") or datasource.findall(
            "object-graph/objects/object/properties[@context='']/relation"
        )
        self.aliases = [alias for top in tops for alias in self._add(top)]
        if not tops and (only.get("tablename") or only.get("class") in ("sqlproxy", *EXTRACTS)):
            # A cube has no relation, and others may go without.
            self.aliases = self._add(Element("relation", name=only.get("tablename") or "sqlproxy"))
        kept = (self.sources[alias] for alias in self.aliases)
        self.rows += [Input(source) for source in kept if source is not None]

    def inputs(self, name: Name, subtype: Subtype) -> list[Input]:
        """Of `[alias].[column]`."""
        if name[0] == "Parameters" and len(name) > 1:
            return self._parameters.inputs(name, subtype)
        source = self.one_of([name[-2]] if len(name) > 1 else list(self.sources))
        return [] if source is None else [Input(source, name[-1], subtype)]

    def caption(self, name: Name) -> str:
        return name[-1]

    def one_of(self, aliases: list[str]) -> Source | None:
        """For a column whose table the file does not state."""
        sources = [source for source in map(self.sources.get, aliases) if source is not None]
        if len(sources) < 2:
            return next(iter(sources), None)
        return self._node("tables", inline=True, passes=tuple(map(Pass, sources)))

    def _add(self, relation: Element) -> list[str]:
        """Gives the aliases that fields can come from."""
        inner = [alias for each in relation.findall("relation") for alias in self._add(each)]
        kind = relation.get("type", "table")
        if kind in _GROUPING:
            for expression in relation.iterfind("clause//expression"):
                for name in names_in(expression.get("op")):
                    self.rows += self.inputs(name, Subtype.JOIN)
            return inner
        alias = relation.get("name") or parts_of(relation.get("table"))[-1] or kind.title()
        if kind == "union":
            self.sources[alias] = self._union(relation, alias, inner)
            return [alias]
        if inner:
            self.sources[alias] = self._reshaped(relation, alias, inner)
            return [*inner, alias]
        self.sources[alias] = self._leaf(relation, alias, kind)
        return [alias]

    def _leaf(self, relation: Element, alias: str, kind: str) -> Source | None:
        given = self._named.get(relation.get("connection", ""), self._default)
        if given.get("class") in EXTRACTS:
            return None
        if given.get("class") == "sqlproxy":
            return self._published(given)
        table = parts_of(relation.get("table") or bracketed(alias))
        is_bare = "[" not in relation.get("table", "[")
        file = file_of(given, table[-1] if kind == "table" else "")
        if kind == "table":
            return file or table_of(
                connection_of(given), tuple(table[0].split(".")) if is_bare else table
            )
        if kind == "text" and not file:
            return self._custom_sql(relation, alias, given)
        if kind == "stored-proc":
            called = (
                key_of(relation.get("stored-proc") or relation.findtext("actual-name")) or alias
            )
            message = f"{self._name[-1]} calls the stored procedure {called}."
            flaw = Flaw(Code.UNKNOWN_PROCEDURE, message, LINK_HINT)
        elif kind == "batch-union":
            message = f"{alias} is a union of whatever matches a pattern when it is opened."
            hint = "List its tables in the union, or add the missing edges with `lineal link`."
            flaw = Flaw(Code.DYNAMIC_SQL, message, hint)
        else:
            what = "SQL over a file" if kind == "text" else f"a relation of the type {kind}"
            flaw = Flaw(Code.UNSUPPORTED, f"{alias} is {what}, which is not followed.", LINK_HINT)
        return self._node(alias, reads=(file,) if file else (), flaws=(flaw,))

    def _custom_sql(self, relation: Element, alias: str, given: Attributes) -> Source:
        text, parameters = plain_sql("".join(relation.itertext()))
        used = (
            each
            for name in parameters
            for each in self._parameters.inputs(("Parameters", name), Subtype.FILTER)
        )
        if initial := plain_sql(given.get("one-time-sql", ""))[0].strip():
            # It can make temporary tables for the query to read.
            text = f"{initial}\n;\n{text}"
        return self._node(alias, sql=Sql(connection_of(given), text), rows=tuple(used))

    def _union(self, relation: Element, alias: str, inner: list[str]) -> Source | None:
        """A file's columns are listed, so it feeds only those that it has."""
        listed = {
            each.get("name"): {column.get("name", "") for column in each.iterfind("columns/column")}
            for each in relation.findall("relation")
        }
        every = set().union(*listed.values())
        passes = tuple(
            Pass(source, tuple(sorted(every - (listed.get(member) or every))))
            for member in inner
            if (source := self.sources[member]) is not None
        )
        added = (
            (*_UNION_FIELDS, Field("Path", formula="the file's path")) if every else _UNION_FIELDS
        )
        fields = tuple(field for field in added if field.name not in every)
        if not passes:
            return None
        return self._node(alias, inline=True, passes=passes, appends=True, fields=fields)

    def _reshaped(self, relation: Element, alias: str, inner: list[str]) -> Source | None:
        """A pivot, or the merging of a union's mismatched fields."""
        if all(self.sources[each] is None for each in inner):
            return None
        fields = [Field(tag.get("name", ""), formula="PIVOT") for tag in relation.findall("tag")]
        for group in relation.iterfind("groups/group"):
            names = (parts_of(each.get("name")) for each in group)
            inputs = (each for name in names for each in self.inputs(name, Subtype.IDENTITY))
            fields.append(Field(group.get("name", ""), tuple(inputs), "PIVOT"))
        for binding in relation.iterfind("bindings/binding"):
            name = parts_of(binding.get("name"))[-1]
            found = calculation_of(binding.get("expression", ""), name, self)
            fields.append(Field(name, found.inputs, found.formula, unresolved=bool(found.flaws)))
            self.flaws += found.flaws
        return self._node(alias, inline=True, fields=tuple(fields))

    def _node(self, alias: str, **rest: Any) -> str:
        self.nodes.append(Node(f"{self._name}/{len(self.nodes)}", (*self._name, alias), **rest))
        return self.nodes[-1].id
