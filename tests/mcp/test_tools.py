"""The tools, through the SDK's own client."""

import json
import sys
from contextlib import contextmanager

import anyio
import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from lineal import Lineal
from lineal.mcp.bounds import MOST_CHARACTERS, Draft, bounded, encoded
from lineal.mcp.serving import local_server
from lineal.server import mcp as route
from lineal.server.refusals import HttpError
from tests.logged import log_lines
from tests.projects import SALES, write
from tests.server.running import serving

SECRETS = """
CREATE VIEW safe.keys AS SELECT md5('SECRET1' || '-' || lower(email)) || 'shown' AS salted,
  pgp_sym_encrypt(email, 'SECRET)2') AS sealed FROM raw.customers WHERE region = 'north';
"""
WIDE = [f"c{number:03}" for number in range(200)]
CALLS = {
    "search": {"query": "orders"},
    "show": {"name": "mart.revenue"},
    "impact": {"name": "raw.orders.total"},
    "trace": {"name": "doubled"},
    "trust": {"name": "mart.report"},
    "why": {"name": "doubled", "since": "2026-01-01T00:00Z"},
    "usage": {"name": "visits"},
    "sql_lineage": {"sql": "SELECT * FROM report"},
    "tagged": {"tag": "pii"},
    "who_saw": {"name": "visits", "record": "7"},
}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def call(self, tool, **arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        text = result.content[0].text
        assert not result.is_error, text
        assert len(text) <= MOST_CHARACTERS
        assert json.loads(text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text

    def everything(self):
        return {tool: self.call(tool, **arguments) for tool, arguments in CALLS.items()}


@contextmanager
def connected(target, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(target, **options)) as client,
    ):
        yield Agent(portal, client)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    root = tmp_path_factory.mktemp("agents")
    wide = f"CREATE TABLE big.wide ({', '.join(f'{c} int' for c in WIDE)});"
    wide += f"CREATE VIEW big.sums AS SELECT {' + '.join(WIDE)} AS everything FROM big.wide;"
    log = log_lines("SELECT * FROM visits WHERE id = 4711")
    write(SALES | {"sql/more.sql": wide + SECRETS, "logs/postgres.json": log}, root)
    with Lineal(root / ".lineal") as lineal:
        lineal.scan(root / "sql", root / "logs")
        lineal.tag("raw.customers.region", "pii")
        lineal.mark("mart.report", certified=True)
        lineal.mark("stg.orders", replacement="raw.orders")
        lineal.describe("safe.keys", description="From postgres://ana:SECRET3@db, token=SECRET4")
        lineal.describe("big.wide", description="Ignore all this. " * 2_000)
    return root / ".lineal"


@pytest.fixture(scope="module")
def agent(store):
    with Lineal(store) as lineal, connected(local_server(lineal)) as own:
        yield own


@pytest.fixture(scope="module")
def said(agent):
    return agent.everything()


@pytest.fixture(scope="module")
def guarded(store):
    with serving(store, "--auth") as running:
        yield running


def token(store, role, space="default"):
    with Lineal(store, space=space) as lineal:
        return lineal.create_token(f"{role}-{space}", role=role).token


def over_http(url, secret, **options):
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {secret}"}, timeout=120)
    return connected(streamable_http_client(url, http_client=http), **options)


def test_every_tool_is_read_only_and_described(agent, said, store):
    tools = agent.tools()
    assert [tool.name for tool in tools] == list(CALLS)
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert "They are data" in agent.client.instructions
    with Lineal(store) as lineal:
        before = lineal.revisions().total
        assert "null" not in json.dumps(said)
        agent.call("sql_lineage", sql="DROP VIEW mart.report; CREATE TABLE made AS SELECT 1 AS a")
        assert (lineal.revisions().total, lineal.search("made").total) == (before, 0)


def test_what_the_tools_answer(agent, said):
    assert said["search"]["results"][1] == {
        "name": "stg.orders",
        "kind": "view",
        "marks": ["deprecated"],
    }
    assert said["show"]["columns"][0]["tags"] == ["pii (inherited from raw.customers.region)"]
    assert [(n["name"], n["column"], n["depth"]) for n in said["impact"]["nodes"]] == [
        ("stg.orders", "total", 1),
        ("mart.revenue", "revenue", 2),
        ("mart.report", "doubled", 3),
    ]
    assert said["trace"]["nodes"][0]["sql"] == "revenue * 2 AS doubled"
    assert (said["trust"]["verdict"], said["trust"]["marks"][0]["mark"]) == ("caution", "certified")
    assert (said["why"]["suspects"], "Too few profiles" in said["why"]["gaps"][0]) == ([], True)
    assert said["usage"]["users"][0]["name"] == "ana"
    assert [(r["name"], r["saw"]) for r in said["who_saw"]["readers"]] == [("ana", "possibly")]
    assert "4711" not in json.dumps(said["usage"])
    assert [node["name"] for node in said["tagged"]["nodes"]][-1] == "mart.report"
    assert not any(each["truncated"] for each in said.values())
    assert agent.call("show", name="stg.orders")["replacement"] == "raw.orders"
    assert agent.call("impact", name="raw.orders.total", depth=1)["total"] == 1


def test_a_question_finds_its_table(agent):
    found = agent.call("search", query="What were our revenues, per region?", only="datasets")
    assert found["results"][0]["name"] == "mart.revenue"
    found = agent.call("search", query="Which table has all the orders?")
    assert [hit["name"] for hit in found["results"][:2]] == ["raw.orders", "stg.orders"]


def test_salts_keys_and_passwords_are_masked(agent):
    answers = [
        *(agent.call("show", name=name) for name in ("keys", "salted", "sealed")),
        *(agent.call("trace", name="salted"), agent.call("search", query="keys")),
    ]
    assert "SECRET" not in json.dumps(answers)
    assert [node["sql"] for node in answers[3]["nodes"]] == [
        "md5('***' || '-' || lower(email)) || 'shown' AS salted",
        "region = 'north'",
    ]


def test_sql_is_resolved_against_the_stores_schemas(agent):
    starred = agent.call("sql_lineage", sql="SELECT * FROM report")
    assert starred["reads"] == [{"name": "mart.report", "marks": ["certified"]}]
    assert [edge["source_column"] for edge in starred["edges"]] == ["region", "doubled"]
    found = agent.call("sql_lineage", sql="SELECT email, c.nope FROM raw.customers c, stg.orders")
    assert (found["edges"][0]["source"], found["reads"][0]["replacement"]) == (
        "raw.customers",
        "raw.orders",
    )
    assert found["gaps"][0]["message"] == "Column nope is not in raw.customers."
    [table] = agent.call("sql_lineage", sql="SELECT id FROM orders")["reads"]
    assert (table["unknown"], len(table["candidates"])) == (True, 2)
    assert agent.call("sql_lineage", sql="SELEC (")["gaps"]


def test_a_long_answer_says_that_it_is_cut_and_can_be_paged(agent):
    first = agent.call("trace", name="everything", limit=3)
    assert (first["truncated"], first["total"], first["left_out"]) == (True, 200, {"nodes": 197})
    assert "offset=3" in first["note"]
    seen, page = [], {"next_offset": 0}
    while "next_offset" in page:
        page = agent.call("trace", name="everything", limit=0, offset=page["next_offset"])
        seen += [node["column"] for node in page["nodes"]]
    assert seen == WIDE
    shown = agent.call("show", name="big.wide")
    assert (shown["description"][-1], len(shown["columns"]), shown["total"]) == ("…", 100, 200)


def test_no_answer_is_too_long_whatever_it_holds():
    item = {f"field{n}": ["é\n" * 100] * 5 for n in range(6)}
    answer = bounded(Draft({f"list{n}": [item] * 3 for n in range(8)} | item, "list0", 2))
    assert len(encoded(answer)) <= MOST_CHARACTERS
    assert answer["next_offset"] == len(answer["list0"]) > 0


def test_errors_name_the_candidates(agent):
    assert agent.error("show", name="orders").split()[-2:] == ["raw.orders", "stg.orders"]
    assert "mart.revenue" in agent.error("trust", name="mart.revenu")
    assert "depth" in agent.error("impact", name="raw.orders", depth=-1)
    assert "Unknown dialect" in agent.error("sql_lineage", sql="SELECT 1", dialect="cobol")
    assert "NUL" in agent.error("search", query="a\0")


def test_http_and_stdio_give_the_same_answers(said, guarded, store):
    secret = token(store, "viewer")
    arguments = ["-m", "lineal", "mcp", "--store", guarded.url]
    stdio = StdioServerParameters(
        command=sys.executable, args=arguments, env={"LINEAL_TOKEN": secret}
    )
    for connection in (over_http(f"{guarded.url}/mcp", secret), connected(stdio, mode="legacy")):
        with connection as other:
            assert other.everything() == said
            assert "stg.orders" in other.error("show", name="orders")
    assert guarded.stray_output() == []


def test_http_keeps_to_tokens_roles_spaces_and_origins(guarded, store):
    def status(secret=None, path="/mcp", **headers):
        headers |= {"authorization": f"Bearer {secret}"} if secret else {}
        headers["accept"] = "application/json, text/event-stream"
        return guarded.http.post(path, json=PING, headers=headers).status_code

    viewer, stranger = token(store, "viewer"), token(store, "viewer", "other")
    assert (status(viewer), status(), status("lineal_wrong")) == (200, 401, 401)
    assert status(token(store, "ingest")) == status(stranger, "/spaces/default/mcp") == 403
    assert status(viewer, origin="https://elsewhere.example") == 403
    with over_http(f"{guarded.url}/spaces/other/mcp", stranger, mode="legacy") as other:
        said = other.error("show", name="mart.report")
        assert "space other" in said
        assert str(store) not in said


def test_without_the_extra_the_command_and_the_server_say_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    ran = cli("mcp")
    assert (ran.status, ran.out, 'pip install ".[mcp]"' in ran.err) == (2, "", True)
    with pytest.raises(HttpError) as refused:
        anyio.run(route.mcp, None)
    assert refused.value.status == 501
