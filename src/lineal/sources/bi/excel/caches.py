"""Pivot caches: the fields that pivot tables choose from, and where they come from."""

import re
from xml.etree.ElementTree import Element

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.excel.areas import Areas
from lineal.sources.bi.excel.connections import model_table_id
from lineal.sources.bi.excel.formulas import references
from lineal.sources.bi.excel.parts import Parts, is_set
from lineal.sources.bi.model import LINK_HINT, Field, File, Flaw, Input, Node, Source

_BRACKETED = re.compile(r"\[((?:[^\]]|\]\])*)\]")


class Cache:
    """`fields` are in the order that pivot tables number them, and `captions` name them."""

    def __init__(self, parts: Parts, path: str, areas: Areas, own_models: set[str]) -> None:
        self.id, self._name = f"cache:{path}", parts.name
        root = parts.xml(path)
        self._listed = root.findall("cacheFields/cacheField")
        self._hierarchies = root.findall("cacheHierarchies/cacheHierarchy")
        self._names = [each.get("name", "") for each in self._listed]
        self._flaws: list[Flaw] = []
        self._source = self._source_of(root, parts.related(path, "externalLinkPath"), areas)
        self._is_own_model = self._source in own_models
        self.fields = list(map(self._field, self._listed))
        self.captions = [each.get("caption") or each.get("name", "") for each in self._listed]

    def node(self) -> Node:
        return Node(
            self.id,
            ("Pivot cache",),
            inline=True,
            fields=tuple(self.fields),
            flaws=tuple(self._flaws),
        )

    def _source_of(self, root: Element, files: dict[str, str], areas: Areas) -> Source | None:
        given, cells = root.find("cacheSource"), root.find("cacheSource/worksheetSource")
        if given is not None and given.get("type") == "external" and given.get("connectionId"):
            return f"connection:{given.get('connectionId')}"
        if cells is None:
            self._flaw("A pivot table consolidates ranges, or does not name its source.")
            return None
        name, sheet = cells.get("name", ""), cells.get("sheet", "")
        if file := files.get(cells.get("id", "")):
            return File(file.removeprefix("file:///"), name or sheet)
        stored = [e.get("name", "") for e in self._listed if is_set(e, "databaseField", "1")]
        return areas.at(name, sheet, cells.get("ref", ""), stored)

    def _flaw(self, message: str) -> None:
        self._flaws.append(Flaw(Code.UNSUPPORTED, message, LINK_HINT))

    def _field(self, element: Element) -> Field:
        name, group = element.get("name", ""), element.find("fieldGroup[@base]")
        if formula := element.get("formula"):
            return self._calculated(name, formula)
        if self._source is None:
            return Field(name, unresolved=True)
        if self._hierarchies:
            return self._of_cube(name, self._source)
        if group is not None and not is_set(element, "databaseField", "1"):
            base = self._names[int(group.attrib["base"])]
            return Field(name, (Input(self.id, base, Subtype.TRANSFORMATION),))
        return Field(name, (Input(self._source, name),))

    def _calculated(self, name: str, formula: str) -> Field:
        known = set(map(str.lower, self._names))
        used = list(references(formula))
        inputs = [
            Input(self.id, each.name, each.subtype).counting(each.counted)
            for each in used
            if each.name.lower() in known
        ]
        if len(inputs) < len(used):
            self._flaw(f"The calculated field {name} uses a name that is no field.")
        return Field(
            name, tuple(dict.fromkeys(inputs)), formula, unresolved=len(inputs) < len(used)
        )

    def _of_cube(self, name: str, source: Source) -> Field:
        """`name` is `[Measures].[Sales]` or `[Dimension].[Hierarchy].[Level]`."""
        parts = _parts(name)
        if not self._is_own_model:
            column = parts[-1] if parts[0] == "Measures" else f"{parts[0]} {parts[-1]}"
            return Field(name, (Input(source, column),))
        if parts[0] != "Measures":
            return Field(name, (Input(model_table_id(parts[0]), parts[-1]),))
        measure = next((e for e in self._hierarchies if e.get("uniqueName") == name), Element("no"))
        # Excel writes a measure into the model even for a column that is only summed.
        return Field(name, (Input(model_table_id(measure.get("measureGroup", "")), parts[-1]),))


def _parts(name: str) -> list[str]:
    return [part.replace("]]", "]") for part in _BRACKETED.findall(name)] or [name]
