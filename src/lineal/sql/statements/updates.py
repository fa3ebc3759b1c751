"""UPDATE, DELETE and MERGE."""

from collections.abc import Sequence

from sqlglot import exp

from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import unsupported
from lineal.sql.flow import FILTER, JOIN, NAMED, Field, Leaf, reach
from lineal.sql.query.context import Context
from lineal.sql.query.from_clause import add_item, add_joins, table_parts
from lineal.sql.query.scopes import Scope
from lineal.sql.query.selects import where
from lineal.sql.relations import Relation, side_by_side
from lineal.sql.statements.assignments import condition, output_clauses, returning, set_list
from lineal.sql.statements.inserts import Result, row_item, skip_hints
from lineal.sql.statements.targets import Name, Target, Value, column_names, matching_names

_MODIFIERS = (
    "ONLY",
    "LOW_PRIORITY",
    "QUICK",
    "IGNORE",
    "OR REPLACE",
    "OR IGNORE",
    "OR ROLLBACK",
    "OR ABORT",
    "OR FAIL",
)
_ENDS = ("RETURNING", "ORDER BY", "LIMIT", "OPTION", "THEN", "LOG", "SETTINGS")


class _Tables:
    """The FROM items of a write, any of which may be what it writes."""

    def __init__(self, ctx: Context, ctes: Scope | None) -> None:
        self.ctx = ctx
        self.scope = Scope(ctes)
        self.nodes: dict[str, exp.Expr] = {}
        self._targets: dict[str, Target] = {}

    def parse(self, cursor: Cursor) -> exp.Expr:
        return self.ctx.session.parser.query("SELECT", "*", "FROM", cursor)

    def add(self, select: exp.Expr) -> str:
        """Returns the first item's name."""
        first, joins = select.args["from_"].this, select.args.get("joins") or []
        group = len(self.scope.items)
        add_item(self.ctx, self.scope, first)
        add_joins(self.ctx, self.scope, group, joins)
        for node in (first, *(join.this for join in joins)):
            self.nodes.setdefault(self.name_of(node), node)
        return self.name_of(first)

    def name_of(self, node: exp.Expr) -> str:
        alias = node.args.get("alias")
        if alias is not None and alias.this:
            return self.ctx.table_key(alias.this)
        return (
            self.ctx.fold(*table_parts(self.ctx, node)[-1]) if isinstance(node, exp.Table) else ""
        )

    def add_with_target(self, named: exp.Expr, sources: Cursor) -> str:
        """T-SQL and MySQL name the target first, and mean the item of FROM that has that name."""
        if not sources:
            return self.add(named)
        select, first = self.parse(sources), named.args["from_"].this
        items = [select.args["from_"].this, *(j.this for j in select.args.get("joins") or ())]
        wanted = self.name_of(first)
        same = [item for item in items if self.name_of(item) == wanted]
        if not same and not first.alias and not self.ctx.rules.needs_semicolons:
            same = [
                item
                for item in items
                if item.name.lower() == first.name.lower()
                and item.text("db").lower() in (first.text("db").lower(), "dbo", "")
            ]
        name = self.name_of(same[0]) if same and not first.alias else self.add(named)
        self.add(select)
        return name

    def relation(self, name: str) -> Relation:
        return self.scope.relation(name) or side_by_side(self.scope.items)

    def target(self, name: str) -> Target:
        if name not in self._targets:
            self._targets[name] = self._target(name)
        return self._targets[name]

    def _target(self, name: str) -> Target:
        node = self.nodes[name]
        if self.is_table(name):
            return Target.named(self.ctx, table_parts(self.ctx, node), self.ctx.at(node))
        first = next(iter(self.relation(name).columns), self.relation(name).rows)
        leaves = [source for source, *_ in reach(first) if isinstance(source, Leaf)]
        if not leaves:
            raise unsupported("A write through this query", self.ctx.at(node))
        return Target(self.ctx, leaves[0].table)

    def is_table(self, name: str) -> bool:
        node = self.nodes[name]
        if not isinstance(node, exp.Table) or isinstance(node.this, exp.Func):
            return False
        return (
            bool(node.db) or self.scope.cte(self.ctx.fold(*table_parts(self.ctx, node)[-1])) is None
        )

    def owner(self, qualifiers: Sequence[Part], column: Name, default: str, any_table: bool) -> str:
        given = self.ctx.fold(*qualifiers[-1]) if qualifiers else ""
        if any_table and given in self.nodes:
            return given
        having = (name for name in self.nodes if column.key in self.relation(name).by_key)
        return next(having, default) if any_table and not given else default

    def write(self, values: dict[str, list[Value]]) -> None:
        for name, assigned in values.items():
            if self.is_table(name) or not assigned:
                self.target(name).write(assigned, self.scope.rows)
            else:
                self._write_through(name, assigned)

    def _write_through(self, name: str, values: list[Value]) -> None:
        """An updatable CTE or inline view: each column goes to the one that it shows."""
        for column, field, role in values:
            shown = self.relation(name).assume(column.key, column.text, True)
            self.ctx.finish()
            leaf = next((s for s, *_ in reach(shown) if isinstance(s, Leaf) and s.key), None)
            if leaf is None:
                raise unsupported("A write through this query", column.at)
            value = Value(Name(leaf.key, leaf.name, column.at), field, role)
            Target(self.ctx, leaf.table).write([value], self.scope.rows)

    def filter(self, cursor: Cursor) -> None:
        if cursor.take("WHERE") and (test := cursor.until(*_ENDS)) and not test.sees("CURRENT OF"):
            where(self.ctx, self.scope, self.ctx.session.parser.expression(test))
        if cursor.take("ORDER BY"):
            for key in cursor.until("LIMIT", "RETURNING").items():
                condition(self.ctx, self.scope, key.until("ASC", "DESC"))
        if cursor and cursor.word not in _ENDS:
            raise cursor.failure("Expected WHERE")


def _skip_modifiers(cursor: Cursor) -> None:
    skip_hints(cursor)
    while cursor.take(*_MODIFIERS):
        pass


def update(ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
    _skip_modifiers(cursor)
    tables = _Tables(ctx, ctes)
    named = tables.parse(cursor.until("SET"))
    cursor.expect("SET")
    assignments = cursor.cut(_end_of_set_list(cursor))
    outputs = output_clauses(cursor, ("FROM", "WHERE", *_ENDS))
    sources = cursor.until("WHERE", *_ENDS) if cursor.take("FROM") else cursor.cut(cursor.index)
    first = tables.add_with_target(named, sources)
    values: dict[str, list[Value]] = {}
    several = bool(named.args.get("joins"))
    for qualifiers, value in set_list(ctx, tables.scope, assignments, tables.relation(first)):
        values.setdefault(tables.owner(qualifiers, value.column, first, several), []).append(value)
    tables.filter(cursor)
    tables.write(values or {first: []})
    return _returned(tables, first, [*outputs, cursor.after("RETURNING", "THEN RETURN")])


def _end_of_set_list(cursor: Cursor) -> int:
    ends = {"FROM", "WHERE", "OUTPUT", *_ENDS}
    words = cursor.words
    for index in cursor.positions():
        is_name = words[index - 1] in (".", "DISTINCT", "SET", ",", "=") or words[
            index + 1 : index + 2
        ] == ["="]
        if (
            words[index] in ends
            and not is_name
            and not (words[index] == "LOG" and words[index + 1 : index + 2] == ["("])
        ):
            return index
    return cursor.end


def _returned(tables: _Tables, name: str, clauses: list[Cursor]) -> Result | None:
    return (
        returning(tables.ctx, tables.scope, tables.target(name), clauses) if any(clauses) else None
    )


def delete(ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
    _skip_modifiers(cursor)
    cursor.take("FROM")
    cursor.take("ONLY")
    tables = _Tables(ctx, ctes)
    named = cursor.until("FROM", "USING", "WHERE", "OUTPUT", *_ENDS).items()
    if not named:
        raise cursor.failure("Expected a table")
    outputs = output_clauses(cursor, ("FROM", "WHERE", *_ENDS))
    sources = (
        cursor.until("WHERE", *_ENDS) if cursor.take("FROM", "USING") else cursor.cut(cursor.index)
    )
    for item in named:
        item.end -= 2 if item.peek(len(item) - 1) == "*" and len(item) > 2 else 0
    names = [tables.add_with_target(tables.parse(named[0]), sources)]
    names += [name for item in named[1:] if (name := ctx.fold(*item.name()[-1])) in tables.nodes]
    everything = not sources and not cursor.sees("WHERE", "LIMIT")
    tables.filter(cursor)
    result = _returned(tables, names[0], [*outputs, cursor.after("RETURNING", "THEN RETURN")])
    if everything:
        tables.target(names[0]).clear()
    else:
        tables.write({name: [] for name in names})
    return result


def merge(ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
    skip_hints(cursor)
    cursor.take("WITH SCHEMA EVOLUTION")
    cursor.take("INTO")
    tables = _Tables(ctx, ctes)
    scope = tables.scope
    first = tables.add(tables.parse(cursor.until("USING")))
    cursor.expect("USING")
    before = cursor.until("WHEN")
    keyword = max(
        (i for i in before.positions() if before.words[i] in ("ON", "USING")), default=None
    )
    if keyword is None:
        raise before.failure("Expected ON")
    tables.add(tables.parse(before.cut(keyword)))
    target, source = tables.relation(first), side_by_side(scope.items[1:])
    if before.skip() == "ON":
        condition(ctx, scope, before, JOIN)
    else:
        for key, text, at in column_names(ctx, before.group()):
            scope.rows.link(source.assume(key, text, True), JOIN | NAMED, at)
    clauses = cursor.until("OUTPUT", "RETURNING", "OPTION")
    unmatched = Scope(ctes)
    unmatched.items, unmatched.named, unmatched.rows = scope.items[1:], scope.named, scope.rows
    values: list[Value] = []
    while clauses.take("WHEN"):
        clause = clauses.until("WHEN")
        inserts = clause.sees("NOT MATCHED") and not clause.sees("NOT MATCHED BY SOURCE")
        own = unmatched if inserts else scope
        condition(ctx, own, clause.until("THEN").after("AND"))
        clause.expect("THEN")
        values += _merge_action(tables, first, own, clause, target, source)
    if clauses:
        raise clauses.failure("Expected WHEN")
    tables.write({first: values})
    outputs = output_clauses(cursor, ("OPTION",))
    return _returned(tables, first, [*outputs, cursor.after("RETURNING")])


def _merge_action(
    tables: _Tables, name: str, scope: Scope, clause: Cursor, target: Relation, source: Relation
) -> list[Value]:
    ctx, at = tables.ctx, clause.at
    action = (
        clause.until("WHERE", "DELETE") if clause.word != "DELETE" else clause.cut(clause.index)
    )
    while clause:
        clause.take("DELETE")
        if clause.take("WHERE"):
            condition(ctx, scope, clause.until("DELETE"), FILTER)
        elif clause:
            raise clause.failure("Expected WHERE")
    if not action or action.take("DO NOTHING", "INSERT DEFAULT VALUES", "ERROR"):
        return []
    by_name = (
        "UPDATE SET *",
        "INSERT *",
        "UPDATE ALL BY NAME",
        "INSERT ALL BY NAME",
        "INSERT BY NAME",
        "UPDATE BY NAME",
    )
    if action.take(*by_name):
        left_out = (
            {n.key for n in column_names(ctx, action.group())} if action.take("EXCEPT") else ()
        )
        return [v for v in matching_names(ctx, target, source, at) if v.column.key not in left_out]
    if action.take("UPDATE SET"):
        return [value for _, value in set_list(ctx, scope, action, target)]
    action.expect("INSERT", "UPDATE")
    names = column_names(ctx, action.group()) if action.word == "(" else None
    action.take("OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE")
    if action.take("VALUES"):
        fields = [field for item in action.group().items() for field in row_item(ctx, scope, item)]
        source = Relation(fields, Field())
    return tables.target(name).insert(source, names, at)
