"""The schema, name scopes and expressions from which `query_generator` builds queries."""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

INT, ARRAY, JSON = "int", "int[]", "jsonb"

# Starts every invented name until the query is finished, so that the choice of alias
# prefix cannot influence a random decision.
INVENTED = "§"
JOIN_ALIAS = "j"

# PostgreSQL lets an enclosing cast or CASE override these default names.
WEAK_NAMES = {'"case"', '"?column?"', "int4"}


@dataclass(frozen=True)
class Column:
    name: str
    type: str = INT


def _columns(ints, **others):
    return [*map(Column, ints.split()), *(Column(*pair) for pair in others.items())]


TABLES = {
    "customers": _columns("id region_id score", profile=JSON),
    "orders": _columns("id customer_id amount status"),
    "items": _columns("order_id product_id qty amount"),
    "products": _columns("product_id price weight", tags=ARRAY),
    "regions": _columns("region_id parent_id rate"),
    "events": _columns("id customer_id kind", tags=ARRAY, payload=JSON),
}

SCHEMA = "".join(
    f"CREATE TABLE {table} ({', '.join(f'{c.name} {c.type}' for c in columns)});\n"
    for table, columns in TABLES.items()
)


@dataclass(frozen=True)
class Expr:
    sql: str
    type: str = INT
    name: str | None = None  # what PostgreSQL calls it when unaliased; None if not tracked

    @property
    def strong_name(self):
        return None if self.name in WEAK_NAMES else self.name


@dataclass(frozen=True)
class Query:
    sql: str
    columns: list[Column]
    plain: bool = True  # may be an operand of a set operation without parentheses


@dataclass(frozen=True)
class Source:
    """A FROM item: `columns` is what `*` gives, `aliases` what each `alias.*` gives."""

    sql: str = ""
    columns: list[Column] = field(default_factory=list)
    aliases: dict[str, list[Column]] = field(default_factory=dict)

    def beside(self, other, sql=""):
        return Source(sql, self.columns + other.columns, self.aliases | other.aliases)


def unambiguous(columns):
    counts = Counter(column.name for column in columns)
    return [column for column in columns if counts[column.name] == 1]


@dataclass(frozen=True)
class Scope:
    """One query level. A `grouped` level still hides outer names but offers none itself."""

    source: Source = field(default_factory=Source)
    outer: "Scope | None" = None
    ctes: dict[str, list[Column]] = field(default_factory=dict)
    grouped: bool = False

    def enter(self, source):
        return Scope(source, self, self.ctes)

    def local(self):
        return replace(self, outer=None)

    def references(self):
        """The legal column references of each level that has any, innermost first."""
        hidden_names, hidden_aliases, scope = set(), set(), self
        while scope:
            found = [
                Expr(column.name, column.type, column.name)
                for column in unambiguous(scope.source.columns)
                if column.name not in hidden_names
            ]
            found += [
                Expr(f"{alias}.{column.name}", column.type, column.name)
                for alias, columns in scope.source.aliases.items()
                if alias not in hidden_aliases
                for column in unambiguous(columns)
            ]
            if found and not scope.grouped:
                yield found
            hidden_names |= {column.name for column in scope.source.columns}
            hidden_aliases |= set(scope.source.aliases)
            scope = scope.outer


class Expressions:
    """Random well-typed expressions. A subclass supplies `query` for their subqueries."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.subqueries_left = self.random.randint(2, 8)

    def query(self, scope, depth, types=None):
        raise NotImplementedError

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *options):
        return self.random.choice(options)

    def fresh(self, letter):
        self.names += 1
        return f"{INVENTED}{letter}{self.names}"

    def nest(self, depth, probability):
        """Decide whether to spend one of the query's subqueries here."""
        if depth <= 0 or self.subqueries_left <= 0 or not self.chance(probability):
            return False
        self.subqueries_left -= 1
        return True

    def reference(self, scope, type=INT):
        levels = [[ref for ref in level if ref.type == type] for level in scope.references()]
        levels = [level for level in levels if level]
        if not levels:
            return None
        return self.pick(*(self.pick(*levels) if self.chance(0.4) else levels[0]))

    def atom(self, scope, type=INT):
        if found := self.reference(scope, type):
            return found
        if type == ARRAY:
            return Expr(f"ARRAY[{self.atom(scope).sql}]", ARRAY, '"array"')
        if type == JSON:
            return Expr(f"to_jsonb({self.atom(scope).sql})", JSON, "to_jsonb")
        # A bare number would be an ordinal in ORDER BY.
        return Expr("abs(-1)", INT, "abs")

    def expression(self, scope, depth, type=INT):
        build = {INT: self.number, ARRAY: self.array, JSON: self.json}[type]
        return build(scope, depth)

    def number(self, scope, depth):
        if self.nest(depth, 0.1):
            return self.scalar_subquery(scope, depth)
        if self.chance(0.55):
            return self.atom(scope)
        first, second = self.number(scope, depth), self.atom(scope)
        match self.pick("operator", "operator", "function", "case", "cast", "element", "member"):
            case "function":
                name = self.pick("coalesce", "greatest", "least", "nullif")
                return Expr(f"{name}({first.sql}, {second.sql})", INT, name)
            case "case":
                return self.case(scope, depth, first, second)
            case "cast":
                sql = self.pick(f"CAST({first.sql} AS bigint)", f"({first.sql})::int")
                return Expr(sql, INT, first.strong_name)
            case "element" if array := self.reference(scope, ARRAY):
                if self.chance(0.3):
                    return Expr(f"{array.sql}[{first.sql}] + cardinality({array.sql})")
                return Expr(f"{array.sql}[{first.sql}]", INT, array.name)
            case "member" if document := self.reference(scope, JSON):
                path = self.pick("->> 'n'", "-> 'a' ->> 'n'", "#>> '{a,n}'")
                return Expr(f"({document.sql} {path})::int + {first.sql}", INT, '"?column?"')
        return Expr(f"{first.sql} {self.pick('+', '-', '*')} {second.sql}", INT, '"?column?"')

    def case(self, scope, depth, result, otherwise):
        if self.chance(0.3):
            head = f"CASE {self.atom(scope).sql} WHEN 1 THEN {result.sql}"
        else:
            head = f"CASE WHEN {self.condition(scope, depth)} THEN {result.sql}"
        if self.chance(0.3):
            return Expr(f"{head} END", INT, '"case"')
        return Expr(f"{head} ELSE {otherwise.sql} END", INT, otherwise.strong_name)

    def scalar_subquery(self, scope, depth):
        query = self.query(scope, depth - 1, [INT])
        return Expr(f"({query.sql})", INT, query.columns[0].name)

    def array(self, scope, depth):
        if self.nest(depth, 0.4):
            return Expr(f"ARRAY({self.query(scope, depth - 1, [INT]).sql})", ARRAY, '"array"')
        array = self.atom(scope, ARRAY)
        return Expr(f"{array.sql} || {self.atom(scope).sql}", ARRAY) if self.chance(0.3) else array

    def json(self, scope, _depth):
        # The oracle cannot describe the whole row of an aliased join.
        rows = [a for a in scope.source.aliases if not a.startswith(INVENTED + JOIN_ALIAS)]
        if rows and self.chance(0.4):
            row = self.pick(*rows) + self.pick("", "", ".*")
            return Expr(f"to_jsonb({row})", JSON, "to_jsonb")
        document = self.atom(scope, JSON)
        if self.chance(0.5):
            return document
        extra = f"|| jsonb_build_object('n', {self.atom(scope).sql})"
        return Expr(f"{document.sql} {self.pick(extra, '-> 0')}", JSON, '"?column?"')

    def condition(self, scope, depth):
        left = self.atom(scope).sql
        if self.nest(depth, 0.3):
            if self.chance(0.35):
                return f"{self.pick('', 'NOT ')}EXISTS ({self.query(scope, depth - 1).sql})"
            if self.chance(0.15):
                query = self.query(scope, depth - 1, [INT, INT])
                return f"({left}, {self.atom(scope).sql}) IN ({query.sql})"
            operator = self.pick("IN", "IN", "NOT IN", "= ANY", "> ALL", "<")
            return f"{left} {operator} ({self.query(scope, depth - 1, [INT]).sql})"
        match self.pick("compare", "compare", "constant", "both", "array", "json"):
            case "constant":
                return f"{left} {self.pick('> 0', 'IS NOT NULL', 'IN (1, 2)', 'BETWEEN 1 AND 9')}"
            case "both":
                return f"({left} > 0 {self.pick('AND', 'OR')} {self.condition(scope, depth)})"
            case "array" if array := self.reference(scope, ARRAY):
                return f"{left} = ANY ({array.sql})"
            case "json" if document := self.reference(scope, JSON):
                return document.sql + self.pick(" ? 'n'", " @> '{}'")
        return f"{left} {self.pick('=', '=', '<', '<>')} {self.atom(scope).sql}"

    def aggregate(self, scope, type=INT):
        # An aggregate over outer columns alone would belong to the outer query.
        scope = scope.local()
        name = {ARRAY: "array_agg", JSON: "jsonb_agg"}.get(type)
        name = name or self.pick("sum", "min", "max", "count")
        argument = self.number(scope, 0).sql
        if name == "count" and self.chance(0.5):
            argument = "*"
        elif self.chance(0.15):
            argument = f"DISTINCT {argument}"
        elif self.chance(0.1 if type == INT else 0.7):
            argument += f" ORDER BY {self.atom(scope).sql}{self.pick('', ' DESC')}"
        sql = f"{name}({argument})"
        if self.chance(0.25):
            sql += f" FILTER (WHERE {self.condition(scope, 0)})"
        return Expr(sql, type, name)

    def window(self, operand, definitions):
        """A window call over `operand()` values; named windows are added to `definitions`."""
        name = self.pick("row_number", "rank", "sum", "lag", "first_value")
        call = f"{name}({'' if name in ('row_number', 'rank') else operand().sql})"
        partition, order = f"PARTITION BY {operand().sql}", f"ORDER BY {operand().sql}"
        frame = f"{order} ROWS BETWEEN 1 PRECEDING AND CURRENT ROW"
        over = f"({self.pick(partition, order, frame, f'{partition} {order}', '')})"
        if self.chance(0.4):
            window = self.fresh("w")
            form = self.pick("whole", "whole", "refined", "chained")
            definitions.append(f"{window} AS {over if form == 'whole' else f'({partition})'}")
            over = window if form == "whole" else f"({window} {order})"
            if form == "chained":
                window = self.fresh("w")
                definitions.append(f"{window} AS {over}")
                over = window
        return Expr(f"{call} OVER {over}", INT, name)
