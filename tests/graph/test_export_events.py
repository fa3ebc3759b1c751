import json

import pytest

from lineal import Lineal, to_json
from tests import events as make
from tests.event_spec import violations
from tests.projects import SALES, shared, tables, write

RECORDED = (
    *("airflow-bigquery-gcs", "dbt-postgres-build", "dbt-postgres-structured-logs", "dbt-spark"),
    *("flink-kafka", "greatexpectations-postgres", "hive-ctas", "spark-clickhouse"),
    *("spark-hive-ctas", "spark-hive-partial"),
)
QUOTED = """
CREATE TABLE shop.public."Orders" ("Id" int, "Total Due" int, note text);
CREATE VIEW shop.public."Big Orders" AS
SELECT "Id", md5(note) AS "NoteHash", 1 AS one FROM shop.public."Orders" WHERE "Total Due" > 9;
"""
TWO_OUTPUTS = """
CREATE TABLE a (x int); CREATE TABLE b (y int); CREATE TABLE c (x int); CREATE TABLE d (y int);
CREATE PROCEDURE load() LANGUAGE sql AS $$
  INSERT INTO c SELECT x FROM a;
  INSERT INTO d SELECT y FROM b;
$$;
"""


def essence(lineal, by="id"):
    """Datasets with their columns, dataset edges, and column edges."""
    graph = lineal.export()
    label = {node.id: getattr(node, by) for node in graph.nodes}
    of = {node.name: label[node.id] for node in graph.nodes}
    return (
        {label[node.id]: sorted(column.name for column in node.columns) for node in graph.nodes},
        {(label[source], label[node.id]) for node in graph.nodes for source in node.upstream},
        {
            (of[e.source], e.source_column, of[e.target], e.target_column, e.type, e.subtype)
            for e in graph.edges
            if e.subtype != "MENTION"
        },
    )


@pytest.fixture
def copy_of(tmp_path):
    """Exports valid events, and scans them into an empty store."""
    with Lineal(tmp_path / "copy") as copy:

        def scanned(lineal):
            events = lineal.export_events().events
            assert events
            assert violations(events) == []
            file = tmp_path / "events.jsonl"
            file.write_text("".join(to_json(event) + "\n" for event in events))
            assert copy.scan(file).problems == []
            return copy

        yield scanned


def scan_sql(lineal, sql, dialect="postgres", namespace="default"):
    config = {"sources": [{"path": "sql", "dialect": dialect, "namespace": namespace}]}
    write({"sql/all.sql": sql, "lineal.yml": json.dumps(config)})
    lineal.scan()


def datasets(lineal, *selectors, **options):
    events = lineal.export_events(selectors, **options).events
    return {e["dataset"]["name"]: e["dataset"]["facets"] for e in events if "dataset" in e}


def jobs(lineal, *selectors):
    return {
        e["job"]["name"]: tuple([d["name"] for d in e[side]] for side in ("inputs", "outputs"))
        for e in lineal.export_events(selectors).events
        if "job" in e
    }


def test_a_sql_project_survives_the_round_trip(lineal, copy_of):
    write(SALES)
    lineal.scan("sql")
    copy = copy_of(lineal)
    assert essence(copy) == essence(lineal)
    assert copy.runs().runs == []


@pytest.mark.parametrize(
    ("dialect", "namespace", "by"),
    [
        ("postgres", "postgres://db:5432", "id"),
        ("snowflake", "snowflake://org-account", "id"),
        # With no platform to go by, events fold the case of a name, which changes its id.
        ("postgres", "default", "name"),
    ],
)
def test_quoted_names_survive_without_their_quotes(local, copy_of, dialect, namespace, by):
    scan_sql(local, QUOTED, dialect, namespace)
    assert set(datasets(local)) == {"shop.public.Orders", "shop.public.Big Orders"}
    copy = copy_of(local)
    assert essence(copy, by) == essence(local, by)
    assert copy.show("Big Orders.one").column.lineage == "constant"
    assert [edge.reveals for edge in copy.show("Big Orders.NoteHash").upstream] == ["hashed"]


def test_names_that_differ_only_in_case_stay_apart(local, copy_of):
    sql = QUOTED + 'CREATE VIEW shop.public.orders AS SELECT note FROM shop.public."Orders";'
    scan_sql(local, sql, namespace=make.DB)
    assert {'shop.public."Orders"', "shop.public.orders"} < set(datasets(local))
    assert essence(copy_of(local)) == essence(local)


def test_struct_fields_survive(local, copy_of):
    sql = """
    CREATE TABLE p.d.People (id INT64, home STRUCT<city STRING, geo STRUCT<lat FLOAT64>>, j JSON);
    CREATE VIEW p.d.places AS
    SELECT STRUCT(home.city AS town, id AS who) AS place, home.geo.lat, JSON_VALUE(j, '$.a') AS a
    FROM p.d.People;
    """
    scan_sql(local, sql, "bigquery", "bigquery")
    copy = copy_of(local)
    assert ("home.city", "place.town") in {(e[1], e[3]) for e in essence(copy)[2]}
    assert essence(copy) == essence(local)
    assert copy.show("People.home").column.type == local.show("People.home").column.type


def test_files_are_a_namespace_and_a_path(local, copy_of):
    sql = """
    CREATE TABLE t AS SELECT a FROM 's3://bucket/in/a.parquet';
    COPY (SELECT a FROM t) TO '/data/Out.csv';
    """
    scan_sql(local, sql, "duckdb")
    named = [e["dataset"] for e in local.export_events().events if "dataset" in e]
    assert [(d["namespace"], d["name"]) for d in named] == [
        ("default", "t"),
        ("file", "/data/Out.csv"),
        ("s3://bucket", "in/a.parquet"),
    ]
    assert essence(copy_of(local)) == essence(local)


def test_curation_survives(local, copy_of):
    notes = """
    datasets:
      - {name: raw.customers, tags: [gold], columns: [{name: email, tags: ['pii:mail']}]}
    """
    write(SALES | {"sql/notes.lineal.yml": notes})
    local.scan("sql")
    local.add("forecast", kind="model", columns=["month", "revenue:number"])
    local.link("mart.revenue.revenue", "forecast.revenue")
    local.link("raw.customers", "forecast")
    local.unlink("mart.revenue", "mart.report")
    local.describe("forecast", owner="finance", description="Next year's")
    copy = copy_of(local)
    assert essence(copy) == essence(local)
    node = copy.show("forecast").dataset
    assert (node.kind, node.owners, node.description) == ("model", ["finance"], "Next year's")
    assert copy.show("raw.customers").dataset.tags == ["gold"]
    assert copy.show("raw.customers.email").column.tags == ["pii:mail"]


def test_merged_names_are_symlinks(local, copy_of):
    local.ingest([make.event("load", inputs=["shop.old.t"], outputs=["shop.new.t", "shop.new.u"])])
    local.merge("shop.old.t", "shop.new.t")
    links = datasets(local)["shop.new.t"]["symlinks"]["identifiers"]
    assert [(link["namespace"], link["name"]) for link in links] == [(make.DB, "shop.old.t")]
    copy = copy_of(local)
    assert essence(copy) == essence(local)
    assert copy.show("shop.old.t").dataset.id == local.show("shop.new.t").dataset.id


def test_one_name_in_two_namespaces_stays_two_datasets(local, copy_of):
    here, there = (make.dataset("shop.public.t", f"postgres://{h}:5432") for h in ("a", "b"))
    local.ingest([make.event("replicate", inputs=[here], outputs=[there])])
    assert len(essence(local)[0]) == 2
    assert essence(copy_of(local)) == essence(local)


def test_a_job_with_several_outputs_gains_no_edges(local, copy_of):
    scan_sql(local, TWO_OUTPUTS)
    assert jobs(local) == {"load": ([], []), "load.c": (["a"], ["c"]), "load.d": (["b"], ["d"])}
    assert tables(copy_of(local).export()) == {"a -> c", "b -> d"}


def test_a_job_whose_inputs_feed_all_its_outputs_stays_whole(local):
    local.ingest([make.event("fan", inputs=["s.p.a"], outputs=["s.p.b", "s.p.c"])])
    assert jobs(local) == {"fan": (["s.p.a"], ["s.p.b", "s.p.c"])}


def test_row_picking_edges_are_of_the_dataset_and_mentions_are_left_out(local):
    write(SALES)
    local.scan("sql")
    assert "MENTION" in {edge.subtype for edge in local.export().edges}
    events = local.export_events().events
    output = next(e["outputs"][0] for e in events if e.get("job", {}).get("name") == "mart.revenue")
    whole = output["facets"]["columnLineage"]["dataset"]
    assert {
        (each["field"], how["subtype"]) for each in whole for how in each["transformations"]
    } == {*(("id", "JOIN"), ("customer", "JOIN"), ("status", "FILTER"), ("region", "GROUP_BY"))}


@pytest.mark.thorough_when(name=RECORDED[2:])
@pytest.mark.parametrize("name", RECORDED)
def test_recorded_events_survive(local, copy_of, name):
    local.ingest(make.recorded(name))
    assert essence(copy_of(local)) == essence(local)


def test_a_stream_stays_a_stream(local):
    local.ingest(make.recorded("flink-kafka"))
    kinds = [e["job"]["facets"]["jobType"] for e in local.export_events().events if "job" in e]
    assert {kind["processingType"] for kind in kinds} == {"STREAMING"}


@pytest.mark.thorough_when(sample=["fivetran-stripe-bigquery"])
@pytest.mark.parametrize("sample", ["finance-core-duckdb", "fivetran-stripe-bigquery"])
def test_a_dbt_project_survives(local, copy_of, sample):
    local.scan(shared(f"samples/dbt/{sample}"))
    assert essence(copy_of(local)) == essence(local)


def test_selectors_leave_no_trace_of_the_rest(local):
    write(SALES)
    local.scan("sql")
    assert set(datasets(local, "+mart.revenue", exclude="raw.*")) == {"stg.orders", "mart.revenue"}
    assert "raw." not in to_json(local.export_events("+mart.revenue", exclude="raw.*"))
    assert local.export_events(exclude="*").events == []


def test_the_command_writes_the_same_lines_every_time(cli, local, folder):
    write(SALES)
    local.scan("sql")
    printed = cli("export", "--format", "openlineage").out
    events = [json.loads(line) for line in printed.splitlines()]
    assert events == local.export_events().events
    assert {e["eventTime"] for e in events} == {local.revisions().revisions[0].learnt.isoformat()}
    for file in ("out.jsonl", "out.NDJSON"):
        assert "8 events" in cli("export", "--output", file).err
        assert (folder / file).read_text() == printed
    assert len(cli("export", "raw.orders", "--format", "openlineage").out.splitlines()) == 1


def test_a_server_gives_the_same_events(server, space, folder):
    write(SALES)
    with Lineal(server.url, space=space) as remote:
        remote.scan("sql")
        events = remote.export_events("stg.orders+", exclude="mart.report").events
    query = {"space": space, "select": "stg.orders+", "exclude": "mart.report"}
    reply = server.http.get("/api/export/openlineage", params=query)
    assert reply.headers["content-type"] == "application/x-ndjson"
    assert [json.loads(line) for line in reply.text.splitlines()] == events
    assert len(events) == 4


def test_the_judge_notices_bad_formats_and_facets(local):
    local.add("t")
    (event,) = local.export_events().events
    assert violations([event | {"eventTime": "2026-01-01T00:00:00"}])
    assert violations([event | {"producer": "no uri"}])
    del event["dataset"]["facets"]["datasetType"]["datasetType"]
    assert violations([event])
