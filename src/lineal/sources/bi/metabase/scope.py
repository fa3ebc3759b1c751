"""The columns that one stage of a query can use, and what its clauses make of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import structs

from lineal.model.edges import DIRECT_SUBTYPES, Subtype
from lineal.model.problems import Code
from lineal.sources.bi.loose_json import items, text
from lineal.sources.bi.metabase.catalog import Catalog, Database, TableField
from lineal.sources.bi.metabase.mbql import (
    DEEPEST,
    Clause,
    TooDeepError,
    clause_of,
    stages_of,
    written,
)
from lineal.sources.bi.model import Flaw, Input, Source

ACCESS_HINT = "Correct it in Metabase, or scan with a key that can see what it uses."
# By operator, the name of its column and the title before its argument.
AGGREGATIONS = {
    "count": ("count", "Count"),
    "cum-count": ("count", "Cumulative count"),
    "distinct": ("count", "Distinct values"),
    "sum": ("sum", "Sum"),
    "cum-sum": ("sum", "Cumulative sum"),
    "avg": ("avg", "Average"),
    "stddev": ("stddev", "Standard deviation"),
    "var": ("var", "Variance"),
    **{name: (name, name.title()) for name in ("min", "max", "median", "percentile", "share")},
    **{f"{n}-where": (f"{n}_where", n.title()) for n in ("count", "sum", "distinct")},
}
_COUNTS = ("count", "cum-count", "distinct", "distinct-where")
# The argument that is a condition.
_CONDITIONS = {"count-where": 0, "share": 0, "sum-where": 1, "distinct-where": 1}
_REFERENCES = ("field", "field-id", "field-literal", "expression", "metric")


class Column(NamedTuple):
    """`name` is the one in results, and `inner` the one that SQL around the query sees."""

    name: str
    title: str
    input: Input
    number: str = ""
    alias: str = ""
    inner: str = ""
    is_shown: bool = True


class Result(NamedTuple):
    """An open one is SQL, which may give columns that Metabase has not listed."""

    source: Source
    columns: list[Column]
    is_open: bool = False


class Formula(NamedTuple):
    text: str
    inputs: tuple[Input, ...] = ()
    unresolved: bool = False


def column_of(found: TableField) -> Column:
    data = found.data
    name = text(data.get("name"))
    subtype = Subtype.IDENTITY if name == found.column else Subtype.TRANSFORMATION
    is_shown = data.get("visibility_type") not in ("sensitive", "retired")
    used = Input(found.table, found.column, subtype)
    title = text(data.get("display_name")) or name
    return Column(name, title, used, text(data.get("id")), is_shown=is_shown)


@dataclass
class Scope:
    """`joins` collects the keys of the tables that are reached through a foreign key."""

    catalog: Catalog
    database: Database
    metric: Callable[[str], Column | None]
    label: str
    flaws: list[Flaw]
    main: Result
    joined: dict[str, Result] = field(default_factory=dict)
    expressions: dict[str, Column] = field(default_factory=dict)
    aggregations: dict[str, object] = field(default_factory=dict)
    joins: list[Input] = field(default_factory=list)

    def column(self, clause: Clause | None) -> Column | None:
        if clause is None or clause.operator not in _REFERENCES:
            return None
        key = text(next(iter(clause.arguments), ""))
        if clause.operator == "expression":
            return self.expressions.get(key) or _named(self.main, key)
        if clause.operator == "metric":
            return self.metric(key)
        alias = text(clause.options.get("join-alias"))
        result = self.joined.get(alias, self.main)
        if not key or not isinstance(clause.arguments[0], int):
            return _named(result, key)
        return self._numbered(result, key, alias, text(clause.options.get("source-field")))

    def _numbered(self, result: Result, number: str, alias: str, through: str) -> Column | None:
        same = [each for each in result.columns if each.number == number]
        known = self.database.fields.get(number)
        if same and not (through and result.source == (known and known.table)):
            return next((each for each in same if each.alias == alias), same[0])
        if known is None or not through:
            return known and _named(result, text(known.data.get("name")))
        key = self.database.fields.get(through)
        target = key and self.database.fields.get(text(key.data.get("fk_target_field_id")))
        own = self._numbered(self.main, through, "", "")
        for each in filter(None, (own, target and column_of(target))):
            self.joins.append(structs.replace(each.input, subtype=Subtype.JOIN))
        column = column_of(known)
        prefix = own.title.removesuffix(" ID") if own else known.table.name[-1]
        return column._replace(title=f"{prefix} → {column.title}")

    def formula(self, value: object, subtype: Subtype, depth: int = 0) -> Formula:
        if depth > DEEPEST:
            raise TooDeepError
        clause = clause_of(value)
        if clause is None:
            return Formula(repr(value))
        first = next(iter(clause.arguments), "")
        if clause.operator in _REFERENCES:
            return self._reference(clause, subtype)
        if clause.operator == "value":
            return Formula(repr(first))
        if clause.operator == "aggregation":
            if text(first) not in self.aggregations:
                return self._missing(clause)
            return self.formula(self.aggregations[text(first)], subtype, depth + 1)
        if clause.operator in ("segment", "measure"):
            return self._saved(clause, subtype, depth)
        parts = [self.formula(*each, depth + 1) for each in _arguments(clause, subtype)]
        found = _combined(written(clause.operator, [part.text for part in parts]), parts)
        is_count = clause.operator in _COUNTS
        return found._replace(inputs=tuple(each.counting(is_count) for each in found.inputs))

    def rows(self, clauses: object, subtype: Subtype) -> list[Input]:
        formulas = [self.formula(each, subtype) for each in items(clauses)]
        return [
            structs.replace(used, expression=each.text) for each in formulas for used in each.inputs
        ]

    def _reference(self, clause: Clause, subtype: Subtype) -> Formula:
        column = self.column(clause)
        if column is None:
            return self._missing(clause)
        is_bucketed = clause.options.get("temporal-unit") or clause.options.get("binning")
        if subtype is Subtype.IDENTITY:
            subtype = Subtype.TRANSFORMATION if is_bucketed else column.input.subtype
        return Formula(f"[{column.title}]", (structs.replace(column.input, subtype=subtype),))

    def _saved(self, clause: Clause, subtype: Subtype, depth: int) -> Formula:
        saved = self.catalog.one(clause.operator, next(iter(clause.arguments), ""))
        definition = saved.get("definition")
        if not isinstance(definition, dict):
            return self._missing(clause)
        key = "filters" if clause.operator == "segment" else "aggregation"
        clauses = [each for stage in stages_of(definition) for each in items(stage.get(key))]
        parts = [self.formula(each, subtype, depth + 1) for each in clauses]
        return _combined(f"[{text(saved.get('name'))}]", parts)

    def _missing(self, clause: Clause) -> Formula:
        what = f"{clause.operator} {text(next(iter(clause.arguments), ''))}"
        message = f"{self.label} uses the {what}, which is gone or cannot be seen."
        self.flaws.append(Flaw(Code.UNKNOWN_NAME, message, ACCESS_HINT))
        return Formula(f"[{what}]", (), True)


def _named(result: Result, name: str) -> Column | None:
    def plain(each: str) -> str:
        return each.lower().replace("-", "_")

    found = (c for c in result.columns if plain(name) in (plain(c.name), plain(c.inner)))
    guess = Column(name, name, Input(result.source, name)) if result.is_open else None
    return next(found, guess) if name else None


def _arguments(clause: Clause, outer: Subtype) -> list[tuple[object, Subtype]]:
    value = condition = outer
    if outer in DIRECT_SUBTYPES:
        aggregates = outer is Subtype.AGGREGATION or clause.operator in AGGREGATIONS
        value = Subtype.AGGREGATION if aggregates else Subtype.TRANSFORMATION
        condition = Subtype.CONDITIONAL
    if clause.operator in ("case", "if") and clause.arguments:
        pairs = (
            zip(items(pair), (condition, value), strict=False)
            for pair in items(clause.arguments[0])
        )
        branches = [each for pair in pairs for each in pair]
        return [*branches, *((each, value) for each in clause.arguments[1:])]
    place = _CONDITIONS.get(clause.operator)
    return [(each, condition if i == place else value) for i, each in enumerate(clause.arguments)]


def _combined(formula: str, parts: list[Formula]) -> Formula:
    inputs = tuple(dict.fromkeys(used for part in parts for used in part.inputs))
    return Formula(formula, inputs, any(part.unresolved for part in parts))
