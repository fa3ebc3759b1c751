"""Queries whose result is the same on every run: no order is left to the engine."""

from collections import Counter, defaultdict

from tests.changes.engine.drafts import TYPES, Column, Relation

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
JOINS = "join", "left join", "right join", "full join"
SET_OPERATIONS = "union all", "union", "union all", "except", "intersect"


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


class Statement:
    def __init__(self, draft):
        self.draft, self.ctes = draft, []

    def whole(self):
        query = self.query(depth=2)
        query.sql = f"with {''.join(self.ctes)}{query.sql}"
        return query

    def query(self, depth):
        draft, first = self.draft, self.select(depth)
        if draft.chance(0.2):
            second = self.select(0, [column.type for column in first.columns[1:]])
            operation = draft.either("union_kind", *SET_OPERATIONS)
            first.sql += f" {operation} {second.sql}"
            if draft.chance(0.5):
                first.sql = first.sql.replace(second.tail, first.tail)
        elif draft.chance(0.15):
            positions = map(str, range(1, len(first.names) + 1))
            order = ", ".join(first.names if draft.chance(0.6) else positions)
            first.sql += f" order by {order} {draft.either('limit', 'limit 3', 'limit 5')}"
        return first

    def source(self, depth):
        draft = self.draft
        if not depth or draft.chance(0.65):
            return draft.random.choice(draft.relations + draft.relations[-2:] * 2)
        inner, name = self.query(depth - 1), draft.name("cte")
        definition = f"{name} as ({inner.sql}), "
        if draft.chance(0.6):
            self.ctes.append(definition)
            inner.sql = name
        else:
            self.ctes.append(place := draft.slot())
            inner.sql = draft.slot(f"({inner.sql})")
            draft.offer("extract_cte", {inner.sql: name, place: definition})
        return inner

    def joined(self, depth):
        draft, left, one = self.draft, self.source(depth), self.draft.name("x")
        if draft.chance(0.55):
            return f"{left.sql} {one}", Scope(draft, {one: left})
        is_self = draft.chance(0.25) and left in draft.relations
        right, other = left if is_self else self.source(depth), draft.name("x")
        scope = Scope(draft, {one: left, other: right})
        key, join = left.names[0], draft.either("join_type", *JOINS)
        if right in draft.tables and draft.chance(0.1):
            join, match = "cross join", ""
        elif set(left.names) & set(right.names) == {key} and draft.chance(0.25):
            join, match = f"natural {join}", ""
            for column in (c for c in left.columns if c.type == "i"):
                draft.offer_column("natural_key", right, column.name)
        elif key == right.names[0] and draft.chance(0.5):
            match = f" using ({key})"
        else:
            keys = [f"{other}.{c.name}" for c in right.columns if c.type == "i"]
            match = f" on {one}.{key} = {draft.slot(keys[0], join_key=keys[-1])}"
            match += draft.optional("join_condition", f" and {keys[-1]} > 1", 0.2)
        return f"{left.sql} {one} {join} {right.sql} {other}{match}", scope

    def select(self, depth, types=None):
        draft = self.draft
        source, scope = self.joined(depth)
        ending = draft.optional("add_or_remove_filter", f" where {scope.condition()}", 0.4)
        may_star = types is None
        types = draft.random.choices("iins", k=draft.random.randint(2, 3)) if may_star else types
        if may_star and draft.chance(0.35):
            items, columns = self.star(scope)
        else:
            is_grouped = draft.chance(0.25)
            items, columns, key = self.items(scope, types, is_grouped)
            ending += self.grouping(scope, key) if is_grouped else self.qualify(scope)
        distinct = draft.optional("distinct", "distinct ", 0.15)
        tail = draft.slot(add_column=f", 3 as {draft.name('c')}")
        return Relation(f"select {distinct}{items}{tail} from {source}{ending}", columns, tail)

    def star(self, scope):
        draft = self.draft
        alias, relation = draft.random.choice(list(scope.relations.items()))
        sql, columns = f"{alias}.*", list(relation.columns)
        if len(scope.relations) == 1:
            sql = "*"
        if draft.dialect == "duckdb" and len(columns) > 2 and draft.chance(0.5):
            if draft.chance(0.5):
                gone = columns.pop().name
                sql += f" exclude ({draft.slot(gone, star_exclude=columns[-1].name)})"
            else:
                value = scope.one_of(VALUES[columns[-1].type])
                sql += draft.optional(
                    "star_replace", f" replace ({value} as {columns[-1].name})", 0.8
                )
        return sql, columns

    def items(self, scope, types, is_grouped):
        draft = self.draft
        key = scope.reference(*scope.columns[0])
        columns = [Column(draft.name("k") if draft.chance(0.4) else scope.columns[0][1].name, "i")]
        items, passing = [], defaultdict(list)
        for alias, column in scope.columns:
            passing[column.type].append((alias, column))
        for kind in types:
            fresh = [p for p in passing[kind] if p[1] not in columns]
            if fresh and not is_grouped and draft.chance(0.3):
                alias, column = draft.random.choice(fresh)
                sql = scope.reference(alias, column)
            else:
                column = Column(draft.name("c"), kind)
                value = scope.one_of(AGGREGATES[kind]) if is_grouped else scope.value(kind)
                value = draft.slot(value, parentheses=f"(({value}))")
                sql = f"{value} as {draft.slot(column.name, rename_column=f'{column.name}_new')}"
            columns.append(column)
            items.append((sql, column.name))
        return f"{key} as {columns[0].name}{draft.listed(items)}", columns, key

    def grouping(self, scope, key):
        draft = self.draft
        more = draft.optional("grouping", f", {scope.pick('s')}", 0.3)
        having = draft.optional("having", f" having {scope.one_of(AGGREGATES['i'])} > 1", 0.3)
        return f" group by {key if draft.chance(0.6) else 1}{more}{having}"

    def qualify(self, scope):
        if self.draft.dialect != "duckdb":
            return ""
        return self.draft.optional("qualify", f" qualify {scope.one_of(WINDOWS)} < 4", 0.15)
