"""Values and conditions over the columns in scope."""

from collections import Counter

from tests.changes.engine.drafts import TYPES

# A kind of change, then two spellings. {i} and {j} are integers, {n} a decimal and {s} text.
VALUES = {
    "i": [
        ("expression", "{i} + {j}", "{i} - {j}"),
        ("expression", "{i} - {j}", "{j} - {i}"),
        ("expression", "coalesce({i}, {j})", "coalesce({j}, {i})"),
        ("needed_parentheses", "({i} + {j}) * 2", "{i} + {j} * 2"),
        ("needed_parentheses", "{i} - ({j} - 1)", "{i} - {j} - 1"),
        ("constant", "coalesce({i}, 0)", "coalesce({i}, 9)"),
        ("constant", "case when {n} > 2 then {i} end", "case when {n} > 4 then {i} end"),
        ("cast", "cast({n} as integer)", "cast(floor({n}) as integer)"),
    ],
    "n": [
        ("expression", "abs({n} - {i})", "{n} - {i}"),
        ("constant", "{n} * 1.5", "{n} * 2.5"),
        ("cast", "cast({n} as decimal(12, 2))", "cast({n} as decimal(12, 0))"),
    ],
    "s": [
        ("expression", "upper({s})", "lower({s})"),
        ("expression", "{s} || 'z'", "concat({s}, 'z')"),
        ("literal_case", "coalesce({s}, 'none')", "coalesce({s}, 'NONE')"),
        ("constant", "{s} || ' z'", "{s} || '  z'"),
    ],
}
CONDITIONS = [
    ("filter", "{i} > 1", "{i} >= 1"),
    ("filter", "{n} is not null", "{n} is null"),
    ("filter", "{i} in (1, 2, 3)", "{i} not in (1, 2)"),
    ("filter", "{i} < 4 and {n} > 1", "{i} < 4 or {n} > 1"),
    ("filter", "{i} <> 2", "{i} is distinct from 2"),
    ("literal_case", "{s} <> 'a'", "{s} <> 'A'"),
    ("needed_parentheses", "({i} < 3 or {j} > 2) and {n} > 2", "{i} < 3 or {j} > 2 and {n} > 2"),
]
AGGREGATES = {
    "i": [
        ("aggregate", "count(*)", "count({s})"),
        ("aggregate", "count({i})", "count(distinct {i})"),
        ("aggregate", "max({i})", "max({i}) filter (where {j} > 2)"),
    ],
    "n": [("aggregate", "sum({n})", "max({n})")],
    "s": [("aggregate", "min({s})", "max({s})")],
}
_SUM = "sum({i}) over (order by {j} groups between %s preceding and current row)"
WINDOWS = [
    ("window_order", "rank() over (order by {i})", "rank() over (order by {i} desc)"),
    ("window_order", "rank() over (order by {n})", "rank() over (order by {n} nulls first)"),
    ("window_partition", "count(*) over (partition by {s})", "count(*) over ()"),
    ("window_frame", _SUM % 1, _SUM % "unbounded"),
]


class Scope:
    """The relations of a FROM clause, by alias."""

    def __init__(self, draft, relations):
        self.draft, self.relations = draft, relations
        self.columns = [(alias, c) for alias, r in relations.items() for c in r.columns]
        self.counts = Counter(column.name for _, column in self.columns)

    def reference(self, alias, column, *, may_be_bare=True):
        draft = self.draft
        is_bare = may_be_bare and self.counts[column.name] == 1 and draft.chance(0.5)
        sql = column.name if is_bare else f"{alias}.{column.name}"
        slot = draft.slot(sql, typo=f"{sql}x")
        for other_alias, other in self.columns:
            if other.type == column.type and (other_alias, other) != (alias, column):
                kind = "other_side" if other.name == column.name else "other_column"
                draft.offer(kind, {slot: f"{other_alias}.{other.name}"})
        for relation in self.relations.values() if is_bare else ():
            draft.offer_column("ambiguous_column", relation, column.name)
        return slot

    def pick(self, kind):
        if fitting := [each for each in self.columns if each[1].type == kind]:
            return self.reference(*self.draft.random.choice(fitting))
        return f"cast({self.reference(*self.columns[0])} as {TYPES[kind]})"

    def one_of(self, templates):
        kind, *spellings = self.draft.random.choice(templates)
        used = {f: self.pick(f.replace("j", "i")) for f in "ijns" if f"{{{f}}}" in str(spellings)}
        return self.draft.either(kind, *(spelling.format(**used) for spelling in spellings))

    def lookup(self):
        """Another relation, read where it matches a column of this scope."""
        draft = self.draft
        relation, alias = draft.random.choice(draft.relations), draft.name("x")
        outer_alias, outer = draft.random.choice([c for c in self.columns if c[1].type == "i"])
        sql = f"{outer_alias}.{outer.name}"
        if self.counts[outer.name] == 1 and outer.name not in relation.names:
            sql = outer.name
            draft.offer_column("shadowing_column", relation, outer.name)
        inner = Scope(draft, {alias: relation})
        return inner, f"{relation.sql} {alias}", f"{alias}.{relation.names[0]} = {sql}"

    def condition(self):
        if self.draft.chance(0.75):
            return self.one_of(CONDITIONS)
        inner, source, match = self.lookup()
        if self.draft.chance(0.5):
            word = self.draft.either("subquery", "exists", "not exists")
            return f"{word} (select {self.draft.random.choice('1*')} from {source} where {match})"
        where = self.draft.optional("subquery", f" where {inner.one_of(CONDITIONS)}", 0.5)
        return f"{self.pick('i')} in (select {inner.pick('i')} from {source}{where})"

    def value(self, kind):
        if kind == "i" and self.draft.chance(0.3):
            return self.one_of(WINDOWS)
        if self.draft.chance(0.15):
            inner, source, match = self.lookup()
            return f"(select {inner.one_of(AGGREGATES[kind])} from {source} where {match})"
        return self.one_of(VALUES[kind]) if self.draft.chance(0.7) else self.pick(kind)
