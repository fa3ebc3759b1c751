"""Explores, and the queries that derived tables and charts put to them."""

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.lookml.calculations import references_in
from lineal.sources.bi.lookml.catalog import INCLUDE_HINT, NOT_FOUND, Catalog, Explore
from lineal.sources.bi.lookml.expressions import Expressions, Uses, used_columns
from lineal.sources.bi.lookml.syntax import Block
from lineal.sources.bi.lookml.tables import UNKNOWN, Tables, table_label
from lineal.sources.bi.lookml.templates import flaw_at, tokens
from lineal.sources.bi.lookml.views import View
from lineal.sources.bi.model import Field, Flaw, Input, Node

_CONDITIONS = {
    "sql_on": Subtype.JOIN,
    "sql_foreign_key": Subtype.JOIN,
    "sql": Subtype.JOIN,
    "sql_where": Subtype.FILTER,
    "sql_always_where": Subtype.FILTER,
    "sql_always_having": Subtype.FILTER,
}


def explore_node(explore: Explore, catalog: Catalog, tables: Tables) -> Node:
    """Its fields are added last, when all have been asked for."""
    uses = Uses([], explore.flaws)
    for alias, join in explore.joins.items():
        block, reader = join.block, Expressions(catalog, tables, explore, join.block)
        line = block.line_in(explore.block)
        uses.inputs.append(Input(catalog.source_of(join)))
        for key, role in _CONDITIONS.items():
            text = block.get(key).replace("${TABLE}.", f"{alias}.")
            _note(uses, reader.sql(text, is_clause=key == "sql"), role, text, line)
        if block.get("foreign_key") or block.get("sql_foreign_key"):
            fields = join.view.fields.values() if join.view else ()
            keys = [f"{alias}.{name}" for name, each in fields if each.get("primary_key") == "yes"]
            for name in filter(None, (block.get("foreign_key"), *keys)):
                _note(uses, reader.reference(name), Subtype.JOIN, f"foreign_key: {name}", line)
        for each in block.every("always_filter", "conditionally_filter", "access_filter"):
            for name in filter(None, (*each.filtered(), each.get("field"))):
                _note(uses, reader.reference(name), Subtype.FILTER, f"{each.kind}: {name}", line)
    return Node(
        explore.id,
        explore.name,
        "semantic_model",
        rows=tuple(dict.fromkeys(uses.inputs)),
        reads=(UNKNOWN.id,) if explore.missing else (),
        description=explore.block.get("description"),
        attributes={"lookml": "explore"},
        file=explore.block.file,
        line=explore.block.line,
    )


def _note(uses: Uses, found: Uses, role: Subtype, text: str, line: int) -> None:
    uses.flaws += found.flaws
    uses.inputs += (
        structs.replace(each, subtype=role, expression=text, line=line) for each in found.inputs
    )


class Query:
    """Asks an explore for fields. Where the explore is not known, they are unresolved."""

    def __init__(self, catalog: Catalog, explore: Explore | None) -> None:
        self._catalog, self._explore = catalog, explore

    def input(self, reference: str, subtype: Subtype = Subtype.IDENTITY) -> Input:
        explore = self._explore
        if explore is None:
            return Input(UNKNOWN.id, reference, subtype)
        name = reference if "." in reference else f"{explore.base}.{reference}"
        if name.partition(".")[0].lower() in explore.joins:
            inputs = tuple(self._catalog.inputs(name, explore, Subtype.IDENTITY))
            field = Field(name, inputs, is_measure=self._is_measure(name))
            explore.fields.setdefault(name.lower(), field)
        return Input(explore.id, name, subtype)

    def rows(self, selected: list[str]) -> list[Input]:
        """Measures are grouped by the dimensions beside them."""
        dimensions = [name for name in selected if not self._is_measure(name)]
        groups = dimensions if len(dimensions) < len(selected) else []
        whole = [Input(self._explore.id)] if self._explore else []
        return [*whole, *(self.input(name, Subtype.GROUP_BY) for name in groups)]

    def _is_measure(self, reference: str) -> bool:
        alias, _, name = reference.lower().rpartition(".")
        explore = self._explore
        join = explore.joins.get(alias or explore.base.lower()) if explore else None
        found = join.view.fields.get(name) if join and join.view else None
        return found is not None and found[1].kind == "measure"


def native_table(view: View, source: Block, catalog: Catalog, own: str) -> Node:
    """A derived table with an `explore_source`."""
    explore = catalog.explore(view.scope, source.name, view.block.file)
    problem = f"reads the explore {source.name}, {NOT_FOUND}"
    flaws = [] if explore else [flaw_at(view.block, Code.UNKNOWN_NAME, problem, INCLUDE_HINT)]
    query = Query(catalog, explore)
    columns = {each: each.get("field") or each.name for each in source.every("column")}
    fields = [Field(c.name, (query.input(name),), name, line=c.line) for c, name in columns.items()]
    for each in source.every("derived_column"):
        fields.append(_derived_column(each, view, catalog, own, flaws))
    filters = [
        *source.filtered(),
        *(each.get("to_field") for each in source.every("bind_filters")),
        *(name for name, *_ in references_in(source.get("expression_custom_filter"))),
    ]
    sorts = [*source.items("sorts"), *(each.get("field") for each in source.every("sort"))]
    rows = (
        *query.rows(list(columns.values())),
        *(query.input(name, Subtype.FILTER) for name in filters if name),
        *(query.input(name, Subtype.SORT) for name in sorts if "." in name),
    )
    return Node(
        own,
        table_label(view),
        fields=tuple(fields),
        rows=rows,
        flaws=tuple(flaws),
        file=source.file,
        line=source.line,
    )


def _derived_column(
    block: Block, view: View, catalog: Catalog, own: str, flaws: list[Flaw]
) -> Field:
    """Its SQL names the table's other columns."""
    rendered, gaps = catalog.rendered(block.get("sql"), block, view)
    inputs: list[Input] = []
    for text in rendered.texts:
        parts = list(tokens(text))
        sql = "".join("NULL" if kind == "dynamic" else part for kind, part in parts)
        found = used_columns(sql, catalog.dialect)
        if found is None or any(part.kind == "dynamic" for part in parts):
            gaps.append(flaw_at(block, Code.UNSUPPORTED, "has SQL that cannot all be followed"))
        inputs += (
            Input(own, name.rpartition(".")[2], how).hiding(shown)
            for name, how, shown in found or ()
        )
    flaws += gaps
    return Field(
        block.name, tuple(inputs), block.get("sql"), unresolved=bool(gaps), line=block.line
    )
