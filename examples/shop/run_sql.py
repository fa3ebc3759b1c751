"""Runs a SQL file on the shop's database. `lineal rerun` calls it for the finance scripts."""

import sys
from pathlib import Path

import duckdb

with duckdb.connect(Path(__file__).parent / "dbt" / "shop.duckdb") as connection:
    connection.execute(Path(sys.argv[1]).read_text(encoding="utf-8"))
