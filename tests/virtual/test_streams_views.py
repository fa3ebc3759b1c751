"""Streams as a user meets them, through `lineal view`."""

import json
import re

import psycopg
import pytest
from s3fs import S3FileSystem

from tests.projects import write
from tests.sources.lake.samples import parquet
from tests.sources.lake.servers import WebHdfs, s3_server, standing_in
from tests.sources.lake.test_iceberg import orders_in
from tests.virtual.streamed import in_duckdb, in_mariadb, in_mongodb, in_postgres, in_sqlite


def table(name):
    return (
        f"CREATE TABLE {name} (id int, v text); INSERT INTO {name} VALUES (1, 'x'), (2, '{name}')"
    )


@pytest.fixture
def servers(postgres_url, mariadb, mongo):
    with in_postgres(postgres_url, table("pg")) as pg, in_mariadb(mariadb, table("my")) as my:
        yield pg, my, in_mongodb(mongo, docs=[{"id": 2, "v": {"name": "docs"}}])[1]


@pytest.fixture
def stores(folder, tmp_path):
    write({"logs/hadoop.parquet": parquet(id=[2], v=["hadoop"])}, tmp_path / "hdfs")
    with s3_server() as endpoint, standing_in(WebHdfs(tmp_path / "hdfs")) as host:
        options = {"key": "testing", "secret": "very-secret-key", "endpoint_url": endpoint}
        s3 = S3FileSystem(**options, skip_instance_cache=True)
        s3.mkdir("lake")
        s3.pipe("lake/raw/cloud.csv", b"id,v\n2,cloud\n")
        storage = {"s3.access-key-id": "testing", "s3.secret-access-key": "very-secret-key"}
        storage |= {"s3.endpoint": endpoint, "py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO"}
        orders_in(f"sqlite:///{tmp_path}/catalog.db", "s3://lake/wh", **storage).catalog.close()
        yield {"url": "s3://lake", "options": options}, f"webhdfs://{host}/logs"


def test_one_view_joins_every_kind_of_source(cli, folder, servers, stores):
    in_sqlite("a.db", table("lite"))
    in_duckdb("b.duckdb", table("duck"))
    write({"lineal.yml": json.dumps({"sources": [*servers, *stores, "a.db", "b.duckdb"]})})
    assert cli("scan").status == 0
    names = ["pg", "my", "lite", "duck", "cloud", "hadoop"]
    values = ", ".join(f"{name}.v" for name in names)
    sql = f"""SELECT id, concat_ws(' ', {values}, docs.v.name, region) AS v
        FROM orders {" ".join(f"JOIN {name} USING (id)" for name in [*names, "docs"])}"""
    assert (made := cli("view", "create", "every", sql)).status == 0, made.err
    shown = cli("view", "preview", "every", "--format", "json")
    assert shown.json["rows"] == [[2, "pg my lite duck cloud hadoop docs eu"]], shown.err


def test_postgres_logs_only_the_needed_columns_and_the_filter(cli, postgres_url):
    script = """CREATE TABLE people (id int, city text, salary numeric, ssn text);
        INSERT INTO people VALUES (1, 'Oslo', 1.5, 'a'), (2, 'Rome', 2, 'b'), (3, 'Oslo', 3, 'c')"""
    with in_postgres(postgres_url, script) as url, psycopg.connect(url, autocommit=True) as admin:
        cli("scan", url)
        cli("view", "create", "everyone", "SELECT * FROM people")
        cli("view", "create", "north", "WITH p AS (FROM everyone) FROM p WHERE city = 'Oslo'")
        admin.execute(f"ALTER DATABASE {admin.info.dbname} SET log_statement = 'all'")
        shown = cli("view", "preview", "SELECT id FROM north WHERE id > 1", "--format", "json")
        (log,) = admin.execute(
            "SELECT pg_read_file(current_setting('data_directory') || '/../log')"
        ).fetchone()
    assert shown.json["rows"] == [[3]]
    (sent,) = re.findall(r'statement: (.* FROM "public"\."people".*)', log)
    assert sent.startswith('COPY (SELECT "id", "city" FROM "public"."people" WHERE ')
    assert '"id" > 1' in sent
    assert "\"city\" = 'Oslo'" in sent


def test_a_type_that_only_late_values_show_decides_the_filter(cli, folder):
    in_sqlite("a.db", "CREATE TABLE t (id int, n int); INSERT INTO t VALUES (1, 2), (2, 2.5)")
    cli("scan", "a.db")
    shown = cli("view", "preview", "SELECT id FROM t WHERE n = 2.5", "--format", "json").json
    assert shown["rows"] == [[2]]
    assert shown["sent"][0]["request"].endswith('WHERE t."n" = ? -- 2.5')


def test_a_nested_view_binds_where_a_guessed_type_would_not(local):
    local.scan(in_sqlite("a.db", "CREATE TABLE t (id, n); INSERT INTO t VALUES (1, 2)"))
    local.create_view("more", "SELECT id, n + 1 AS m FROM t")
    assert local.preview("SELECT id FROM more").rows == [[1]]
