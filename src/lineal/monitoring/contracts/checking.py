"""Checks one table against one contract."""

from typing import NamedTuple

from lineal.model.contracts import BOUNDS, MOMENTS, NUMBERS, Contract, Kind, Rule, kind_of_type
from lineal.model.errors import LinealError
from lineal.monitoring.contracts.counting import Counter, Tally, is_runnable
from lineal.monitoring.contracts.expressions import Reading
from lineal.monitoring.contracts.records import ContractReport
from lineal.monitoring.contracts.spellings import MARKS, ORDERS
from lineal.monitoring.contracts.tables import Table, Typing
from lineal.monitoring.contracts.verdicts import Verdict
from lineal.monitoring.contracts.ways import Ways, ways_of


class Reader(NamedTuple):
    """What the user said of a text file, and whether values may be shown.

    For a draft, a rule whose verdict is ambiguous counts as broken.
    """

    decimal: str | None = None
    date_order: str | None = None
    examples: bool = True
    is_drafting: bool = False


def check_table(contract: Contract, table: Table, shown: str, reader: Reader) -> ContractReport:
    for given, known in ((reader.decimal, MARKS), (reader.date_order, ORDERS)):
        if given not in (None, *known):
            raise LinealError(f"{given!r} is neither {known[0]!r} nor {known[1]!r}.", "Choose one.")
    return _Check(contract, table, reader).report(shown)


class _Check:
    def __init__(self, contract: Contract, table: Table, reader: Reader) -> None:
        self._contract, self._table, self._reader = contract, table, reader
        self._verdict = verdict = Verdict(contract)
        self._names = verdict.shape(list(table.columns))
        self._columns = {c.name: c for c in contract.columns if c.name in self._names}
        self._mistyped: set[str] = set()
        rules = []
        for column in self._columns.values():
            if table.typing is Typing.DECLARED:
                if not verdict.declared(column, table.columns[self._names[column.name]][1]):
                    self._mistyped.add(column.name)
            elif column.kind:
                rules.append(Rule("type", (column.name,), (column.kind,), line=column.line))
        for rule in contract.rules:
            if reason := rule.skip or self._obstacle(rule):
                verdict.skip(rule, reason)
            else:
                rules.append(rule)
        self._rules = rules
        self._counted = [rule for rule in rules if rule.name != "row_count"]

    def _obstacle(self, rule: Rule) -> str:
        if not self._columns.keys() >= set(rule.columns):
            return "its column is missing"
        needs_type = rule.name in (*BOUNDS, "multiple_of", "freshness", "enum")
        if needs_type and rule.columns[0] in self._mistyped:
            promised = self._columns[rule.columns[0]].kind
            actual = kind_of_type(self._table.columns[self._names[rule.columns[0]]][1])
            is_alike = any({promised, actual} <= set(each) for each in (NUMBERS, MOMENTS))
            is_text = rule.name == "enum" and actual not in (*MOMENTS, Kind.TIME)
            return "" if is_alike or is_text else "its column has another type"
        if rule.name == "pattern" and not is_runnable(rule.values[1] or "", self._table):
            return "RE2 has no lookaround, backreference or count above 1,000"
        return ""

    def report(self, shown: str) -> ContractReport:
        counter, tally = self._tally()
        if self._reader.examples:
            counter.illustrate(tally)
        else:
            tally.examples.clear()
        for rule in self._rules:
            if rule.name == "row_count":
                self._verdict.sized(rule, tally.rows)
            elif rule.name == "freshness":
                self._verdict.dated(rule, tally.newest[rule])
            elif rule in tally.skipped:
                self._verdict.skip(rule, tally.skipped[rule])
            else:
                examples = tally.examples.get(rule, ())
                self._verdict.counted(rule, tally.counts[rule], tally.rows, examples)
        return self._verdict.done(shown, tally.rows)

    def _counter(self, ways: dict[str, str]) -> Counter:
        used = {name for rule in self._counted for name in rule.columns}
        readings = {
            name: Reading.of(self._table, n, self._names[name], column.kind, ways.get(name))
            for n, (name, column) in enumerate(self._columns.items())
            if name in used
        }
        return Counter(self._table, readings)

    def _tally(self) -> tuple[Counter, Tally]:
        """Text is first read as programs write it, and again only where that leaves a doubt."""
        counter = self._counter({})
        tally = counter.count(self._counted)
        if not (ways := self._ways(tally)):
            return counter, counter.complete(self._counted, tally)
        found = []
        for end in (0, -1) if any(len(each.possible) > 1 for each in ways.values()) else (0,):
            counter = self._counter({name: each.possible[end] for name, each in ways.items()})
            found.append((counter, counter.complete(self._counted, counter.count(self._counted))))
        for name in (name for name, each in ways.items() if len(each.possible) > 1):
            self._settle(name, ways[name], found[0][1], found[1][1])
        return found[0]

    def _ways(self, tally: Tally) -> dict[str, Ways]:
        table, reader = self._table, self._reader
        if table.typing not in (Typing.TEXT, Typing.JSON):
            return {}
        odd = {r.columns[0] for r, count in tally.counts.items() if r.name == "type" and count}
        numbers = {name for name, each in self._columns.items() if each.kind is Kind.NUMBER}
        if table.typing is Typing.TEXT and (table.delimiter == ";" or reader.decimal == ","):
            odd |= numbers
        given = {}
        for name in odd:
            column = self._columns[name]
            if column.kind in NUMBERS:
                given[name] = "." if table.typing is Typing.JSON else reader.decimal
            else:
                given[name] = reader.date_order or column.date_order
        # The other columns of numbers can tell how this one is written.
        asked = {name for name in odd if not given[name]}
        asked |= numbers if any(self._columns[n].kind in NUMBERS for n in asked) else set()
        found = ways_of(table, {self._names[n]: self._columns[n].kind for n in sorted(asked)})
        stated = {name: Ways((way,)) for name, way in given.items() if way}
        return {name: found[self._names[name]] for name in sorted(asked)} | stated

    def _settle(self, name: str, ways: Ways, one: Tally, other: Tally) -> None:
        is_number = ways.possible == MARKS
        choice = (
            "a decimal mark or grouped thousands" if is_number else "the day or the month first"
        )
        example = repr(ways.example) if self._reader.examples else "a value"
        doubt = f"In {name}, {example} is ambiguous: it may have {choice}."
        if self._reader.is_drafting:
            one.counts |= other.failed()
        elif self._outcome(name, one) != self._outcome(name, other):
            option = "--decimal . or --decimal ," if is_number else "--date-order dmy or mdy"
            raise LinealError(doubt, f"The verdict depends on it, so give {option}.")
        self._verdict.report.notes.append(f"{doubt} The verdict is the same either way.")

    def _outcome(self, name: str, tally: Tally) -> object:
        stale = Verdict(self._contract)
        for rule in (each for each in tally.newest if name in each.columns):
            stale.dated(rule, tally.newest[rule])
        failed = {rule: count for rule, count in tally.failed().items() if name in rule.columns}
        return failed, len(stale.report.violations + stale.report.warnings)
