"""Superset's exports."""

import io
import json
import random
import zipfile
from pathlib import Path

import pytest
import yaml

from lineal.model.edges import Subtype
from lineal.sources.bi.sql_formulas import columns_in
from lineal.sources.bi.superset import accepts
from lineal.sources.bi.superset.assets import Asset, Bundle
from lineal.sources.bi.superset.databases import connection_of
from lineal.sources.bi.superset.document import document_of
from tests.projects import codes, edges, effects, shared, tables, write

DATABASE = {
    "database_name": "Shop",
    "sqlalchemy_uri": "postgresql+psycopg2://bi:hunter@2/x@db.example.com/shop",
    "password": "hunter",
    "uuid": "db",
}
ORDERS = {
    "table_name": "orders",
    "schema": "public",
    "main_dttm_col": "day",
    "uuid": "orders",
    "database_uuid": "db",
    "columns": [
        *({"column_name": name} for name in ("day", "region", "amount", "status", "lon", "lat")),
        {"column_name": "net", "expression": "amount * 0.8"},
    ],
    "metrics": [
        {"metric_name": "count", "expression": "count(*)"},
        {"metric_name": "amount", "expression": "sum(case when status = 'paid' then amount end)"},
    ],
}
SUM = {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "net"}}


def chart(viz_type, **params):
    data = {"slice_name": "C", "viz_type": viz_type, "uuid": "c", "dataset_uuid": "orders"}
    return data | {"params": params}


def dashboard(meta=None, **metadata):
    position = {"CHART-1": {"type": "CHART", "meta": meta or {"uuid": "c", "chartId": 7}}}
    return {"dashboard_title": "D", "uuid": "d", "position": position, "metadata": metadata}


def files_of(**changed):
    assets = {
        "databases": DATABASE,
        "datasets": ORDERS,
        "charts": chart("pie", groupby=["region"], metric=SUM),
        "dashboards": dashboard(),
    }
    return {f"{k}/a_7.yaml": yaml.safe_dump(v) for k, v in (assets | changed).items() if v}


def zipped(files, folder="dashboard_export_20260101T000000"):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in {"metadata.yaml": "version: 1.0.0", **files}.items():
            archive.writestr(f"{folder}/{name}", content)
    return stream.getvalue()


def uses(graph, name):
    return {
        (edge.source_column, edge.target_column or edge.subtype.lower())
        for edge in graph.edges
        if edge.target.endswith(f".{name}")
    }


def feeding(graph, name):
    return [table.source for table in graph.tables if table.target.endswith(f".{name}")]


@pytest.fixture
def scan(local):
    def scanned(**changed):
        write(files_of(**changed), "bi")
        local.scan("bi")
        return local.export()

    return scanned


def test_the_samples(local):
    report = local.scan(str(shared("samples/superset")))
    graph = local.export()
    assert [p.message for p in report.problems] == ["The database of tables is not in the export."]
    charts = feeding(graph, "Chatsky statistics dashboard")
    behind = [source for each in charts for source in feeding(graph, each.partition(".")[2])]
    counts = [behind.count(f"chatsky.datasets.chatsky_{n}") for n in ("node_stats", "stats")]
    assert (len([each for each in charts if ".charts." in each]), counts) == (17, [10, 6])
    assert "test.chatsky_final_nodes -> chatsky.datasets.chatsky_final_nodes" in tables(graph)

    def used(name):
        return {source for source, _ in uses(graph, name)}

    assert used("Node visit ratio monitor") >= {"context_id", "flow_label", "node_label"}
    assert used("Requests") == {"context_id", "request_id", "start_time", "data", "data_key"}
    assert used("Items Sold") == {"quantity_ordered", "order_date"}
    assert used("Latest Fulfilled Order Date") == {"order_created_on", "platform", "order_state"}
    assert ("order_state", "filter") in uses(graph, "Latest Fulfilled Order Date")
    assert sum(".charts." in each for each in feeding(graph, "dashboards.Orders")) == 3
    assert sum(".charts." in each for each in feeding(graph, "Sales Dashboard")) == 10
    assert feeding(graph, "datasets.cleaned_sales_data") == ["cleaned_sales_data"]
    lake, report = "ol_data_lake_production.ol_warehouse_production", "discussion_detail_report"
    assert edges(graph) >= {
        f"{lake}_mart.marts__combined__orders.order_created_on"
        " -> mit-ol.datasets.marts__combined__orders.order_created_date",
        f"{lake}_intermediate.int__combined__course_runs.course_title"
        f" -> mit-ol.datasets.{report}.course_title",
    }
    assert f"{lake}_dimensional.tfact_discussion_events" in feeding(graph, report)
    assert feeding(graph, "Data Detail Discussion") == [f"mit-ol.datasets.{report}"]


@pytest.mark.parametrize(
    ("path", "title"), [("bi", "bi"), ("bi.zip", "bi"), ("bi/dashboards/a_7.yaml", "a_7")]
)
def test_a_column_reaches_the_dashboard_and_no_password_is_stored(local, path, title):
    write(files_of(), "bi")
    write({"bi.zip": zipped(files_of())})
    assert codes(local.scan(path)) == []
    assert effects(local.impact("shop.public.orders.amount")).keys() >= {
        f"{title}.datasets.orders.net",
        f"{title}.datasets.orders.amount (metric)",
        f"{title}.charts.C.SUM(net)",
        f"{title}.dashboards.D.SUM(net)",
    }
    stored = [f for f in Path().rglob("*") if f.is_file() and not f.parts[0].startswith("bi")]
    assert stored
    assert not any(b"hunter" in file.read_bytes() for file in stored)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            chart("big_number_total", metric="amount", groupby=["region"], entity="status"),
            {("amount (metric)", "amount")},
        ),
        (
            chart("table", query_mode="raw", all_columns=["day"], metrics=[SUM]),
            {("day", "day")},
        ),
        (
            chart("table", all_columns=["day"], order_by_cols=['["net", false]']),
            {("day", "day"), ("net", "sort")},
        ),
        (
            chart("line", metrics=["count"], where="status <> 'x'"),
            {("day", "day"), ("day", "group_by"), ("count", "count"), ("status", "filter")},
        ),
        (
            chart("deck_scatter", spatial={"type": "latlong", "lonCol": "lon", "latCol": "lat"}),
            {("lon", "lon"), ("lat", "lat")},
        ),
        (
            chart(
                "plug_in", height={"expressionType": "SQL", "sqlExpression": "lat", "label": "H"}
            ),
            {("lat", "H")},
        ),
        (
            chart("pie", metric={"sqlExpression": "max(unlisted) + {{ metric('count') }}"}),
            {(c, "max(unlisted) + {{ metric('count') }}") for c in ("unlisted", "count")},
        ),
        (
            chart("pie", metric="count", granularity_sqla="day", time_range="Last week"),
            {("count", "count"), ("day", "filter")},
        ),
    ],
)
def test_a_chart_uses_the_controls_of_its_own_type(scan, given, expected):
    graph = scan(charts=given)
    assert (uses(graph, "C"), codes(graph)) == (expected, [])


def test_a_virtual_dataset_is_read_with_its_optional_filters(scan):
    sql = """select region, net from {{ source }} where day > '{{ from_dttm }}'
    {% if filter_values('s') %} and status in {{ filter_values('s') | where_in }} {% endif %}"""
    columns = [{"column_name": "region"}, {"column_name": "net"}]
    changed = {"sql": sql, "template_params": '{"source": "sales"}', "columns": columns}
    graph = scan(datasets=ORDERS | changed | {"metrics": []})
    assert codes(graph) == []
    assert feeding(graph, "orders") == ["shop.public.sales"]
    assert uses(graph, "orders") >= {("net", "net"), ("status", "filter"), ("day", "filter")}


def test_a_native_filter_acts_on_the_dashboard(scan):
    targets = [{"column": {"name": "status"}, "datasetId": 99}]
    graph = scan(dashboards=dashboard(native_filter_configuration=[{"targets": targets}]))
    assert ("status", "filter") in uses(graph, "D")


@pytest.mark.parametrize("meta", [{"chartId": 7}, {"chartId": 1, "sliceName": "C"}])
def test_a_layout_without_uuids(scan, meta):
    assert feeding(scan(dashboards=dashboard(meta)), "D") == ["bi.charts.C"]


@pytest.mark.parametrize(
    ("changed", "code"),
    [
        ({"datasets": None}, "unknown-name"),
        ({"charts": None}, "unknown-name"),
        ({"charts": chart("pie", metric={"sqlExpression": "sum(("})}, "unsupported"),
        ({"charts": chart("pie", metric="gone")}, "unknown-column"),
        ({"datasets": ORDERS | {"sql": "select * from {{ dataset(4) }}"}}, "template"),
    ],
)
def test_what_cannot_be_known_is_a_problem(scan, changed, code):
    assert set(codes(scan(**changed))) == {code}


def test_broken_files_cost_only_themselves(local):
    head = "slice_name: x\nviz_type: pie\nparams: "
    broken = {"charts/b.yaml": head + "[", "charts/c.yaml": head + "[" * 200 + "]"}
    write(files_of() | broken | {"cut.zip": zipped(files_of())[:300]}, "bi")
    assert codes(local.scan("bi")) == ["unreadable-file"] * 3
    assert "bi.charts.C -> bi.dashboards.D" in tables(local.export())


def test_exports_from_before_version_one(local):
    table = ORDERS | {
        "params": '{"database_name": "Shop"}',
        "columns": [{"__TableColumn__": each} for each in ORDERS["columns"]],
    }
    params = {"metric": SUM, "database_name": "Shop", "schema": "public"}
    old = chart("pie") | {"params": json.dumps(params | {"datasource_name": "orders"})}
    board = {"dashboard_title": "D", "slices": [{"__Slice__": old}]}
    whole = {"dashboards": [{"__Dashboard__": board}], "datasources": [{"__SqlaTable__": table}]}
    databases = yaml.safe_dump({"databases": [DATABASE | {"tables": [ORDERS]}]})
    write({"old/a.json": json.dumps(whole), "old/b.yaml": databases})
    assert codes(local.scan("old")) == []
    assert "a.dashboards.D.SUM(net)" in effects(local.impact("a.datasets.orders.net"))
    assert "shop.public.orders.amount -> old.datasets.orders.net" in edges(local.export())


@pytest.mark.parametrize(
    "content",
    [
        "version: 2\nmodels:\n  - name: a\n    columns:\n      - name: b\n",
        "version: 1.0.0\nname: chart\n",
        "table_name: a\ncolumns:\n- column_name: b\n",
        "databases:\n- database_name: a\n",
        '{"dashboards": []}',
        zipped({"a.csv": "a"}),
    ],
    ids=range(6),
)
def test_other_files_are_not_taken(tmp_path, content):
    write({"metadata.yaml": content}, tmp_path)
    assert not accepts(tmp_path / "metadata.yaml", True)


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("snowflake://u:p@acct/DB/S?role=r", ("snowflake", "acct", "DB", "S")),
        ("bigquery://project/set", ("bigquery", "", "project", "set")),
        ("clickhousedb+connect://u:p@h:8123/d", ("clickhouse", "h:8123", "d", "")),
        ("sqlite:////data/a.db", ("sqlite", "/data/a.db", "", "")),
        ("mssql+pyodbc:///?odbc_connect=Pwd%3Dp", ("mssql", "", "", "")),
        ("__SQLALCHEMY_EXAMPLES_URI__", ("", "", "", "")),
    ],
)
def test_connections(uri, expected):
    found = connection_of(uri, "name")
    assert (found.platform, found.host, found.database, found.schema) == expected


def test_the_columns_of_a_formula():
    assert set(columns_in('sum(case when t.a then "B c" end)', "postgres")) == {
        ("t.a", Subtype.CONDITIONAL, "nothing"),
        ("B c", Subtype.AGGREGATION, "clear"),
    }
    assert columns_in("`a b`", "") == [("a b", Subtype.IDENTITY, "clear")]
    assert columns_in("current_date", "other") == []
    assert columns_in("a +* (", "") is None


def mutated(value, chance):
    if chance.random() < 0.06:
        return chance.choice([None, 3, "", "x", "{{", [], [[]], {}, {"a": {}}, [{}], True])
    if isinstance(value, dict):
        return {key: mutated(each, chance) for key, each in value.items()}
    return [mutated(each, chance) for each in value] if isinstance(value, list) else value


def test_misshapen_assets_are_still_read():
    chance = random.Random(1)
    filters = [{"targets": [{"column": {"name": "day"}}], "scope": {"excluded": [1]}}]
    assets = {
        "database": DATABASE,
        "dataset": ORDERS,
        "chart": chart("table", metrics=[SUM], adhoc_filters=[{"subject": "day"}], groupby=["a"]),
        "dashboard": dashboard(native_filter_configuration=filters),
    }
    for _ in range(300):
        own = {
            k: Asset(k, {n: mutated(v, chance) for n, v in a.items()}, k) for k, a in assets.items()
        }
        kinds = {node.kind for node in document_of(Bundle(own), "a", "a").nodes}
        assert kinds >= {"semantic_model", "chart", "dashboard"}


def test_an_asset_saved_as_utf16_is_recognised(tmp_path):
    write({"a.yaml": "slice_name: A\nviz_type: pie\n".encode("utf-16")}, tmp_path)
    assert accepts(tmp_path / "a.yaml", False)
