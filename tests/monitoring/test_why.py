import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
import yaml

from lineal import Lineal, to_json
from tests.monitoring.daily_shop import DailyShop

NULLS = "UPDATE orders SET cents = NULL WHERE today AND id % 8 = 0"
FAULTS = {
    "nulls": (NULLS, "orders", "cents"),
    "mean": ("UPDATE orders SET cents = cents * 100 WHERE today", "orders", "cents"),
    "duplicates": ("INSERT INTO customers FROM customers WHERE id < 20", "customers", None),
    "rows": ("DELETE FROM orders WHERE today AND id % 3 > 0", "orders", None),
    "stale": ("DELETE FROM orders WHERE today", "orders", None),
}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    root = tmp_path_factory.mktemp("healthy")
    with pytest.MonkeyPatch.context() as patch, Lineal(root / ".lineal") as lineal:
        patch.chdir(root)
        return root, DailyShop(lineal, 9)


@pytest.fixture
def shop(healthy, folder):
    shutil.copytree(healthy[0], folder, dirs_exist_ok=True)
    with Lineal(folder / ".lineal") as lineal:
        yield healthy[1].continued_with(lineal)


def place(suspect):
    return suspect.name.removeprefix("shop.main."), suspect.column


def test_a_healthy_number_has_no_suspect_and_no_anomaly(shop, cli):
    shop.next_day()
    assert cli("why", "total.revenue", "--format", "json").json["suspects"] == []
    assert "Nothing upstream looks wrong" in cli("why", "total.revenue").out
    assert shop.lineal.metrics("orders").anomalies == []


@pytest.mark.parametrize("kind", FAULTS)
def test_the_origin_is_first_with_a_query_and_the_test_that_catches_it(shop, cli, kind):
    fault, *origin = FAULTS[kind]
    shop.next_day(fault)
    found = shop.lineal.why("total.revenue")
    first = found.suspects[0]
    assert (*place(first), first.since) == (*origin, shop.now)
    assert first.kind == kind or {first.kind, kind} == {"rows", "duplicates"}
    assert all(each.inherits == 0 for each in found.suspects[1:])
    assert shop.run(first.query)
    assert yaml.safe_load(found.missing_test.dbt)["sources"][0]["tables"][0]["name"] == origin[0]
    Path("contract.yml").write_text(found.missing_test.contract)
    assert cli("check", "contract.yml").status == 1


def test_a_louder_anomaly_in_a_column_that_does_not_feed_it_is_left_out(shop, cli):
    shop.next_day(f"{NULLS}; UPDATE orders SET note = NULL")
    found = shop.lineal.why("total.revenue")
    assert [place(each) for each in found.suspects[0].path] == [
        *(("orders", "cents"), ("stg_orders", "amount"), ("paid", "amount")),
        *(("daily", "revenue"), ("total", "revenue")),
    ]
    assert "note" not in to_json(found)
    assert [place(each) for each in found.also_hit] == [("largest", "amount")]
    assert place(shop.lineal.why("paid.note").suspects[0]) == ("orders", "note")
    assert "1. shop.main.orders.cents  nulls" in cli("why", "total.revenue").out
    assert "Nulls in new rows" in cli("metrics", "orders.cents").out


def test_a_changed_filter_is_the_cause_and_the_step_that_lost_rows_is_named(shop):
    shop.models = shop.models.replace("<> 'void'", "= 'paid'").replace("max(amount)", "min(amount)")
    shop.scan()
    shop.next_day()
    found = shop.lineal.why("total.revenue")
    assert (*place(found.suspects[0]), found.suspects[0].kind) == ("paid", None, "sql-change")
    assert "largest" not in {place(each)[0] for each in found.suspects}
    (loss,) = found.lost_rows
    assert (loss.source, loss.target) == ("shop.main.stg_orders", "shop.main.paid")
    assert loss.rows < 0.7 * loss.expected
    assert any("'paid'" in each for each in loss.conditions)


def test_since_leaves_out_what_began_before(shop, cli):
    shop.now -= timedelta(hours=20)
    shop.next_day(NULLS)
    before, after = ((shop.now + timedelta(hours=h)).isoformat() for h in (-1, 1))
    assert place(shop.lineal.why("total.revenue", since=before).suspects[0]) == ("orders", "cents")
    assert shop.lineal.why("total.revenue", since=after).suspects == []
    assert cli("why", "total.revenue", "--since", "soon").status == 2


def test_without_profiles_it_says_what_is_missing(local):
    DailyShop(local, 0)
    found = local.why("total.revenue")
    assert (found.suspects, "lineal profile" in found.gaps[0]) == ([], True)


def test_sql_that_leaves_out_the_database_meets_its_figures_and_says_so(shop):
    shop.next_day(NULLS)
    Path("lineal.yml").write_text("sources: [shop.duckdb, {path: sql, dialect: duckdb}]")
    shop.lineal.scan()
    for name in ("daily.revenue", "shop.main.daily.revenue"):
        found = shop.lineal.why(name, since=(shop.now - timedelta(minutes=30)).isoformat())
        assert place(found.suspects[0]) == ("orders", "cents")
        assert any("orders for shop.main.orders" in each for each in found.gaps)


def test_profiles_seconds_apart_show_other_units_and_a_rename_behind_a_star(local):
    with duckdb.connect("w.duckdb") as database:
        database.execute("""CREATE TABLE pay AS SELECT range + 100 AS amount FROM range(50);
            CREATE VIEW stg AS FROM pay; CREATE VIEW dash AS SELECT sum(amount) AS n FROM stg""")
    local.scan("w.duckdb")
    for fault in ("", "", "", "UPDATE pay SET amount = amount * 100"):
        with duckdb.connect("w.duckdb") as database:
            database.execute(fault)
        local.profile()
    first = local.why("dash.n").suspects[0]
    assert (first.name, first.kind) == ("w.main.pay", "mean")

    since = datetime.now(UTC).isoformat()
    with duckdb.connect("w.duckdb") as database:
        database.execute("ALTER TABLE pay RENAME amount TO total")
    local.scan("w.duckdb")
    local.profile()
    first = local.why("dash.n", since=since).suspects[0]
    assert (first.name, first.column, first.kind) == ("w.main.pay", "amount", "schema-change")


def test_a_growing_table_with_few_profiles_has_no_suspect(local):
    shop = DailyShop(local, 1)
    for _ in range(2):
        shop.next_day()
        assert local.why("total.revenue").suspects == []
