"""Any catalog's objects as facts, for what the engines that run here cannot show."""

from functools import partial

import pytest

from lineal.model.datasets import Authority
from lineal.model.facts import Offer
from lineal.model.names import DatasetKey, OriginId
from lineal.schemas import subjects
from lineal.schemas.catalog import Catalog
from lineal.schemas.view import SchemaView
from lineal.sources.databases.facts.definitions import object_facts
from lineal.sources.databases.objects import Dependency, Instance, Program, Relation, TableColumn

HOST = Instance("snowflake://acme", "snowflake")
ASKER = OriginId("log", "shape")


def name(leaf):
    return "SHOP", "SALES", leaf


def relation(leaf, columns, **fields):
    kind = "view" if fields.keys() & {"sql", "flaw"} else "table"
    return Relation(name(leaf), kind, tuple(map(TableColumn, columns.split())), **fields)


ORDERS = relation("ORDERS", "ID TOTAL NOTE")
READS_ORDERS = (Dependency(name("ORDERS"), ("ID", "NOTE")),)


def resolved(*items, catalog=None):
    catalog = catalog or Catalog()
    for definition in map(HOST.define, items):
        origin = OriginId("db", definition.key)
        facts = object_facts(definition, SchemaView(partial(catalog.answer, asker=origin)))
        catalog.put(origin, facts.offer)
    return facts


def pairs(facts):
    return {(e.source_column, e.target_column, e.learnt) for e in facts.column_edges}


def codes(facts):
    return [problem.code for problem in facts.problems]


@pytest.mark.parametrize(
    "sql",
    [
        "select total, id from orders;",
        "select total, id from orders with read only",
        "with a as (select 1), b(x, y) as (select total, id from orders) select * from b",
        "create or replace secure view v (id, total) comment = 'x' as select total, id from orders",
    ],
)
def test_the_catalog_names_a_views_columns_by_position(sql):
    facts = resolved(ORDERS, relation("V", "ID TOTAL", sql=sql))
    assert pairs(facts) == {("total", "id", "parsed"), ("id", "total", "parsed")}
    assert (codes(facts), {edge.file for edge in facts.column_edges}) == ([], {"SHOP.SALES.V"})


def test_a_star_that_gives_other_columns_today_is_matched_by_name():
    facts = resolved(ORDERS, relation("V", "NOTE GONE", sql="select * from orders"))
    assert (pairs(facts), codes(facts)) == ({("note", "note", "parsed")}, ["column-count"])


def test_a_star_over_an_unseen_table_is_only_inferred():
    assert pairs(resolved(relation("V", "A", sql="select * from unseen"))) == {
        ("a", "a", "inferred")
    }


def test_short_names_are_in_the_views_context():
    view = relation("V", "A", sql="select a from t", context=("Other db", "RAW"))
    assert [edge.source.name for edge in resolved(view).dataset_edges] == ["Other db.raw.t"]


def test_what_the_system_says_and_the_text_does_not_is_added():
    reads = (*READS_ORDERS, Dependency(name("RATES")))
    facts = resolved(ORDERS, relation("V", "ID", sql="select id from orders", depends_on=reads))
    assert pairs(facts) == {("id", "id", "parsed"), ("note", "", "reported")}
    learnt = {edge.source.leaf: edge.learnt for edge in facts.dataset_edges}
    assert learnt == {"orders": "parsed", "rates": "reported"}
    assert codes(facts) == ["missed-dependency"]
    assert "ORDERS.NOTE, SHOP.SALES.RATES" in facts.problems[0].message


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"flaw": "hidden"}, "hidden-definition"),
        ({"flaw": "truncated", "sql": "select id from ord"}, "truncated-sql"),
        ({"sql": "select id ++ from ("}, "parse-error"),
        ({"sql": "create view v as"}, "parse-error"),
    ],
)
def test_without_a_usable_text_dependencies_give_table_lineage(fields, code):
    facts = resolved(ORDERS, relation("V", "ID", depends_on=READS_ORDERS, **fields))
    assert [(e.source.leaf, e.coverage) for e in facts.dataset_edges] == [("orders", "unknown")]
    view = facts.datasets[-1]
    assert (codes(facts), view.partial, view.columns[0].derivation) == ([code], True, "unresolved")
    assert not view.open


def test_a_table_comes_from_its_location():
    (edge,) = resolved(relation("T", "A", location="s3a://key:secret@lake/t/")).dataset_edges
    assert (edge.source, edge.target.leaf) == (DatasetKey("s3://lake", "t"), "t")


def test_what_a_routine_creates_ranks_below_any_catalog_or_code():
    body = "create or replace table orders as select 1 as a; alter table other drop column b;"
    sql = f"create procedure p() returns int language sql as $$ begin {body} end $$"
    facts = resolved(ORDERS, Program(name("P"), "procedure", sql))
    assert max(claim.authority for claim in facts.datasets) == Authority.OBSERVED
    assert not any(claim.alterations for claim in facts.datasets)


def test_a_hidden_routine_is_still_a_job():
    facts = resolved(Program(name("P"), "procedure", flaw="hidden"))
    assert ([job.name for job in facts.jobs], codes(facts)) == (
        ["SHOP.SALES.P"],
        ["hidden-definition"],
    )


@pytest.mark.parametrize(
    ("sql", "stored"),
    [
        ("f('host=h password=hunter2 user=u')", "f('host=h password=*** user=u')"),
        ("f('Server=h;PWD=hunter2;')", "f('Server=h;PWD=***;')"),
        ("f('postgresql://u:hun@ter2@h/db')", "f('postgresql://u:***@h/db')"),
        ("update u set a='x', password=b", "update u set a='x', password=b"),
    ],
)
def test_passwords_in_connection_strings_are_not_stored(sql, stored):
    assert HOST.define(Program(name("P"), "function", sql)).content["object"]["sql"] == stored


def test_others_can_ask_what_the_catalog_holds():
    catalog = Catalog()
    resolved(ORDERS, catalog=catalog)
    orders = HOST.key(name("ORDERS"))
    hostless = DatasetKey("default", "shop.sales.absent")

    def answers(ask):
        view = SchemaView(ask)
        elsewhere = DatasetKey("snowflake://other", hostless.name), HOST.key(("SHOP", "RAW", "T"))
        assert not any(map(view.is_catalogued, elsewhere))
        live = view.live(orders)
        return view.homes("Orders"), view.is_catalogued(hostless), live and live.kind

    in_process = partial(catalog.answer, asker=ASKER)
    in_worker = catalog.extract(["orders", "sales", "absent"], (), ASKER).get
    assert answers(in_process) == answers(in_worker) == ((orders,), True, "table")
    catalog.take_changes()
    catalog.put(OriginId("db", "SHOP.SALES.ORDERS"), Offer())
    assert answers(in_process) == ((), False, None)
    asked = SchemaView(in_process)
    asked.homes("orders"), asked.is_catalogued(hostless), asked.live(orders)
    changed = catalog.take_changes()
    assert all(changed.issuperset(subjects.of_question(each)) for each in asked.asked)
