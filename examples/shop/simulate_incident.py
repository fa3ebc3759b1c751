"""Replays the last ten nights on shop.duckdb, profiles each, and spoils the last one's payments.

The rows and their profiles are real, and their times are made up. Scan the database first.
It runs the SQL that dbt compiled, because starting dbt ten times would take a minute or more.
"""

import json
import os
import re
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import duckdb
from simulate_runs import FAILED_NIGHT, MODELS, NIGHTS, last_night

from lineal import Lineal

REPLAYED = 10
FAULT = "UPDATE raw.payments SET amount_cents = NULL WHERE id % 8 = 0"


def load_raw_data(database, days_ago):
    """The loader's dates in June and July say where the data ends."""
    macro = Path("dbt/macros/load_raw_data.sql").read_text(encoding="utf-8")
    sql = re.sub(r"\{[#%].*[#%]\}", "", macro)
    earlier = timedelta(days=days_ago)
    database.execute(
        re.sub(r"2026-0[67]-\d\d", lambda day: str(date.fromisoformat(day[0]) - earlier), sql)
    )


def build(database, models):
    database.execute(
        "DELETE FROM marts.fct_orders WHERE order_id NOT IN (SELECT id FROM raw.orders)"
    )
    for name in MODELS:
        config = models[name]["config"]
        if config["materialized"] != "view":
            database.execute(
                f"CREATE OR REPLACE TEMP TABLE fresh AS {models[name]['compiled_code']}"
            )
            key = config["unique_key"]
            replaced = f"{key} IN (SELECT {key} FROM fresh)" if key else "true"
            database.execute(f"DELETE FROM {name} WHERE {replaced}; INSERT INTO {name} FROM fresh")
    for script in sorted(Path("finance").glob("*.sql")):
        database.execute(script.read_text(encoding="utf-8"))


def replay(lineal, models, days_ago):
    night = last_night() - timedelta(days=days_ago)
    if days_ago and night.toordinal() % NIGHTS == FAILED_NIGHT:
        return
    with duckdb.connect("dbt/shop.duckdb") as database:
        load_raw_data(database, days_ago)
        if not days_ago:
            database.execute(FAULT)
        build(database, models)
    lineal.profile("monthly_export", upstream=True, at=datetime.combine(night, time(3), UTC))


def main():
    os.chdir(Path(__file__).parent)
    nodes = json.loads(Path("dbt/target/manifest.json").read_bytes())["nodes"].values()
    models = {f"{node['schema']}.{node['alias']}": node for node in nodes}
    with Lineal() as lineal:
        for days_ago in reversed(range(REPLAYED)):
            replay(lineal, models, days_ago)
    print(
        f"Profiled the last {REPLAYED} nights. In the last, one payment in eight lost its amount."
    )


if __name__ == "__main__":
    main()
