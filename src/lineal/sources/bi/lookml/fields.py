"""A view's dimensions, measures, filters and parameters."""

from lineal.model.edges import Reveals, Subtype
from lineal.sources.bi.lookml.catalog import Catalog
from lineal.sources.bi.lookml.expressions import Expressions, Uses
from lineal.sources.bi.lookml.syntax import Block
from lineal.sources.bi.lookml.tables import UNKNOWN, Tables
from lineal.sources.bi.lookml.views import View
from lineal.sources.bi.model import Field, Input, Node

_AGGREGATES = (
    *("sum", "average", "avg", "count", "min", "max", "median", "percentile", "list"),
    *("running_total", "percent_of_total", "percent_of_previous", "period_over_period"),
)
_AS_THEY_ARE = ("", "string", "number", "int", "zipcode", "date_raw")
_VALUES = ("sql", "sql_start", "sql_end", "sql_latitude", "sql_longitude")
_NAMED = {
    "start_location_field": Subtype.TRANSFORMATION,
    "end_location_field": Subtype.TRANSFORMATION,
    "based_on": Subtype.AGGREGATION,
    "based_on_time": Subtype.WINDOW,
}


def view_node(view: View, catalog: Catalog, tables: Tables) -> Node:
    """Its flaws are added last, when its table is known too."""
    known: dict[Block, tuple[Uses, str]] = {}
    fields = []
    for name, block in view.fields.values():
        if block not in known:
            known[block] = _uses(block, Expressions(catalog, tables, view, block))
            view.flaws += known[block][0].flaws
        fields.append(_field(name, block, block.line_in(view.block), *known[block]))
    counts = any(block.get("type") == "count" for block in known)
    is_joined_by_sql = any("sql" in join.block.values for _, join in catalog.places[view])
    is_table = view.has_table or (counts and not is_joined_by_sql)
    return Node(
        view.id,
        view.name,
        "semantic_model",
        fields=tuple(fields),
        rows=(Input(tables.of(view)),) if is_table else (),
        reads=(UNKNOWN.id,) if view.missing else (),
        description=view.block.get("description"),
        attributes={"lookml": "view"},
        file=view.block.file,
        line=view.block.line,
    )


def _field(name: str, block: Block, line: int, uses: Uses, formula: str) -> Field:
    kind, own = block.get("type"), Uses()
    if block.kind == "measure" and kind.removesuffix("_distinct") in _AGGREGATES:
        own.add(uses, Subtype.AGGREGATION, Reveals.NOTHING if "count" in kind else Reveals.CLEAR)
        formula = f"{kind}({formula or '*'})"
    elif kind in _AS_THEY_ARE and block.kind != "dimension_group":
        own.add(uses)
    else:
        own.add(uses, Subtype.IDENTITY if name == f"{block.name}_raw" else Subtype.TRANSFORMATION)
    return Field(
        name,
        tuple(dict.fromkeys(own.inputs)),
        formula or block.kind,
        type=kind,
        description=block.get("description"),
        is_measure=block.kind == "measure",
        unresolved=bool(uses.flaws),
        line=line,
    )


def _uses(block: Block, reader: Expressions) -> tuple[Uses, str]:
    """With its formula."""
    uses = Uses()
    # Looker ignores the `sql` of a plain count.
    texts = [] if block.get("type") == "count" else [block.get(key) for key in _VALUES]
    named = {block.get(key): role for key, role in _NAMED.items() if block.get(key)}
    case = block.one("case")
    conditions = [when.get("sql") for when in case.every("when")] if case else []
    is_input = block.kind in ("filter", "parameter")
    if texts and not (any(texts) or case or named or is_input):
        texts = [f"${{TABLE}}.{block.name}"]
    for text in filter(None, texts):
        uses.add(reader.sql(text))
    for text in filter(None, (*conditions, block.get("sql_distinct_key"))):
        uses.add(reader.sql(text), Subtype.CONDITIONAL)
    for name, role in (dict.fromkeys(block.filtered(), Subtype.CONDITIONAL) | named).items():
        uses.add(reader.reference(name, role))
    return uses, ", ".join(filter(None, (*texts, *conditions, *named)))
