"""Random queries, each worked out in plain Python with the source rows behind each result.

It shares nothing with the rewriting. Every relation has the integer columns a, b and c.
"""

import random
from collections import defaultdict
from typing import NamedTuple

TABLES = ("t0", "t1", "t2")
NOTHING = frozenset()
MOST_ROWS = 24


class Row(NamedTuple):
    values: tuple
    behind: frozenset


class Query(NamedTuple):
    sql: str
    rows: list[Row]


class UnsettledError(Exception):
    """The result depends on the order of ties, or is too large."""


def union(rows):
    return NOTHING.union(*(row.behind for row in rows))


def groups(rows, key):
    found = defaultdict(list)
    for row in rows:
        found[key(row.values)].append(row)
    return found


def distinct(rows):
    return [Row(values, union(own)) for values, own in groups(rows, tuple).items()]


def ordered(rows):
    if len({row.values for row in rows}) < len(set(rows)):
        raise UnsettledError
    return sorted(rows, key=sort_key)


def sort_key(row):
    return [(value is None, value) for value in row.values]


def known(rows, at):
    return [row.values[at] for row in rows if row.values[at] is not None]


def total(rows, at):
    return sum(known(rows, at)) if known(rows, at) else None


def equal(one, other):
    return None if None in (one, other) else one == other


def less(one, other):
    return None if None in (one, other) else one < other


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick, self.views, self.is_traceable = self.random.choice, {}, True
        self.tables = {name: self._table() for name in TABLES}
        self._names = iter(range(10**6))

    def _table(self):
        values = [0, 1, 1, 2, 2, 3, None]
        rows = [tuple(self.pick(values) for _ in "abc") for _ in range(self.random.randint(3, 6))]
        return rows + self.random.sample(rows, self.pick([0, 1]))

    def chance(self, share):
        return self.random.random() < share

    def source(self, depth, ctes):
        """A table, or a query as a subquery, a CTE or a view."""
        if depth <= 0 or self.chance(0.45):
            name = self.pick(TABLES)
            rows = enumerate(self.tables[name])
            return Query(name, [Row(values, frozenset([(name, at)])) for at, values in rows])
        sql, rows = self.query(depth - 1)
        name, form = f"v{next(self._names)}", self.pick(["subquery", "cte", "view"])
        if form == "view":
            self.views[name] = sql
        elif form == "cte":
            ctes.append(f"{name} AS ({sql})")
        return Query(f"({sql})" if form == "subquery" else name, rows)

    def query(self, depth):
        ctes = []
        make = self.pick([self.select] * 30 + [self.set_operation] * 8 + [self.untraceable])
        sql, rows = make(depth, ctes)
        if self.chance(0.12):
            count, skip = self.random.randint(1, 4), self.pick([0, 0, 0, 1, 2])
            rows = ordered(rows)
            rows = [Row(r.values, r.behind | union(rows[:skip])) for r in rows[skip : skip + count]]
            sql += f" ORDER BY {self.pick(['ALL', '1, 2, 3'])} LIMIT {count}"
            sql += f" OFFSET {skip}" if skip else ""
        if len(rows) > MOST_ROWS:
            raise UnsettledError
        return Query(f"WITH {', '.join(ctes)} {sql}" if ctes else sql, rows)

    def untraceable(self, depth, ctes):
        self.is_traceable = False
        sql, rows = self.source(0, ctes)
        walk = f"WITH RECURSIVE w AS (FROM {sql} UNION ALL FROM w WHERE a < 0) FROM w"
        forms = [f"FROM {sql} USING SAMPLE 100 ROWS", f"FROM {sql} WHERE random() < 2", walk]
        return Query(f"SELECT * FROM ({self.pick(forms)})", rows)

    def set_operation(self, depth, ctes):
        left, right = self.source(depth, ctes), self.source(depth, ctes)
        kind, keeps = self.pick(["UNION", "INTERSECT", "EXCEPT"]), self.chance(0.5)
        sides = [[Row((*r.values[:2], 0), r.behind) for r in side.rows] for side in (left, right)]
        ours, theirs = (groups(side, tuple) for side in sides)
        rows = []
        for row in distinct(sides[0] + sides[1]):
            one, other = len(ours[row.values]), len(theirs[row.values])
            if keeps:
                rows += [row] * (min(one, other) if kind == "INTERSECT" else one - other)
            elif {"UNION": True, "INTERSECT": one and other, "EXCEPT": not other}[kind]:
                rows.append(row)
        items = "SELECT a, b, 0 AS c FROM"
        sql = f"{items} {left.sql} {kind}{' ALL' * keeps} {items} {right.sql}"
        return Query(sql, sides[0] + sides[1] if keeps and kind == "UNION" else rows)

    def select(self, depth, ctes):
        body, items, rows = self.joined(depth, ctes)
        if self.chance(0.5):
            condition, test = self.condition(items, depth, ctes)
            tested = ((row, *test(row.values)) for row in rows)
            body += f" WHERE {condition}"
            rows = [Row(row.values, row.behind | more) for row, value, more in tested if value]
        if self.chance(0.3):
            body, items, rows = self.grouped(body, items, rows)
        shape = self.pick([None] * 6 + [self.windowed] * 2 + [self.computed] * 2 + [self.unnested])
        if shape and not body.endswith("BY ALL"):
            body, items, rows = shape(body, items, rows, depth, ctes)
        listed = ", ".join(f"{item} AS {name}" for item, name in zip(items, "abc", strict=True))
        if items == ["x.a", "x.b", "x.c"]:
            listed = self.pick([listed, "x.*", "x.*" if " y" in body else "*"])
        if self.chance(0.2):
            return Query(f"SELECT DISTINCT {listed} FROM {body}", distinct(rows))
        return Query(f"SELECT {listed} FROM {body}", rows)

    def joined(self, depth, ctes):
        left = self.source(depth, ctes)
        body, own = f"{left.sql} AS x", ["x.a", "x.b", "x.c"]
        if self.chance(0.5):
            return body, own, left.rows
        right = self.source(depth, ctes)
        kind = self.pick(["INNER", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
        natural, on, test = self.pick(
            [
                ("", "ON x.a = y.b", lambda x, y: equal(x[0], y[1])),
                ("", "ON x.b < y.c", lambda x, y: less(x[1], y[2])),
                ("", "USING (a)", lambda x, y: equal(x[0], y[0])),
                ("NATURAL", "", lambda x, y: all(map(equal, x, y))),
            ][: 3 if kind == "SEMI" else 4]
        )
        body += f" {natural} {kind} JOIN {right.sql} AS y {on}"
        matches = [(x, [y for y in right.rows if test(x.values, y.values)]) for x in left.rows]
        if kind in ("SEMI", "ANTI"):
            kept = ((x, ys) for x, ys in matches if bool(ys) == (kind == "SEMI"))
            return body, own, [Row(x.values, union([x, *ys])) for x, ys in kept]
        pairs, blank = [(x, y) for x, ys in matches for y in ys], Row((None,) * 3, NOTHING)
        if kind in ("LEFT", "FULL"):
            pairs += [(x, blank) for x, ys in matches if not ys]
        if kind in ("RIGHT", "FULL"):
            pairs += [(blank, y) for y in right.rows if not any(y in ys for _, ys in matches)]
        rows = [Row((*x.values[:2], y.values[2]), x.behind | y.behind) for x, y in pairs]
        return body, ["x.a", "x.b", "y.c"], rows

    def condition(self, items, depth, ctes):
        """Its SQL, and a function from a row's values to its value and the rows that decide it."""
        a, b, c = items
        if self.chance(0.35):
            return f"({a} < 2 OR {c} IS NULL)", lambda v: (less(v[0], 2) or v[2] is None, NOTHING)
        sql, rows = self.source(depth, ctes)

        def exists(v):
            own = [row for row in rows if equal(row.values[0], v[1])]
            return bool(own), union(own)

        def some(test):
            def value(v):
                by = groups(rows, lambda other: test(v[0], other[1]))
                outcome = True if by[True] else None if by[None] else False
                return outcome, NOTHING if outcome is False else union(by[outcome])

            return value

        def scalar(v):
            return less(v[1], max(known(rows, 2), default=None)), union(rows)

        def negated(test):
            return lambda v: ({True: False, False: True, None: None}[test(v)[0]], test(v)[1])

        condition, test = self.pick(
            [
                (f"EXISTS (SELECT 1 FROM {sql} AS s WHERE s.a = {b})", exists),
                (f"{a} IN (SELECT b FROM {sql})", some(equal)),
                (f"{a} < ANY (SELECT b FROM {sql})", some(less)),
                (f"{a} >= ALL (SELECT b FROM {sql})", negated(some(less))),
                (f"{b} < (SELECT max(c) FROM {sql})", scalar),
            ]
        )
        return (f"NOT ({condition})", negated(test)) if self.chance(0.3) else (condition, test)

    def grouped(self, body, items, rows):
        key, form = items[0], self.pick(["name", "position", "ALL", "ROLLUP", "whole"])
        found = [] if form == "whole" else list(groups(rows, lambda v: v[0]).items())
        found += [(None, rows)] if form in ("ROLLUP", "whole") else []
        by = {"name": key, "position": "1", "ALL": "ALL", "ROLLUP": f"ROLLUP ({key})"}.get(form)
        body += f" GROUP BY {by}" if by else ""
        if form != "ALL" and self.chance(0.3):
            body += " HAVING count(*) > 1"
            found = [(value, own) for value, own in found if len(own) > 1]
        rows = [Row((value, len(own), total(own, 2)), union(own)) for value, own in found]
        return body, [key if by else "NULL::INT", "count(*)", f"sum({items[2]})::BIGINT"], rows

    def windowed(self, body, items, rows, *_):
        a, b, c = items
        order, by_b = f"PARTITION BY {a} ORDER BY {b}, {c}", f"PARTITION BY {a} ORDER BY {b}"

        def ahead(own, at):
            return own[: [row.values[1] for row in own].index(own[at].values[1])]

        def near(own, at):
            return own[max(at - 1, 0) : at + 2]

        def so_far(own, at):
            return ahead(own, at) + [row for row in own if row.values[1] == own[at].values[1]]

        def others(own, at):
            return own[:at] + own[at + 1 :]

        whole = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
        sql, frame, value = self.pick(
            [
                (f"row_number() OVER ({order})", lambda own, at: own[: at + 1], len),
                (f"rank() OVER ({by_b})", ahead, lambda seen: len(seen) + 1),
                (f"count(*) OVER (PARTITION BY {a})", lambda own, _: own, len),
                (f"count(*) OVER ({by_b})", so_far, len),
                (f"count(*) OVER ({order} {whole} EXCLUDE CURRENT ROW)", others, len),
                (f"count(*) OVER ({order} ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)", near, len),
                (
                    f"lag({c}) OVER ({order})",
                    lambda own, at: own[max(at - 1, 0) : at],
                    lambda seen: total(seen, 2),
                ),
            ]
        )
        result = []
        for partition in groups(rows, lambda v: v[0]).values():
            own = ordered(partition) if order in sql else sorted(partition, key=sort_key)
            for at, row in enumerate(own):
                seen = frame(own, at)
                result.append(Row((*row.values[:2], value(seen)), union([row, *seen])))
        if self.chance(0.4):
            body += f" QUALIFY {sql} <= 2"
            result = [row for row in result if less(row.values[2], 3)]
        return body, [a, b, sql], result

    def computed(self, body, items, rows, depth, ctes):
        """A subquery as a value. After groups it can look only at their key."""
        a, b, _ = items
        if b == "x.b" and self.chance(0.5):
            sql, test = self.condition(items, depth, ctes)
            tested = ((row, *test(row.values)) for row in rows)
            if " OR " not in sql[:12]:
                new = [Row((*r.values[:2], v and 1), r.behind | more) for r, v, more in tested]
                return body, [a, b, f"({sql})::INT"], new
        sql, inner = self.source(depth, ctes)
        matched = ((r, [s for s in inner if equal(s.values[1], r.values[0])]) for r in rows)
        new = [Row((*row.values[:2], len(own)), union([row, *own])) for row, own in matched]
        return body, [a, b, f"(SELECT count(*) FROM {sql} AS s WHERE s.b = {a})"], new

    def unnested(self, body, items, rows, *_):
        new = [Row((*row.values[:2], each), row.behind) for row in rows for each in row.values[1:]]
        return body, [*items[:2], f"unnest([{items[1]}, {items[2]}])"], new


def generated(seed):
    """The first query from this seed on that has rows, and one right answer."""
    for attempt in range(1_000):
        generator = Generator(f"{seed}.{attempt}")
        try:
            query = generator.query(2)
        except UnsettledError:
            continue
        if query.rows:
            return generator, query
    raise AssertionError
