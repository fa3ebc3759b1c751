import pytest

from lineal import LinealError, NameLookupError
from tests.projects import SALES, dotted, write


@pytest.fixture
def sales(local):
    write(SALES | {"sql/extra/lonely.sql": "CREATE TABLE lonely (x int)"})
    local.scan("sql")
    return local


@pytest.mark.parametrize(
    "name", ["mart.report.doubled", "REPORT.Doubled", "doubled", '"mart"."report".doubled']
)
def test_any_unique_ending_in_any_case_is_a_name(sales, name):
    details = sales.show(name)
    assert (details.dataset.name, details.column.name) == ("mart.report", "doubled")


@pytest.mark.parametrize(
    ("name", "candidates"),
    [
        ("orders", ["raw.orders", "stg.orders"]),
        ("orders.total", ["raw.orders.total", "stg.orders.total"]),
        ("reprot", ["mart.report"]),
        ("report.dubled", ["mart.report.doubled"]),
        ("reprot.doubled", ["mart.report.doubled"]),
        ("zzz", []),
        ("report.doubled.nonsense", []),
    ],
)
def test_several_matches_or_none_give_candidates(sales, name, candidates):
    with pytest.raises(NameLookupError) as raised:
        sales.impact(name)
    assert raised.value.candidates == candidates


def test_search_ranks_names_above_descriptions(lineal):
    write(
        SALES | {"sql/notes.sql": "COMMENT ON COLUMN raw.orders.total IS 'Gross Revenue in cents'"}
    )
    lineal.scan("sql")

    def hits(text):
        return [dotted(hit.name, hit.column) for hit in lineal.search(text).results]

    assert hits("REVENUE") == ["mart.revenue", "mart.revenue.revenue", "raw.orders.total"]
    assert hits("customers id") == hits("customers.id") == ["raw.customers.id"]
    assert lineal.search("revenue", limit=1).total == 3
    assert lineal.search("custmers").suggestions == ["raw.customers"]


def test_health(sales):
    health = sales.health(top=1)
    assert (health.orphans, health.cycles) == (["lonely"], [])
    assert [(degree.name, degree.count) for degree in health.fan_in] == [("mart.revenue", 2)]
    assert health.long_chains == [["raw.orders", "stg.orders", "mart.revenue", "mart.report"]]


def test_problems_count_every_computed_column(lineal):
    write({"a.sql": "CREATE VIEW v AS SELECT t.a, t.b, 1 AS one, c FROM t, u"})
    lineal.scan("a.sql")
    found = lineal.problems()
    columns = found.columns
    assert (columns.derived, columns.constant, columns.unresolved, columns.complete) == (
        2,
        1,
        1,
        0.75,
    )
    assert (found.partial, columns.partial_datasets) == (["v"], 1)


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("+stg.orders", "raw.orders stg.orders"),
        ("raw.orders+2", "raw.orders stg.orders mart.revenue"),
        ("1+revenue+", "stg.orders raw.customers mart.revenue mart.report"),
        ("@stg.orders", "raw.orders raw.customers stg.orders mart.revenue mart.report"),
        ("lonely report", "lonely mart.report"),
        ("+report,kind:table", "raw.orders raw.customers"),
        ("mart.*", "mart.revenue mart.report"),
        ("path:sql/extra", "lonely"),
        ("path:marts.sql", "mart.revenue mart.report"),
        ("sql/staging.sql+1", "stg.orders mart.revenue"),
        ("tag:money+", "mart.revenue mart.report"),
    ],
)
def test_selectors(sales, selector, names):
    write({"a.lineal.yml": "datasets: [{name: revenue, tags: [money]}]"})
    sales.scan("a.lineal.yml")
    graph = sales.export(selector)
    assert {node.name for node in graph.nodes} == set(names.split())
    assert {end for edge in graph.edges for end in (edge.source, edge.target)} <= set(names.split())


@pytest.mark.parametrize(
    ("selector", "message"),
    [("tag:none", "Nothing matches"), ("colour:red", "no selector method"), ("+", "names nothing")],
)
def test_a_selector_that_chooses_nothing_says_so(sales, selector, message):
    with pytest.raises(LinealError, match=message):
        sales.export(selector)
