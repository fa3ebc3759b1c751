"""A data source's fields: columns, calculations, groups, bins and sets."""

from collections.abc import Callable, Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.model.phrases import some_of
from lineal.model.problems import Code
from lineal.sources.bi.model import Elsewhere, Field, Flaw, Input, Node, Source
from lineal.sources.bi.tableau.relations import Relations
from lineal.sources.bi.tableau.scopes import GENERATED, Names, defined_field, filtering
from lineal.sources.bi.tableau.tokens import Name, key_of, names_in, parts_of

_RECORDS = ("connection/metadata-records/*", "metadata-records/*")
_STALE = "Replace or delete them in Tableau, or refresh the data source and save it again."


class DataSource(Names):
    """Sheets and formulas may name columns that it does not list, so its node is made last."""

    def __init__(
        self,
        element: Element,
        name: Name,
        others: dict[str, Names],
        published: Callable[..., Source],
    ) -> None:
        super().__init__(f"source:{name}", others)
        self._element, self.name, self._published = element, name, published
        self._columns: dict[str, Name] = {}
        self._records: dict[str, Element] = {}
        self._fields: dict[str, Field] = {}
        self._flaws: list[Flaw] = []
        self._rows: list[Input] = []
        self._lost: list[str] = []
        self._used: set[str] = set()
        for record in chain(*map(element.iterfind, _RECORDS)):
            if key := key_of(record.findtext("local-name")):
                alias, column = record.findtext("parent-name"), record.findtext("remote-name")
                self._columns[key] = key_of(alias), column or key
                self._records[key] = record
        for each in element.iterfind("connection/cols/map"):
            self._columns.setdefault(key_of(each.get("key")), parts_of(each.get("value")))
        for key, record in self._records.items():
            known = {
                "caption": record.findtext("caption"),
                "datatype": record.findtext("local-type"),
            }
            self.declared[key] = Element("column", {k: v for k, v in known.items() if v})
        for key in self._columns:
            self.declared.setdefault(key, Element("column"))
        self.declare(element)
        for each in element.iterfind("connection/calculations/calculation"):
            # Those of an extract or a published data source.
            self.declared.setdefault(key_of(each.get("column")), Element("column")).append(each)

    def connect(self) -> None:
        """Once every data source of the workbook is known."""
        self._relations = Relations(self._element, self.name, self, self._published)
        listed = {key_of(each.findtext("parent-name")) for each in self._records.values()}
        sources = self._relations.sources
        self._unlisted = [
            alias
            for alias in self._relations.aliases
            if alias not in listed or isinstance(sources[alias], Elsewhere | None)
        ]
        self._rest = self._relations.one_of(self._unlisted)

    def adopt(self, key: str) -> None:
        self._used.add(key)
        if self._unlisted and self.known_as(key) is None:
            self.declared[key] = Element("column")

    def define(self) -> bool:
        """Whether it had fields left to work out."""
        waiting = [key for key in self.declared if key not in self._fields and key not in GENERATED]
        for key in waiting:
            self._fields[key] = self._field(key)
        return bool(waiting)

    def _field(self, key: str) -> Field:
        element = self.declared[key]
        field, flaws = defined_field(key, element, self)
        self._flaws += flaws
        column = self._columns.get(key)
        is_layered = column and isinstance(self._relations.sources.get(column[0]), Elsewhere)
        if (field.formula or element.tag == "group" or field.inputs) and not is_layered:
            return field
        if column and column[0] in self._relations.sources:
            inputs = self._relations.inputs(column, Subtype.IDENTITY)
        elif self._unlisted:
            inputs = [] if self._rest is None else [Input(self._rest, (column or (key,))[-1])]
        else:
            self._lost.append(key)
            return structs.replace(field, unresolved=True)
        return structs.replace(field, inputs=(*inputs, *field.inputs))

    def pick_rows(self) -> None:
        for expression in self._element.iterfind("object-graph/relationships//expression"):
            for name in names_in(expression.get("op")):
                self._rows += self.inputs(name, Subtype.JOIN)
        extracts = self._element.iterfind("extract[@enabled='true']//filter")
        for each in (*self._element.findall("filter"), *extracts):
            self._rows += filtering(each, self, Subtype.FILTER)

    def nodes(self) -> Iterator[Node]:
        yield from self._relations.nodes
        flaws = [*self._relations.flaws, *self._flaws]
        # Tableau keeps the settings of a column that has left its table.
        lost = [self._fields[key].name for key in self._lost if key in self._used]
        for key in set(self._lost) - self._used:
            del self._fields[key]
        if lost:
            message = f"{self.name[-1]} uses fields that none of its tables lists: {some_of(lost)}."
            flaws.append(Flaw(Code.UNKNOWN_COLUMN, message, _STALE))
        extracts = self._element.findall("extract[@enabled='true']")
        has_extract = extracts or None in self._relations.sources.values()
        yield Node(
            self.id,
            self.name,
            "semantic_model",
            fields=tuple(self._fields.values()),
            rows=tuple(dict.fromkeys([*self._relations.rows, *self._rows])),
            flaws=tuple(flaws),
            attributes={"extract": True} if has_extract else {},
        )
