"""The result of checking contracts, as terminal text."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from lineal.model.phrases import counted
from lineal.monitoring.contracts.records import ContractList, ContractReport, ContractViolation
from lineal.render.pieces import heading, moment, table, text

_VERDICTS = {True: ("meets", "green"), False: ("violates", "bold red")}


def report_lines(report: ContractReport) -> Iterator[RenderableType]:
    for each in report.checked:
        rows = "" if each.rows is None else f"{counted(each.rows, 'row')} of "
        verdict, where = _VERDICTS[each.passed], (f"  ({rows}{each.data})", "dim")
        yield text((each.dataset, "bold"), " ", verdict, f" {each.contract}", where)
    if not (report.checked or report.errors):
        yield text("No contract is stored. Give a contract's file, or scan it.")
    is_mixed = len(report.checked) > 1
    yield from _violations("Violations", report.violations, is_mixed)
    yield from _violations("Warnings", report.warnings, is_mixed)
    if report.unchecked:
        yield from heading("Not checked", len(report.unchecked))
        rows_ = ((u.dataset * is_mixed, u.column, u.rule, u.reason) for u in report.unchecked)
        yield table(("", "", "", ""), rows_)
    yield from (text((each, "dim")) for each in report.notes)
    yield from (text(("Error: ", "red"), each) for each in report.errors)


def _violations(
    title: str, found: Sequence[ContractViolation], is_mixed: bool
) -> Iterator[RenderableType]:
    yield from heading(title, len(found)) if found else ()
    for each in found:
        yield text("  ", f"{each.dataset}: " * is_mixed, (each.rule, "red"), "  ", each.message)
        if each.examples:
            yield text(("    such as ", "dim"), ", ".join(map(repr, each.examples)))


def contract_lines(listed: ContractList) -> Iterator[RenderableType]:
    states = {True: "met", False: "violated", None: "not checked"}
    rows = [
        (c.dataset, c.name, states[c.passed] if c.id else "unknown dataset", moment(c.checked_at))
        for c in listed.contracts
    ]
    headers = ("dataset", "contract", "state", "last check")
    yield table(headers, rows) if rows else text("No contract is stored. Scan its file.")
    yield from _violations("Violations", [v for c in listed.contracts for v in c.violations], True)
    yield from (text(("Error: ", "red"), each) for each in listed.errors)
