"""The tables and query tables on a workbook's sheets."""

import re
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element

from msgspec import structs

from lineal.model.problems import Code
from lineal.sources.bi.excel.connections import Link
from lineal.sources.bi.excel.formulas import references
from lineal.sources.bi.excel.parts import WORKBOOK, Parts, is_set
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Node, Pass

_CORNER = re.compile(r"\$?([A-Z]+)\$?(\d*)")


class Areas:
    """`nodes` are by their ids: the `tables`, and the ranges that were asked for."""

    def __init__(self, parts: Parts, book: str, links: Iterable[Link]) -> None:
        self._book = book
        self._sources = {link.id: link.source for link in links}
        self.nodes: dict[str, Node] = {}
        self._corners: dict[tuple[str, str], str] = {}
        self._named: dict[str, tuple[str, str]] = {}
        for each in parts.xml(WORKBOOK).iterfind("definedNames/definedName"):
            sheet, _, cells = (each.text or "").rpartition("!")
            self._named[each.get("name", "").lower()] = sheet.strip("'").replace("''", "'"), cells
        tables, loose = [], []
        for sheet, path in parts.sheets().items():
            for part in parts.related(path, "table").values():
                fills = [parts.xml(each) for each in parts.related(part, "queryTable").values()]
                tables.append((sheet, parts.xml(part), fills[0] if fills else None))
            loose += [(sheet, parts.xml(p)) for p in parts.related(path, "queryTable").values()]
        self._tables = {_name(table).lower() for _, table, _ in tables}
        for sheet, table, fill in tables:
            self._add_table(sheet, table, fill)
        for sheet, fill in loose:
            self._add_query_table(sheet, fill)
        self.tables = list(self.nodes.values())

    def at(self, name: str, sheet: str, cells: str, headings: list[str]) -> str:
        """The id of a table or range. One that is no table is typed in, under these headings."""
        sheet, cells = self._named.get(name.lower(), (sheet, cells))
        for table in (name, cells.partition("[")[0]):
            if area_id(table) in self.nodes:
                return area_id(table)
        if found := self._corners.get((sheet, _corner(cells))):
            return found
        # Excel's own names for ranges mean nothing to their authors.
        name = "" if name.startswith("_xl") else name
        key = area_id(name or f"{sheet}!{cells}")
        label = (self._book, name) if name else (self._book, sheet, cells)
        self.nodes[key] = Node(key, label, "typed_data", fields=tuple(map(Field, headings)))
        return key

    def named_range(self, name: str) -> str | None:
        """Its id. No cell is read, so its columns are those that queries ask for."""
        if name.rpartition("!")[2].lower() not in self._named:
            return None
        key = self.at(name, "", "", [])
        if key == area_id(name):
            self.nodes[key] = structs.replace(self.nodes[key], is_open=True)
        return key

    def _add_table(self, sheet: str, table: Element, fill: Element | None) -> None:
        name = _name(table)
        key, source = area_id(name), self._source(fill)
        bound = _bound_fields(fill)
        fields = []
        for column in table.iterfind("tableColumns/tableColumn"):
            heading, formula = column.get("name", ""), column.findtext("calculatedColumnFormula")
            if given := bound.get(column.get("queryTableFieldId", "")):
                fields.append(Field(heading, (Input(source, given),)))
            else:
                fields.append(
                    self._calculated(heading, formula, name) if formula else Field(heading)
                )
        flaws = tuple(
            Flaw(
                Code.UNSUPPORTED,
                f"{name}[{each.name}] uses cells that it does not name.",
                LINK_HINT,
            )
            for each in fields
            if each.unresolved
        )
        node = Node(
            key,
            (self._book, sheet, name),
            "query" if source else "typed_data",
            fields=tuple(fields),
            flaws=flaws,
        )
        self._add(node, table.get("ref", ""))

    def _calculated(self, heading: str, formula: str, own: str) -> Field:
        inputs, is_unresolved = [], False
        for table, name, use, counted in references(formula):
            # A bare name is a whole table, or else a cell.
            table, name = (name, "") if table is None else (table or own, name)
            is_table = table.lower() in self._tables
            inputs += [Input(area_id(table), name, use).counting(counted)] if is_table else []
            is_unresolved |= not (is_table and name)
        return Field(heading, tuple(dict.fromkeys(inputs)), formula, unresolved=is_unresolved)

    def _add_query_table(self, sheet: str, fill: Element) -> None:
        name, source = fill.get("name", ""), self._source(fill)
        fields = tuple(Field(each, (Input(source, each),)) for each in _bound_fields(fill).values())
        passes = () if fields else (Pass(source),)
        node = Node(
            area_id(f"{sheet}!{name}"), (self._book, sheet, name), fields=fields, passes=passes
        )
        home, cells = self._named.get(re.sub(r"\W", "_", name).lower(), ("", ""))
        self._add(node, cells if home == sheet else "")

    def _source(self, fill: Element | None) -> str:
        key = "" if fill is None else f"connection:{fill.get('connectionId')}"
        return self._sources.get(key, key)

    def _add(self, node: Node, cells: str) -> None:
        self.nodes[node.id] = node
        if cells:
            self._corners[node.name[1], _corner(cells)] = node.id


def area_id(name: str) -> str:
    return f"area:{name.lower()}"


def _name(table: Element) -> str:
    return table.get("displayName") or table.get("name", "")


def _corner(cells: str) -> str:
    found = _CORNER.match(cells)
    return f"{found[1]}{found[2] or 1}" if found else cells


def _bound_fields(fill: Element | None) -> Mapping[str, str]:
    """The result's own name for each, which stays when the heading is changed."""
    fields = () if fill is None else fill.iter("queryTableField")
    bound = (each for each in fields if is_set(each, "dataBound", "1") and each.get("name"))
    return {each.get("id", ""): each.attrib["name"] for each in bound}
