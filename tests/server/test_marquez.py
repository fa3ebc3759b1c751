"""Marquez's own client, against a server on each kind of store."""

import json
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from marquez_client import MarquezClient
from marquez_client.errors import APIError

from lineal import Lineal
from tests.events import (
    DB,
    at,
    column,
    column_lineage,
    dataset,
    dataset_event,
    event,
    job_event,
    parent,
    recorded,
    run_id,
    schema,
)
from tests.server.running import serving

pytestmark = pytest.mark.thorough_when(served=["postgres"])

GLUE = "arn:aws:glue:eu-west-1:123456789012"
RAW, CLEAN, REPORT = "shop.public.raw", "shop.public.clean", "shop.public.report"


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def served(request, tmp_path_factory):
    is_sqlite = request.param == "sqlite"
    store = (
        tmp_path_factory.mktemp("store") if is_sqlite else request.getfixturevalue("postgres_url")
    )
    with serving(store) as running:
        yield running, store


class Marquez(MarquezClient):
    """With the routes that the client has no method for."""

    def __init__(self, server, store, space):
        super().__init__(f"{server.url}/spaces/{space}", timeout_ms=60_000)
        self.http, self.store, self.space = server.http, store, space
        self.base = f"/spaces/{space}/api/v1"
        self._server = server

    def send(self, *events):
        reply = self.http.post(f"{self.base}/lineage/batch", content=json.dumps(events))
        assert reply.json()["status"] == "success"
        self._server.settle()

    def get(self, path, **query):
        return self.http.get(f"{self.base}/{path}", params=query).raise_for_status().json()

    def status(self, path, **query):
        return self.http.get(f"{self.base}/{path}", params=query).status_code

    def lineage(self, node_id, **query):
        return {node["id"]: node for node in self.get("lineage", nodeId=node_id, **query)["graph"]}


@pytest.fixture
def marquez(served, space):
    return Marquez(*served, space)


def utc(minute):
    return at(minute).replace("+00:00", "Z")


def names(listed):
    return [each["name"] for each in listed]


def short(node_id):
    return node_id.partition("#")[0].rpartition(".")[2]


def field_edges(lineage):
    edges = (edge for node in lineage["graph"] for edge in node["outEdges"])
    return {f"{short(edge['origin'])} > {short(edge['destination'])}" for edge in edges}


def cleaning(run="clean", minute=10, source="amount"):
    lineage = column_lineage(
        whole=[column(f"{RAW}.id", "INDIRECT/FILTER")],
        total=[column(f"{RAW}.{source}", "DIRECT/TRANSFORMATION", description="x * 2")],
    )
    output = dataset(CLEAN, schema=schema("total:int"), columnLineage=lineage)
    output["outputFacets"] = {"outputStatistics": {"rowCount": 7}}
    return [
        event("clean", "START", minute, [RAW], run=run),
        event("clean", "COMPLETE", minute + 2, outputs=[output], run=run),
    ]


@pytest.fixture
def shop(marquez):
    raw = dataset(
        RAW,
        schema=schema("id:int", "amount:int"),
        dataSource={"name": "shop/db", "uri": DB},
        documentation={"description": "As it came."},
        tags={"tags": [{"key": "gold"}, {"key": "pii", "field": "id"}]},
    )
    report = dataset(REPORT, columnLineage=column_lineage(sum=[column(f"{CLEAN}.total")]))
    marquez.send(
        event("load", outputs=[raw], tags={"tags": [{"key": "team", "value": "data"}]}),
        *cleaning(),
        event("report", minute=20, inputs=[CLEAN], outputs=[report]),
    )
    return marquez


def test_namespaces_sources_and_tags(shop):
    assert names(shop.list_namespaces()["namespaces"]) == ["default", "etl", DB]
    assert names(shop.list_namespaces(limit=1, offset=1)["namespaces"]) == ["etl"]
    assert shop.get_namespace(DB) == {
        **{"name": DB, "createdAt": utc(0), "updatedAt": utc(20)},
        **{"ownerName": "anonymous", "description": None, "isHidden": False},
    }
    assert names(shop.list_sources()["sources"]) == ["default", "shop/db"]
    assert shop.get_source("shop/db")["connectionUrl"] == DB
    assert names(shop.list_tags()["tags"]) == ["gold", "pii", "team:data"]
    assert names(shop.list_tags(limit=1, offset=2)["tags"]) == ["team:data"]


def test_datasets(shop):
    raw = shop.get_dataset(DB, RAW)
    assert raw["id"] == {"namespace": DB, "name": RAW}
    assert (raw["sourceName"], raw["description"], raw["tags"]) == (
        "shop/db",
        "As it came.",
        ["gold"],
    )
    assert raw["fields"][0] == {"name": "id", "type": "int", "tags": ["pii"], "description": None}
    assert set(raw["facets"]) == {"schema", "dataSource", "documentation", "tags"}
    clean = shop.get_dataset(DB, CLEAN)
    assert (clean["createdAt"], clean["lastModifiedAt"]) == (utc(10), utc(12))
    how = {"transformationDescription": "x * 2", "transformationType": "TRANSFORMATION"}
    source = {"namespace": DB, "dataset": RAW, "field": "amount", **how}
    assert clean["columnLineage"] == [{"name": "total", "inputFields": [source], **how}]
    assert shop.list_datasets(DB, limit=1, offset=1) == {"datasets": [raw], "totalCount": 3}
    assert shop.get(f"namespaces/{quote(DB, safe='')}/datasets", limit=0)["datasets"] == []
    assert shop.list_datasets("etl") == {"datasets": [], "totalCount": 0}


def test_a_dropped_dataset_is_marked(shop):
    drop = dataset(REPORT, lifecycleStateChange={"lifecycleStateChange": "DROP"})
    shop.send(event("drop", minute=30, outputs=[drop]))
    found = shop.get_dataset(DB, REPORT)
    assert (found["deleted"], found["lastLifecycleState"]) == (True, "DROP")


@pytest.mark.parametrize(
    ("namespace", "name"),
    [
        (GLUE, "table/sales/orders"),
        ("s3://bucket", "a/versions/b%2Fc d"),
        ("kafka://broker:9092", "topic:one#é"),
        ("file", "/data/runs"),
    ],
)
def test_names_with_slashes_and_colons(marquez, namespace, name):
    lineage = column_lineage(**{"a:b": [column(f"{RAW}.id")]})
    sent = event(name, inputs=[RAW], outputs=[dataset(name, namespace, columnLineage=lineage)])
    sent["job"]["namespace"] = namespace
    marquez.send(sent)
    own = {"namespace": namespace, "name": name}
    assert marquez.get_dataset(namespace, name)["id"] == own
    assert marquez.get_job(namespace, name)["outputs"] == [own]
    assert marquez.list_job_runs(namespace, name)["totalCount"] == 1
    assert marquez.list_dataset_versions(namespace, name)["versions"][0]["id"] == own
    assert marquez.list_events(namespace)["events"] == [sent]
    nodes = {f"dataset:{DB}:{RAW}", f"dataset:{namespace}:{name}", f"job:{namespace}:{name}"}
    assert all(set(marquez.lineage(node)) == nodes for node in nodes)
    graph = marquez.get_column_lineage_by_dataset_field(namespace, name, "a:b")["graph"]
    assert f"datasetField:{namespace}:{name}:a:b" in {node["id"] for node in graph}


def test_a_dataset_is_one_under_all_of_its_names(marquez):
    link = {"identifiers": [{"namespace": GLUE, "name": "table/sales/orders", "type": "TABLE"}]}
    path = dataset("/orders", "s3://lake", symlinks=link)
    marquez.send(event("write", inputs=[RAW], outputs=[path]))
    assert marquez.get_dataset(GLUE, "table/sales/orders")["name"] == "table/sales/orders"
    assert marquez.get_dataset(GLUE, "sales.orders")["name"] == "/orders"
    assert marquez.get_dataset("s3a://lake", "orders")["name"] == "/orders"
    assert marquez.get_dataset("postgresql://DB", RAW.upper())["id"]["namespace"] == DB
    marquez.send(event("read", minute=5, inputs=[dataset("table/sales/orders", GLUE)]))
    assert names(marquez.list_datasets(GLUE)["datasets"]) == ["table/sales/orders"]
    assert names(marquez.list_datasets("s3://lake")["datasets"]) == ["/orders"]
    assert len(marquez.lineage("job:etl:read")) == 4
    [read] = marquez.get_job_run(run_id("read"))["inputDatasetVersions"]
    version = marquez.get_dataset_version(
        "s3://lake", "/orders", read["datasetVersionId"]["version"]
    )
    assert version["createdByRun"]["id"] == run_id("write")


def test_jobs(shop):
    assert names(shop.list_jobs("etl")["jobs"]) == ["report", "clean", "load"]
    job = shop.get_job("etl", "clean")
    assert shop.list_jobs("etl", limit=1, offset=1) == {"jobs": [job], "totalCount": 3}
    assert (names(job["inputs"]), names(job["outputs"])) == ([RAW], [CLEAN])
    assert (job["type"], job["createdAt"], job["updatedAt"]) == ("BATCH", utc(10), utc(12))
    assert job["latestRuns"] == [job["latestRun"]] == [shop.get_job_run(run_id("clean"))]
    [version] = shop.get("namespaces/etl/jobs/clean/versions")["versions"]
    assert shop.get(f"namespaces/etl/jobs/clean/versions/{job['currentVersion']}") == version
    assert version["id"] == job["latestRun"]["jobVersion"]


def test_jobs_that_stream_fail_or_have_not_run(shop):
    shop.send(
        event("tail", "START", 30, [RAW], jobType={"processingType": "STREAMING"}),
        event("broken", "FAIL", 31, [REPORT]),
        job_event("planned", 32, [RAW]),
    )
    assert shop.get_job("etl", "tail")["type"] == "STREAM"
    assert names(shop.get_job("etl", "broken")["inputs"]) == [REPORT]
    assert "job:etl:report" in shop.lineage("job:etl:broken")
    assert shop.get_job("etl", "planned")["latestRun"] is None
    listed = shop.get("jobs", lastRunStates=["FAILED", "running"])
    assert names(listed["jobs"]) == ["planned", "broken", "tail"]


def test_parents(marquez):
    marquez.send(
        event("dag.task", minute=1, facets={"parent": parent("dag", "dag")}),
        event("spark", minute=2, facets={"parent": parent("dag.task", "dag.task")}),
    )
    task = marquez.get_job("etl", "dag.task")
    assert (task["simpleName"], task["parentJobName"]) == ("task", "dag")
    above = marquez.get_job_run(task["latestRun"]["args"]["run_id"])
    assert (above["state"], above["createdAt"], above["jobVersion"]["name"]) == (
        "NEW",
        utc(1),
        "dag",
    )
    assert marquez.get_job("etl", "dag.task.spark")["name"] == "spark"
    assert marquez.status("namespaces/etl/jobs/other.spark") == 404


def test_run_states_and_paging(marquez):
    kinds = ["START", "COMPLETE", "FAIL", "ABORT", "OTHER"] * 3
    marquez.send(*(event("job", kind, n, run=f"r{n}") for n, kind in enumerate(kinds)))
    page = marquez.list_job_runs("etl", "job", limit=5, offset=5)
    states = ["OTHER", "ABORTED", "FAILED", "COMPLETED", "RUNNING"]
    assert ([run["state"] for run in page["runs"]], page["totalCount"]) == (states, 15)
    latest = marquez.get_job("etl", "job")["latestRuns"]
    assert [run["id"] for run in latest] == [run_id(f"r{n}") for n in range(14, 4, -1)]
    assert marquez.get("namespaces/etl/jobs/job/runs", limit=0) == {"runs": [], "totalCount": 15}


def test_a_run_and_its_facets(marquez):
    nominal = {"nominalStartTime": "2026-03-01T01:00:00+01:00"}
    marquez.send(
        event("job", "COMPLETE", 2, facets={"mine": {"n": 2}, "nominalTime": None}),
        event(
            "job", "START", 0, facets={"mine": {"n": 1}, "nominalTime": nominal}, sql={"query": ""}
        ),
    )
    run = marquez.get_job_run(run_id("job").upper())
    assert (run["startedAt"], run["endedAt"], run["durationMs"]) == (utc(0), utc(2), 120_000)
    assert run["nominalStartTime"] == "2026-03-01T00:00:00Z"
    assert run["facets"] == {"mine": {"n": 2}, "nominalTime": nominal}
    path = f"jobs/runs/{run['id']}/facets"
    assert marquez.get(path, type="run") == {"runId": run["id"], "facets": run["facets"]}
    assert marquez.get(path, type="JOB")["facets"] == {"sql": {"query": ""}}


def test_a_version_for_each_completed_write(shop):
    shop.send(*cleaning("again", 30), event("clean", "FAIL", 40, outputs=[CLEAN], run="failed"))
    listed = shop.list_dataset_versions(DB, CLEAN)
    new, old = listed["versions"]
    assert [v["createdByRun"]["id"] for v in (new, old)] == [run_id("again"), run_id("clean")]
    assert shop.get_dataset(DB, CLEAN)["currentVersion"] == new["version"] != old["version"]
    assert shop.get_dataset_version(DB, CLEAN, old["version"]) == old
    assert shop.list_dataset_versions(DB, CLEAN, 1, 1) == {"versions": [old], "totalCount": 2}
    assert old["createdByRun"]["outputDatasetVersions"] == [
        {
            "datasetVersionId": {"namespace": DB, "name": CLEAN, "version": old["version"]},
            "facets": {"outputStatistics": {"rowCount": 7}},
        }
    ]
    assert shop.get_job_run(run_id("failed"))["outputDatasetVersions"] == []
    with pytest.raises(APIError):
        shop.get_dataset_version(DB, RAW, old["version"])


def test_a_dataset_that_no_run_wrote_has_one_version(marquez):
    marquez.send(dataset_event(dataset(RAW, schema=schema("id:int"))), event("job", inputs=[RAW]))
    [version] = marquez.list_dataset_versions(DB, RAW)["versions"]
    assert (version["createdByRun"], names(version["fields"])) == (None, ["id"])
    [read] = marquez.get_job_run(run_id("job"))["inputDatasetVersions"]
    assert marquez.get_dataset_version(DB, RAW, read["datasetVersionId"]["version"]) == version


def test_depth_counts_jobs_that_share_a_dataset(shop):
    def around(node_id, depth):
        return [short(node).rpartition(":")[2] for node in shop.lineage(node_id, depth=depth)]

    shop.send(event("audit", inputs=[RAW]), dataset_event(dataset("shop.public.alone")))
    assert around(f"dataset:{DB}:{REPORT}", 0) == ["clean", "report", "report"]
    assert around("job:etl:report", 1) == ["clean", "raw", "report", "clean", "report"]
    assert around("job:etl:audit", 1) == ["clean", "raw", "audit", "clean", "load"]
    assert around(f"run:{run_id('load')}", 0) == ["raw", "load"]
    assert around(f"dataset:{DB}:shop.public.alone", 20) == ["alone"]


def test_lineage_shows_runs_and_changes_at_once(shop):
    job, clean = "job:etl:clean", f"dataset:{DB}:{CLEAN}"
    graph = shop.lineage(clean)
    assert (
        graph[job]["outEdges"] == graph[clean]["inEdges"] == [{"origin": job, "destination": clean}]
    )
    assert graph[clean]["data"].items() < shop.get_dataset(DB, CLEAN).items()
    assert graph[job]["data"]["latestRun"] == shop.get_job_run(run_id("clean"))
    shop.send(*cleaning("again", 30))
    graph = shop.lineage(clean)
    assert graph[job]["data"]["latestRun"]["id"] == run_id("again")
    assert graph[clean]["data"]["lastModifiedAt"] == utc(32)
    shop.send(event("export", inputs=[CLEAN]))
    assert set(shop.lineage(clean)) - set(graph) == {"job:etl:export"}


def test_column_lineage_both_ways(shop):
    first, second = "raw:amount > clean:total", "clean:total > report:sum"
    assert field_edges(shop.get_column_lineage_by_dataset(DB, REPORT)) == {first, second}
    assert field_edges(shop.get_column_lineage_by_job("etl", "report", depth=1)) == {second}
    of_field = shop.get_column_lineage_by_dataset_field
    assert field_edges(of_field(DB, CLEAN, "total", with_downstream=True)) == {first, second}
    assert field_edges(of_field(DB, RAW, "amount", with_downstream=True)) == {first, second}
    assert of_field(DB, RAW, "amount") == {"graph": []}
    total, amount = of_field(DB, CLEAN, "total")["graph"]
    assert total["inEdges"] == [{"origin": total["id"], "destination": amount["id"]}]
    assert (total["type"], total["data"]["fieldType"]) == ("DATASET_FIELD", "int")
    [read] = total["data"]["inputFields"]
    assert read["datasetVersion"] == shop.get_dataset(DB, RAW)["currentVersion"]


def test_column_lineage_of_a_version(shop):
    shop.send(*cleaning("again", 30, source="id"))
    new, old = (v["version"] for v in shop.list_dataset_versions(DB, CLEAN)["versions"])
    of_dataset = shop.get_column_lineage_by_dataset
    assert field_edges(of_dataset(DB, CLEAN, version=new)) == {"raw:id > clean:total"}
    assert field_edges(of_dataset(DB, CLEAN, version=old)) == {"raw:amount > clean:total"}
    version = shop.get_job("etl", "report")["currentVersion"]
    graph = shop.get_column_lineage_by_job("etl", "report", version=version)["graph"]
    assert graph[0]["id"] == f"datasetField:{DB}:{CLEAN}:total#{old}"
    node = f"dataset:{DB}:{CLEAN}#{old}"
    assert shop.status("column-lineage", nodeId=node, withDownstream=True) == 400


def test_upstream_runs_are_those_whose_output_was_read(shop):
    shop.send(*cleaning("later", 30))
    runs = shop.get("runlineage/upstream", runId=run_id("report"))["runs"]
    assert [each["run"]["id"] for each in runs] == [*map(run_id, ("report", "clean", "load"))]
    assert runs[1]["run"] == {
        "id": run_id("clean"),
        "start": utc(10),
        "end": utc(12),
        "status": "COMPLETED",
    }
    assert [(i["name"], i["producedByRunId"]) for i in runs[1]["inputs"]] == [(RAW, run_id("load"))]
    assert shop.get("runlineage/upstream", runId=run_id("report"), depth=1)["runs"] == runs[:2]


def test_scanned_tables_join_the_graph(shop, tmp_path):
    (tmp_path / "views.sql").write_text(
        f"CREATE VIEW shop.public.top AS SELECT total AS best FROM {CLEAN};"
        f"INSERT INTO {REPORT} (sum) SELECT total FROM {CLEAN};"
    )
    with Lineal(shop.store, space=shop.space) as lineal:
        lineal.scan(tmp_path / "views.sql", dialect="postgres")
    top = shop.get_dataset("default", "shop.public.top")
    assert (names(top["fields"]), top["lastModifiedAt"]) == (["best"], None)
    assert shop.get_dataset("default", CLEAN)["namespace"] == DB
    assert shop.status("namespaces/nowhere/datasets/shop.public.top") == 404
    [stand_in] = shop.list_jobs("lineal")["jobs"]
    assert (names(stand_in["inputs"]), stand_in["outputs"]) == ([CLEAN], [top["id"]])
    graph = shop.lineage("dataset:default:shop.public.top")
    assert {"job:etl:load", f"job:lineal:{stand_in['name']}"} <= set(graph)
    assert shop.get("jobs")["totalCount"] == 3
    found = shop.get_column_lineage_by_dataset("default", "shop.public.top")
    assert field_edges(found) == {"raw:amount > clean:total", "clean:total > top:best"}


def test_search(shop):
    def found(q, **query):
        return [each["nodeId"] for each in shop.get("search", q=q, **query)["results"]]

    assert found("CLEAN") == ["job:etl:clean", f"dataset:{DB}:{CLEAN}"]
    assert found("clean", filter="JOB") == found("clean", namespace="etl") == ["job:etl:clean"]
    assert found("shop", sort="UPDATE_AT", limit=1) == [f"dataset:{DB}:{REPORT}"]
    assert found("shop", before="2026-03-01") == found("shop", after="2026-03-02") == []


def test_events(shop):
    listed = shop.list_events(limit=2, offset=1)
    assert listed == {"events": cleaning()[::-1], "totalCount": 4}
    after = at(10).replace("+", " ")
    found = shop.get("events/lineage", after=after, before=f"{utc(20)}[UTC]", sortDirection="ASC")
    assert found == {"events": cleaning(), "totalCount": 2}
    assert shop.list_events("other") == {"events": [], "totalCount": 0}


@pytest.mark.parametrize(("period", "length"), [("DAY", 24), ("WEEK", 7)])
def test_stats(marquez, period, length):
    now = {"eventTime": datetime.now(UTC).isoformat()}
    sent = [event("a", "START") | now, event("a", outputs=[RAW]) | now, event("b", "START") | now]
    marquez.send(*sent, event("old", "FAIL") | {"eventTime": "2001-01-01T00:00:00Z"})
    query = {"period": period, "timezone": "Asia/Kathmandu"}
    counts = marquez.get("stats/lineage-events", **query)
    totals = [sum(each[kind] for each in counts) for kind in ("start", "complete", "fail")]
    assert (len(counts), totals) == (length, [2, 1, 0])
    jobs = marquez.get("stats/jobs", **query)
    assert (jobs[0]["count"], jobs[-1]["count"]) == (1, 3)
    assert [marquez.get(f"stats/{s}", **query)[-1]["count"] for s in ("datasets", "sources")] == [
        1,
        1,
    ]


@pytest.mark.parametrize(
    "name",
    ["airflow-bigquery-gcs", "dbt-postgres-structured-logs", "flink-kafka", "spark-hive-ctas"],
)
def test_all_that_real_emitters_sent_can_be_followed(marquez, name):
    marquez.send(*recorded(name))
    jobs = marquez.get("jobs")["jobs"]
    assert any(job["outputs"] for job in jobs)
    for job in jobs:
        graph = marquez.lineage(f"job:{job['namespace']}:{job['name']}")
        edges = [edge for node in graph.values() for edge in node["inEdges"] + node["outEdges"]]
        assert {end for edge in edges for end in edge.values()} <= set(graph)
        for own in job["inputs"] + job["outputs"]:
            found = marquez.get_dataset(*own.values())
            assert marquez.get_dataset_version(*own.values(), found["currentVersion"])["id"] == own


def test_malformed_facets_are_passed_on(marquez):
    odd = {"nominalTime": {"nominalStartTime": "0001-01-01T00:00+09:00"}, "parent": 3, "n": 10**30}
    output = dataset(RAW, schema=[1], dataSource="x", lifecycleStateChange=[]) | {
        "outputFacets": 1.5
    }
    marquez.send(
        event("job", "START", facets=["no"]),
        event("job", outputs=[output], facets=odd, jobType=1, documentation=[], parent="p"),
    )
    assert marquez.lineage("job:etl:job")["job:etl:job"]["data"]["latestRun"]["facets"] == odd
    assert marquez.list_dataset_versions(DB, RAW)["versions"][0]["facets"]["schema"] == [1]


def test_bad_requests_are_refused(shop):
    nobody = run_id("nobody")
    refused = {
        404: [
            *("namespaces/x", "namespaces/%FF/datasets", "namespaces/etl/datasets/x", "sources/x"),
            *("namespaces/etl/jobs/x/runs", "jobs/runs/x", f"jobs/runs/{nobody}/facets?type=run"),
            *("namespaces/file/datasets/%22", "namespaces/etl/jobs/load/versions/x"),
            f"namespaces/{quote(DB, safe='')}/datasets/{RAW}/versions/x",
            *(
                "lineage?nodeId=job:x",
                f"lineage?nodeId=dataset:{DB}:",
                "runlineage/upstream?runId=",
            ),
            *(
                f"lineage?nodeId=datasetField{':' * 3000}",
                f"lineage?nodeId=job:etl:load%23{nobody}",
            ),
            f"column-lineage?nodeId=datasetField:{DB}:{RAW}:x",
        ],
        400: [
            *("lineage?nodeId=x", "events/lineage?after=soon", "namespaces/a%00"),
            *(
                f"stats/jobs?period=WEEK&timezone={z}"
                for z in ("../x", "Europe", "x" * 999, "a/" * 999 + "a")
            ),
        ],
        422: [
            *("lineage", "lineage?nodeId=job:etl:load&depth=-1", "search?q=%20", "stats/jobs"),
            *("jobs?limit=-1", f"events?offset={10**30}", "jobs?lastRunStates=x"),
            "search?q=a&before=2026-13-01",
        ],
    }
    expected = {path: status for status, paths in refused.items() for path in paths}
    assert {path: shop.http.get(f"{shop.base}/{path}").status_code for path in expected} == expected
    most = 2**31 - 1
    assert shop.get("events/lineage", limit=most, offset=most, after="0001-01-01")["events"] == []
    assert len(shop.lineage("job:etl:load", depth=most)) == 6


def test_writes_are_refused(shop):
    with pytest.raises(APIError) as put:
        shop.create_namespace(DB, "me")
    with pytest.raises(APIError) as post:
        shop.tag_dataset(DB, RAW, "pii")
    replies = [error.value.__cause__.response for error in (put, post)]
    assert [reply.status_code for reply in replies] == [405, 404]
    assert all("those that read" in reply.json()["hint"] for reply in replies)


def test_the_description_has_the_routes(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    own = [op for path in paths.values() for op in path.values() if op["tags"] == ["Marquez"]]
    assert {(op["operationId"][:8], op["x-lineal-role"]) for op in own} == {("marquez_", "viewer")}
    assert set(paths["/api/v1/lineage"]) == {"get", "post"}
    assert names(MarquezClient(server.url).list_namespaces()["namespaces"]) == ["default"]
