"""The FROM items of UPDATE, DELETE and MERGE, any of which may be what is written."""

from collections.abc import Sequence

from sqlglot import exp

from lineal.model.names import DatasetKey
from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import unsupported
from lineal.sql.flow import Leaf, reach
from lineal.sql.query.context import Context
from lineal.sql.query.from_clause import add_item, add_joins
from lineal.sql.query.from_items import table_parts
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation, side_by_side
from lineal.sql.statements.assignments import returning
from lineal.sql.statements.names import Name
from lineal.sql.statements.new_tables import handed_on
from lineal.sql.statements.targets import Result, Target, Value


class WrittenTables:
    def __init__(self, ctx: Context, ctes: Scope | None) -> None:
        self.ctx = ctx
        self.scope = Scope(ctes)
        self.nodes: dict[str, exp.Expr] = {}
        self._targets: dict[str, Target] = {}

    def parse(self, cursor: Cursor) -> exp.Expr:
        return self.ctx.session.parser.query("SELECT", "*", "FROM", cursor)

    def parse_target(self, cursor: Cursor) -> exp.Expr:
        """Without T-SQL's hints, which may come before the alias."""
        name = cursor.before("WITH (")
        if cursor.take("WITH"):
            cursor.skip()
        return self.ctx.session.parser.query("SELECT", "*", "FROM", name, cursor)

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
        same = None if first.alias else self._same_item(first, items)
        name = self.add(named) if same is None else self.name_of(same)
        self.add(select)
        return name

    def _same_item(self, target: exp.Expr, items: list[exp.Expr]) -> exp.Expr | None:
        same = [item for item in items if self.name_of(item) == self.name_of(target)]
        if not same and self.ctx.session.language.target_repeats_in_from:
            same = [item for item in items if self._key(item) == self._key(target)]
        return same[0] if same else None

    def _key(self, node: exp.Expr) -> DatasetKey | None:
        if not isinstance(node, exp.Table):
            return None
        return self.ctx.session.naming.default(table_parts(self.ctx, node)).key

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
        if temporary := self._temporary_behind(name):
            return Target(self.ctx, temporary=temporary)
        first = next(iter(self.relation(name).columns), self.relation(name).rows)
        leaves = [source for source, *_ in reach(first) if isinstance(source, Leaf)]
        if not leaves:
            raise unsupported("A write through this query", self.ctx.at(node))
        return Target(self.ctx, leaves[0].table)

    def _temporary_behind(self, name: str) -> str:
        """The temporary table that a CTE shows, which the walk to a base column would pass."""
        temporaries = self.ctx.session.state.temporaries
        owners = {id(c): key for key, table in temporaries.items() for c in table.relation.columns}
        for field in self.relation(name).columns if owners else ():
            for step in handed_on(field):
                if id(step) in owners:
                    return owners[id(step)]
        return ""

    def is_table(self, name: str) -> bool:
        node = self.nodes[name]
        if not isinstance(node, exp.Table):
            return False
        if isinstance(node.this, exp.Func):
            return isinstance(node.this, exp.DynamicIdentifier)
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
            if self.is_table(name) or not assigned or self._temporary_behind(name):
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

    def returned(self, name: str, clauses: list[Cursor]) -> Result | None:
        return returning(self.ctx, self.scope, self.target(name), clauses) if any(clauses) else None
