"""`lineal rows`, as people use it."""

import csv

import pytest

from lineal import Lineal
from lineal.model.errors import ForbiddenError, LinealError
from tests.virtual.served import filled, served_space
from tests.virtual.streamed import in_duckdb, in_mariadb, in_postgres, in_sqlite

__all__ = ["filled", "served_space"]
SHOP = """
CREATE TABLE sale (id INT, who VARCHAR(9), n INT);
INSERT INTO sale VALUES (1, 'ann', 3), (2, 'ann', 4), (2, 'ann', 4), (3, 'Bob', 9);
CREATE VIEW large AS SELECT id, who, n FROM sale WHERE n > 3;
CREATE VIEW totals AS SELECT who, max(n) / 3 AS third, avg(n) AS mean FROM large GROUP BY who;
"""


def test_backwards_through_nested_datasets_is_recorded(filled, cli):
    found = cli("rows", "spending", "--where", "spending.region = 'north'", "--format", "json").json
    (row,) = found["rows"]
    assert (row["values"], row["reproduced"], found["exact"]) == (["north", 30], True, True)
    assert [each["rows"] for each in row["sources"]] == [
        [[1, "a@x.org", "north"]],
        [[1, 1, 10], [1, 2, 20]],
    ]
    assert [each.queries for each in filled.usage("orders.csv").users] == [1]


def test_text_and_csv_say_what_the_limit_left_out(filled, cli):
    asked = (
        "rows",
        "spending",
        "--where",
        "total = (SELECT max(total) FROM spending)",
        "--limit",
        "1",
    )
    shown = cli(*asked).out
    assert "from 2 rows of" in shown
    assert "and 1 more: raise --limit" in shown
    ran = cli(*asked, "--format", "csv")
    lines = list(csv.DictReader(ran.out.splitlines()))
    assert [line["role"] for line in lines] == ["chosen", "source", "source"]
    assert (lines[0]["spending.total"], "Raise --limit" in ran.err) == ("30", True)


def test_forwards_reaches_each_dataset_that_is_not_suspended(filled):
    found = filled.rows("customers", "id IN (2, 42)")
    assert (found.direction, found.count) == ("forward", 2)
    assert {each.name: each.count for each in found.reached} == {"people": 2, "spending": 1}
    assert filled.rows("people", "id = 42", to="spending").reached[0].rows == [["south", 5]]
    filled.suspend_view("spending")
    found = filled.rows("customers", "id = 42")
    assert ([each.name for each in found.reached], found.exact) == (["people"], False)
    with pytest.raises(ForbiddenError, match="suspended"):
        filled.rows("spending", "true")


@pytest.mark.parametrize(
    ("where", "options", "message"),
    [
        (" ", {}, "is empty"),
        ("nope = 1", {}, "spending has: region, total"),
        ("true) UNION SELECT 1 WHERE (true", {}, "(?i)syntax"),
        ("region IN (FROM read_text('lineal.yml'))", {}, "read_text"),
        ("true", {"to": "people"}, "people does not read spending"),
        ("true", {"limit": -1}, "negative"),
    ],
)
def test_bad_requests(filled, where, options, message):
    with pytest.raises(LinealError, match=message):
        filled.rows("spending", where, **options)


def test_a_server_opens_only_what_it_lists(served_space, server, space, folder):
    with Lineal(server.url, space=space) as remote:
        remote.scan(served_space / "data")
        with pytest.raises(LinealError, match="does not list"):
            remote.rows("customers", "true")


def check_views(lineal, source):
    lineal.scan(source)
    found = lineal.rows("totals", "who = 'ann'")
    assert (found.matches_stored, found.notes, found.exact) == (True, [], True)
    assert [each.rows for each in found.rows[0].sources] == [[[2, "ann", 4], [2, "ann", 4]]]


def test_views_in_sqlite(local):
    check_views(local, in_sqlite("shop.sqlite", SHOP))
    assert [each.count for each in local.rows("sale", "id < 3", to="totals").reached] == [1]


def test_views_in_postgres(local, postgres_url):
    with in_postgres(postgres_url, SHOP) as url:
        check_views(local, url)


def test_a_view_that_duckdb_reads_otherwise_is_a_source(local, mariadb):
    script = f"{SHOP} CREATE VIEW bobs AS SELECT id FROM sale WHERE who = 'bob'"
    with in_mariadb(mariadb, script) as url:
        check_views(local, url)
        local.create_view("ids", "SELECT id FROM bobs")
        found = local.rows("ids", "true")
    assert [(each.name.split(".")[-1], each.rows) for each in found.rows[0].sources] == [
        ("bobs", [[3]])
    ]
    assert "lacks 1 row that it has" in found.notes[0]


def test_a_table_is_traced_by_its_file_and_checked_against_its_rows(local, folder):
    made = "CREATE TABLE both_ends AS SELECT id FROM sale WHERE n = 3;"
    made += "INSERT INTO both_ends SELECT id FROM sale WHERE n = 9;"
    in_duckdb("shop.duckdb", f"{SHOP} {made} UPDATE sale SET id = 4 WHERE id = 3")
    (folder / "ends.sql").write_text(
        made.replace(" both", " shop.main.both").replace(" sale", " shop.main.sale")
    )
    local.scan("shop.duckdb", "ends.sql", dialect="duckdb")
    assert local.rows("both_ends", "id = 1").matches_stored
    found = local.rows("both_ends", "id > 1")
    assert (found.matches_stored, found.rows[0].sources[0].rows) == (False, [[4, "Bob", 9]])


def test_an_incremental_dbt_model_with_an_ephemeral_one(example, cli):
    cli("scan", "dbt", "dbt/shop.duckdb")
    found = cli("rows", "fct_orders", "--where", "order_id = 50", "--format", "json").json
    counts = {each["name"]: each["count"] for each in found["rows"][0]["sources"]}
    assert (counts["shop.raw.orders"], counts["shop.raw.payments"]) == (1, 1)
    assert found["matches_stored"]
