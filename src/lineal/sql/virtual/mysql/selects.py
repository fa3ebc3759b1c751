"""The clauses in which a MySQL SELECT differs from DuckDB's."""

from sqlglot import exp

from lineal.sql.virtual.mysql.parsing import ASSIGNS, WRITTEN
from lineal.sql.virtual.mysql.values import spend
from lineal.sql.virtual.mysql.words import NOT_SUPPORTED, StatementError

_CHARS_PER_NODE = 1_000
_AGGREGATES = {
    *(name for f in exp.ALL_FUNCTIONS if issubclass(f, exp.AggFunc) for name in f.sql_names()),
    *("STD", "VAR_POP", "BIT_AND", "BIT_OR", "BIT_XOR", "JSON_ARRAYAGG", "LIST"),
}


def adapt(select: exp.Select, *, is_catalog: bool) -> None:
    select.set("locks", None)
    source = select.args.get("from_")
    if source and is_dual(source.this):
        select.set("from_", None)
    for join in select.args.get("joins") or ():
        if join.kind == "STRAIGHT_JOIN" or (join.kind == "CROSS" and join.args.get("on")):
            join.set("kind", None)
        elif join.kind == "INNER" and not (join.args.get("on") or join.args.get("using")):
            join.set("kind", None if join.method else "CROSS")
    _spell_out_variables(select, is_catalog)
    _name_columns(select, is_catalog)
    _drop_constant_order(select)
    _filter_by_having(select)
    _roll_up(select)


def is_dual(source: exp.Expr) -> bool:
    return isinstance(source, exp.Table) and source.sql().upper() == "DUAL"


def _spell_out_variables(select: exp.Select, is_catalog: bool) -> None:
    """ODBC drivers keep a catalog column's value in a variable, for use in later columns."""
    values: dict[str, exp.Expr] = {}
    for column in select.expressions:
        for use in list(column.find_all(exp.Parameter)):
            _put(values.get(use.name.lower(), exp.null()), use)
        for name in column.meta.get(ASSIGNS, ()):
            if not is_catalog:
                raise StatementError("A query cannot assign a variable. Use SET.", NOT_SUPPORTED)
            values[name] = column.unalias()


def _put(value: exp.Expr, use: exp.Expr) -> None:
    spend(_CHARS_PER_NODE * sum(1 for _ in value.walk()))
    use.replace(exp.paren(value))


def _name_columns(select: exp.Select, is_catalog: bool) -> None:
    """MySQL names a column by its text. Those of information_schema keep their capitals."""
    for column in list(select.expressions):
        if isinstance(column, exp.Alias) or _is_several(column):
            continue
        is_plain = isinstance(column, exp.Column)
        name = column.name if is_plain else column.meta.get(WRITTEN)
        if name and not (is_plain and is_catalog):
            alias = column.replace(exp.Alias(alias=exp.to_identifier(name, quoted=True)))
            alias.set("this", column)


def _is_several(column: exp.Expr) -> bool:
    if isinstance(column, exp.Star) or (isinstance(column, exp.Column) and column.is_star):
        return True
    return any(call.name.upper() == "COLUMNS" for call in column.find_all(exp.Anonymous))


def _drop_constant_order(select: exp.Select) -> None:
    if order := select.args.get("order"):
        keys = [k for k in order.expressions if not (k.this.is_string or k.this == exp.null())]
        select.set("order", exp.Order(expressions=keys) if keys else None)


def _filter_by_having(select: exp.Select) -> None:
    """Without groups, MySQL's HAVING is a WHERE that sees aliases."""
    having = select.args.get("having")
    if not having or select.args.get("group") or _aggregates(select):
        return
    aliased = {each.alias.lower(): each.this for each in select.expressions if each.alias}
    for column in list(having.find_all(exp.Column)):
        if not column.table and column.parent_select is select and column.name.lower() in aliased:
            _put(aliased[column.name.lower()], column)
    select.set("having", None)
    select.where(having.this, copy=False)


def _aggregates(select: exp.Select) -> bool:
    return any(
        (isinstance(call, exp.AggFunc) or call.name.upper() in _AGGREGATES)
        and call.parent_select is select
        and not isinstance(call.parent, exp.Window)
        for call in select.find_all(exp.Anonymous, exp.AggFunc)
    )


def _roll_up(select: exp.Select) -> None:
    """Each total follows its rows, and no rows have no total."""
    group = select.args.get("group")
    rollups = group.args.get("rollup") if group else None
    if not group or not rollups or rollups[0].expressions:
        return
    keys = group.expressions
    if not (select.args.get("order") or select.args.get("distinct") or select.parent):
        order = [exp.Ordered(this=key.copy(), nulls_first=False) for key in keys]
        select.set("order", exp.Order(expressions=order))
    select.set("group", exp.Group(expressions=[exp.Rollup(expressions=keys)]))
    select.having("COUNT(*) > 0", copy=False)
