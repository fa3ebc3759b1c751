"""The nodes of a report: its own measures, its visuals and pages, and itself."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from lineal.model.edges import Subtype
from lineal.sources.bi.loose_json import at
from lineal.sources.bi.model import Field, Flaw, Input, Node, Source
from lineal.sources.bi.powerbi.dax import Formula, inputs_of
from lineal.sources.bi.powerbi.dax_values import Catalog
from lineal.sources.bi.powerbi.references import Reference, references
from lineal.sources.bi.powerbi.report import Page, Report, Shown, Visual
from lineal.sources.bi.powerbi.tabular import Json, text_of

# The column of a table's hierarchy's level.
Levels = Mapping[tuple[str, str, str], str]


class ReportNodes:
    """`table_of` gives the source for a table of the model."""

    def __init__(
        self, report: Report, name: str, table_of: Callable[[str], Source], levels: Levels
    ) -> None:
        self._report, self._name, self._table_of, self._levels = report, name, table_of, levels
        # Reports and pages are often named like tables.
        self._prefix = (name, "Report")
        self._own = {
            (table["name"].lower(), measure["name"].lower())
            for table in report.extensions
            for measure in table.get("measures") or ()
        }

    def nodes(self) -> Iterator[Node]:
        yield from map(self._extension, self._report.extensions)
        filters = self._filters(self._report.filters)
        pages = {f"page:{number}": page for number, page in enumerate(self._report.pages)}
        for key, page in pages.items():
            yield from self._page(key, page, filters)
        yield Node("report", self._prefix, "dashboard", rows=filters, shows=tuple(pages))

    def _source(self, table: str, field: str) -> Source:
        is_own = (table.lower(), field.lower()) in self._own
        return f"extension:{table.lower()}" if is_own else self._table_of(table)

    def _input(self, reference: Reference, subtype: Subtype | None = None) -> Input:
        table, field = reference[:2]
        field = self._levels.get((table, reference.hierarchy, field), field)
        given = Input(self._source(table, field), field, subtype or reference.subtype)
        return given.counting(reference.counted)

    def _extension(self, table: Json) -> Node:
        fields, flaws = [], []
        for measure in table.get("measures") or ():
            catalog = Catalog(is_open=True)
            for each in at(measure, "references", "measures") or ():
                catalog.add_measure(each["entity"], each["name"])
            for own in self._own:
                catalog.add_measure(*own)
            name, text = measure["name"], text_of(measure.get("expression") or "")
            formula = Formula(text, catalog, "")
            inputs = inputs_of(formula.uses(), self._source)
            fields.append(
                Field(name, inputs, text, is_measure=True, unresolved=formula.is_unresolved)
            )
            flaws += formula.flaws(f"[{name}]")
        key, path = f"extension:{table['name'].lower()}", (self._name, "Report measures")
        return Node(
            key, (*path, table["name"]), "semantic_model", fields=tuple(fields), flaws=tuple(flaws)
        )

    def _filters(self, filters: list[Json]) -> tuple[Input, ...]:
        return tuple(self._input(each, Subtype.FILTER) for each in references(filters, []))

    def _page(self, key: str, page: Page, outer: tuple[Input, ...]) -> Iterator[Node]:
        name, filters = (*self._prefix, page.name), self._filters(page.filters)
        shows = []
        for number, visual in enumerate(page.visuals):
            own = f"{key}:{number}"
            fields, flaws = self._fields(own, visual)
            rows = self._rows(visual, fields)
            if fields or rows:
                shows.append(own)
                yield Node(
                    *(own, (*name, _title(visual)), "chart"),
                    fields=fields,
                    rows=tuple(dict.fromkeys((*rows, *filters, *outer))),
                    parent=key,
                    flaws=flaws,
                    attributes={"visual": visual.type},
                    file=visual.file,
                )
        yield Node(
            key, name, "report", rows=filters, shows=tuple(shows), parent="report", file=page.file
        )

    def _rows(self, visual: Visual, fields: tuple[Field, ...]) -> list[Input]:
        """Each field that it shows has a filter card, which counts only once it is set."""
        shown = {(each.source, each.field) for field in fields for each in field.inputs}
        cards = self._filters(visual.filters)
        order = references(visual.order, visual.tables)
        return [
            *self._filters([each for each in visual.filters if at(each, "filter")]),
            *(each for each in cards if (each.source, each.field) not in shown),
            *(self._input(each, Subtype.SORT) for each in order),
        ]

    def _fields(self, key: str, visual: Visual) -> tuple[tuple[Field, ...], tuple[Flaw, ...]]:
        shown = [(each, references(each.expression, visual.tables)) for each in visual.shown]
        seen = {reference[:2] for _, found in shown for reference in found}
        formats = references(visual.formats, visual.tables)
        shown += [(Shown("", {}), [each]) for each in formats if each[:2] not in seen]
        distinct = {(_label(each, found), *found): (each, found) for each, found in shown}
        repeats: Counter[str] = Counter()
        named = {}
        for each, found in distinct.values():
            if name := _label(each, found):
                repeats[name.lower()] += 1
                count = repeats[name.lower()]
                named[name if count == 1 else f"{name} ({count})"] = each, found
        # A visual calculation calls the other fields by the names in the visual's query.
        natives = {each.native_name: name for name, (each, _) in named.items() if each.native_name}
        catalog = Catalog()
        catalog.add_table(key, [*named, *natives])
        fields, flaws = [], []
        for name, (each, found) in named.items():
            if text := _calculation(each).get("Expression"):
                formula = Formula(text, catalog, key)
                uses = (u._replace(field=natives.get(u.field, u.field)) for u in formula.uses())
                inputs = inputs_of(frozenset(uses), lambda *_: key)
                fields.append(Field(name, inputs, text, unresolved=formula.is_unresolved))
                flaws += formula.flaws(f"[{name}]")
            else:
                fields.append(Field(name, tuple(map(self._input, found))))
        return tuple(fields), tuple(flaws)


def _calculation(shown: Shown) -> Json:
    return shown.expression.get("NativeVisualCalculation") or {}


def _label(shown: Shown, found: list[Reference]) -> str:
    if not found:
        return (shown.name or _calculation(shown).get("Name", "")) if _calculation(shown) else ""
    # `Sum of Amount`, in the author's language. It is stale if the field was renamed since.
    is_summed = "Aggregation" in shown.expression and found[0].field in shown.native_name
    own = shown.native_name if is_summed else f"{found[0].field} {found[0].part}"
    return shown.name or own.strip()


def _title(visual: Visual) -> str:
    path = ("properties", "text", "expr", "Literal", "Value")
    titles = (at(each, "title", 0, *path) for each in visual.formats)
    literal: str = next(filter(None, titles), "")
    return literal[1:-1].replace("''", "'").strip() or visual.type
