"""UNION, INTERSECT and EXCEPT."""

from collections.abc import Callable

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.flow import BY_POSITION, FILTER, GROUP_BY, GUESSED, SAME, Field
from lineal.sql.query.context import Context
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Opening, Relation, Stacked

_OWN_CLAUSES = ("with_", "order", "limit", "offset")


def set_operation(
    ctx: Context,
    node: exp.Expr,
    scope: Scope | None,
    owner: str,
    on_anchor: Callable[[Relation], object] | None = None,
) -> Relation:
    """`on_anchor` gets the result once the first branch is in, for a recursive CTE to read."""
    operations = [node]
    first = node.this
    while isinstance(first, exp.SetOperation) and not any(map(first.args.get, _OWN_CLAUSES)):
        operations.append(first)
        first = first.this
    stack = _Stack(ctx, ctx.query(first, scope, owner), owner)
    if on_anchor is not None:
        on_anchor(stack.result())
    for operation in reversed(operations):
        stack.add(operation, ctx.query(operation.expression, scope, owner))
    return stack.result()


class _Stack:
    def __init__(self, ctx: Context, first: Relation, owner: str) -> None:
        self._ctx = ctx
        self._owner = owner
        self._fields = [
            Field(column.key, column.name, owner, relay=True) for column in first.columns
        ]
        self._rows = Field(owner=owner).link(first.rows)
        self._first: Relation | None = first
        self._certain = first.certain
        self._open = [first] if first.openings else []
        self._by_name = False
        self._uncompared = list(first.columns)
        for field, column in zip(self._fields, first.columns, strict=True):
            field.link(column)

    def result(self) -> Relation:
        openings = [Opening(Stacked(list(self._open), self._by_name))] if self._open else []
        return Relation(list(self._fields), self._rows, openings, certain=self._certain)

    def add(self, operation: exp.Expr, branch: Relation) -> None:
        self._rows.link(branch.rows)
        if operation.args.get("by_name"):
            pairs = self._by_names(operation, branch)
        else:
            pairs = self._by_positions(operation, branch)
        if not isinstance(operation, exp.Except):
            for field, column, role in pairs:
                field.link(column, role)
        if notes := self._ctx.notes:
            notes.operations[self._rows].append(operation)
            notes.stacks[self._rows] = self._fields
            for field, column, _ in pairs if isinstance(operation, exp.Except) else ():
                notes.excepted[field].append(column)
        self._uncompared += [column for _, column, _ in pairs]
        if not isinstance(operation, exp.Union) or operation.args.get("distinct"):
            for column in self._uncompared:
                self._rows.link(column, GROUP_BY if isinstance(operation, exp.Union) else FILTER)
            self._uncompared = []

    def _by_names(self, operation: exp.Expr, branch: Relation) -> list[tuple[Field, Field, int]]:
        self._by_name = True
        known = {field.key: field for field in self._fields}
        side = str(operation.args.get("side") or operation.args.get("kind") or "").upper()
        if side == "INNER":
            self._fields = [field for field in self._fields if field.key in branch.by_key]
        for column in branch.columns:
            if column.key not in known and side not in ("INNER", "LEFT"):
                known[column.key] = Field(column.key, column.name, self._owner, relay=True)
                self._fields.append(known[column.key])
        self._open += [branch] if branch.openings else []
        self._certain = 0 if self._open else len(self._fields)
        return [(known[c.key], c, SAME) for c in branch.columns if c.key in known]

    def _by_positions(
        self, operation: exp.Expr, branch: Relation
    ) -> list[tuple[Field, Field, int]]:
        ctx = self._ctx
        if self._first is not None and branch.columns[:1] != self._first.columns[:1]:
            for field in self._fields:
                field.inputs[0] = (field.inputs[0][0], BY_POSITION, -1, ())
            self._first = None
        role = BY_POSITION if self._first is None else SAME
        if not self._open and not branch.openings:
            pairs = [(f, c, role) for f, c in zip(self._fields, branch.columns, strict=False)]
            if len(self._fields) != len(branch.columns):
                counts = f"{len(self._fields)} and {len(branch.columns)} columns"
                message = f"The branches of this {operation.key.upper()} have {counts}."
                hint = "Correct the query, or bring its tables' definitions up to date."
                gap = ctx.gap(
                    Code.COLUMN_COUNT,
                    message,
                    hint,
                    ctx.at(operation.expression),
                    branch.closed_tables,
                )
                pairs += [(field, gap, SAME) for field in self._fields]
            return pairs
        return self._with_unknown_columns(operation, branch)

    def _with_unknown_columns(
        self, operation: exp.Expr, branch: Relation
    ) -> list[tuple[Field, Field, int]]:
        """Past the columns whose positions are certain, a name is taken to give the place."""
        certain = self._certain = min(self._certain, branch.certain)
        if not (self._open and branch.openings):
            unknown = branch if branch.openings else self._open[0]
            consequence = f"its branch of this {operation.key.upper()} is matched by name"
            self._ctx.unknown_columns(unknown, consequence, self._ctx.at(operation.expression))
        known = {field.key for field in self._fields}
        for column in branch.columns[certain:] if self._open else ():
            if column.key not in known:
                field = Field(column.key, column.name, self._owner, relay=True)
                self._fields.append(field)
                for earlier in self._open:
                    field.link(
                        earlier.assume(column.key, column.name, False), BY_POSITION | GUESSED
                    )
        pairs = [
            (f, c, BY_POSITION)
            for f, c in zip(self._fields[:certain], branch.columns, strict=False)
        ]
        for field in self._fields[certain:]:
            pairs.append(
                (field, branch.assume(field.key, field.name, False), BY_POSITION | GUESSED)
            )
        if self._open and branch.openings and not isinstance(operation, exp.Except):
            self._open.append(branch)
        return pairs
