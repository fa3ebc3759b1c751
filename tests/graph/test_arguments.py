import pytest

from lineal import LinealError
from tests.projects import write

CODE = """
create table orders (id int);
create view "sales, by region" as select id from orders;
"""


@pytest.fixture
def shop(local):
    write({"code.sql": CODE})
    local.scan("code.sql")
    return local


def test_a_negative_limit_is_refused(shop):
    for ask in (shop.usage, shop.search):
        with pytest.raises(LinealError, match="cannot be negative"):
            ask("orders", limit=-1)
    with pytest.raises(LinealError, match="cannot be negative"):
        shop.usage_overview(limit=-1)


def test_blanks_around_a_name_do_not_hide_that_a_source_defines_it(shop):
    with pytest.raises(LinealError, match="A source defines orders already"):
        shop.add(" orders ")


def test_a_comma_in_quotes_is_part_of_a_selectors_name(shop):
    chosen = shop.export('+"sales, by region",kind:view')
    assert [node.name for node in chosen.nodes] == ["sales, by region"]
    with pytest.raises(LinealError, match="names nothing"):
        shop.export("orders,")


def test_a_walk_with_a_limit_of_zero_goes_all_the_way(shop):
    assert [node.name for node in shop.impact("orders", limit=0).nodes] == ["sales, by region"]
