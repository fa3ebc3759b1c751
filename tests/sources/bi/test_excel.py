"""Workbooks: their connections, queries, tables and pivot tables."""

import base64
import io
import zipfile
from pathlib import Path
from xml.etree.ElementTree import fromstring

from lineal.sources.bi import excel
from lineal.sources.bi.excel import stored_model
from lineal.sources.bi.excel.formulas import references
from tests.projects import codes, columns, edges, effects, shared, tables, write

SERVER = "Provider=MSOLEDBSQL;Data Source=db;Initial Catalog=shop;Password=hunter2"
PIVOT = """<pivotTableDefinition name="Pivot">
<pivotFields><pivotField name="Town"/><pivotField/><pivotField/></pivotFields>
<rowFields><field x="0"/></rowFields><colFields><field x="-2"/></colFields>
<pageFields><pageField fld="1"/></pageFields>
<dataFields><dataField name="Total tax" fld="3"/></dataFields></pivotTableDefinition>"""
CACHE = """<pivotCacheDefinition>{}<cacheFields>
<cacheField name="city"><sharedItems><s v="Atlantis"/></sharedItems></cacheField>
<cacheField name="year"/><cacheField name="net amount"/>
<cacheField name="tax" formula="'net amount'*0.2" databaseField="0"/>
</cacheFields></pivotCacheDefinition>"""


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def related(**targets):
    each = (f'<Relationship Id="{k}" Type="x/{k}" Target="{v}"/>' for k, v in targets.items())
    return f"<Relationships>{''.join(each)}</Relationships>"


def workbook(members, connection="", **on_sheet):
    parts = {
        "xl/workbook.xml": '<workbook><sheets><sheet name="S" id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": related(worksheet="sheets/1.xml"),
        "xl/sheets/_rels/1.xml.rels": related(**on_sheet),
    }
    if connection:
        parts["xl/connections.xml"] = (
            f'<c><connection id="1" name="C">{connection}</connection></c>'
        )
    return zipped(parts | members)


def with_pivot(source, connection=""):
    members = {
        "xl/pivotTables/1.xml": PIVOT,
        "xl/pivotTables/_rels/1.xml.rels": related(pivotCacheDefinition="/xl/cache.xml"),
        "xl/cache.xml": CACHE.format(source),
    }
    return workbook(members, connection, pivotTable="../pivotTables/1.xml")


def test_the_sample_with_sql_and_a_pivot_table(local):
    assert codes(local.scan(shared("samples/excel/RelationalPivotA4.xlsx"))) == []
    found = effects(local.trace("Sheet1.PivotTable1.Sum of Freight"))
    assert [
        name for name, effect in found.items() if effect == "values" and "Invoices" in name
    ] == ["Northwind.dbo.Invoices.Freight"]
    assert local.show("PivotTable1").dataset.kind == "chart"
    rows = ["City", "Country", "CustomerID", "CustomerName", "OrderDate", "ShipCity"]
    assert columns(local, "PivotTable1")[:6] == rows
    assert len(columns(local, "Invoices")) == 13


def test_the_sample_with_power_query(local):
    local.scan(shared("samples/excel/simple.xlsx"))
    graph = local.export()
    assert {(e.source_column, e.target_column) for e in graph.edges} == {
        ("Name",) * 2,
        ("Age",) * 2,
    }
    assert ({n.name.rpartition(".")[2]: n.kind for n in graph.nodes}, codes(graph)) == (
        {"StudentNames": "typed_data", "StudentResults": "query"},
        [],
    )
    assert columns(local, "StudentResults") == ["Name", "Age", "DateTimeGenerated"]


def test_a_pivot_table_over_a_database_table_stores_no_password_or_item(local):
    connection = f"""<dbPr connection="{SERVER}" commandType="3" command='"shop"."dbo"."o"'/>"""
    write({"b.xlsx": with_pivot('<cacheSource type="external" connectionId="1"/>', connection)})
    assert codes(local.scan("b.xlsx")) == []
    assert {e.replace("shop.dbo.o.", "").replace("b.S.", "") for e in edges(local.export())} == {
        *("city -> Pivot.Town", "year -> Pivot.year", "net amount -> Pivot.Total tax"),
        *("city -> Pivot", "year -> Pivot"),
    }
    stored = b"".join(file.read_bytes() for file in Path(".lineal").rglob("*") if file.is_file())
    assert b"Total tax" in stored
    assert b"hunter2" not in stored
    assert b"Atlantis" not in stored


def test_pivot_tables_over_a_range_and_a_cube(local):
    cells = '<cacheSource type="worksheet"><worksheetSource sheet="S" ref="A1:C9"/></cacheSource>'
    server = "Provider=MSOLAP;Data Source=h;Initial Catalog=Cubes"
    cube = f'<dbPr connection="{server}" commandType="1" command="Sales"/>'
    external = '<cacheSource type="external" connectionId="1"/>'
    write({"in/a.xlsx": with_pivot(cells), "in/b.xlsm": with_pivot(external, cube)})
    local.scan("in")
    assert tables(local.export()) == {"a.S.A1:C9 -> a.S.Pivot", "Cubes.Sales -> b.S.Pivot"}
    assert local.show("Cubes.Sales").dataset.namespace == "msolap://h"


def with_table(connection, **members):
    members |= {
        "xl/t.xml": """<table displayName="T" ref="A1:B2"><tableColumns>
            <tableColumn name="Renamed" queryTableFieldId="1"/>
            <tableColumn name="Twice" queryTableFieldId="2">
            <calculatedColumnFormula>T[[#This Row],[Renamed]]*2</calculatedColumnFormula>
            </tableColumn></tableColumns></table>""",
        "xl/_rels/t.xml.rels": related(queryTable="q.xml"),
        "xl/q.xml": """<queryTable connectionId="1"><queryTableField id="1" name="a"/>
            <queryTableField id="2" dataBound="0"/></queryTable>""",
    }
    return workbook(members, connection, table="../t.xml")


def test_a_query_table_follows_odbc_sql(local):
    command = "select x as a_x000d__x000a_from orders"
    write({"b.xlsx": with_table(f'<dbPr connection="DSN=W;PWD=p" command="{command}"/>')})
    local.scan("b.xlsx")
    assert edges(local.export()) == {
        *("orders.x -> b.C.a", "b.C.a -> b.S.T.Renamed", "b.S.T.Renamed -> b.S.T.Twice")
    }
    local.map_namespace("W", "postgres://db:5432", database="shop")
    assert local.show("orders").dataset.namespace == "postgres://db:5432"


def mashup(queries):
    package = zipped({"Formulas/Section1.m": f"section S; {queries}"})
    blob = base64.b64encode(bytes(4) + len(package).to_bytes(4, "little") + package).decode()
    return {"customXml/item1.xml": f"<DataMashup>{blob}</DataMashup>".encode("utf-16")}


def test_a_named_range_that_a_query_reads_is_typed_data(local):
    names = "".join(f'<definedName name="{n}">S!$A$1:$B$9</definedName>' for n in ("Rates", "Idle"))
    members = mashup("""
        shared Get = (name) => Excel.CurrentWorkbook(){[Name=name]}[Content];
        shared Q = Table.PromoteHeaders(Get("Rates"))[[rate]];
        shared Lost = Get("Gone");
    """) | {"xl/workbook.xml": f"<workbook><definedNames>{names}</definedNames></workbook>"}
    write({"b.xlsx": workbook(members, '<dbPr connection="Provider=Mashup;Location=Q"/>')})
    [problem] = local.scan("b.xlsx").problems
    assert "no table or range Gone" in problem.message
    graph = local.export()
    kinds = {node.name: node.kind for node in graph.nodes}
    assert kinds == {"b.Rates": "typed_data", "b.Q": "query", "b.Lost": "query"}
    assert edges(graph) == {"b.Rates.rate -> b.Q.rate"}


def test_a_query_table_follows_power_query(local):
    item = mashup('shared Q = Csv.Document(File.Contents("f"));')
    connection = '<dbPr connection="Provider=Microsoft.Mashup.OleDb.1;Location=Q" command="x"/>'
    write({"b.xlsx": with_table(connection, **item), "lacking.xlsx": with_table(connection)})
    assert codes(local.scan("b.xlsx")) == []
    assert edges(local.export()) > {"f.a -> b.Q.a", "b.Q.a -> b.S.T.Renamed"}
    assert [
        "which the workbook lacks" in p.message for p in local.scan("lacking.xlsx").problems
    ] == [True]


def test_a_data_model_gives_its_columns_and_measures(local, monkeypatch):
    dimension = """<Load><ObjectDefinition><Dimension><Name>Sales</Name><Attributes>
        <Attribute><Name>RowNumber</Name><Type>RowNumber</Type></Attribute>
        <Attribute><Name>Net</Name><KeyColumns><KeyColumn><Source><ColumnID>amount</ColumnID>
        </Source></KeyColumn></KeyColumns></Attribute>
        <Attribute><Name>Tax</Name><KeyColumns><KeyColumn><Source><Expression>[Net] / 5</Expression>
        </Source></KeyColumn></KeyColumns></Attribute></Attributes></Dimension></ObjectDefinition>
        <Commands><Command><Text>-- measures
        CREATE MEASURE 'Sales'[All; tax]=SUM([Tax]);</Text></Command></Commands></Load>"""
    members = {
        "xl/workbook.xml": '<workbook><modelTable name="Sales" connection="C"/></workbook>',
        "xl/model/item.data": "not a model",
    }
    connection = f'<oledbPr connection="{SERVER}"><dbTable name="o"/></oledbPr>'
    write(dict.fromkeys(("a.xlsx", "b.xlsx"), workbook(members, connection)))
    assert any("cannot be unpacked" in each.message for each in local.scan("a.xlsx").problems)
    assert tables(local.export()) == {"shop.dbo.o -> a.Data Model.Sales"}
    monkeypatch.setattr(stored_model, "_definitions", lambda _: [fromstring(dimension)])
    local.scan("b.xlsx")
    assert {edge.replace("b.Data Model.Sales.", "") for edge in edges(local.export())} == {
        *("shop.dbo.o.amount -> Net", "Net -> Tax", "Tax -> All; tax")
    }


def test_formulas_name_columns_and_cells():
    found = references("""IF(T[@[a'#]]="[x]",SUM(U[b]),'My Sheet'!$A$1)+1E+3""")
    assert [(table, name, use.name) for table, name, use, _ in found] == [
        ("T", "a#", "CONDITIONAL"),
        ("U", "b", "AGGREGATION"),
        (None, "'My Sheet'!$A$1", "TRANSFORMATION"),
    ]


def test_plain_workbooks_are_left_and_unreadable_ones_cost_only_themselves(local):
    write({"plain.xlsx": workbook({})})
    assert not excel.accepts(Path("plain.xlsx"), True)
    write(
        {
            "in/locked.xlsx": b"\xd0\xcf\x11\xe0" + bytes(600),
            "in/broken.xlsx": workbook({}, "<dbPr"),
            "in/good.xlsx": with_table(f'<dbPr connection="{SERVER}" command="select a from o"/>'),
        }
    )
    broken, locked = sorted(problem.message for problem in local.scan("in").problems)[::-1]
    assert "not valid XML" in broken
    assert "protected by a password" in locked
    assert columns(local, "T") == ["Renamed", "Twice"]
