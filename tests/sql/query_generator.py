"""Seeded, nested queries that PostgreSQL 15 accepts as views over `SCHEMA`.

They are valid to define, not to run: a scalar subquery may return several rows.
"""

from dataclasses import dataclass, replace

from .query_parts import (
    ARRAY,
    INT,
    INVENTED,
    JOIN_ALIAS,
    JSON,
    SCHEMA,
    TABLES,
    Column,
    Expr,
    Expressions,
    Query,
    Scope,
    Source,
    unambiguous,
)

__all__ = ["SCHEMA", "Style", "generate"]

MAX_STAR_WIDTH = 10


@dataclass(frozen=True)
class Style:
    """Spelling that must not affect lineage.

    `alias_prefix` starts each invented table alias, CTE, window and inner column name.
    Names chosen to shadow a table or a column keep their spelling, as do the outputs.
    """

    alias_prefix: str = ""


DEFAULT_STYLE = Style()


def generate(seed: int, style: Style = DEFAULT_STYLE) -> str:
    """One query, without a semicolon, whose output names are unique."""
    builder = Queries(seed)
    query = builder.query(Scope(), builder.pick(3, 4), top=True)
    return query.sql.replace(INVENTED, style.alias_prefix)


def commas(parts):
    return ", ".join(parts)


def names(columns):
    return [column.name for column in columns]


def fit_for_top(columns):
    return unambiguous(columns) == columns and not any(INVENTED in c.name for c in columns)


class Queries(Expressions):
    def query(self, scope, depth, types=None, *, top=False):
        """Any kind of query; `types` fixes the number and types of its outputs."""
        if not self.nest(depth, 0.4 if top else 0.12):
            return self.body(scope, depth, types, top)
        clause, scope = self.with_clause(scope, depth)
        body = self.body(scope, depth, types, top)
        return Query(f"{clause} {body.sql}", body.columns, plain=False)

    def body(self, scope, depth, types, top):
        if self.nest(depth, 0.14):
            return self.set_operation(scope, depth, types, top)
        if types and self.nest(depth, 0.08):
            inner = self.query(scope, depth - 1, types)
            return Query(f"SELECT * FROM ({inner.sql}) {self.fresh('t')}", inner.columns)
        return self.select(scope, depth, types, top)

    def with_clause(self, scope, depth):
        recursive = self.chance(0.2)
        definitions = {}
        while not definitions or self.nest(depth, 0.35):
            name = self.fresh("q")
            # Under RECURSIVE a shadowing name would also capture earlier references to it.
            if not recursive and self.chance(0.3):
                shadowed = self.pick(*TABLES, *list(scope.ctes) * 4)
                name = name if shadowed in definitions else shadowed
            if recursive and (not definitions or self.chance(0.3)):
                query, column_list = self.recursion(scope, depth - 1, name)
                columns = query.columns
            else:
                query = self.query(scope, depth - 1)
                column_list, columns = self.rename(query.columns, 0.25)
            hint = self.pick("MATERIALIZED ", "NOT MATERIALIZED ") if self.chance(0.1) else ""
            definitions[name] = f"{name}{column_list} AS {hint}({query.sql})"
            scope = replace(scope, ctes=scope.ctes | {name: columns})
        return f"WITH {'RECURSIVE ' * recursive}{commas(definitions.values())}", scope

    def recursion(self, scope, depth, name):
        columns = [Column(self.fresh("c")) for _ in range(self.pick(2, 3))]
        start = self.from_clause(scope, depth)
        step = self.join(scope, 0, Source(), Source(name, columns, {name: columns}), inner=True)
        # Both terms must have exactly the same types, hence the casts.
        first, second = (
            [f"({self.number(scope.enter(source), 0).sql})::int" for _ in columns]
            for source in (start, step)
        )
        column_list = f"({commas(names(columns))})"
        if self.chance(0.4):
            first = [f"{sql} AS {c.name}" for sql, c in zip(first, columns, strict=True)]
            column_list = ""
        sql = (
            f"SELECT {commas(first)} FROM {start.sql} {self.pick('UNION', 'UNION ALL')} "
            f"SELECT {commas(second)} FROM {step.sql} WHERE {self.condition(scope.enter(step), 0)}"
        )
        return Query(sql, columns), column_list

    def set_operation(self, scope, depth, types, top):
        def operand(query):
            return query.sql if query.plain and self.chance(0.7) else f"({query.sql})"

        first = self.query(scope, depth - 1, types, top=top)
        sql = operand(first)
        for _ in range(self.pick(1, 1, 1, 2)):
            other = self.query(scope, depth - 1, [column.type for column in first.columns])
            operator = self.pick("UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT")
            if operator in ("INTERSECT", "EXCEPT") and self.chance(0.2):
                operator += " ALL"
            sql += f" {operator} {operand(other)}"
        if self.chance(0.3):
            sql += f" ORDER BY {self.output_key(first.columns)}{self.pick('', ' LIMIT 5')}"
        return Query(sql, first.columns, plain=False)

    def rename(self, columns, probability):
        """Maybe an alias list for the first few columns, and the columns after it."""
        if not self.chance(probability):
            return "", columns
        count = min(len(columns), self.random.randint(1, 4))
        renamed = [Column(self.fresh("c"), column.type) for column in columns[:count]]
        if count > 1 and self.chance(0.2) and unambiguous(columns) == columns:
            swapped = zip(reversed(columns[:count]), renamed, strict=True)
            renamed = [Column(old.name, new.type) for old, new in swapped]
        return f"({commas(names(renamed))})", renamed + columns[count:]

    def aliased(self, sql, columns, rename, letter="t"):
        alias = self.fresh(letter)
        column_list, columns = self.rename(columns, rename)
        sql += f" {self.pick('', 'AS ')}{alias}{column_list}"
        return Source(sql, columns, {alias: columns})

    def from_clause(self, scope, depth):
        source = self.from_item(scope, depth, Source(), lateral=False)
        for _ in range(self.pick(0, 0, 0, 1, 1, 2)):
            source = self.join(scope, depth, Source(), source)
        if self.chance(0.15):
            other = self.from_item(scope, depth, source, lateral=True)
            if self.chance(0.2):
                other = self.join(scope, depth, source, other)
            source = source.beside(other, f"{source.sql}, {other.sql}")
        return source

    def from_item(self, scope, depth, before, *, lateral):
        """One item; `before` holds the earlier ones, which it may read only if `lateral`."""
        if lateral and self.chance(0.25):
            return self.table_function(scope.enter(before))
        keyword = ""
        if lateral and self.chance(0.4):
            keyword, visible = "LATERAL ", scope.enter(before)
        else:
            visible = scope
        if self.nest(depth, 0.7 if keyword else 0.3):
            query = self.query(visible, depth - 1)
            return self.aliased(f"{keyword}({query.sql})", query.columns, 0.25)
        if self.chance(0.06):
            return self.values(visible, keyword)
        if self.nest(depth, 0.07):
            left = self.table(scope, before)
            joined = self.join(scope, depth - 1, before, left, lateral=False)
            if self.chance(0.5):
                return self.aliased(f"({joined.sql})", joined.columns, 0.25, JOIN_ALIAS)
            return replace(joined, sql=f"({joined.sql})")
        return self.table(scope, before)

    def table(self, scope, before):
        if scope.ctes and self.chance(0.65):
            sql = name = self.pick(*scope.ctes)
            columns = scope.ctes[name]
        else:
            name = self.pick(*TABLES)
            sql = f"public.{name}" if name in scope.ctes or self.chance(0.1) else name
            columns = TABLES[name]
        if name not in before.aliases and self.chance(0.3):
            return Source(sql, columns, {name: columns})
        return self.aliased(sql, columns, 0.06)

    def values(self, scope, keyword):
        columns = [Column(f"column{n + 1}") for n in range(self.pick(1, 2, 3))]
        rows = commas(
            f"({commas(self.pick('1', self.atom(scope).sql) for _ in columns)})"
            for _ in range(self.pick(1, 2))
        )
        return self.aliased(f"{keyword}(VALUES {rows})", columns, 0.7)

    def table_function(self, scope):
        alias = self.fresh("t")
        array, number = self.atom(scope, ARRAY).sql, self.atom(scope).sql
        sql, columns = self.pick(
            (f"unnest({array})", [Column(alias)]),
            (f"generate_series(1, {number})", [Column(alias)]),
            (f"unnest({array}, ARRAY[{number}])", [Column("unnest")] * 2),
            (f"jsonb_array_elements({self.atom(scope, JSON).sql})", [Column("value", JSON)]),
        )
        if self.chance(0.4):
            sql, columns = f"{sql} WITH ORDINALITY", [*columns, Column("ordinality")]
        column_list, columns = self.rename(columns, 0.7)
        sql = f"{self.pick('', 'LATERAL ')}{sql} AS {alias}{column_list}"
        return Source(sql, columns, {alias: columns})

    def join(self, scope, depth, before, left, *, inner=False, lateral=True):
        kinds = ("JOIN", "INNER JOIN", "LEFT JOIN", "LEFT OUTER JOIN", "RIGHT JOIN", "FULL JOIN")
        kind = "JOIN" if inner else self.pick(*kinds, "CROSS JOIN")
        lateral = lateral and kind not in ("RIGHT JOIN", "FULL JOIN")
        right = self.from_item(scope, depth, before.beside(left), lateral=lateral)
        both = left.beside(right, f"{left.sql} {kind} {right.sql}")
        if kind == "CROSS JOIN":
            return both
        shared = [c for c in unambiguous(left.columns) if c in unambiguous(right.columns)]
        # An ARRAY column may really be bigint[], which cannot be compared with int[].
        shared = [column for column in shared if column.type != ARRAY]
        if shared and self.chance(0.65):
            common = set(names(left.columns)) & set(names(right.columns))
            if common == set(names(shared)) and self.chance(0.35):
                sql = f"{left.sql} NATURAL {kind} {right.sql}"
            else:
                shared = self.random.sample(shared, min(len(shared), self.pick(1, 1, 2)))
                sql = f"{both.sql} USING ({commas(names(shared))})"
            rest = [column for column in both.columns if column not in shared]
            return Source(sql, shared + rest, both.aliases)
        visible = scope.enter(both)
        return replace(both, sql=f"{both.sql} ON {self.join_condition(visible, depth, right)}")

    def join_condition(self, scope, depth, right):
        local = next(scope.local().references(), [])
        keys = [r for r in local if r.type == INT and r.sql.split(".")[0] in right.aliases]
        if not keys or self.chance(0.2):
            return self.condition(scope, depth)
        key = self.pick(*keys)
        others = [ref for ref in local if ref.type == INT and ref not in keys] or keys
        return f"{self.pick(*others).sql} = {key.sql}"

    def select(self, outer, depth, types, top):
        source = self.from_clause(outer, depth)
        scope = outer.enter(source)
        block = Block(self, scope, depth, top)
        if self.reference(scope.local()) and self.chance(0.25):
            block.group()
        block.select_list(types)
        return block.finish()

    def output_key(self, columns):
        """An ORDER BY key that names an output, by alias or by position."""
        if (named := unambiguous(columns)) and self.chance(0.65):
            return self.pick(*named).name
        return str(self.random.randint(1, len(columns)))


class Block:
    """The clauses of one SELECT whose FROM has been chosen."""

    def __init__(self, builder, scope, depth, top):
        self.builder, self.scope, self.depth, self.top = builder, scope, depth, top
        self.keys = None  # a list, possibly empty, once the block aggregates
        self.key_outputs = {}  # key -> the ordinal and aliases that GROUP BY may use for it
        self.items, self.columns, self.windows = [], [], []

    def group(self):
        self.keys = []
        for _ in range(self.builder.pick(0, 1, 1, 2, 2)):
            key = self.builder.reference(self.scope.local())
            self.keys.append(Expr(f"{key.sql} % 10") if self.builder.chance(0.3) else key)

    def operand(self):
        if self.keys is None:
            return self.builder.atom(self.scope)
        if self.keys and self.builder.chance(0.5):
            return self.builder.pick(*self.keys)
        return self.builder.aggregate(self.scope)

    def value(self, type=INT):
        builder = self.builder
        if type == INT and builder.chance(0.1):
            return builder.window(self.operand, self.windows)
        if self.keys is None:
            return builder.expression(self.scope, self.depth, type)
        if type != INT:
            return builder.aggregate(self.scope, type)
        if builder.nest(self.depth, 0.05):
            return builder.scalar_subquery(replace(self.scope, grouped=True), self.depth)
        if builder.chance(0.15):
            return Expr(f"{self.operand().sql} + {self.operand().sql}", INT, '"?column?"')
        return self.operand()

    def select_list(self, types):
        if types is None:
            starred = self.keys is None and self.builder.chance(0.35) and self.add_star()
            count = self.builder.pick(0, 0, 1) if starred else self.builder.pick(1, 2, 2, 3, 4)
            types = self.builder.random.choices([INT, ARRAY, JSON], [10, 1, 1], k=count)
        for type in types:
            self.add(self.value(type))

    def add_star(self):
        source = self.scope.source
        stars = [("*", source.columns)] * len(source.aliases)
        stars += [(f"{alias}.*", columns) for alias, columns in source.aliases.items()]
        sql, columns = self.builder.pick(*stars)
        if len(columns) > MAX_STAR_WIDTH or (self.top and not fit_for_top(columns)):
            return False
        self.items.append(sql)
        self.columns += columns
        return True

    def add(self, value):
        builder, position = self.builder, len(self.columns) + 1
        inputs = names(self.scope.source.columns)
        invented = f"out{position}" if self.top else builder.fresh("c")
        name = builder.pick(value.name, value.name, value.name, builder.pick(*inputs), None, None)
        if not name or name in names(self.columns) or (self.top and INVENTED in name):
            name = invented
        self.items.append(value.sql if name == value.name else f"{value.sql} AS {name}")
        self.columns.append(Column(name, value.type))
        # In GROUP BY an input column wins over an output of the same name.
        self.key_outputs[value] = [str(position), *([] if name in inputs else [name])]

    def group_by(self):
        builder = self.builder
        keys = [builder.pick(key.sql, *self.key_outputs.get(key, [])) for key in self.keys]
        if builder.chance(0.75):
            return commas(keys)
        sets = f"GROUPING SETS (({commas(keys)}), ({keys[0]}), ())"
        return builder.pick(f"ROLLUP ({commas(keys)})", f"CUBE ({commas(keys)})", sets)

    def sort_key(self, outputs_only=False):
        if outputs_only or self.builder.chance(0.5):
            return self.builder.output_key(self.columns)
        sql = self.value().sql
        # A bare name is sought among the outputs first, where it may be ambiguous.
        return f"{sql} + 0" if names(self.columns).count(sql) > 1 else sql

    def finish(self):
        builder = self.builder
        distinct, order = "", []
        if builder.chance(0.08):
            distinct = "DISTINCT "
        elif builder.chance(0.07):
            key = builder.pick(builder.output_key(self.columns), f"{self.operand().sql} + 1")
            distinct, order = f"DISTINCT ON ({key}) ", [key]
        if builder.chance(0.5 if order else 0.2):
            order.append(self.sort_key(outputs_only=distinct == "DISTINCT "))
            order[-1] += builder.pick("", " DESC", " NULLS FIRST")
        sql = f"SELECT {distinct}{commas(self.items)} FROM {self.scope.source.sql}"
        if builder.chance(0.45):
            sql += f" WHERE {builder.condition(self.scope, self.depth)}"
        if self.keys:
            sql += f" GROUP BY {self.group_by()}"
        if self.keys is not None and builder.chance(0.35):
            sql += f" HAVING {self.operand().sql} > 1"
        if self.windows:
            sql += f" WINDOW {commas(self.windows)}"
        if order:
            limit = builder.pick("", "", " LIMIT 1", " LIMIT 5 OFFSET 1", " FETCH FIRST ROW ONLY")
            sql += f" ORDER BY {commas(order)}{limit}"
        return Query(sql, self.columns, plain=not order)
