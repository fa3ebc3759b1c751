"""The tables of a workbook's data model (Power Pivot). Their DAX is read as Power BI's is."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lineal.model.errors import LinealError
from lineal.model.problems import Code
from lineal.sources.bi.excel.areas import Areas
from lineal.sources.bi.excel.connections import Link, model_table_id
from lineal.sources.bi.excel.parts import WORKBOOK, Parts
from lineal.sources.bi.excel.stored_model import stored_tables
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Node, Source
from lineal.sources.bi.powerbi.dax import Formula, inputs_of
from lineal.sources.bi.powerbi.dax_values import Catalog
from lineal.sources.bi.powerbi.tabular import Column, Part, Table, text_of


def model_nodes(parts: Parts, file: Path, links: Sequence[Link], areas: Areas) -> Iterator[Node]:
    by_name = {link.name: link for link in links}
    listed = parts.xml(WORKBOOK).iter("modelTable")
    filling = {each.get("name", ""): by_name.get(each.get("connection", "")) for each in listed}
    try:
        tables = stored_tables(file)
    except LinealError as error:
        flaws = (Flaw(Code.UNSUPPORTED, error.message, error.hint),)
        for name, link in filling.items():
            source = _source(Table(name=name), link, areas)
            yield _node(file, name, reads=(source,) if source else (), flaws=flaws)
        return
    catalog = Catalog()
    for table in tables:
        catalog.add_table(table.name, (each.name for each in table.columns))
        for measure in table.measures:
            catalog.add_measure(table.name, measure.name)
    for table in tables:
        yield _table(file, table, filling.get(table.name), areas, catalog)


def _node(file: Path, name: str, **parts: Any) -> Node:
    return Node(model_table_id(name), (file.stem, "Data Model", name), "semantic_model", **parts)


def _source(table: Table, link: Link | None, areas: Areas) -> Source | None:
    if link is None or link.is_typed_in:
        return None
    if link.area:
        headings = [each.source_column for each in table.columns if each.source_column]
        return areas.at(link.area, "", "", headings)
    if link.query or not link.tables:
        return link.source
    if len(link.tables) == 1:
        return link.table(link.tables[0])
    # One connection can import many tables.
    imported = table.partitions[0].source if table.partitions else None
    parts = (imported.schema_name, imported.entity_name) if imported else ("", "")
    return link.table(".".join(f'"{part}"' for part in parts if part)) if parts[1] else None


def _table(file: Path, table: Table, link: Link | None, areas: Areas, catalog: Catalog) -> Node:
    source, is_typed_in = _source(table, link, areas), bool(link and link.is_typed_in)
    message = f"The workbook does not name the connection that fills {table.name}."
    flaws = [] if source or is_typed_in else [Flaw(Code.UNSUPPORTED, message, LINK_HINT)]

    def field(part: Part) -> Field:
        is_column = isinstance(part, Column)
        if isinstance(part, Column) and part.source_column:
            given = (Input(source, part.source_column),) if source else ()
            return Field(part.name, given, unresolved=not (source or is_typed_in))
        text = text_of(part.expression)
        formula = Formula(text, catalog, table.name, in_row=is_column)
        flaws.extend(formula.flaws(f"{table.name}[{part.name}]"))
        inputs = inputs_of(formula.uses(), lambda name, _: model_table_id(name))
        return Field(
            part.name,
            inputs,
            text,
            is_measure=not is_column,
            unresolved=formula.is_unresolved,
        )

    fields = tuple(map(field, (*table.columns, *table.measures)))
    return _node(file, table.name, fields=fields, flaws=tuple(flaws))
