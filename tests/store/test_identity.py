from pathlib import Path

import pytest

from lineal import NameLookupError
from tests.projects import codes, columns, effects, write

CONFIG = """
sources:
  - {path: live, namespace: "postgres://db:5432", dialect: postgres}
  - {path: reports, dialect: %s}
"""
FILES = {
    "live/t.sql": "CREATE TABLE shop.public.orders (id int, total int)",
    "reports/v.sql": "CREATE VIEW v AS SELECT * FROM shop.public.orders",
}


def test_a_hostless_name_links_to_the_only_match_until_there_is_a_second(lineal):
    write(FILES | {"lineal.yml": CONFIG % "postgres"})
    lineal.scan()
    details = lineal.show("orders")
    assert details.dataset.namespace == "postgres://db:5432"
    assert [name.namespace for name in details.linked_names] == ["default"]
    assert effects(lineal.impact("orders.total")) == {"v.total": "values"}

    second = '  - {path: other, namespace: "postgres://other:5432", dialect: postgres}\n'
    write({"lineal.yml": CONFIG % "postgres" + second, "other/t.sql": FILES["live/t.sql"]})
    lineal.scan()
    with pytest.raises(NameLookupError) as raised:
        lineal.show("orders")
    assert len(raised.value.candidates) == 3
    assert lineal.impact("orders.total in postgres://db:5432").nodes == []
    assert codes(lineal.problems("v")) == ["unknown-table"]

    Path("other/t.sql").unlink()
    lineal.scan()
    assert columns(lineal, "v") == ["id", "total"]


def test_another_platform_is_not_linked(lineal):
    write(FILES | {"lineal.yml": CONFIG % "snowflake"})
    lineal.scan()
    assert sum(node.name == "shop.public.orders" for node in lineal.export().nodes) == 2


def test_case_folds_by_the_platform_and_the_definition_is_shown(lineal):
    write(
        {
            "sql/a.sql": "CREATE TABLE Sales.Orders (Total int);"
            ' CREATE TABLE sales."Orders" (x int)',
            "sql/b.sql": "CREATE VIEW v AS SELECT TOTAL FROM SALES.ORDERS",
        }
    )
    lineal.scan("sql", dialect="postgres")
    graph = lineal.export()
    assert sorted(node.name for node in graph.nodes) == ["Sales.Orders", "sales.Orders", "v"]
    assert [(e.source, e.source_column) for e in graph.edges] == [("Sales.Orders", "Total")]


def test_a_weaker_match_in_another_source_is_only_suggested(lineal):
    write(
        {
            "a/t.sql": "CREATE TABLE shop.sales.orders (id int)",
            "b/v.sql": "CREATE VIEW v AS SELECT id FROM sales.orders",
        }
    )
    report = lineal.scan("a", "b")
    assert codes(report) == ["similar-table"]
    assert lineal.impact("shop.sales.orders").nodes == []

    assert lineal.scan("b", database="shop").problems == []
    assert len(lineal.impact("shop.sales.orders").nodes) == 1


def test_an_id_is_the_same_in_every_store_and_names_its_dataset(lineal, local):
    write({"a.sql": "CREATE VIEW v AS SELECT x FROM t"})
    lineal.scan("a.sql")
    local.scan("a.sql")
    identifier = lineal.show("v").dataset.id
    assert local.show(identifier).dataset.name == "v"
