import json
import shutil
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg import manifest
from pyiceberg.typedef import Record
from pyiceberg.types import DecimalType

from lineal import LinealError
from lineal.model.needs import Filter
from tests.sources.lake.servers import standing_in
from tests.sources.lake.test_iceberg import CATALOG, orders_in
from tests.virtual.streamed import Lake

EXPECTED = [
    {"id": 2, "area": "eu", "amount": 1.5, "tax": None},
    {"id": 3, "area": "Zanzibar", "amount": 1.5, "tax": None},
    {"id": 4, "area": "us", "amount": 2.0, "tax": Decimal("0.25")},
]


@pytest.fixture
def orders(tmp_path):
    table = orders_in(f"sqlite:///{tmp_path}/catalog.db", (tmp_path / "wh").as_uri())
    table.delete("id = 1")
    with table.update_schema() as schema:
        schema.rename_column("region", "area").add_column("tax", DecimalType(4, 2))
    table.append(pa.Table.from_pylist(EXPECTED[2:], table.schema().as_arrow()))
    yield table
    table.catalog.close()


def rows(lake, **options):
    return lake.table("orders", **options).sort_by("id").to_pylist()


def test_renames_deletes_and_partitions_however_the_table_was_scanned(orders, tmp_path):
    places = ["wh", "wh/sales/orders", "wh/sales/orders/metadata", orders.metadata_location[7:]]
    for source in (CATALOG, *places, (tmp_path / "wh").as_uri()):
        shutil.rmtree(tmp_path / ".lineal", ignore_errors=True)
        assert (source, rows(lake := Lake(tmp_path, source))) == (source, EXPECTED)
    assert rows(lake, filters=[Filter("area", "IN", ("eu",))]) == EXPECTED[:1]
    assert len(lake.table("orders", [])) == 3


def test_a_rest_catalog(orders, tmp_path):
    replies = {
        "config": {"defaults": {}, "overrides": {}},
        "namespaces": {"namespaces": [["s"]]},
        "namespaces/s/tables": {"identifiers": [{"namespace": ["s"], "name": "orders"}]},
        "namespaces/s/tables/orders": {"metadata": json.loads(orders.metadata.model_dump_json())},
    }
    with standing_in(lambda path, *_: (200, replies[path.removeprefix("/v1/")], {})) as host:
        assert rows(Lake(tmp_path, f"iceberg+http://{host}")) == EXPECTED


def test_a_moved_table_is_read_where_it_is_and_a_server_stays_in_its_folder(orders, tmp_path):
    pq.write_table(pa.table({"id": [9], "area": ["x"]}), tmp_path / "outside.parquet")
    orders.add_files([str(tmp_path / "outside.parquet")])
    (tmp_path / "wh").rename(tmp_path / "moved")
    lake = Lake(tmp_path, "moved")
    assert [row["id"] for row in rows(lake)] == [2, 3, 4, 9]
    with pytest.raises(LinealError, match="outside its folder"):
        rows(lake, only_listed=True)


def write_deletes(table, content, rows, **more):
    """PyIceberg writes no delete files, but can be made to list one."""
    file = f"{table.location()}/data/deletes-{content.name}.parquet"
    pq.write_table(rows, file.removeprefix("file://"))
    listed = manifest.DataFile.from_args(
        content=content,
        file_path=file,
        file_format=manifest.FileFormat.PARQUET,
        partition=Record("eu"),
        record_count=len(rows),
        file_size_in_bytes=1,
        **more,
    )
    listed.spec_id = table.spec().spec_id
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest.ManifestWriterV2, "content", lambda _: manifest.ManifestContent(1))
        with table.transaction() as change, change.update_snapshot().fast_append() as snapshot:
            snapshot.append_data_file(listed)


def test_deletes_by_position_and_by_equality(orders, tmp_path):
    schema, kinds = orders.schema().as_arrow(), manifest.DataFileContent
    orders.append(pa.Table.from_pylist([{"id": n, "area": "eu"} for n in (5, 6, 7)], schema))
    (file,) = (task.file.file_path for task in orders.scan("id = 5").plan_files())
    write_deletes(orders, kinds.POSITION_DELETES, pa.table({"file_path": [file], "pos": [0]}))
    # 3 is in another partition, and 6 comes back later.
    keys = pa.table({"id": [2, 3, 6]}, pa.schema([schema.field("id")]))
    write_deletes(orders, kinds.EQUALITY_DELETES, keys, equality_ids=[1])
    orders.append(pa.Table.from_pylist([{"id": 6, "area": "eu"}], schema))
    lake = Lake(tmp_path, "wh")
    assert [row["id"] for row in rows(lake)] == [3, 4, 6, 7]
    assert len(lake.table("orders", ["amount"])) == 4
