"""Finds what a DAX formula's names stand for."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import Flaw, Input, Source
from lineal.sources.bi.powerbi.dax_functions import KEYWORDS, applied
from lineal.sources.bi.powerbi.dax_syntax import (
    MAX_NESTING,
    Call,
    Constant,
    DaxError,
    Expression,
    Let,
    Name,
    Reference,
    parse,
    parse_function,
)
from lineal.sources.bi.powerbi.dax_values import Catalog, Column, Result, Use, Uses, changed

_MOST_CALLS = 1_000
_CORRECT = "Correct the formula in Power BI. If it works there, add its edges with `lineal link`."


class _Scope(NamedTuple):
    """`rows` are the tables whose columns an argument can name, the innermost first."""

    variables: Mapping[str, Result]
    rows: tuple[Result, ...] = ()
    depth: int = 0


class Formula:
    """`home` is its table. In a calculated column, `in_row` puts that table's columns first."""

    def __init__(self, text: str, catalog: Catalog, home: str, in_row: bool = False) -> None:
        self._catalog, self._home, self._in_row = catalog, home, in_row
        self._named: set[Use] = set()
        self._unknown: dict[str, None] = {}
        self._calls = 0
        self._error = ""
        self.result = Result()
        try:
            self.result = self._worked(parse(text), _Scope({}))
        except DaxError as error:
            self._error = str(error)

    @property
    def is_unresolved(self) -> bool:
        return bool(self._error or self._unknown)

    def flaws(self, label: str, file: str = "", line: int = 0) -> list[Flaw]:
        if self._error:
            message = f"The DAX of {label} cannot be read: {self._error}."
            return [Flaw(Code.UNSUPPORTED, message, _CORRECT, line, file)]
        message = f"{label} uses {', '.join(self._unknown)}, which its model lacks."
        return [Flaw(Code.UNKNOWN_NAME, message, _CORRECT, line, file)] if self._unknown else []

    def besides(self, uses: Uses) -> Uses:
        """What it names without using it here. It still breaks if that goes."""
        known = {use[:2] for use in uses}
        return changed((use for use in self._named if use[:2] not in known), Subtype.CONDITIONAL)

    def uses(self) -> Uses:
        value = self.result.value()
        return value | self.besides(value)

    def _worked(self, expression: Expression, scope: _Scope) -> Result:
        if scope.depth > 2 * MAX_NESTING or self._calls > _MOST_CALLS:
            raise DaxError("it is nested too deeply, or its functions call each other too often")
        scope = scope._replace(depth=scope.depth + 1)
        if isinstance(expression, Constant):
            return Result()
        if isinstance(expression, Name):
            return self._name(expression.text, scope)
        if isinstance(expression, Reference):
            return self._reference(expression, scope)
        if isinstance(expression, Let):
            variables = dict(scope.variables)
            scope = scope._replace(variables=variables)
            for name, value in expression.variables:
                variables[name.lower()] = self._worked(value, scope)
            return self._worked(expression.body, scope)
        return self._call(expression, scope)

    def _name(self, name: str, scope: _Scope) -> Result:
        if name.lower() in scope.variables:
            return scope.variables[name.lower()]
        is_keyword = name.upper() in KEYWORDS
        table = None if is_keyword and self._catalog.is_open else self._catalog.table(name)
        if table is None and not is_keyword:
            self._unknown[f"'{name}'"] = None
        return table or Result()

    def _call(self, call: Call, scope: _Scope) -> Result:
        if call.function == "CURRENTGROUP":
            return Result(open_table=scope.rows[0].open_table) if scope.rows else Result()
        given: list[Result] = []
        inner = scope
        for argument in call.arguments:
            given.append(result := self._worked(argument, inner))
            is_table = not isinstance(argument, Reference) and (result.columns or result.open_table)
            if is_table and call.function not in ("", "(", "{", "UNION"):
                inner = inner._replace(rows=(result, *inner.rows))
        if call.function not in self._catalog.functions:
            return applied(call, given)
        self._calls += 1
        names, body = parse_function(self._catalog.functions[call.function])
        variables = dict(zip(map(str.lower, names), given, strict=False))
        return self._worked(body, scope._replace(variables=variables))

    def _reference(self, reference: Reference, scope: _Scope) -> Result:
        table, name, part = reference
        column = self._column(table, name, scope)
        if column is None:
            self._unknown[f"'{table}'[{name}]" if table else f"[{name}]"] = None
            return Result()
        self._named |= column.uses
        if part:
            column = Column("", part, changed(column.uses, Subtype.TRANSFORMATION))
        return Result(columns=(column._replace(is_idle=False),))

    def _column(self, table: str, name: str, scope: _Scope) -> Column | None:
        catalog = self._catalog
        if table.lower() in scope.variables:
            table, scope = "", _Scope({}, (scope.variables[table.lower()],))
        near = [c for rows in scope.rows for c in rows.columns if c.is_called(table, name)]
        if table:
            use = None if near else catalog.column(table, name) or catalog.measure(name)
        elif made := [each for each in near if not each.table]:
            return made[0]
        else:
            own = catalog.column(self._home, name)
            use = own if own and self._in_row and not near else catalog.measure(name)
            if use is None and not near:
                unseen = (catalog.column(each.open_table, name) for each in scope.rows)
                use = next(filter(None, unseen), None) or own or catalog.only_column(name)
        if use is None:
            return near[0] if near else None
        return Column(use.table, use.field, frozenset([use]))


def inputs_of(uses: Uses, source_of: Callable[[str, str], Source]) -> tuple[Input, ...]:
    """A table's rows are an input only where none of its fields is."""
    valued = {use.table for use in uses if use.field}
    kept = (use for use in sorted(uses) if use.field or use.table not in valued)
    inputs = (
        Input(source_of(*use[:2]), use.field, use.subtype).counting(use.counted) for use in kept
    )
    return tuple(dict.fromkeys(inputs))
