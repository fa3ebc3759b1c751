"""Builds both states of a project on a real engine, and holds Lineal's grades against them."""

import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

import duckdb
import psycopg

from tests.changes.engine.projects import HARMLESS

_ROWS = 9
_VALUES = {
    "INT": ["1", "1", "2", "2", "3", "4", "5", "7", "null"],
    "DECIMAL": ["0.25", "1.75", "2.25", "2.25", "3.6", "4.75", "8.1", "null"],
    "VARCHAR": ["'a'", "'a'", "'A'", "'b'", "'Bc'", "''", "null"],
}


@dataclass
class Build:
    """`data` has each dataset's values by column, and `errors` why a file failed."""

    data: dict = field(default_factory=dict)
    errors: dict = field(default_factory=dict)


@dataclass
class Verdict:
    fails_to_build: bool
    differs: bool
    misses: list
    false_alarm: str | None


@contextmanager
def _connected(dialect, postgres_url):
    if dialect == "duckdb":
        with duckdb.connect(config={"threads": 1}) as connection:
            yield connection
        return
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("set jit = off; create schema generated; set search_path = generated")
        try:
            yield connection
        finally:
            connection.execute("drop schema generated cascade")


def build(case, files, postgres_url):
    built = Build()
    with _connected(case.dialect, postgres_url) as connection:
        for file, sql in sorted(files.items()):
            kind, name = re.search(r"create (\w+) (\w+)", sql.lower()).groups()
            try:
                connection.execute(sql)
                if name.startswith("raw"):
                    _load(connection, case, file, name)
                built.data[name] = _read(connection, name)
            except (duckdb.Error, psycopg.Error) as error:
                built.errors[file] = str(error).splitlines()[0]
                connection.execute(f"drop {kind} if exists {name}")
    return built


def _load(connection, case, file, table):
    """A column has the same values in both states, whatever its new name, place or type."""
    kinds = dict(re.findall(r"(\w+) (INT|DECIMAL|VARCHAR)", case.before[file].upper()))
    columns = []
    for column in _read(connection, table):
        old = column.removesuffix("_new").upper()
        random = Random(f"{case.seed}.{table}.{old}")
        columns.append(random.choices(_VALUES[kinds.get(old, "INT")], k=_ROWS))
    rows = [f"({', '.join(row)})" for row in zip(*columns, strict=True)]
    connection.execute(f"insert into {table} values {', '.join([*rows, rows[0]])}")


def _read(connection, name):
    cursor = connection.execute(f"select * from {name}")
    rows = cursor.fetchall()
    return {c[0].lower(): [row[i] for row in rows] for i, c in enumerate(cursor.description)}


def differences(case, before, after):
    """The existing columns whose values differ; None where only their pairing in rows does."""
    for dataset, old in before.data.items():
        if (new := after.data.get(case.renames.get(dataset, dataset))) is None:
            continue
        kept = {c: new[n] for c in old if (n := case.renames.get(c, c)) in new}
        changed = [column for column in kept if Counter(old[column]) != Counter(kept[column])]
        yield from ((dataset, column) for column in changed)
        rows = [Counter(zip(*(side[c] for c in kept), strict=True)) for side in (old, kept)]
        if not changed and rows[0] != rows[1]:
            yield dataset, None


def judge(case, diff, postgres_url):
    """`diff` is what `lineal diff --format json` prints."""
    before, after = (build(case, files, postgres_url) for files in (case.before, case.after))
    assert before.errors == {}, f"The generator wrote a project that does not build: {case.seed}"
    grades = {change["severity"] for change in diff["changes"]} - {"safe"}
    differing = list(differences(case, before, after))
    assert not (case.kind in HARMLESS and (after.errors or differing)), f"Harmful: {case.seed}"
    misses = [
        f"{dataset}.{column or '*'} differs, but {'is not listed' if grades else 'all is safe'}"
        for dataset, column in differing
        if not _is_listed(diff, dataset, column)
    ]
    if after.errors and "breaking" not in grades:
        misses.insert(0, "not called breaking: {} fails: {}".format(*min(after.errors.items())))
    alarm = _false_alarm(case, grades, after.errors, differing)
    return Verdict(bool(after.errors), bool(differing), misses, alarm)


def _is_listed(diff, dataset, column):
    claims = [
        (c["dataset"], None if c["severity"] == "changes-rows" else c["column"])
        for c in diff["changes"]
        if c["severity"] != "safe"
    ]
    claims += [(n["name"], n["column"]) for n in diff["impact"] if n["effect"] != "mention"]
    return any(
        name.lower().split(".")[-1] == dataset and (not its or not column or its.lower() == column)
        for name, its in claims
    )


def _false_alarm(case, grades, errors, differing):
    if not grades or errors:
        return None
    if case.kind in HARMLESS:
        return "harmless, not safe"
    if "breaking" in grades:
        return "breaking, but builds"
    return None if differing else "changing, but same data"
