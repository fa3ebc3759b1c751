# ruff: noqa: E501
import uuid
from datetime import datetime

import pytest

from lineal import Lineal, LinealError
from tests.projects import codes, dotted
from tests.servers import HOST, free_port
from tests.sources.lake.samples import names, sizes, stored, types
from tests.sources.lake.servers import mongo_client

ORDERS = [
    {
        "_id": n,
        "who": 1,
        "total": 2.5,
        "items": [{"sku": "a", "qty": 2}],
        "ship": {"city": "x", "zip": "y"},
    }
    for n in (1, 2)
]
PEOPLE = [{"_id": 1, "name": "Quentin", "boss": 1}]
ONLY = {"$project": {"_id": 0, "total": 1}}
JOINED = {"$lookup": {"from": "people", "localField": "who", "foreignField": "_id", "as": "p"}}
JOIN_KEYS = "orders.who JOIN, people._id JOIN"

# A pipeline on `orders`, and its edges: source, subtype, and target unless it is the whole view.
CASES = {
    "project": (
        [{"$project": {"ship": {"city": 1}, "sum": "$total", "tax": {"$multiply": ["$total", 2]}, "k": {"$literal": "$who"}}}],
        "orders._id IDENTITY _id, orders.ship.city IDENTITY ship.city, orders.total IDENTITY sum, orders.total TRANSFORMATION tax",
    ),
    "set_unset": (
        [{"$set": {"total": {"$cond": ["$who", "$total", 0]}, "who": "$$REMOVE"}}, {"$unset": ["_id", "items", "ship.zip"]}],
        "orders.who CONDITIONAL total, orders.total TRANSFORMATION total, orders.ship.city IDENTITY ship.city",
    ),
    "match_sort": (
        [
            {"$match": {"$or": [{"ship.zip": "$total"}, {"items": {"$elemMatch": {"qty": 2}}}], "$expr": {"$gt": ["$who", 0]}}},
            {"$sort": {"_id": -1}}, {"$limit": 5}, ONLY,
        ],
        "orders.ship.zip FILTER, orders.items.qty FILTER, orders.who FILTER, orders._id SORT, orders.total IDENTITY total",
    ),
    "unwind_group": (
        [{"$unwind": "$items"}, {"$group": {"_id": {"w": "$who"}, "q": {"$sum": "$items.qty"}, "n": {"$sum": 1}}}],
        "orders.items JOIN, orders.who GROUP_BY, orders.who IDENTITY _id.w, orders.items.qty AGGREGATION q",
    ),
    "lookup": (
        [JOINED, {"$project": {"_id": 0, "p": 1}}],
        f"{JOIN_KEYS}, people._id IDENTITY p._id, people.name IDENTITY p.name, people.boss IDENTITY p.boss",
    ),
    "lookup_unwind": (
        [JOINED, {"$unwind": "$p"}, {"$project": {"_id": 0, "name": "$p.name"}}],
        f"{JOIN_KEYS}, people.name IDENTITY name",
    ),
    "sub_pipeline": (
        [
            {"$lookup": {"from": "people", "let": {"w": "$who"}, "as": "p", "pipeline": [
                {"$match": {"$expr": {"$and": [{"$eq": ["$_id", "$$w"]}, {"$gt": ["$boss", 0]}]}}},
                {"$project": {"_id": 0, "up": {"$toUpper": "$name"}}},
            ]}},
            {"$replaceWith": {"$mergeObjects": [{"$first": "$p"}, {"total": "$total"}]}},
        ],
        f"{JOIN_KEYS}, people.boss FILTER, people.name TRANSFORMATION up, orders.total IDENTITY total",
    ),
    "graph": (
        [
            {"$graphLookup": {"from": "people", "startWith": "$who", "connectFromField": "boss", "connectToField": "_id", "as": "p"}},
            {"$project": {"_id": 0, "chain": "$p.name"}},
        ],
        f"{JOIN_KEYS}, people.boss JOIN, people.name IDENTITY chain",
    ),
    "union": (
        [ONLY, {"$unionWith": {"coll": "people", "pipeline": [{"$project": {"total": "$boss"}}]}}],
        "orders.total IDENTITY total, people.boss IDENTITY total, people._id IDENTITY _id",
    ),
    "root": (
        [{"$replaceRoot": {"newRoot": "$ship"}}, {"$project": {"zip": 1}}],
        "orders.ship.zip IDENTITY zip",
    ),
    "latest": (
        [{"$group": {"_id": "$who", "d": {"$first": "$$ROOT"}}}, {"$replaceWith": "$d"}, ONLY],
        "orders.who GROUP_BY, orders.total AGGREGATION total",
    ),
    "elements": (
        [{"$project": {"_id": 0, "skus": {"$map": {"in": "$$i.sku", "as": "i", "input": {
            "$filter": {"input": "$items", "cond": {"$gt": ["$$this.qty", 1]}}
        }}}}}],
        "orders.items.sku TRANSFORMATION skus, orders.items.qty CONDITIONAL skus",
    ),
    "facet": (
        [{"$facet": {"n": [{"$count": "all"}], "top": [{"$sortByCount": "$who"}]}}],
        "orders.who GROUP_BY, orders.who IDENTITY top._id",
    ),
    "bucket": (
        [{"$bucket": {"groupBy": "$total", "boundaries": [0, 9]}}],
        "orders.total GROUP_BY, orders.total TRANSFORMATION _id",
    ),
    "window": (
        [
            {"$setWindowFields": {"partitionBy": "$who", "sortBy": {"_id": 1}, "output": {
                "total": {"$sum": "$total", "window": {"documents": ["unbounded", "current"]}}
            }}},
            ONLY,
        ],
        "orders.total AGGREGATION total, orders.who WINDOW total, orders._id WINDOW total",
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def mongo():
    with mongo_client() as client:
        yield client


def url(database, account="root:root-secret"):
    host, port = database.client.address
    return f"mongodb://{account}@{host}:{port}/{database.name}?authSource=admin"


@pytest.fixture
def database(mongo):
    return mongo[f"d{uuid.uuid4().hex[:8]}"]


@pytest.fixture(scope="module")
def shop(mongo, tmp_path_factory):
    mongo.shop.orders.insert_many(ORDERS)
    mongo.shop.people.insert_many(PEOPLE)
    for name, (pipeline, _) in CASES.items():
        mongo.shop.create_collection(name, viewOn="orders", pipeline=pipeline)
    mongo.shop.create_collection(
        "above", viewOn="unwind_group", pipeline=[{"$set": {"k": "$_id.w"}}]
    )
    filled = [{"$match": {"who": 1}}, {"$fill": {"output": {"total": {"value": 0}}}}, ONLY]
    mongo.shop.create_collection("filled", viewOn="orders", pipeline=filled)
    with Lineal(tmp_path_factory.mktemp("shop")) as lineal:
        lineal.scan(url(mongo.shop))
        yield lineal


def edges_into(lineal, view):
    return {
        f"{dotted(e.source, e.source_column)} {e.subtype} {e.target_column or ''}".strip().removeprefix(
            "shop."
        )
        for e in lineal.export().edges
        if e.target == f"shop.{view}"
    }


@pytest.mark.parametrize("view", CASES)
def test_a_view_has_its_edges_and_the_fields_that_the_engine_gives(shop, mongo, view):
    assert edges_into(shop, view) == set(CASES[view][1].split(", "))
    assert set(types(shop, f"shop.{view}")) == {
        name for each in mongo.shop[view].find() for name in each
    }


def test_views_on_views_with_evidence(shop):
    assert types(shop, "above") == {"_id": "struct<w bigint>", "q": None, "n": None, "k": "bigint"}
    assert ("shop.above", "k") in {(n.name, n.column) for n in shop.impact("orders.who").nodes}
    (edge,) = (
        e for e in shop.export().edges if (e.target, e.target_column) == ("shop.unwind_group", "q")
    )
    assert (edge.line, edge.expression) == (2, '{"q": {"$sum": "$items.qty"}}')


def test_an_unknown_stage_gives_table_lineage_and_a_problem(shop):
    graph = shop.export()
    assert [(p.code, p.file, p.line) for p in graph.problems] == [("unsupported", "shop.filled", 2)]
    assert [t.columns for t in graph.tables if t.target == "shop.filled"] == ["unknown"]
    assert edges_into(shop, "filled") == {"orders.who FILTER"}


def test_sampled_fields_validators_and_sizes(local, folder, database):
    schema = {
        "required": ["n"],
        "properties": {"rare": {"bsonType": "date", "description": "Seldom"}},
    }
    database.create_collection("log", validator={"$jsonSchema": schema})
    database.log.insert_many(
        {
            "n": n if n % 2 else "Quentin",
            "at": datetime(2026, 1, 1),
            "seen": {f"u{n}@example.com": 1},
        }
        for n in range(1200)
    )
    database.log.insert_one({"n": 1, "newest": [True]})
    database.create_collection("ticks", timeseries={"timeField": "at"})
    database.ticks.insert_one({"at": datetime(2026, 1, 1), "price": 1.5})
    assert local.scan(url(database)).problems == []
    assert types(local, "log") == {
        "_id": "objectId",
        "n": "bigint | string",
        "at": "timestamp",
        "seen": "map<string, bigint>",
        "newest": "array<boolean>",
        "rare": "timestamp",
    }
    assert set(types(local, "ticks")) == {"_id", "at", "price"}
    assert local.show("log.rare").column.description == "Seldom"
    database.log.insert_one({"n": 5})
    assert local.scan(url(database)).revision is None
    assert sizes(folder)[f"{database.name}.log"][0] == 1202
    assert not any(text in stored(folder) for text in (b"Quentin", b"example.com", b"root-secret"))


def test_a_wrong_password_or_missing_privilege_retires_nothing(local, folder, mongo, database):
    database.a.insert_one({"x": 1})
    database.b.insert_one({"y": 1})
    user, both = database.name, [f"{database.name}.a", f"{database.name}.b"]
    mongo.admin.command("createUser", user, pwd="own-secret", roles=[{"role": "read", "db": user}])
    own = url(database, f"{user}:own-secret")
    local.scan(own.replace(f"/{user}?", "/?"), own)
    assert names(local) == both
    with pytest.raises(LinealError, match="refused the sign-in") as refused:
        local.scan(own.replace("own-secret", "bad-secret"))
    privileges = [
        {"resource": {"db": user, "collection": ""}, "actions": ["listCollections"]},
        {"resource": {"db": user, "collection": "a"}, "actions": ["find"]},
    ]
    mongo.admin.command("createRole", user, privileges=privileges, roles=[])
    mongo.admin.command("updateUser", user, roles=[user])
    report = local.scan(own)
    assert (codes(report), report.problems[0].file) == (["unreadable-source"], both[1])
    mongo.admin.command("updateUser", user, roles=[])
    with pytest.raises(LinealError, match="denied a privilege"):
        local.scan(own)
    assert names(local) == both
    assert b"-secret" not in stored(folder) + str(refused.value).encode()


def test_a_server_that_is_not_there(local):
    with pytest.raises(LinealError, match="cannot be reached"):
        local.scan(f"mongodb://{HOST}:{free_port()}/shop?serverSelectionTimeoutMS=50")
