"""The steps that merge and append tables, and expand what is nested in a column."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lineal.model.edges import Subtype
from lineal.sources.bi.model import Input, Pass, Table
from lineal.sources.bi.power_query.columns import UNNAMED
from lineal.sources.bi.power_query.steps import Call, cell
from lineal.sources.bi.power_query.values import (
    NULL,
    Content,
    Items,
    Record,
    Row,
    Rows,
    Value,
    aggregated,
    blend,
    listed,
    names_of,
    text_of,
)


def appended(call: Call, values: Sequence[Value]) -> Rows:
    tables = [call.table(each) for each in values]
    passes = tuple(Pass(source) for source in dict.fromkeys(each.source for each in tables))
    if len(passes) == 1:
        return tables[0]
    raws = tuple(Pass(each.raw) for each in tables if each.raw)
    return Rows(
        call.node(passes=passes, appends=True),
        list(dict.fromkeys(name for each in tables for name in each.columns)),
        all(each.is_closed for each in tables),
        {name: held for each in tables for name, held in each.nested.items()},
        call.node(passes=raws, appends=True) if raws and len(raws) == len(tables) else None,
    )


def _combine(call: Call) -> Value:
    tables = call[0]
    return appended(call, tables.values) if isinstance(tables, Items) else call.table()


def _keys(call: Call, left: Rows, right: Rows) -> tuple[Input, ...]:
    own = call.picks(left, names_of(call[1]) or (), Subtype.JOIN)
    return own + call.picks(right, names_of(call[3]) or (), Subtype.JOIN)


def _nested_join(call: Call) -> Value:
    left, right, name = call.table(), call.table(call[2]), text_of(call[4])
    if name is None:
        return call.opaque(UNNAMED, left, right)
    return replace(call.made({name: right}, left, rows=_keys(call, left, right)), raw=None)


def _join(call: Call) -> Value:
    left, right = call.table(), call.table(call[2])
    own = {name: cell(right, name) for name in [*right.columns, *(names_of(call[3]) or ())]}
    own |= {name: cell(left, name) for name in [*left.columns, *(names_of(call[1]) or ())]}
    made = call.made(own, left, passes=(Pass(right.source),), rows=_keys(call, left, right))
    return replace(made, is_closed=left.is_closed and right.is_closed, raw=None)


def _held(table: Rows, name: str) -> Value:
    held = table.nested.get(name)
    match held:
        case Row(inner) | Items([Rows() as inner]):
            return inner
        case Content(file, True):
            return Rows(file)
        case None if lead := table.related.get(name) or (table.origin and (table.origin, name)):
            origin, label = lead
            # `Sales.Customer`, or `DimDate(ShipDateKey)` where several keys lead there.
            parts = label.partition("(")[0].split(".", 1)
            related = Table(origin.connection, (*origin.name[: -len(parts)], *parts))
            return Rows(related, origin=related)
    return held or cell(table, name)


def _inner(call: Call, held: Value, name: str) -> Value:
    if isinstance(held, Record):
        return held.fields.get(name, NULL)
    if isinstance(held, Rows):
        return NULL if held.is_closed and name not in held.columns else cell(held, name)
    return blend([held])


def _expand(call: Call) -> Value:
    table, name, inner = call.table(), text_of(call[1]), names_of(call[2])
    if name is None:
        return call.opaque(UNNAMED, table)
    held = _held(table, name)
    if not isinstance(held, Rows | Record) and name in table.nested:
        held = held if isinstance(held, Items) else call.table(held)
    if inner is None and call[3] in (NULL, call[2]) and isinstance(held, Rows):
        seen = {each: cell(held, each) for each in held.columns}
        made = call.made(seen, table, [name], passes=(Pass(held.source),))
        return replace(made, is_closed=False, raw=held.raw)
    outer = inner if call[3] == NULL else names_of(call[3])
    if inner is None or outer is None:
        return call.opaque(UNNAMED, table, held)
    names = dict(zip(outer, inner, strict=False))
    made = call.made({new: _inner(call, held, old) for new, old in names.items()}, table, [name])
    if not isinstance(held, Rows):
        return made
    leads = {new: (held.origin, old) for new, old in names.items() if held.origin}
    is_listing = "Data" in table.nested or "Content" in table.nested or table.is_closed
    return replace(made, related={**table.related, **leads}, raw=held.raw if is_listing else None)


def _expand_list(call: Call) -> Value:
    table, name = call.table(), text_of(call[1]) or ""
    held = table.nested.get(name)
    if isinstance(held, Items):
        return call.made({name: held.values[0] if len(held.values) == 1 else blend([held])}, table)
    return table


def _aggregate(call: Call) -> Value:
    table, name = call.table(), text_of(call[1]) or ""
    held, columns = _held(table, name), dict[str, Value]()
    for each in listed(call[2]) or [NULL]:
        old, _, new, *_ = *map(text_of, listed(each) or ()), None, None, None
        if old is None or new is None:
            return call.opaque(UNNAMED, table, held)
        function = (listed(each) or ())[1]
        columns[new] = aggregated([_inner(call, held, old)], getattr(function, "name", ""))
    return call.made(columns, table, [name])


FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    "Table.Combine": _combine,
    **dict.fromkeys(
        ("Table.NestedJoin", "Table.FuzzyNestedJoin", "Table.AddJoinColumn"), _nested_join
    ),
    **dict.fromkeys(("Table.Join", "Table.FuzzyJoin"), _join),
    **dict.fromkeys(("Table.ExpandTableColumn", "Table.ExpandRecordColumn"), _expand),
    "Table.ExpandListColumn": _expand_list,
    "Table.AggregateTableColumn": _aggregate,
}
