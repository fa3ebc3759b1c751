"""The functions that reach a database, a file or the web."""

import re
from collections.abc import Callable

from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Connection, File, Flaw, Sql
from lineal.sources.bi.power_query.connection_strings import connection_of, settings_of
from lineal.sources.bi.power_query.navigation import field, item
from lineal.sources.bi.power_query.steps import Call
from lineal.sources.bi.power_query.values import (
    HOLE,
    NULL,
    Catalog,
    Content,
    Record,
    Rows,
    Scalar,
    Value,
    blend,
    fields_of,
    lost,
    text_of,
)
from lineal.sql.redaction import without_credentials

_KUSTO = ("AzureDataExplorer.Contents", "Kusto.Contents")
_BOTH = ("database", "schema")
# The platform, what the first arguments are, and the levels that are left to walk through.
_DATABASES: dict[str, tuple[str, tuple[str, ...], tuple[str, ...]]] = {
    "Sql.Databases": ("mssql", ("host",), ("database",)),
    "Sql.Database": ("mssql", ("host", "database"), ()),
    "PostgreSQL.Database": ("postgres", ("host", "database"), ()),
    "MySQL.Database": ("mysql", ("host", "database"), ()),
    "MariaDB.Contents": ("mysql", ("host",), ("database",)),
    "Oracle.Database": ("oracle", ("host",), ()),
    "Teradata.Database": ("teradata", ("host",), ()),
    "DB2.Database": ("db2", ("host", "database"), ()),
    "Sybase.Database": ("sybase", ("host", "database"), ()),
    "Informix.Database": ("informix", ("host", "database"), ()),
    "SapHana.Database": ("hana", ("host",), ("schema",)),
    "Vertica.Database": ("vertica", ("host", "database"), ("schema",)),
    "Impala.Database": ("hive", ("host",), _BOTH),
    "AmazonRedshift.Database": ("redshift", ("host", "database"), ("schema",)),
    "AmazonAthena.Databases": ("athena", ("alias",), _BOTH),
    "Snowflake.Databases": ("snowflake", ("host",), _BOTH),
    "GoogleBigQuery.Database": ("bigquery", (), _BOTH),
    "GoogleBigQueryAad.Database": ("bigquery", (), _BOTH),
    "Databricks.Catalogs": ("databricks", ("host",), _BOTH),
    "Databricks.Contents": ("databricks", ("host",), _BOTH),
    "DatabricksMultiCloud.Catalogs": ("databricks", ("host",), _BOTH),
    "Spark.Tables": ("spark", ("host",), ("schema",)),
    "ApacheSpark.Tables": ("spark", ("host",), ("schema",)),
    "ClickHouse.Database": ("clickhouse", ("host",), ("database",)),
    "Dremio.Databases": ("dremio", ("host",), ("schema",)),
    "CommonDataService.Database": ("mssql", ("host",), ("schema",)),
    **dict.fromkeys(_KUSTO, ("kusto", ("host", "database"), ())),
    "Salesforce.Data": ("salesforce", ("host",), ()),
    "Lakehouse.Contents": ("", (), ("workspace",)),
    "Fabric.Warehouse": ("", (), ("workspace",)),
    "PowerBI.Dataflows": ("", (), ("workspace",)),
    "PowerPlatform.Dataflows": ("", (), ("workspace",)),
}
_FOLDERS = (
    *("Folder.Files", "Folder.Contents", "SharePoint.Files", "SharePoint.Contents", "Hdfs.Files"),
    *("AzureStorage.Blobs", "AzureStorage.DataLake", "DataLake.Contents", "DataLake.Files"),
)
_BYTES = (
    *("File.Contents", "Web.Contents", "Web.BrowserContents", "AzureStorage.BlobContents"),
    "AzureStorage.DataLakeContents",
)
_SQL_PIECE = re.compile(
    rf"--.*|'(?:[^']|'')*+'|(?:[=<>]|\b(?:top|limit|between|in\s*\())\s*{HOLE}", re.I
)


def _database(call: Call) -> Value:
    platform, given, levels = _DATABASES[call.name]
    parts = dict(zip(given, call.arguments, strict=False))
    texts = {part: text_of(value) or "" for part, value in parts.items()}
    options = {name: v for each in call.arguments for name, v in fields_of(each).items()}
    if catalog := text_of(options.get("Catalog")):
        texts["database"] = catalog
    unknown = [value for value in parts.values() if text_of(value) is None and value != NULL]
    found = Catalog("database", Connection(platform, **texts), "", levels, _cause(unknown))
    query = options.get("Query", NULL)
    return found if query == NULL else _native(call, found, query)


def _cause(unknown: list[Value]) -> Flaw | None:
    vague = Flaw(Code.UNKNOWN_NAME, "the place is worked out when it runs", LINK_HINT)
    return (blend(unknown).cause or vague) if unknown else None


def _driver(call: Call) -> Value:
    first = call.name.startswith("AdoDotNet.")
    given = call[first]
    if isinstance(given, Record):
        settings = {name.lower(): text_of(value) or HOLE for name, value in given.fields.items()}
    else:
        text = given.value if isinstance(given, Scalar) and isinstance(given.value, str) else HOLE
        settings = settings_of(text) or {"dsn": text}
    if first:
        settings["provider"] = text_of(call[0]) or ""
    connection = connection_of({name: v for name, v in settings.items() if HOLE not in v})
    cause = _cause([] if connection == connection_of(settings) else [given])
    found = Catalog("database", connection, cause=cause)
    rest = call[first + 1]
    query = rest if call.name.endswith(".Query") else fields_of(rest).get("Query", NULL)
    return found if query == NULL else _native(call, found, query)


def _native(call: Call, catalog: Value, query: Value) -> Rows:
    if not isinstance(catalog, Catalog) or catalog.kind != "database":
        return call.opaque("runs a query in a place that is not known", catalog)
    text = query.value if isinstance(query, Scalar) and isinstance(query.value, str) else HOLE
    # A part that is only a value changes no lineage.
    text = _SQL_PIECE.sub(lambda piece: piece[0].replace(HOLE, "0"), text)
    if HOLE in text:
        flaw = call.flaw("builds its SQL when it runs", query, code=Code.DYNAMIC_SQL)
        return Rows(call.node(flaws=(flaw,)))
    flaws = (call.flaw("runs SQL in a place that is not known", catalog),) if catalog.cause else ()
    return Rows(call.node(sql=Sql(catalog.connection, text), flaws=flaws))


def _located(make: Callable[[str], Value]) -> Callable[[Call], Value]:
    def located(call: Call) -> Value:
        if isinstance(call[0], Content):
            return call[0]
        parts = [call[0], fields_of(call[1]).get("RelativePath", Scalar(""))]
        start, rest = (str(p.value or "") if isinstance(p, Scalar) else HOLE for p in parts)
        whole = f"{start.rstrip('/')}/{rest.lstrip('/')}" if rest else start
        location = without_credentials(whole.partition("?")[0].strip())
        if location and HOLE not in location:
            return make(location)
        return Scalar(is_lost=True, cause=_cause(parts))

    return located


def _reading(make: Callable[[File], Value]) -> Callable[[Call], Value]:
    def reading(call: Call) -> Value:
        content = call[0]
        if isinstance(content, Content):
            return make(content.file)
        if isinstance(content, Catalog) and content.kind == "folder":
            return make(content.file)
        return blend([content])

    return reading


def _kusto(call: Call) -> Value:
    """The third argument is a table's name, or else a query."""
    found = _database(call)
    if call[2] == NULL:
        return found
    if (text_of(call[2]) or "").strip().isidentifier():
        return field(call, item(call, found, Record({"Item": call[2]})), "Data")
    return lost("it runs KQL, which is not followed")


def _cube(call: Call) -> Value:
    hint = "Scan the model's own files, and join them up with `lineal link`."
    return lost(f"{call.name} reads a cube or a published model", hint=hint)


def _unchanged(call: Call) -> Value:
    return call[0] if isinstance(call[0], Content) else blend(call.arguments)


FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    **dict.fromkeys(_DATABASES, _database),
    **{
        f"{driver}.{use}": _driver
        for driver in ("Odbc", "OleDb", "AdoDotNet")
        for use in ("DataSource", "Query")
    },
    **dict.fromkeys(_KUSTO, _kusto),
    "Value.NativeQuery": lambda call: _native(call, call[0], call[1]),
    "Excel.CurrentWorkbook": lambda _: Catalog("workbook"),
    **dict.fromkeys(("AnalysisServices.Database", "AnalysisServices.Databases"), _cube),
    **dict.fromkeys(_BYTES, _located(lambda place: Content(File(place)))),
    **dict.fromkeys(_FOLDERS, _located(lambda place: Catalog("folder", location=place))),
    **dict.fromkeys(
        ("OData.Feed", "SharePoint.Tables", "GoogleSheets.Contents"),
        _located(lambda place: Catalog("feed", location=place)),
    ),
    **dict.fromkeys(
        ("Csv.Document", "Parquet.Document", "Html.Table", "DeltaLake.Table", "Xml.Tables"),
        _reading(lambda file: Rows(file, raw=file)),
    ),
    **dict.fromkeys(
        ("Excel.Workbook", "Access.Database", "Web.Page", "Pdf.Tables"),
        _reading(lambda file: Catalog("parts", location=file.location)),
    ),
    "Json.Document": _reading(lambda file: Content(file, is_parsed=True)),
    **dict.fromkeys(("Binary.Buffer", "Binary.Decompress", "Text.FromBinary"), _unchanged),
}
