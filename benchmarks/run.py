"""Measures Lineal beside its peers: `python -m benchmarks.run [NAME...]`. Exits 1 on a miss."""

import gzip
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import (
    bi_files,
    cluster,
    contracts,
    diffs,
    distributed,
    drawing,
    gateway,
    logs,
    many_runs,
    scale,
    serving,
    streams,
    tags,
)
from benchmarks.faults import report
from benchmarks.measuring import (
    LARGEST_SAMPLE,
    LINEAL,
    PEERS,
    SHARED,
    Command,
    Figure,
    compare,
    many_files,
    measure,
    reported,
)

PEER_SCRIPT = Path(__file__).with_name("peers.py")


def resolving(work: Path) -> Iterator[Figure]:
    schema, views = SHARED / "truth/tpcds/schema.sql", work / "views.sql"
    once = (SHARED / "truth/tpcds/views.sql").read_text()
    views.write_text("".join(re.sub(r"(CREATE VIEW \S+)", rf"\1_{n}", once) for n in range(20)))
    own = [LINEAL, "sql", views, "--schema", schema, "--dialect", "postgres", "--format", "json"]
    costs = compare(
        {
            "parse": lambda: [sys.executable, PEER_SCRIPT, "parse", schema, views],
            "lineal": lambda: own,
        },
        rounds=5,
    )
    parse = costs["parse"].cpu
    yield Figure("TPC-DS x20: only parsing, CPU s", parse)
    yield Figure("  lineal sql / parsing", costs["lineal"].cpu / parse, 2.5)
    for tool, python in (("sqlglot", sys.executable), ("polyglot", PEERS / "python")):
        yield Figure(
            f"  {tool} lineage / parsing",
            measure([python, PEER_SCRIPT, tool, schema, views]).cpu / parse,
        )


def _fresh(store: Path, *arguments: str | Path) -> Command:
    shutil.rmtree(store, ignore_errors=True)
    return [LINEAL, "scan", *arguments, "--store", store]


def dbt_scan(work: Path) -> Iterator[Figure]:
    manifest, catalog, store = work / "manifest.json", work / "catalog.json", work / "store"
    for file in (manifest, catalog):
        file.write_bytes(gzip.decompress((LARGEST_SAMPLE / f"{file.name}.gz").read_bytes()))
    colibri = [PEERS / "colibri", "generate", "--manifest", manifest, "--catalog", catalog]
    costs = compare(
        {
            "colibri": lambda: [*colibri, "--output-dir", work / "colibri"],
            "scan": lambda: _fresh(store, manifest),
            "rescan": lambda: [LINEAL, "scan", manifest, "--store", store],
        },
        rounds=15,
    )
    yield Figure("210-model dbt sample: dbt-colibri, CPU s", costs["colibri"].cpu)
    yield Figure("  lineal scan / dbt-colibri", costs["scan"].cpu / costs["colibri"].cpu, 0.5)
    yield Figure("  lineal scan, MB", costs["scan"].megabytes, 200)
    yield Figure("  unchanged rescan / first scan", costs["rescan"].cpu / costs["scan"].cpu)


def impact(work: Path) -> Iterator[Figure]:
    store = work / "store"
    measure(_fresh(store, LARGEST_SAMPLE))
    question = [LINEAL, "impact", "tuva_synthetic.medical_claim.paid_amount", "--store", store]
    costs = compare(
        {
            "imports": lambda: [sys.executable, "-c", "import sqlalchemy, typer, rich"],
            "text": lambda: question,
            "json": lambda: [*question, "--format", "json"],
        },
        rounds=15,
    )
    yield Figure("Importing SQLAlchemy, Typer and Rich, CPU s", costs["imports"].cpu)
    for form in ("text", "json"):
        yield Figure(
            f"  lineal impact as {form} / imports", costs[form].cpu / costs["imports"].cpu, 2.2
        )


def cores(work: Path) -> Iterator[Figure]:
    scan = many_files(work)
    costs = compare(
        {
            "one": lambda: _fresh(work / "store", *scan, "--jobs", "1"),
            "all": lambda: _fresh(work / "store", *scan),
        },
        rounds=3,
    )
    yield Figure("3,000 SQL files: scan in one process, wall s", costs["one"].wall)
    yield Figure("  default scan / one process, wall", costs["all"].wall / costs["one"].wall)
    yield Figure("  cores busy on average", costs["all"].cpu / costs["all"].wall)


def extremes(work: Path) -> Iterator[Figure]:
    table = "CREATE TABLE t (a int, b int);"
    wide = [f"c{n}" for n in range(2000)]
    wide_table = f"CREATE TABLE w ({' int, '.join(wide)} int);"
    joins = [
        f"s{n} AS (SELECT x.a, x.b + y.b AS b FROM s{n - 1} x JOIN s{n - 1} y ON x.a = y.a)"
        for n in range(1, 31)
    ]
    inputs = {
        "5,000-branch UNION": table + " UNION ".join(["SELECT a, b FROM t"] * 5000),
        "2,000-term sum": f"{wide_table} SELECT *, {' + '.join(wide)} AS s FROM w",
        "30 doubling CTEs": f"{table} WITH s0 AS (TABLE t), {', '.join(joins)} SELECT * FROM s30",
        "50,000 parentheses": f"SELECT {'(' * 50_000}1{')' * 50_000}",
    }
    files = {name: sql.encode() for name, sql in inputs.items()}
    for name, content in (
        files | {"1 MB of random bytes": random.Random(0).randbytes(2**20)}
    ).items():
        (work / "input.sql").write_bytes(content)
        cost = measure([LINEAL, "sql", work / "input.sql", "--format", "json"], statuses=(0, 2))
        yield Figure(f"{name}, wall s", cost.wall, 10)
        yield Figure("  MB", cost.megabytes, 1024)


BENCHMARKS: list[Callable[[Path], Iterator[Figure]]] = [
    resolving,
    dbt_scan,
    diffs.dbt_diff,
    contracts.checking,
    impact,
    tags.tagging,
    cores,
    distributed.on_dask,
    extremes,
    logs.long_log,
    bi_files.bi_samples,
    serving.ingest,
    serving.ingest_during_a_scan,
    serving.reads,
    drawing.first_views,
    gateway.gateway,
    streams.streaming,
    cluster.failover,
    cluster.soak,
    many_runs.many_runs,
    scale.at_scale,
    report.faults,
]


def main(names: list[str]) -> int:
    if not SHARED.is_dir():
        sys.exit(f"The benchmarks read their inputs from {SHARED}, which is absent.")
    missed = 0
    for benchmark in BENCHMARKS:
        if names and benchmark.__name__ not in names:
            continue
        with tempfile.TemporaryDirectory() as work:
            missed |= reported(benchmark(Path(work)))
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
