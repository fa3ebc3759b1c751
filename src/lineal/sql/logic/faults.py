"""Why an engine would refuse a statement whose names are all found."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from lineal.sql.flow import Field, Leaf
from lineal.sql.logic.families import TEXT, Families
from lineal.sql.logic.misfits import STRICT_DIALECTS, misfit, mixture
from lineal.sql.logic.notes import Query, Written
from lineal.sql.logic.prints import Prints
from lineal.sql.logic.trees import aggregates, group_keys, is_group_aggregate, own_nodes

_FREE_GROUPING = ("mysql", "mariadb", "sqlite")
_RENAMING_TWINS = ("duckdb", "sqlite")
_FILLING_THE_REST = ("postgres", "redshift")


class Fault(NamedTuple):
    """Of two versions, the one with more faults of a kind has a new one."""

    kind: str
    message: str


class Faults:
    def __init__(
        self, prints: Prints, families: Families, dialect: str, shown: Callable[[exp.Expr], str]
    ) -> None:
        self._prints = prints
        self._notes = prints.notes
        self._families = families
        self._dialect = dialect
        self._shown = shown

    def of(self, write: Written, fields: list[Field]) -> Iterator[Fault]:
        """`fields` are all those behind the write."""
        yield from self._of_shape(write)
        for field in fields:
            if (query := self._notes.selects.get(field)) and isinstance(query.node, exp.Select):
                yield from self._of_select(query)
        if self._dialect in STRICT_DIALECTS:
            yield from (Fault("type", each) for each in self._misfits(write, fields))

    def _of_shape(self, write: Written) -> Iterator[Fault]:
        if write.unfilled and self._dialect not in _FILLING_THE_REST:
            given = len(write.assignments)
            yield Fault("count", f"{given} values are written to {given + write.unfilled} columns")
        if write.query and self._dialect not in _RENAMING_TWINS:
            counts = Counter(column.key for column in write.query.columns)
            yield from (Fault("twin", f"it has two columns {k}") for k in counts if counts[k] > 1)

    def _of_select(self, query: Query) -> Iterator[Fault]:
        node, width = query.node, len(query.relation.columns)
        group, order, where = map(node.args.get, ("group", "order", "where"))
        keys = list(group_keys(group)) if group else []
        sorted_by = [each.this for each in order.expressions] if order else []
        for key in () if query.relation.openings else (*keys, *sorted_by):
            if isinstance(key, exp.Literal) and key.is_int and int(key.name) > width:
                yield Fault("ordinal", f"it names position {key.name} of {width} columns")
        for key in (*keys, *filter(None, [where])):
            if any(map(aggregates, self._meant_by(key))):
                yield Fault("aggregate", f"{self._shown(key)} cannot be an aggregate there")
        is_grouped = keys or (not group and any(map(aggregates, node.expressions)))
        if is_grouped and self._dialect not in _FREE_GROUPING:
            names = dict.fromkeys(self._ungrouped(query, keys, sorted_by))
            yield from (Fault("group", f"{n} is neither grouped nor aggregated") for n in names)

    def _meant_by(self, key: exp.Expr) -> list[exp.Expr]:
        """An ordinal means that item of the select list."""
        links = self._notes.links.get(id(key), ()) if isinstance(key, exp.Literal) else ()
        return [fed.node for link in links for fed in self._notes.feeds.get(link[0], ())] or [key]

    def _ungrouped(
        self, query: Query, keys: list[exp.Expr], order: list[exp.Expr]
    ) -> Iterator[str]:
        prints, args = self._prints, query.node.args
        grouped = set(map(prints.node, keys))

        def is_settled(node: exp.Expr) -> bool:
            # A function that is not known could be an aggregate.
            is_opaque = isinstance(node, exp.Query | exp.Anonymous | exp.Filter | exp.WithinGroup)
            return is_opaque or is_group_aggregate(node) or prints.node(node) in grouped

        clauses = [args[name].this for name in ("having", "qualify") if args.get(name)]
        read = [
            link[0]
            for item in (*query.node.expressions, *clauses, *order)
            for node in item.dfs(prune=is_settled)
            if isinstance(node, exp.Column) and not is_settled(node)
            for link in self._notes.links.get(id(node), ())
        ]
        keyed = self._items_with_a_key(keys)
        for field in (*read, *query.relation.columns):
            seat = self._notes.seats.get(field)
            is_own = seat is not None and seat.scope is query.scope and seat.number not in keyed
            if is_own and prints.field(field) not in grouped:
                yield field.name

    def _items_with_a_key(self, keys: list[exp.Expr]) -> set[int]:
        """PostgreSQL lets a primary key, here the first column, stand for its table."""
        nodes = [meant for key in keys for meant in self._meant_by(key)]
        found = set()
        for field, *_ in (link for n in nodes for link in self._notes.links.get(id(n), ())):
            if self._dialect == "postgres" and (seat := self._notes.seats.get(field)):
                leaf = field.inputs[0][0]
                is_table = isinstance(leaf, Leaf) and not leaf.table.derived
                if isinstance(leaf, Leaf) and is_table and leaf.table.columns[:1] in ([], [leaf]):
                    found.add(seat.number)
        return found

    def _misfits(self, write: Written, fields: list[Field]) -> Iterator[str]:
        notes, families, dialect = self._notes, self._families, self._dialect
        for field in fields:
            for fed in notes.feeds.get(field, ()):
                for node in own_nodes(fed.node):
                    if reason := misfit(node, families, dialect):
                        yield f"{self._shown(node)} {reason}"
            is_stacked = field.key and field.relay
            is_stacked = is_stacked and (len(field.inputs) > 1 or field in notes.excepted)
            if is_stacked and (reason := mixture(families.inputs(field), dialect, converts=True)):
                yield f"the column {field.name} of a union {reason}"
            if query := notes.selects.get(field):
                yield from self._shared_keys(query)
        for column, value, _ in () if write.query else write.assignments:
            kinds = families.field(column), families.field(value)
            is_literal = any(fed.node.is_string for fed in notes.feeds.get(value, ()))
            if kinds[0] != TEXT and not is_literal and mixture(kinds, dialect, converts=False):
                yield f"{kinds[1]} is written to {column.name}, which holds {kinds[0]}"

    def _shared_keys(self, query: Query) -> Iterator[str]:
        for join in query.node.args.get("joins") or ():
            keys = [link[0] for link in self._notes.links.get(id(join), ())]
            # Nobody chose the keys of a NATURAL JOIN, so their text will not be digits.
            converts = join.method != "NATURAL"
            for pair in zip(keys[::2], keys[1::2], strict=True):
                if reason := mixture(map(self._families.field, pair), self._dialect, converts):
                    yield f"the join on {pair[0].name} {reason}"
