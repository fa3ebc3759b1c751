"""Reads the definitions in a .pbix file's compressed model, and decodes none of its rows."""

import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import ParseError

from lineal.model.errors import LinealError, missing_extra
from lineal.sources.bi.powerbi.tabular import Json, Model, json_of, model_of

MAX_MODEL_BYTES = 2 * 2**30
AS_TEMPLATE = "Save it as a template (.pbit) or a project (.pbip), which hold no data."
_COLUMN_TYPES = {2: "calculated", 3: "rowNumber", 4: "calculatedTableColumn"}
_SOURCE_TYPES = {1: "query", 2: "calculated", 3: "none", 4: "m", 5: "entity", 6: "policyRange"}
_DATA_TYPES = {2: "string", 6: "int64", 8: "double", 9: "dateTime", 10: "decimal", 11: "boolean"}
UNPACKING_ERRORS = (
    RuntimeError,
    ValueError,
    LookupError,
    AttributeError,
    TypeError,
    OSError,
    MemoryError,
)


def stored_model(file: Path, size: int) -> Model:
    try:
        from pbixray.loader import DataModelLoader
        from pbixray.utils import get_data_slice
    except ImportError:
        raise missing_extra(f"The model in {file.name}", "powerbi") from None
    if size > MAX_MODEL_BYTES:
        raise LinealError(f"The model in {file.name} is larger than 2 GB.", AS_TEMPLATE)
    try:
        # The definitions lie in one compressed stream with the data, which must pass by on disk.
        with tempfile.TemporaryDirectory() as folder:
            loader = DataModelLoader(str(file), on_disk=True, temp_dir=folder)
            with closing(loader.data_model) as backup:
                metadata = bytes(get_data_slice(backup, "metadata.sqlitedb"))
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(metadata)
            return model_of(_Metadata(database).model(), file.name)
    except (*UNPACKING_ERRORS, ParseError, sqlite3.Error) as error:
        message = f"The model in {file.name} cannot be unpacked: {str(error).rstrip('.')}."
        raise LinealError(message, AS_TEMPLATE) from None


def _part(row: Json) -> Json:
    return {key.lower(): row.get(key) for key in ("Name", "Description", "Expression")}


class _Metadata:
    """Its tables and their columns vary with the version that saved it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        database.row_factory = sqlite3.Row
        self._database = database
        listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        self._kinds = {name for (name,) in listed}
        self._groups: dict[tuple[str, str], dict[object, list[Json]]] = {}

    def _rows(self, kind: str) -> list[Json]:
        rows = self._database.execute(f"SELECT * FROM [{kind}]") if kind in self._kinds else ()
        return [dict(row) for row in rows]

    def _where(self, kind: str, key: str, value: object) -> list[Json]:
        if (kind, key) not in self._groups:
            groups = self._groups[kind, key] = defaultdict(list)
            for row in self._rows(kind):
                groups[row.get(key)].append(row)
        return self._groups[kind, key].get(value, []) if value else []

    def _one(self, kind: str, identifier: object) -> Json:
        return next(iter(self._where(kind, "ID", identifier)), {})

    def _name(self, kind: str, identifier: object) -> str | None:
        row = self._one(kind, identifier)
        return row.get("Name") or row.get("ExplicitName") or row.get("InferredName")

    def model(self) -> Json:
        # The lowest flag marks the engine's own tables, for hierarchies and relationships.
        tables = [row for row in self._rows("Table") if not (row.get("SystemFlags") or 0) & 1]
        return {
            "tables": list(map(self._table, tables)),
            "relationships": list(map(self._relationship, self._rows("Relationship"))),
            "expressions": list(map(self._expression, self._rows("Expression"))),
            "functions": list(map(_part, self._rows("Function"))),
            "dataSources": list(map(self._data_source, self._rows("DataSource"))),
            "roles": list(map(self._role, self._rows("Role"))),
        }

    def _column_name(self, identifier: object) -> Json | None:
        table = self._name("Table", self._one("Column", identifier).get("TableID"))
        return {"table": table, "column": self._name("Column", identifier)} if table else None

    def _expression(self, row: Json) -> Json:
        column = self._column_name(row.get("ParameterValuesColumnID"))
        return _part(row) | {"parameterValuesColumn": column}

    def _calendar(self, row: Json) -> Json:
        columns = [
            self._name("Column", each["ColumnID"])
            for group in self._where("CalendarColumnGroup", "CalendarID", row["ID"])
            for each in self._where("CalendarColumnReference", "CalendarColumnGroupID", group["ID"])
        ]
        return _part(row) | {"calendarColumnGroups": [{"columns": columns}]}

    def _alternate(self, row: Json) -> Json:
        return {
            "baseColumn": self._column_name(row.get("BaseColumnID")),
            "baseTable": self._name("Table", row.get("BaseTableID")),
        }

    def _partition(self, row: Json) -> Json:
        return {"source": self._source(row), "mode": "directQuery" if row.get("Mode") == 1 else ""}

    def _table(self, row: Json) -> Json:
        def own(kind: str) -> list[Json]:
            return self._where(kind, "TableID", row["ID"])

        items = self._where("CalculationItem", "CalculationGroupID", row.get("CalculationGroupID"))
        policy = self._one("RefreshPolicy", row.get("RefreshPolicyID"))
        return _part(row) | {
            "columns": list(map(self._column, own("Column"))),
            "measures": list(map(self._measure, own("Measure"))),
            "partitions": list(map(self._partition, own("Partition"))),
            "hierarchies": list(map(self._hierarchy, own("Hierarchy"))),
            "calendars": list(map(self._calendar, own("Calendar"))),
            "calculationGroup": {"calculationItems": list(map(_part, items))} if items else None,
            "refreshPolicy": {"sourceExpression": policy.get("SourceExpression")},
        }

    def _column(self, row: Json) -> Json:
        types = (_DATA_TYPES.get(row.get(f"{how}DataType", 0)) for how in ("Explicit", "Inferred"))
        alternates = map(self._alternate, self._where("AlternateOf", "ColumnID", row["ID"]))
        return _part(row) | {
            "name": self._name("Column", row["ID"]),
            "alternateOf": next(alternates, None),
            "type": _COLUMN_TYPES.get(row.get("Type") or row.get("BindingType") or 0),
            "dataType": next(filter(None, types), None),
            "sourceColumn": row.get("SourceColumn"),
            "sortByColumn": self._name("Column", row.get("SortByColumnID")),
        }

    def _measure(self, row: Json) -> Json:
        kpi = self._one("KPI", row.get("KPIID"))
        form = self._one("FormatStringDefinition", row.get("FormatStringDefinitionID"))
        return _part(row) | {"kpi": kpi, "formatStringDefinition": _part(form)}

    def _source(self, row: Json) -> Json:
        text = row.get("QueryDefinition")
        return {
            "type": _SOURCE_TYPES.get(row.get("Type") or row.get("BindingType") or 1, "none"),
            **dict.fromkeys(("expression", "query", "entityName"), text),
            "schemaName": row.get("SchemaName"),
            "dataSource": self._name("DataSource", row.get("DataSourceID")),
            "expressionSource": self._name("Expression", row.get("ExpressionSourceID")),
        }

    def _hierarchy(self, row: Json) -> Json:
        levels = [
            _part(each) | {"column": self._name("Column", each.get("ColumnID"))}
            for each in self._where("Level", "HierarchyID", row["ID"])
        ]
        return _part(row) | {"levels": levels}

    def _relationship(self, row: Json) -> Json:
        ends = {
            f"{end.lower()}{kind}": self._name(
                kind, row.get(f"{end}{kind}ID") or row.get(f"{end}End{kind}ID")
            )
            for end in ("From", "To")
            for kind in ("Table", "Column")
        }
        return {**ends, "isActive": bool(row.get("IsActive", True))}

    def _data_source(self, row: Json) -> Json:
        details = json_of(row.get("ConnectionDetails") or "{}", "A data source")
        return _part(row) | {"connectionDetails": details}

    def _role(self, row: Json) -> Json:
        permissions = [
            {
                "name": self._name("Table", each["TableID"]),
                "filterExpression": each["FilterExpression"],
            }
            for each in self._where("TablePermission", "RoleID", row["ID"])
        ]
        return _part(row) | {"tablePermissions": permissions}
