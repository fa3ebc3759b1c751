"""Reads the definitions in a workbook's compressed data model, and decodes none of its rows."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from lineal.model.errors import LinealError, missing_extra
from lineal.sources.bi.excel.parts import plain_xml, unescaped
from lineal.sources.bi.powerbi.data_model import UNPACKING_ERRORS
from lineal.sources.bi.powerbi.tabular import Column, Measure, Partition, PartitionSource, Table

_DEFINITIONS = (".dim.xml", ".scr.xml", ".dsv.xml")
_STATEMENT = re.compile(
    r"""(?:"[^"]*+"|'[^']*+'|\[(?:[^\]]|\]\])*+\]|(?:--|//)[^\n]*+|/\*.*?\*/|[^;])++""", re.DOTALL
)
_MEASURE = re.compile(
    r"(?:\s++|--[^\n]*+)*+CREATE\s+MEASURE\s+(?:\[\w+\]\.)?'((?:[^']|'')*+)'\[((?:[^\]]|\]\])*+)\]\s*=",
    re.IGNORECASE,
)


def stored_tables(file: Path) -> list[Table]:
    """A table's partition has the name that it was imported by."""
    parts = _definitions(file)
    views = {e.get("name", ""): e for root in parts for e in root.iterfind(".//choice/element")}
    dimensions = (each for root in parts for each in root.iterfind("ObjectDefinition/Dimension"))
    tables = {each.findtext("Name", ""): _table(each, views) for each in dimensions}
    for root in parts:
        for command in root.iterfind(".//Commands/Command/Text"):
            for home, measure in _measures(command.text or ""):
                tables.setdefault(home, Table(name=home)).measures.append(measure)
    return list(tables.values())


def _definitions(file: Path) -> list[Element]:
    try:
        from pbixray.loader import DataModelLoader
        from pbixray.utils import get_data_slice
    except ImportError:
        raise missing_extra(f"The data model in {file.name}", "powerbi") from None
    try:
        with tempfile.TemporaryDirectory() as folder:
            loader = DataModelLoader(str(file), on_disk=True, temp_dir=folder)
            with closing(loader.data_model) as backup:
                names = [e["FileName"] for e in backup.file_log]
                wanted = (name for name in names if name.endswith(_DEFINITIONS))
                return [plain_xml(bytes(get_data_slice(backup, name)), name) for name in wanted]
    except (*UNPACKING_ERRORS, ParseError) as error:
        message = f"The data model in {file.name} cannot be unpacked: {str(error).rstrip('.')}."
        raise LinealError(message, "Open it in Excel, and save it again.") from None


def _table(dimension: Element, views: dict[str, Element]) -> Table:
    view = views.get(
        unescaped(dimension.findtext(".//KeyColumn/Source/TableID", "")), Element("absent")
    )
    imported = {e.get("name"): e.get("DbColumnName") for e in view.iterfind(".//element")}
    columns = []
    for each in dimension.iterfind("Attributes/Attribute"):
        name, binding = each.findtext("Name", ""), "KeyColumns/KeyColumn/Source"
        if formula := each.findtext(f"{binding}/Expression"):
            columns.append(Column(name=name, expression=formula))
        elif each.findtext("Type") != "RowNumber":
            key = unescaped(each.findtext(f"{binding}/ColumnID") or name)
            columns.append(Column(name=name, source_column=imported.get(key) or key))
    source = PartitionSource(
        entity_name=view.get("DbTableName", ""),
        schema_name=view.get("DbSchemaName", ""),
    )
    name = dimension.findtext("Name", "")
    return Table(name=name, columns=columns, partitions=[Partition(source=source)])


def _measures(script: str) -> Iterator[tuple[str, Measure]]:
    for statement in _STATEMENT.findall(script):
        if head := _MEASURE.match(statement):
            name, formula = head[2].replace("]]", "]"), statement[head.end() :].strip()
            if not name.startswith("__"):
                yield head[1].replace("''", "'"), Measure(name=name, expression=formula)
