"""A worksheet: what it shows, and what filters, groups, sorts and blends it."""

import re
from collections.abc import Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.sources.bi.model import Field, Input, Node
from lineal.sources.bi.tableau.layout import merged
from lineal.sources.bi.tableau.scopes import (
    MEASURE_NAMES,
    MEASURE_VALUES,
    Names,
    defined_field,
    filtering,
)
from lineal.sources.bi.tableau.tokens import (
    Name,
    bracketed,
    key_of,
    names_in,
    names_in_prose,
    parts_of,
)

_AS_IT_IS = ("", "none", "user", "usr")
# As an instance's `derivation` spells them, and as its name does.
_AGGREGATIONS = frozenset(
    ("sum", "avg", "min", "max", "count", "cnt", "countd", "ctd", "median", "med", "attribute")
) | {"attr", "stdev", "std", "stdevp", "stp", "var", "varp", "vrp", "percentile", "collect", "clct"}
_COUNTS = ("COUNT", "CNT", "COUNTD", "CTD")
_SORTING = ("column", "using", "dimension-to-sort", "measure-to-sort-by")
_TOOLTIP_SHEET = re.compile(r'<Sheet name="([^"]*)"')


class _SheetNames(Names):
    """A data source as one sheet sees it, with the calculations typed into its shelves."""

    def __init__(self, node: str, others: dict[str, Names], source: Names) -> None:
        super().__init__(node, others)
        self.source = source
        self.instances |= source.instances
        self.models = source.models
        self.listed: dict[str, Element] = {}
        self.listed_instances: dict[str, Element] = {}

    def depend_on(self, dependencies: Element) -> None:
        for each in dependencies:
            key = key_of(each.get("name"))
            if each.tag == "column-instance":
                self.instances[key] = self.listed_instances[key] = each
            elif each.tag == "column":
                self.listed[key] = each
                is_computed = each.get("parent-model") or each.find("calculation") is not None
                if is_computed and self.source.known_as(key) is None:
                    self.declared[key] = each

    def known_as(self, key: str) -> Element | None:
        found = (self.declared.get(key), self.source.known_as(key), self.listed.get(key))
        return next((each for each in found if each is not None), None)

    def own_inputs(self, key: str, subtype: Subtype) -> list[Input]:
        if key in self.declared:
            return [Input(self.id, key, subtype)]
        return self.source.own_inputs(key, subtype)


class Sheet:
    def __init__(self, element: Element, name: Name, sources: dict[str, Names]) -> None:
        self._element, self.name, self.id = element, name, f"sheet:{element.get('name')}"
        self._scopes: dict[str, _SheetNames] = {}
        others = dict(sources)
        listed = (each.get("name", "") for each in element.iterfind(".//datasources/datasource"))
        dependencies = element.findall(".//datasource-dependencies")
        for key in chain(listed, (each.get("datasource", "") for each in dependencies)):
            if key not in self._scopes:
                source = sources.get(key) or Names(f"missing:{key}", sources)
                others[key] = self._scopes[key] = _SheetNames(f"{self.id}/{key}", others, source)
        for each in dependencies:
            self._scopes[each.get("datasource", "")].depend_on(each)
        self._data = [key for key in self._scopes if key != "Parameters"]
        self._scope = others[self._data[0]] if self._data else Names("missing", others)
        self._prose = ["".join(_runs(each)) for each in element.iter("formatted-text")]
        self.in_tooltips = [name for text in self._prose for name in _TOOLTIP_SHEET.findall(text)]

    def nodes(self, workbook: Element) -> Iterator[Node]:
        """The last is the chart."""
        flaws = []
        for scope in self._scopes.values():
            found = [defined_field(key, each, scope) for key, each in scope.declared.items()]
            flaws += [flaw for _, own in found for flaw in own]
            if found:
                yield Node(scope.id, self.name, inline=True, fields=tuple(f for f, _ in found))
        placed = list(dict.fromkeys(self._placed()))
        fields = merged([*map(self._field, placed), *map(self._field, self._mentioned())])
        rows = chain(
            (Input(self._scopes[key].source.id) for key in self._data),
            self._filters(workbook),
            self._sorts(),
            self._groups(placed),
            self._blends(workbook),
        )
        picks = tuple(dict.fromkeys(rows))
        yield Node(self.id, self.name, "chart", fields=fields, rows=picks, flaws=tuple(flaws))

    def _placed(self) -> Iterator[Name]:
        find = self._element.iterfind
        shelves = chain(find("table/rows"), find("table/cols"), find("table/pages/column"))
        texts = chain(
            (each.text for each in shelves),
            (each.get("column") for each in find(".//encodings/*")),
            (each.get("value-column") for each in find(".//reference-line")),
        )
        for name in chain.from_iterable(map(names_in, texts)):
            if name[-1] == MEASURE_VALUES:
                yield from self._measure_values(name[0])
            else:
                yield name

    def _measure_values(self, source: str) -> list[Name]:
        """Those that the filter on Measure Names keeps, or else all that the sheet depends on."""
        members: list[Name] = []
        excluded: list[Name] = []
        for each in self._element.iter("filter"):
            if parts_of(each.get("column"))[-1] == MEASURE_NAMES:
                names = (_member(part) for part in each.iterfind(".//groupfilter[@member]"))
                is_exclusion = each.find("groupfilter[@function='except']") is not None
                (excluded if is_exclusion else members).extend(names)
        instances = self._scopes[source].listed_instances if source in self._scopes else {}
        every = (
            (source, *parts_of(each.get("name")))
            for each in instances.values()
            if each.get("type") == "quantitative" and each.get("derivation") != "None"
        )
        return members or [name for name in every if name not in excluded]

    def _mentioned(self) -> Iterator[Name]:
        """Tooltips keep the names of fields that have left the sheet."""
        for name in chain.from_iterable(map(names_in_prose, self._prose)):
            scope, key = self._scopes.get(name[0]), ".".join(name[1:])
            if scope and (key in scope.listed_instances or key in scope.listed):
                yield name

    def _derivation(self, name: Name) -> tuple[Subtype, str]:
        owner, rest = self._scope.owner(name)
        _, derivation = owner.field_of(rest)
        if derivation in _AS_IT_IS:
            return Subtype.IDENTITY, ""
        is_aggregated = derivation in _AGGREGATIONS
        return Subtype.AGGREGATION if is_aggregated else Subtype.TRANSFORMATION, derivation.upper()

    def _field(self, name: Name) -> Field:
        caption = self._scope.caption(name)
        subtype, function = self._derivation(name)
        formula = f"{function}({bracketed(caption)})" if function else ""
        used = (each.counting(function in _COUNTS) for each in self._scope.inputs(name, subtype))
        inputs = (structs.replace(each, expression=formula) for each in used)
        return Field(caption, tuple(inputs), formula)

    def _filters(self, workbook: Element) -> Iterator[Input]:
        """A filter that several sheets share is among each one's slices."""
        slices = [parts_of(each.text) for each in self._element.iterfind(".//slices/column")]
        shared = workbook.iterfind("shared-views/shared-view/filter")
        applied = (each for each in shared if parts_of(each.get("column")) in slices)
        for each in chain(self._element.iter("filter"), applied):
            yield from filtering(each, self._scope, Subtype.FILTER)
        for name in slices:
            yield from self._scope.inputs(name, Subtype.FILTER)

    def _sorts(self) -> Iterator[Input]:
        for each in self._element.iterfind("table/view//*"):
            if "sort" in each.tag:
                for name in chain.from_iterable(names_in(each.get(key)) for key in _SORTING):
                    yield from self._scope.inputs(name, Subtype.SORT)

    def _groups(self, placed: list[Name]) -> Iterator[Input]:
        def is_measure(name: Name) -> bool:
            owner, rest = self._scope.owner(name)
            return owner.field_of(rest)[1] in (*_AGGREGATIONS, "user", "usr")

        if any(map(is_measure, placed)):
            for name in placed:
                if not is_measure(name) and name[0] != "Parameters":
                    yield from self._scope.inputs(name, Subtype.GROUP_BY)

    def _blends(self, workbook: Element) -> Iterator[Input]:
        """Linking fields are among a sheet's dependencies on both sides: mapped, or named alike."""
        if len(self._data) < 2:
            return
        mapped = (
            (self._listed(each.get("key")), self._listed(each.get("value")))
            for each in workbook.iterfind(".//datasource-relationship/column-mapping/map")
        )
        primary, *secondary = map(self._dimensions, self._data)
        alike = ((primary.get(key), name) for each in secondary for key, name in each.items())
        for one, other in chain(mapped, alike):
            if one and other:
                yield from self._scope.inputs(one, Subtype.JOIN)
                yield from self._scope.inputs(other, Subtype.JOIN)

    def _listed(self, text: str | None) -> Name | None:
        source, *rest = parts_of(text)
        if source not in self._scopes or not rest:
            return None
        key, _ = self._scopes[source].field_of(tuple(rest))
        return (source, key) if key in self._scopes[source].listed else None

    def _dimensions(self, source: str) -> dict[str, Name]:
        listed = self._scopes[source].listed
        names = ((source, key) for key, each in listed.items() if each.get("role") == "dimension")
        return {self._scope.caption(name): name for name in names}


def _runs(text: Element) -> Iterator[str]:
    return (run.text or "" for run in text.iter("run"))


def _member(groupfilter: Element) -> Name:
    """It is written as a string, with backslashes before some signs."""
    return parts_of(re.sub(r"\\(.)", r"\1", groupfilter.get("member", "").strip('"')))
