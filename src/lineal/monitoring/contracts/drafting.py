"""Drafts a contract: it proposes the likely rules, and keeps those that the data meets."""

import re
from collections.abc import Collection, Iterator, Sequence

from msgspec import structs

from lineal.model.contracts import NUMBERS, Contract, Kind, Limit, Promised, Rule, kind_of_type
from lineal.monitoring.contracts.checking import Reader, check_table
from lineal.monitoring.contracts.counting import first_rows
from lineal.monitoring.contracts.tables import Table, Typing
from lineal.sources.files.cells import column_type

_SAMPLED_ROWS = 1_000
_MOST_CHOICES = 10
_ROWS_FOR_A_CHOICE = 5
_KEY = re.compile(r"(^|[_ ])(?i:id|key|uuid|sku|email)$|[a-z]I[dD]$")
_CHOICE = re.compile(r"[\w -]{1,30}")
_WIDER = {Kind.INTEGER: Kind.NUMBER, Kind.DATE: Kind.TIMESTAMP, Kind.STRING: Kind.UNKNOWN}


def drafted(dataset: str, table: Table, nullable: Collection[str], values: bool) -> Contract:
    """`nullable` columns have had nulls before. Without `values`, it lists none of the data's."""
    sample = _sample(table)
    columns = [Promised(name, _kind(table, name, sample[name])) for name in table.columns]
    while True:
        rules = [rule for c in columns for rule in _likely(c, sample[c.name], nullable, values)]
        rules.append(Rule("row_count", limit=Limit(((">=", 1),))))
        contract = Contract(dataset, dataset, tuple(columns), tuple(rules))
        report = check_table(contract, table, "", Reader(examples=False, is_drafting=True))
        broken = {(each.column, each.rule) for each in report.violations}
        wider = [_widened(c) if (c.name, "type") in broken else c for c in columns]
        if wider == columns:
            kept = (rule for rule in rules if (rule.column, rule.name) not in broken)
            return structs.replace(contract, rules=tuple(kept))
        columns = wider


def _widened(column: Promised) -> Promised:
    return Promised(column.name, _WIDER.get(column.kind, Kind.STRING))


def _sample(table: Table) -> dict[str, list[object]]:
    listed = ", ".join(f"{_plain(table, name)} AS c{n}" for n, name in enumerate(table.columns))
    select = f"SELECT {listed} FROM {table.relation}"
    rows = table.rows(first_rows(table.dialect, select, _SAMPLED_ROWS))
    return {
        name: [row[f"c{n}"] for row in rows if row[f"c{n}"] is not None]
        for n, name in enumerate(table.columns)
    }


def _plain(table: Table, name: str) -> str:
    """Of other declared types it is enough to know that there is a value."""
    sql, declared = table.columns[name]
    is_read = table.typing is not Typing.DECLARED or kind_of_type(declared) is Kind.STRING
    return sql if is_read else f"CASE WHEN {sql} IS NOT NULL THEN 1 END"


def _kind(table: Table, name: str, values: Sequence[object]) -> Kind:
    declared = kind_of_type(table.columns[name][1])
    if table.typing is Typing.DECLARED or (declared and table.typing is Typing.SQLITE):
        return declared
    texts = [str(each) for each in values]
    if table.typing is Typing.JSON and texts and texts[0][0] in '[{"':
        inner = kind_of_type(column_type(each.strip('"') for each in texts))
        text = inner if inner in (Kind.DATE, Kind.TIMESTAMP) else Kind.STRING
        return {"[": Kind.ARRAY, "{": Kind.OBJECT}.get(texts[0][0], text)
    return kind_of_type(column_type(texts))


def _likely(
    column: Promised, values: Sequence[object], nullable: Collection[str], may_list: bool
) -> Iterator[Rule]:
    own, is_key = (column.name,), _KEY.search(column.name)
    if values and column.name not in nullable:
        yield Rule("required", own)
    if is_key and len(values) > 1 and column.kind in (Kind.INTEGER, Kind.STRING):
        yield Rule("unique", own)
    if values and column.kind in NUMBERS and not is_key:
        yield Rule("min", own, ("0",))
    choices = sorted({str(each).strip('"') for each in values})
    is_few = 0 < len(choices) <= min(_MOST_CHOICES, len(values) / _ROWS_FOR_A_CHOICE)
    is_choice = is_few and not is_key and all(map(_CHOICE.fullmatch, choices))
    if may_list and column.kind is Kind.STRING and is_choice:
        yield Rule("enum", own, tuple(choices))
