"""Queries whose result is the same on every run: no order is left to the engine."""

from collections import defaultdict

from tests.changes.engine.drafts import Column, Relation
from tests.changes.engine.expressions import AGGREGATES, VALUES, WINDOWS, Scope

JOINS = "join", "left join", "right join", "full join"
SET_OPERATIONS = *["union all", "union"] * 3, "except", "intersect"


class Statement:
    def __init__(self, draft):
        self.draft, self.ctes = draft, []

    def whole(self):
        query = self.query(depth=2)
        query.sql = f"with {''.join(self.ctes)}{query.sql}"
        return query

    def query(self, depth):
        if self.draft.chance(0.15):
            return self.draft.random.choice([self.stacked, self.totals])()
        draft, first = self.draft, self.select(depth)
        if draft.chance(0.2):
            second = self.select(0, [column.type for column in first.columns[1:]])
            operation = draft.either("union_kind", *SET_OPERATIONS)
            other = second.sql.replace(second.tail, first.tail) if draft.chance(0.5) else second.sql
            swapped = f"{other} {operation} {first.sql}"
            first.sql = draft.slot(f"{first.sql} {operation} {other}", swap_branches=swapped)
        elif draft.chance(0.15):
            positions = map(str, range(1, len(first.names) + 1))
            order = ", ".join(first.names if draft.chance(0.6) else positions)
            first.sql += f" order by {order} {draft.either('limit', 'limit 3', 'limit 5')}"
        return first

    def stacked(self):
        """Stars over two source tables, which have the same types under other names."""
        one, other = self.draft.random.sample(self.draft.tables, 2)
        operation = self.draft.either("union_kind", "union", "union all")
        second = self.draft.slot(other.sql, other_table=one.sql)
        sql = f"select * from {one.sql} {operation} select * from {second}"
        return Relation(sql, one.columns, one.tail, one.addition)

    def totals(self):
        """One row for as long as an aggregate is among its columns."""
        draft = self.draft
        source, scope = self.joined(0)
        key, constant, total = (Column(draft.name(prefix), "i") for prefix in "kcc")
        aggregate = f", {scope.one_of(AGGREGATES['i'])} as {total.name}"
        aggregate = draft.optional("only_aggregate", aggregate, 0.7)
        items = f"1 as {key.name}, 2 as {constant.name}{aggregate}"
        tail = draft.slot()
        columns = [key, constant, total][: 2 + (total.name in draft.filled(items, {}))]
        return Relation(f"select {items}{tail} from {source}", columns, tail)

    def source(self, depth):
        draft = self.draft
        if not depth or draft.chance(0.65):
            return draft.random.choice(draft.relations + draft.relations[-2:] * 2)
        inner, name = self.query(depth - 1), draft.name("cte")
        definition = f"{name} as ({inner.sql}), "
        if draft.chance(0.6):
            self.ctes.append(definition)
            inner.sql = name
        elif draft.chance(0.25):
            inner.columns = [Column(draft.name("c"), column.type) for column in inner.columns]
            self.ctes.append(f"{name} ({', '.join(inner.names)}) as ({inner.sql}), ")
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
        sides = f"{left.sql} {one}", f"{right.sql} {other}"
        sql, swapped = (f" {join} ".join(each) + match for each in (sides, sides[::-1]))
        return draft.slot(sql, swap_join_sides=swapped), scope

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
        added = f", %s as {draft.name('c')}"
        tail = draft.slot(add_column=added % 3, add_unnest=added % "unnest(array[1, 2])")
        draft.offer("add_read_column", {tail: added % scope.pick("s")})
        return Relation(f"select {distinct}{items}{tail} from {source}{ending}", columns, tail)

    def star(self, scope):
        draft = self.draft
        alias, relation = draft.random.choice(list(scope.relations.items()))
        sql, columns = f"{alias}.*", list(relation.columns)
        if len(scope.relations) == 1:
            sql = "*"
        elif max(scope.counts.values()) == 1:
            return "*", [column for _, column in scope.columns]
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
        items, passing, names = [], defaultdict(list), []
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
                names.append(draft.slot(column.name, rename_column=f"{column.name}_new"))
                sql = f"{value} as {names[-1]}"
            columns.append(column)
            items.append((sql, column.name))
        draft.offer_swaps("swap_names", names)
        return f"{key} as {columns[0].name}{draft.listed(items)}", columns, key

    def grouping(self, scope, key):
        draft = self.draft
        more = draft.optional("grouping", f", {scope.pick('s')}", 0.3)
        having = draft.optional("having", f" having {scope.one_of(AGGREGATES['i'])} > 1", 0.3)
        keys = draft.slot(
            f"{key if draft.chance(0.6) else 1}{more}", rollup=f"rollup ({key}{more})"
        )
        return f" group by {keys}{having}"

    def qualify(self, scope):
        if self.draft.dialect != "duckdb":
            return ""
        return self.draft.optional("qualify", f" qualify {scope.one_of(WINDOWS)} < 4", 0.15)
