"""A contract check on ten million rows, beside DuckDB's own aggregates over the same columns."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import LINEAL, Command, Figure, compare, measure

ROWS = 10_000_000
_DATA = f"""SELECT (i * 7919) % {ROWS} AS id, ['active', 'inactive', 'new'][i % 3 + 1] AS status,
    hash(i) % 100000 / 100 AS amount, DATE '2024-01-01' + (i % 900)::INTEGER AS day,
    'u' || hash(i) % 1000000 || '@example.com' AS email FROM range({ROWS}) t(i)"""
_CONTRACT = """dataset: users
row_count: {min: 1}
columns:
  - {name: id, type: integer, required: true, unique: true}
  - {name: status, type: string, enum: [active, inactive, new]}
  - {name: amount, type: number, min: 0, max: 1000}
  - {name: day, type: date, required: true}
  - {name: email, type: string, required: true, pattern: '^[^@]+@[^@]+$'}
"""
# Minimums and counts alone would be answered from Parquet's footer, without reading a row.
_AGGREGATES = {
    "the same rules by hand": """count(*), count(id), count(DISTINCT id),
        count_if(status NOT IN ('active', 'inactive', 'new')), count_if(amount < 0),
        count_if(amount > 1000), count(day), count(email),
        count_if(NOT regexp_matches(email, '^[^@]+@[^@]+$'))""",
    "a sum of each column": """sum(id), sum(length(status)), sum(amount), sum(year(day)),
        sum(length(email))""",
}


def _duckdb(sql: str) -> Command:
    return [sys.executable, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1]).fetchall()", sql]


def checking(work: Path) -> Iterator[Figure]:
    contract, plain = work / "users.yml", work / "plain.yml"
    contract.write_text(_CONTRACT)
    plain.write_text(re.sub(", unique: true|, pattern: '.*'", "", _CONTRACT))
    for kind in ("parquet", "csv"):
        file = work / f"users.{kind}"
        measure(_duckdb(f"COPY ({_DATA}) TO '{file}'"))
        commands = {n: _duckdb(f"SELECT {sql} FROM '{file}'") for n, sql in _AGGREGATES.items()}
        for name, own in (("check", contract), ("plain", plain)):
            commands[name] = [LINEAL, "check", own, "--data", file, "--store", work / "none"]
        costs = compare({name: lambda c=command: c for name, command in commands.items()}, rounds=3)
        yield Figure(f"lineal check, 10M rows of {kind}, CPU s", costs["check"].cpu)
        for name in _AGGREGATES:
            yield Figure(f"  check / {name}", costs["check"].cpu / costs[name].cpu, 2)
        ratio = costs["plain"].cpu / costs["a sum of each column"].cpu
        yield Figure("  without unique and pattern / a sum", ratio, 2)
        yield Figure("  check, MB", costs["check"].megabytes, 500)
        file.unlink()
