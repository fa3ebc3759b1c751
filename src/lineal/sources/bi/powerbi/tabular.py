"""A tabular model as model.bim spells it. Its other forms are turned into this one."""

import json
from typing import Any

import msgspec
from msgspec import Struct

from lineal.model.errors import LinealError

Text = str | list[str]
Json = dict[str, Any]


class Part(Struct, kw_only=True, rename="camel"):
    name: str = ""
    description: Text = ""
    expression: Text = ""
    file: str = ""
    line: int = 0


class ColumnName(Part):
    table: str = ""
    column: str = ""


class AlternateOf(Part):
    """What a column of an aggregation table sums up: a column, or a table's rows."""

    base_column: ColumnName | str = ""
    base_table: str = ""

    def base(self) -> tuple[str, str]:
        given = self.base_column
        return (self.base_table, given) if isinstance(given, str) else (given.table, given.column)


class Column(Part):
    type: str = ""
    data_type: str = ""
    source_column: str = ""
    sort_by_column: str = ""
    alternate_of: AlternateOf | None = None


class Measure(Part):
    kpi: Json = {}
    format_string_definition: Part | None = None
    detail_rows_definition: Part | None = None


class PartitionSource(Part):
    type: str = "query"
    query: Text = ""
    data_source: str = ""
    entity_name: str = ""
    schema_name: str = ""
    expression_source: str = ""


class Partition(Part):
    mode: str = ""
    source: PartitionSource = msgspec.field(default_factory=PartitionSource)


class Level(Part):
    column: str = ""


class Hierarchy(Part):
    levels: list[Level] = []


class CalculationGroup(Part):
    calculation_items: list[Measure] = []


class RefreshPolicy(Part):
    source_expression: Text = ""


class ColumnGroup(Part):
    primary_column: str = ""
    associated_columns: list[str] = []
    columns: list[str] = []


class Calendar(Part):
    calendar_column_groups: list[ColumnGroup] = []

    def column_names(self) -> list[str]:
        groups = self.calendar_column_groups
        return [n for g in groups for n in (g.primary_column, *g.associated_columns, *g.columns)]


class Table(Part):
    columns: list[Column] = []
    measures: list[Measure] = []
    partitions: list[Partition] = []
    hierarchies: list[Hierarchy] = []
    calendars: list[Calendar] = []
    calculation_group: CalculationGroup | None = None
    refresh_policy: RefreshPolicy | None = None


class Relationship(Part):
    from_table: str = ""
    from_column: str = ""
    to_table: str = ""
    to_column: str = ""
    is_active: bool = True


class Permission(Part):
    filter_expression: Text = ""


class Role(Part):
    table_permissions: list[Permission] = []


class DataSource(Part):
    connection_string: str = ""
    provider: str = ""
    connection_details: Json = {}


class Expression(Part):
    parameter_values_column: ColumnName | None = None


class Model(Part):
    tables: list[Table] = []
    relationships: list[Relationship] = []
    expressions: list[Expression] = []
    functions: list[Part] = []
    data_sources: list[DataSource] = []
    roles: list[Role] = []


def text_of(text: Text) -> str:
    return (text if isinstance(text, str) else "\n".join(text)).strip()


def model_of(content: object, name: str) -> Model:
    try:
        return msgspec.convert(_without_nulls(content), Model, strict=False)
    except msgspec.ValidationError as error:
        message = f"{name} is not a tabular model: {error}."
        raise LinealError(message, "Open it in its tool, and save it again.") from None


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def json_of(data: bytes | str, name: str) -> Any:
    """In UTF-8 or UTF-16, with or without a byte order mark."""
    try:
        return json.loads(data, strict=False)
    except ValueError as error:
        message = f"{name} is not valid JSON: {error}."
        raise LinealError(message, "Look for a merge conflict, or save it again.") from None
