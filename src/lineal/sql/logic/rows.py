"""Fingerprints of rows: a query as layers, each of which is left out where it does nothing."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Literal

from sqlglot import exp

from lineal.sql.flow import Field
from lineal.sql.logic.notes import Query
from lineal.sql.logic.trees import aggregates, operands, own_nodes
from lineal.sql.query.from_items import is_table_or_query

if TYPE_CHECKING:
    from lineal.sql.logic.prints import Prints

Layer = Literal["grouped", "kept"]

_LAYERED = (
    *("expressions", "with_", "from_", "joins", "prewhere", "where", "group", "having", "qualify"),
    *("distinct", "order", "limit", "offset", "windows", "hint", "locks", "options", "exclude"),
)
_OF_A_TABLE = ("alias", "this", "db", "catalog", "expressions")
_INDIFFERENT_TO_ORDER = (exp.Sum, exp.Count, exp.Min, exp.Max, exp.Avg, exp.CountIf)
# Items of a select list whose columns are not fed by an expression each.
_SPREADING = (exp.Aliases, exp.QueryTransform, exp.Apply, exp.Explode, exp.Inline, exp.Stack)


class RowPrints:
    def __init__(self, prints: Prints) -> None:
        self._prints = prints
        self._notes = prints.notes
        self._term = prints.term
        # For each filtered set of rows, the unfiltered one and the conditions.
        self._filters: dict[int, tuple[int, frozenset[int]]] = {}

    def is_order(self, field: Field) -> bool:
        query = self._notes.orderings.get(field)
        return query is not None and query.scope.rows is not field

    def of(self, field: Field) -> int | None:
        """None unless the field stands for a query's rows or order."""
        notes, prints = self._notes, self._prints
        if self.is_order(field):
            return self._order(notes.orderings[field])
        if query := notes.selects.get(field):
            return self._limited(self._select(query), query)
        if query := notes.orderings.get(field):
            return self._limited(prints.field(field.inputs[0][0]), query)
        if operations := notes.operations.get(field):
            kinds = [(type(o), *map(o.args.get, ("distinct", "by_name"))) for o in operations]
            parts = (prints.field(source) for source, *_ in field.inputs)
            return self._term(*((kind, *map(bool, flags)) for kind, *flags in kinds), *parts)
        return None

    def of_node(self, node: exp.Expr) -> int | None:
        """None unless the node is a FROM item, a join or a subquery."""
        if item := self._notes.items.get(id(node)):
            return self._item(item)
        if isinstance(node, exp.Join):
            return self._join(node)
        if isinstance(node, exp.TableAlias):
            return self._term("alias")
        if (query := self._notes.results.get(id(node))) is None:
            return None
        relation, field = query.relation, self._prints.field
        if isinstance(node.parent, exp.Exists):
            return self._term("exists", field(relation.rows))
        order = [field(relation.order)] if relation.order else []
        return self._term("subquery", field(relation.rows), *map(field, relation.columns), *order)

    def under(self, node: exp.Expr, layer: Layer) -> Iterator[int]:
        """The rows that an aggregate or a window is computed over, and their order if it counts."""
        scope = self._notes.scopes.get(id(node))
        queries = (self._notes.selects.get(each.rows) for each in (scope.chain() if scope else ()))
        if query := next(filter(None, queries), None):
            yield self._grouped(query) if layer == "grouped" else self._kept(query)
            if not isinstance(node, _INDIFFERENT_TO_ORDER):
                yield from (self._prints.field(i.order) for i in query.scope.items if i.order)

    def _item(self, item: Query) -> int:
        node, rows = item.node, self._prints.field(item.relation.rows)
        left_out = _OF_A_TABLE if is_table_or_query(node) else ("alias",)
        rest = tuple(self._prints.arguments(node, *left_out))
        return self._term("from", type(node), rows, rest) if rest else rows

    def _join(self, join: exp.Join) -> int:
        kind = "" if join.kind in ("INNER", "OUTER", "CROSS") else join.kind
        rest = self._prints.arguments(join, "kind", "side", "method", "using", "hint")
        shared = (self._prints.field(link[0]) for link in self._notes.links.get(id(join), ()))
        return self._term("join", join.side, kind, join.method, *rest, frozenset(shared))

    def _sources(self, query: Query) -> int:
        node, prints = query.node, self._prints
        if not isinstance(node, exp.Select):
            return self._term("items", *prints.arguments(node, "with_", "alias"), *self._all(query))
        parts: list[Hashable] = [
            prints.node(node.args["from_"].this) if node.args.get("from_") else "no table",
            *map(prints.node, node.args.get("joins") or ()),
            *prints.arguments(node, *_LAYERED),
        ]
        return parts[0] if len(parts) == 1 and isinstance(parts[0], int) else self._term(*parts)

    def _all(self, query: Query) -> Iterator[int]:
        return (self._prints.field(item.rows) for item in self._notes.seated[query.scope])

    def _filtered(self, rows: int, query: Query, *clauses: str) -> int:
        """A filter on a filter is one, so a condition can move into a CTE."""
        written = (query.node.args[name].this for name in clauses if query.node.args.get(name))
        tests = {self._prints.node(each) for test in written for each in operands(test, exp.And)}
        if not tests:
            return rows
        rows, earlier = self._filters.get(rows, (rows, frozenset()))
        result = self._term("filter", rows, earlier | tests)
        self._filters[result] = rows, earlier | tests
        return result

    def _grouped(self, query: Query) -> int:
        def work() -> int:
            rows = self._filtered(self._sources(query), query, "prewhere", "where")
            node = query.node
            if group := node.args.get("group"):
                return self._term("group", rows, *self._keys(query, group))
            clauses = [*node.expressions, *filter(None, [node.args.get("having")])]
            is_one_row = isinstance(node, exp.Select) and any(map(aggregates, clauses))
            return self._term("group", rows, frozenset()) if is_one_row else rows

        return self._prints.memo.of((query.scope, "grouped"), work)

    def _keys(self, query: Query, group: exp.Expr) -> Iterator[Hashable]:
        prints = self._prints
        if group.args.get("all") and not group.expressions:
            yield frozenset(prints.field(c) for c in query.relation.columns if self._is_key(c))
        else:
            yield frozenset(map(prints.node, group.expressions))
        yield from prints.arguments(group, "expressions", "all")

    def _is_key(self, column: Field) -> bool:
        """Under GROUP BY ALL, where a constant changes no group."""
        nodes = [fed.node for fed in self._notes.feeds.get(column, ())]
        return bool(column.inputs) and not any(map(aggregates, nodes))

    def _kept(self, query: Query) -> int:
        return self._prints.memo.of(
            (query.scope, "kept"), lambda: self._filtered(self._grouped(query), query, "having")
        )

    def _select(self, query: Query) -> int:
        rows, prints = self._filtered(self._kept(query), query, "qualify"), self._prints
        if spread := tuple(self._spread(query)):
            rows = self._term("spread", rows, spread)
        if distinct := query.node.args.get("distinct"):
            on = distinct.args.get("on") if isinstance(distinct, exp.Expr) else None
            keys = prints.node(on) if on else frozenset(map(prints.field, query.relation.columns))
            rows = self._term("distinct", rows, keys)
        return rows

    def _spread(self, query: Query) -> Iterator[int]:
        feeds = self._notes.feeds.get(query.scope.rows, ())
        yield from (
            self._prints.node(fed.node.parent or fed.node) for fed in feeds if fed.in_select_list
        )
        for item in query.node.expressions if isinstance(query.node, exp.Select) else ():
            is_pattern = any(isinstance(each, exp.Columns) for each in own_nodes(item))
            if isinstance(item, _SPREADING) or is_pattern or item.name.lower() == "json_tuple":
                yield self._prints.node(item)

    def _limited(self, rows: int, query: Query) -> int:
        prints, args = self._prints, query.node.args
        limits = [prints.node(args[name]) for name in ("limit", "offset") if args.get(name)]
        orders = [prints.field(f) for f, *_ in query.scope.rows.inputs if self.is_order(f)]
        return self._term("limit", rows, *limits, *orders) if limits or orders else rows

    def _order(self, query: Query) -> int:
        clauses = filter(None, map(query.node.args.get, ("order", "sort", "cluster", "distribute")))
        keys = [self._prints.node(clause) for clause in clauses]
        by_all = any(key.name.upper() == "ALL" for key in query.node.find_all(exp.Var, exp.Column))
        return self._term(*keys, *map(self._prints.field, query.relation.columns if by_all else ()))
