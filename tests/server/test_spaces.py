"""Someone who is admin of one space uses everything, and learns nothing of another."""

import re
import ssl
from contextlib import chdir
from itertools import cycle
from typing import NamedTuple

import pymysql
import pytest

from lineal import Lineal
from lineal.api.client import operations
from lineal.mcp.tools import TOOLS
from tests.events import event, run_id
from tests.logged import log_lines
from tests.projects import write
from tests.server.running import serving
from tests.server.test_access import bearer
from tests.virtual.gateways import running_gateway, self_signed

# Every name, text and value of the space `vault` holds it. No request does.
MARKER = "zq7"
FILES = {
    "lineal.yml": """
server: {spaces: [lent]}
sources: [{path: data}]
runners: [{type: command, name: zq7, jobs: ["*"], command: [echo, zq7]}]
""",
    "data/sales.csv": "id,note\n1,zq7\n",
    "vault/ledger.sql": """
CREATE TABLE zq7.base (id int, zq7_wage int);
CREATE VIEW zq7.ledger AS SELECT id, zq7_wage FROM zq7.base;
CREATE VIEW zq7.broken AS SELECT FROM (;
""",
    "vault/log.json": log_lines("SELECT zq7_wage FROM zq7.visits", user="zq7"),
    "open/own.sql": "CREATE TABLE own (id int); CREATE VIEW mine AS SELECT id FROM own",
}
CONTRACT = """
apiVersion: v3.0.2
kind: DataContract
id: sales
schema: [{name: sales, properties: [{name: note, logicalType: integer}]}]
"""
VALUES = {
    **{"run_id": run_id("zq7.load"), "namespace": "default", "tag": "pii", "contract": CONTRACT},
    **{"sql": "SELECT * FROM datasets", "nodeId": "dataset:default:ledger", "role": "viewer"},
}
SIMPLEST = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


class Estate(NamedTuple):
    server: object
    root: object
    tokens: dict[str, str]


@pytest.fixture(scope="module")
def estate(tmp_path_factory):
    root, tokens = tmp_path_factory.mktemp("spaces"), {}
    write(FILES, root)
    with chdir(root):
        for space in ("vault", "open", "lent"):
            with Lineal(".lineal", space=space) as lineal:
                # Anyone who may scan can name the server's files, and define a dataset on them.
                lineal.scan("data", "vault" if space == "vault" else "open")
                lineal.create_view("notes", "FROM sales")
                name = MARKER if space == "vault" else space
                tokens[space] = lineal.create_token(name, role="admin", teams=[name]).token
        with Lineal(".lineal", space="vault") as lineal:
            lineal.ingest([event("zq7.load", "FAIL", 0, ["zq7.base"], ["zq7.copy"])])
            lineal.tag("zq7.ledger.zq7_wage", "pii")
            for user in ("open", "twin", MARKER):
                lineal.share_view("notes", user=user)
    with serving(root / ".lineal", "--auth", "--space", "vault", cwd=root) as server:
        yield Estate(server, root, tokens)


def example(name, schema, schemas, subject):
    """The least that a route takes."""
    schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if "anyOf" in schema:
        return example(name, schema["anyOf"][0], schemas, subject)
    if "properties" in schema:
        own = schema["properties"]
        wanted = {*schema.get("required", ()), *own.keys() & {"name", "contract"}}
        return {each: example(each, own[each], schemas, subject) for each in wanted}
    simplest = schema.get("enum", [SIMPLEST.get(schema.get("type"), subject)])[0]
    return VALUES.get(name, simplest)


def requests(spec, subject):
    schemas = spec["components"]["schemas"]
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            given = {
                place: {
                    each["name"]: example(each["name"], each["schema"], schemas, subject)
                    for each in operation.get("parameters", ())
                    if each.get("required") and each["in"] == place
                }
                for place in ("path", "query")
            }
            content = operation.get("requestBody", {}).get("content", {}).get("application/json")
            body = example("", content["schema"], schemas, subject) if content else None
            options = {"params": given["query"], "json": body}
            yield operation["tags"][0], method, path.format(**given["path"]), options


def tool_calls(http, space, headers):
    headers = headers | {"accept": "application/json, text/event-stream"}

    def call(method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return http.post(f"/spaces/{space}/mcp", json=body, headers=headers)

    tools = call("tools/list").json()["result"]["tools"]
    assert [tool["name"] for tool in tools] == list(TOOLS)
    for tool in tools:
        arguments = example("", tool["inputSchema"], {}, "ledger")
        arguments |= {"sql": "SELECT * FROM ledger"} if "sql" in arguments else {}
        yield call("tools/call", name=tool["name"], arguments=arguments).text


def test_every_route_refuses_another_space_as_it_does_a_missing_one(estate):
    http, outsider = estate.server.http, bearer(estate.tokens["open"])
    described = {
        (method, re.sub("[{}]", "", path))
        for path, methods in http.get("/openapi.json").json()["paths"].items()
        for method, operation in methods.items()
        if operation["x-lineal-role"] not in ("public", "user")
    }
    internal = {("get" if o.is_read else "post", o.path) for o in operations().values()}
    ways = cycle(("/spaces/{space}{path}", "{path}?space={space}"))
    for (method, path), url in zip(
        sorted({*described, *internal, ("post", "/mcp")}), ways, strict=False
    ):
        real, none = (
            http.request(method, url.format(space=space, path=path), headers=outsider)
            for space in ("vault", "void")
        )
        assert (real.status_code, real.text.replace("vault", "void")) == (403, none.text), path
    real, none = (http.get(f"/api/session?space={s}", headers=outsider) for s in ("vault", "void"))
    assert real.json() | {"space": "void"} == none.json()
    assert [each["name"] for each in real.json()["spaces"]] == ["open"]


def test_nothing_in_their_own_space_shows_the_marker(estate):
    http = estate.server.http
    spec = http.get("/openapi.json").json()

    def replies(space, chosen):
        headers = bearer(estate.tokens[space])
        return {
            f"{method} {path} {options}": http.request(
                method, f"/spaces/{space}{path}", headers=headers, **options
            )
            for _, method, path, options in chosen
        }

    every = list(requests(spec, "ledger"))
    on_data = [each for name in ("sales", "notes") for each in requests(spec, name)]
    on_data = [each for each in on_data if each[0] == "Tasks"]
    # The same questions do find it for those inside.
    reads = [each for each in every if each[1] == "get"]
    assert sum(MARKER in reply.text for reply in replies("vault", reads).values()) >= 30
    outside = replies("open", [*on_data, *every])
    assert [ask for ask, reply in outside.items() if re.search(f"{MARKER}|vault", reply.text)] == []
    assert [ask for ask, reply in outside.items() if reply.status_code >= 500] == []
    assert sum(reply.status_code == 422 for reply in outside.values()) < len(outside) / 20

    for space, least, most in (("vault", 6, len(TOOLS)), ("open", 0, 0)):
        said = tool_calls(http, space, bearer(estate.tokens[space]))
        assert least <= sum(MARKER in text for text in said) <= most


@pytest.mark.parametrize(
    "sql", ["ATTACH '.lineal/vault.db' AS v", "SELECT * FROM pragma_database_list", "FROM 'data/*'"]
)
def test_sql_reaches_no_other_file(estate, sql):
    outsider = bearer(estate.tokens["open"])
    reply = estate.server.http.post("/api/query?space=open", json={"sql": sql}, headers=outsider)
    assert reply.status_code == 400


def test_the_servers_data_is_for_its_own_space_and_those_that_it_names(estate):
    replies = {
        space: estate.server.http.post(
            f"/api/preview?space={space}", json={"sql_or_name": "notes"}, headers=bearer(token)
        )
        for space, token in estate.tokens.items()
    }
    assert [space for space, reply in replies.items() if MARKER in reply.text] == ["vault", "lent"]
    assert "server.spaces" in replies["open"].json()["hint"]


def test_a_share_does_not_let_an_outsider_through_the_gateway(estate):
    certificate = self_signed(estate.root)
    tls = ssl.create_default_context(cafile=certificate)
    options = {"space": "vault", "auth": True, "tls_cert": certificate}
    with Lineal(estate.server.url, space="open", token=estate.tokens["open"]) as remote:
        namesake = remote.create_token("twin", role="viewer").token
    with chdir(estate.root), running_gateway(".lineal", **options) as gateway:
        rows = gateway.rows("SELECT note FROM notes", password=estate.tokens["vault"], ssl=tls)
        assert rows == [(MARKER,)]
        for token in (estate.tokens["open"], namesake, "lineal_wrong"):
            with pytest.raises(pymysql.OperationalError, match="Give a Lineal token"):
                gateway.connect(password=token, ssl=tls)
