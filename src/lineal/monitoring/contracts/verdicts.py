"""Puts what was counted into words, and compares a schema with a contract."""

import difflib
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from lineal.model.contracts import (
    MOMENTS,
    NUMBERS,
    Contract,
    Kind,
    Limit,
    Promised,
    Rule,
    fits,
    folded,
)
from lineal.model.phrases import counted
from lineal.monitoring.contracts.records import (
    CheckedDataset,
    ContractReport,
    ContractViolation,
    UncheckedRule,
)

_SHOWN_VALUES = 8
_LIKENESS = 0.8
_FAULTS = {
    "required": "with no value",
    "missing_values": "with a value that counts as missing",
    "unique": "with the same value as an earlier row",
    "enum": "with a value other than {}",
    "pattern": "not matching {}",
    "type": "with a value that is no {}",
    "min": "below {}",
    "max": "above {}",
    "exclusive_min": "at or below {}",
    "exclusive_max": "at or above {}",
    "min_length": "shorter than {} characters",
    "max_length": "longer than {} characters",
    "multiple_of": "with a value that is no multiple of {}",
}
_FORMATTED = (
    (MOMENTS, r"\d{5}([.,]\d+)?", "They may be Excel's day numbers: format the cells as dates."),
    (NUMBERS, r"-?[$€£¥] ?[-\d.,]+|[-\d.,]+\s?[$€£¥%]", "Save the cells without their unit."),
)


def matching(name: str, among: Sequence[str]) -> str | None:
    return name if name in among else next((n for n in among if folded(n) == folded(name)), None)


class Verdict:
    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        self.report = ContractReport()

    def done(self, data: str, rows: int | None) -> ContractReport:
        own, report = self.contract, self.report
        report.checked.append(CheckedDataset(own.dataset, own.name, data, rows, report.passed))
        return report

    def broken(
        self, rule: Rule, count: int | None, message: str, examples: Sequence[str] = ()
    ) -> None:
        own = self.contract.dataset, self.contract.name, rule.line or None
        found = ContractViolation(rule.column, rule.name, count, [*examples], message, *own)
        (self.report.warnings if rule.warns else self.report.violations).append(found)
        self.report.passed &= rule.warns

    def skip(self, rule: Rule, reason: str) -> None:
        own = self.contract.dataset, self.contract.name
        self.report.unchecked.append(UncheckedRule(rule.column, rule.name, reason, *own))

    def counted(self, rule: Rule, count: int, rows: int, examples: Sequence[str] = ()) -> None:
        if rule.limit.allows(count, rows):
            return
        listed = [each or "" for each in rule.values[: _SHOWN_VALUES if rule.name == "enum" else 1]]
        listed += ["…"] * (len(rule.values) > _SHOWN_VALUES)
        fault = _FAULTS[rule.name].format(", ".join(listed))
        allowed = "" if rule.limit == Limit() else f"; the contract allows {rule.limit}"
        message = f"{rule.column} has {counted(count, 'row')} {fault}{allowed}."
        for kinds, form, hint in _FORMATTED if rule.name == "type" and examples else ():
            is_so = rule.value in kinds and all(re.fullmatch(form, each) for each in examples)
            message += f" {hint}" * is_so
        self.broken(rule, count, message, examples)

    def sized(self, rule: Rule, rows: int) -> None:
        if not rule.limit.allows(rows, rows):
            message = f"It has {counted(rows, 'row')}; the contract asks for {rule.limit}."
            self.broken(rule, rows, message)

    def dated(self, rule: Rule, newest: datetime | None, now: datetime | None = None) -> None:
        """A time without a zone is in UTC, and a date lasts until its day ends."""
        column = self.contract.column(rule.columns[0])
        if newest is None:
            self.broken(rule, None, f"{rule.column} has no time, so nothing is fresh.")
            return
        newest = newest if newest.tzinfo else newest.replace(tzinfo=UTC)
        grace = timedelta(days=bool(column and column.kind is Kind.DATE))
        if ((now or datetime.now(UTC)) - newest - grace).total_seconds() > float(rule.value):
            message = f"The newest {rule.column} is more than {rule.values[1]} old."
            self.broken(rule, None, message, [newest.isoformat(" ", "seconds")])

    def shape(self, names: Sequence[str], is_complete: bool = True) -> dict[str, str]:
        """For each promised column that is there, its name in the data."""
        found = {}
        for column in self.contract.columns:
            rule = Rule("missing", (column.name,), line=column.line)
            if (name := matching(column.name, names)) is not None:
                found[column.name] = name
            elif is_complete:
                others = {n.lower(): n for n in names if not self.contract.column(n)}
                close = difflib.get_close_matches(column.name.lower(), others, 1, _LIKENESS)
                hint = f" There is a {others[close[0]]}." if close else ""
                self.broken(rule, None, f"The column {column.name} is missing.{hint}")
            else:
                self.skip(rule, "not all of the dataset's columns are known")
        for name in names if self.contract.closed else ():
            if name not in found.values():
                self.broken(Rule("extra", (name,)), None, f"{name} is not in the contract.")
        return found

    def declared(self, column: Promised, declared: str) -> bool:
        """Whether it is known to have the promised type."""
        rule = Rule("type", (column.name,), line=column.line)
        is_kept = fits(column.kind, declared) if column.kind else True
        if is_kept is None:
            self.skip(rule, f"Lineal does not know its type {declared}".strip())
        elif not is_kept:
            self.broken(rule, None, f"{column.name} is {declared.lower()}, not {column.kind}.")
        return bool(is_kept)

    def schema(self, types: Mapping[str, str], is_complete: bool) -> None:
        found = self.shape(list(types), is_complete)
        for column in self.contract.columns:
            if column.name in found:
                self.declared(column, types[found[column.name]])
