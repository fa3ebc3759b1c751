"""Judges row lineage on generated queries. `python -m tests.virtual.rows_checking FIRST COUNT`."""

import sys
from collections import Counter

import duckdb

from lineal.virtual.engine.failures import QueryError
from lineal.virtual.plans import Plan, Relation
from lineal.virtual.rows.backwards import backwards
from lineal.virtual.rows.deriving import Derivation
from lineal.virtual.rows.forwards import reached
from lineal.virtual.rows.querying import Querier
from lineal.virtual.rows.tracking import with_keys
from tests.virtual.rows_model import TABLES, generated


class InProcess:
    """DuckDB without the engine's child process, which would take most of the time."""

    def __init__(self):
        self.database = duckdb.connect(config={"threads": 1})

    def load(self, tables):
        made = (
            f"CREATE OR REPLACE TABLE {name} AS {values(rows)}" for name, rows in tables.items()
        )
        self.database.execute(";".join(made))

    def run(self, sql, parameters=()):
        try:
            return self.database.sql(sql, params=parameters or None).to_arrow_table().to_batches()
        except duckdb.Error as error:
            raise QueryError(str(error)) from None

    def describe(self, sql):
        try:
            found = self.database.sql(sql)
        except duckdb.Error as error:
            raise QueryError(str(error)) from None
        return [*zip(found.columns, map(str, found.types), strict=True)]


def values(rows):
    listed = ", ".join(map(str, rows or [(0, 0, 0)])).replace("None", "NULL")
    items = ", ".join(f"{name}::BIGINT AS {name}" for name in "abc")
    return f"SELECT {items} FROM (VALUES {listed}) AS given(a, b, c) WHERE {bool(rows)}"


class Case:
    def __init__(self, session, seed):
        self.session, (self.generator, self.query) = session, generated(seed)
        self.tables, views = self.generator.tables, {**self.generator.views, "top": self.query.sql}
        self.relations = [Relation(name, name, "", name, [*"abc"]) for name in TABLES]
        self.relations += [
            Relation(name, name, "", name, [], sql=sql) for name, sql in views.items()
        ]
        self.sql = f"WITH {', '.join(f'{name} AS ({sql})' for name, sql in views.items())} FROM top"
        session.load(self.tables)

    def querier(self, condition):
        return Querier(self.session, Derivation(self.relations[-1], condition, self.relations, {}))

    def plainly(self, tables):
        given = ", ".join(f"{name} AS ({values(rows)})" for name, rows in tables.items())
        return Counter(self.session.database.execute(f"WITH {given} FROM ({self.sql})").fetchall())

    def expected(self):
        return Counter(
            (row.values, bag((name, self.tables[name][at]) for name, at in row.behind))
            for row in self.query.rows
        )

    def suffices(self, chosen, sources):
        tables = {name: [row for own, row in sources if own == name] for name in TABLES}
        return chosen in self.plainly(tables)

    def forwards_agree(self):
        """From the rows of one table that have one value."""
        name, value = self.generator.pick(TABLES), self.generator.pick([0, 1, 2])
        start = {(name, at) for at, row in enumerate(self.tables[name]) if row[0] == value}
        querier = self.querier(f"a = {value}")
        found = reached(querier, self.relations[TABLES.index(name)].key, set(), 1_000)
        expected = Counter(row.values for row in self.query.rows if row.behind & start)
        return Counter(map(tuple, found.rows)) == expected if found.exact else None

    def keys_agree(self):
        """Tracking leaves out the rows that OFFSET skips."""
        querier = self.querier("true")
        plan = Plan("SELECT * FROM top", self.relations)
        tracked = with_keys(plan, dict.fromkeys(TABLES, ("a",)), querier.describe)
        found = Counter(
            (r[:3], *(frozenset(k or ()) for k in r[3:])) for r in querier.rows(tracked.sql)
        )
        expected = Counter(
            (row.values, *(self._keys(row, name) for name in tracked.relations))
            for row in self.query.rows
        )
        return None if "OFFSET" in self.sql or not tracked.relations else found == expected

    def _keys(self, row, table):
        keys = (self.tables[name][at][0] for name, at in row.behind if name == table)
        return frozenset(str(key) for key in keys if key is not None)


def bag(sources):
    return tuple(sorted(sources, key=str))


def reported(answer):
    return [
        (tuple(row.values), [(each.name, tuple(r)) for each in row.sources for r in each.rows])
        for row in answer.rows
    ]


def faults(case, rows, claimed):
    """`claimed` says of each row whether its sources are said to be exact."""
    if Counter((values, bag(sources)) for values, sources in rows) != case.expected():
        yield "other rows than the model's"
    exact = [row for row, is_exact in zip(rows, claimed, strict=True) if is_exact]
    if exact and not case.suffices(*case.generator.pick(exact)):
        yield "too few to give the row again"


def verdict(case):
    if case.plainly(case.tables) != Counter(row.values for row in case.query.rows):
        return "wrong: the model differs from DuckDB"
    answer = backwards(case.querier("true"), 1_000)
    reasons = {each.reason for row in answer.rows for each in row.sources}
    if any("The query uses" in reason for reason in reasons):
        listed = [set(sources) for _, sources in reported(answer)]
        is_covered = all(any(set(own) <= each for each in listed) for _, own in case.expected())
        kind = "untraceable construct" if not case.generator.is_traceable else "not rewritten"
        return f"declared inexact: {kind}" if is_covered else "wrong: a doubt leaves rows out"
    claimed = [row.reproduced is not False for row in answer.rows]
    found = list(faults(case, reported(answer), claimed))
    other = case.generator.pick([case.forwards_agree, case.forwards_agree, case.keys_agree])
    found += [f"not {other.__name__}"] * (other() is False)
    if found:
        return f"wrong: {found[0]}"
    return "exact" if answer.exact else "declared inexact: not reproduced"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    session, tally = InProcess(), Counter()
    for seed in range(first, first + count):
        case = Case(session, seed)
        try:
            outcome = verdict(case)
        except (QueryError, duckdb.Error) as error:
            outcome = f"failed: {str(error)[:60]!r}"
        tally[outcome] += 1
        if outcome.startswith(("wrong", "failed")) or "not rewritten" in outcome:
            print(seed, outcome, case.sql, flush=True)
        if tally.total() % 50 == 0 or tally.total() == count:
            print(tally.total(), dict(tally), flush=True)
