"""`lineal export --format html`, opened from disk."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from playwright.sync_api import expect

from lineal import Lineal, to_html, to_json
from lineal.render.built_app import FOLDER
from tests.projects import SALES, write

ASK = """(questions) => Promise.all(questions.map(
  ([op, query]) => lineal.ask(op, query).catch((error) => error.refusal ?? String(error))
)).then(JSON.stringify)"""
ODD = "</script><!--<script>document.title = 1</script>"
NESTED = """
CREATE TABLE raw.people (id int, home struct(city text, zip text), extra json);
CREATE VIEW stg.people AS SELECT * FROM raw.people;
CREATE VIEW mart.cities AS SELECT home.city AS city, extra ->> 'plan' AS plan FROM stg.people;
CREATE VIEW mart.zips AS SELECT home.zip AS zip FROM stg.people WHERE extra ->> 'age' > '1';
CREATE VIEW mart.counted AS SELECT count(*) AS n FROM mart.cities;
CREATE VIEW mart.vague AS SELECT * FROM undeclared JOIN mart.zips USING (zip);
"""


@pytest.fixture(scope="module")
def example(built_example, tmp_path_factory):
    built = shutil.copytree(built_example, tmp_path_factory.mktemp("exported") / "shop")
    subprocess.run([sys.executable, "simulate_runs.py"], cwd=built, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "lineal", "scan"], cwd=built, capture_output=True)
    with Lineal(built / ".lineal") as lineal:
        yield lineal


@pytest.fixture(scope="module")
def whole(browser, example):
    return to_html(example)


@pytest.fixture
def opened(page, tmp_path):
    """Opens the HTML from a file, and gives a function that puts questions to it."""

    def open_file(html, path=""):
        file = tmp_path / "lineage.html"
        file.write_text(html, encoding="utf-8")
        page.goto(f"{file.as_uri()}#/default/{path}")
        return lambda *questions: json.loads(page.evaluate(ASK, [list(q) for q in questions]))

    return open_file


def served(lineal, op, query):
    return json.loads(to_json(getattr(lineal, op)(**query)))


def data_of(html):
    return re.search(r'id="lineal-data">(.*?)</script>', html)[1]


def gist(answer):
    """All but the order, and which of several shortest paths is a node's own."""

    def counted(items, *keys):
        return Counter(str([each[key] for key in keys or each]) for each in items)

    ends = "source_id", "source_column", "target_id", "target_column"
    return {
        "start": answer["start"],
        "nodes": counted(answer["nodes"], "id", "name", "column", "effect", "depth", "kind"),
        "edges": set(counted(answer["edges"], "source_id", "target_id", "expression")),
        "values": set(counted((e for e in answer["edges"] if e["type"] == "DIRECT"), *ends)),
        "jobs": counted(answer.get("jobs", ()), "name"),
        "tests": counted(answer.get("tests", ()), "name", "effect"),
        "dashboards": counted(answer.get("dashboards", ()), "name", "kind", "effect", "url"),
        "people": counted(answer.get("people", ())),
    }


def check_walks(lineal, ask, *more):
    nodes = lineal.export().nodes
    names = [n.id for n in nodes] + [f"{n.id}.{c.name}" for n in nodes for c in n.columns]
    questions = [(op, {"name": name}) for name in names for op in ("impact", "trace")] + [*more]
    for question, answer in zip(questions, ask(*questions), strict=True):
        expected = gist(served(lineal, *question))
        for key, found in gist(answer).items():
            assert found == expected[key], (question, key, answer["start"]["name"])


def test_its_walks_agree_with_the_store_on_the_example(example, whole, opened):
    jobs = [("impact", {"name": job.id}) for job in example.jobs().jobs if job.namespace]
    near = ("trace", {"name": example.show("fct_orders").dataset.id, "depth": 1})
    check_walks(example, opened(whole), near, *jobs)


def test_its_walks_agree_on_fields_and_unknown_columns(local, opened):
    write(SALES | {"sql/nested.sql": NESTED})
    local.scan("sql", dialect="duckdb")
    field = ("impact", {"name": f"{local.show('raw.people').dataset.id}.home.city"})
    check_walks(local, opened(to_html(local)), field)


def test_its_other_answers_agree_with_the_store(example, whole, opened):
    orders = example.show("fct_orders").dataset.id
    edge = example.show("fct_orders.amount_usd").upstream[0]
    night = example.runs("shop_nightly").runs[0]
    questions = [
        *((op, {}) for op in ("overview", "jobs", "activity", "problems", "health", "export")),
        ("marks", {}),
        ("jobs", {"top_level": True}),
        ("search", {"text": "revenue"}),
        ("search", {"text": "orders amount", "limit": 3}),
        ("code", {"origin": edge.origin, "file": edge.file, "line": edge.line}),
        ("run", {"run_id": night.run_id}),
        ("job", {"name": f"shop_nightly in {night.namespace}"}),
    ]
    ask = opened(whole)
    for question, answer in zip(questions, ask(*questions), strict=True):
        assert answer == served(example, *question), question
    for query in ({"top_level": True}, {"dataset": orders}, {"job": "shop_nightly"}):
        (answer,) = ask(("runs", query | {"limit": 3}))
        assert answer["runs"] == served(example, "runs", query | {"limit": 3})["runs"]
    (shown,), expected = ask(("show", {"name": orders})), served(example, "show", {"name": orders})
    for side in ("upstream", "downstream"):
        assert sorted(map(to_json, map(sorted_items, shown.pop(side)))) == sorted(
            map(to_json, map(sorted_items, expected.pop(side)))
        )
    assert shown == expected
    refusals = ask(("impact", {"name": orders, "drop": True}), ("show", {"name": "nothing"}))
    assert [each["error"] for each in refusals] == ["not-exported", "unknown-name"]


def sorted_items(record):
    return sorted(record.items())


def test_the_app_has_no_file_that_an_export_would_lack(browser):
    """Only the SQL editor, which needs a server, is loaded later."""
    names = sorted(each.name.partition("-")[0] for each in (FOLDER / "assets").iterdir())
    assert names == ["codemirror", "index", "style"]


def test_it_shows_any_name_as_text_and_loads_nothing(local, opened, page):
    write({"odd.sql": f'CREATE VIEW "{ODD}" AS SELECT a FROM t'})
    local.scan("odd.sql", dialect="postgres")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    ask = opened(to_html(local))
    expect(page.locator(".react-flow__node", has_text="</script>")).to_be_visible()
    assert ODD in [each["name"] for each in ask(("overview", {}))[0]["datasets"]]
    assert page.title() != "1"
    assert len([url for url in requests if not url.startswith(("data:", "blob:"))]) == 1


@pytest.mark.parametrize(
    "selector", ["+stg_payments", "fct_orders daily_revenue", "churn_features+"]
)
def test_a_part_names_nothing_outside_it(example, opened, selector):
    html, chosen = to_html(example, selector), example.export(selector).nodes
    own = to_json([(n.name, n.description, n.columns, n.attributes) for n in chosen])
    outside = [n for n in example.export().nodes if n.id not in {each.id for each in chosen}]
    marks = [mark for n in outside for mark in (n.id, n.name, n.name.rpartition(".")[2])]
    data = data_of(html)
    assert [mark for mark in marks if mark in data and mark not in own] == []
    (overview,) = opened(html)(("overview", {}))
    assert [each["id"] for each in overview["datasets"]] == [each.id for each in chosen]


def test_a_server_gives_the_same_file_as_its_store(browser, app, app_store, filled, space, cli):
    write(SALES)
    filled(space).scan("sql")
    here = cli("export", "--format", "html", "--store", app_store, "--space", space)
    afar = cli("export", "--format", "html", "--store", app.url, "--space", space)
    assert json.loads(data_of(afar.out)) == json.loads(data_of(here.out))
    assert "mart.revenue" in data_of(afar.out)


def test_the_file_offers_nothing_that_needs_a_server(opened, example, whole, page):
    own = example.show("fct_orders").dataset.id
    opened(whole, f"datasets/{own}?tab=history&at=1&rerun={own}")
    expect(page.get_by_role("form", name="About")).to_be_visible()
    served = re.compile("^(Changes|History|Similar|Quality|Incidents|Trust|Why is it wrong.)$")
    expect(page.get_by_role("link", name=served)).to_have_count(0)
    expect(page.get_by_role("button", name=re.compile("Time slider|Rerun|Notify"))).to_have_count(0)
    expect(page.locator("dialog, .time-bar, [aria-label=Drift]")).to_have_count(0)
