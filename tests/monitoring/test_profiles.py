from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from lineal import Lineal, LinealError
from lineal.graph.lookup import find
from lineal.sources.config import working_project
from lineal.sources.data.access import DataAccess
from lineal.sources.data.live import DataPlace, DataSource
from lineal.store.profiles import Profiles
from tests.projects import write
from tests.server.running import serving


def columns_of(dataset):
    return {column.name: column for column in dataset.columns}


def history(lineal, name):
    with lineal._door._store.read() as snapshot:
        return Profiles(snapshot).of(find(snapshot, name).dataset.key, 100)


def make(script, file="shop.duckdb"):
    Path(file).parent.mkdir(exist_ok=True)
    with duckdb.connect(file) as database:
        database.execute(script)


@pytest.fixture
def shop(local):
    make("""
        CREATE TABLE orders AS SELECT range AS id, 5.0 + range % 7 AS amount, 'x' AS note,
            DATE '2026-01-01' AS shipped, DATE '2026-02-01' AS created_at FROM range(1000);
        CREATE TABLE tmp_other AS SELECT 1 AS id;
        CREATE VIEW revenue AS SELECT sum(amount) AS total FROM orders""")
    local.scan("shop.duckdb")
    return local


def names(report):
    return [each.name.rpartition(".")[2] for each in report.profiles]


def test_a_name_is_a_dataset_a_column_a_source_or_a_selector(shop):
    assert names(shop.profile("revenue.total")) == ["revenue"]
    assert names(shop.profile("revenue.total", upstream=True)) == ["orders", "revenue"]
    assert names(shop.profile("orders+")) == ["orders", "revenue"]
    assert names(shop.profile("kind:view", upstream=True)) == ["orders", "revenue"]
    assert len(shop.profile("shop.duckdb").profiles) == 3
    with pytest.raises(LinealError, match="Did you mean"):
        shop.profile("ordrs")


def test_lineal_yml_excludes_and_says_what_gives_freshness(shop):
    assert shop.profile("orders").profiles[0].newest.month == 2
    write({"lineal.yml": "profiles: {exclude: [tmp_*, '*.amount'], freshness: {orders: shipped}}"})

    report = shop.profile()

    assert names(report) == ["orders", "revenue"]
    assert report.profiles[0].newest.month == 1
    assert [each.nulls for each in report.profiles[0].columns] == [0, None, 0, 0, 0]
    write({"lineal.yml": "profiles: {freshness: {orders: shiped}}"})
    assert "no date or time named shiped" in shop.profile().problems[0].message


def test_a_calendar_has_no_freshness(local):
    make("CREATE TABLE days AS SELECT current_date + range::int AS day FROM range(-9, 9)")
    local.scan("shop.duckdb")

    assert local.profile().profiles[0].newest is None


def test_the_command_ends_with_what_does_not_fit_the_past(shop, cli):
    for day in range(1, 8):
        assert shop.profile(at=f"2026-02-0{day}").anomalies == []
    make("UPDATE orders SET amount = NULL WHERE id < 300")

    ran = cli("profile", "orders", "--at", "2026-02-08")

    table, _, anomalies = ran.out.partition("Anomalies")
    assert "1,000 rows" in table and "300 (30.0%)" in table
    assert "shop.main.orders.amount" in anomalies
    assert cli("profile", "--at", "12").status == 2


def test_a_database_is_found_from_another_folder_and_each_run_counts(
    shop, cli, folder, monkeypatch
):
    monkeypatch.chdir(folder.parent)

    first, _ = (cli("profile", "--store", folder / ".lineal", "--format", "json") for _ in "12")

    assert [each["rows"] for each in first.json["profiles"]] == [1000, 1, 1]
    times = [[each.at for each in history(shop, n)["profile"]] for n in ("orders", "revenue")]
    assert times[0] == times[1] and len(times[0]) == 2


def test_a_table_known_from_code_is_measured_once_its_database_is_scanned(local, cli):
    write({"daily.sql": "CREATE TABLE shop.main.daily AS SELECT 1 AS n"})
    local.scan("daily.sql", dialect="duckdb")
    make("CREATE TABLE daily AS SELECT 1 AS n")

    ran = cli("profile", "daily")

    assert ran.status == 2 and "`lineal scan shop.duckdb`" in ran.err
    local.scan("shop.duckdb")
    assert local.profile("daily").profiles[0].rows == 1


def test_a_server_measures_only_what_its_own_lineal_yml_lists(folder, tmp_path, monkeypatch):
    write({"lineal.yml": "sources: [data]", "data/own.csv": "id\n1\n", "unlisted.csv": "id\n1\n"})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with serving(tmp_path / "store", cwd=folder) as server, Lineal(server.url) as remote:
        remote.scan()
        monkeypatch.chdir(elsewhere)
        make("CREATE TABLE theirs AS SELECT 1 AS n")
        make("CREATE TABLE by_url AS SELECT 1 AS n", "other.duckdb")
        remote.scan("shop.duckdb", folder / "unlisted.csv", f"duckdb:///{elsewhere}/other.duckdb")

        served = server.http.post("/api/profile", json={}).json()

        assert [each["name"] for each in served["profiles"]] == ["data/own.csv"]
        assert ["does not list" in each["message"] for each in served["problems"]] == [True] * 3
        assert len(remote.profile().profiles) == 4


@pytest.mark.parametrize("origin", ["../secret.csv", "{}/secret.csv", ".hidden/a.csv", "../"])
def test_a_listed_source_does_not_lead_out_of_itself(folder, origin):
    write(
        {"lineal.yml": "sources: [data]", "secret.csv": "id\n1\n", "data/.hidden/a.csv": "id\n1\n"}
    )
    place = DataPlace("x", "", "", DataSource("data", location=str(folder)), origin.format(folder))

    with (
        DataAccess(working_project(), only_listed=True) as access,
        pytest.raises(LinealError, match="does not list"),
        access.open(place),
    ):
        pass


def test_a_table_name_is_never_taken_for_a_path(shop):
    write({"secret.csv": "id\n1\n"})
    place = replace(shop._data_places("orders").places[0], parts=["secret.csv"])
    place.origin = 'shop.duckdb#"secret.csv"'

    with (
        DataAccess(working_project()) as access,
        pytest.raises(LinealError, match="is gone"),
        access.open(place),
    ):
        pass
