"""Counts the rows that break each rule in one query. Only a failure costs another."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from lineal.connections.address import Address
from lineal.connections.databases import DatabaseError, Row
from lineal.model.contracts import Kind, Rule
from lineal.monitoring.contracts.expressions import Reading
from lineal.monitoring.contracts.tables import Table
from lineal.sources.data.file_sessions import duckdb_session
from lineal.sources.databases.shared.quoting import string

EXAMPLES = 5
MAX_MATCHED_VALUES = 1_000_000
_EXAMPLE_CHARS = 100
# Keys below this are ticked off in 16 MB of bits, which is four times faster than hashing them.
_SMALL_KEYS = 2**27
_LOCAL_SECONDS = 600


@dataclass(slots=True)
class Tally:
    """A rule that could not be counted has a reason in `skipped`."""

    rows: int = 0
    counts: dict[Rule, int] = field(default_factory=dict)
    newest: dict[Rule, datetime | None] = field(default_factory=dict)
    examples: dict[Rule, list[str]] = field(default_factory=dict)
    skipped: dict[Rule, str] = field(default_factory=dict)

    def failed(self) -> dict[Rule, int]:
        return {r: n for r, n in self.counts.items() if not r.limit.allows(n, self.rows)}


def first_rows(dialect: str, select: str, count: int) -> str:
    if dialect == "tsql":
        return select.replace("SELECT", f"SELECT TOP {count}", 1)
    return f"{select} " + (
        f"FETCH FIRST {count} ROWS ONLY" if dialect == "oracle" else f"LIMIT {count}"
    )


def shown(value: object) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value))[
        :_EXAMPLE_CHARS
    ]


class Counter:
    def __init__(self, table: Table, readings: Mapping[str, Reading]) -> None:
        self._table, self._readings = table, readings
        self._is_duckdb = table.dialect == "duckdb"
        listed = [f"{c.raw} AS {c.r}, {c.value} AS {c.v}" for c in readings.values()] or ["1 AS r"]
        self._from = f"FROM (SELECT {', '.join(listed)} FROM {table.relation}) t"

    def count(self, rules: Sequence[Rule]) -> Tally:
        """Until `complete`, a count of duplicates is only an upper bound."""
        asked = {rule: sql for rule in rules if (sql := self._aggregate(rule))}
        listed = ["COUNT(*) AS n", *(f"{sql} AS a{n}" for n, sql in enumerate(asked.values()))]
        [row] = self._table.rows(f"SELECT {', '.join(listed)} {self._from}")
        tally = Tally(int(row["n"]))
        for n, rule in enumerate(asked):
            if rule.name == "freshness":
                time = row[f"a{n}"]
                tally.newest[rule] = None if time is None else datetime.fromisoformat(str(time))
            else:
                tally.counts[rule] = int(row[f"a{n}"] or 0)
        return tally

    def complete(self, rules: Sequence[Rule], tally: Tally) -> Tally:
        for rule in rules:
            if rule.name == "unique" and tally.counts.get(rule) != 0:
                tally.counts[rule], tally.examples[rule] = self._duplicates(rule)
            elif rule.name == "pattern" and rule not in tally.counts:
                self._match_here(rule, tally)
        return tally

    def illustrate(self, tally: Tally) -> None:
        rules = [r for r in tally.failed() if r not in tally.examples and r.name != "required"]
        asked = [(self._of(r)[0].text, self._of(r)[0].broken(r)) for r in rules]
        if asked and self._is_duckdb:
            tops = (f"approx_top_k({text}, {EXAMPLES}) FILTER ({broken})" for text, broken in asked)
            listed = ", ".join(f"{top} AS a{n}" for n, top in enumerate(tops))
            found = list(self._table.rows(f"SELECT {listed} {self._from}")[0].values())
        else:
            found = [[row["e"] for row in self._commonest(*each, EXAMPLES)] for each in asked]
        for rule, values in zip(rules, found, strict=True):
            tally.examples[rule] = [shown(each) for each in values or () if each is not None]

    def _of(self, rule: Rule) -> list[Reading]:
        return [self._readings[name] for name in rule.columns]

    def _aggregate(self, rule: Rule) -> str:
        columns = self._of(rule)
        if rule.name == "freshness":
            return f"MAX({columns[0].moment})"
        if rule.name in ("unique", "pattern") and not self._is_duckdb:
            return ""
        if rule.name == "unique":
            return _surplus(columns)
        if rule.name == "required":
            return f"COUNT(*) - COUNT({columns[0].r})"
        if rule.name == "type":
            return f"COUNT({columns[0].r}) - COUNT({columns[0].v})"
        return f"COUNT(CASE WHEN {columns[0].broken(rule)} THEN 1 END)"

    def _duplicates(self, rule: Rule) -> tuple[int, list[str]]:
        keys = [each.key for each in self._of(rule)]
        select = f"""SELECT {", ".join(f"{key} AS k{n}" for n, key in enumerate(keys))},
            SUM(COUNT(*) - 1) OVER () AS n {self._from} WHERE {_filled(keys)}
            GROUP BY {", ".join(keys)} HAVING COUNT(*) > 1 ORDER BY COUNT(*) DESC, 1"""
        rows = self._table.rows(first_rows(self._table.dialect, select, EXAMPLES))
        examples = [", ".join(shown(row[f"k{n}"]) for n in range(len(keys))) for row in rows]
        return int(rows[0]["n"]) if rows else 0, examples

    def _commonest(self, text: str, condition: str, count: int) -> list[Row]:
        select = f"SELECT {text} AS e, COUNT(*) AS n {self._from} WHERE {condition}"
        select += f" GROUP BY {text} ORDER BY 2 DESC, 1"
        return self._table.rows(first_rows(self._table.dialect, select, count))

    def _match_here(self, rule: Rule, tally: Tally) -> None:
        """Each database has its own kind of regular expression, so its values come to DuckDB's."""
        [column] = self._of(rule)
        rows = self._commonest(column.exact_text, f"{column.r} IS NOT NULL", MAX_MATCHED_VALUES + 1)
        if len(rows) > MAX_MATCHED_VALUES:
            tally.skipped[rule] = f"it has more than {MAX_MATCHED_VALUES:,} different values"
            return
        texts = [e.decode(errors="replace") if isinstance(e := r["e"], bytes) else e for r in rows]
        matches = _matches(rule.values[1] or "", texts)
        odd = [row for row, is_match in zip(rows, matches, strict=True) if not is_match]
        tally.counts[rule] = sum(int(row["n"]) for row in odd)
        tally.examples[rule] = [shown(row["e"]) for row in odd[:EXAMPLES]]


def _filled(keys: Sequence[str]) -> str:
    return " AND ".join(f"{key} IS NOT NULL" for key in keys)


def _surplus(columns: Sequence[Reading]) -> str:
    keys = [each.key for each in columns]
    hashed = f"CASE WHEN {_filled(keys)} THEN hash({', '.join(keys)}) END"
    if [each.kind for each in columns] != [Kind.INTEGER]:
        return f"COUNT({hashed}) - COUNT(DISTINCT {hashed})"
    is_small = f"{keys[0]} BETWEEN 0 AND {_SMALL_KEYS}"
    bits = (
        f"bitstring_agg(CASE WHEN {is_small} THEN CAST({keys[0]} AS INTEGER) END, 0, {_SMALL_KEYS})"
    )
    others = f"COUNT(DISTINCT CASE WHEN NOT {is_small} THEN {keys[0]} END)"
    return f"COUNT({keys[0]}) - coalesce(bit_count({bits}), 0) - {others}"


def _matches(pattern: str, texts: Sequence[str]) -> list[bool]:
    listed = f"""from_json({string(json.dumps(texts))}, '["VARCHAR"]')"""
    sql = f"SELECT list_transform({listed}, lambda t: regexp_matches(t, {string(pattern)})) AS m"
    with duckdb_session(Address("duckdb", ""), None, (), _LOCAL_SECONDS) as (_, query):
        return list(query(sql)[0]["m"])


def is_runnable(pattern: str, table: Table) -> bool:
    try:
        if table.dialect == "duckdb":
            table.rows(f"SELECT regexp_matches('', {string(pattern)}) AS m")
        else:
            _matches(pattern, [""])
    except DatabaseError:
        return False
    return True
