"""The steps that filter, sort, group and pivot a table's rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from lineal.model.edges import Subtype
from lineal.sources.bi.model import Input
from lineal.sources.bi.power_query.columns import UNNAMED, specifications
from lineal.sources.bi.power_query.steps import Call, cell
from lineal.sources.bi.power_query.syntax import Expression
from lineal.sources.bi.power_query.values import (
    Catalog,
    Function,
    Items,
    Row,
    Rows,
    Scalar,
    Value,
    aggregated,
    blend,
    names_of,
    text_of,
)

_KEEPING = (
    *("Buffer", "StopFolding", "AddKey", "ReplaceKeys", "ReverseRows", "Repeat", "Range"),
    *("AlternateRows", "RemoveRows", "InsertRows", "ReplaceRows", "ReplaceMatchingRows"),
    *("RemoveMatchingRows", "ReplaceRelationshipIdentity", "ToRecords"),
)
_FILTERING = (
    *("SelectRows", "FirstN", "LastN", "Skip", "RemoveFirstN", "RemoveLastN", "Distinct"),
    *("RemoveRowsWithErrors", "SelectRowsWithErrors", "MaxN", "MinN"),
)


def _criteria(call: Call, table: Rows, given: Value) -> Scalar:
    """Columns by name, by a function of the row, or in a list beside an order."""
    if isinstance(given, Function):
        return blend([given.run([Row(table)])])
    if isinstance(given, Items):
        return blend(_criteria(call, table, each) for each in given.values)
    name = text_of(given)
    return blend([given if name is None else cell(table, name)])


def _deciding(subtype: Subtype) -> Callable[[Call], Value]:
    def decide(call: Call) -> Value:
        first, test = call[0], call[1]
        if isinstance(first, Catalog) and isinstance(test, Function) and test.syntax:
            chosen = dict(_equalities(test.syntax.parts[0]))
            if chosen and first.kind != "feed":
                return replace(first, chosen={**first.chosen, **chosen})
        table = call.table()
        inputs = _criteria(call, table, test).inputs
        return call.made({}, table, rows=call.deciding(inputs, subtype)) if inputs else table

    return decide


def _equalities(test: Expression) -> Iterator[tuple[str, Value]]:
    if test.kind == "operators" and test.names[0] == "and":
        for part in test.parts:
            yield from _equalities(part)
    elif test.kind == "operators" and test.names == ["="]:
        column, value = test.parts
        if column.kind == "field" and value.kind == "constant":
            yield column.names[0], Scalar(value.value)


def _extreme_row(call: Call) -> Value:
    return Row(call.table(_deciding(Subtype.FILTER)(call)))


def _group(call: Call) -> Value:
    table, keys, totals = call.table(), names_of(call[1]), specifications(call[2])
    if keys is None or totals is None:
        return call.opaque(UNNAMED, table)
    columns = {name: cell(table, name) for name in keys}
    for name, function in totals:
        total = call.applied(function, table)
        columns[name] = blend([total], Subtype.AGGREGATION) if isinstance(total, Scalar) else total
    return call.made(columns, rows=call.picks(table, keys, Subtype.GROUP_BY))


def _pivot(call: Call) -> Value:
    table, names = call.table(), names_of(call[1])
    label, amount = text_of(call[2]), text_of(call[3])
    if label is None or amount is None:
        return call.opaque(UNNAMED, table)
    steering = Scalar(inputs=(Input(table.source, label, Subtype.CONDITIONAL),))
    total = aggregated([cell(table, amount), steering], getattr(call[4], "name", ""))
    keys = [name for name in table.columns if name not in (label, amount)]
    rows = call.picks(table, keys, Subtype.GROUP_BY)
    if names is not None:
        return call.made(dict.fromkeys(names, total), table, [label, amount], rows=rows)
    flaw = call.flaw(f"names its columns after the values of {label}")
    rows += call.picks(table, [label, amount], Subtype.GROUP_BY)
    kept = {name: cell(table, name) for name in keys}
    made = call.made(kept, rows=rows, reads=(table.source,), flaws=(flaw,))
    return replace(made, is_closed=False)


def _unpivot(call: Call) -> Value:
    table, names = call.table(), names_of(call[1])
    label, amount = text_of(call[2]), text_of(call[3])
    if names is None or label is None or amount is None:
        return call.opaque(UNNAMED, table)
    if call.name == "Table.Unpivot":
        values = blend(cell(table, name) for name in names)
        return replace(call.made({label: Scalar(), amount: values}, table, names), raw=None)
    others = [cell(table, name) for name in table.columns if name not in names]
    values = blend(others if table.is_closed else [*others, table])
    flaws = () if table.is_closed else (call.flaw("unpivots columns that it does not name"),)
    kept = {name: cell(table, name) for name in names}
    return call.made({**kept, label: Scalar(), amount: values}, flaws=flaws)


def _measured(call: Call) -> Value:
    return Scalar(inputs=(Input(call.table().source, "", Subtype.AGGREGATION),))


FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    **{f"Table.{name}": Call.table for name in _KEEPING},
    **{f"Table.{name}": _deciding(Subtype.FILTER) for name in _FILTERING},
    **{f"Table.{name}": _extreme_row for name in ("Max", "Min")},
    **{f"Table.{name}": lambda call: Row(call.table()) for name in ("First", "Last", "SingleRow")},
    **{f"Table.{name}": _measured for name in ("RowCount", "IsEmpty", "ApproximateRowCount")},
    **dict.fromkeys(("Table.HasColumns", "Table.ColumnCount"), lambda _: Scalar()),
    "Table.Sort": _deciding(Subtype.SORT),
    **dict.fromkeys(("Table.Group", "Table.FuzzyGroup"), _group),
    "Table.Pivot": _pivot,
    **dict.fromkeys(("Table.Unpivot", "Table.UnpivotOtherColumns"), _unpivot),
}
