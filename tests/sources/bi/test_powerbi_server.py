"""The scanner API, on a stand-in that replies in its documented shapes."""

from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest

from lineal.model.errors import LinealError
from lineal.sources.bi.powerbi import scanner
from tests.projects import codes, edges
from tests.sources.warehouses.stand_in import Reply, no_waits, stand_in  # noqa: F401

ORDERS = {
    "name": "Orders",
    "columns": [{"name": "amount", "dataType": "Int64"}],
    "measures": [{"name": "Total", "expression": "SUM(Orders[amount])"}],
    "source": [{"expression": 'Sql.Database("db", Base){[Schema="dbo",Item="orders"]}[Data]'}],
}
MODEL = {"id": "m", "name": "Shop", "configuredBy": "ann@example.com", "tables": [ORDERS]}
MODEL["endorsementDetails"] = {"endorsement": "Certified", "certifiedBy": "bo@example.com"}
OWNER = {"emailAddress": "cy@example.com", "dashboardUserAccessRight": "Owner"}
TILE = {"id": "t", "title": "Total", "datasetId": "m", "reportId": "r"}
WORKSPACES = {
    "w1": {
        "name": "Front",
        "reports": [{"id": "r", "name": "Shop", "datasetId": "m", "createdBy": "bo@example.com"}],
        "dashboards": [{"id": "d", "displayName": "Shop", "tiles": [TILE], "users": [OWNER]}],
    },
    "w2": {
        "name": "Data",
        "datasets": [MODEL | {"expressions": [{"name": "Base", "expression": '"shop"'}]}],
    },
}


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(scanner, "BATCH", 1)
    seen, failing = set(), set()

    def answer(request):
        *_, step, last = request.path.split("/")
        is_first = request.path not in seen
        seen.add(request.path)
        if last == "token":
            grant = dict(parse_qsl(request.body.decode()))
            is_right = grant["client_secret"] == "hunter2"
            return (
                {"access_token": "t0ken"} if is_right else Reply({"error": "invalid_client"}, 401)
            )
        if request.headers["Authorization"] != "Bearer t0ken":
            return Reply({}, 401)
        if last == "modified":
            return [{"id": each} for each in WORKSPACES]
        if last == "getInfo":
            started = Reply({"id": request.json["workspaces"][0], "status": "NotStarted"}, 202)
            return Reply({}, 429, {"Retry-After": "0"}) if is_first else started
        if step == "scanStatus":
            return {
                "status": "Running" if is_first else "Failed" if last in failing else "Succeeded"
            }
        return {"workspaces": [WORKSPACES[last] | {"id": last}]}

    with stand_in(answer) as server:
        server.failing = failing
        yield server


def test_a_service_principal_scans_the_tenant(local, service):
    options = {"tenant_id": "x", "client_id": "c", "client_secret": "hunter2"}
    query = urlencode(options | {"authority": service.url})
    assert codes(local.scan(f"powerbi+{service.url}?{query}")) == []
    assert edges(local.export()) == {
        "shop.dbo.orders.amount -> Data.Shop.Orders.amount",
        "Data.Shop.Orders.amount -> Data.Shop.Orders.Total",
    }
    impact = local.impact("dbo.orders.amount")
    assert {each.name for each in impact.dashboards} == {
        *("Front.Shop", "Front.Dashboards.Shop", "Front.Dashboards.Shop.Total")
    }
    assert {each.name.partition("@")[0] for each in impact.people} == {"ann", "bo", "cy"}
    assert {each.name: each.marks.reasons for each in local.marks().datasets} == {
        name: {"certified": "Certified in Power BI by bo@example.com."}
        for name in ("Data.Shop.Base", "Data.Shop.Orders")
    }
    asked = next(each for each in service.requests if each.path.endswith("getInfo"))
    assert asked.query["datasetExpressions"] == asked.query["datasetSchema"] == "true"
    stored = b"".join(each.read_bytes() for each in Path(".lineal").rglob("*") if each.is_file())
    assert b"hunter2" not in stored
    assert b"t0ken" not in stored


def test_a_failed_batch_loses_nothing(local, service):
    url = f"powerbi+{service.url}?token=t0ken"
    local.scan(url)
    before = local.export().tables
    service.failing.add("w2")
    assert any("failed" in each.message for each in local.scan(url).problems)
    assert local.export().tables == before


@pytest.mark.parametrize(("query", "hint"), [("?token=no", "administrator"), ("", "client_id")])
def test_a_failed_sign_in_says_what_to_do(local, service, query, hint):
    with pytest.raises(LinealError, match=hint):
        local.scan(f"powerbi+{service.url}{query}")


def test_only_a_web_protocol_is_taken(local, service):
    with pytest.raises(LinealError, match=r"Write it as powerbi\+https://host"):
        local.scan(f"powerbi+{service.url.replace('http', 'htp')}?token=t0ken")
