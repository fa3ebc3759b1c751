"""The nodes of a semantic model: its tables with their columns and measures, and its queries."""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Node, Pass
from lineal.sources.bi.powerbi import dax_values
from lineal.sources.bi.powerbi.bindings import with_bindings
from lineal.sources.bi.powerbi.dax import Formula, inputs_of
from lineal.sources.bi.powerbi.dax_values import Catalog, Uses, changed
from lineal.sources.bi.powerbi.loaded_queries import through_tables
from lineal.sources.bi.powerbi.partitions import Load, Partitions
from lineal.sources.bi.powerbi.tabular import Column, Measure, Model, Part, Table, text_of

DATE_TABLES = ("LocalDateTable_", "DateTableTemplate_")


def table_id(table: str, _field: str = "") -> str:
    return f"table:{table.lower()}"


def model_nodes(model: Model, prefix: tuple[str, ...], mashup: Mapping[str, str]) -> list[Node]:
    catalog = Catalog()
    catalog.functions = {each.name.upper(): text_of(each.expression) for each in model.functions}
    for table in model.tables:
        table.columns = [each for each in table.columns if each.type != "rowNumber"]
        catalog.add_table(table.name, (each.name for each in table.columns))
        for calendar in table.calendars:
            catalog.add_calendar(calendar.name, table.name, calendar.column_names())
        table.measures += [part for each in table.measures for part in _kpi_measures(each)]
        for measure in table.measures:
            catalog.add_measure(table.name, measure.name)
    partitions = Partitions(model, prefix, mashup)
    loads = partitions.loads
    tables = [_Table(each, loads[each.name], catalog).node(model, prefix) for each in model.tables]
    loaded = {
        source: table
        for table in tables
        for source in loads[table.name[-1]].sources
        if isinstance(source, str) and len(loads[table.name[-1]].sources) == 1
    }
    return list(
        with_bindings(model, [*tables, *through_tables(partitions.nodes, loaded)], table_id)
    )


def levels_of(model: Model) -> dict[tuple[str, str, str], str]:
    """The columns of the levels that have no field of their own, since their name is taken."""
    return {
        (table.name, hierarchy.name, level.name): level.column
        for table in model.tables
        for hierarchy in table.hierarchies
        for level in hierarchy.levels
        if level.name.lower() in {each.name.lower() for each in (*table.columns, *table.measures)}
    }


def _kpi_measures(measure: Measure) -> Iterator[Measure]:
    """The engine gives each part of a KPI a hidden measure."""
    given = {key.lower(): text for key, text in measure.kpi.items()}
    for part, word in (("target", "Goal"), ("status", "Status"), ("trend", "Trend")):
        if text := given.get(f"{part}expression"):
            # A fixed target is saved with its author's decimal sign.
            text = re.sub(r"\A(-?\d+),(\d+)\Z", r"\1.\2", text_of(text))
            name = f"_{measure.name} {word}"
            yield Measure(name=name, expression=text, file=measure.file, line=measure.line)


def _inputs(uses: Uses, subtype: Subtype | None = None) -> tuple[Input, ...]:
    found = inputs_of(uses, table_id)
    return tuple(structs.replace(each, subtype=subtype or each.subtype) for each in found)


class _Table:
    def __init__(self, table: Table, load: Load, catalog: Catalog) -> None:
        self._table, self._load, self._catalog = table, load, catalog
        self._flaws: list[Flaw] = list(load.flaws)
        self._made = self._formula(load.dax, table) if load.dax else None

    def node(self, model: Model, prefix: tuple[str, ...]) -> Node:
        table, load = self._table, self._load
        fields = (*map(self._column, table.columns), *map(self._measure, table.measures))
        fields += self._levels(fields)
        rows = (*self._own_rows(), *self._joins(model), *self._security(model))
        is_live = {each.mode.lower() for each in table.partitions} == {"directquery"}
        return Node(
            *(table_id(table.name), (*prefix, table.name), "semantic_model"),
            inline=table.name.startswith(DATE_TABLES),
            fields=fields,
            passes=tuple(map(Pass, load.sources)) if load.applied or not table.columns else (),
            appends=True,
            rows=tuple(dict.fromkeys(rows)),
            flaws=tuple(self._flaws),
            description=text_of(table.description),
            attributes={"direct_query": True} if is_live else {},
            file=table.file,
            line=table.line,
        )

    def _formula(self, text: str, part: Part, in_row: bool = False) -> Formula:
        formula = Formula(text, self._catalog, self._table.name, in_row)
        label = f"'{self._table.name}'" + (f"[{part.name}]" if part is not self._table else "")
        self._flaws += formula.flaws(label, part.file, part.line)
        return formula

    def _column(self, column: Column) -> Field:
        text, load, is_unresolved = text_of(column.expression), self._load, False
        if text or column.type == "calculated":
            formula = self._formula(text, column, in_row=True)
            inputs, is_unresolved = _inputs(formula.uses()), formula.is_unresolved
        elif self._made:
            uses = self._made_uses(column, self._made)
            inputs, text = _inputs(uses or frozenset()), load.dax
            is_unresolved = uses is None or self._made.is_unresolved
        elif group := self._table.calculation_group:
            items = group.calculation_items if column.source_column != "Ordinal" else []
            text = "\n".join(f"{each.name} = {text_of(each.expression)}" for each in items)
            measures = [self._measure(each) for each in items]
            inputs = tuple(dict.fromkeys(given for each in measures for given in each.inputs))
            is_unresolved = any(each.unresolved for each in measures)
        else:
            name = column.name if load.folded else column.source_column or column.name
            inputs = tuple(Input(each, name) for each in load.sources)
            if load.applied:
                inputs = (Input(load.applied, column.source_column or name),)
            is_unresolved = not load.sources
        if column.sort_by_column:
            inputs += (Input(table_id(self._table.name), column.sort_by_column, Subtype.WINDOW),)
        return Field(
            *(column.name, inputs, text),
            type=column.data_type,
            description=text_of(column.description),
            unresolved=is_unresolved,
            line=column.line,
        )

    def _made_uses(self, column: Column, formula: Formula) -> Uses | None:
        made = _made_column(column, formula.result.columns)
        if made is None and not formula.is_unresolved:
            message = f"The DAX of '{self._table.name}' does not show what makes {column.name}."
            self._flaws.append(Flaw(Code.UNKNOWN_COLUMN, message, LINK_HINT, column.line))
        return made.uses if made else None

    def _measure(self, measure: Measure) -> Field:
        text = text_of(measure.expression)
        formula = self._formula(text, measure)
        parts = filter(None, (measure.format_string_definition, measure.detail_rows_definition))
        sides = (text_of(each.expression) for each in parts)
        steering = (use for each in sides for use in self._formula(each, measure).uses())
        others = (use for use in steering if use[:2] != (self._table.name, measure.name))
        return Field(
            *(measure.name, _inputs(formula.uses() | changed(others, Subtype.CONDITIONAL)), text),
            description=text_of(measure.description),
            is_measure=True,
            unresolved=formula.is_unresolved,
            line=measure.line,
        )

    def _levels(self, fields: tuple[Field, ...]) -> tuple[Field, ...]:
        """A report in another document knows a hierarchy's column only by its level's name."""
        taken, own = {each.name.lower() for each in fields}, table_id(self._table.name)
        levels = (level for each in self._table.hierarchies for level in each.levels)
        named = {each.name.lower(): each for each in levels if each.name.lower() not in taken}
        return tuple(Field(e.name, (Input(own, e.column),), line=e.line) for e in named.values())

    def _own_rows(self) -> tuple[Input, ...]:
        if self._made is None:
            return tuple(map(Input, self._load.sources))
        result = self._made.result
        used = result.uses.union(*(each.uses for each in result.columns))
        return _inputs(result.uses | self._made.besides(used), Subtype.FILTER)

    def _joins(self, model: Model) -> Iterator[Input]:
        """A relationship picks the rows of its many side, when the other side is filtered."""
        for each in model.relationships:
            is_own = each.from_table.lower() == self._table.name.lower()
            if is_own and each.is_active and not each.to_table.startswith(DATE_TABLES):
                ends = (each.from_table, each.from_column), (each.to_table, each.to_column)
                text = " → ".join(f"'{table}'[{column}]" for table, column in ends)
                yield from (Input(table_id(t), c, Subtype.JOIN, expression=text) for t, c in ends)

    def _security(self, model: Model) -> Iterator[Input]:
        for role in model.roles:
            for each in role.table_permissions:
                if each.name.lower() == self._table.name.lower():
                    text = text_of(each.filter_expression)
                    found = _inputs(self._formula(text, role, True).uses(), Subtype.FILTER)
                    yield from (structs.replace(given, expression=text) for given in found)


def _made_column(column: Column, made: Iterable[dax_values.Column]) -> dax_values.Column | None:
    """Its source is written `Table[Name]`, `[Name]` or `Name`."""
    source = column.source_column or column.name
    owner, name = source.removesuffix("]").split("[", 1) if "[" in source else ("", source)
    named = [each for each in made if each.is_called("", name.replace("]]", "]"))]
    owned = [each for each in named if each.table.lower() == owner.strip("'").lower()]
    return next(iter(owned or named), None)
