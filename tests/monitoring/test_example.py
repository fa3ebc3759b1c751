"""The example's revenue incident, as docs/incident.md tells it."""

import re
import shlex
import subprocess
import sys
from datetime import date

import duckdb

from tests.projects import REPOSITORY
from tests.shop import edit

PAGE = (REPOSITORY / "docs/incident.md").read_text(encoding="utf-8")
JUNE = "SELECT sum(revenue) FROM marts.daily_revenue WHERE order_date >= '2026-06-01'"


def june_revenue():
    with duckdb.connect("dbt/shop.duckdb") as database:
        return database.sql(JUNE).fetchall()[0][0]


def stage(cli):
    """As `make example` does, with the history's other troubles some days back."""
    failed, slow, fix = ((date.today().toordinal() - ago) % 28 for ago in (4, 7, 20))
    edit("simulate_runs.py", "SLOW_NIGHT = 15, 12", f"SLOW_NIGHT = {failed}, {slow}")
    edit("simulate_queries.py", "FIX = 20", f"FIX = {fix}")
    edit("lineal.yml", "../../", f"{REPOSITORY}/")
    subprocess.check_output([sys.executable, "simulate_runs.py"])
    subprocess.check_output([sys.executable, "simulate_queries.py"])
    assert cli("scan", ".", "dbt/shop.duckdb").status == 0
    subprocess.check_output([sys.executable, "simulate_incident.py"])


def plain(text):
    return " ".join(re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "TIME", text).split())


def test_the_commands_give_what_the_page_says(example, cli):
    right = june_revenue()
    stage(cli)
    assert round(100 * (1 - june_revenue() / right)) == 13

    shown = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)).split("$ lineal ")[1:]
    statuses = []
    for command, _, output in (each.partition("\n") for each in shown):
        ran = cli(*shlex.split(command))
        statuses.append(ran.status)
        pattern = ".*".join(re.escape(part.strip()) for part in plain(output).split("…"))
        assert re.fullmatch(pattern, plain(ran.out)), ran.out
    assert statuses == [1, 0, 0, 0, 1, 0, 0]
    assert june_revenue() == right

    assert "opened 1 incident, resolved 1" in cli("monitor").out
    assert "no run of shop_nightly.extract_payments" in cli("incidents").out
