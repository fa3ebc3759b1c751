"""Tagging a column in 100,000 columns, beside an `impact` of it."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import LINEAL, Figure, compare
from lineal import Lineal

LAYERS, TABLES, WIDTH, ROUNDS = 20, 250, 20, 5
# One that reaches a quarter of the graph, and one that reaches a handful of columns.
SOURCES = ("l0.t0.c0", "l17.t0.c0")


def _project(folder: Path) -> None:
    """Each column is made from one of each of two tables above. Some hash, and some count."""
    folder.mkdir()
    columns = ", ".join(f"c{n} text" for n in range(WIDTH))
    tables = (f"CREATE TABLE l0.t{n} ({columns});" for n in range(TABLES))
    (folder / "l0.sql").write_text("\n".join(tables))
    for layer in range(1, LAYERS):
        views = []
        for table in range(TABLES):
            forms = {3: "md5(a.c{0} || b.c{1})", 7: "count(a.c{0} || b.c{1}) OVER ()"}
            items = (
                forms.get((table + n) % 23, "a.c{0} || b.c{1}").format(n, (n + 1) % WIDTH)
                + f" AS c{n}"
                for n in range(WIDTH)
            )
            a, b = (f"l{layer - 1}.t{(2 * table + step) % TABLES}" for step in (0, 1))
            select = f"SELECT {', '.join(items)} FROM {a} a CROSS JOIN {b} b"
            views.append(f"CREATE VIEW l{layer}.t{table} AS {select};")
        (folder / f"l{layer}.sql").write_text("\n".join(views))


def _cpu(store: Path, work: Callable[[Lineal], object]) -> float:
    """In a store that has just been opened, since an edit leaves nothing remembered either."""
    with Lineal(store) as lineal:
        began = time.process_time()
        work(lineal)
        return time.process_time() - began


def tagging(work: Path) -> Iterator[Figure]:
    store = work / "store"
    _project(work / "sql")
    with Lineal(store) as lineal:
        lineal.scan(str(work / "sql"), dialect="postgres")
    yield Figure("Columns in the graph", LAYERS * TABLES * WIDTH)
    for source in SOURCES:
        yield from figures(store, source, source.partition(".")[0])


def figures(store: Path, source: str, tag: str) -> Iterator[Figure]:
    with Lineal(store) as lineal:
        lineal.tag(source, tag)
        yield Figure(f"{source}: columns that impact lists", len(lineal.impact(source).nodes))
        yield Figure("  that carry the tag", len(lineal.tagged(tag).nodes))
    fresh = (f"{tag}_{number}" for number in range(2 * ROUNDS))
    calls: dict[str, Callable[[Lineal], object]] = {
        "impact": lambda lineal: lineal.impact(source),
        "tag": lambda lineal: lineal.tag(source, next(fresh)),
        "tagged": lambda lineal: lineal.tagged(tag),
    }
    turns = [[*map(partial(_cpu, store), calls.values())] for _ in range(ROUNDS)]
    medians = map(statistics.median, zip(*turns, strict=True))
    yield from _ratios("In process", dict(zip(calls, medians, strict=True)))
    options = ["--store", str(store), "--format", "json"]
    commands = {
        "impact": lambda: [LINEAL, "impact", source, *options],
        "tag": lambda: [LINEAL, "tag", source, next(fresh), *options],
        "tagged": lambda: [LINEAL, "tagged", tag, *options],
    }
    yield from _ratios("As commands", {n: c.cpu for n, c in compare(commands, ROUNDS).items()})


def _ratios(how: str, costs: dict[str, float]) -> Iterator[Figure]:
    yield Figure(f"{how}: impact, CPU s", costs["impact"])
    for name in ("tag", "tagged"):
        yield Figure(f"  {name} / impact", costs[name] / costs["impact"], 2)
    yield Figure("  both / impact", (costs["tag"] + costs["tagged"]) / costs["impact"])
