"""Checks contracts where the command runs, and sends the counts to the store."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from lineal.connections.address import Address, is_url
from lineal.model.contracts import Contract
from lineal.model.errors import EmptySpaceError, LinealError
from lineal.model.names import best_matches
from lineal.monitoring.contracts.checking import Reader, check_table
from lineal.monitoring.contracts.opening import Tables
from lineal.monitoring.contracts.records import ContractReport, ContractViolationError
from lineal.sources.config import working_project
from lineal.sources.contracts.parsing import contracts_in, read_contracts

Checked = list[tuple[Contract, ContractReport]]
# Examples are values of the data, which no store keeps.
_RECORDED = ("column", "rule", "count", "message")


def check_contract(
    contract: str | Path,
    data: str | Path,
    *,
    dataset: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    raises: bool = True,
) -> ContractReport:
    """Checks a file, folder, glob or URL against a contract's file. It needs no store.

    A violation raises ContractViolationError, unless `raises` is false. `dataset` picks one of
    several in the contract. `decimal` (. or ,) and `date_order` (dmy or mdy) settle ambiguous text.
    """
    reader = Reader(decimal, date_order)
    return concluded(on_given_data(chosen(contract, dataset), data, reader), raises)


def chosen(file: str | Path, dataset: str | None) -> list[Contract]:
    found = read_contracts(Path(file))
    if dataset is not None and not (found := _named(every := found, dataset)):
        raise LinealError(f"{file} has no contract for {dataset}.", f"It has: {_listed(every)}.")
    return found


def _named(contracts: Sequence[Contract], name: str) -> list[Contract]:
    names = {n: [each.dataset, each.alias] for n, each in enumerate(contracts)}
    return [contracts[n] for n in best_matches(name, names)]


def _listed(contracts: Sequence[Contract]) -> str:
    return ", ".join(each.dataset for each in contracts)


def on_given_data(contracts: list[Contract], data: str | Path, reader: Reader) -> Checked:
    target = os.fspath(data)
    if target.lower().startswith(("http://", "https://")):
        from lineal.connections.downloads import downloaded

        with downloaded(target) as file:
            return _on_target(contracts, str(file), file.name, reader)
    shown = Address.of(target).shown if is_url(target) else target
    return _on_target(contracts, target, shown, reader)


def _on_target(contracts: list[Contract], target: str, shown: str, reader: Reader) -> Checked:
    """Of several for one file, it is the one of that name, or else the one that dbt enforces."""
    found = []
    with Tables(working_project()) as tables:
        if len(contracts) > 1 and tables.holds_one(target):
            name = target.rpartition("#")[2] if "#" in target else Path(target).name.split(".")[0]
            every = contracts
            if len(contracts := _named(every, name) or [c for c in every if c.closed]) != 1:
                hint = f"Pick one with --dataset: {_listed(every)}."
                raise LinealError(f"The contract has several datasets, and {shown} is one.", hint)
        for each in contracts:
            wanted = [column.name for column in each.columns]
            with tables.given(target, each.dataset, wanted, len(contracts) > 1) as table:
                found.append((each, check_table(each, table, shown, reader)))
    return found


def concluded(checked: Checked, raises: bool) -> ContractReport:
    whole = ContractReport()
    for _, report in checked:
        whole.extend(report)
    if raises and whole.violations:
        raise ContractViolationError(whole)
    return whole


def check(
    lineal: Any, contracts: list[Contract], data: str | Path | None, reader: Reader
) -> Checked:
    if data is None:
        with tables_for(lineal) as tables:
            checked = [(each, _on_scanned_data(lineal, tables, each, reader)) for each in contracts]
    else:
        checked = on_given_data(contracts, data, reader)
    for each in checked:
        record(lineal, *each)
    return checked


def check_contracts(
    lineal: Any, name: str | None = None, *, contract: str | None = None
) -> ContractReport:
    """Checks the stored contracts, or a dataset's, against live data, and records the results.

    `contract` is the text of one to check instead. The report has counts, and no examples.
    """
    if contract is not None:
        given = contracts_in(contract, "contract")
        return _without_values(concluded(check(lineal, given, None, Reader(examples=False)), False))
    listed = lineal.contracts(name)
    whole = ContractReport(errors=listed.errors)
    with tables_for(lineal) as tables:
        for status in (each for each in listed.contracts if each.terms):
            own = msgspec.json.decode(status.terms, type=Contract)
            try:
                report = _on_scanned_data(lineal, tables, own, Reader(examples=False))
            except LinealError as error:
                whole.errors.append(f"{own.name} cannot be checked on {own.dataset}: {error}")
                continue
            record(lineal, own, report)
            whole.extend(report)
    whole.passed &= not whole.errors
    return _without_values(whole)


def _without_values(report: ContractReport) -> ContractReport:
    for each in (*report.violations, *report.warnings):
        each.examples.clear()
    return report


def tables_for(lineal: Any) -> Tables:
    return Tables(working_project(), only_listed=lineal._is_served)


def _on_scanned_data(
    lineal: Any, tables: Tables, contract: Contract, reader: Reader
) -> ContractReport:
    report: ContractReport = lineal._check_schema(msgspec.json.encode(contract).decode())
    found = lineal._data_places(report.checked[0].id)
    if not found.places:
        hint = " ".join(each.hint for each in found.missing)
        note = f"Only the schema of {contract.dataset} was checked: no scanned source has its rows."
        report.notes.append(f"{note} Give --data, or: {hint}")
        return report
    with tables.scanned(found.places[0], [each.name for each in contract.columns]) as table:
        live = check_table(contract, table, found.places[0].name, reader)
    live.checked[0].id = report.checked[0].id
    return live


def record(lineal: Any, contract: Contract, report: ContractReport) -> None:
    """A store that is empty, out of reach or read-only does not change the verdict."""
    terms, own = msgspec.json.encode(contract).decode(), report.checked[0]
    broken = [{key: getattr(each, key) for key in _RECORDED} for each in report.violations]
    try:
        # A write would create the store.
        lineal.revisions(limit=1)
        saved = lineal._record_contract_check(terms, broken, own.rows, len(report.unchecked))
        own.recorded = saved.recorded
    except EmptySpaceError:
        pass
    except LinealError as error:
        report.notes.append(f"The result was not recorded: {error}")
