"""The example's revenue incident, as docs/incident.md tells it."""

import shutil

import duckdb

from tests.guides.commands import commands_in
from tests.projects import REPOSITORY

PAGE = (REPOSITORY / "docs/incident.md").read_text(encoding="utf-8")
JUNE = "SELECT sum(revenue) FROM marts.daily_revenue WHERE order_date >= '2026-06-01'"


def june_revenue(shop):
    with duckdb.connect(shop / "dbt/shop.duckdb", read_only=True) as database:
        return database.sql(JUNE).fetchall()[0][0]


def test_the_commands_give_what_the_page_says(built_example, staged_example, folder, cli):
    shutil.copytree(staged_example, folder, dirs_exist_ok=True)
    right = june_revenue(built_example)
    assert round(100 * (1 - june_revenue(folder) / right)) == 13

    statuses = []
    for command in commands_in(PAGE):
        ran = cli(*command.words[1:])
        statuses.append(ran.status)
        assert command.shows(ran.out), ran.out
    assert statuses == [1, 0, 0, 0, 1, 0, 0]
    assert june_revenue(folder) == right

    assert "opened 1 incident, resolved 1" in cli("monitor").out
    assert "no run of shop_nightly.extract_payments" in cli("incidents").out
