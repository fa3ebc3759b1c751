"""How much of a value gets through what people write, in SQL and in BI tools."""

import pytest

from lineal import resolve_sql
from lineal.sources.bi.excel.formulas import references as in_excel
from lineal.sources.bi.lookml.calculations import references_in
from lineal.sources.bi.power_query.queries import query_nodes
from lineal.sources.bi.powerbi.dax import Formula
from lineal.sources.bi.powerbi.references import references as in_visual
from tests.projects import write
from tests.sources.bi import test_metabase as metabase
from tests.sources.bi import test_superset as superset
from tests.sources.bi import test_tableau as tableau
from tests.sources.bi.test_metabase import server  # noqa: F401
from tests.sources.bi.test_powerbi_dax import CATALOG

# By dialect: what masks, what gives nothing away, and what stays clear.
SQL = {
    "postgres": (
        "md5(e); encode(digest(e, 'sha256'), 'hex'); crypt(e, 's'); pg_catalog.md5(e); max(md5(e));"
        "md5(cast(coalesce(cast(e as text), '_') || '-' || i as text))",
        "count(DISTINCT e); count(e) OVER (); CASE e WHEN '' THEN 1 END; (SELECT count(e) FROM t)",
        "md5(e) || e; max(e); string_agg(e, ''); array_agg(e); lag(e) OVER (); e IS NULL; shard(e)",
    ),
    "snowflake": ("sha2(e, 256); hash(e); hll_accumulate(e)", "hll(e); iff(e = '', 1, 0)", "e"),
    "bigquery": ("to_hex(md5(e)); farm_fingerprint(e); hll_count.init(e)", "countif(e = '')", "e"),
    "tsql": ("convert(varchar(64), hashbytes('MD5', e), 2)", "count_big(e)", "e"),
    "duckdb": ("e.lower().sha256(); md5_number(e)", "approx_count_distinct(e)", "e.lower()"),
    "clickhouse": ("murmurHash3_64(e); halfMD5(e)", "uniqCombined(e); countDistinct(e)", "e"),
}


@pytest.mark.parametrize("dialect", SQL)
def test_sql(dialect):
    groups = zip(SQL[dialect], ("hashed", "nothing", "clear"), strict=True)
    expected = {item.strip(): kind for items, kind in groups for item in items.split(";")}
    items = ", ".join(f"{item} AS x{number}" for number, item in enumerate(expected))
    sql = f"CREATE TABLE t (e varchar(9), i int); CREATE VIEW v AS SELECT {items} FROM t"
    edges = resolve_sql(sql, dialect=dialect).edges
    found = {e.target_column.lower(): e.reveals for e in edges if e.source_column.lower() == "e"}
    assert {item: found[f"x{number}"] for number, item in enumerate(expected)} == expected


def carrying(lineal, files, name):
    write(files, "bi")
    lineal.scan("bi")
    lineal.tag(name, "pii")
    nodes = (node for node in lineal.tagged("pii").nodes if node.inherited)
    return {f"{n.name.rpartition('.')[2]}.{n.column}{'#' * n.masked}" for n in nodes}


def test_tableau(local):
    formulas = {"Loud": "UPPER([e])", "Many": "COUNTD([e]) + 1", "Both": "MAX([e]) + COUNT([e])"}
    fields = "".join(tableau.calculation(*each) for each in formulas.items())
    sheets = tableau.sheet("Count", "[shop].[ctd:e:qk]") + tableau.sheet(
        "List", "[shop].[none:e:nk]"
    )
    book = tableau.workbook(tableau.source(tableau.table("t"), "t.e", fields), sheets)
    assert carrying(local, {"w.twb": book}, "t.e") == {"Shop.e", "Shop.Loud", "Shop.Both", "List.e"}


def test_lookml(local):
    view = """connection: "c"
    view: v { sql_table_name: s.t ;;
      dimension: e {}
      dimension: key { sql: MD5(${e}) ;; }
      measure: many { type: count_distinct sql: ${e} ;; }
      measure: by_hand { type: number sql: COUNT(DISTINCT ${TABLE}.e) ;; }
      measure: last { type: max sql: MD5(${e}) ;; } }"""
    assert carrying(local, {"m.model.lkml": view}, "s.t.e") == {"v.e", "v.key#", "v.last#"}
    assert [used[2] for used in references_in("count(if(1, ${a}, 0)) + ${b}")] == [True, False]


def test_qlik(local):
    script = """T: LOAD e, Hash128(e) AS h FROM t.csv;
    U: LOAD Count(DISTINCT e) AS n, Concat(e) AS every RESIDENT T;"""
    assert carrying(local, {"s.qvs": script}, "t.csv.e") == {"T.e", "T.h#", "U.every"}


def test_superset(local):
    def simple(function):
        used = {"expressionType": "SIMPLE", "column": {"column_name": "region"}}
        return used | {"aggregate": function, "label": function}

    typed = {"expressionType": "SQL", "sqlExpression": "max(md5(region))", "label": "typed"}
    chart = superset.chart("table", metrics=[simple("COUNT_DISTINCT"), simple("MAX"), typed])
    write(superset.files_of(charts=chart), "bi")
    local.scan("bi")
    edges = (edge for edge in local.export().edges if edge.target.endswith(".C"))
    assert {e.target_column: e.reveals for e in edges if e.target_column} == {
        **{"COUNT_DISTINCT": "nothing", "MAX": "clear", "typed": "hashed"}
    }


def test_metabase(server):  # noqa: F811
    totals = [[name, metabase.old(metabase.TOTAL)] for name in ("distinct", "max")]
    server.add("Q", metabase.built(source_table=1, aggregation=totals))
    edges = (edge for edge in server.scan().edges if edge.target_column)
    assert {(e.target_column.split()[0], e.reveals) for e in edges} == {
        *(("Distinct", "nothing"), ("Max", "clear"))
    }


def test_power_bi_and_excel():
    dax = "DISTINCTCOUNT(Sales[Key]) + COUNTROWS(VALUES(Sales[Day])) + MAX(Sales[Qty])"
    uses = Formula(dax, CATALOG, "Sales").uses()
    assert {use.field for use in uses if use.counted and use.field} == {"Key", "Day"}
    column = {"Column": {"Expression": {"SourceRef": {"Entity": "T"}}, "Property": "e"}}
    shown = [{"Aggregation": {"Expression": column, "Function": number}} for number in (2, 3, 5)]
    assert [in_visual(each, [])[0].counted for each in shown] == [True, False, True]
    assert [each.counted for each in in_excel("COUNTIF(T[a],1)+MAX(T[b])")] == [True, False]
    totals = '{{"n", each List.Count(List.Distinct([e]))}, {"m", each List.Max([e])}}'
    m = f'Table.Group(Sql.Database("h", "s"){{[Schema="d",Item="t"]}}[Data], {{"k"}}, {totals})'
    fields = (field for node in query_nodes({"Q": m}, ()) for field in node.fields)
    assert {f.name for f in fields if any(each.counted for each in f.inputs)} == {"n"}
