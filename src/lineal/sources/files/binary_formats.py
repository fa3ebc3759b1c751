"""The schemas of Parquet files, from their footers, and of the sheets of workbooks."""

from itertools import islice
from typing import IO, Any

from lineal.model.errors import LinealError, missing_extra
from lineal.sources.files.fields import Field, struct_type
from lineal.sources.files.headers import table_schema
from lineal.sources.files.schema import Schema
from lineal.sources.files.text_formats import SAMPLED_ROWS

_DAMAGED = "If it is still being written, scan again; else replace or exclude it."
_ARROW_NAMES = {
    **{"int8": "tinyint", "int16": "smallint", "int32": "int", "int64": "bigint"},
    **{"bool": "boolean", "null": "", "date32[day]": "date", "date64[ms]": "date"},
    **dict.fromkeys(("large_string", "string_view"), "string"),
    **dict.fromkeys(("large_binary", "binary_view"), "binary"),
}


def parquet_schema(stream: IO[bytes], name: str) -> Schema:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise missing_extra("Reading Parquet", "files") from None
    try:
        footer = parquet.read_metadata(stream)
        schema = footer.schema.to_arrow_schema()
    except (pyarrow.ArrowException, OSError, ValueError):
        raise LinealError(f"{name} is not a whole Parquet file.", _DAMAGED) from None
    return Schema(tuple(Field(each.name, _type(each.type)) for each in schema), footer.num_rows)


def _type(kind: Any) -> str:
    from pyarrow import types

    if types.is_struct(kind):
        return struct_type((member.name, _type(member.type)) for member in kind)
    if types.is_map(kind):
        return f"map<{_type(kind.key_type)}, {_type(kind.item_type)}>"
    if types.is_dictionary(kind):
        return _type(kind.value_type)
    if hasattr(kind, "value_type"):
        return f"array<{_type(kind.value_type)}>"
    if types.is_decimal(kind):
        return f"decimal({kind.precision}, {kind.scale})"
    if types.is_timestamp(kind):
        return "timestamptz" if kind.tz else "timestamp"
    return "time" if types.is_time(kind) else _ARROW_NAMES.get(str(kind), str(kind))


def sheet_schemas(stream: IO[bytes], name: str, has_header: bool | None) -> dict[str, Schema]:
    """Of the sheets that hold a table: notes in a single column are none."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum
    except ImportError:
        raise missing_extra("Reading Excel", "files") from None
    try:
        with CalamineWorkbook.from_filelike(stream) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            found = {each: _sheet(book.get_sheet_by_name(each), has_header) for each in names}
    except CalamineError as error:
        message = f"{name} cannot be read as a workbook: {str(error).rstrip('.')}."
        raise LinealError(message, _DAMAGED) from None
    return {
        sheet: schema
        for sheet, schema in found.items()
        if schema and (len(schema.fields) > 1 or (schema.rows and not schema.lacks_header))
    }


def _sheet(sheet: Any, has_header: bool | None) -> Schema | None:
    if not sheet.height:
        return None
    rows = [list(map(cell_text, row)) for row in islice(sheet.iter_rows(), SAMPLED_ROWS)]
    schema = table_schema(rows, True, has_header)
    unread = max(0, sheet.end[0] + 1 - len(rows)) if len(rows) == SAMPLED_ROWS else 0
    return schema and schema._replace(rows=(schema.rows or 0) + unread)


def cell_text(cell: object) -> str:
    """A workbook keeps every number as a float."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
